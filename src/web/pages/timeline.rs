//! One pull request's verdicts, with what changed between them.

use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query};
use axum::response::Response;
use itertools::Itertools;
use maud::{Markup, html};
use serde::{Deserialize, Serialize};

use super::parse_verdict;
use crate::checks::{CheckResult, Status, Verdict};
use crate::store::history::{Filter, Pull, VerdictRow};
use crate::web::components::{badge, commit, external_link, mark, message, pager, pull_address, time};
use crate::web::request::{Page, PageError, PageRequest};

const PAGE: usize = 25;
/// Older verdicts that are read only to be compared with. An `error` has no rows, so one may not be enough.
const LOOK_BACK: usize = 5;

#[derive(Deserialize)]
pub struct Params {
    before: Option<i64>,
}

#[derive(Serialize)]
struct Timeline {
    #[serde(flatten)]
    pull: Pull,
    verdicts: Vec<Step>,
    /// The `before` of the next page.
    next: Option<i64>,
    #[serde(skip)]
    is_first: bool,
    #[serde(skip)]
    repository_url: String,
}

#[derive(Serialize)]
struct Step {
    #[serde(flatten)]
    decided: VerdictRow,
    changes: Vec<Change>,
}

#[derive(Serialize)]
#[serde(tag = "what", rename_all = "snake_case")]
enum Change {
    Head { from: String, to: String },
    Signoff { from: Option<String>, to: Option<String> },
    Check { id: String, name: String, from: Option<Status>, to: Status, summary: String },
}

pub async fn show(
    request: PageRequest,
    path: Result<Path<(String, String, i64)>, PathRejection>,
    params: Result<Query<Params>, QueryRejection>,
) -> Response {
    request.answer(async { load(&request, path?.0, params?.before).await }).await
}

async fn load(
    request: &PageRequest,
    (owner, name, number): (String, String, i64),
    before: Option<i64>,
) -> Result<Timeline, PageError> {
    let (repository, limit) = (Some(format!("{owner}/{name}")), Some((PAGE + LOOK_BACK) as u32));
    let filter = Filter { repository, pull_request: Some(number), limit, ..request.filter() };
    let pull = request.store.known_pull(&filter).await?.ok_or(PageError::NotFound)?;
    let decided = request.store.list_verdicts(&filter, before).await?;
    let verdicts: Vec<_> = decided.iter().map(parse_verdict).try_collect()?;
    let step = |(index, (decided, verdict)): (usize, (VerdictRow, &Verdict))| {
        let earlier = verdicts.iter().skip(index + 1).find(|earlier| !earlier.checks.is_empty());
        Step { decided, changes: changes(earlier, verdict) }
    };
    let steps = decided.into_iter().zip(&verdicts).enumerate().take(PAGE).map(step).collect_vec();
    let next = steps.last().filter(|_| verdicts.len() > PAGE).map(|last| last.decided.verdict_id);
    let repository_url = verdicts.iter().map(|verdict| verdict.repository_url.clone()).find(|url| !url.is_empty());
    Ok(Timeline {
        pull,
        verdicts: steps,
        next,
        is_first: before.is_none(),
        repository_url: repository_url.unwrap_or_default(),
    })
}

/// Of the first verdict, only what needs attention counts as a change.
fn changes(earlier: Option<&Verdict>, now: &Verdict) -> Vec<Change> {
    let mut changes = Vec::new();
    if let Some(earlier) = earlier.filter(|_| !now.checks.is_empty()) {
        if earlier.head_sha != now.head_sha {
            changes.push(Change::Head { from: earlier.head_sha.clone(), to: now.head_sha.clone() });
        }
        if earlier.signoff != now.signoff {
            let signer = |verdict: &Verdict| verdict.signoff.as_ref().map(|signoff| signoff.author.clone());
            changes.push(Change::Signoff { from: signer(earlier), to: signer(now) });
        }
    }
    let changed = |row: &CheckResult| {
        let old = earlier.and_then(|earlier| earlier.checks.iter().find(|old| old.id == row.id));
        let is_changed = match old {
            Some(old) => old.status != row.status || (row.status > Status::Pass && old.summary != row.summary),
            None => row.status > Status::Pass,
        };
        let CheckResult { id, name, summary, .. } = row.clone();
        is_changed.then(|| Change::Check { id, name, from: old.map(|old| old.status), to: row.status, summary })
    };
    changes.extend(now.checks.iter().filter_map(changed));
    changes
}

impl Page for Timeline {
    fn title(&self) -> String {
        format!("{}#{}", self.pull.repository, self.pull.pull_request)
    }

    fn body(&self) -> Markup {
        let pull = &self.pull;
        let address = pull_address(&pull.repository, pull.pull_request);
        html! {
            h1 { bdi { (pull.title) } }
            p.meta.lead {
                (badge(&pull.state))
                span { (external_link(&format!("{}/pull/{}", self.repository_url, pull.pull_request), html! { (self.title()) })) }
                span { "by " bdi { (pull.author) } }
                @if let Some(merged) = pull.merged_at { span { "merged " (time(merged.timestamp())) } }
            }
            ol.timeline { @for step in &self.verdicts { (self.step(step)) } }
            @if self.verdicts.is_empty() { p.card.empty { "No verdict yet." } }
            (pager(
                (!self.is_first).then(|| ("Newest", address.clone())),
                self.next.map(|next| ("Older", format!("{address}?before={next}"))),
            ))
        }
    }
}

impl Timeline {
    fn step(&self, Step { decided, changes }: &Step) -> Markup {
        html! {
            li.card data-verdict=(decided.verdict) {
                p.meta {
                    (badge(&decided.verdict))
                    span { a href={ "/verdicts/" (decided.verdict_id) } { strong { "Verdict " (decided.verdict_id) } } }
                    span { (time(decided.decided_at.timestamp())) }
                    @if !decided.head_sha.is_empty() { span { "on " (commit(&self.repository_url, &decided.head_sha)) } }
                    span { "after " code { (decided.triggered_by) } }
                }
                p { (message(&decided.summary)) }
                @if !changes.is_empty() { ul.signs.changes { @for change in changes { li { (self.change(change)) } } } }
            }
        }
    }

    fn change(&self, change: &Change) -> Markup {
        html! {
            @match change {
                Change::Head { from, to } => span {
                    strong { "head" } " moved from " (commit(&self.repository_url, from)) " to " (commit(&self.repository_url, to))
                },
                Change::Signoff { from, to } => span {
                    strong { "sign-off" }
                    @match to {
                        Some(signer) if from == to => { " updated by " bdi { (signer) } },
                        Some(signer) => { " given by " bdi { (signer) } },
                        None => " no longer covers the head",
                    }
                },
                Change::Check { name, from, to, summary, .. } => {
                    span.turn { @if let Some(from) = from { (mark(*from)) "→" } (mark(*to)) }
                    span { strong { (name) } " " (message(summary)) }
                },
            }
        }
    }
}
