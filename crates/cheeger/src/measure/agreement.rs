//! How well a partition agrees with known classes.

use serde::Serialize;

use super::compact;
use super::matching::{best_matching, contingency};
use crate::Result;
use crate::error::ensure;

/// Four measures of agreement, each 1 for a perfect match.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Agreement {
    /// The share of vertices that are right under the best one-to-one matching of parts to classes.
    pub accuracy: f64,
    /// The share of vertices that are in the commonest class of their part.
    pub purity: f64,
    /// The adjusted Rand index, which is 0 by chance.
    pub adjusted_rand: f64,
    /// The mutual information over the mean of the two entropies.
    pub nmi: f64,
}

impl Agreement {
    /// Compares two labellings on the vertices where neither is [`NONE`](crate::NONE).
    pub fn new(labels: &[u32], truth: &[u32]) -> Result<Self> {
        ensure!(
            labels.len() == truth.len(),
            Input,
            "there are {} true classes for {} vertices; give one for each vertex",
            truth.len(),
            labels.len()
        );
        let (truth, classes) = compact(truth);
        let table = contingency(&compact(labels).0, &truth);
        ensure!(
            !table.is_empty(),
            Input,
            "no vertex has a true class; give the class of at least one"
        );
        let part_sizes: Vec<u64> =
            table.iter().map(|row| row.iter().map(|cell| cell.1).sum()).collect();
        let mut class_sizes = vec![0; classes.len()];
        table.iter().flatten().for_each(|&(class, count)| class_sizes[class as usize] += count);

        let n = part_sizes.iter().sum::<u64>() as f64;
        let cells: Vec<u64> = table.iter().flatten().map(|&(_, count)| count).collect();
        let matched = table.iter().zip(best_matching(&table, classes.len()));
        let right: u64 = matched
            .filter_map(|(row, class)| row.iter().find(|cell| cell.0 == class))
            .map(|cell| cell.1)
            .sum();
        let pure: u64 = table.iter().filter_map(|row| row.iter().map(|cell| cell.1).max()).sum();
        let each = |of: &dyn Fn(f64) -> f64| {
            [&cells, &part_sizes, &class_sizes]
                .map(|counts| counts.iter().filter(|&&c| c > 0).map(|&c| of(c as f64)).sum::<f64>())
        };
        let [both, same_part, same_class] = each(&|count| count * (count - 1.0));
        let chance = same_part * same_class / (n * (n - 1.0)).max(1.0);
        let [joint, of_parts, of_classes] = each(&|count| -count / n * (count / n).ln());
        let share =
            |part: f64, whole: f64| if whole > 1e-12 { (part / whole).min(1.0) } else { 1.0 };
        Ok(Self {
            accuracy: right as f64 / n,
            purity: pure as f64 / n,
            adjusted_rand: share(both - chance, f64::midpoint(same_part, same_class) - chance),
            nmi: share(of_parts + of_classes - joint, f64::midpoint(of_parts, of_classes)).max(0.0),
        })
    }
}
