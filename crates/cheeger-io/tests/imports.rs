//! No file of this crate needs one that needs it in turn.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// The code of each file, without comments, by the path of its module.
type Modules = BTreeMap<Vec<String>, String>;

fn load(folder: &Path, module: &[String], modules: &mut Modules) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let mut own = module.to_vec();
        own.push(path.file_stem().unwrap().to_str().unwrap().into());
        own.pop_if(|name| name == "mod" || name == "lib");
        if path.is_dir() {
            load(&path, &own, modules);
        } else {
            let text = std::fs::read_to_string(path).unwrap();
            let code = text.lines().map(|line| line.split("//").next().unwrap());
            modules.insert(own, code.collect::<Vec<_>>().join("\n"));
        }
    }
}

/// Every path that a tree such as `a::{b, c::d}` at the start of `code` spells, and the rest.
fn spelled<'a>(code: &'a str, before: &[&'a str], paths: &mut Vec<Vec<&'a str>>) -> &'a str {
    let code = code.trim_start();
    if let Some(mut rest) = code.strip_prefix('{') {
        loop {
            rest = spelled(rest, before, paths).trim_start();
            match rest.strip_prefix(',') {
                Some(next) => rest = next,
                None => return &rest[1..],
            }
        }
    }
    let end = code.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(code.len());
    let path = [before, &[&code[..end]]].concat();
    if let Some(rest) = code[end..].strip_prefix("::") {
        return spelled(rest, &path, paths);
    }
    paths.extend((end > 0).then_some(path));
    &code[end..]
}

fn paths_after<'a>(code: &'a str, word: &str, skipped: usize) -> Vec<Vec<&'a str>> {
    let mut paths = Vec::new();
    code.match_indices(word)
        .for_each(|(at, _)| _ = spelled(&code[at + skipped..], &[], &mut paths));
    paths
}

/// The file that defines what a path names, past any re-export.
fn definer(modules: &Modules, from: &[String], path: &[&str]) -> Vec<String> {
    let mut module = from.to_vec();
    for &name in path {
        let child = [&module[..], &[name.into()]].concat();
        match name {
            "crate" => module.clear(),
            "super" => _ = module.pop(),
            "self" => {}
            _ if modules.contains_key(&child) => module = child,
            _ => {
                let uses = paths_after(&modules[&module], "use ", 4);
                let source = uses.iter().find(|path| path.len() > 1 && path.last() == Some(&name));
                return source.map_or(module.clone(), |path| definer(modules, &module, path));
            }
        }
    }
    module
}

/// The files that are left once those that need none of the others are taken away, over and over.
fn tangled(modules: &Modules) -> Vec<String> {
    let needs_of = |(module, code): (&Vec<String>, &String)| {
        let paths = ["crate::", "super::"].into_iter().flat_map(|word| paths_after(code, word, 0));
        let children = modules.keys().filter(|other| other.starts_with(module)).cloned();
        let needs = paths.map(|path| definer(modules, module, &path)).chain(children);
        (module.clone(), needs.filter(|other| other != module).collect::<BTreeSet<_>>())
    };
    let mut left: BTreeMap<_, _> = modules.iter().map(needs_of).collect();
    while let Some(free) =
        left.keys().find(|&file| left[file].iter().all(|other| !left.contains_key(other))).cloned()
    {
        left.remove(&free);
    }
    left.keys().map(|module| module.join("::")).collect()
}

#[test]
fn the_files_import_one_another_in_no_circle() {
    let mut modules = Modules::new();
    load(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[], &mut modules);
    assert_eq!(tangled(&modules), [""; 0]);

    // A circle through a re-export is seen.
    modules.get_mut(&vec!["error".to_owned()]).unwrap().push_str("use crate::{Ids, Input};");
    assert!(tangled(&modules).contains(&"error".into()));
}
