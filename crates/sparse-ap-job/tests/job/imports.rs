//! No modules of a crate import each other in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

const CRATES: &[&str] = &["sparse-ap-cli", "sparse-ap-driver", "sparse-ap-io", "sparse-ap-job"];

/// A module's path from the root of its crate.
type Module = Vec<String>;

/// Adds the code of each module in `folder`, without its comments.
fn add_sources(folder: &Path, parent: &Module, sources: &mut BTreeMap<Module, String>) {
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        let mut module = parent.clone();
        module.extend((!["mod", "lib"].contains(&name)).then(|| name.to_string()));
        if path.is_dir() {
            add_sources(&path, &module, sources);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = std::fs::read_to_string(&path).unwrap();
            // In an inline module, `super` is the file itself.
            let is_code = |line: &&str| {
                !line.trim_start().starts_with("//") && !line.starts_with("    use super::")
            };
            sources.insert(module, text.lines().filter(is_code).collect::<Vec<_>>().join("\n"));
        }
    }
}

/// Adds the paths of the tree at the start of `text`, such as `a::{b, c::d}`, and returns the rest.
fn add_paths<'a>(text: &'a str, mut path: Module, paths: &mut Vec<Module>) -> &'a str {
    if let Some(mut rest) = text.strip_prefix('{') {
        while !rest.starts_with('}') {
            rest = add_paths(rest.trim_start_matches([',', ' ', '\n']), path.clone(), paths);
            rest = &rest[rest.find([',', '}']).unwrap()..];
        }
        return &rest[1..];
    }
    let end = text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
    match &text[..end] {
        "crate" => path.clear(),
        "super" => drop(path.pop()),
        "self" => {}
        "" => return text,
        name => path.push(name.into()),
    }
    if let Some(rest) = text[end..].strip_prefix("::") {
        return add_paths(rest, path, paths);
    }
    paths.push(path);
    &text[end..]
}

/// The other modules that a module names by a path from `crate`, `super` or `self`.
fn imports(module: &Module, sources: &BTreeMap<Module, String>) -> BTreeSet<Module> {
    let (text, mut paths) = (&sources[module], Vec::new());
    for (start, _) in ["crate::", "super::", "self::"].iter().flat_map(|s| text.match_indices(s)) {
        if !text[..start].ends_with("::") {
            add_paths(&text[start..], module.clone(), &mut paths);
        }
    }
    let holder = |mut path: Module| {
        while !sources.contains_key(&path) && path.pop().is_some() {}
        path
    };
    paths.into_iter().map(holder).filter(|other| other != module).collect()
}

/// The imports that are part of a circle.
fn circles(sources: &BTreeMap<Module, String>) -> Vec<String> {
    let edges: BTreeMap<_, _> = sources.keys().map(|from| (from, imports(from, sources))).collect();
    let reaches = |start: &Module, goal: &Module| {
        let (mut seen, mut open) = (BTreeSet::new(), vec![start]);
        while let Some(module) = open.pop() {
            open.extend(edges[module].iter().filter(|&next| seen.insert(next)));
        }
        seen.contains(goal)
    };
    let all = edges.iter().flat_map(|(&from, targets)| targets.iter().map(move |to| (from, to)));
    all.filter(|(from, to)| reaches(to, from))
        .map(|(from, to)| format!("{} -> {}", from.join("::"), to.join("::")))
        .collect()
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    for name in CRATES {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name).join("src");
        let mut sources = BTreeMap::new();
        add_sources(&folder, &Vec::new(), &mut sources);
        let found = circles(&sources);
        assert!(found.is_empty(), "{name} has circles of imports:\n{}", found.join("\n"));
    }
}

#[test]
fn a_circle_is_found_however_its_imports_are_written() {
    let modules = [
        ("a", "use crate::{d::Leaf, b::{\n    c::Item as Other,\n    Thing,\n}};"),
        ("b", ""),
        ("b::c", "fn f() { super::e::g() }"),
        ("b::e", "use super::super::a::Root;"),
        ("d", ""),
    ];
    let source = |(name, text): (&str, &str)| {
        (name.split("::").map(String::from).collect(), text.to_string())
    };
    assert_eq!(circles(&modules.map(source).into()), ["a -> b::c", "b::c -> b::e", "b::e -> a"]);
}
