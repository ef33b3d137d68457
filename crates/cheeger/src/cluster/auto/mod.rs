//! The default method: multilevel search on two objectives, and a choice between their answers.
//!
//! The normalised cut finds groups of any size that are well apart, but where groups touch it
//! spends clusters on their loosest fringes. Modularity at fixed k does not, but it chops a
//! large group to even out the sizes. So both are searched, and a partition is rated by the
//! logarithm of its normalised cut plus a measure of how uneven it is: uneven sizes win when
//! they buy a cut that is several times cleaner.

mod coarse;
mod count;
mod dendrogram;
mod labelled;
mod objective;
mod search;

pub use count::{Candidate, choose_k};
pub use objective::Kind;
pub use search::Search;

use super::{Outcome, Task, seeds};
use crate::Result;

pub fn cluster(task: &Task<'_>) -> Result<Outcome> {
    let search = Search::new(task, task.k);
    let found = if !task.init.is_empty() {
        let start = seeds::complete(&task.graph, task.init.clone(), task.k, &task.known);
        search.for_each_kind(|kind| search.polish(start.clone(), kind))?
    } else if task.known.is_empty() {
        search.unsupervised()?
    } else {
        labelled::candidates(task, &search)?
    };
    let best = search.best(found);
    Ok(Outcome {
        labels: best.labels,
        objective: best.kind.name(),
        history: best.history,
        ..Outcome::default()
    })
}
