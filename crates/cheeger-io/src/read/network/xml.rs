//! GraphML and GEXF, which differ only in where a node or an edge keeps its attributes.

use std::borrow::Cow;

use foldhash::HashMap;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::nodes::{MAX_DEPTH, Network, Node, lacks_end, too_deep};
use crate::error::refuse;
use crate::read::scan::{Cursor, parse_real};
use crate::read::text::Text;
use crate::{Error, IdSource, Input, ReadOptions, Result};

/// Events that are handed from one thread to another at a time.
const BATCH: usize = 1 << 13;

/// How well an attribute's name fits its meaning. Only the best in a file is used.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Rank {
    /// "value" for a weight, as in GML, and "name" for a label.
    #[default]
    StandIn,
    OtherCase,
    Exact,
}

/// The attributes that are used.
#[derive(Clone, Copy)]
enum Meaning {
    Weight(Rank),
    Label(Rank),
    Axis(usize),
}

/// An element that is open.
enum Open {
    Node(Node),
    Edge {
        weight: Option<f64>,
        /// Whether a value of an attribute has given the weight.
        valued: bool,
        line: u64,
    },
    /// The declaration of an attribute.
    Key(Meaning),
    /// The value of an attribute, or its default.
    Value {
        meaning: Meaning,
        default: bool,
    },
    Other,
}

#[derive(Default)]
struct Document {
    network: Network,
    open: Vec<Open>,
    /// What the ids of attributes mean, for nodes and for edges.
    keys: [HashMap<String, Meaning>; 2],
    /// The best attribute for the labels and for the weights.
    best: [Rank; 2],
    /// Whether nodes or edges exist only at some times.
    dynamic: bool,
    declaring_edges: bool,
    default_weight: Option<f64>,
    /// The ends of the open edge, and the text of the open value.
    ends: [String; 2],
    text: String,
    root: String,
    graphs: usize,
    unweighted: bool,
}

fn malformed(error: impl std::fmt::Display) -> Error {
    Error::refused(format!("the XML is not well formed ({error}); export the file again"))
}

/// The values of the attributes with these names.
fn attributes<'a, const N: usize>(
    tag: &'a BytesStart,
    names: [&str; N],
) -> Result<[Option<Cow<'a, str>>; N]> {
    let mut values = [const { None }; N];
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.map_err(malformed)?;
        if let Some(at) = names.iter().position(|name| *name == attribute.key.0) {
            values[at] =
                Some(attribute.normalized_value(XmlVersion::Implicit1_0).map_err(malformed)?);
        }
    }
    Ok(values)
}

impl Document {
    fn weight(&self, text: &str, line: u64) -> Result<Option<f64>> {
        let given = Some(text.trim()).filter(|text| !text.is_empty() && !self.unweighted);
        given.map(|text| Cursor::at(text.as_bytes(), line).real("a weight")).transpose()
    }

    fn start(&mut self, tag: &BytesStart, line: u64) -> Result<()> {
        if self.open.len() == MAX_DEPTH {
            return Err(too_deep(line));
        }
        let name = tag.local_name().into_inner();
        let on_edge = matches!(
            self.open.iter().rev().find(|open| !matches!(open, Open::Other)),
            Some(Open::Edge { .. })
        );
        let mut open = Open::Other;
        match name {
            _ if self.open.is_empty() => self.root = name.into(),
            "graph" if self.open.len() == 1 => {
                self.graphs += 1;
                let [graphml, gexf, mode] =
                    attributes(tag, ["edgedefault", "defaultedgetype", "mode"])?;
                if self.graphs == 1 {
                    let kind = graphml.or(gexf);
                    self.network.undirected =
                        kind.map_or(self.root == "gexf", |kind| kind == "undirected");
                    self.dynamic = mode.as_deref() == Some("dynamic");
                }
            }
            _ if self.graphs > 1 => {}
            "node" => {
                let [id, label] = attributes(tag, ["id", "label"])?
                    .map(|text| text.map(|text| text.as_bytes().to_vec()));
                open = Open::Node(Node {
                    id,
                    label: label.unwrap_or_default(),
                    line,
                    ..Node::default()
                });
            }
            "edge" => {
                let [source, target, weight, directed, kind] =
                    attributes(tag, ["source", "target", "weight", "directed", "type"])?;
                self.network.undirected &=
                    !matches!(directed.or(kind).as_deref(), Some("true" | "directed"));
                for (end, id) in self.ends.iter_mut().zip([source, target]) {
                    end.clear();
                    end.push_str(&id.ok_or_else(|| lacks_end(line))?);
                }
                open = Open::Edge {
                    weight: self.weight(&weight.unwrap_or_default(), line)?,
                    valued: false,
                    line,
                };
            }
            "hyperedge" => {
                refuse!("hyperedges are not read from GraphML; save them as an hMETIS netlist")
            }
            "attributes" => {
                self.declaring_edges = attributes(tag, ["class"])?[0].as_deref() == Some("edge")
            }
            "key" | "attribute" => open = self.declare(tag)?,
            "default" => {
                if let Some(&Open::Key(meaning)) = self.open.last() {
                    open = Open::Value { meaning, default: true };
                }
            }
            "data" | "attvalue" => {
                let [key, owner, value] = attributes(tag, ["key", "for", "value"])?;
                if let Some(&meaning) =
                    key.or(owner).and_then(|key| self.keys[usize::from(on_edge)].get(&*key))
                {
                    self.text.push_str(&value.unwrap_or_default());
                    open = Open::Value { meaning, default: false };
                }
            }
            "position" => {
                if let Some(Open::Node(node)) = self.open.last_mut() {
                    node.position =
                        attributes(tag, ["x", "y", "z"])?.map(|x| parse_real(x?.as_bytes()));
                }
            }
            _ => {}
        }
        self.open.push(open);
        Ok(())
    }

    fn declare(&mut self, tag: &BytesStart) -> Result<Open> {
        let [id, owner, name, title, kind, gexf_kind] =
            attributes(tag, ["id", "for", "attr.name", "title", "attr.type", "type"])?;
        let is_number = matches!(
            kind.or(gexf_kind).as_deref(),
            Some("int" | "integer" | "long" | "float" | "double")
        );
        let owner = match &title {
            Some(_) => {
                if self.declaring_edges {
                    "edge"
                } else {
                    "node"
                }
            }
            None => owner.as_deref().unwrap_or("all"),
        };
        let name = name.as_deref().or(title.as_deref()).or(id.as_deref()).unwrap_or("");
        let lower = name.to_lowercase();
        let spelt = if lower == name { Rank::Exact } else { Rank::OtherCase };
        let meaning = match (owner, lower.as_bytes()) {
            ("edge" | "all", b"weight") => Meaning::Weight(spelt),
            ("edge", b"value") if is_number => Meaning::Weight(Rank::StandIn),
            ("node" | "all", b"label") => Meaning::Label(spelt),
            ("node" | "all", b"name") => Meaning::Label(Rank::StandIn),
            ("node" | "all", &[axis @ b'x'..=b'z']) => Meaning::Axis(usize::from(axis - b'x')),
            _ => return Ok(Open::Other),
        };
        let on_edges = matches!(meaning, Meaning::Weight(_));
        if let Meaning::Weight(rank) | Meaning::Label(rank) = meaning
            && rank > self.best[usize::from(on_edges)]
        {
            self.best[usize::from(on_edges)] = rank;
            self.default_weight.take_if(|_| on_edges);
        }
        self.keys[usize::from(on_edges)].insert(id.unwrap_or_default().into(), meaning);
        Ok(Open::Key(meaning))
    }

    fn end(&mut self, line: u64) -> Result<()> {
        match self.open.pop() {
            Some(Open::Node(node)) => self.network.node(node)?,
            Some(Open::Edge { weight, line, .. }) => {
                let ends = self.ends.each_ref().map(String::as_bytes);
                self.network.edge(ends, weight.or(self.default_weight), line);
            }
            Some(Open::Value { meaning, default }) => {
                let given = match meaning {
                    Meaning::Weight(rank) if rank == self.best[1] => {
                        self.weight(&self.text, line)?
                    }
                    _ => None,
                };
                match (
                    meaning,
                    self.open.iter_mut().rev().find(|open| !matches!(open, Open::Other)),
                ) {
                    (Meaning::Weight(_), _) if default => {
                        self.default_weight = given.or(self.default_weight)
                    }
                    (Meaning::Weight(rank), Some(Open::Edge { weight, valued, .. }))
                        if given.is_some() =>
                    {
                        if std::mem::replace(valued, true) && given != *weight {
                            refuse!(
                                "the edge has several weights, as for different times; export the network at one moment, or pass `unweighted`"
                            );
                        }
                        // GEXF's own weight and label come before a stand-in.
                        *weight = if rank == Rank::StandIn { weight.or(given) } else { given };
                    }
                    (Meaning::Label(rank), Some(Open::Node(node)))
                        if rank == self.best[0] && node.label.is_empty() =>
                    {
                        node.label = self.text.clone().into();
                    }
                    (Meaning::Axis(axis), Some(Open::Node(node))) => {
                        node.position[axis] = parse_real(self.text.trim().as_bytes())
                    }
                    _ => {}
                }
                self.text.clear();
            }
            _ => {}
        }
        Ok(())
    }

    fn event(&mut self, event: Event, line: u64) -> Result<()> {
        let wants_text = matches!(self.open.last(), Some(Open::Value { .. }));
        match event {
            Event::Start(tag) => self.start(&tag, line)?,
            Event::Empty(tag) => self.start(&tag, line).and_then(|()| self.end(line))?,
            Event::End(_) => self.end(line)?,
            Event::Text(text) if wants_text => self.text += &text.into_inner(),
            Event::CData(text) if wants_text => self.text += &text.into_inner(),
            Event::GeneralRef(name) if wants_text => {
                self.text += &quick_xml::escape::unescape(&format!("&{};", name.into_inner()))
                    .map_err(malformed)?;
            }
            Event::DocType(text) if text.contains("<!ENTITY") => {
                refuse!(
                    "the file defines XML entities, which are not read; export it without them"
                );
            }
            _ => {}
        }
        Ok(())
    }
}

fn parse<'text>(text: &'text str, unweighted: bool) -> Result<Document> {
    let mut reader = Reader::from_str(text);
    let mut document = Document { unweighted, ..Document::default() };
    let (mut line, mut line_ends) = (1, memchr::memchr_iter(b'\n', text.as_bytes()).peekable());
    // One thread splits the next events off while another takes in those before them.
    let mut split = |batch: &mut Vec<(Result<Event<'text>>, u64)>| {
        while batch.len() < BATCH && !matches!(batch.last(), Some((Err(_), _))) {
            let start = reader.buffer_position() as usize;
            while line_ends.next_if(|&end| end < start).is_some() {
                line += 1;
            }
            match reader.read_event().map_err(malformed) {
                Ok(Event::Eof) => break,
                event => batch.push((event, line)),
            }
        }
    };
    let (mut batch, mut next) = (Vec::new(), Vec::new());
    split(&mut batch);
    while !batch.is_empty() {
        let take_in = || {
            batch.drain(..).try_for_each(|(event, line)| {
                event
                    .and_then(|event| document.event(event, line))
                    .map_err(|error| error.at_line(line))
            })
        };
        rayon::join(take_in, || split(&mut next)).0?;
        std::mem::swap(&mut batch, &mut next);
    }
    if !document.open.is_empty() {
        return Err(Error::refused(
            "the file ends inside an element; it is cut short, so copy it again",
        )
        .at_line(line));
    }
    Ok(document)
}

pub fn read(text: Text, options: &ReadOptions) -> Result<Input<'static>> {
    let bytes = text.into_bytes()?;
    let declared = match Reader::from_reader(&bytes[..]).read_event() {
        Ok(Event::Decl(declaration)) => declaration.encoder(),
        _ => None,
    };
    // UTF-16 has already become UTF-8, which is what `output_encoding` gives for it.
    let text = declared.map_or_else(
        || String::from_utf8_lossy(&bytes),
        |code| code.output_encoding().decode(&bytes).0,
    );
    let document = parse(&text, options.unweighted)?;
    drop(text);
    drop(bytes);
    let description = match document.root.as_str() {
        "graphml" => "a GraphML network",
        "gexf" => "a GEXF network",
        _ => refuse!("the outermost element is neither <graphml> nor <gexf>; check the format"),
    };
    let mut input = document.network.into_input(description, IdSource::Id, options)?;
    input.notes.extend(
        (document.graphs > 1).then(|| format!("read the first of {} graphs", document.graphs)),
    );
    input.notes.extend(document.dynamic.then(|| {
        "the network changes over time; every node and edge that ever exists was read".into()
    }));
    Ok(input)
}
