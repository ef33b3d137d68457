//! The tables of a report.

use serde::Serialize;

use crate::draw::hex;
use crate::parts::Parts;
use crate::words::{brief, clipped, number};
use crate::{Detail, Subject};

const MOST_PARTS: usize = 256;
const MOST_ROWS: usize = 12;

#[derive(Serialize)]
pub struct Table {
    title: &'static str,
    caption: String,
    head: Vec<String>,
    rows: Vec<Vec<Cell>>,
}

#[derive(Serialize)]
struct Cell {
    text: String,
    colour: Option<String>,
}

fn cell(text: &str) -> Cell {
    Cell { text: clipped(text, 200), colour: None }
}

fn part_cell(subject: &Subject, parts: &Parts, label: usize) -> Cell {
    Cell { colour: Some(hex(parts.colours[label])), ..cell(&subject.name(label)) }
}

pub fn all(subject: &Subject, parts: &Parts) -> Vec<Table> {
    if subject.labels().is_none() {
        return Vec::new();
    }
    let tables = [sizes(subject, parts), cuts(subject, parts), least_certain(subject, parts)];
    tables.into_iter().filter(|table| !table.rows.is_empty()).collect()
}

fn sizes(subject: &Subject, parts: &Parts) -> Table {
    let (count, representatives) = (parts.sizes.len(), subject.representatives());
    let mut leaving = vec![0.0; count];
    for (pair, weight) in &parts.cuts {
        pair.iter().for_each(|&label| leaving[label as usize] += weight);
    }
    let row = |label: usize| {
        let figures = [parts.sizes[label].to_string(), number(leaving[label])];
        let id = representatives.get(label).map(|&vertex| subject.dataset.id(vertex));
        let cells = figures.into_iter().chain(id).map(|text| cell(&text));
        [part_cell(subject, parts, label)].into_iter().chain(cells).collect()
    };
    let head = [&subject.values.title, "vertices", "cut", "representative"].map(String::from);
    Table {
        title: "The parts",
        caption: if count > MOST_PARTS {
            format!("The first {MOST_PARTS} of {count}.")
        } else {
            String::new()
        },
        head: head[..if representatives.is_empty() { 3 } else { 4 }].into(),
        rows: (0..count.min(MOST_PARTS)).map(row).collect(),
    }
}

/// The few items of least key, in order.
fn least<T>(items: impl Iterator<Item = (T, f64)>) -> Vec<(T, f64)> {
    let mut kept: Vec<(T, f64)> = Vec::new();
    for item in items {
        if kept.len() < MOST_ROWS || item.1 < kept[MOST_ROWS - 1].1 {
            kept.insert(kept.partition_point(|other| other.1 <= item.1), item);
            kept.truncate(MOST_ROWS);
        }
    }
    kept
}

fn cuts(subject: &Subject, parts: &Parts) -> Table {
    let heaviest = least(parts.cuts.iter().map(|(pair, weight)| (pair, -weight)));
    let row = |(pair, key): (&[u32; 2], f64)| {
        let ends = pair.map(|label| part_cell(subject, parts, label as usize));
        ends.into_iter().chain([cell(&number(-key))]).collect()
    };
    let count = parts.cuts.len();
    Table {
        title: "The cuts between parts",
        caption: if count > MOST_ROWS {
            format!("The {MOST_ROWS} heaviest of {count}.")
        } else {
            String::new()
        },
        head: ["between", "and", "weight"].map(String::from).into(),
        rows: heaviest.into_iter().map(row).collect(),
    }
}

fn least_certain(subject: &Subject, parts: &Parts) -> Table {
    let (graph, clustered) =
        (&subject.dataset.graph, matches!(subject.findings.detail, Detail::Clustering { .. }));
    let inside = |vertex: usize| {
        let own =
            graph.edges_of(vertex).filter(|edge| subject.label(edge.0) == subject.label(vertex));
        own.fold(0.0, |sum, edge| sum + edge.1) / graph.degree(vertex)
    };
    let keys = subject.vertices().map(|v| (v, if clustered { subject.real(v) } else { inside(v) }));
    let row = |(vertex, key): (usize, f64)| {
        let part = part_cell(subject, parts, subject.label(vertex) as usize);
        vec![cell(&subject.dataset.id(vertex)), part, cell(&brief(key))]
    };
    let (measure, caption) = if clustered {
        (
            "confidence",
            "Confidence is how deep a vertex lies in its cluster, from 0 to 1. It is not a probability.",
        )
    } else {
        (
            "share inside",
            "The vertices with the least share of their edge weight inside their own part.",
        )
    };
    Table {
        title: "The least certain vertices",
        caption: caption.into(),
        head: ["id", &subject.values.title, measure].map(String::from).into(),
        rows: least(keys.filter(|(_, key)| *key < 1.0)).into_iter().map(row).collect(),
    }
}
