//! The formats of network software.

pub mod dimacs;
pub mod gml;
mod nodes;
pub mod pajek;
pub mod xml;
