//! Surfaces, finite-element meshes and images.

pub mod gmsh;
pub mod image;
mod inputs;
pub mod metis_mesh;
mod numbers;
pub mod obj;
pub mod off;
pub mod ply;
pub mod stl;
pub mod vtk;
pub mod vtu;
