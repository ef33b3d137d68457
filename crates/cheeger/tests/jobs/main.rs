//! Theorems and closed forms for each job, in one binary so that they link once.

mod bisect;
mod cluster;
mod communities;
mod dirichlet;
mod distributed;
mod domains;
mod faint;
mod flows;
mod generate;
mod groups;
mod hypergraph;
mod layers;
mod layout;
mod modes;
mod neighbors;
mod order;
mod properties;
mod score;
mod spectrum;
mod support;
