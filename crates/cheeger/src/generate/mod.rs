//! Seeded graphs, surfaces and point sets.
