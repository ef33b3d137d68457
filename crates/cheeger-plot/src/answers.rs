//! The charts of orderings, hierarchies and netlists.

use std::collections::BTreeMap;

use cheeger::layout::{Entry, FactorPattern};
use cheeger_io::colour;

use crate::Subject;
use crate::charts::{Chart, bars};
use crate::draw::{Anchor, Area, FAINT, Figure, GREY, INK, Mark, Raster, WHITE};
use crate::parts::Parts;
use crate::words::counted;

/// The ordered matrix above the diagonal, and its factor below.
pub fn factor(pattern: &FactorPattern, n: usize, width: f32) -> Chart {
    let (side, length) = (pattern.side, (width - 2.0).min(400.0));
    let raster =
        Raster::from_fn(side, side, |x, y| match pattern.cells[x.max(y) * side + x.min(y)] {
            // Nearly every cell of several entries has some fill, so one of the matrix would hide it.
            Entry::Matrix if y <= x || side == n => INK,
            Entry::Matrix | Entry::Fill if y > x => colour::of_label(1),
            _ => WHITE,
        });
    let (mut figure, left) = (Figure::new(width, length + 8.0), (width - length) / 2.0);
    figure.add(Mark::Box(Area::new(left - 1.0, 3.0, length + 2.0, length + 2.0), [190; 3]));
    figure.add(Mark::Pixels(Area::new(left, 4.0, length, length), raster));
    let caption = match n.div_ceil(side) {
        1 => "The ordered matrix in black, and below the diagonal the fill of its Cholesky factor in orange.".into(),
        each => format!(
            "Above the diagonal the ordered matrix, and below it in orange its Cholesky factor, with the \
             fill. A dot stands for up to {each} × {each} entries, and is there if any is nonzero."
        ),
    };
    Chart { title: "The matrix and its fill", caption, figure }
}

/// A row for each level, in which a part is as wide as its share of the vertices.
pub fn hierarchy(subject: &Subject, parts: &Parts, width: f32) -> Option<Chart> {
    const ROW: f32 = 20.0;
    const LEFT: f32 = 56.0;
    let levels = Some(&subject.findings.levels).filter(|levels| levels.len() > 1)?;
    // The levels are nested, so a vertex's finest part fixes its others.
    let mut leaves = BTreeMap::new();
    subject
        .vertices()
        .for_each(|vertex| leaves.entry(levels[0][vertex]).or_insert((vertex, 0usize)).1 += 1);
    let mut leaves: Vec<_> = leaves.into_values().collect();
    leaves.sort_by_cached_key(|&(vertex, _)| {
        levels.iter().rev().map(|level| level[vertex]).collect::<Vec<_>>()
    });
    let unit = (width - LEFT) / subject.vertices().count() as f32;
    let mut figure = Figure::new(width, ROW * levels.len() as f32 + 8.0);
    for (row, level) in levels.iter().rev().enumerate() {
        let (top, mut before, mut count, mut crumbs) = (ROW * row as f32 + 4.0, 0, 0, 0.0);
        for run in leaves.chunk_by(|a, b| level[a.0] == level[b.0]) {
            let size: usize = run.iter().map(|leaf| leaf.1).sum();
            let (label, [left, length]) =
                (subject.label(run[0].0), [before, size].map(|count| unit * count as f32));
            let is_within = run.iter().all(|leaf| subject.label(leaf.0) == label);
            (before, count) =
                (before + size, count + usize::from(level[run[0].0] != cheeger::NONE));
            // Parts that are too thin to see are drawn together.
            crumbs += length;
            if crumbs >= 1.0 {
                let gap = if length > 2.0 { 1.0 } else { 0.0 };
                let colour = if is_within {
                    parts.colours[label as usize]
                } else {
                    crate::draw::mix(FAINT, GREY, 0.3)
                };
                figure.add(Mark::Box(
                    Area::new(LEFT + left + length - crumbs, top, crumbs - gap, ROW - 3.0),
                    colour,
                ));
                crumbs = 0.0;
            }
        }
        figure.text(count.to_string(), [LEFT - 8.0, top + 13.0], 12.0, INK, Anchor::End);
    }
    let caption = format!(
        "The hierarchy from coarse to fine, with the number of {0}s on each level. Widths are sizes. \
         Colours are the answer's, and grey joins several of its {0}s.",
        subject.values.title
    );
    Some(Chart { title: "The hierarchy", caption, figure })
}

/// The cut nets, by the number of parts that they touch.
pub fn nets(parts: &Parts, width: f32) -> Option<Chart> {
    const MOST: usize = 8;
    let (whole, cut) =
        parts.net_spans.get(1..)?.split_first().filter(|(_, cut)| !cut.is_empty())?;
    let mut rows: Vec<_> =
        (2..).zip(cut).map(|(span, &count)| (format!("{span} parts"), count as f64)).collect();
    if rows.len() > MOST {
        let rest = rows.drain(MOST - 1..).map(|row| row.1).sum();
        rows.push((format!("{} or more", MOST + 1), rest));
    }
    let caption = format!(
        "The cut nets, by the number of parts that each touches. Not cut: {}.",
        counted(*whole, ["net", "nets"])
    );
    Some(Chart { title: "The cut nets", caption, figure: bars(&rows, width) })
}
