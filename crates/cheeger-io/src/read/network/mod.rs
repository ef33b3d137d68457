//! The formats of network software.

pub mod dimacs;
pub mod gml;
pub mod netlist;
mod nodes;
pub mod pajek;
pub mod xml;
