//! Gmsh meshes of version 4.1, in which each part of an entity is a partitioned entity.

use std::io::Write;

use cheeger::NONE;
use foldhash::{HashMap, HashSet};

use super::fields::Line;
use super::sink::write_rows;
use super::split::{Split, flattened_note};
use crate::Result;
use crate::annex::gmsh_type;

/// An entity of the model, or its share in one part.
struct Piece {
    dimension: usize,
    tag: i64,
    /// The piece that is the whole entity.
    parent: usize,
    part: u32,
    bounds: [[f64; 3]; 2],
    /// Each cell after its type.
    cells: Vec<(u64, u32)>,
    nodes: Vec<u32>,
}

/// Writes the mesh, and gives any note on it.
pub fn write_gmsh(out: &mut dyn Write, split: &Split) -> Result<Option<String>> {
    let (pieces, flattened) = pieces(split);
    let (whole, shared) = pieces.split_at(split.annex.entities.all.len());
    writeln!(out, "$MeshFormat\n4.1 0 8\n$EndMeshFormat")?;
    if !split.annex.names.is_empty() {
        writeln!(out, "$PhysicalNames")?;
        out.write_all(&split.annex.names.join(&b'\n'))?;
        writeln!(out, "\n$EndPhysicalNames")?;
    }
    writeln!(out, "$Entities")?;
    write_entities(out, split, whole, whole)?;
    writeln!(out, "$EndEntities")?;
    if !shared.is_empty() {
        writeln!(out, "$PartitionedEntities\n{}\n0", split.part_count())?;
        write_entities(out, split, shared, whole)?;
        writeln!(out, "$EndPartitionedEntities")?;
    }
    let node_tags = from_one(
        (0..split.positions.len()).map(|node| split.node_ids.integer(node).unwrap_or(0) as u64),
    );
    let blocks: Vec<_> = pieces.iter().filter(|piece| !piece.nodes.is_empty()).collect();
    write_header(out, "$Nodes", blocks.len(), &node_tags)?;
    for Piece { dimension, tag, nodes, .. } in blocks {
        writeln!(out, "{dimension} {tag} 0 {}", nodes.len())?;
        write_rows(out, nodes.len(), |at, line| {
            _ = line.integer(node_tags[nodes[at] as usize]).text("\n")
        })?;
        write_rows(out, nodes.len(), |at, line| {
            let [x, y, z] = split.positions[nodes[at] as usize];
            line.real(x).text(" ").real(y).text(" ").real(z).text("\n");
        })?;
    }
    let tags = from_one((0..split.cell_count()).map(|cell| split.cell(cell).mark.tag));
    let blocks = pieces
        .iter()
        .flat_map(|piece| piece.cells.chunk_by(|a, b| a.0 == b.0).map(move |run| (piece, run)));
    write_header(out, "$EndNodes\n$Elements", blocks.clone().count(), &tags)?;
    for (Piece { dimension, tag, .. }, run) in blocks {
        writeln!(out, "{dimension} {tag} {} {}", run[0].0, run.len())?;
        let count = gmsh_type(run[0].0).map_or(0, |kind| kind.1);
        write_rows(out, run.len(), |at, line| {
            line.integer(tags[run[at].1 as usize]);
            let nodes = &split.cell(run[at].1 as usize).nodes[..count];
            nodes.iter().for_each(|&node| _ = line.text(" ").integer(node_tags[node as usize]));
            line.text("\n");
        })?;
    }
    writeln!(out, "$EndElements")?;
    Ok(flattened_note(flattened))
}

/// Gmsh has no tag 0.
fn from_one(tags: impl Iterator<Item = u64> + Clone) -> Vec<u64> {
    let shift = u64::from(tags.clone().any(|tag| tag == 0));
    tags.map(|tag| tag.saturating_add(shift)).collect()
}

fn write_header(out: &mut dyn Write, section: &str, blocks: usize, tags: &[u64]) -> Result<()> {
    let [least, most] = [tags.iter().min(), tags.iter().max()].map(|tag| tag.unwrap_or(&0));
    Ok(writeln!(out, "{section}\n{blocks} {} {least} {most}", tags.len())?)
}

/// The entities and then their shares, and the number of cells that have no type of their order.
fn pieces(split: &Split) -> (Vec<Piece>, usize) {
    let entities = &split.annex.entities.all;
    let mut last = entities.iter().map(|entity| entity.tag).fold(0, i64::max);
    let mut piece = |dimension, tag: Option<i64>, parent, part| {
        last = last.saturating_add(tag.is_none().into());
        let (bounds, cells, nodes) = ([[f64::MAX; 3], [f64::MIN; 3]], Vec::new(), Vec::new());
        Piece { dimension, tag: tag.unwrap_or(last), parent, part, bounds, cells, nodes }
    };
    let (mut taken, mut pieces) = (HashSet::default(), Vec::new());
    for (at, entity) in entities.iter().enumerate() {
        let tag = Some(entity.tag).filter(|&tag| tag > 0 && taken.insert((entity.dimension, tag)));
        pieces.push(piece(entity.dimension, tag, at, NONE));
    }
    // Where two types have as many nodes, the first is the complete one.
    let mut types = HashMap::default();
    for (code, (shape, nodes)) in (1..128).filter_map(|code| Some((code, gmsh_type(code)?))) {
        types.entry((shape as u8, nodes)).or_insert(code);
    }
    let (mut places, mut flattened) = (HashMap::default(), 0);
    let mut homes = vec![NONE; split.positions.len()];
    for (at, &part) in split.parts.iter().enumerate() {
        let cell = split.cell(at);
        let (parent, dimension) = (cell.mark.entity as usize, cell.shape.dimension());
        let place = match part {
            NONE => parent,
            _ => *places.entry((parent, part)).or_insert_with(|| {
                pieces.push(piece(dimension, None, parent, part));
                pieces.len() - 1
            }),
        };
        let code = |nodes: usize| types.get(&(cell.shape as u8, nodes)).copied();
        let own = code(cell.nodes.len()).filter(|_| cell.mark.vtk_type == 0);
        flattened += usize::from(own.is_none());
        pieces[place]
            .cells
            .push((own.or_else(|| code(cell.shape.corners())).unwrap_or(0), at as u32));
        for node in cell.nodes.iter().map(|&node| node as usize) {
            // A node belongs to the lowest dimension that has it, and there to its owner.
            let is_owner = split.owners.get(node) == Some(&part);
            let yields = |home: &Piece| {
                dimension < home.dimension || (dimension == home.dimension && is_owner)
            };
            if pieces.get(homes[node] as usize).is_none_or(yields) {
                homes[node] = place as u32;
            }
            for place in [place, parent] {
                let ([low, high], position) = (pieces[place].bounds, split.positions[node]);
                let low = [0, 1, 2].map(|axis| low[axis].min(position[axis]));
                pieces[place].bounds = [low, [0, 1, 2].map(|axis| high[axis].max(position[axis]))];
            }
        }
    }
    let spare = split.cell(0).mark.entity;
    for (node, home) in (0..).zip(homes) {
        pieces[if home == NONE { spare } else { home } as usize].nodes.push(node);
    }
    pieces.iter_mut().for_each(|piece| piece.cells.sort_unstable());
    (pieces, flattened)
}

fn write_entities(
    out: &mut dyn Write,
    split: &Split,
    pieces: &[Piece],
    whole: &[Piece],
) -> Result<()> {
    // An entity whose cells all went to another has no bounds.
    let of = |dimension| {
        let is_used = |piece: &Piece| piece.bounds[0][0] <= piece.bounds[1][0];
        pieces.iter().filter(move |piece| piece.dimension == dimension && is_used(piece))
    };
    writeln!(out, "{}", [0, 1, 2, 3].map(|dimension| of(dimension).count().to_string()).join(" "))?;
    for piece in (0..4).flat_map(of) {
        let (mut line, is_point) = (Vec::new(), piece.dimension == 0);
        line.integer(piece.tag);
        if piece.part != NONE {
            write!(line, " {} {} 1 {}", piece.dimension, whole[piece.parent].tag, piece.part + 1)?;
        }
        let bounds = &piece.bounds.as_flattened()[..if is_point { 3 } else { 6 }];
        bounds.iter().for_each(|&x| _ = line.text(" ").real(x));
        let groups = &split.annex.entities.all[piece.parent].groups;
        line.text(" ").integer(groups.len());
        groups.iter().for_each(|&group| _ = line.text(" ").integer(group));
        out.write_all(line.text(if is_point { "\n" } else { " 0\n" }))?;
    }
    Ok(())
}
