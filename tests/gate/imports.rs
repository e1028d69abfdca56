//! Imports between top-level modules run one way: from one group of `mod` lines in `src/lib.rs` to a later group.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

/// The position of each top-level module's group.
fn layers(lib: &str) -> HashMap<&str, usize> {
    let declaration = Regex::new(r"(?m)^(?:pub(?:\(crate\))? )?mod (\w+);").unwrap();
    let mut layers = HashMap::new();
    for (layer, group) in lib.split("\n\n").enumerate() {
        layers.extend(declaration.captures_iter(group).map(|found| (found.get(1).unwrap().as_str(), layer)));
    }
    layers
}

/// The source files under `path`, apart from those that hold only tests.
fn source_files(path: &Path) -> Vec<PathBuf> {
    if path.file_stem().is_some_and(|name| name == "tests" || name == "testing") {
        Vec::new()
    } else if path.is_dir() {
        path.read_dir().unwrap().flat_map(|entry| source_files(&entry.unwrap().path())).collect()
    } else {
        path.extension().filter(|extension| *extension == "rs").map(|_| path.to_owned()).into_iter().collect()
    }
}

/// The top-level modules that a file names outside its tests. `depth` is how many `super::` lead to the crate root.
fn imported_modules(source: &str, depth: usize) -> BTreeSet<String> {
    static PATH: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\b(?:crate::|(?<supers>(?:super::)+))(?<rest>\w+|\{[^;]*)").unwrap());
    let code = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let code = code.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
    let starts_at_root =
        |path: &regex::Captures| path.name("supers").is_none_or(|it| it.len() == depth * "super::".len());
    PATH.captures_iter(&code).filter(starts_at_root).flat_map(|path| first_segments(&path["rest"])).collect()
}

/// `a` gives `a`, and `{a::{b, c}, d}` gives `a` and `d`.
fn first_segments(use_tree: &str) -> Vec<String> {
    let mut nesting = 0;
    let is_separator = |character| {
        nesting += i32::from(character == '{') - i32::from(character == '}');
        character == ',' && nesting == 1
    };
    let first_word = |item: &str| {
        item.split(|it: char| !it.is_alphanumeric() && it != '_').find(|word| !word.is_empty()).map(str::to_owned)
    };
    use_tree.split(is_separator).filter_map(first_word).collect()
}

#[test]
fn imports_run_one_way() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let layers = layers(include_str!("../../src/lib.rs"));
    assert!(layers["cli"] < layers["checks"] && layers["checks"] < layers["syntax"]);

    let mut violations = Vec::new();
    for file in source_files(&src) {
        let module_path = file.strip_prefix(&src).unwrap().with_extension("");
        let segments: Vec<_> = module_path.iter().filter_map(|it| it.to_str()).filter(|it| *it != "mod").collect();
        let Some(own_layer) = layers.get(segments[0]) else { continue };
        for imported in imported_modules(&fs::read_to_string(&file).unwrap(), segments.len()) {
            if imported != segments[0] && layers.get(imported.as_str()).is_some_and(|layer| layer <= own_layer) {
                violations.push(format!("{} imports `{imported}`", file.display()));
            }
        }
    }
    assert!(violations.is_empty(), "a module may import only those of later groups in src/lib.rs: {violations:#?}");
}

#[test]
fn every_form_of_import_is_found() {
    let source = "use crate::a::X;\nuse crate::{b::{x, y},\n    c,\n};\nuse super::super::d;\nuse super::sibling;\n\
                  /// See [`crate::comment`].\nfn f() { crate::e::g() }\n#[cfg(test)]\nmod tests {\n use crate::test; }";
    assert_eq!(Vec::from_iter(imported_modules(source, 2)), ["a", "b", "c", "d", "e"]);
}
