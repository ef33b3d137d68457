//! The modules of the crate only look down.

use std::fs;
use std::path::{Path, PathBuf};

/// Each module may name only those before it, so no imports can run in a circle.
const LAYERS: &str = "error tuning memory monitor parallel random block comm graph points laplacian \
    measure search multilevel/watch multilevel/cycle multilevel/ratio multilevel/coarsen \
    multilevel/balanced multilevel/cut multilevel/nets multilevel/separator multilevel order \
    community eigen dirichlet neighbors construct \
    generate layout spectrum floor partition bisect score cluster distributed";

fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

fn code(path: &Path) -> String {
    let text = fs::read_to_string(path).unwrap();
    let lines: Vec<&str> = text.lines().filter_map(|line| line.split("//").next()).collect();
    lines.join(" ")
}

/// The paths of the `use` tree or expression that `text` starts with, and the rest of `text`.
fn paths(text: &str) -> (Vec<String>, &str) {
    if let Some(mut rest) = text.strip_prefix('{') {
        let mut all = Vec::new();
        while !rest.starts_with('}') {
            let (found, after) = paths(rest.trim_start());
            all.extend(found);
            rest = after[after.find([',', '}']).unwrap()..].trim_start_matches([',', ' ']);
        }
        return (all, &rest[1..]);
    }
    let (name, rest) =
        text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap());
    match rest.strip_prefix("::").map(paths) {
        Some((inner, rest)) => (inner.iter().map(|path| format!("{name}/{path}")).collect(), rest),
        None => (vec![name.to_owned()], rest),
    }
}

fn paths_after(code: &str, prefix: &str) -> Vec<String> {
    code.match_indices(prefix).flat_map(|(at, _)| paths(&code[at + prefix.len()..]).0).collect()
}

fn layer(path: &str) -> Option<usize> {
    LAYERS.split_whitespace().position(|name| format!("{path}/").starts_with(&format!("{name}/")))
}

#[test]
fn use_trees_are_read_in_full() {
    let found = paths_after("use crate::{A, b::{self, C as D}}; crate::e::f(1)", "crate::");
    assert_eq!(found, ["A", "b/self", "b/C", "e/f"]);
}

#[test]
fn no_module_names_one_above_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut exports = paths_after(&code(&root.join("lib.rs")), "pub use ");
    let inner = paths_after(&code(&root.join("multilevel/mod.rs")), "pub use ");
    exports.splice(0..0, inner.iter().map(|path| format!("multilevel/{path}")));
    // A name that is exported again counts where it is defined.
    let defined = |path: String| {
        let name = path.trim_start_matches("multilevel/").split('/').next().unwrap();
        let is_type = name.starts_with(char::is_uppercase);
        let export = exports.iter().find(|export| export.ends_with(&format!("/{name}")));
        export.filter(|_| is_type || layer(&path).is_none()).cloned().unwrap_or(path)
    };
    for file in sources(&root).iter().filter(|file| !file.ends_with("lib.rs")) {
        let module = file.strip_prefix(&root).unwrap().with_extension("");
        let module = module.to_str().unwrap().replace('\\', "/");
        let own = layer(&module).unwrap_or_else(|| panic!("{module} is in no layer"));
        for path in paths_after(&code(file), "crate::").into_iter().map(defined) {
            let is_phase = module.starts_with("multilevel") && path == "multilevel/self";
            let is_below = layer(&path).map_or(path == "NONE", |layer| layer <= own);
            assert!(is_below || is_phase, "{module} names {path}, which is not below it");
        }
    }
}
