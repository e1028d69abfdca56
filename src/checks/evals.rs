//! Check 2: the evals of the judged run meet their thresholds, on the image that would merge.

use itertools::Itertools;
use serde::Serialize;

use super::sweep::{evaluated_entries, judged};
use super::{CheckContext, Finding, Level, Outcome, Status, code, code_list};
use crate::analysis::documents::Thresholds;
use crate::facts::Facts;
use crate::facts::sweep::{EvalRow, JobKind, Results, Sweep};
use crate::launch::config::hardware_of;
use crate::policy::Policy;
use crate::syntax::text::counted;

/// One result beside its threshold, for the verdict's page.
#[derive(Clone, Debug, Serialize)]
pub struct Score {
    pub label: String,
    pub task: String,
    pub score: Option<f64>,
    pub error: Option<f64>,
    pub threshold: f64,
}

pub fn check(context: &CheckContext) -> Outcome {
    let (facts, evaluated) = (&context.facts, evaluated_entries(context));
    let ran_evals = facts.sweeps.judged.iter().any(|sweep| sweep.ran(JobKind::Eval).next().is_some());
    let is_expected = ran_evals || !evaluated.is_empty() || context.analysis.entries.is_empty();
    let (sweep, thresholds) = match (judged(context), context.analysis.documents.thresholds.clone()) {
        (Err(outcome), _) if outcome.status == Status::Na => return outcome,
        _ if !is_expected => return Outcome::na("the sweep schedules no evals for these configs"),
        (_, None) => return Outcome::na("the default branch sets no thresholds"),
        (Err(outcome), _) => return outcome,
        (_, Some(Err(problem))) => return Finding::unreadable(Level::Fail, &problem).into(),
        (Ok(sweep), Some(Ok(thresholds))) => (sweep, thresholds),
    };
    let linked = |finding: Finding| finding.link(format!("run {}", sweep.id), facts.run_url(sweep.id));
    let all = match rows(&sweep.evals, &context.policy.evals.results.artifact, sweep.id) {
        Ok(rows) => rows,
        Err(finding) => return Outcome::from(linked(finding)).with(other_images(context, sweep)),
    };
    let launches = &context.analysis.launches;
    let is_affected = |row: &&EvalRow| {
        launches.is_empty() || launches.iter().any(|launch| launch.target.model_prefix == row.model_prefix)
    };
    let rows = all.iter().filter(is_affected).collect_vec();

    let unscored = evaluated.iter().map(|affected| &affected.entry.model_prefix);
    let unscored = unscored.filter(|prefix| rows.iter().all(|row| row.model_prefix != **prefix)).collect_vec();
    let absent = (rows.is_empty() || !unscored.is_empty()).then(|| {
        let models = if unscored.is_empty() { "the affected models".to_owned() } else { code_list(unscored) };
        Finding::fail(format!("run {} has no eval score for {models}", sweep.id))
            .fix("run a full sweep, evals included")
    });
    let low = rows.iter().filter_map(|row| shortfall(row, threshold(&thresholds, row, &context.policy)));
    let weak = rows.iter().filter_map(|row| behind_sibling(row, &rows, Level::of(context.policy.evals.below_sibling)?));
    Outcome::pass(report(&rows, &thresholds, &context.policy))
        .with(other_images(context, sweep))
        .with(absent.into_iter().chain(low).chain(weak).map(linked))
}

pub fn scores(facts: &Facts, thresholds: &Thresholds, policy: &Policy) -> Vec<Score> {
    let Some(Sweep { evals: Results::Rows(rows), .. }) = &facts.sweeps.judged else {
        return Vec::new();
    };
    let score = |row: &EvalRow| Score {
        label: label(row),
        task: row.task.clone(),
        score: lowest(row),
        error: standard_error(row),
        threshold: threshold(thresholds, row, policy),
    };
    rows.iter().map(score).collect()
}

/// The rows of an artifact, or the failure that says why there are none.
pub fn rows<'a, Row>(results: &'a Results<Row>, artifact: &str, run: u64) -> Result<&'a [Row], Finding> {
    let why = match results {
        Results::Rows(rows) if !rows.is_empty() => return Ok(rows),
        Results::Rows(_) => "is empty".to_owned(),
        Results::Missing => "is missing".to_owned(),
        Results::Expired => "has expired".to_owned(),
        Results::Unreadable(cause) => format!("is unreadable: {}", code(cause)),
    };
    Err(Finding::fail(format!("the {} artifact of run {run} {why}", code(artifact))).fix("sweep again"))
}

fn threshold(thresholds: &Thresholds, row: &EvalRow, policy: &Policy) -> f64 {
    thresholds.get(&row.model_prefix, &row.task).unwrap_or(policy.evals.default_threshold)
}

/// Every exact-match metric must meet the threshold.
fn lowest(row: &EvalRow) -> Option<f64> {
    [row.em_strict, row.em_flexible].into_iter().flatten().chain([row.score?]).reduce(f64::min)
}

fn standard_error(row: &EvalRow) -> Option<f64> {
    let binomial = || Some((row.score? * (1.0 - row.score?) / row.n_eff.filter(|n| *n > 0.0)?).sqrt());
    row.score_se.filter(|error| *error > 0.0).or_else(binomial)
}

fn label(row: &EvalRow) -> String {
    let sizes = [row.tp.map(|tp| format!("TP{tp}")), row.conc.map(|concurrency| format!("c{concurrency}"))];
    let names =
        [&row.model_prefix, &row.precision, &hardware_of(&row.hw.to_lowercase()), &row.framework].map(String::clone);
    names.into_iter().chain(sizes.into_iter().flatten()).join(" ")
}

fn shortfall(row: &EvalRow, threshold: f64) -> Option<Finding> {
    let (point, task) = (code(label(row)), code(&row.task));
    let message = match lowest(row) {
        _ if row.infrastructure_success == Some(false) => format!("the {task} eval of {point} did not run to its end"),
        None => format!("{point} has a null score on {task}"),
        Some(score) if score < threshold => {
            format!("{point} scored {score:.4} on {task}, below the threshold of {threshold}")
        }
        Some(_) if row.score > Some(1.0) => format!("{point} has a score on {task} that is not between 0 and 1"),
        Some(_) => return None,
    };
    Some(Finding::fail(message).fix("find the cause in the eval job's log, then sweep again"))
}

fn behind_sibling(row: &EvalRow, rows: &[&EvalRow], level: Level) -> Option<Finding> {
    let family = |row: &EvalRow| {
        [&row.model_prefix, &row.task, &row.precision, &row.framework, &hardware_of(&row.hw.to_lowercase())]
            .map(String::clone)
    };
    let (own, score) = (family(row), row.score?);
    let siblings = rows.iter().filter(|other| family(other) == own).filter_map(|other| Some((other, other.score?)));
    let (best, best_score) = siblings.max_by(|left, right| left.1.total_cmp(&right.1))?;
    let margin = 2.0 * standard_error(row)?.hypot(standard_error(best)?);
    (best_score - score > margin).then(|| {
        Finding::new(level, format!(
            "{} scored {score:.4} on {}, more than two standard errors ({margin:.4}) below the {best_score:.4} of {}",
            code(label(row)),
            code(&row.task),
            code(label(best)),
        ))
        .fix("find what costs this configuration accuracy, then sweep again")
    })
}

fn other_images<'a>(context: &'a CheckContext, sweep: &'a Sweep) -> impl Iterator<Item = Finding> + 'a {
    context.analysis.entries.iter().map(|affected| &affected.entry).filter_map(|entry| {
        let message = match sweep.other_images.get(&entry.key)? {
            Some(swept) => {
                format!("the evals of {} ran on {}, not on {}", code(&entry.key), code(swept), code(&entry.image))
            }
            None => format!("{} did not exist when the evals ran", code(&entry.key)),
        };
        Some(Finding::fail(message).at(entry.line_of("image")).fix("sweep again"))
    })
}

fn report(rows: &[&EvalRow], thresholds: &Thresholds, policy: &Policy) -> String {
    let tasks = rows.iter().map(|row| &row.task).unique().take(4);
    let mut parts = tasks.map(|task| {
        let of_task = || rows.iter().filter(|row| row.task == *task);
        let range = |values: Vec<f64>, digits: usize| match values.into_iter().minmax().into_option() {
            Some((low, high)) if low < high => format!("{low:.digits$} to {high:.digits$}"),
            one => one.map_or("unknown".to_owned(), |(value, _)| format!("{value:.digits$}")),
        };
        format!(
            "{} {} against {} ({}, n = {})",
            code(task),
            range(of_task().filter_map(|row| row.score).collect(), 4),
            range(of_task().map(|row| threshold(thresholds, row, policy)).collect(), 2),
            counted(of_task().count(), "result"),
            range(of_task().filter_map(|row| row.n_eff).collect(), 0),
        )
    });
    parts.join("; ")
}
