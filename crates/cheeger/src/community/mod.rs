//! Communities by modularity.
