//! One pull request's verdicts, with what changed between them.

use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query};
use axum::response::Response;
use itertools::Itertools;
use maud::{Markup, html};
use serde::{Deserialize, Serialize};

use super::differences::{Change, changes};
use super::parse_verdict;
use crate::checks::Verdict;
use crate::store::history::{Filter, Pull, VerdictRow};
use crate::web::components::{
    badge, commit, external_link, is_current, message, outdated_notice, pager, pull_address, pull_badge, shown_verdict,
    time,
};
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
    /// Whether it was the current verdict when the pull request was merged.
    at_merge: bool,
    /// Whether it holds for the head.
    is_current: bool,
    changes: Vec<Change>,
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
        let at_merge = pull.merged_at.is_some() && pull.last_verdict_id == Some(decided.verdict_id);
        Step {
            at_merge,
            is_current: is_current(&pull, decided.verdict_id),
            decided,
            changes: changes(earlier, verdict),
        }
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
                (pull_badge(pull))
                span { (external_link(&format!("{}/pull/{}", self.repository_url, pull.pull_request), html! { (self.title()) })) }
                span { "by " bdi { (pull.author) } }
            }
            @if pull.outdated.is_some() || pull.last_verdict_id.is_none() { p.notice.warn.lead { (outdated_notice(pull)) } }
            ol.timeline {
                @for step in &self.verdicts {
                    @if step.at_merge { (self.merge()) }
                    (self.step(step))
                }
                @if pull.last_verdict_id.is_none() && self.next.is_none() { (self.merge()) }
            }
            (pager(
                (!self.is_first).then(|| ("Newest", address.clone())),
                self.next.map(|next| ("Older", format!("{address}?before={next}"))),
            ))
        }
    }
}

impl Timeline {
    fn merge(&self) -> Markup {
        let pull = &self.pull;
        html! {
            @if let Some(merged) = pull.merged_at {
                li.card.merge {
                    p.meta { (badge("merged")) span { (time(merged.timestamp())) } span { "at " (commit(&self.repository_url, &pull.head_sha)) } }
                }
            }
        }
    }

    fn step(&self, Step { decided, at_merge, is_current, changes }: &Step) -> Markup {
        let shown = shown_verdict(&decided.verdict, *is_current);
        html! {
            li.card data-verdict=(shown) {
                p.meta {
                    (badge(shown))
                    span { a href={ "/verdicts/" (decided.verdict_id) } { strong { "Verdict " (decided.verdict_id) } } }
                    span { (time(decided.decided_at.timestamp())) }
                    @if !decided.head_sha.is_empty() { span { "on " (commit(&self.repository_url, &decided.head_sha)) } }
                    span { "after " code { (decided.triggered_by) } }
                    @if *at_merge { strong.at-merge { @if *is_current { "current at the merge" } @else { "the last before the merge" } } }
                }
                p { @if shown != decided.verdict { "At the time: " } (message(&decided.summary)) }
                @if !changes.is_empty() { ul.signs.changes { @for change in changes { (change.item(&self.repository_url)) } } }
            }
        }
    }
}
