//! The list of pull requests, and what blocks each.

use std::collections::BTreeMap;

use axum::extract::Query;
use axum::extract::rejection::QueryRejection;
use axum::response::Response;
use itertools::Itertools;
use maud::{Markup, html};
use serde::Serialize;

use super::parse_verdict;
use super::pull_filters::{Filters, bad};
use crate::checks::Status;
use crate::github::PullRef;
use crate::store::history::{Filter, Pull, VerdictRow};
use crate::syntax::text::counted;
use crate::web::components::{badge, mark, message, outdated_notice, pager, pull_address, pull_badge, time};
use crate::web::request::{Page, PageError, PageRequest};

const PAGE: u32 = 50;

#[derive(Serialize)]
struct PullList {
    pull_requests: Vec<Listed>,
    /// The `after` of the next page.
    next: Option<String>,
    /// How many match, on all pages.
    total: i64,
    /// How many would match with each other value of `verdict`, and of `state`.
    by_verdict: BTreeMap<String, i64>,
    by_state: BTreeMap<String, i64>,
    #[serde(skip)]
    filters: Filters,
    #[serde(skip)]
    is_first: bool,
}

#[derive(Serialize)]
struct Listed {
    #[serde(flatten)]
    pull: Pull,
    /// Of a merged pull request, the newest at the merge.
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

pub async fn show(request: PageRequest, query: Result<Query<Vec<(String, String)>>, QueryRejection>) -> Response {
    request.answer(async { load(&request, &query?.0).await }).await
}

async fn load(request: &PageRequest, query: &[(String, String)]) -> Result<PullList, PageError> {
    let filters = Filters::parse(query)?;
    let after = query.iter().find(|(name, _)| name == "after").map(|(_, after)| {
        after.parse::<PullRef>().map_err(|_| bad("after", after, "a pull request such as owner/name#12"))
    });
    let after = after.transpose()?;
    let start = after.as_ref().map_or(("", 0), |after| (after.repository.as_str(), after.number.cast_signed()));
    let filter = Filter { limit: Some(PAGE + 1), since: filters.since, until: filters.until, ..request.filter() };
    let mut pulls = request.store.pull_page(&filter, &filters.search, start).await?;
    let has_more = pulls.len() > PAGE as usize;
    pulls.truncate(PAGE as usize);
    let next = pulls.last().filter(|_| has_more).map(|last| format!("{}#{}", last.repository, last.pull_request));
    let [by_verdict, by_state] = request.store.pull_totals(&filter, &filters.search).await?;
    let total = by_state.iter().filter(|(state, _)| ["all", state].contains(&filters.state())).map(|it| it.1).sum();

    let ids = pulls.iter().filter_map(|pull| pull.last_verdict_id).collect_vec();
    let verdicts = request.store.verdicts_by_id(&request.filter(), &ids).await?;
    let listed = |pull: Pull| {
        let newest = verdicts.iter().find(|decided| Some(decided.verdict_id) == pull.last_verdict_id).cloned();
        let rows = newest.as_ref().map(parse_verdict).transpose()?.into_iter().flat_map(|verdict| verdict.checks);
        let is_asked_for = |id: &String| filters.search.check.as_ref() == Some(id);
        let blocking =
            rows.filter(|row| row.status >= Status::Pending || (row.status == Status::Warn && is_asked_for(&row.id)));
        let blocking = blocking.sorted_by_key(|row| row.status != Status::Fail);
        let blockers =
            blocking.map(|row| Blocker { id: row.id, name: row.name, status: row.status, summary: row.summary });
        anyhow::Ok(Listed { pull, newest, blockers: blockers.collect() })
    };
    let pull_requests = pulls.into_iter().map(listed).try_collect()?;
    Ok(PullList { pull_requests, next, total, by_verdict, by_state, filters, is_first: after.is_none() })
}

impl Page for PullList {
    fn title(&self) -> String {
        "Pull requests".to_owned()
    }

    fn body(&self) -> Markup {
        let repositories = self.pull_requests.chunk_by(|left, right| left.pull.repository == right.pull.repository);
        html! {
            h1 { "Pull requests" }
            (self.filters.form(&self.by_verdict, &self.by_state))
            @for pulls in repositories {
                @if let Some(first) = pulls.first() { h2 { (first.pull.repository) } }
                ul.card.rows { @for listed in pulls { (listed.item(self.filters.search.check.as_deref())) } }
            }
            @if self.pull_requests.is_empty() {
                p.card.empty {
                    @if self.filters.is_narrowed() { "No pull request matches. " a href="/pulls" { "Remove the filters" } }
                    @else { "No pull request to show. Private repositories need the token." }
                }
            } @else if !self.is_first || self.next.is_some() {
                p.meta.foot { "This page has " (self.pull_requests.len()) " of " (self.total) "." }
            }
            (pager(
                (!self.is_first).then(|| ("First page", self.filters.address(&[]))),
                self.next.as_ref().map(|next| ("More", self.filters.address(&[("after", next)]))),
            ))
        }
    }
}

impl Listed {
    fn item(&self, asked_for: Option<&str>) -> Markup {
        let pull = &self.pull;
        let current = self.newest.as_ref().filter(|_| pull.outdated.is_none());
        html! {
            li.pull {
                (pull_badge(pull))
                div {
                    h3 { a href=(pull_address(&pull.repository, pull.pull_request)) { bdi { (pull.title) } } }
                    p.meta {
                        span { "#" (pull.pull_request) " by " bdi { (pull.author) } }
                        @if pull.state != "open" { (badge(&pull.state)) }
                        @if let Some(newest) = &self.newest {
                            span { a href={ "/verdicts/" (newest.verdict_id) } { "Verdict " (newest.verdict_id) } }
                            span { (time(newest.decided_at.timestamp())) }
                        }
                    }
                    @match current {
                        None => p { (outdated_notice(pull)) },
                        // A rejection's summary only repeats its first blocker.
                        Some(newest) if newest.verdict == "rejected" => ul.signs {
                            @for blocker in &self.blockers { (blocker.item(blocker.status)) }
                        },
                        Some(newest) => {
                            p { (message(&newest.summary)) }
                            (self.outlook(asked_for))
                        },
                    }
                }
            }
        }
    }

    /// Nothing is rejected before someone signs, so these are not shown as failures.
    fn outlook(&self, asked_for: Option<&str>) -> Markup {
        let (shown, others): (Vec<_>, Vec<_>) = self.blockers.iter().partition(|it| Some(it.id.as_str()) == asked_for);
        let item = |blocker: &Blocker| blocker.item(blocker.status.min(Status::Pending));
        html! {
            ul.signs { @for blocker in shown { (item(blocker)) } }
            @if !others.is_empty() {
                details.more {
                    summary { (counted(others.len(), "check")) " not met yet: " (others.iter().map(|it| &it.name).join(", ")) }
                    ul.signs { @for blocker in others { (item(blocker)) } }
                }
            }
        }
    }
}

impl Blocker {
    fn item(&self, sign: Status) -> Markup {
        html! { li { (mark(sign)) span { strong { (self.name) } " " (message(&self.summary)) } } }
    }
}
