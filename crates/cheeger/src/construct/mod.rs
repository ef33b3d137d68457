//! Graphs of surfaces, finite-element meshes, images and netlists.
