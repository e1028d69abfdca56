//! Each differing setting, with our line beside upstream's.

use itertools::Itertools;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use crate::checks::{Cell, CheckContext, Link, Table, code, code_list};
use crate::launch::{Setting, flags};
use crate::recipe::{Difference, Evidence, Recipe, UpstreamMatch};
use crate::syntax::Location;
use crate::syntax::paths::file_name;
use crate::syntax::text::short_sha;

const ENDS_A_PATH: &AsciiSet = &CONTROLS.add(b' ').add(b'#').add(b'?').add(b'%');

pub(super) fn table(context: &CheckContext, differences: &[Difference]) -> Table {
    let (home, head) = (&context.facts.repository_url, &context.facts.snapshot.head.commit);
    let distinct = differences.iter().unique_by(|difference| (&difference.ours.name, &difference.ours.value));
    let rows = distinct.map(|Difference { ours, upstream, .. }| {
        let name = Cell { text: code(typed(&ours.name)), link: None };
        vec![name, Cell { text: code(&ours.value), link: Some(link(home, head, &ours.at)) }, theirs(upstream)]
    });
    Table { headings: ["Setting", "This pull request", "Upstream"].map(str::to_owned).into(), rows: rows.collect() }
}

fn theirs(upstream_match: &UpstreamMatch) -> Cell {
    let quoting = |Evidence { setting, recipe, .. }: &Evidence, remark: &str| {
        let value = match setting.value.known() {
            Some(size) if size != "1" && flags::is_parallel_kind(recipe.engine, &setting.name) => "above 1".to_owned(),
            Some(value) => code(value),
            None => "an unknown value".to_owned(),
        };
        Cell { text: format!("{value}{remark}"), link: Some(line_link(recipe, &setting.at)) }
    };
    match upstream_match {
        UpstreamMatch::Silent => Cell { text: "not mentioned".to_owned(), link: None },
        UpstreamMatch::OursUnknown => Cell { text: "not compared: our value is unknown".to_owned(), link: None },
        UpstreamMatch::Contradicts(found) => quoting(found, ""),
        UpstreamMatch::OtherHardware(found, gpus) => quoting(found, &format!(", only on {}", code_list(gpus))),
        UpstreamMatch::OtherCheckpoint(found, checkpoint) => {
            quoting(found, &format!(", only for {}", code(checkpoint)))
        }
        UpstreamMatch::OtherTopology(found) => quoting(found, ", only for another role or more nodes"),
        UpstreamMatch::Mentions(found) => quoting(found, ", mentioned but not sure to apply"),
        UpstreamMatch::MayCompute(recipe, at) => {
            Cell { text: "not found in what can be read".to_owned(), link: Some(line_link(recipe, at)) }
        }
    }
}

/// A flag with its dashes, or a variable.
pub(super) fn typed(name: &str) -> String {
    if flags::is_variable(name) { name.to_owned() } else { format!("--{name}") }
}

/// `NAME=1`, `--flag value` or `--flag`.
pub(super) fn spelled(Setting { name, value, .. }: &Setting) -> String {
    match value.text() {
        _ if flags::is_variable(name) => format!("{name}={value}"),
        "true" if !name.contains('.') => typed(name),
        _ => format!("{} {value}", typed(name)),
    }
}

/// Its text names the commit that was read.
pub(super) fn recipe_link(recipe: &Recipe) -> Link {
    let text = format!("{} at {}", file_name(&recipe.path), short_sha(&recipe.commit));
    Link { text, url: file_url(&home(recipe), &recipe.commit, &recipe.path) }
}

pub(super) fn url_on_main(recipe: &Recipe) -> String {
    file_url(&home(recipe), "main", &recipe.path)
}

pub(super) fn line_link(recipe: &Recipe, at: &Location) -> Link {
    link(&home(recipe), &recipe.commit, at)
}

fn home(recipe: &Recipe) -> String {
    format!("https://github.com/{}", recipe.repository)
}

fn link(home: &str, commit: &str, at: &Location) -> Link {
    // GitHub shows the lines of Markdown only in its plain view.
    let view = if at.path.contains(".md") { "?plain=1" } else { "" };
    let url = format!("{}{view}#L{}", file_url(home, commit, &at.path), at.line);
    Link { text: format!("{}:{}", file_name(&at.path), at.line), url }
}

fn file_url(home: &str, revision: &str, path: &str) -> String {
    format!("{home}/blob/{revision}/{}", utf8_percent_encode(path, ENDS_A_PATH))
}
