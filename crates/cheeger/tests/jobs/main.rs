//! Theorems and closed forms for each job, in one binary so that they link once.

mod bisect;
mod cluster;
mod dirichlet;
mod distributed;
mod flows;
mod generate;
mod hypergraph;
mod layers;
mod neighbors;
mod order;
mod properties;
mod score;
mod spectrum;
mod support;
