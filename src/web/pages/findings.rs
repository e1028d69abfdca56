//! A check's findings, each with the lines that it cites, as the verdict read them.

use itertools::Itertools;
use maud::{Markup, html};
use serde::Serialize;

use crate::checks::{CheckResult, Finding, Level, Table, Verdict};
use crate::facts::Files;
use crate::syntax::Location;
use crate::syntax::text::shorten;
use crate::web::components::{encoded, external_link, message};

const CONTEXT_LINES: u32 = 3;
const MAX_LINE_LEN: usize = 400;
const FINDINGS_SHOWN: usize = 20;
const EXCERPTS_PER_FINDING: usize = 2;
const LINKS_PER_FINDING: usize = 20;

#[derive(Serialize)]
pub struct Excerpt {
    #[serde(flatten)]
    at: Location,
    first_line: u32,
    lines: Vec<String>,
}

pub fn excerpts(verdict: &Verdict, head: Files) -> Vec<Excerpt> {
    let findings = verdict.checks.iter().flat_map(|row| row.findings.iter().take(FINDINGS_SHOWN));
    let excerpt = |at: &Location| {
        let text = head.read(&at.path).ok()?;
        let first_line = at.line.saturating_sub(CONTEXT_LINES).max(1);
        let lines = text.lines().take(at.line.saturating_add(CONTEXT_LINES) as usize).skip(first_line as usize - 1);
        let lines = lines.map(|line| shorten(line, MAX_LINE_LEN)).collect_vec();
        (!lines.is_empty()).then(|| Excerpt { at: at.clone(), first_line, lines })
    };
    findings
        .flat_map(|finding| finding.evidence.iter().take(EXCERPTS_PER_FINDING))
        .unique()
        .filter_map(excerpt)
        .collect()
}

pub struct Sources<'a> {
    pub verdict: &'a Verdict,
    pub excerpts: &'a [Excerpt],
}

impl Sources<'_> {
    pub fn findings(&self, row: &CheckResult) -> Markup {
        html! {
            @for finding in row.findings.iter().take(FINDINGS_SHOWN) { (self.finding(finding, finding.message == row.summary)) }
            @if row.findings.len() > FINDINGS_SHOWN {
                p.muted { "The JSON has " (row.findings.len() - FINDINGS_SHOWN) " more findings." }
            }
        }
    }

    fn finding(&self, finding: &Finding, is_summary: bool) -> Markup {
        let excerpt = |at: &Location| self.excerpts.iter().find(|excerpt| excerpt.at == *at);
        let shown = finding.evidence.iter().take(EXCERPTS_PER_FINDING).filter_map(excerpt).collect_vec();
        let others = finding.evidence.iter().filter(|at| !shown.iter().any(|excerpt| excerpt.at == **at));
        let tone = match finding.level {
            Level::Note => "note",
            Level::Warn => "warn",
            Level::Pending => "pending",
            Level::Fail => "fail",
        };
        html! {
            div.finding.(tone) {
                @if !is_summary { p { span.badge.(tone) { (tone) } " " (message(&finding.message)) } }
                @if let Some(fix) = &finding.fix { p { strong { "Fix: " } (message(fix)) } }
                @for excerpt in &shown { (self.excerpt(excerpt)) }
                @if let Some(own) = &finding.table { (table(own)) }
                @if let Some(text) = &finding.suggestion { figure.excerpt { figcaption { "Text to add" } pre.plain tabindex="0" { (text) } } }
                p.meta {
                    @for at in others.take(LINKS_PER_FINDING) { span { (self.line_link(at)) } }
                    @for link in &finding.links { span { (external_link(&link.url, message(&link.text))) } }
                }
            }
        }
    }

    fn excerpt(&self, excerpt: &Excerpt) -> Markup {
        html! {
            figure.excerpt {
                figcaption { (self.line_link(&excerpt.at)) }
                pre tabindex="0" {
                    @for (number, line) in (excerpt.first_line..).zip(&excerpt.lines) {
                        span.line.cited[number == excerpt.at.line] data-line=(number) { (line) "\n" }
                    }
                }
            }
        }
    }

    fn line_link(&self, at: &Location) -> Markup {
        let Verdict { repository_url, head_sha, .. } = self.verdict;
        external_link(&format!("{repository_url}/blob/{head_sha}/{}#L{}", encoded(&at.path), at.line), html! { (at) })
    }
}

fn table(table: &Table) -> Markup {
    html! {
        div.scrolls tabindex="0" { table {
            thead { tr { @for heading in &table.headings { th scope="col" { (message(heading)) } } } }
            tbody { @for row in &table.rows { tr { @for cell in row { td {
                (message(&cell.text))
                @if let Some(link) = &cell.link { " " (external_link(&link.url, message(&link.text))) }
            } } } } }
        } }
    }
}
