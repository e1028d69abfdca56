//! Check 24: the run's results beside those last published, and as a witness to what ran.

mod matching;
mod measured;
#[cfg(test)]
mod tests;
mod witness;

use itertools::Itertools;

use super::sweep::{NO_BENCHMARK, judged, with_run};
use super::{CheckContext, Finding, Outcome, code, code_list};
use crate::facts::sweep::Published;
use crate::launch::config::Entry;
use crate::syntax::text::counted;
use matching::match_rows;
use witness::{Witness, short_evals};

pub use measured::{ConfigResults, EvalResult, Metric, PointResult, change, frontier};

const MAX_EXAMPLES: usize = 3;

/// The swept configs for which the judged run has a result.
pub fn measure(context: &CheckContext) -> Vec<ConfigResults> {
    let Ok(sweep) = judged(context) else { return Vec::new() };
    let all = match_rows(context, sweep).into_iter().map(|matched| matched.results(context, sweep));
    all.filter(|config| !config.evals.is_empty() || config.points.iter().any(|it| it.measured.is_some())).collect()
}

pub fn check(context: &CheckContext) -> Outcome {
    let sweep = match judged(context) {
        Ok(sweep) => sweep,
        Err(_) if !context.analysis.affects_benchmarks() => return Outcome::na(NO_BENCHMARK),
        Err(_) => return Outcome::na("no sweep has finished"),
    };
    let (mut results, mut findings) = (Vec::new(), Vec::new());
    for matched in &match_rows(context, sweep) {
        let (entry, own) = (&matched.affected.entry, matched.results(context, sweep));
        let link = |finding: Finding| {
            let url = |pull| format!("{}/pull/{pull}", context.facts.repository_url);
            own.against.iter().fold(finding, |finding, pull| finding.link(format!("#{pull}"), url(pull)))
        };
        findings.extend(differences(context, entry, &own).into_iter().map(link));
        findings.extend(Witness { context, sweep, matched }.findings());
        results.push(own);
    }
    findings.extend(short_evals(context, sweep, &results));

    let compared = results.iter().flat_map(ConfigResults::compared).collect_vec();
    let (limits, gaps) = (&context.policy.results, gaps(context, &results));
    let outcome = match compared.len() {
        0 => Outcome::na(gaps.first().map_or("no point has a published result to compare with", String::as_str)),
        count => Outcome::pass(format!(
            "{} compared with {}: none is over {:.0}% worse, or more than {} times as good",
            counted(count, "point"),
            pulls(results.iter().flat_map(|config| &config.against)),
            limits.max_loss * 100.0,
            limits.max_gain,
        )),
    };
    let findings = findings.into_iter().map(|finding| with_run(finding, &context.facts, sweep.id));
    outcome.with(findings).with(gaps.into_iter().map(Finding::note))
}

fn differences(context: &CheckContext, entry: &Entry, results: &ConfigResults) -> Vec<Finding> {
    let (limits, key, against) = (&context.policy.results, code(&entry.key), pulls(&results.against));
    // Rounding must not turn exactly 10% into more.
    let is_worse = |metric: Metric, ratio: f64| {
        (if metric.is_better_when_higher() { 1.0 - ratio } else { ratio - 1.0 }) > limits.max_loss + 1e-9
    };
    let is_too_good = |metric: Metric, ratio: f64| {
        (if metric.is_better_when_higher() { ratio } else { ratio.recip() }) > limits.max_gain + 1e-9
    };
    let worse = outliers(results, is_worse).map(|(count, examples)| {
        let limit = limits.max_loss * 100.0;
        Finding::warn(format!("{key} is over {limit:.0}% worse than in {against} at {count}: {examples}"))
            .fix("check that the loss is intended")
    });
    let better = outliers(results, is_too_good).map(|(count, examples)| {
        let limit = limits.max_gain;
        Finding::warn(format!("{key} is more than {limit} times as good as in {against} at {count}: {examples}"))
            .fix("check that the change explains the gain, and that the same work was measured")
    });
    let lost = lost_frontier_points(results);
    let removed = (!lost.is_empty()).then(|| {
        let (count, labels) = (counted(lost.len(), "point"), code_list(lost));
        Finding::warn(format!("{key} drops {count} that {against} published on the frontier: {labels}"))
            .fix("check that the published curve should lose them")
    });
    [worse, better, removed].into_iter().flatten().map(|finding| finding.at(&entry.at)).collect()
}

/// How many points are outliers, and the largest change of each metric.
fn outliers(results: &ConfigResults, is_outlier: impl Fn(Metric, f64) -> bool) -> Option<(String, String)> {
    let ratio = |point: &PointResult, metric| point.ratio(metric).filter(|ratio| is_outlier(metric, *ratio));
    let count = results.compared().filter(|point| Metric::ALL.iter().any(|it| ratio(point, *it).is_some())).count();
    let example = |metric: Metric| {
        let ratios = results.compared().filter_map(|point| Some((point, ratio(point, metric)?)));
        let (point, ratio) = ratios.max_by(|left, right| left.1.ln().abs().total_cmp(&right.1.ln().abs()))?;
        Some(format!("{} {} ({})", metric.name(), change(ratio), code(full_label(point))))
    };
    let examples = Metric::ALL.into_iter().filter_map(example).take(MAX_EXAMPLES).join(", ");
    (count > 0).then(|| (format!("{count} of {}", counted(results.compared().count(), "point")), examples))
}

fn lost_frontier_points(results: &ConfigResults) -> Vec<String> {
    let mut lost = Vec::new();
    for (_, points) in results.curves() {
        let best = frontier(points.iter().filter_map(|point| point.published.as_ref()));
        let was_best =
            |point: &PointResult| point.published.and_then(|it| it.position()).is_some_and(|it| best.contains(&it));
        lost.extend(points.into_iter().filter(|point| point.removed && was_best(point)).map(full_label));
    }
    lost
}

/// Why published results are lacking, where the changelog says that there were some.
fn gaps(context: &CheckContext, results: &[ConfigResults]) -> Vec<String> {
    let baselines = &context.facts.sweeps.baselines;
    let wanted = results.iter().filter_map(|own| baselines.configs.get(&own.config)).flatten().unique();
    let reasons = wanted.filter_map(|pull| match baselines.pulls.get(pull) {
        Some(Published::Run(_) | Published::NotMerged) => None,
        Some(Published::Expired) => Some(("have expired", pull)),
        Some(Published::NoRun) => Some(("are in no run that GitHub still has", pull)),
        Some(Published::Unavailable) => Some(("could not be fetched", pull)),
        None => Some(("were not read, because the configs have too many different baselines", pull)),
    });
    let gaps = reasons.into_group_map().into_iter().sorted();
    let gaps = gaps.map(|(reason, numbers)| format!("the published results of {} {reason}", pulls(numbers)));
    gaps.chain(baselines.is_unknown.then(|| "the published results could not be fetched".to_owned())).collect()
}

fn full_label(point: &PointResult) -> String {
    format!("{} {}", point.scenario, point.label)
}

fn pulls<'a>(numbers: impl IntoIterator<Item = &'a u64>) -> String {
    let all = numbers.into_iter().unique().map(|pull| format!("#{pull}")).collect_vec();
    let more = all.len().checked_sub(MAX_EXAMPLES + 1).map(|more| format!(" and {} more", more + 1));
    all.iter().take(MAX_EXAMPLES).join(", ") + &more.unwrap_or_default()
}
