//! How many pull requests each check rejected, week by week.

use std::cmp::Reverse;

use axum::extract::Query;
use axum::extract::rejection::QueryRejection;
use axum::response::Response;
use itertools::Itertools;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use maud::{Markup, html};
use serde::{Deserialize, Serialize};

use crate::policy::CHECKS;
use crate::store::history::{Filter, Rejection};
use crate::web::components::{encoded, pager};
use crate::web::request::{Page, PageError, PageRequest};

const WEEKS: i64 = 12;
const SHADES: usize = 4;

#[derive(Deserialize)]
pub struct Params {
    /// A day of the last week to show.
    until: Option<Date>,
}

#[derive(Serialize)]
struct Rejections {
    /// The Monday of each, in UTC.
    weeks: Vec<Date>,
    all: Counts,
    checks: Vec<ByCheck>,
    #[serde(skip)]
    is_latest: bool,
}

#[derive(Serialize)]
struct ByCheck {
    check_id: String,
    #[serde(flatten)]
    counts: Counts,
}

/// Of distinct pull requests, so the total can be less than the sum of the weeks.
#[derive(Serialize)]
struct Counts {
    by_week: Vec<usize>,
    total: usize,
}

pub async fn show(request: PageRequest, params: Result<Query<Params>, QueryRejection>) -> Response {
    request.answer(async { load(&request, params?.until).await }).await
}

async fn load(request: &PageRequest, until: Option<Date>) -> Result<Rejections, PageError> {
    let this_week = week_of(Timestamp::now());
    let last = until.map_or(this_week, monday).clamp(week_of(Timestamp::UNIX_EPOCH), this_week);
    let weeks = (0..WEEKS).rev().map(|back| last.saturating_sub(back.weeks())).collect_vec();
    let start = |day: Date| TimeZone::UTC.to_timestamp(day.into()).ok();
    let (since, until) = (weeks.first().copied().and_then(start), start(last.saturating_add(1.week())));
    let rejections = request.store.rejections(&Filter { since, until, ..request.filter() }).await?;

    let count = |rejections: &[&Rejection]| {
        let pulls = |week: Option<&Date>| {
            let within =
                rejections.iter().filter(|one| week.is_none_or(|week| week_of(one.first_at.timestamp()) == *week));
            within.unique_by(|one| (&one.repository, one.pull_request)).count()
        };
        Counts { by_week: weeks.iter().map(Some).map(pulls).collect(), total: pulls(None) }
    };
    let by_check = rejections.iter().into_group_map_by(|rejection| rejection.check_id.clone());
    let checks = by_check.into_iter().map(|(check_id, own)| ByCheck { check_id, counts: count(&own) });
    let checks = checks.sorted_by_key(|check| (Reverse(check.counts.total), check.check_id.clone())).collect();
    let all = count(&rejections.iter().collect_vec());
    Ok(Rejections { weeks, all, checks, is_latest: last == this_week })
}

fn monday(day: Date) -> Date {
    day.saturating_sub(i64::from(day.weekday().to_monday_zero_offset()).days())
}

fn week_of(moment: Timestamp) -> Date {
    monday(TimeZone::UTC.to_datetime(moment).date())
}

impl Page for Rejections {
    fn title(&self) -> String {
        "Rejections by check".to_owned()
    }

    fn body(&self) -> Markup {
        let last = self.weeks.last().copied().unwrap_or_default();
        let shifted = |weeks: i64| format!("/rejections?until={}", last.saturating_add(weeks.weeks()));
        html! {
            h1 { "Rejections by check" }
            p.lead {
                "Pull requests that each check rejected, in the " (WEEKS) " weeks up to "
                (last.saturating_add(6.days()).strftime("%-d %B %Y")) ". One counts once in a week, however often it was rejected."
            }
            @if self.checks.is_empty() {
                p.card.empty { "Nothing was rejected in these weeks." }
            } @else {
                div.card.scrolls.latest-first tabindex="0" { (self.table()) }
            }
            (pager(Some(("Earlier", shifted(-WEEKS))), (!self.is_latest).then(|| ("Later", shifted(WEEKS)))))
        }
    }
}

impl Rejections {
    fn table(&self) -> Markup {
        let most = |counts: &Counts| counts.by_week.iter().copied().max().unwrap_or(0).max(1);
        let darkest = self.checks.iter().map(|check| most(&check.counts)).max().unwrap_or(1);
        let name = |id| CHECKS.iter().find(|check| check.id.as_str() == id).map_or(id, |check| check.name);
        let linked = |count: usize, check: &str, weeks: &[Date]| {
            let (from, last) = (weeks.first().copied().unwrap_or_default(), weeks.last().copied().unwrap_or_default());
            let (check, to) = (encoded(check), last.saturating_add(6.days()));
            let address = format!("/pulls?state=all&check={check}&rejected_from={from}&rejected_to={to}");
            html! { @if count == 0 { (count) } @else { a href=(address) { (count) } } }
        };
        html! {
            table.heat {
                thead { tr {
                    th scope="col" { "Week of" }
                    @for week in &self.weeks { th scope="col" { (week.strftime("%-d %b")) } }
                    th scope="col" { "All" }
                } }
                tbody {
                    tr.bars {
                        th scope="row" { "Any check" }
                        @for (count, week) in self.all.by_week.iter().zip(&self.weeks) {
                            @let height = count * 100 / most(&self.all);
                            td { svg aria-hidden="true" { rect y={ (100 - height) "%" } width="100%" height={ (height) "%" } rx="2" {} } (linked(*count, "", &[*week])) }
                        }
                        td.total { (linked(self.all.total, "", &self.weeks)) }
                    }
                    @for ByCheck { check_id, counts } in &self.checks {
                        tr {
                            th scope="row" { a href={ "/checks/" (encoded(check_id)) } { (name(check_id)) } }
                            @for (count, week) in counts.by_week.iter().zip(&self.weeks) {
                                td data-shade=((count * SHADES).div_ceil(darkest)) { (linked(*count, check_id, &[*week])) }
                            }
                            td.total { (linked(counts.total, check_id, &self.weeks)) }
                        }
                    }
                }
            }
        }
    }
}
