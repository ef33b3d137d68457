//! The parts of a result: their sizes, the cuts between them and their colours.

use std::collections::BTreeMap;

use cheeger::{Graph, Hypergraph};
use cheeger_io::colour;

use crate::Subject;
use crate::draw::Rgb;

/// The parts of a result. One without labels has a single part.
pub struct Parts {
    /// The number of the user's vertices in each.
    pub sizes: Vec<usize>,
    /// For each kind of vertex weight that the input has, the total of each part.
    pub weights: Vec<Vec<f64>>,
    /// The weight of the edges or nets between each pair that touches, the lower label first.
    pub cuts: BTreeMap<[u32; 2], f64>,
    /// The weight of the edges or nets that leave each part.
    pub leaving: Vec<f64>,
    /// For each number of parts, how many nets touch so many. Empty unless the input is a netlist.
    pub net_spans: Vec<usize>,
    pub colours: Vec<Rgb>,
    /// The largest real value, which gets the strongest colour.
    pub peak: f64,
}

/// A net that touches more parts than this is not counted between each pair of them.
pub const WIDEST_NET: usize = 64;

impl Parts {
    pub fn new(subject: &Subject) -> Self {
        let count =
            subject.labels().and_then(|labels| labels.iter().max()).map_or(1, |&k| k as usize + 1);
        let mut parts = Self {
            sizes: vec![0; count],
            weights: weights(subject, count),
            cuts: BTreeMap::new(),
            leaving: vec![0.0; count],
            net_spans: Vec::new(),
            colours: Vec::new(),
            peak: subject.peak(subject.main_column()),
        };
        subject.vertices().for_each(|vertex| parts.sizes[subject.label(vertex) as usize] += 1);
        match (subject.labels(), subject.dataset.kept_netlist()) {
            (Some(labels), Ok(Some(netlist))) => parts.cut_nets(&netlist, labels),
            (Some(labels), _) => parts.cut_edges(&subject.dataset.graph, labels),
            (None, _) => {}
        }
        parts.colours =
            choose_colours(count, &parts.cuts).into_iter().map(colour::of_label).collect();
        parts
    }

    fn cut_edges(&mut self, graph: &Graph, labels: &[u32]) {
        for (u, v, weight) in graph.edges() {
            let (a, b) = (labels[u], labels[v]);
            if a != b {
                *self.cuts.entry([a.min(b), a.max(b)]).or_default() += weight;
            }
        }
        for (pair, weight) in &self.cuts {
            pair.iter().for_each(|&label| self.leaving[label as usize] += weight);
        }
    }

    fn cut_nets(&mut self, netlist: &Hypergraph, labels: &[u32]) {
        let mut touched = Vec::new();
        for (net, pins) in netlist.nets().enumerate() {
            touched.clear();
            touched.extend(pins.iter().map(|&pin| labels[pin as usize]));
            touched.sort_unstable();
            touched.dedup();
            let (span, weight) = (touched.len(), netlist.net_weight(net));
            self.net_spans.resize(self.net_spans.len().max(span + 1), 0);
            self.net_spans[span] += 1;
            for (at, &label) in touched.iter().enumerate().filter(|_| span > 1) {
                self.leaving[label as usize] += weight;
                for &lower in touched[..at].iter().take_while(|_| span <= WIDEST_NET) {
                    *self.cuts.entry([lower, label]).or_default() += weight;
                }
            }
        }
    }

    /// Whether each part has a colour to itself, so that a legend can name it.
    pub fn have_own_colours(&self) -> bool {
        self.sizes.len() <= colour::SAFE
    }

    pub fn colour(&self, subject: &Subject, vertex: usize) -> Rgb {
        match subject.labels() {
            Some(labels) => self.colours[labels[vertex] as usize],
            None => colour::of_share(subject.real(vertex) / self.peak),
        }
    }
}

/// The parts' weights, unless every vertex weighs 1.
fn weights(subject: &Subject, count: usize) -> Vec<Vec<f64>> {
    let graph = &subject.dataset.graph;
    let Some(all) = graph.vertex_weights() else { return Vec::new() };
    let of_kind = |kind: usize| {
        let (mut totals, weight) =
            (vec![0.0; count], |v: usize| all[v * graph.constraints() + kind]);
        subject.vertices().for_each(|v| totals[subject.label(v) as usize] += weight(v));
        (graph.constraints() > 1 || subject.vertices().any(|v| weight(v) != 1.0)).then_some(totals)
    };
    (0..graph.constraints()).filter_map(of_kind).collect()
}

/// A place in the palette for each part, such that parts that touch differ. Safe colours are
/// used in turn, and another only where a part's neighbours have them all.
fn choose_colours(count: usize, cuts: &BTreeMap<[u32; 2], f64>) -> Vec<u32> {
    let mut chosen: Vec<u32> = (0..count as u32).collect();
    if count <= colour::SAFE {
        return chosen;
    }
    let mut neighbours = vec![Vec::new(); count];
    for &[a, b] in cuts.keys() {
        neighbours[a as usize].push(b as usize);
        neighbours[b as usize].push(a as usize);
    }
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by_key(|&part| std::cmp::Reverse(neighbours[part].len()));
    chosen.fill(cheeger::NONE);
    let mut barred_for = vec![usize::MAX; count];
    for (turn, part) in order.into_iter().enumerate() {
        for &other in &neighbours[part] {
            if let Some(barred) = barred_for.get_mut(chosen[other] as usize) {
                *barred = part;
            }
        }
        let safe = (turn..turn + colour::SAFE).map(|place| place % colour::SAFE);
        let free = safe.chain(colour::SAFE..count).find(|&place| barred_for[place] != part);
        chosen[part] = free.unwrap_or(0) as u32;
    }
    chosen
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_that_touch_differ_and_a_planar_map_keeps_to_safe_colours() {
        let all = (0..64).flat_map(|a| (a + 1..64).map(move |b| ([a, b], 1.0)));
        let complete: BTreeMap<_, _> = all.collect();
        let mut map = complete.clone();
        map.retain(|&[a, b], _| [1, 8, 9].contains(&(b - a)));
        for (cuts, most) in [(complete, 64), (map, colour::SAFE as u32)] {
            let chosen = choose_colours(64, &cuts);
            let of = |part: u32| colour::of_label(chosen[part as usize]);
            assert!(cuts.keys().all(|&[a, b]| of(a) != of(b)));
            assert!(chosen.iter().all(|&place| place < most));
        }
    }
}
