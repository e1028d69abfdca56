//! Check 2: the evals of the judged run meet their thresholds, on the image that would merge.

mod scores;
#[cfg(test)]
mod tests;

use itertools::Itertools;

use super::sweep::{advice, evaluated_entries, judged, with_run};
use super::{CheckContext, Finding, Level, Outcome, Status, code, code_list};
use crate::facts::sweep::{JobKind, Results, Sweep};
use crate::syntax::text::counted;
pub(super) use scores::Identity;
use scores::Scored;

pub use scores::{Score, beside_threshold, scores};

const NOT_SCHEDULED: &str = "the sweep schedules no evals for these configs";

pub fn check(context: &CheckContext) -> Outcome {
    let (facts, analysis, settings) = (&context.facts, &context.analysis, &context.policy.evals);
    let evaluated =
        evaluated_entries(context).into_iter().map(|affected| Identity::of_entry(&affected.entry)).collect_vec();
    let is_required = !evaluated.is_empty() || analysis.entries.is_empty();
    let ran_evals = facts.sweeps.judged.iter().any(|sweep| sweep.has(JobKind::Eval));
    let (sweep, thresholds) = match (judged(context), &analysis.documents.thresholds) {
        (Err(outcome), _) if outcome.status == Status::Na => return outcome,
        _ if !is_required && !ran_evals => return Outcome::na(NOT_SCHEDULED),
        (_, None) => return Outcome::na("the default branch sets no thresholds"),
        (Err(outcome), _) => return outcome,
        (_, Some(Err(problem))) => return Finding::unreadable(Level::Fail, problem).into(),
        (Ok(sweep), Some(Ok(thresholds))) => (sweep, thresholds),
    };
    let linked = |finding: Finding| with_run(finding, facts, sweep.id);
    let all = match rows(context, &sweep.evals, &settings.results.artifact, sweep.id) {
        Ok(rows) => rows,
        Err(finding) => return Outcome::from(linked(finding)).with(other_images(context, sweep)),
    };
    let entries = analysis.entries.iter().map(|affected| Identity::of_entry(&affected.entry));
    let affected = entries
        .chain(analysis.launches.iter().map(|launch| Identity::of_target(&launch.target)))
        .unique()
        .collect_vec();
    let scored = all.iter().map(|row| Scored::new(row, &affected, thresholds, &context.policy));
    let scored =
        scored.filter(|it| affected.is_empty() || affected.iter().any(|own| it.stated.has_model_of(own))).collect_vec();
    if scored.is_empty() && !is_required {
        return Outcome::na(NOT_SCHEDULED);
    }

    let unscored = evaluated.iter().filter(|entry| !scored.iter().any(|it| it.stated.matches(entry))).collect_vec();
    let absent = (scored.is_empty() || !unscored.is_empty()).then(|| {
        let models = if unscored.is_empty() { "the affected models".to_owned() } else { code_list(unscored) };
        Finding::fail(format!("run {} has no eval score for {models}", sweep.id)).fix(advice::new_sweep(context))
    });
    let low = scored.iter().filter_map(shortfall);
    let weak = Level::of(settings.below_sibling).map(|level| below_siblings(&scored, level)).unwrap_or_default();
    Outcome::pass(report(&scored))
        .with(other_images(context, sweep))
        .with(absent.into_iter().chain(low).chain(weak).map(linked))
}

/// The rows of an artifact, or the failure that says why there are none.
pub fn rows<'a, Row>(
    context: &CheckContext,
    results: &'a Results<Row>,
    artifact: &str,
    run: u64,
) -> Result<&'a [Row], Finding> {
    let why = match results {
        Results::Rows(rows) if !rows.is_empty() => return Ok(rows),
        Results::Rows(_) => "is empty".to_owned(),
        Results::Missing => "is missing".to_owned(),
        Results::Expired => "has expired".to_owned(),
        Results::Unreadable(cause) => format!("is unreadable: {}", code(cause)),
    };
    Err(Finding::fail(format!("the {} artifact of run {run} {why}", code(artifact))).fix(advice::new_sweep(context)))
}

fn shortfall(scored: &Scored) -> Option<Finding> {
    let Scored { row, threshold, .. } = *scored;
    let (point, task) = (code(scored.label()), code(&row.task));
    let message = match scored.lowest() {
        _ if row.infrastructure_success == Some(false) => format!("the {task} eval of {point} did not finish"),
        None => format!("{point} has a null score on {task}"),
        Some(score) if score < threshold => {
            let score = beside_threshold(score, threshold, 4);
            format!("{point} scored {score} on {task}, below the threshold of {threshold}")
        }
        Some(_) if row.score > Some(1.0) => format!("{point} has a score on {task} that is not between 0 and 1"),
        Some(_) => return None,
    };
    Some(Finding::fail(message).fix("find the cause in the eval job's log, then sweep again"))
}

/// A threshold of 0 marks a task whose score is not meant to be compared.
fn below_siblings(scored: &[Scored], level: Level) -> Vec<Finding> {
    let comparable = || {
        let known = scored.iter().filter(|it| it.threshold > 0.0 && it.identity.has_model());
        known.filter_map(|it| Some(((&it.identity, &it.row.task), (it, it.row.score?))))
    };
    let best = comparable().into_grouping_map().max_by(|_, left, right| left.1.total_cmp(&right.1));
    let compare = |(family, (own, score)): (_, (&Scored, f64))| {
        let (best, best_score) = best.get(&family)?;
        let margin = 2.0 * own.standard_error()?.hypot(best.standard_error()?);
        (best_score - score > margin).then(|| {
            let (point, task, sibling) = (code(own.label()), code(&own.row.task), code(best.label()));
            let message = format!(
                "{point} scored {score:.4} on {task}, more than two standard errors ({margin:.4}) below the {best_score:.4} of {sibling}"
            );
            Finding::new(level, message).fix("find what costs this configuration accuracy, then sweep again")
        })
    };
    comparable().filter_map(compare).collect()
}

fn other_images<'a>(context: &'a CheckContext, sweep: &'a Sweep) -> impl Iterator<Item = Finding> + 'a {
    context.analysis.entries.iter().map(|affected| &affected.entry).filter_map(|entry| {
        let message = match sweep.other_images.get(&entry.key)? {
            Some(swept) => {
                format!("the evals of {} ran on {}, not on {}", code(&entry.key), code(swept), code(&entry.image))
            }
            None => format!("{} did not exist when the evals ran", code(&entry.key)),
        };
        Some(Finding::fail(message).at(entry.line_of("image")).fix(advice::new_sweep(context)))
    })
}

fn report(scored: &[Scored]) -> String {
    let tasks = scored.iter().map(|it| &it.row.task).unique().take(4);
    let mut parts = tasks.map(|task| {
        let of_task = || scored.iter().filter(|it| it.row.task == *task);
        let range = |values: Vec<f64>, digits: usize| match values.into_iter().minmax().into_option() {
            Some((low, high)) if low < high => format!("{low:.digits$} to {high:.digits$}"),
            one => one.map_or("unknown".to_owned(), |(value, _)| format!("{value:.digits$}")),
        };
        format!(
            "{} {} against {} ({}, n = {})",
            code(task),
            range(of_task().filter_map(|it| it.row.score).collect(), 4),
            range(of_task().map(|it| it.threshold).collect(), 2),
            counted(of_task().count(), "result"),
            range(of_task().filter_map(|it| it.row.n_eff).collect(), 0),
        )
    });
    parts.join("; ")
}
