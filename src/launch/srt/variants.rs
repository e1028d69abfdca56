//! A recipe file is plain, or a `base` with `override_*` and `zip_override_*` blocks that each give variants of it.

use itertools::Itertools;

use crate::syntax::text::{counted, wildcard_match};
use crate::syntax::yaml::{Data, Node};

const OVERRIDE: &str = "override_";
const ZIP: &str = "zip_override_";

#[derive(Debug)]
pub(super) struct Variant {
    /// The selector that picks this variant alone.
    pub name: String,
    pub root: Node,
}

/// A line of the recipe, and what is wrong there.
type SelectorError = (u32, String);

/// The variants that a selector picks, each merged into `shared`. No selector picks every override.
pub(super) fn select(file: &Node, shared: Option<Node>, selector: Option<&str>) -> Result<Vec<Variant>, SelectorError> {
    let mut base = shared.unwrap_or_else(|| Node::new(Data::Null, 1));
    base.overlay(file.get("base").unwrap_or(file));
    match (file.get("base"), selector) {
        (None, Some(_)) => return Err((1, "the recipe has no base, and so no variants".to_owned())),
        (None, None) | (Some(_), Some("base")) => return Ok(vec![Variant { name: "base".to_owned(), root: base }]),
        _ => {}
    }
    let (pattern, step) = split_step(selector.unwrap_or("*"));
    let is_picked = |name: &str| {
        (name.starts_with(ZIP) || (name.starts_with(OVERRIDE) && step.is_none())) && wildcard_match(pattern, name)
    };
    let mut variants = Vec::new();
    for (name, block) in file.entries().filter(|(name, _)| is_picked(name)) {
        let mut add = |name: String, block: &Node| {
            let mut root = base.clone();
            if block.is_map() {
                root.overlay(block);
            }
            variants.push(Variant { name, root });
        };
        if !name.starts_with(ZIP) {
            add(name.to_owned(), block);
            continue;
        }
        let steps = zip_length(name, block)?;
        if step.is_some_and(|step| step >= steps) {
            return Err((block.line, format!("{name} has {}, counted from 0", counted(steps, "step"))));
        }
        for index in (0..steps).filter(|index| step.is_none_or(|step| step == *index)) {
            add(format!("{name}[{index}]"), &zip_step(block, index));
        }
    }
    if variants.is_empty() {
        return Err(no_such_block(file, pattern));
    }
    Ok(variants)
}

/// `zip_override_x[2]` as its block and its step.
fn split_step(selector: &str) -> (&str, Option<usize>) {
    let parts = selector.strip_suffix(']').and_then(|open| open.split_once('['));
    parts.and_then(|(block, step)| Some((block, Some(step.parse().ok()?)))).unwrap_or((selector, None))
}

fn no_such_block(file: &Node, pattern: &str) -> SelectorError {
    let blocks = file.entries().filter(|(name, _)| name.starts_with(OVERRIDE) || name.starts_with(ZIP));
    match blocks.min_by_key(|(name, _)| strsim::levenshtein(name, pattern)) {
        Some((nearest, block)) => (block.line, format!("the recipe has no such block; the nearest is {nearest}")),
        None => (1, "the recipe has a base but no overrides".to_owned()),
    }
}

/// Lists of one item repeat, and all longer ones have one length.
fn zip_length(name: &str, block: &Node) -> Result<usize, SelectorError> {
    let lists = block.leaves(&[]).into_iter().filter(|(_, node)| matches!(node.data, Data::List(_))).collect_vec();
    let Some(steps) = lists.iter().map(|(_, list)| list.items().len()).max() else {
        return Err((block.line, format!("{name} holds no list")));
    };
    match lists.iter().find(|(_, list)| list.items().is_empty() || ![1, steps].contains(&list.items().len())) {
        Some((path, list)) => {
            let found = counted(list.items().len(), "item");
            Err((list.line, format!("{path} has {found}, but {name} has {}", counted(steps, "step"))))
        }
        None => Ok(steps),
    }
}

fn zip_step(node: &Node, index: usize) -> Node {
    match &node.data {
        Data::List(items) => items.get(index).or(items.first()).unwrap_or(node).clone(),
        Data::Map(map) => {
            let entries = map.iter().map(|(key, child)| (key.clone(), zip_step(child, index)));
            Node::new(Data::Map(entries.collect()), node.line)
        }
        _ => node.clone(),
    }
}
