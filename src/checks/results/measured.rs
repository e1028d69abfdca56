//! What a sweep measured for each config, beside what was last published. It is stored with the verdict.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::facts::sweep::Metrics;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ConfigResults {
    pub config: String,
    pub run: u64,
    /// The pull requests whose published results it is compared with, newest first.
    pub against: Vec<u64>,
    pub points: Vec<PointResult>,
    pub evals: Vec<EvalResult>,
    pub published_evals: Vec<EvalResult>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PointResult {
    /// Such as `TP8/EP8 mtp c64`.
    pub label: String,
    /// `agentic`, or the lengths, such as `8k1k`.
    pub scenario: String,
    pub concurrency: Option<u64>,
    /// `None` for a point that this sweep did not measure.
    pub measured: Option<Metrics>,
    pub published: Option<Metrics>,
    /// Whether the pull request takes the point out of the config.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub removed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EvalResult {
    pub task: String,
    pub concurrency: Option<u64>,
    pub score: Option<f64>,
    pub standard_error: Option<f64>,
    pub samples: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    Throughput,
    Interactivity,
    Latency,
    TimeToFirstToken,
}

impl Metric {
    pub const ALL: [Self; 4] = [Self::Throughput, Self::Interactivity, Self::Latency, Self::TimeToFirstToken];

    pub fn name(self) -> &'static str {
        match self {
            Self::Throughput => "throughput per GPU",
            Self::Interactivity => "interactivity",
            Self::Latency => "end-to-end latency",
            Self::TimeToFirstToken => "time to first token",
        }
    }

    pub fn is_better_when_higher(self) -> bool {
        matches!(self, Self::Throughput | Self::Interactivity)
    }

    pub fn of(self, metrics: &Metrics) -> Option<f64> {
        match self {
            Self::Throughput => metrics.throughput_per_gpu,
            Self::Interactivity => metrics.interactivity,
            Self::Latency => metrics.latency,
            Self::TimeToFirstToken => metrics.time_to_first_token,
        }
    }
}

impl PointResult {
    /// The measured value over the published one.
    pub fn ratio(&self, metric: Metric) -> Option<f64> {
        let published = metric.of(self.published.as_ref()?).filter(|value| *value > 0.0)?;
        Some(metric.of(self.measured.as_ref()?)? / published)
    }

    pub fn is_compared(&self) -> bool {
        Metric::ALL.iter().any(|metric| self.ratio(*metric).is_some())
    }
}

impl ConfigResults {
    pub fn compared(&self) -> impl Iterator<Item = &PointResult> {
        self.points.iter().filter(|point| point.is_compared())
    }

    /// The points of each scenario.
    pub fn curves(&self) -> impl Iterator<Item = (&str, Vec<&PointResult>)> {
        let scenarios = self.points.iter().map(|point| point.scenario.as_str()).unique();
        scenarios.map(|scenario| (scenario, self.points.iter().filter(|point| point.scenario == scenario).collect()))
    }
}

/// The distinct pairs of latency and throughput that no other beats in both, the quickest first.
pub fn frontier<'a>(results: impl IntoIterator<Item = &'a Metrics>) -> Vec<(f64, f64)> {
    let points = results.into_iter().filter_map(Metrics::position);
    let quickest_first = points.sorted_by(|left, right| left.0.total_cmp(&right.0).then(right.1.total_cmp(&left.1)));
    quickest_first.coalesce(|best, next| if next.1 > best.1 { Err((best, next)) } else { Ok(best) }).collect()
}

/// A ratio as a change, such as `+25.0%` or `×10.0`.
pub fn change(ratio: f64) -> String {
    match (ratio - 1.0) * 100.0 {
        percent if percent.abs() < 0.05 => "0.0%".to_owned(),
        percent if percent >= 200.0 => format!("×{ratio:.1}"),
        percent => format!("{percent:+.1}%"),
    }
}
