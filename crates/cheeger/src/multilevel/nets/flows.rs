//! The least balanced cut in a band between two parts, by maximum flow on the nets.
//!
//! Reference: Gottesbüren, Heuer and Sanders, *Parallel flow-based hypergraph partitioning*
//! (2022).

use super::spans::Spans;
use super::tuning::FLOWS;
use super::{Loads, Metric, Plan};
use crate::graph::flow::Network;
use crate::multilevel::balanced::{Band, matchings};
use crate::parallel::Share;
use crate::random::Rng;
use crate::{NONE, Result};

/// Improves the borders between parts, and then for up to the plan's rounds those of the parts
/// that changed.
pub fn refine_by_flows(
    loads: &mut Loads,
    labels: &mut [u32],
    spans: &mut Spans,
    plan: &Plan,
    rng: &mut Rng,
) -> Result<()> {
    let (nets, k) = (&*loads.level.graph, loads.counts.len());
    let most = if nets.metric == Metric::Cut { 2 } else { FLOWS.spread };
    let mut active: Option<Vec<[u32; 2]>> = None;
    for _ in 0..plan.flow_rounds {
        let mut cuts: Vec<([u32; 2], u32)> = Vec::new();
        for net in (0..nets.pins.count()).filter(|&net| (2..=most).contains(&spans.of(net).len())) {
            for (at, a) in spans.of(net).iter().enumerate() {
                let pairs =
                    spans.of(net)[..at].iter().map(|b| [a.part.min(b.part), a.part.max(b.part)]);
                cuts.extend(pairs.map(|pair| (pair, net as u32)));
            }
        }
        cuts.sort_unstable();
        let between = |pair: [u32; 2]| {
            &cuts[cuts.partition_point(|cut| cut.0 < pair)
                ..cuts.partition_point(|cut| cut.0 <= pair)]
        };
        let mut pairs = active.take().unwrap_or_else(|| {
            // Borders that are a small share of a part's are seldom worth a flow.
            let least = (plan.least_border * cuts.len() as f64 / k as f64) as usize;
            let runs = cuts.chunk_by(|a, b| a.0 == b.0);
            runs.filter(|run| run.len() >= least).map(|run| run[0].0).collect()
        });
        rng.shuffle(&mut pairs);
        let mut improved = Vec::new();
        for matching in matchings(pairs, k) {
            plan.watch.monitor.check()?;
            if plan.watch.is_late() {
                return Ok(());
            }
            let found = matching.iter().map_if(matching.len() > 1, |&parts| {
                let seeds = between(parts).iter().map(|cut| cut.1 as usize);
                Pair { loads, labels, spans, parts }.improve(seeds, plan)
            });
            for (&[a, b], (moved, is_better)) in matching.iter().zip(found) {
                for v in moved.into_iter().map(|v| v as usize) {
                    let (from, to) = (labels[v], a ^ b ^ labels[v]);
                    nets.of(v).iter().for_each(|&net| _ = spans.shift(net as usize, from, to));
                    loads.relabel(labels, v, to);
                }
                improved.extend(is_better.then_some([a, b]));
            }
        }
        if improved.is_empty() {
            break;
        }
        active = Some(improved);
    }
    Ok(())
}

struct Pair<'a> {
    loads: &'a Loads<'a>,
    labels: &'a [u32],
    spans: &'a Spans,
    parts: [u32; 2],
}

impl Pair<'_> {
    /// The cells that should change sides, and whether that lowers the cost.
    fn improve(&self, seeds: impl Iterator<Item = usize> + Clone, plan: &Plan) -> (Vec<u32>, bool) {
        let (Loads { level, limits, weights, .. }, parts) = (self.loads, self.parts);
        // Nodes count from 1, so that only the pages of the band are touched.
        let (mut nodes, mut vertices) = (vec![0; level.len()], Vec::new());
        self.grow(&mut vertices, &mut nodes, parts[0], seeds.clone(), plan);
        let middle = vertices.len();
        self.grow(&mut vertices, &mut nodes, parts[1], seeds, plan);
        let band = Band { vertices, middle };
        let (network, cut) = self.network(&band, &nodes);
        let excess = |side: usize, loads: &[f64]| {
            limits.excess(loads, &limits.limits[limits.of(parts[side])])
        };
        let weights = parts.map(|part| &weights[limits.of(part)]);
        band.recut(level, (network, cut), weights, excess, &plan.watch.monitor)
    }

    /// Adds layers of one part, from the nets `seeds` outward.
    fn grow(
        &self,
        band: &mut Vec<u32>,
        nodes: &mut [u32],
        part: u32,
        seeds: impl Iterator<Item = usize>,
        plan: &Plan,
    ) {
        let (level, first) = (self.loads.level, band.len());
        let nets = &*level.graph;
        let mut room =
            plan.band_share * level.share_of(&self.loads.weights[self.loads.limits.of(part)]);
        let last = first + self.loads.counts[part as usize] as usize - 1;
        // Every path of the flow through a hub would scan all its nets.
        let (hub, mut seen) = (nets.hub_degree(), vec![false; nets.pins.count()]);
        let mut add = |band: &mut Vec<u32>, net: usize| {
            if std::mem::replace(&mut seen[net], true) {
                return;
            }
            let pins = nets.pins.row(net);
            if pins.len() > FLOWS.large_net
                && self.spans.pins(net, part) as usize > FLOWS.large_net / 4
            {
                return;
            }
            for v in pins.iter().map(|&v| v as usize) {
                if self.labels[v] == part
                    && nodes[v] == 0
                    && level.pin(v) == NONE
                    && nets.of(v).len() <= hub
                    && level.share(v) < room
                    && band.len() < last
                {
                    band.push(v as u32);
                    (nodes[v], room) = (band.len() as u32, room - level.share(v));
                }
            }
        };
        seeds.for_each(|net| add(band, net));
        let most = first + (band.len() - first) * plan.band_depth + 50;
        let mut next = first;
        while next < band.len() && band.len() < most {
            let small = nets.of(band[next] as usize).iter().map(|&net| net as usize);
            small
                .filter(|&net| nets.pins.row(net).len() <= FLOWS.large_net)
                .for_each(|net| add(band, net));
            next += 1;
        }
    }

    /// The band with the rest of each part as a terminal, and the value of the present cut. A net
    /// is an arc that all its pins lead to and from (Lawler, 1973), or less where less will do.
    fn network(&self, band: &Band, nodes: &[u32]) -> (Network, f64) {
        let (level, parts) = (self.loads.level, self.parts);
        let nets = &*level.graph;
        let mut pins: Vec<u64> = Vec::new();
        let (mut arcs, mut ties, mut cut) = (Vec::new(), Vec::new(), 0.0);
        let side_of = |node: u32| usize::from(node as usize >= band.middle);
        let mut count = band.vertices.len() as u32;
        let mut add_net = |net: usize, ends: &[u32]| {
            let weight = nets.weights[net];
            let held = parts.map(|part| self.spans.pins(net, part) as usize);
            let ones = ends.iter().map(|&node| side_of(node)).sum::<usize>();
            let outside = [held[0] > ends.len() - ones, held[1] > ones];
            let is_lost =
                nets.metric == Metric::Cut && held[0] + held[1] < nets.pins.row(net).len();
            if outside == [true; 2] || is_lost {
                return;
            }
            cut += if held.contains(&0) { 0.0 } else { weight };
            let terminal = outside.iter().position(|&is| is);
            match (terminal, ends) {
                (None, [_]) => {}
                (None, &[u, v]) => arcs.push((u, v, [weight; 2])),
                (None, &[u, v, w]) => {
                    arcs.extend([(u, v), (v, w), (w, u)].map(|(u, v)| (u, v, [weight / 2.0; 2])));
                }
                (None, _) => {
                    arcs.push((count, count + 1, [weight, 0.0]));
                    for &node in ends {
                        arcs.extend(
                            [(node, count), (count + 1, node)].map(|(u, v)| (u, v, [weight, 0.0])),
                        );
                    }
                    count += 2;
                }
                (Some(side), &[node]) => ties.push((node, side, weight)),
                (Some(side), _) => {
                    let capacities = [[weight, 0.0], [0.0, weight]][side];
                    arcs.extend(ends.iter().map(|&node| (count, node, capacities)));
                    ties.push((count, side, weight));
                    count += 1;
                }
            }
        };
        let mut ends = Vec::new();
        let mut seen = vec![false; nets.pins.count()];
        for (&v, node) in band.vertices.iter().zip(0..) {
            for net in nets.of(v as usize).iter().map(|&net| net as usize) {
                let row = nets.pins.row(net);
                if row.len() > FLOWS.large_net {
                    // Few of its pins are in the band, so they are collected from there.
                    pins.push((net as u64) << 32 | node);
                } else if !std::mem::replace(&mut seen[net], true) {
                    ends.clear();
                    ends.extend(row.iter().filter_map(|&u| nodes[u as usize].checked_sub(1)));
                    add_net(net, &ends);
                }
            }
        }
        pins.sort_unstable();
        for run in pins.chunk_by(|a, b| a >> 32 == b >> 32) {
            add_net(
                (run[0] >> 32) as usize,
                &run.iter().map(|&pin| pin as u32).collect::<Vec<_>>(),
            );
        }
        for (&v, node) in band.vertices.iter().zip(0..).filter(|_| !level.homes.is_empty()) {
            let side = side_of(node);
            let bias = level.bias(v as usize, parts[side], parts[1 - side]).unwrap_or(0.0);
            ties.push((node, side ^ usize::from(bias > 0.0), bias.abs()));
            cut += bias.max(0.0);
        }
        let mut network = Network::directed(count as usize, arcs.iter().copied());
        for (node, side, weight) in ties {
            let [source, sink] = [[weight, 0.0], [0.0, weight]][side];
            network.tie(node as usize, source, sink);
        }
        (network, cut)
    }
}
