//! Any bytes are read as a sound graph or refused. The first line of an input is the file's name.
//!
//! `cargo fuzz run --sanitizer none read CORPUS`

#![no_main]

use cheeger::Graph;
use cheeger_io::{ReadOptions, Role, read_bytes};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some(end) = input.iter().position(|&byte| byte == b'\n') else { return };
    let (name, mut options) = (String::from_utf8_lossy(&input[..end]), ReadOptions::default());
    options.pattern_if_needed = name.starts_with('s');
    options.role =
        [('e', Role::Edges), ('p', Role::Points), ('m', Role::Matrix), ('d', Role::Distances)]
            .into_iter()
            .find_map(|(letter, role)| name.starts_with(letter).then_some(role));
    let built = read_bytes(&name, &input[end + 1..], &options)
        .and_then(|read| read.build(|points, _| Ok(Graph::from_edges(points.count(), [])?)));
    if let Ok(dataset) = built {
        assert!(dataset.graph.edges().all(|(_, _, weight)| weight > 0.0 && weight.is_finite()));
    }
});
