//! A label for each vertex, from a file or from memory.

use cheeger::NONE;

use crate::error::{refuse, shown};
use crate::ids::Interner;
use crate::read::parse_real;
use crate::{Dataset, Result};

/// Whether every vertex must have a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// Every vertex, as in a partition.
    All,
    /// Any vertices, as with known classes or pinned vertices.
    Some,
}

/// Classes or parts with the user's names for them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Labels {
    /// For each vertex, an index into `names`, or [`NONE`] where it is unknown.
    pub indices: Vec<u32>,
    /// The names as typed. They ascend, by value if all are numbers, and each is in use.
    pub names: Vec<String>,
}

impl Labels {
    /// Labels from their names, one for each row. An empty name, NaN and -1 stand for unknown.
    pub fn from_names<T: AsRef<[u8]>>(names: impl IntoIterator<Item = T>) -> Self {
        let mut known = Interner::default();
        let indices = names.into_iter().map(|name| known.intern(name.as_ref())).collect();
        Self::from_interned(indices, &known)
    }

    pub(crate) fn from_interned(indices: Vec<u32>, known: &Interner) -> Self {
        let names = known.texts.iter().map(crate::read::lossless_text).collect();
        Self { indices, names }
    }

    /// The labels as part numbers, for names that are integers from 0 up.
    pub fn numbers(&self) -> Result<Vec<u32>> {
        let number = |name: &String| match integer_name(name).map(u32::try_from) {
            Some(Ok(number)) if number != NONE => Ok(number),
            _ => {
                refuse!("{} is not a part number; number the parts from 0", shown(name.as_bytes()))
            }
        };
        let numbers = self.names.iter().map(number).collect::<Result<Vec<_>>>()?;
        Ok(self.indices.iter().map(|&i| numbers.get(i as usize).copied().unwrap_or(NONE)).collect())
    }

    /// Where labels may be unknown, refuses a name that could as well stand for that.
    pub(crate) fn without_doubt(self, coverage: Coverage) -> Result<Self> {
        let is_doubtful = |name: &&String| {
            matches!(&***name, "NA" | "N/A" | "n/a" | "NULL" | "null" | "None" | "<NA>" | "?")
        };
        if let Some(name) =
            self.names.iter().find(is_doubtful).filter(|_| coverage == Coverage::Some)
        {
            refuse!(
                "{name:?} could be a class or a missing value; write -1 where the label is unknown, or rename the class"
            );
        }
        Ok(self)
    }

    /// Drops the names that are unused or mean unknown, and sorts the rest.
    fn tidied(mut self) -> Self {
        let mut used = vec![false; self.names.len()];
        for &index in &self.indices {
            if let Some(used) = used.get_mut(index as usize) {
                *used = true;
            }
        }
        let values: Vec<_> = self.names.iter().map(|name| parse_real(name.as_bytes())).collect();
        let unknown = |i: usize| {
            matches!(&*self.names[i], "" | "#N/A")
                || values[i].is_some_and(|v| v == -1.0 || v.is_nan())
        };
        let mut order: Vec<_> = (0..used.len()).filter(|&i| used[i] && !unknown(i)).collect();
        order.sort_by_key(|&i| &self.names[i]);
        if order.iter().all(|&i| values[i].is_some()) {
            order.sort_by(|&a, &b| values[a].unwrap_or(0.0).total_cmp(&values[b].unwrap_or(0.0)));
        }
        let mut places = vec![NONE; used.len()];
        let mut kept: Vec<usize> = Vec::new();
        for index in order {
            if !kept
                .last()
                .is_some_and(|&last| are_one_number(&self.names[last], &self.names[index]))
            {
                kept.push(index);
            }
            places[index] = kept.len() as u32 - 1;
        }
        for index in &mut self.indices {
            *index = places.get(*index as usize).copied().unwrap_or(NONE);
        }
        self.names = kept.iter().map(|&i| std::mem::take(&mut self.names[i])).collect();
        self
    }
}

/// Whether two names are one whole number, with and without a zero fraction.
fn are_one_number(a: &str, b: &str) -> bool {
    (a.contains('.') || b.contains('.'))
        && integer_name(a).is_some_and(|a| Some(a) == integer_name(b))
}

/// The value of a name such as `3` or, as NumPy saves it, `3.000e+00`.
pub(crate) fn integer_name(name: &str) -> Option<i64> {
    let whole = |value: &f64| value.fract() == 0.0 && value.abs() < 1e15;
    name.parse().ok().or_else(|| parse_real(name.as_bytes()).filter(whole).map(|v| v as i64))
}

impl Dataset<'_> {
    /// Turns labels for the rows of the input into labels for the graph's vertices.
    pub fn labels_by_vertex(&self, by_row: Labels, coverage: Coverage) -> Result<Labels> {
        let (given, rows) = (by_row.indices.len(), self.ids.count());
        if given != rows {
            let header = if given == rows + 1 { "remove the header, or " } else { "" };
            refuse!(
                "there are {given} labels for {rows} vertices; {header}give one for each vertex, \
                 with -1 where it is unknown, or rows of id and label"
            );
        }
        let n = self.graph.vertex_count();
        let indices = (0..n).map(|v| self.row(v).map_or(NONE, |row| by_row.indices[row])).collect();
        let mut labels = Labels { indices, names: by_row.names }.tidied();
        if coverage == Coverage::All {
            if let Some(v) = (0..n).find(|&v| labels.indices[v] == NONE && self.row(v).is_some()) {
                refuse!(
                    "vertex {} has no label; give every vertex one, or pass `largest_component` \
                     if the labels were made with it",
                    self.id(v)
                );
            }
            self.label_helpers(&mut labels.indices);
        }
        Ok(labels)
    }
}
