//! The columns of a table of points that set each part apart.

use serde_json::{Value, json};

use crate::Subject;
use crate::words::{brief, clipped};

const SHOWN: usize = 5;
/// The most values that are read, and the most means that are kept.
const MOST_READ: usize = 60_000_000;
const MOST_MEANS: usize = 4_000_000;

/// For each of `k` parts, its most telling columns: the name, the part's mean, that of the other
/// rows, and their difference in standard deviations of the column.
pub fn telling(subject: &Subject, k: usize) -> Value {
    let Some(points) = subject.dataset.points.as_ref().filter(|_| (2..=5000).contains(&k)) else {
        return Value::Null;
    };
    let (n, width) = (points.count(), points.dimension());
    if k * width > MOST_MEANS {
        return Value::Null;
    }
    // A long table gives each part's first rows in full, and then a share of its others.
    let (share, mut random) = (MOST_READ as f64 / (n * width) as f64, fastrand::Rng::with_seed(0));
    let (mut sums, mut squares, mut counts) =
        (vec![0.0; k * width], vec![0.0; width], vec![0.0; k]);
    // Measuring from one of the points keeps a far origin from swamping the variance.
    let origin = points.point(0);
    for vertex in 0..n {
        let part = subject.label(vertex) as usize;
        let weight = if counts[part] < 10.0 { 1.0 } else { (1.0 / share).max(1.0) };
        if random.f64() * weight >= 1.0 {
            continue;
        }
        counts[part] += weight;
        let totals = sums[part * width..][..width].iter_mut().zip(&mut squares);
        for ((sum, square), (value, origin)) in totals.zip(points.point(vertex).iter().zip(&origin))
        {
            *sum += weight * (value - origin);
            *square += weight * (value - origin).powi(2);
        }
    }
    let all: f64 = counts.iter().sum();
    let totals: Vec<f64> =
        (0..width).map(|column| sums.iter().skip(column).step_by(width).sum()).collect();
    let of_part = |part: usize| {
        let compare = |column: usize| {
            let own = sums[part * width + column];
            let means = [own / counts[part], (totals[column] - own) / (all - counts[part])];
            let deviation = (squares[column] / all - (totals[column] / all).powi(2)).sqrt();
            (column, means.map(|mean| mean + origin[column]), (means[0] - means[1]) / deviation)
        };
        let mut columns: Vec<_> =
            (0..width).map(compare).filter(|column| column.2.is_finite()).collect();
        columns.sort_by(|a, b| b.2.abs().total_cmp(&a.2.abs()));
        let row = |&(column, means, apart): &(usize, [f64; 2], f64)| {
            let [own, others] = distinguished(means);
            [clipped(&subject.column_name(column), 60), own, others, format!("{apart:+.1}")]
        };
        columns.iter().take(SHOWN).map(row).collect::<Vec<_>>()
    };
    json!({ "parts": (0..k).map(of_part).collect::<Vec<_>>(), "sampled": share < 1.0 })
}

/// Two means in three digits, or in six if they would look the same.
fn distinguished(means: [f64; 2]) -> [String; 2] {
    let short = means.map(brief);
    if short[0] == short[1] { means.map(crate::number) } else { short }
}
