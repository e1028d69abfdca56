//! Large files that change little, parsed one top-level item at a time.
//!
//! A section that parses alone means the same within its file: a quote or bracket that runs past its end makes it fail,
//! and anchors are refused. Any failure falls back to the whole file, so the shortcut never changes a result.

use std::sync::{Arc, LazyLock};
use std::thread;

use itertools::Itertools;
use quick_cache::Weighter;
use quick_cache::sync::Cache;
use regex::Regex;

use super::{Data, Node, parse};
use crate::syntax::Problem;
use crate::syntax::text::without_bom;

const SECTIONS_WORTH_A_THREAD: usize = 32;
const CACHED_SECTIONS: usize = 2048;
const CACHED_BYTES: u64 = 8 << 20;

static PARSED: LazyLock<Cache<String, Arc<Node>, ByLength>> =
    LazyLock::new(|| Cache::with_weighter(CACHED_SECTIONS, CACHED_BYTES, ByLength));
static ANCHOR: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[ \t\r\n\[{,:]&[^ \r\n&]").expect("a valid pattern"));

#[derive(Debug, Default)]
pub struct Document {
    /// Of a broken file, the sections that can still be read.
    pub parts: Vec<Part>,
    pub problem: Option<Problem>,
}

/// Some of a file's top-level items, as a map or a list.
#[derive(Clone, Debug)]
pub struct Part {
    pub node: Arc<Node>,
    /// What to add to the lines of its nodes.
    pub lines_before: u32,
}

#[derive(Clone)]
struct Section<'a> {
    text: &'a str,
    lines_before: u32,
    in_list: bool,
}

#[derive(Clone)]
struct ByLength;

impl Weighter<String, Arc<Node>> for ByLength {
    fn weight(&self, text: &String, _: &Arc<Node>) -> u64 {
        text.len() as u64
    }
}

/// Parses a file, reusing the sections that this process has already seen in other versions of it.
pub fn parse_in_sections(path: &str, text: &str) -> Document {
    let sections = split(text);
    each_alone(&sections).unwrap_or_else(|| whole(path, text))
}

/// Two versions of a file, without most of the items that they share.
pub fn parse_differences(path: &str, old: &str, new: &str) -> (Document, Document) {
    let (mut before, mut after) = (split(old), split(new));
    // Most changes are appended, and comparing is cheaper than hashing.
    let same_start = before.iter().zip(&after).take_while(|(old, new)| old.text == new.text).count();
    (before, after) = (before.split_off(same_start), after.split_off(same_start));
    let changed = |own: &[Section], other: &[Section]| {
        let mut shared = other.iter().map(|section| section.text.trim_end()).counts();
        let mut sections = own.to_vec();
        sections.retain(|section| {
            shared.get_mut(section.text.trim_end()).filter(|left| **left > 0).map(|left| *left -= 1).is_none()
        });
        each_alone(&sections)
    };
    changed(&before, &after).zip(changed(&after, &before)).unwrap_or_else(|| (whole(path, old), whole(path, new)))
}

fn each_alone(sections: &[Section]) -> Option<Document> {
    let parse_all = |some: &[Section]| some.iter().map(Section::parse).collect::<Option<Vec<_>>>();
    let (first, second) = sections.split_at(sections.len() / 2);
    let halves = thread::scope(|scope| {
        let spawn = || thread::Builder::new().spawn_scoped(scope, || parse_all(second)).ok();
        let helper = (sections.len() >= SECTIONS_WORTH_A_THREAD).then(spawn).flatten();
        Some([parse_all(first)?, helper.map_or_else(|| parse_all(second), |helper| helper.join().ok().flatten())?])
    })?;
    Some(Document { parts: halves.concat(), problem: None })
}

fn whole(path: &str, text: &str) -> Document {
    match parse(path, text) {
        Ok(node) => Document { parts: vec![Part { node: node.into(), lines_before: 0 }], problem: None },
        Err(problem) => {
            Document { parts: split(text).iter().filter_map(Section::parse).collect(), problem: Some(problem) }
        }
    }
}

/// Cuts before each unindented line, other than a comment or the items of a list under a key.
fn split(text: &str) -> Vec<Section<'_>> {
    let text = without_bom(text);
    let mut starts = Vec::new();
    let (mut offset, mut in_list) = (0, false);
    for (line, lines_before) in text.split_inclusive('\n').zip(0..) {
        let content = line.trim_start_matches([' ', '\t', '\r', '\n']);
        if !content.is_empty() && !content.starts_with('#') {
            let is_item = is_item(line);
            in_list |= is_item && starts.is_empty();
            if starts.is_empty() || (content.len() == line.len() && (in_list || !is_item)) {
                starts.push((offset, lines_before));
            }
        }
        offset += line.len();
    }
    let ends = starts.iter().skip(1).map(|(start, _)| *start).chain([text.len()]);
    let section = |(&(start, lines_before), end)| Section { text: &text[start..end], lines_before, in_list };
    starts.iter().zip(ends).map(section).collect()
}

fn is_item(line: &str) -> bool {
    line.strip_prefix('-').is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '\r', '\n']))
}

impl Section<'_> {
    fn parse(&self) -> Option<Part> {
        let opens_with_key = self.text.starts_with(|first: char| first.is_alphanumeric() || "_\"'".contains(first));
        if !(if self.in_list { is_item(self.text) } else { opens_with_key }) {
            return None;
        }
        let read = || match parse("", self.text) {
            Ok(node) if matches!(node.data, Data::List(_) | Data::Map(_)) => Ok(Arc::new(node)),
            _ => Err(()),
        };
        let has_anchor = self.text.contains('&') && ANCHOR.is_match(self.text);
        let node = if has_anchor { None } else { PARSED.get_or_insert_with(self.text, read).ok() }?;
        Some(Part { node, lines_before: self.lines_before })
    }
}
