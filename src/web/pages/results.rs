//! Benchmark results as frontiers and as tables.

use itertools::Itertools;
use maud::{Markup, html};

use super::chart::{Axis, Series, chart};
use crate::checks::Verdict;
use crate::checks::results::{ConfigResults, Metric, PointResult, change, frontier};
use crate::facts::sweep::Metrics;
use crate::syntax::text::counted;
use crate::web::components::{config_address, external_link};

const CONFIGS_OPEN: usize = 3;
pub const THROUGHPUT: &str = "Tokens a second for each GPU";

/// A name, and the results that go by it with the label of each.
pub type Curve<'a> = (String, Vec<(&'a str, Metrics)>);

pub fn of_verdict(verdict: &Verdict) -> Markup {
    let configs = verdict.results.iter().filter(|config| !config.points.is_empty()).collect_vec();
    html! {
        @if !configs.is_empty() {
            h2 #measured { "Results" }
            div.card.rows { @for (index, config) in configs.iter().enumerate() {
                details.fold open[index < CONFIGS_OPEN] {
                    summary { strong { (config.config) } span.muted { (comparison(config)) } }
                    div.inside { (of_config(config, verdict)) }
                }
            } }
        }
    }
}

fn against(config: &ConfigResults) -> String {
    config.against.iter().map(|pull| format!("#{pull}")).join(", ")
}

fn comparison(config: &ConfigResults) -> String {
    match config.compared().count() {
        0 => " with no published result to compare".to_owned(),
        count => format!(" against {}, at {}", against(config), counted(count, "point")),
    }
}

fn of_config(config: &ConfigResults, verdict: &Verdict) -> Markup {
    html! {
        @for (scenario, points) in config.curves() {
            @let curve = |name: String, side: fn(&PointResult) -> Option<Metrics>| -> Curve {
                (name, points.iter().filter_map(|point| Some((point.label.as_str(), side(point)?))).collect())
            };
            (frontiers(scenario, &[
                curve("this sweep".to_owned(), |point| point.measured),
                curve(format!("published by {}", against(config)), |point| point.published),
            ]))
            (table(&points))
        }
        p.meta {
            span { a href=(config_address(&verdict.repository, &config.config)) { "History of this config" } }
            span { (external_link(&format!("{}/actions/runs/{}", verdict.repository_url, config.run), html! { "Run " (config.run) })) }
        }
    }
}

/// Each result is a dot, and a line joins those on the frontier.
pub fn frontiers(scenario: &str, curves: &[Curve]) -> Markup {
    let series = |(name, results): &Curve| {
        let dot = |(label, metrics): &(&str, Metrics)| {
            let (latency, throughput) = metrics.position()?;
            Some((
                (latency, throughput),
                format!("{name}, {label}: {} tokens/s, {} s", number(throughput), number(latency)),
            ))
        };
        let line = frontier(results.iter().map(|(_, metrics)| metrics));
        Series { name: name.clone(), line, dots: results.iter().filter_map(dot).collect() }
    };
    let series = curves.iter().map(series).collect_vec();
    let shown = series.iter().rposition(|own| !own.dots.is_empty()).map_or(0, |last| last + 1);
    let dots = || series.iter().flat_map(|own| &own.dots).map(|(at, _)| *at);
    let statistic = if scenario == "agentic" { "p90" } else { "median" };
    let x = Axis::holding(&format!("End-to-end latency in seconds ({statistic})"), dots().map(|at| at.0));
    let y = Axis::holding(THROUGHPUT, dots().map(|at| at.1));
    html! { @if shown > 0 { (chart(&format!("Frontier, {scenario}"), &x, &y, &series[..shown])) } }
}

pub fn table(points: &[&PointResult]) -> Markup {
    let cell = |point: &PointResult, metric: Metric| {
        let value = point.measured.or(point.published).and_then(|metrics| metric.of(&metrics));
        let tone = |ratio: f64| match (ratio > 1.0) == metric.is_better_when_higher() {
            _ if (ratio - 1.0).abs() < 0.02 => "na",
            true => "pass",
            false => "fail",
        };
        html! { td {
            @if let Some(value) = value { (number(value)) }
            @if let Some(ratio) = point.ratio(metric) { " " span.delta.(tone(ratio)) { (change(ratio)) } }
        } }
    };
    html! {
        div.scrolls.framed tabindex="0" { table.numbers {
            thead { tr {
                @for heading in ["Point", "Tokens/s per GPU", "Tokens/s per user", "Latency, s", "First token, s"] {
                    th scope="col" { (heading) }
                }
            } }
            tbody { @for point in points { tr.muted[point.measured.is_none()] {
                th scope="row" {
                    (point.label)
                    @if point.removed { " (removed)" } @else if point.measured.is_none() { " (not in this sweep)" }
                }
                @for metric in Metric::ALL { (cell(point, metric)) }
            } } }
        } }
    }
}

pub fn number(value: f64) -> String {
    let decimals = [100.0, 10.0, 1.0].iter().filter(|bound| value.abs() < **bound).count();
    format!("{value:.decimals$}")
}
