//! The members of each label.

use crate::NONE;

/// The vertices of each label, ascending.
#[derive(Clone, Debug)]
pub struct Groups {
    offsets: Vec<u32>,
    members: Vec<u32>,
}

impl Groups {
    /// Sorts vertices by their labels, which are below `count` or [`NONE`].
    pub fn new(labels: &[u32], count: usize) -> Self {
        // Counting two places ahead leaves each start in its place once the members are in.
        let mut offsets = vec![0u32; count + 2];
        for &label in labels.iter().filter(|&&label| label != NONE) {
            offsets[label as usize + 2] += 1;
        }
        for label in 0..count {
            offsets[label + 2] += offsets[label + 1];
        }
        let mut members = vec![0; offsets[count + 1] as usize];
        for (vertex, &label) in labels.iter().enumerate().filter(|(_, label)| **label != NONE) {
            let next = &mut offsets[label as usize + 1];
            members[*next as usize] = vertex as u32;
            *next += 1;
        }
        offsets.pop();
        Self { offsets, members }
    }

    /// The number of labels.
    pub fn count(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The vertices with one label.
    #[inline]
    pub fn members(&self, label: usize) -> &[u32] {
        &self.members[self.offsets[label] as usize..self.offsets[label + 1] as usize]
    }

    /// The members of each label in turn.
    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        (0..self.count()).map(|label| self.members(label))
    }

    /// For each of `n` vertices, its place among the members of its label.
    pub fn places(&self, n: usize) -> Vec<u32> {
        let mut places = vec![NONE; n];
        for members in self.iter() {
            for (place, &vertex) in members.iter().enumerate() {
                places[vertex as usize] = place as u32;
            }
        }
        places
    }
}

/// The label of each group, from any member that has one. An empty list stays empty.
pub fn restrict(labels: &[u32], groups: &[u32], count: usize) -> Vec<u32> {
    let mut coarse = vec![NONE; if labels.is_empty() { 0 } else { count }];
    for (&label, &group) in
        labels.iter().zip(groups).filter(|(label, group)| **label != NONE && **group != NONE)
    {
        coarse[group as usize] = label;
    }
    coarse
}

/// The place of each index in a permutation.
pub fn inverse(order: &[u32]) -> Vec<u32> {
    let mut places = vec![0; order.len()];
    order.iter().zip(0..).for_each(|(&index, place)| places[index as usize] = place);
    places
}

/// Renumbers labels from 0 in ascending order, keeping [`NONE`]. Also returns the old labels.
pub fn compact(labels: &[u32]) -> (Vec<u32>, Vec<u32>) {
    let mut names: Vec<u32> = labels.iter().copied().filter(|&label| label != NONE).collect();
    names.dedup();
    names.sort_unstable();
    names.dedup();
    (
        labels
            .iter()
            .map(|label| names.binary_search(label).map_or(NONE, |at| at as u32))
            .collect(),
        names,
    )
}

/// Renumbers labels below `count` in order of first appearance, and returns the old labels.
pub fn number_by_first(labels: &mut [u32], count: usize) -> Vec<u32> {
    let (mut names, mut old, mut used) = (vec![NONE; count], vec![0; count + 1], 0);
    for label in labels {
        // No branch, as it could not be predicted.
        let name = &mut names[*label as usize];
        let is_new = *name == NONE;
        old[used] = *label;
        *name = if is_new { used as u32 } else { *name };
        used += usize::from(is_new);
        *label = *name;
    }
    old.truncate(used);
    old
}
