//! Open pull requests, and what blocks each.

use axum::extract::Query;
use axum::extract::rejection::QueryRejection;
use axum::response::Response;
use itertools::Itertools;
use maud::{Markup, html};
use serde::{Deserialize, Serialize};

use super::parse_verdict;
use crate::checks::Status;
use crate::github::PullRef;
use crate::store::history::{Filter, Pull, VerdictRow};
use crate::web::components::{badge, encoded, mark, message, pager, pull_address, time};
use crate::web::request::{Page, PageError, PageRequest};

const PAGE: u32 = 50;
const BLOCKERS_SHOWN: usize = 4;

#[derive(Deserialize)]
pub struct Params {
    after: Option<String>,
}

#[derive(Serialize)]
struct OpenPulls {
    pull_requests: Vec<Open>,
    /// The `after` of the next page.
    next: Option<String>,
    #[serde(skip)]
    is_first: bool,
}

#[derive(Serialize)]
struct Open {
    #[serde(flatten)]
    pull: Pull,
    newest: Option<VerdictRow>,
    blockers: Vec<Blocker>,
}

#[derive(Serialize)]
struct Blocker {
    id: String,
    name: String,
    status: Status,
    summary: String,
}

pub async fn show(request: PageRequest, params: Result<Query<Params>, QueryRejection>) -> Response {
    request.answer(async { load(&request, params?.0).await }).await
}

async fn load(request: &PageRequest, params: Params) -> Result<OpenPulls, PageError> {
    let after = params.after.map(|after| after.parse::<PullRef>()).transpose().map_err(PageError::BadQuery)?;
    let start = after.as_ref().map_or(("", 0), |after| (after.repository.as_str(), after.number.cast_signed()));
    let mut pulls = request.store.open_pull_page(&Filter { limit: Some(PAGE + 1), ..request.filter() }, start).await?;
    let has_more = pulls.len() > PAGE as usize;
    pulls.truncate(PAGE as usize);
    let next = pulls.last().filter(|_| has_more).map(|last| format!("{}#{}", last.repository, last.pull_request));

    let ids = pulls.iter().filter_map(|pull| pull.verdict_id).collect_vec();
    let verdicts = request.store.verdicts_by_id(&request.filter(), &ids).await?;
    let open = |pull: Pull| {
        let newest = verdicts.iter().find(|decided| Some(decided.verdict_id) == pull.verdict_id).cloned();
        let rows = newest.as_ref().map(parse_verdict).transpose()?.into_iter().flat_map(|verdict| verdict.checks);
        let blocking = rows.filter(|row| row.status >= Status::Pending).sorted_by_key(|row| row.status != Status::Fail);
        let blockers =
            blocking.map(|row| Blocker { id: row.id, name: row.name, status: row.status, summary: row.summary });
        anyhow::Ok(Open { pull, newest, blockers: blockers.collect() })
    };
    Ok(OpenPulls { pull_requests: pulls.into_iter().map(open).try_collect()?, next, is_first: after.is_none() })
}

impl Page for OpenPulls {
    fn title(&self) -> String {
        "Open pull requests".to_owned()
    }

    fn body(&self) -> Markup {
        let repositories = self.pull_requests.chunk_by(|left, right| left.pull.repository == right.pull.repository);
        html! {
            h1 { "Open pull requests" }
            p.lead { "The newest verdict of each, and what blocks it." }
            @for pulls in repositories {
                @if let Some(first) = pulls.first() { h2 { (first.pull.repository) } }
                ul.card.rows { @for open in pulls { (open.item()) } }
            }
            @if self.pull_requests.is_empty() {
                p.card.empty { "No open pull request to show. Drafts are left out, and private repositories need the token." }
            }
            (pager(
                (!self.is_first).then(|| ("First page", "/pulls".to_owned())),
                self.next.as_ref().map(|next| ("More", format!("/pulls?after={}", encoded(next)))),
            ))
        }
    }
}

impl Open {
    fn item(&self) -> Markup {
        let pull = &self.pull;
        html! {
            li.pull {
                (badge(self.newest.as_ref().map_or("queued", |newest| &newest.verdict)))
                div {
                    h3 { a href=(pull_address(&pull.repository, pull.pull_request)) { bdi { (pull.title) } } }
                    p.meta {
                        span { "#" (pull.pull_request) " by " bdi { (pull.author) } }
                        @if let Some(newest) = &self.newest {
                            span { a href={ "/verdicts/" (newest.verdict_id) } { "Verdict " (newest.verdict_id) } }
                            span { (time(newest.decided_at.timestamp())) }
                            @if newest.head_sha != pull.head_sha { span { "a newer commit is not evaluated yet" } }
                        }
                    }
                    // A rejection's summary only repeats its first blocker.
                    @if let Some(newest) = self.newest.as_ref().filter(|newest| newest.verdict != "rejected") {
                        p { (message(&newest.summary)) }
                    }
                    ul.signs {
                        @for blocker in self.blockers.iter().take(BLOCKERS_SHOWN) {
                            li { (mark(blocker.status)) span { strong { (blocker.name) } " " (message(&blocker.summary)) } }
                        }
                        @if self.blockers.len() > BLOCKERS_SHOWN {
                            li.muted { "and " (self.blockers.len() - BLOCKERS_SHOWN) " more" }
                        }
                    }
                }
            }
        }
    }
}
