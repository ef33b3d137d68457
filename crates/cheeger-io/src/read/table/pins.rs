//! A table with one pin a row: a net, a cell and perhaps the net's weight.

use cheeger::{Hypergraph, NONE};

use super::edges::{Edges, dropped_note};
use super::layout::Layout;
use super::names;
use crate::error::shown;
use crate::read::listed::Run;
use crate::read::nets::by_net;
use crate::read::numbering::{Piece, number_blocks};
use crate::{Error, Format, Ids, Input, ReadOptions, Result};

/// Reads the `chosen` columns, or else those that the header names, or else the first two.
pub fn read(
    rows: impl FnOnce(&Edges) -> Result<Vec<Piece>>,
    layout: &Layout,
    chosen: &[usize],
    options: &ReadOptions,
) -> Result<Input<'static>> {
    let (mut columns, mut notes) = (chosen.to_vec(), Vec::new());
    if chosen.is_empty() {
        let usable = &layout.columns[usize::from(layout.has_index() && layout.columns.len() > 2)..];
        columns = names::net_and_cell(&layout.header)
            .map_or_else(|| usable.iter().copied().take(2).collect(), Vec::from);
        let weight = layout.find(|name| name == "netweight").or(layout.find(names::is_weight));
        columns.extend(weight.filter(|column| !columns.contains(column)));
        let ignored: Vec<_> = usable.iter().copied().filter(|c| !columns.contains(c)).collect();
        notes.extend((!ignored.is_empty()).then(|| format!("ignored {}", layout.titles(&ignored))));
    }
    if !(2..=3).contains(&columns.len()) {
        return Err(Error::refused(
            "a pin takes two columns, a net and a cell, and perhaps a third for the net's weight; give those, or choose them with `columns`",
        ));
    }
    let edges = Edges::choose(layout, &columns, (Format::Table, ""), options)?;
    let pieces = rows(&edges)?;
    let dropped = pieces.iter().map(|piece| piece.dropped).sum();
    notes.extend((dropped > 0).then(|| dropped_note(dropped)));
    // Nets and cells are numbered together first, and may share names.
    let (runs, all) = number_blocks(pieces, layout.dialect.delimiter.is_some(), &mut Vec::new());
    let ((nets, net_of), (cells, cell_of)) = (numbered(&runs, 0, &all), numbered(&runs, 1, &all));

    let (mut pins, mut weights) = (Vec::new(), vec![None; nets.len()]);
    for run in &runs {
        for (at, (name, cell, weight)) in run.entries.iter().enumerate() {
            let net = net_of[name as usize];
            let first = *weights[net as usize].get_or_insert(weight);
            let problem = match () {
                _ if !(weight.is_finite() && weight >= 0.0) => {
                    format!("weighs {weight}; give it a finite weight of 0 or more")
                }
                _ if first != weight => format!(
                    "weighs {first} and also {weight}; give all its rows one weight, or pass `unweighted`"
                ),
                _ => {
                    pins.push([net, cell_of[cell as usize]]);
                    continue;
                }
            };
            let error = Error::refused(format!(
                "the net {} {problem}",
                shown(all.text(name as usize).as_bytes())
            ));
            return Err(run.lines.line(at).into_iter().fold(error, Error::at_line));
        }
    }
    let hypergraph = Hypergraph::new(cells.len(), by_net(pins, nets.len()).iter())?
        .with_net_weights(weights.into_iter().flatten().collect())?;
    let text = |&id: &usize| all.bytes(id, &mut itoa::Buffer::new()).to_vec();
    let mut input =
        Input::from_netlist(hypergraph, Ids::from_texts(cells.iter().map(text).collect()));
    input.description += " from a table of pins";
    if let Some(column) = edges.weight {
        input.description += &format!(", with weights from {}", layout.title(column));
    }
    input.notes = notes;
    Ok(input)
}

/// Those of `all` ids that one column holds, ascending if they are integers and else by first
/// appearance, and the place of each id among them.
fn numbered(runs: &[Run], column: usize, all: &Ids) -> (Vec<usize>, Vec<u32>) {
    let (mut used, mut places) = (Vec::new(), vec![NONE; all.count()]);
    for id in runs.iter().flat_map(|run| &run.entries.pairs).map(|pair| pair[column] as usize) {
        if std::mem::replace(&mut places[id], 0) == NONE {
            used.push(id);
        }
    }
    if used.iter().all(|&id| all.integer(id).is_some()) {
        used.sort_by_cached_key(|&id| all.integer(id));
    }
    used.iter().zip(0..).for_each(|(&id, place)| places[id] = place);
    (used, places)
}
