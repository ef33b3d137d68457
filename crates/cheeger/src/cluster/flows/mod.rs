//! The methods that evolve a partition by their own dynamics, and the loop that they share.

pub mod curvature;
pub mod ginzburg_landau;
pub mod mbo;
pub mod nmf;
pub mod particles;
pub mod reaction_diffusion;
pub mod total_variation;

use super::fields::Fields;
use crate::{Graph, Monitor, Result};

/// By default a cluster keeps this share of its starting size, as a flow would shrink it away.
const FLOOR: f64 = 0.8;

/// Dynamics on one field for each cluster.
pub trait Flow {
    /// Takes one step from these labels, and returns the energy.
    fn advance(&mut self, labels: &[u32]) -> Result<f64>;

    /// The fields whose greatest names each vertex's cluster.
    fn fields(&self) -> &Fields;

    /// Whether exact steps never raise the energy.
    fn is_monotone(&self) -> bool {
        true
    }
}

/// When a flow ends.
#[derive(Clone, Copy)]
pub struct Stop {
    pub steps: usize,
    /// It has settled once a step lowers the energy by less than this share,
    pub change: f64,
    /// and moves no more than this share of the vertices.
    pub moved: f64,
}

/// Advances and relabels until the flow settles, and returns the energy after each step. In a
/// monotone flow, a step that raises the energy is rounding or an inexact solve, and ends the flow unused.
pub fn run(
    flow: &mut dyn Flow,
    graph: &Graph,
    labels: &mut Vec<u32>,
    pins: &[u32],
    stop: Stop,
    monitor: &Monitor,
) -> Result<Vec<f64>> {
    let mut history = Vec::<f64>::new();
    for step in 0..stop.steps {
        monitor.report("flow", step as f64 / stop.steps as f64)?;
        let energy = flow.advance(labels)?;
        let fall = history.last().map_or(f64::INFINITY, |last| last - energy);
        if (fall < 0.0 && flow.is_monotone()) || !energy.is_finite() {
            break;
        }
        history.push(energy);
        let moved = flow.fields().relabel(graph.team(), labels, pins);
        if (stop.change.is_infinite() || fall.abs() <= stop.change * energy.abs())
            && moved as f64 <= stop.moved * graph.total_vertices() as f64
        {
            break;
        }
    }
    Ok(history)
}
