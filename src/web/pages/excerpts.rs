//! The lines that findings cite, as the verdict read them, with the offending part marked.

use std::ops::Range;

use itertools::Itertools;
use maud::{Markup, html};
use serde::Serialize;

use crate::checks::{Finding, Verdict};
use crate::facts::Files;
use crate::report::{Span, spans};
use crate::syntax::Location;
use crate::syntax::text::shorten;

pub const EXCERPTS_PER_FINDING: usize = 2;
const MAX_EXCERPTS: usize = 500;
const CONTEXT_LINES: u32 = 3;
const MAX_CONTEXT_LEN: usize = 200;
/// How much of the cited line is kept on each side of what the findings quote.
const MARGIN: usize = 400;
const MIN_QUOTE_LEN: usize = 3;

#[derive(Serialize)]
pub struct Excerpt {
    #[serde(flatten)]
    pub at: Location,
    first_line: u32,
    lines: Vec<String>,
}

pub fn excerpts(verdict: &Verdict, head: Files) -> Vec<Excerpt> {
    let findings = || verdict.checks.iter().flat_map(|row| &row.findings);
    let excerpt = |at: &Location| {
        let text = head.read(&at.path).ok()?;
        let first_line = at.line.saturating_sub(CONTEXT_LINES).max(1);
        let lines = (1..=at.line.saturating_add(CONTEXT_LINES)).zip(text.lines()).skip(first_line as usize - 1);
        let show = |(number, line)| match number == at.line {
            true => around(line, quoted(line, findings().filter(|finding| finding.evidence.contains(at)))),
            false => shorten(line, MAX_CONTEXT_LEN),
        };
        let lines = lines.map(show).collect_vec();
        (!lines.is_empty()).then(|| Excerpt { at: at.clone(), first_line, lines })
    };
    let cited = findings().flat_map(|finding| finding.evidence.iter().take(EXCERPTS_PER_FINDING));
    cited.unique().take(MAX_EXCERPTS).filter_map(excerpt).collect()
}

impl Excerpt {
    pub fn lines(&self, finding: &Finding) -> Markup {
        html! {
            pre { @for (number, line) in (self.first_line..).zip(&self.lines) {
                @let marks = if number == self.at.line { quoted(line, [finding]) } else { Vec::new() };
                span.line.cited[number == self.at.line].whole[number == self.at.line || !quoted(line, [finding]).is_empty()] data-line=(number) { span {
                    @for (start, part) in [0].into_iter().chain(marks.iter().map(|part| part.end)).zip(&marks) {
                        (&line[start..part.start]) mark { (&line[part.clone()]) }
                    }
                    (&line[marks.last().map_or(0, |part| part.end)..]) "\n"
                } }
            } }
        }
    }
}

/// Where `line` has what the findings quote, in order. A setting that is spelled otherwise is found by its words.
fn quoted<'a>(line: &str, findings: impl IntoIterator<Item = &'a Finding>) -> Vec<Range<usize>> {
    let find = |text: &str| line.find(text).filter(|_| text.len() >= MIN_QUOTE_LEN).map(|at| at..at + text.len());
    let mut found = Vec::new();
    for span in findings.into_iter().flat_map(|finding| spans(&finding.message)) {
        let Span::Code(quote) = span else { continue };
        match find(quote.trim_end_matches('…')) {
            Some(whole) => found.push(whole),
            None => found.extend(quote.split([' ', '=']).flat_map(|word| match find(word) {
                None if word.starts_with('-') => word.trim_start_matches('-').split('.').filter_map(find).collect(),
                whole => Vec::from_iter(whole),
            })),
        }
    }
    merged(found)
}

fn merged(ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    let join = |left: Range<usize>, right: Range<usize>| match right.start <= left.end {
        true => Ok(left.start..left.end.max(right.end)),
        false => Err((left, right)),
    };
    ranges.into_iter().sorted_by_key(|range| range.start).coalesce(join).collect()
}

/// The start of a line, and the parts around each of `marks`.
fn around(line: &str, marks: Vec<Range<usize>>) -> String {
    let widen = |part: Range<usize>| {
        line.floor_char_boundary(part.start.saturating_sub(MARGIN))..line.floor_char_boundary(part.end + MARGIN)
    };
    let start = if marks.is_empty() { 0..4 * MARGIN } else { 0..0 };
    let parts = merged(marks.into_iter().chain([start]).map(widen).collect());
    let is_cut = parts.last().is_some_and(|last| last.end < line.len());
    parts.into_iter().map(|part| &line[part]).chain(is_cut.then_some("")).join(" … ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quoted_part_of_a_very_long_line_is_kept_and_marked() {
        let line = format!("serve {0} --hf-overrides '{{\"index_topk_freq\": 4}}' {0}", "é".repeat(5000));
        let finding = Finding::fail("`heron` adds `--hf-overrides.index_topk_freq=4`");
        let shown = around(&line, quoted(&line, [&finding]));
        assert!(shown.starts_with("serve") && shown.len() < 1400 && shown.matches('…').count() == 2, "{shown}");
        let marked = quoted(&shown, [&finding]).into_iter().map(|part| &shown[part]).collect_vec();
        assert_eq!(marked, ["hf-overrides", "index_topk_freq"]);
    }
}
