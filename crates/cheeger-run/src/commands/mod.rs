//! One file for each command.

mod around;
pub mod bisect;
pub mod cluster;
pub mod compare;
pub mod convert;
pub mod generate;
pub mod order;
pub mod partition;
pub mod score;
pub mod spectrum;
