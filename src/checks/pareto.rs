//! Check 17: each curve has enough points on its throughput-latency frontier to be drawn as a curve.

use itertools::Itertools;

use super::evals::rows;
use super::results::frontier;
use super::sweep::{judged, scenario_of, scheduled_points, swept_entries};
use super::{CheckContext, Finding, Outcome, code};
use crate::facts::sweep::BenchmarkRow;
use crate::launch::Scenario;
use crate::launch::config::{Entry, SearchSpaceRow, hardware_of};
use crate::syntax::text::counted;

/// Topology and KV offload do not split a curve.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Curve {
    identity: [String; 4],
    scenario: Scenario,
    /// Empty for agentic curves, which mix methods.
    speculation: String,
}

pub fn check(context: &CheckContext) -> Outcome {
    let sweep = match judged(context) {
        Ok(sweep) => sweep,
        Err(outcome) => return outcome,
    };
    let rows_of = |affected| {
        scheduled_points(context, affected).into_iter().map(|(row, _)| row).filter(|row| row.scenario.is_text())
    };
    if swept_entries(context).into_iter().flat_map(rows_of).next().is_none() {
        return Outcome::na("no curve is affected");
    }
    let results = match rows(context, &sweep.benchmarks, &context.policy.sweep.results.artifact, sweep.id) {
        Ok(results) => results,
        Err(finding) => return finding.fix("count the frontier points on the run's page").into(),
    };
    let of_entry = |entry: &Entry, row: &SearchSpaceRow| {
        Curve::new(
            [&entry.model_prefix, &entry.precision, &entry.hardware, &entry.framework],
            row.scenario,
            row.spec_decoding(),
        )
    };
    let scheduled = swept_entries(context)
        .into_iter()
        .flat_map(|affected| rows_of(affected).map(|row| (of_entry(&affected.entry, row), &row.at)));
    let counts = scheduled
        .unique_by(|(curve, _)| curve.clone())
        .map(|(curve, at)| (curve.frontier(results), curve, at))
        .collect_vec();
    let Some(least) = counts.iter().map(|(count, ..)| count).min() else { return Outcome::na("no curve is affected") };
    let min_points = context.policy.pareto.min_points;
    let thin = counts.iter().filter(|(count, ..)| *count < min_points).map(|(count, curve, at)| {
        Finding::fail(format!(
            "the curve {} has {}, fewer than {min_points}",
            code(curve.name()),
            counted(*count, "frontier point")
        ))
        .at(at)
        .fix("add points that trade latency for throughput, or ask a core maintainer to accept the curve")
    });
    Outcome::pass(format!("{} with at least {least} frontier points", counted(counts.len(), "curve"))).with(thin)
}

impl Curve {
    fn new(identity: [&String; 4], scenario: Scenario, speculation: &str) -> Self {
        let speculation = if scenario == Scenario::Agentic { "" } else { speculation };
        Self { identity: identity.map(|part| part.to_lowercase()), scenario, speculation: speculation.to_owned() }
    }

    fn of_result(row: &BenchmarkRow) -> Self {
        let scenario = scenario_of(row);
        let identity = [&row.infmax_model_prefix, &row.precision, &hardware_of(&row.hw.to_lowercase()), &row.framework];
        Self::new(identity, scenario, row.spec_decoding.as_deref().unwrap_or("none"))
    }

    /// How many distinct results no other beats in both latency and throughput.
    fn frontier(&self, results: &[BenchmarkRow]) -> usize {
        let own = results.iter().filter(|row| Self::of_result(row) == *self).map(BenchmarkRow::metrics).collect_vec();
        frontier(&own).len()
    }

    fn name(&self) -> String {
        let scenario = match self.scenario {
            Scenario::FixedLength { isl, osl } => format!("{isl}/{osl}"),
            _ => "agentic".to_owned(),
        };
        self.identity
            .iter()
            .chain([&scenario, &self.speculation])
            .filter(|part| !matches!(part.as_str(), "" | "none"))
            .join(" ")
    }
}
