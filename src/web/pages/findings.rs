//! A check's findings, each with the lines that it cites, as the verdict read them.

use itertools::Itertools;
use maud::{Markup, html};

use super::excerpts::{EXCERPTS_PER_FINDING, Excerpt};
use crate::checks::{CheckResult, Finding, Level, Table, Verdict};
use crate::report::plain;
use crate::syntax::Location;
use crate::syntax::text::counted;
use crate::web::components::{encoded, external_link, message};

const FINDINGS_OPEN: usize = 20;

pub struct Sources<'a> {
    pub verdict: &'a Verdict,
    pub excerpts: &'a [Excerpt],
}

impl Sources<'_> {
    pub fn findings(&self, row: &CheckResult) -> Markup {
        let (first, rest) = row.findings.split_at(row.findings.len().min(FINDINGS_OPEN));
        html! {
            @for finding in first { (self.finding(finding, finding.message == row.summary)) }
            @if !rest.is_empty() {
                details.more {
                    summary { (counted(rest.len(), "more finding")) }
                    @for finding in rest { (self.finding(finding, false)) }
                }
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
                @for excerpt in &shown { figure.excerpt { figcaption { (self.line_link(&excerpt.at)) } (excerpt.lines(finding)) } }
                @if let Some(own) = &finding.table { (table(own)) }
                @if let Some(text) = &finding.suggestion { figure.excerpt { figcaption { "Text to add" } pre.plain tabindex="0" { (text) } } }
                p.meta {
                    @for at in others { span { (self.line_link(at)) } }
                    @for link in &finding.links { span { (external_link(&link.url, message(&link.text))) } }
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
        div.scrolls.framed tabindex="0" { table.stacks {
            thead { tr { @for heading in &table.headings { th scope="col" { (message(heading)) } } } }
            tbody { @for row in &table.rows { tr { @for (index, cell) in row.iter().enumerate() { td data-label=[table.headings.get(index).map(|it| plain(it))] {
                (message(&cell.text))
                @if let Some(link) = &cell.link { " " (external_link(&link.url, message(&link.text))) }
            } } } } }
        } }
    }
}
