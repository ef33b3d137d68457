//! Graphs of surfaces, point clouds, finite-element meshes and images.

mod cloud;
mod delaunay;
mod image;
mod lists;
mod mesh;
mod polygon;
mod simplices;
mod star;
mod surface;

pub use cloud::Cloud;
pub use image::Image;
pub use lists::Lists;
pub use mesh::{Mesh, Shape};
pub use surface::{Surface, SurfaceTally};
