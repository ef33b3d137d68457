//! Graphs of surfaces, finite-element meshes and images.

mod delaunay;
mod image;
mod lists;
mod mesh;
mod polygon;
mod surface;

pub use image::Image;
pub use lists::Lists;
pub use mesh::{Mesh, Shape};
pub use surface::{Surface, SurfaceTally};
