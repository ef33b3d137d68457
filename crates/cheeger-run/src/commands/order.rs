//! `cheeger order`, and what `score` and `partition` say of orderings and separators.

use cheeger::Monitor;
use cheeger::order::{Fill, Method, OrderOptions, Ordering, fill, order};
use cheeger::partition::Partition;
use cheeger_io::Labels;
use cheeger_plot::Detail;

use crate::{Answer, Dataset, Error, Job, Result, Values, list, number};

/// Command lines for the help.
pub const EXAMPLES: &str = "\
Examples:
  cheeger order matrix.mtx -o matrix.iperm
  cheeger order mesh.graph --effort best --tree --json
  cheeger score mesh.graph mesh.graph.iperm --ordering";

/// The options of `order`.
#[derive(Clone, Debug, Default, clap::Args, serde::Deserialize)]
#[serde(default)]
pub struct Args {
    /// The library's options.
    #[command(flatten)]
    #[serde(flatten)]
    pub options: OrderOptions,
    /// Also give the separator tree, under the JSON key `tree`: the positions of each node, and
    /// its parent.
    #[arg(long)]
    pub tree: bool,
}

impl Job for Args {
    const READS_PATTERNS: bool = true;

    fn run(&self, dataset: &Dataset, monitor: &Monitor) -> Result<Answer> {
        refuse_netlist(dataset)?;
        let options = OrderOptions { monitor: monitor.clone(), ..self.options.clone() };
        let found = order(&dataset.graph, &options)?;
        let mut answer = describe(&found.fill);
        let method = match found.method {
            Method::NestedDissection => "nested dissection",
            Method::MinimumFill => "minimum fill",
            _ => "minimum degree",
        };
        answer.keys_of(&found).row("method", method);
        if self.tree {
            let top = found.tree.last().map_or(0, |root| root.end - root.start);
            let nodes = found.tree.len();
            answer.key("tree", &found.tree);
            answer.row("separator tree", format!("{nodes} nodes, with {top} vertices in the root"));
        }
        answer.findings.parts = Some(if found.tree.len() > 1 {
            top_of_tree(&found)
        } else {
            eighths(&found.positions)
        });
        answer.findings.detail = Detail::Ordering(found.positions.clone());
        answer.values = Some(Values::labels("position", found.positions));
        Ok(answer)
    }
}

fn refuse_netlist(dataset: &Dataset) -> Result<()> {
    match dataset.netlist {
        None => Ok(()),
        Some(_) => Err(Error::refused(
            "a netlist has no matrix to order; give the circuit's matrix, or convert it to a graph",
        )),
    }
}

fn describe(fill: &Fill) -> Answer {
    let (mut answer, flops) = (Answer::default(), number(fill.factor_flops));
    answer.keys_of(fill).row("factor nonzeros", fill.factor_nonzeros);
    answer.row("factor flops", &flops).row("tree height", fill.tree_height);
    answer.findings.headline =
        format!("A factor with {} nonzeros, in {flops} flops.", fill.factor_nonzeros);
    answer
}

/// For a picture of an ordering with no separators: how early each vertex is eliminated.
fn eighths(positions: &[u32]) -> Values {
    let eighth = |&at: &u32| (8 * u64::from(at) / positions.len() as u64) as u32;
    Values::labels("eighth", positions.iter().map(eighth).collect())
}

/// For a picture: the subdomains below the top three levels, and their separators as part 0.
fn top_of_tree(found: &Ordering) -> Values {
    const LEVELS: usize = 3;
    const MOST: u32 = 16;
    let tree = &found.tree;
    let (mut depths, mut parts, mut count) = (vec![0; tree.len()], vec![0; tree.len()], 0);
    let mut labels = vec![0; found.positions.len()];
    for (at, node) in tree.iter().enumerate().rev() {
        let Some(parent) = node.parent else { continue };
        let is_leaf = at == 0 || tree[at - 1].parent != Some(at);
        (depths[at], parts[at]) = (depths[parent] + 1, parts[parent]);
        if parts[at] == 0 && (is_leaf || depths[at] == LEVELS) {
            (parts[at], count) = (count % MOST + 1, count + 1);
        }
        found.permutation[node.start..node.end]
            .iter()
            .for_each(|&v| labels[v as usize] = parts[at]);
    }
    let name = |part: u32| if part == 0 { "separators".into() } else { part.to_string() };
    Values::labels("subdomain", labels)
        .with_names((0..=MOST).filter(|_| count > 0).map(name).collect())
}

/// Whether labels can only be meant as positions: there are many, and no two are equal.
pub(crate) fn is_ordering(labels: &Labels) -> bool {
    labels.indices.len() > 100 && labels.names.len() == labels.indices.len()
}

/// The cost of an ordering from any tool, whose positions count from 0 or from 1.
pub(crate) fn score(dataset: &Dataset, labels: &Labels) -> Result<Answer> {
    refuse_netlist(dataset)?;
    let mut positions = labels.numbers()?;
    if !positions.contains(&0) && positions.contains(&(positions.len() as u32)) {
        positions.iter_mut().for_each(|position| *position -= 1);
    }
    let mut answer = describe(&fill(&dataset.graph, &positions)?);
    answer.findings.parts = Some(eighths(&positions));
    answer.findings.detail = Detail::Ordering(positions);
    Ok(answer)
}

/// The summary and the labels of two sides and their separator.
pub(crate) fn separator(found: Partition) -> Answer {
    let (mut answer, weight) = (Answer::default(), number(found.cut));
    let sides = list(found.part_weights[..2].iter().map(|&weight| number(weight)));
    answer.keys_of(&found).key("separator_weight", found.cut);
    answer.row("separator", format!("{} vertices, weighing {weight}", found.sizes[2]));
    answer.row("side weights", sides);
    answer.row("imbalance", format_args!("{:.2}%", 100.0 * found.imbalance));
    answer.findings.headline = format!("Two sides and a separator that weighs {weight}.");
    answer.values = Some(Values::labels("part", found.labels));
    answer
}
