//! Graphs of surfaces, finite-element meshes, images and netlists.

mod delaunay;
mod image;
mod lists;
mod mesh;
mod netlist;
mod polygon;
mod surface;

pub use image::Image;
pub use lists::Lists;
pub use mesh::{Mesh, Shape};
pub use netlist::Netlist;
pub use surface::{Surface, SurfaceTally};
