//! The parts of a result: their sizes, the cuts between them and their colours.

use std::collections::BTreeMap;

use cheeger_io::colour;

use crate::Subject;
use crate::draw::Rgb;

/// The parts of a result. One without labels has a single part.
pub struct Parts {
    /// The number of the user's vertices in each.
    pub sizes: Vec<usize>,
    /// The weight between each pair that touches, the lower label first.
    pub cuts: BTreeMap<[u32; 2], f64>,
    pub colours: Vec<Rgb>,
    /// The largest real value, which gets the strongest colour.
    pub peak: f64,
}

impl Parts {
    pub fn new(subject: &Subject) -> Self {
        let count = subject.labels().and_then(|labels| labels.iter().max()).map_or(1, |&k| k + 1);
        let (mut sizes, mut cuts) = (vec![0; count as usize], BTreeMap::new());
        subject.vertices().for_each(|vertex| sizes[subject.label(vertex) as usize] += 1);
        if let Some(labels) = subject.labels() {
            for (u, v, weight) in subject.dataset.graph.edges() {
                let (a, b) = (labels[u], labels[v]);
                if a != b {
                    *cuts.entry([a.min(b), a.max(b)]).or_default() += weight;
                }
            }
        }
        let peak = subject.vertices().map(|vertex| subject.real(vertex).abs());
        let colours = choose_colours(sizes.len(), &cuts).into_iter().map(colour::of_label);
        Self {
            sizes,
            colours: colours.collect(),
            cuts,
            peak: peak.fold(f64::MIN_POSITIVE, f64::max),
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
