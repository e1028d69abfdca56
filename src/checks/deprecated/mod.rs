//! Check 11: nothing affected uses a model, scenario or pairing that `MODELS.md` has retired.

#[cfg(test)]
mod tests;

use itertools::Itertools;

use super::{CheckContext, Finding, Level, Outcome, code, code_list};
use crate::analysis::documents::models::{ModelsPage, Retirement};
use crate::analysis::documents::phrases::TOKENS_PER_K;
use crate::launch::{Launch, Scenario, Target};
use crate::syntax::blocks::Text;

/// An affected row of a search space, or a changed script that no entry reaches.
struct Benchmark {
    target: Target,
    is_speculative: bool,
}

pub fn check(context: &CheckContext) -> Outcome {
    let (path, documents) = (&context.policy.paths.models, &context.analysis.documents);
    if !context.exists_on_main(path) {
        return Outcome::na(format!("the default branch has no {}", code(path)));
    }
    let benchmarks = benchmarks(context);
    let unreadable = context.analysis.problems.iter().map(|problem| Finding::unreadable(Level::Warn, problem));
    if benchmarks.is_empty() {
        return Outcome::na("no config is added or changed").with(unreadable);
    }
    let page = match &documents.models {
        Some(Ok(page)) => page,
        Some(Err(problem)) => return Finding::unreadable(Level::Warn, problem).into(),
        None => &ModelsPage::default(),
    };
    if page.models.is_empty() && page.retirements.is_empty() {
        let message = format!("{} has no table with the columns `Prefix` and `Active scenarios`", code(path));
        return Finding::warn(message).fix("look up the affected models by hand, or set `paths.models`").into();
    }
    // A new model's row may come with its first config. That lifts no retirement, as those are read from main alone.
    let judge = Judge { context, page, proposed: documents.proposed_models.as_ref() };
    let pairings = code_list(benchmarks.iter().map(|benchmark| pairing(&benchmark.target)));
    let findings = benchmarks.iter().filter_map(|benchmark| judge.finding(benchmark));
    Outcome::pass(format!("{} has not retired {pairings}", code(path))).with(findings.chain(unreadable))
}

fn benchmarks(context: &CheckContext) -> Vec<Benchmark> {
    let launches = &context.analysis.launches;
    let speculating = launches.iter().filter(|launch| launch.is_speculative()).map(|launch| &launch.target.at).counts();
    let entries = context.analysis.entries.iter().map(|affected| &affected.entry);
    let rows = entries.flat_map(|entry| entry.rows.iter().map(move |row| (entry, row))).map(|(entry, row)| Benchmark {
        target: entry.target(row),
        is_speculative: row.spec_decoding() != "none" || speculating.contains_key(&row.at),
    });
    let script = |launch: &Launch| Benchmark { target: launch.target.clone(), is_speculative: launch.is_speculative() };
    rows.chain(launches.iter().filter(|launch| launch.target.key.is_none()).map(script)).collect()
}

struct Judge<'a> {
    context: &'a CheckContext,
    page: &'a ModelsPage,
    proposed: Option<&'a ModelsPage>,
}

impl Judge<'_> {
    fn finding(&self, benchmark: &Benchmark) -> Option<Finding> {
        let target = &benchmark.target;
        let covering = self.page.retirements.iter().filter(|retirement| covers(retirement, benchmark));
        let (due, coming): (Vec<_>, Vec<_>) =
            covering.partition(|retirement| retirement.from.is_none_or(|from| from <= self.context.facts.date));
        let uses = format!("{} runs {}", code(target.key.as_deref().unwrap_or(&target.at.path)), code(pairing(target)));
        let (finding, quote) = if let Some(retired) = earliest_certain(&due) {
            // A script that no entry reaches is not benchmarked.
            let level = if target.key.is_some() { Level::Fail } else { Level::Warn };
            let fix = "remove these points, or have the retirement lifted on the default branch first";
            (Finding::new(level, format!("{uses}, which is retired")).fix(fix), &retired.quote)
        } else if let Some(ending) = earliest_certain(&coming) {
            (Finding::note(format!("{uses}, which will be retired")), &ending.quote)
        } else if let Some(unsure) = due.first() {
            let fix = "read the qualifier, and decide whether it covers this config";
            (Finding::warn(format!("{uses}, which may be retired")).fix(fix), &unsure.quote)
        } else {
            return target.key.as_ref().and_then(|_| self.unlisted(target, &uses));
        };
        Some(self.quoting(finding, quote).at(&target.at))
    }

    /// A benchmark that the matrix calls neither active nor deprecated.
    fn unlisted(&self, target: &Target, uses: &str) -> Option<Finding> {
        let is_listed = |page: &ModelsPage| {
            page.model(&target.model_prefix).is_some_and(|model| {
                let precisions = model.precisions();
                let has_precision = precisions.is_empty() || precisions.contains(&target.precision.to_lowercase());
                (target.scenario == Scenario::Unknown || model.lists(target.scenario)) && has_precision
            })
        };
        if self.page.models.is_empty() || is_listed(self.page) || self.proposed.is_some_and(is_listed) {
            return None;
        }
        let path = code(&self.context.policy.paths.models);
        let finding = match self.page.model(&target.model_prefix) {
            None => Finding::warn(format!("{uses}, but {path} has no row for {}", code(&target.model_prefix))),
            Some(model) => {
                self.quoting(Finding::warn(format!("{uses}, which is not among the active scenarios")), &model.active)
            }
        };
        Some(finding.fix(format!("list it as active in {path}, if it is")).at(&target.at))
    }

    fn quoting(&self, finding: Finding, quote: &Text) -> Finding {
        let path = &self.context.policy.paths.models;
        let message = format!("{}: {} says {}", finding.message, code(path), code(quote.text.replace('`', "")));
        let url = format!("{}?plain=1#L{}", self.context.facts.url_on_main(path), quote.line);
        Finding { message, ..finding }.link("the row or notice", url)
    }
}

/// A dated statement says more than an undated one, and the earliest is the notice that the others follow.
fn earliest_certain<'a>(retirements: &[&'a Retirement]) -> Option<&'a Retirement> {
    let certain = retirements.iter().copied().filter(|retirement| retirement.certain);
    certain.min_by_key(|retirement| (retirement.from.is_none(), retirement.from))
}

fn covers(Retirement { prefixes, scope, .. }: &Retirement, Benchmark { target, is_speculative }: &Benchmark) -> bool {
    (prefixes.is_empty() || prefixes.iter().any(|prefix| prefix.eq_ignore_ascii_case(&target.model_prefix)))
        && (scope.scenarios.is_empty() || scope.has_scenario(target.scenario))
        && (scope.precisions.is_empty() || scope.precisions.contains(&target.precision.to_lowercase()))
        && !(scope.non_speculative && *is_speculative)
}

/// `heron fp8 8k1k`.
fn pairing(target: &Target) -> String {
    format!("{} {} {}", target.model_prefix, target.precision, scenario_name(target.scenario))
}

/// `agentic`, `8k1k`, or `fixed-length` where no row gives the lengths.
pub(super) fn scenario_name(scenario: Scenario) -> String {
    let short = |tokens: u64| match tokens % TOKENS_PER_K {
        0 => format!("{}k", tokens / TOKENS_PER_K),
        _ => format!("({tokens})"),
    };
    match scenario {
        Scenario::Agentic => "agentic".to_owned(),
        Scenario::Video => "video".to_owned(),
        Scenario::Unknown => "unknown scenario".to_owned(),
        Scenario::FixedLength { isl: 0, .. } => "fixed-length".to_owned(),
        Scenario::FixedLength { isl, osl } => short(isl) + &short(osl),
    }
}
