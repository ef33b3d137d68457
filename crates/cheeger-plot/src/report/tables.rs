//! The tables of a report.

use serde::Serialize;

use super::data::hundredths;
use crate::draw::hex;
use crate::parts::{Parts, WIDEST_NET};
use crate::words::{clipped, number};
use crate::{Detail, Subject};

const MOST_ROWS: usize = 12;

#[derive(Serialize)]
pub struct Table {
    title: String,
    caption: String,
    head: Vec<String>,
    rows: Vec<Vec<Cell>>,
}

/// Text, which may be a button that chooses a part or looks for an id.
#[derive(Default, Serialize)]
struct Cell {
    text: String,
    colour: Option<String>,
    part: Option<usize>,
    id: Option<String>,
}

fn cell(text: &str) -> Cell {
    Cell { text: clipped(text, 200), ..Cell::default() }
}

fn part_cell(subject: &Subject, parts: &Parts, label: usize) -> Cell {
    Cell {
        colour: Some(hex(parts.colours[label])),
        part: Some(label),
        ..cell(&subject.name(label))
    }
}

pub fn all(subject: &Subject, parts: &Parts) -> Vec<Table> {
    // An ordering has parts only to be drawn: it minimises no cut, and doubts no vertex.
    if subject.labels().is_none() || matches!(subject.findings.detail, Detail::Ordering(_)) {
        return Vec::new();
    }
    let tables = [cuts(subject, parts), least_certain(subject, parts)];
    tables.into_iter().filter(|table| !table.rows.is_empty()).collect()
}

/// The summary's lines as a name and a value, which can wrap. A line with columns of its own stays whole.
pub fn summary(subject: &Subject, text: &str) -> Vec<Vec<String>> {
    const NAME: usize = 24;
    let row = |line: &str| match line.split_at_checked(NAME) {
        Some((name, value))
            if name.ends_with(' ') && !name.trim().contains("  ") && !value.contains("  ") =>
        {
            // These rows hold the user's own text, or speak of the graph itself.
            let is_literal = ["input", "graph", "classes", "representatives", "community"]
                .contains(&name.trim());
            vec![
                name.trim().into(),
                if is_literal { value.into() } else { subject.reworded(value) },
            ]
        }
        _ => vec![line.into()],
    };
    text.lines().map(row).collect()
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
    let mut caption = if count > MOST_ROWS {
        format!("The {MOST_ROWS} heaviest of {count}.")
    } else {
        String::new()
    };
    if parts.net_spans.len() > WIDEST_NET + 1 {
        caption += &format!(" Nets that touch more than {WIDEST_NET} parts are left out.");
    }
    let weight = if parts.net_spans.is_empty() { "weight" } else { "weight of shared nets" };
    Table {
        title: format!("The cuts between {}s", subject.values.title),
        caption,
        head: ["between", "and", weight].map(String::from).into(),
        rows: heaviest.into_iter().map(row).collect(),
    }
}

fn least_certain(subject: &Subject, parts: &Parts) -> Table {
    let scores = subject.vertices().map(|vertex| (vertex, subject.score(vertex)));
    let row = |(vertex, score): (usize, f64)| {
        let (id, part) =
            (subject.dataset.id(vertex), part_cell(subject, parts, subject.label(vertex) as usize));
        let score = format!("{:.2}", f64::from(hundredths(score)) / 100.0);
        vec![Cell { id: Some(id.clone()), ..cell(&id) }, part, cell(&score)]
    };
    let [measure, caption] = subject.score_name();
    Table {
        title: format!("The least certain {}", subject.noun()[1]),
        caption,
        head: vec!["id".into(), subject.values.title.clone(), measure],
        rows: least(scores.filter(|(_, score)| *score < 1.0)).into_iter().map(row).collect(),
    }
}
