//! One verdict, with its evidence in context.

use std::cmp::Reverse;

use axum::extract::Path;
use axum::extract::rejection::PathRejection;
use axum::response::Response;
use itertools::Itertools;
use maud::{Markup, html};
use serde::Serialize;

use super::findings::{Excerpt, Sources, excerpts};
use super::{parse_verdict, plot};
use crate::analysis::documents::Thresholds;
use crate::checks::evals::{Score, scores};
use crate::checks::{CheckResult, Status, Verdict};
use crate::policy::CheckId;
use crate::store::history::{Filter, Pull, StoredTime};
use crate::web::components::{badge, commit, encoded, external_link, mark, message, pull_address, time};
use crate::web::request::{Page, PageError, PageRequest};

#[derive(Serialize)]
struct VerdictPage {
    verdict_id: i64,
    decided_at: StoredTime,
    triggered_by: String,
    mode: String,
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
    Ok(VerdictPage { verdict_id: id, decided_at, triggered_by, mode, verdict, scores, excerpts, pull })
}

impl Page for VerdictPage {
    fn title(&self) -> String {
        format!("Verdict {}: {}", self.verdict_id, self.verdict.decision.as_str())
    }

    fn body(&self) -> Markup {
        let verdict = &self.verdict;
        let rows = verdict.checks.iter().sorted_by_key(|row| Reverse(row.status)).collect_vec();
        let groups = [
            ("Needs attention", Status::Warn..=Status::Fail),
            ("Passed", Status::Pass..=Status::Pass),
            ("Not applicable", Status::Na..=Status::Na),
        ];
        html! {
            (self.heading())
            @for (name, statuses) in groups {
                @let rows = rows.iter().filter(|row| statuses.contains(&row.status)).collect_vec();
                @if !rows.is_empty() {
                    h2 { (name) span.count { (rows.len()) } }
                    div.card.rows { @for row in rows { (self.row(row)) } }
                }
            }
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
    fn heading(&self) -> Markup {
        let verdict = &self.verdict;
        let number = verdict.pull_request.unwrap_or_default().cast_signed();
        let newer = self.pull.as_ref().and_then(|pull| pull.verdict_id).filter(|newest| *newest > self.verdict_id);
        html! {
            p.crumbs { a href=(pull_address(&verdict.repository, number)) { (verdict.repository) "#" (number) } " / verdict " (self.verdict_id) }
            h1 { bdi { (self.pull.as_ref().map_or(&verdict.repository, |pull| &pull.title)) } }
            @if let Some(newer) = newer {
                p.notice { "This verdict is no longer current. " a href={ "/verdicts/" (newer) } { "See the newest." } }
            }
            section.card.outcome data-verdict=(verdict.decision.as_str()) {
                p.summary { (badge(verdict.decision.as_str())) span { (message(&verdict.summary)) } }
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
                    div { dt { "VerdictRow" } dd { (time(self.decided_at.timestamp())) } }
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
                    @if let Some(exception) = &row.overridden {
                        p.notice { (external_link(&exception.url, html! { "Overridden" })) " by " bdi { (exception.by) } ": " bdi { (exception.reason) } }
                    }
                    (sources.findings(row))
                    (plot::scores(scores))
                    p.meta { a href={ "/checks/" (encoded(&row.id)) } { "About this check" } }
                }
            }
        }
    }
}
