//! The formats of network software, with any result as attributes of the nodes.

use std::io::Write;

use cheeger::Graph;

use super::fields::Line;
use super::listing::Listing;
use super::sink::write_rows;
use super::values::Values;
use crate::error::{refuse, shown};
use crate::read::lossless_text;
use crate::{Dataset, Ids, Result};

/// A graph with its ids, positions and results, by vertex.
pub struct Network<'a> {
    pub dataset: &'a Dataset<'a>,
    pub ids: &'a Ids,
    pub values: &'a Values,
}

/// Appends text so that it stays text in XML, and in GML, which takes only ASCII.
fn escaped(text: &[u8], ascii: bool, line: &mut Vec<u8>) {
    if text.iter().all(u8::is_ascii_alphanumeric) {
        return line.extend_from_slice(text);
    }
    for character in lossless_text(text).chars() {
        match character {
            '&' => line.text("&amp;"),
            '<' => line.text("&lt;"),
            '>' => line.text("&gt;"),
            '"' => line.text("&quot;"),
            _ if character < ' ' || (ascii && character > '~') => {
                line.text("&#").integer(character as u32).text(";")
            }
            _ => line.text(character.encode_utf8(&mut [0; 4])),
        };
    }
}

impl Network<'_> {
    fn graph(&self) -> &Graph {
        &self.dataset.graph
    }

    fn id<'l>(&self, vertex: usize, ascii: bool, line: &'l mut Vec<u8>) -> &'l mut Vec<u8> {
        escaped(self.ids.bytes(vertex, &mut itoa::Buffer::new()), ascii, line);
        line
    }

    /// Refuses the characters that XML cannot hold even as references.
    fn check_xml(&self) -> Result<()> {
        let control =
            |text: &&[u8]| text.iter().any(|&byte| byte < b' ' && !b"\t\r\n".contains(&byte));
        let ids = if let Ids::Texts(texts) = self.ids { texts.iter().find(control) } else { None };
        if let Some(text) = ids.or(self.values.names.iter().map(String::as_bytes).find(control)) {
            refuse!(
                "{} has a control character, which XML cannot hold; write .csv instead",
                shown(text)
            );
        }
        Ok(())
    }

    /// The name and the type of each attribute of the nodes.
    fn attributes(&self) -> impl Iterator<Item = (String, &str)> {
        let kind = if self.values.names.is_empty() { "long" } else { "string" };
        let label = self.values.labels.as_ref().map(|_| (&self.values.title, kind));
        let all = label.into_iter().chain(self.values.columns.iter().map(|name| (name, "double")));
        all.map(|(name, kind)| (quick_xml::escape::escape(name).into_owned(), kind))
    }

    /// Appends each attribute of a vertex, as `parts[0] index parts[1] value parts[2]`.
    fn attribute_values(&self, vertex: usize, parts: [&str; 3], line: &mut Vec<u8>) {
        if let Some(labels) = &self.values.labels {
            line.text(parts[0]).text("0").text(parts[1]);
            self.values.push_label(labels[vertex], line, |name, line| escaped(name, false, line));
            line.text(parts[2]);
        }
        let (width, first) = (self.values.columns.len(), usize::from(self.values.labels.is_some()));
        for (index, &value) in (first..).zip(&self.values.reals[vertex * width..][..width]) {
            line.text(parts[0]).integer(index).text(parts[1]).real(value).text(parts[2]);
        }
    }

    /// Writes each edge once, with its weight if the graph has weights.
    fn edges(
        &self,
        out: &mut dyn Write,
        edge: impl Fn([usize; 2], Option<f64>, &mut Vec<u8>) + Sync,
    ) -> Result<()> {
        let listing = Listing::new(self.graph());
        write_rows(out, self.graph().vertex_count(), |u, line| {
            for (v, weight) in listing.from(u) {
                edge([u, v], listing.is_weighted.then_some(weight), line);
            }
        })
    }

    fn xml_edge<'l>(&self, [u, v]: [usize; 2], line: &'l mut Vec<u8>) -> &'l mut Vec<u8> {
        self.id(u, false, line.text(" source=\"")).text("\" target=\"");
        self.id(v, false, line).text("\"")
    }

    pub fn write_graphml(&self, out: &mut dyn Write) -> Result<()> {
        self.check_xml()?;
        writeln!(out, "{XML}\n<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">")?;
        let mut key = |id: &str, owner, name: &str, kind: &str| {
            writeln!(
                out,
                "<key id=\"{id}\" for=\"{owner}\" attr.name=\"{name}\" attr.type=\"{kind}\"/>"
            )
        };
        for (index, (name, kind)) in self.attributes().enumerate() {
            key(&format!("d{index}"), "node", &name, kind)?;
        }
        if self.dataset.position(0).is_some() {
            AXES.iter().try_for_each(|axis| key(axis, "node", axis, "double"))?;
        }
        if Listing::new(self.graph()).is_weighted {
            key("weight", "edge", "weight", "double")?;
        }
        writeln!(out, "<graph edgedefault=\"undirected\">")?;
        write_rows(out, self.ids.count(), |vertex, line| {
            self.id(vertex, false, line.text("<node id=\"")).text("\">");
            self.attribute_values(vertex, ["<data key=\"d", "\">", "</data>"], line);
            for (axis, value) in
                AXES.iter().zip(self.dataset.position(vertex).into_iter().flatten())
            {
                line.text("<data key=\"").text(axis).text("\">").real(value).text("</data>");
            }
            line.text("</node>\n");
        })?;
        self.edges(out, |ends, weight, line| {
            self.xml_edge(ends, line.text("<edge"));
            match weight {
                Some(weight) => {
                    line.text("><data key=\"weight\">").real(weight).text("</data></edge>\n")
                }
                None => line.text("/>\n"),
            };
        })?;
        Ok(writeln!(out, "</graph>\n</graphml>")?)
    }

    pub fn write_gexf(&self, out: &mut dyn Write) -> Result<()> {
        const SPACE: &str = "http://www.gexf.net/1.2draft";
        self.check_xml()?;
        writeln!(out, "{XML}\n<gexf xmlns=\"{SPACE}\" xmlns:viz=\"{SPACE}/viz\" version=\"1.2\">")?;
        writeln!(out, "<graph defaultedgetype=\"undirected\">\n<attributes class=\"node\">")?;
        for (index, (name, kind)) in self.attributes().enumerate() {
            writeln!(out, "<attribute id=\"{index}\" title=\"{name}\" type=\"{kind}\"/>")?;
        }
        writeln!(out, "</attributes>\n<nodes>")?;
        let has_attributes = self.attributes().next().is_some();
        write_rows(out, self.ids.count(), |vertex, line| {
            self.id(vertex, false, line.text("<node id=\"")).text("\" label=\"");
            self.id(vertex, false, line).text("\">");
            if has_attributes {
                self.attribute_values(
                    vertex,
                    ["<attvalue for=\"", "\" value=\"", "\"/>"],
                    line.text("<attvalues>"),
                );
                line.text("</attvalues>");
            }
            if let Some([x, y, z]) = self.dataset.position(vertex) {
                line.text("<viz:position x=\"")
                    .real(x)
                    .text("\" y=\"")
                    .real(y)
                    .text("\" z=\"")
                    .real(z)
                    .text("\"/>");
            }
            line.text("</node>\n");
        })?;
        writeln!(out, "</nodes>\n<edges>")?;
        self.edges(out, |ends, weight, line| {
            self.xml_edge(
                ends,
                line.text("<edge id=\"").integer(ends[0]).text("-").integer(ends[1]).text("\""),
            );
            weight.inspect(|&weight| _ = line.text(" weight=\"").real(weight).text("\""));
            line.text("/>\n");
        })?;
        Ok(writeln!(out, "</edges>\n</graph>\n</gexf>")?)
    }

    pub fn write_gml(&self, out: &mut dyn Write) -> Result<()> {
        writeln!(out, "graph [")?;
        write_rows(out, self.ids.count(), |vertex, line| {
            self.id(vertex, true, line.text("  node [ id ").integer(vertex).text(" label \""))
                .text("\" ]\n");
        })?;
        self.edges(out, |[u, v], weight, line| {
            line.text("  edge [ source ").integer(u).text(" target ").integer(v);
            // GML's reals need a decimal point.
            if let Some(digits) = weight.map(|weight| format!("{weight:?}")) {
                line.text(" weight ").text(&if digits.contains('.') {
                    digits
                } else {
                    digits.replace('e', ".0e")
                });
            }
            line.text(" ]\n");
        })?;
        Ok(writeln!(out, "]")?)
    }

    /// Writes each edge as `prefix u v weight`, counting from 1.
    fn numbered_edges(&self, out: &mut dyn Write, prefix: &str) -> Result<()> {
        self.edges(out, |[u, v], weight, line| {
            line.text(prefix).integer(u + 1).text(" ").integer(v + 1);
            weight.inspect(|&weight| _ = line.text(" ").real(weight));
            line.text("\n");
        })
    }

    pub fn write_pajek(&self, out: &mut dyn Write) -> Result<()> {
        if let Ids::Texts(texts) = self.ids
            && let Some(id) = texts.iter().find(|id| id.iter().any(|byte| b"\"\r\n".contains(byte)))
        {
            refuse!(
                "the id {} has a quote or a line break, which Pajek cannot hold; write .graphml instead",
                shown(id)
            );
        }
        writeln!(out, "*Vertices {}", self.ids.count())?;
        write_rows(out, self.ids.count(), |vertex, line| {
            line.integer(vertex + 1)
                .text(" \"")
                .extend_from_slice(self.ids.bytes(vertex, &mut itoa::Buffer::new()));
            line.text("\"\n");
        })?;
        writeln!(out, "*Edges")?;
        self.numbered_edges(out, "")
    }

    pub fn write_dimacs(&self, out: &mut dyn Write) -> Result<()> {
        let (graph, listing) = (self.graph(), Listing::new(self.graph()));
        if listing.is_weighted {
            // Only the format for shortest paths has weights, and its arcs run one way.
            writeln!(out, "p sp {} {}", self.ids.count(), graph.edge_count() + listing.count())?;
            return write_rows(out, graph.vertex_count(), |u, line| {
                for (v, weight) in graph.edges_of(u).chain(listing.loop_at(u)) {
                    line.text("a ")
                        .integer(u + 1)
                        .text(" ")
                        .integer(v + 1)
                        .text(" ")
                        .real(weight)
                        .text("\n");
                }
            });
        }
        writeln!(out, "p edge {} {}", self.ids.count(), listing.count())?;
        self.numbered_edges(out, "e ")
    }
}

pub const XML: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>";
const AXES: [&str; 3] = ["x", "y", "z"];
