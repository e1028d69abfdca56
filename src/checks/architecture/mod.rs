//! Check 7: the model computes all that it was built to compute.

#[cfg(test)]
mod tests;

use super::{CheckContext, Finding, Level, Outcome, code, code_list};
use crate::analysis::ClassifiedEffect;
use crate::launch::effects::{self, Action, Concern, Effect};
use crate::launch::flags::{self, Removal};
use crate::launch::{Launch, Server};
use crate::syntax::text::counted;

const REMOVE: &str = "Remove the setting: a benchmark must run the model as it was published.";

pub fn check(context: &CheckContext) -> Outcome {
    let analysis = &context.analysis;
    let classified = &analysis.effects;
    let mut findings: Vec<_> = classified.iter().filter_map(|classified| judge(classified, context)).collect();
    findings.extend(analysis.launches.iter().flat_map(|launch| quantized_by_image(launch, context)));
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
        (launches, _) => counted(launches, "launch") + &context.of_models(),
    };
    Outcome::pass(format!("nothing that removes computation is added to {scope}")).with(findings)
}

fn judge(
    ClassifiedEffect { effect, is_added, launch, .. }: &ClassifiedEffect,
    context: &CheckContext,
) -> Option<Finding> {
    let Action::Setting(concern) = effect.action else { return None };
    let model = model_of(effect, *launch, context);
    let (mut level, mut fix, mut is_added) = (effect.level, REMOVE.to_owned(), *is_added);
    let consequence = match concern {
        Concern::LossyReduce if !context.policy.scope.quantised_all_reduce => return None,
        Concern::LossyReduce => match model.filter(|model| needs_exact_reduce(model, context)) {
            Some(model) => {
                (level, fix) = (Level::Fail, "Set it to `NONE`.".to_owned());
                is_added |= launch.is_some();
                format!("quantises the all-reduce, which must be exact for {}", code(model))
            }
            None => "quantises the all-reduce; check that an eval covers it".to_owned(),
        },
        Concern::Removal(Removal::ResizesModel) => {
            let key = effects::size_key(&effect.subject);
            match model.and_then(|model| context.policy.published_sizes.get(model)?.get(key)) {
                Some(size) if effect.detail.parse() == Ok(*size) => return None,
                Some(size) => format!("resizes the model, which has {size}"),
                None => {
                    let entry =
                        code(format!("published-sizes: {{{}: {{{key}: <size>}}}}", model.unwrap_or("<model prefix>")));
                    fix = format!(
                        "Remove it. If it is the model's own size, first add {entry} to the policy on the default branch."
                    );
                    "overrides a size of the model, and the policy's `published-sizes` does not have it".to_owned()
                }
            }
        }
        Concern::Removal(Removal::SkipsIndexer) => "skips the attention indexer on some layers".to_owned(),
        Concern::Removal(Removal::SimulatesRouting) => "replaces the model's own choice of experts".to_owned(),
        Concern::Removal(Removal::DummyWeights) => "serves random weights in place of the model's".to_owned(),
        Concern::Removal(Removal::DropsContext) => "lets attention skip or drop part of the context".to_owned(),
        Concern::Removal(Removal::MaySkipWork) => {
            "may skip part of the model's work; check that the checkpoint is made for it".to_owned()
        }
        Concern::DenseAttention => "puts dense attention in place of the model's sparse one".to_owned(),
        Concern::UnknownOverride | Concern::Removal(Removal::OverridesConfig) => {
            "overrides the model's config in a way that the rules do not know".to_owned()
        }
    };
    let message = format!("{} {consequence}", code(format!("{}={}", effect.subject, effect.detail)));
    let finding = match level {
        _ if !is_added => Finding::note(format!("already on main: {message}")),
        _ if effect.uncalled => Finding::note(format!("in a function that nothing calls: {message}")),
        Level::Fail => Finding::fail(message).fix(fix),
        _ => Finding::warn(message),
    };
    Some(finding.at(&effect.at))
}

/// The model prefix of the launch that has the effect, or else of one whose own script or recipe has it.
fn model_of<'a>(effect: &Effect, launch: Option<usize>, context: &'a CheckContext) -> Option<&'a str> {
    let launches = &context.analysis.launches;
    let by_file = || launches.iter().find(|launch| launch.source.as_deref() == Some(&effect.at.path));
    Some(&launch.and_then(|index| launches.get(index)).or_else(by_file)?.target.model_prefix)
}

fn needs_exact_reduce(model: &str, context: &CheckContext) -> bool {
    context.policy.scope.quantised_all_reduce && context.policy.exact_reduce_models.iter().any(|exact| exact == model)
}

/// SGLang's ROCm images switch the quantised all-reduce on by themselves.
fn quantized_by_image(launch: &Launch, context: &CheckContext) -> Vec<Finding> {
    let model = &launch.target.model_prefix;
    if !needs_exact_reduce(model, context) || !crate::recipe::is_amd(&launch.target.hardware) {
        return Vec::new();
    }
    let exported =
        launch.servers.iter().flat_map(|server| flags::image_defaults(server.engine).map(move |it| (server, it)));
    let left = exported.filter(|(server, (name, _))| server.env.get(name).or(launch.launcher_env.get(name)).is_none());
    let finding = |(server, (name, value)): (&Server, _)| {
        let message = format!(
            "{} keeps the image's `{name}={value}`, but the all-reduce must be exact for {}",
            code(launch.name()),
            code(model)
        );
        Finding::fail(message).at(&server.at).fix(format!("Set `{name}` to `NONE` in every role."))
    };
    left.map(finding).collect()
}
