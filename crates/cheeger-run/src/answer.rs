//! What every command gives back.

use std::fmt::Display;
use std::path::PathBuf;

use cheeger::Boundary;
use cheeger_io::{Dataset, Values};
use cheeger_plot::{Findings, number};
use serde::Serialize;
use serde_json::{Map, Value};

/// The answer of a job, for programs and for people.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Answer {
    /// The job's own JSON keys, in order. The keys that all commands share are added to them.
    pub keys: Map<String, Value>,
    /// The readable summary, below the line on how the input was read.
    pub lines: Vec<String>,
    /// Remarks for standard error and the key `notes`.
    pub notes: Vec<String>,
    /// The result for each vertex of the graph, which `-o` writes.
    pub values: Option<Values>,
    /// Further results, each with the file that it goes to.
    pub side_outputs: Vec<(PathBuf, Values)>,
    /// What the plot and the report show besides the values.
    pub findings: Findings,
}

impl Answer {
    /// Sets a JSON key. A number that is not finite becomes `null`.
    pub fn key(&mut self, name: &str, value: impl Serialize) -> &mut Self {
        self.keys.insert(name.into(), serde_json::to_value(value).unwrap_or_default());
        self
    }

    /// Sets a JSON key for each field of a struct.
    pub fn keys_of(&mut self, fields: impl Serialize) -> &mut Self {
        if let Ok(Value::Object(fields)) = serde_json::to_value(fields) {
            self.keys.extend(fields);
        }
        self
    }

    /// Adds a line to the summary.
    pub fn line(&mut self, line: impl Into<String>) -> &mut Self {
        self.lines.push(line.into());
        self
    }

    /// Adds a line with a name on the left and its value in an aligned column.
    pub fn row(&mut self, name: &str, value: impl Display) -> &mut Self {
        self.line(format!("{name:<23} {value}"))
    }

    /// Adds a line on the boundary, unless it is free.
    pub fn boundary(&mut self, boundary: Boundary, held: usize) -> &mut Self {
        match (boundary, held) {
            (Boundary::Neumann, _) => self,
            (Boundary::Dirichlet, 0) => {
                self.row("boundary", "dirichlet, by the diagonal of the matrix")
            }
            _ => self
                .row("boundary", format!("dirichlet, at {}", counted(held, "vertex", "vertices"))),
        }
    }

    /// Reports the nets that these labels cut, if the input is a circuit. The shell does so for
    /// an answer whose [`values`](Self::values) have labels.
    pub fn nets_cut(&mut self, dataset: &Dataset, labels: &[u32]) -> &mut Self {
        let Some(netlist) = &dataset.netlist else { return self };
        let Ok(cut) = netlist.measure(&dataset.by_row(labels, 1, cheeger::NONE)) else {
            return self;
        };
        let (count, weight) = (cut.nets_cut, number(cut.cut));
        self.keys_of(cut)
            .row("nets cut", format!("{count} of {}, weighing {weight}", netlist.net_count()))
            .row("connectivity", number(cut.connectivity))
            .row("external degrees", number(cut.external_degrees))
    }

    /// Makes the picture one of the input itself, coloured by its `classes` or else its components.
    pub fn show_input(&mut self, dataset: &Dataset, classes: Option<Values>) -> &mut Self {
        let components = || Values::labels("component", dataset.graph.components().labels);
        self.findings.parts = Some(classes.unwrap_or_else(components));
        self.findings.headline = format!("The input: {}.", dataset.description);
        self
    }

    /// Adds a note.
    pub fn note(&mut self, note: impl Into<String>) -> &mut Self {
        self.notes.push(note.into());
        self
    }
}

/// The user's id of a vertex: a number if it is an integer below 2⁵³, else text.
/// [`Dataset::id`] gives it as text.
pub fn id_json(dataset: &Dataset, vertex: usize) -> Value {
    let integer = dataset.row(vertex).and_then(|row| dataset.ids.integer(row));
    match integer.filter(|id| id.unsigned_abs() < 1 << 53) {
        Some(id) => (id as i64).into(),
        None => dataset.id(vertex).into(),
    }
}

/// The number of vertices with each of `k` labels, without the centres of nets.
pub(crate) fn sizes(dataset: &Dataset, labels: &[u32], k: usize) -> Vec<usize> {
    let mut sizes = vec![0; k];
    let known =
        (0..labels.len()).filter(|&v| dataset.row(v).is_some() && labels[v] != cheeger::NONE);
    known.for_each(|vertex| sizes[labels[vertex] as usize] += 1);
    sizes
}

/// A count with its noun.
pub(crate) fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// Items with commas between them, cut short where there are many.
pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    const MOST: usize = 16;
    let mut items = items.into_iter();
    let shown: Vec<_> = items.by_ref().take(MOST).map(|item| item.to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
