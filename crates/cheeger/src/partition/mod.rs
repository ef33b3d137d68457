//! Balanced k-way partitions with a small cut.
