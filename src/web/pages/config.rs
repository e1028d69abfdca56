//! One config: its published results over time, and the launch changes between them.

use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query};
use axum::response::Response;
use itertools::Itertools;
use maud::{Markup, html};
use serde::{Deserialize, Serialize};

use super::chart::{Axis, Series, chart};
use super::launch_changes::{difference, list};
use super::results::{Curve, THROUGHPUT, frontiers, number, table};
use crate::checks::results::{PointResult, change};
use crate::facts::sweep::Metrics;
use crate::store::history::{ChangeRow, ConfigMerge, Filter, PointRow, ScoreRow};
use crate::syntax::text::counted;
use crate::web::components::{config_address, encoded, pager, pull_address, time};
use crate::web::request::{Page, PageError, PageRequest};

const PAGE: u32 = 25;
const FRONTIERS_SHOWN: usize = 4;

#[derive(Deserialize)]
pub struct Params {
    #[serde(default)]
    skip: u32,
}

#[derive(Serialize)]
struct ConfigPage {
    repository: String,
    config: String,
    model: String,
    hardware: String,
    framework: String,
    /// Newest first.
    merges: Vec<Merge>,
    /// The `skip` of the next page.
    next: Option<u32>,
    #[serde(skip)]
    is_first: bool,
}

#[derive(Serialize)]
struct Merge {
    #[serde(flatten)]
    merge: ConfigMerge,
    changes: Vec<ChangeRow>,
    points: Vec<PointRow>,
    scores: Vec<ScoreRow>,
}

pub async fn show(
    request: PageRequest,
    path: Result<Path<(String, String, String)>, PathRejection>,
    params: Result<Query<Params>, QueryRejection>,
) -> Response {
    request.answer(async { load(&request, path?.0, params?.skip).await }).await
}

async fn load(
    request: &PageRequest,
    (owner, name, config): (String, String, String),
    skip: u32,
) -> Result<ConfigPage, PageError> {
    let filter = Filter { repository: Some(format!("{owner}/{name}")), limit: Some(PAGE + 1), ..request.filter() };
    let (repository, model, hardware, framework) =
        request.store.known_config(&filter, &config).await?.ok_or(PageError::NotFound)?;
    let mut merges = request.store.config_merges(&filter, &config, skip).await?;
    let next = (merges.len() > PAGE as usize).then(|| skip.saturating_add(PAGE));
    merges.truncate(PAGE as usize);
    let ids = merges.iter().map(|merge| merge.verdict_id).collect_vec();
    let (mut changes, mut points, mut scores) = request.store.config_details(&config, &ids).await?;
    let with_details = |merge: ConfigMerge| Merge {
        changes: changes.extract_if(.., |row| row.verdict_id == merge.verdict_id).collect(),
        points: points.extract_if(.., |row| row.verdict_id == merge.verdict_id).collect(),
        scores: scores.extract_if(.., |row| row.verdict_id == merge.verdict_id).collect(),
        merge,
    };
    let merges = merges.into_iter().map(with_details).collect();
    Ok(ConfigPage { repository, config, model, hardware, framework, merges, next, is_first: skip == 0 })
}

impl Page for ConfigPage {
    fn title(&self) -> String {
        self.config.clone()
    }

    fn body(&self) -> Markup {
        let address = config_address(&self.repository, &self.config);
        let scenarios = self.merges.iter().flat_map(Merge::scenarios).unique();
        html! {
            p.crumbs { a href="/configs" { "Configs" } " / " (self.repository) }
            h1 { bdi { (self.config) } }
            p.meta.lead {
                span { bdi { (self.model) } } span { bdi { (self.hardware) } } span { bdi { (self.framework) } }
                span { a href={ "/pulls?config=" (encoded(&self.config)) } { "Open pull requests" } }
            }
            div.charts { @for scenario in scenarios { (self.charts(scenario)) } }
            h2 { "Merged changes" }
            ol.timeline { @for (index, merge) in self.merges.iter().enumerate() { (self.step(merge, &self.merges[index + 1..])) } }
            @if self.merges.is_empty() { p.card.empty { "No pull request that affects it has been merged yet." } }
            (pager((!self.is_first).then(|| ("Newest", address.clone())), self.next.map(|next| ("Older", format!("{address}?skip={next}")))))
        }
    }
}

impl ConfigPage {
    fn charts(&self, scenario: &str) -> Markup {
        let swept = self.merges.iter().filter_map(|merge| Some((merge, merge.peak(scenario)?))).collect_vec();
        let dot = |(place, (merge, peak)): (usize, &(&Merge, f64))| {
            let day = merge.merge.merged_at.timestamp().strftime("%-d %b %Y");
            ((place as f64, *peak), format!("{}, {day}: {} tokens/s", merge.name(), number(*peak)))
        };
        let dots = swept.iter().rev().enumerate().map(dot).collect_vec();
        let x = Axis::of_labels("Merged pull request", swept.iter().rev().map(|(merge, _)| merge.name()).collect());
        let y = Axis::holding(THROUGHPUT, swept.iter().map(|(_, peak)| *peak));
        let peaks = Series { name: "best point".to_owned(), line: dots.iter().map(|(at, _)| *at).collect(), dots };
        let curves = swept.iter().take(FRONTIERS_SHOWN).map(|(merge, _)| -> Curve {
            (merge.name(), merge.points_in(scenario).map(|row| (row.point.as_str(), metrics(row))).collect())
        });
        html! {
            @if !swept.is_empty() {
                (chart(&format!("Throughput over time, {scenario}"), &x, &y, &[peaks]))
                (frontiers(scenario, &curves.collect_vec()))
            }
        }
    }

    fn step(&self, own: &Merge, earlier: &[Merge]) -> Markup {
        let merge = &own.merge;
        let changes = own.changes.iter().map(|row| {
            difference(&row.kind, &row.name, [&row.old_value, &row.new_value], [&row.role, &row.points, &row.values_at])
        });
        let tasks = own.scores.iter().filter_map(|row| Some((&row.task, row.score?))).into_grouping_map();
        let lowest = tasks.reduce(|lowest, _, score| lowest.min(score)).into_iter().sorted_by_key(|(task, _)| *task);
        html! {
            li.card {
                h3 { a href=(pull_address(&self.repository, merge.pull_request)) { bdi { (merge.title) } } }
                p.meta {
                    span { (own.name()) ", merged " (time(merge.merged_at.timestamp())) }
                    span { a href={ "/verdicts/" (merge.verdict_id) } { "Verdict " (merge.verdict_id) } }
                    code { (merge.image) }
                }
                @if merge.head_sha != merge.pull_head_sha {
                    p.notice.warn { "The merged commit was never judged. This is what an earlier commit changed and measured." }
                }
                (list(&changes.collect_vec()))
                @for scenario in own.scenarios() { (own.results(scenario, earlier)) }
                p.meta { @for (task, score) in lowest { span { "Lowest " bdi { (task) } " score " strong { (format!("{score:.4}")) } } } }
                @if own.points.is_empty() { p.muted { "No benchmark results." } }
            }
        }
    }
}

impl Merge {
    fn name(&self) -> String {
        format!("#{}", self.merge.pull_request)
    }

    fn scenarios(&self) -> impl Iterator<Item = &str> {
        self.points.iter().map(|row| row.scenario.as_str()).unique()
    }

    fn points_in<'a>(&'a self, scenario: &str) -> impl Iterator<Item = &'a PointRow> {
        self.points.iter().filter(move |row| row.scenario == scenario)
    }

    fn peak(&self, scenario: &str) -> Option<f64> {
        self.points_in(scenario).filter_map(|row| row.throughput_per_gpu).reduce(f64::max)
    }

    /// Each point is compared with its newest result among the `earlier` merges.
    fn results(&self, scenario: &str, earlier: &[Merge]) -> Markup {
        let mut before = earlier
            .iter()
            .flat_map(|merge| merge.points_in(scenario))
            .filter(|old| old.concurrency.is_some())
            .collect_vec();
        let compare = |row: &PointRow| PointResult {
            label: row.point.clone(),
            scenario: row.scenario.clone(),
            concurrency: None,
            measured: Some(metrics(row)),
            published: before.iter().position(|old| old.point == row.point).map(|at| metrics(before.remove(at))),
            removed: false,
        };
        let points = self.points_in(scenario).map(compare).collect_vec();
        let old_peak = earlier.iter().find_map(|merge| merge.peak(scenario)).filter(|peak| *peak > 0.0);
        html! {
            details.more {
                summary {
                    (scenario) ": " (counted(points.len(), "point"))
                    @if let Some(peak) = self.peak(scenario) {
                        ", the best at " strong { (number(peak)) } " tokens/s per GPU"
                        @if let Some(old) = old_peak { " (" (change(peak / old)) ")" }
                    }
                }
                (table(&points.iter().collect_vec()))
            }
        }
    }
}

fn metrics(row: &PointRow) -> Metrics {
    let PointRow { throughput_per_gpu, interactivity, latency, time_to_first_token, .. } = *row;
    Metrics { throughput_per_gpu, interactivity, latency, time_to_first_token }
}
