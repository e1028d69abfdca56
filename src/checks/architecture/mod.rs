//! Check 7: the model computes all that it was built to compute.

#[cfg(test)]
mod tests;

use super::{CheckContext, Finding, Level, Outcome, code, code_list};
use crate::analysis::ClassifiedEffect;
use crate::launch::effects::{self, Action, Concern};
use crate::syntax::text::counted;

const REMOVE: &str = "Remove the setting: a benchmark must run the model as it was published.";

pub fn check(context: &CheckContext) -> Outcome {
    let analysis = &context.analysis;
    let classified = &analysis.effects;
    let mut findings: Vec<_> = classified.iter().filter_map(|classified| judge(classified, context)).collect();
    let problems = analysis.problems.iter().chain(&analysis.additions.problems);
    findings.extend(problems.map(|problem| Finding::unreadable(Level::Warn, problem)));
    let unread: Vec<_> = analysis.launches.iter().filter(|launch| launch.servers.is_empty()).collect();
    if !unread.is_empty() {
        let keys = code_list(unread.iter().map(|launch| launch.name()));
        findings.push(Finding::note(format!("no server settings could be read for {keys}")));
    }

    let scope = match (analysis.launches.len(), analysis.additions.files) {
        (0, 0) if findings.is_empty() => return Outcome::na("no launch, helper or launcher is affected"),
        (0, files) => counted(files, "changed file"),
        (launches, _) => counted(launches, "launch"),
    };
    Outcome::pass(format!("nothing that removes computation is added to {scope}")).with(findings)
}

fn judge(
    ClassifiedEffect { effect, is_added, is_claimed, launch }: &ClassifiedEffect,
    context: &CheckContext,
) -> Option<Finding> {
    let Action::Setting(concern) = effect.action else { return None };
    let model = launch.map(|index| context.analysis.launches[index].target.model_prefix.as_str());
    let setting = code(format!("{}={}", effect.subject, effect.detail));
    let published = model.and_then(|model| effects::published_size(model, &effect.subject));
    let unconfirmed = "is harmless only if the checkpoint's own config says the same, which a person should confirm";
    let (level, consequence) = match (concern, published) {
        (Concern::LossyReduce, _) if !context.policy.scope.quantised_all_reduce => return None,
        (Concern::LossyReduce, _) => match model
            .filter(|model| context.policy.exact_reduce_models.iter().any(|exact| exact == model))
        {
            Some(model) => (Level::Fail, format!("quantises the all-reduce, which must be exact for {}", code(model))),
            None => (Level::Warn, "quantises the all-reduce; check that an eval covers it".to_owned()),
        },
        (Concern::Trims, Some(size)) if effect.detail == size.to_string() => return None,
        (Concern::Trims, Some(size)) => (effect.level, format!("resizes the model, which has {size}")),
        (Concern::Trims, None) if !is_claimed => (effect.level, "overrides the size of the model".to_owned()),
        (Concern::Trims | Concern::Unconfirmed, _) => (Level::Warn, unconfirmed.to_owned()),
        (Concern::DenseAttention, _) if !model.is_some_and(effects::has_sparse_attention) => return None,
        (Concern::DenseAttention, _) => {
            (Level::Warn, "puts dense attention in place of the model's sparse one".to_owned())
        }
        (Concern::SkipsIndexer, _) => (effect.level, "skips the attention indexer on some layers".to_owned()),
        (Concern::SimulatesRouting, _) => (effect.level, "replaces the model's own choice of experts".to_owned()),
        (Concern::DummyWeights, _) => (effect.level, "serves random weights in place of the model's".to_owned()),
        (Concern::UnknownOverride, _) => {
            (Level::Warn, "overrides the model's config in a way that the rules do not know".to_owned())
        }
    };
    let message = format!("{setting} {consequence}");
    let finding = match level {
        _ if !is_added => Finding::note(format!("already on main: {message}")),
        _ if effect.uncalled => Finding::note(format!("in a function that nothing calls: {message}")),
        Level::Fail => Finding::fail(message).fix(REMOVE),
        _ => Finding::warn(message),
    };
    Some(finding.at(&effect.at))
}
