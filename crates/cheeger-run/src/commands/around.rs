//! `cheeger bisect --around`.

use cheeger::{Laplacian, Monitor, around};
use serde_json::json;

use crate::answer::{counted, sizes};
use crate::{Answer, Dataset, Result, Values, list, number};

/// The community round the vertices with these ids, as side 1.
pub fn run(dataset: &Dataset, lists: &[String], monitor: &Monitor) -> Result<Answer> {
    let split = |list| {
        if str::contains(list, '\n') {
            str::split_terminator(list, '\n')
        } else {
            str::split_terminator(list, ',')
        }
    };
    let ids: &[&str] = &lists.iter().flat_map(|list| split(list)).collect::<Vec<_>>();
    let found = around(&dataset.graph, &dataset.vertices_of(ids)?, monitor)?;
    let mut labels = vec![0; dataset.graph.vertex_count()];
    found.members.iter().for_each(|&vertex| labels[vertex as usize] = 1);
    let (sizes, mut answer) = (sizes(dataset, &labels, 2), Answer::default());
    let size = counted(sizes[1], "vertex", "vertices");
    answer
        .key("laplacian", Laplacian::Normalized)
        .key("around", ids)
        .key("cut", found.cut)
        .key("sizes", &sizes);
    answer
        .key("ratio", found.conductance)
        .key("conductance", found.conductance)
        .key("volume", found.volume);
    answer
        .key("unrefined_ratio", found.sweep_conductance)
        .key("explored", found.explored)
        .key("restart", found.restart)
        .key("plan", json!({ "tuning": found.tuning }));
    answer.key("bounds", json!({ "lower": found.lower, "upper": found.upper, "proven": true }));
    answer
        .row("community", format!("{size} round {}, as side 1", list(ids)))
        .row("cut", number(found.cut));
    answer.row(
        "conductance",
        format!(
            "{}, from {} before the flow",
            number(found.conductance),
            number(found.sweep_conductance)
        ),
    );
    let verdict = format!("no part of it has a conductance under {}", number(found.lower));
    answer.row("how good", &verdict);
    answer.row(
        "",
        format!(
            "the local Cheeger inequality promises a part with at most {}",
            number(found.upper)
        ),
    );
    answer.row(
        "search",
        format!("PageRank with restart {}, on {} vertices", number(found.restart), found.explored),
    );
    answer.findings.headline =
        format!("A community of {size}, with a conductance of {}.", number(found.conductance));
    answer.findings.verdict = format!("It is proven that {verdict}.");
    answer.values = Some(Values::labels("side", labels));
    Ok(answer)
}
