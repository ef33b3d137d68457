//! What is printed of a run, on one machine or on many.

use cheeger_plot::number;
use serde_json::{Map, Value, json};

use crate::answer::counted;
use crate::{Answer, Front};

/// The time that each phase of a run took.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct Seconds {
    /// Reading the input.
    pub read: f64,
    /// Making its graph.
    pub build: f64,
    /// The job.
    pub solve: f64,
    /// Writing results and pictures.
    pub write: f64,
}

/// An answer, with what every command says about its input and its time.
#[derive(Clone, Copy, Debug)]
pub struct Summary<'a> {
    /// The file; empty for data from memory.
    pub name: &'a str,
    /// How it was read.
    pub read_as: &'a str,
    /// The numbers of vertices, edges and components.
    pub counts: [usize; 3],
    /// The notes on the input.
    pub input_notes: &'a [String],
    /// What the job found.
    pub answer: &'a Answer,
    /// How long it took.
    pub seconds: Seconds,
}

impl Summary<'_> {
    /// The notes of all phases.
    pub fn notes(&self, front: Front) -> Vec<String> {
        self.input_notes.iter().chain(&self.answer.notes).map(|note| front.word(note)).collect()
    }

    /// What `--json` prints.
    pub fn json(&self, front: Front) -> Value {
        let mut keys = Map::from_iter([("read_as".into(), json!(self.read_as))]);
        for (name, count) in ["vertices", "edges", "components"].into_iter().zip(self.counts) {
            keys.insert(name.into(), count.into());
        }
        keys.extend(self.answer.keys.clone());
        for warning in keys.get_mut("warnings").and_then(Value::as_array_mut).into_iter().flatten()
        {
            *warning = front.word(warning.as_str().unwrap_or_default()).into();
        }
        keys.insert("notes".into(), self.notes(front).into());
        keys.insert("seconds".into(), json!(self.seconds));
        keys.into()
    }

    /// The readable summary.
    pub fn text(&self, front: Front) -> String {
        let Seconds { read, build, solve, write } = self.seconds;
        let total = ((read + build + solve + write) * 1e3).ceil() / 1e3;
        Answer::default().line(self.timeless(front)).row("seconds", number(total)).lines.join("\n")
    }

    /// The lines that every run repeats.
    pub(crate) fn timeless(&self, front: Front) -> String {
        let Self { name, read_as, counts: [vertices, edges, components], .. } = *self;
        let input =
            if name.is_empty() { read_as.into() } else { format!("{name}, read as {read_as}") };
        let sizes = [
            counted(vertices, "vertex", "vertices"),
            counted(edges, "edge", "edges"),
            counted(components, "component", "components"),
        ];
        let mut head = Answer::default();
        head.row("input", input).row("graph", sizes.join(", "));
        head.lines.extend_from_slice(&self.answer.lines);
        front.word(&head.lines.join("\n"))
    }
}
