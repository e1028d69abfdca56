//! One verdict, with its evidence in context.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use axum::extract::Path;
use axum::extract::rejection::PathRejection;
use axum::response::Response;
use itertools::Itertools;
use maud::{Markup, html};
use serde::Serialize;

use super::excerpts::{Excerpt, excerpts};
use super::findings::Sources;
use super::{launch_changes, parse_verdict, plot, results};
use crate::analysis::documents::Thresholds;
use crate::checks::evals::{Score, scores};
use crate::checks::{CheckResult, Status, Verdict};
use crate::policy::CheckId;
use crate::store::history::{Filter, Pull, StoredTime};
use crate::web::components::{
    badge, commit, encoded, exception_note, external_link, is_current, mark, message, outdated_notice, override_note,
    pull_address, shown_verdict, time,
};
use crate::web::request::{Page, PageError, PageRequest};

#[derive(Serialize)]
struct VerdictPage {
    verdict_id: i64,
    decided_at: StoredTime,
    triggered_by: String,
    mode: String,
    /// Whether it holds for the head of its pull request.
    is_current: bool,
    #[serde(flatten)]
    verdict: Verdict,
    scores: Vec<Score>,
    excerpts: Vec<Excerpt>,
    #[serde(skip)]
    pull: Option<Pull>,
}

pub async fn show(request: PageRequest, id: Result<Path<i64>, PathRejection>) -> Response {
    request.answer(async { load(&request, id?.0).await }).await
}

async fn load(request: &PageRequest, id: i64) -> Result<VerdictPage, PageError> {
    let decided = request.store.verdicts_by_id(&request.filter(), &[id]).await?.pop().ok_or(PageError::NotFound)?;
    let verdict = parse_verdict(&decided)?;
    let own =
        Filter { repository: Some(decided.repository), pull_request: Some(decided.pull_request), ..request.filter() };
    let (pull, inputs) = tokio::try_join!(request.store.known_pull(&own), request.store.inputs(id))?;
    let derived = inputs.map(|inputs| {
        let sides = inputs.facts.snapshot.sides();
        let thresholds = Thresholds::read(sides.main, &inputs.policy).and_then(Result::ok);
        let scores =
            thresholds.map(|thresholds| scores(&inputs.facts, &thresholds, &inputs.policy)).unwrap_or_default();
        (scores, excerpts(&verdict, sides.head))
    });
    let (scores, excerpts) = derived.unwrap_or_default();
    let (decided_at, triggered_by, mode) = (decided.decided_at, decided.triggered_by, decided.mode);
    let is_current = pull.as_ref().is_some_and(|pull| is_current(pull, id));
    Ok(VerdictPage { verdict_id: id, is_current, decided_at, triggered_by, mode, verdict, scores, excerpts, pull })
}

impl Page for VerdictPage {
    fn title(&self) -> String {
        format!("Verdict {}: {}", self.verdict_id, self.shown())
    }

    fn body(&self) -> Markup {
        let verdict = &self.verdict;
        let rows = verdict.checks.iter().sorted_by_key(|row| Reverse(row.status)).collect_vec();
        let group = |name: &str, statuses: RangeInclusive<Status>| {
            let rows = rows.iter().filter(|row| statuses.contains(&row.status)).collect_vec();
            html! {
                @if !rows.is_empty() {
                    h2 { (name) span.count { (rows.len()) } }
                    div.card.rows { @for row in rows { (self.row(row)) } }
                }
            }
        };
        html! {
            (self.heading())
            (group("Needs attention", Status::Warn..=Status::Fail))
            (launch_changes::of_verdict(verdict))
            (results::of_verdict(verdict))
            (group("Passed", Status::Pass..=Status::Pass))
            (group("Not applicable", Status::Na..=Status::Na))
            @if !verdict.left_to_reviewer.is_empty() {
                h2 { "Left to the reviewer" }
                ul.card.rows { @for item in &verdict.left_to_reviewer { li { (message(item)) } } }
            }
            p.meta.foot {
                span { a href={ "/api/verdicts/" (self.verdict_id) } { "JSON" } }
                @if !rows.is_empty() { span { "Recompute it with " code { "signoff-gate verify " (self.verdict_id) } } }
            }
        }
    }
}

impl VerdictPage {
    fn shown(&self) -> &str {
        shown_verdict(self.verdict.decision.as_str(), self.is_current)
    }

    fn heading(&self) -> Markup {
        let verdict = &self.verdict;
        let number = verdict.pull_request.unwrap_or_default().cast_signed();
        let newer = self.pull.as_ref().and_then(|pull| pull.last_verdict_id).filter(|last| *last > self.verdict_id);
        html! {
            p.crumbs { a href=(pull_address(&verdict.repository, number)) { (verdict.repository) "#" (number) } " / verdict " (self.verdict_id) }
            h1 { bdi { (self.pull.as_ref().map_or(&verdict.repository, |pull| &pull.title)) } }
            @match (newer, &self.pull) {
                (Some(newer), _) => p.notice { "This verdict is no longer current. " a href={ "/verdicts/" (newer) } { "See the newest." } },
                (_, Some(pull)) if pull.last_verdict_id != Some(self.verdict_id) => p.notice { "This verdict came after the merge." },
                (_, Some(pull)) if !self.is_current => p.notice.warn { "This verdict is no longer current. " (outdated_notice(pull)) },
                (_, Some(pull)) if pull.merged_at.is_some() => p.notice { "This verdict was current at the merge." },
                _ => {},
            }
            section.card.outcome data-verdict=(self.shown()) {
                p.summary {
                    (badge(self.shown()))
                    span { @if self.shown() != verdict.decision.as_str() { "At the time: " } (message(&verdict.summary)) }
                }
                dl.facts {
                    @if !verdict.head_sha.is_empty() { div { dt { "Commit" } dd { (commit(&verdict.repository_url, &verdict.head_sha)) } } }
                    div { dt { "Sign-off" } dd {
                        @match &verdict.signoff {
                            Some(signed) => {
                                (external_link(&signed.url, html! { bdi { (signed.author) } }))
                                @if signed.commit != verdict.head_sha { ", carried from " (commit(&verdict.repository_url, &signed.commit)) }
                            },
                            None => "none",
                        }
                    } }
                    div { dt { "Decided" } dd { (time(self.decided_at.timestamp())) } }
                    div { dt { "After" } dd { code { (self.triggered_by) } } }
                    div { dt { "Mode" } dd { (self.mode) } }
                }
            }
        }
    }

    fn row(&self, row: &CheckResult) -> Markup {
        let scores = if row.is(CheckId::Evals) { self.scores.as_slice() } else { &[] };
        let sources = Sources { verdict: &self.verdict, excerpts: &self.excerpts };
        let has_table = row.findings.iter().any(|finding| finding.table.is_some());
        html! {
            details.check id=(row.id) open[row.status > Status::Pass || has_table || !scores.is_empty()] {
                summary {
                    (mark(row.status))
                    strong { span.number { (row.number) } (row.name) }
                    span.says { (message(&row.summary)) }
                }
                div.inside {
                    @if let Some(granted) = &row.overridden { p.notice { (override_note(granted)) } }
                    @for exception in &row.exceptions { p.notice { (exception_note(exception)) } }
                    (sources.findings(row))
                    (plot::scores(scores))
                    p.meta { a href={ "/checks/" (encoded(&row.id)) } { "About this check" } }
                }
            }
        }
    }
}
