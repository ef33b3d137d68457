//! Gmsh meshes of version 2 and 4.1, as text or in binary.

use cheeger::NONE;
use cheeger::construct::Shape;
use hashbrown::{HashMap, HashSet};
use ply_rs_bw::ply::ScalarType::{Double, Int};

use super::numbers::{Numbers, Storage};
use crate::annex::{Annex, Cells, Entity, Mark, gmsh_type};
use crate::error::{counted, refuse};
use crate::read::scan::Cursor;
use crate::{Ids, Input, ReadOptions, Result};

/// The place of each tag in a list: in a table where tags are dense, and else in a map.
#[derive(Default)]
struct Places {
    table: Vec<u32>,
    map: HashMap<u64, u32, foldhash::fast::RandomState>,
}

impl Places {
    fn new(tags: &[u64], what: &str) -> Result<Self> {
        let mut places = Self { table: vec![NONE; 2 * tags.len() + 1], ..Self::default() };
        for (&tag, place) in tags.iter().zip(0..) {
            let slot = places
                .table
                .get_mut(tag as usize)
                .unwrap_or_else(|| places.map.entry(tag).or_insert(NONE));
            if std::mem::replace(slot, place) != NONE {
                refuse!("two {what} have the tag {tag}; renumber the mesh");
            }
        }
        Ok(places)
    }

    #[inline]
    fn get(&self, tag: u64) -> Option<u32> {
        self.table
            .get(tag as usize)
            .or_else(|| self.map.get(&tag))
            .copied()
            .filter(|&place| place != NONE)
    }
}

struct Reader<'a> {
    numbers: Numbers<'a>,
    /// Whether counts and tags take 8 bytes in binary.
    wide: bool,
    node_tags: Vec<u64>,
    positions: Vec<[f64; 3]>,
    places: Places,
    /// The elements of each dimension.
    cells: [Cells; 4],
    annex: Annex,
    /// In version 4, what each dimension and tag stands for; nothing for a border between parts.
    declared: HashMap<(usize, i64), Option<Entity>, foldhash::fast::RandomState>,
    /// The entities that hold copies of other pieces' elements, in version 4.
    ghosts: HashSet<u64, foldhash::fast::RandomState>,
    /// Whether version 2 lists some entity for several physical groups.
    regrouped: bool,
}

impl Reader<'_> {
    #[inline(always)]
    fn size(&mut self, what: &str) -> Result<u64> {
        match self.numbers.storage {
            Storage::Text if self.numbers.cursor.find_content(b"") => {
                self.numbers.cursor.integer(what)
            }
            Storage::LittleEndian | Storage::BigEndian if self.wide => {
                Ok(u64::from_le_bytes(self.numbers.bytes(what)?))
            }
            _ => self.numbers.whole(&Int, what),
        }
    }

    fn skip(&mut self, count: u64, what: &str) -> Result<()> {
        (0..count).try_for_each(|_| self.numbers.real(&Int, what).map(drop))
    }

    /// A count that is text on a line of its own, also in binary files of version 2.
    fn count_line(&mut self, what: &str) -> Result<u64> {
        let cursor = &mut self.numbers.cursor;
        cursor.find_content(b"");
        let count = cursor.integer(what)?;
        cursor.end_line().map(|()| count)
    }

    fn position(&mut self, parameters: u64) -> Result<()> {
        let mut value = || self.numbers.real(&Double, "a coordinate");
        self.positions.push([value()?, value()?, value()?]);
        (0..parameters).try_for_each(|_| value().map(drop))
    }

    fn nodes_2(&mut self) -> Result<()> {
        for _ in 0..self.count_line("the number of nodes")? {
            let tag = self.size("a node's tag")?;
            self.node_tags.push(tag);
            self.position(0)?;
        }
        Ok(())
    }

    /// The number of blocks in a section of version 4, whose header has three more numbers.
    fn block_count(&mut self) -> Result<u64> {
        let blocks = self.size("the number of blocks")?;
        (0..3).try_for_each(|_| self.size("a count or a tag").map(drop)).map(|()| blocks)
    }

    /// The dimension, the entity, the kind and the length of a block of version 4.
    fn block(&mut self) -> Result<[u64; 4]> {
        let dimension = self.numbers.whole(&Int, "an entity's dimension")?;
        let entity = self.numbers.real(&Int, "an entity's tag")? as u64;
        Ok([
            dimension,
            entity,
            self.numbers.whole(&Int, "a block's type")?,
            self.size("a block's length")?,
        ])
    }

    fn nodes_4(&mut self) -> Result<()> {
        for _ in 0..self.block_count()? {
            let [dimension, _, parametric, count] = self.block()?;
            for _ in 0..count {
                let tag = self.size("a node's tag")?;
                self.node_tags.push(tag);
            }
            (0..count)
                .try_for_each(|_| self.position(if parametric == 1 { dimension } else { 0 }))?;
        }
        Ok(())
    }

    fn kind(&self, code: u64) -> Result<(Shape, usize)> {
        let unknown = || {
            self.numbers.error(format!("the element type {code} is not read; save the mesh with complete elements or at a lower order"))
        };
        gmsh_type(code).ok_or_else(unknown)
    }

    fn element(&mut self, tag: u64, (shape, nodes): (Shape, usize), entity: u32) -> Result<()> {
        for _ in 0..nodes {
            let node = self.size("a node of an element")?;
            let unknown = || {
                self.numbers.error(format!(
                    "element {tag} uses the node {node}, which is not listed; export the mesh again"
                ))
            };
            let node = self.places.get(node).ok_or_else(unknown)?;
            self.cells[shape.dimension()].nodes.add(node);
        }
        self.cells[shape.dimension()].push([], shape, Mark { tag, entity, vtk_type: 0 });
        Ok(())
    }

    fn elements_2(&mut self) -> Result<()> {
        let mut left = self.count_line("the number of elements")?;
        let text = self.numbers.storage == Storage::Text;
        let (mut groups, mut last) =
            (HashMap::<_, _, foldhash::fast::RandomState>::default(), None);
        let mut place = 0;
        while left > 0 {
            // Text gives the type after each tag, and binary once before a run of elements.
            let [a, b, extras] = [
                self.size("an element")?,
                self.size("an element")?,
                self.size("a number of tags")?,
            ];
            let (kind, run) = if text { (self.kind(b)?, 1) } else { (self.kind(a)?, b.min(left)) };
            for _ in 0..run {
                let tag = if text { a } else { self.size("an element's tag")? };
                let mut next =
                    |at| if at < extras { self.numbers.real(&Int, "a tag") } else { Ok(0.0) };
                let (group, entity) = (next(0)? as i64, (kind.0.dimension(), next(1)? as i64));
                if last.replace((group, entity)) != Some((group, entity)) {
                    self.regrouped |= *groups.entry(entity).or_insert(group) != group;
                    let groups = (group != 0).then_some(group).into_iter().collect();
                    place = self.annex.entities.place(Entity {
                        dimension: entity.0,
                        tag: entity.1,
                        groups,
                    });
                }
                self.skip(extras.saturating_sub(2), "a tag")?;
                self.element(tag, kind, place)?;
            }
            left -= run;
        }
        Ok(())
    }

    fn elements_4(&mut self) -> Result<()> {
        for _ in 0..self.block_count()? {
            let [_, entity, code, count] = self.block()?;
            let kind = self.kind(code)?;
            let (dimension, tag) = (kind.0.dimension(), entity as i64);
            let plain = || Some(Entity { dimension, tag, groups: Vec::new() });
            let own = self.declared.get(&(dimension, tag)).map_or_else(plain, Clone::clone);
            let is_ghost =
                self.ghosts.contains(&entity) && !self.declared.contains_key(&(dimension, tag));
            let Some(own) = own.filter(|_| !is_ghost) else {
                let numbers = count.saturating_mul(1 + kind.1 as u64);
                (0..numbers).try_for_each(|_| self.size("an element").map(drop))?;
                continue;
            };
            let place = self.annex.entities.place(own);
            (0..count).try_for_each(|_| {
                self.size("an element's tag").and_then(|tag| self.element(tag, kind, place))
            })?;
        }
        Ok(())
    }

    /// Reads the start of `$PartitionedEntities`.
    fn ghost_entities(&mut self) -> Result<()> {
        self.size("the number of partitions")?;
        for _ in 0..self.size("the number of ghost entities")? {
            self.ghosts.insert(self.numbers.whole(&Int, "a ghost entity")?);
            self.skip(1, "a partition")?;
        }
        Ok(())
    }

    fn tags(&mut self, what: &str) -> Result<Vec<i64>> {
        (0..self.size(what)?).map(|_| Ok(self.numbers.real(&Int, what)? as i64)).collect()
    }

    /// Reads the entities of the model, or else their shares in the parts, which stand for them.
    fn entities(&mut self, partitioned: bool) -> Result<()> {
        let counts =
            (0..4).map(|_| self.size("a number of entities")).collect::<Result<Vec<_>>>()?;
        for (dimension, count) in counts.into_iter().enumerate() {
            for _ in 0..count {
                let mut next = || self.numbers.real(&Int, "an entity's tag").map(|tag| tag as i64);
                let own = (dimension, next()?);
                let parent = if partitioned { (next()? as usize, next()?) } else { own };
                if partitioned {
                    self.tags("an entity's partitions")?;
                }
                for _ in 0..if dimension == 0 { 3 } else { 6 } {
                    self.numbers.real(&Double, "an entity's bounds")?;
                }
                let groups = self.tags("an entity's physical groups")?;
                if dimension > 0 {
                    self.tags("an entity's boundary")?;
                }
                let entity = Entity { dimension, tag: parent.1, groups };
                // Without a parent, Gmsh gives the tag 0.
                self.declared
                    .insert(own, (parent.0 == dimension || parent.1 == 0).then_some(entity));
            }
        }
        Ok(())
    }

    fn physical_names(&mut self) {
        let cursor = &mut self.numbers.cursor;
        while cursor.find_content(b"") && cursor.peek() != b'$' {
            self.annex.names.push(cursor.next_line().trim_ascii().to_vec());
        }
    }

    /// Keeps the first of the elements that have the same nodes, in the groups of them all, and
    /// gives how many went.
    fn merge_copies(&mut self, dimension: usize) -> usize {
        let (all, entities) =
            (std::mem::take(&mut self.cells[dimension]), &mut self.annex.entities);
        let (mut known, kept) =
            (HashMap::<_, _, foldhash::fast::RandomState>::default(), &mut self.cells[dimension]);
        for ((nodes, &shape), &mark) in all.nodes.iter().zip(&all.shapes).zip(&all.marks) {
            let first = *known.entry(nodes).or_insert(kept.marks.len());
            let Some(first) = kept.marks.get_mut(first) else {
                kept.push(nodes.iter().copied(), shape, mark);
                continue;
            };
            let mut entity = entities.all[first.entity as usize].clone();
            entity.groups.extend(&entities.all[mark.entity as usize].groups);
            entity.groups.sort_unstable();
            entity.groups.dedup();
            first.entity = entities.place(entity);
        }
        all.marks.len() - kept.marks.len()
    }

    /// Reads the line after `$MeshFormat`, and tells whether the version is 4.1.
    fn format(&mut self) -> Result<bool> {
        let cursor = &mut self.numbers.cursor;
        cursor.find_content(b"");
        let (version, binary, size) = (
            cursor.real("the version")?,
            cursor.integer("0 or 1")? == 1,
            cursor.integer("the data size")?,
        );
        if !(2.0..3.0).contains(&version) && version != 4.1 {
            return Err(cursor
                .error(format!("the version is {version}; save the mesh in version 4.1 or 2.2")));
        }
        cursor.next_line();
        if binary {
            let one = self.numbers.bytes::<4>("the byte order")?;
            self.numbers.storage =
                if one[0] == 1 { Storage::LittleEndian } else { Storage::BigEndian };
        }
        self.wide = version > 4.0 && size == 8;
        Ok(version > 4.0)
    }
}

pub fn read(bytes: &[u8], options: &ReadOptions) -> Result<Input<'static>> {
    let mut reader = Reader {
        numbers: Numbers { cursor: Cursor::at(bytes, 1), storage: Storage::Text },
        wide: false,
        node_tags: Vec::new(),
        positions: Vec::new(),
        places: Places::default(),
        cells: Default::default(),
        annex: Annex::default(),
        declared: HashMap::default(),
        ghosts: HashSet::default(),
        regrouped: false,
    };
    let mut is_4 = None;
    while reader.numbers.cursor.find_content(b"") {
        let section = reader.numbers.cursor.next_line().trim_ascii();
        match (section, is_4) {
            (b"$MeshFormat", None) => is_4 = Some(reader.format()?),
            (b"$Nodes", Some(is_4)) if reader.node_tags.is_empty() => {
                if is_4 { reader.nodes_4() } else { reader.nodes_2() }?;
                reader.places = Places::new(&reader.node_tags, "nodes")?;
            }
            (b"$Elements", Some(is_4)) => {
                if is_4 { reader.elements_4() } else { reader.elements_2() }?
            }
            (b"$PartitionedEntities", Some(true)) => {
                reader.ghost_entities()?;
                reader.entities(true)?;
                continue;
            }
            (b"$Entities", Some(true)) => {
                reader.entities(false)?;
                continue;
            }
            (b"$PhysicalNames", _) if reader.annex.names.is_empty() => {
                reader.physical_names();
                continue;
            }
            _ => continue,
        }
        reader.numbers.cursor.find_content(b"");
        if !reader.numbers.cursor.word().starts_with(b"$End") {
            return Err(reader.numbers.error(
                "the section does not end where its counts say; export the mesh again".into(),
            ));
        }
    }
    if is_4.is_none() {
        refuse!("there is no section $MeshFormat; save the mesh from Gmsh in version 4.1 or 2.2");
    }
    let mut copies = 0;
    for dimension in 0..4 {
        if reader.regrouped && !reader.cells[dimension].marks.is_empty() {
            copies = reader.merge_copies(dimension);
        }
    }
    let Reader { node_tags, positions, cells, mut annex, ghosts, .. } = reader;
    let top = annex.keep(cells);
    if !annex.marks.is_sorted_by(|a, b| a.tag < b.tag) {
        Places::new(&annex.marks.iter().map(|mark| mark.tag).collect::<Vec<_>>(), "elements")?;
    }
    if let Some(node) =
        positions.iter().position(|position| !position.iter().all(|x| x.is_finite()))
    {
        refuse!(
            "node {} lies at {:?}; give it finite coordinates",
            node_tags[node],
            positions[node]
        );
    }
    let nodes = (positions, Ids::from_numbers(node_tags));
    let mut input =
        super::inputs::annexed_mesh_input("Gmsh", top, annex, nodes, Vec::new(), options)?;
    input.notes.extend((copies > 0).then(|| {
        format!("merged {} that a further physical group lists again", counted(copies, "element"))
    }));
    input.notes.extend(
        (!ghosts.is_empty())
            .then(|| "left out the ghost elements, which belong to other pieces".into()),
    );
    Ok(input)
}
