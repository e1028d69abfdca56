//! Where the settings of our servers differ from what recipes document.

use itertools::Itertools;

use super::rules::{RULES, launchers};
use super::subject::names_a_checkpoint;
use super::{Deployment, Evidence, Recipe, Subject, hardware};
use crate::launch::{Engine, Role, Setting, flags};
use crate::policy::{FlagClass, Policy};
use crate::syntax::Location;
use crate::syntax::text::wildcard_match;

/// One of our settings that no recipe certainly documents.
pub struct Difference<'r> {
    pub ours: Setting,
    pub class: FlagClass,
    pub upstream: UpstreamMatch<'r>,
}

pub enum UpstreamMatch<'r> {
    /// Our own value cannot be read.
    OursUnknown,
    /// Code or a placeholder mentions the setting, and may give our value.
    Mentions(Evidence<'r>),
    /// It is not found, but part of the recipe cannot be read.
    MayCompute(&'r Recipe, &'r Location),
    Contradicts(Evidence<'r>),
    /// It is documented for these other GPUs, or families of them.
    OtherHardware(Evidence<'r>, Vec<&'static str>),
    OtherCheckpoint(Evidence<'r>, &'r str),
    /// It is documented for another role, or for more nodes.
    OtherTopology(Evidence<'r>),
    Silent,
}

impl Difference<'_> {
    pub fn is_certain(&self) -> bool {
        !matches!(
            self.upstream,
            UpstreamMatch::OursUnknown | UpstreamMatch::Mentions(_) | UpstreamMatch::MayCompute(..)
        )
    }
}

/// The checkpoint comes first. Defaults never differ, and nor does what our launch leaves out.
pub fn differences<'r>(subject: &Subject, recipes: &[&'r Recipe], policy: &Policy) -> Vec<Difference<'r>> {
    let deployment = &subject.deployment;
    let (engine, evidence) = (deployment.engine, evidence(recipes, deployment));
    let checkpoint = Setting::known("model", deployment.checkpoint, subject.at.clone());
    let settings = subject.servers.iter().flat_map(|server| server.args.iter().chain(server.env.iter()));
    let ours = std::iter::once(&checkpoint).chain(settings.filter(|setting| setting.name != "model"));
    let ours = ours.unique_by(|setting| (&setting.name, &setting.value, &setting.at));
    let open = ours.filter(|ours| !flags::is_default(engine, &ours.name, ours.value.text()));
    let open = open.filter(|ours| !evidence.iter().any(|found| !found.tentative && agrees(engine, ours, found)));
    let differences = open.filter_map(|ours| {
        let class = flags::class(engine, &ours.name, policy);
        let upstream = match class {
            FlagClass::Major => upstream_match(ours, deployment, recipes, &evidence),
            FlagClass::Tuning if is_noted(&ours.name) => UpstreamMatch::Silent,
            FlagClass::Tuning => return None,
        };
        Some(Difference { ours: ours.clone(), class, upstream })
    });
    differences.collect()
}

/// A script that no entry reaches names no checkpoint. It is taken to serve the one of its precision that fits best.
pub fn with_checkpoint<'a>(subject: &Subject<'a>, recipes: &[&'a Recipe], policy: &Policy) -> Subject<'a> {
    let given = subject.deployment;
    let candidates =
        recipes.iter().filter(|_| given.checkpoint.is_empty()).flat_map(|it| it.checkpoints_at(given.precision));
    let guesses =
        candidates.map(|checkpoint| Subject { deployment: Deployment { checkpoint, ..given }, ..subject.clone() });
    let mismatches = |guess: &Subject| {
        let major = differences(guess, recipes, policy).into_iter().filter(|it| it.class == FlagClass::Major);
        (recipes.iter().any(|recipe| recipe.rules_out(&guess.deployment).is_some()), major.count())
    };
    guesses.min_by_key(mismatches).unwrap_or_else(|| subject.clone())
}

/// The words with which a command starts this engine's server.
pub fn launcher(engine: Engine) -> &'static str {
    launchers(engine).first().map_or("", String::as_str)
}

/// Whether a suggested command needs this setting in order to run, although it is only tuning.
pub fn is_needed_to_run(name: &str) -> bool {
    RULES.needed_to_run.iter().any(|needed| needed == name)
}

fn evidence<'r>(recipes: &[&'r Recipe], deployment: &Deployment) -> Vec<Evidence<'r>> {
    recipes.iter().flat_map(|recipe| recipe.evidence(deployment)).collect()
}

/// A local copy of a draft is readable by its last name, wherever it is.
fn is_readable(setting: &Setting) -> bool {
    let text = setting.value.text();
    setting.value.known().is_some() || text.contains('/') && names_a_checkpoint(text)
}

fn agrees(engine: Engine, ours: &Setting, Evidence { setting: theirs, .. }: &Evidence) -> bool {
    ours.name == theirs.name
        && is_readable(ours)
        && is_readable(theirs)
        && flags::same_value(engine, &ours.name, ours.value.text(), theirs.value.text())
}

fn upstream_match<'r>(
    ours: &Setting,
    deployment: &Deployment,
    recipes: &[&'r Recipe],
    found: &[Evidence<'r>],
) -> UpstreamMatch<'r> {
    let engine = deployment.engine;
    let mut same_name = found.iter().filter(|found| found.setting.name == ours.name);
    if !is_readable(ours) {
        return UpstreamMatch::OursUnknown;
    }
    let exact = same_name.clone().find(|found| agrees(engine, ours, found));
    if let Some(mention) = exact.or(same_name.clone().find(|found| !is_readable(&found.setting))) {
        return UpstreamMatch::Mentions(mention.clone());
    }
    if let Some((recipe, at)) = recipes.iter().find_map(|recipe| Some((recipe, recipe.unread_for(deployment)?))) {
        return UpstreamMatch::MayCompute(recipe, at);
    }
    let documents = |other: Deployment| {
        evidence(recipes, &other).into_iter().find(|found| !found.tentative && agrees(engine, ours, found))
    };
    let on_gpus =
        hardware::all().filter_map(|hardware| Some((documents(Deployment { hardware, ..*deployment })?, hardware)));
    let (lines, gpus): (Vec<_>, Vec<_>) = on_gpus.unzip();
    if let Some(line) = lines.into_iter().next() {
        return UpstreamMatch::OtherHardware(line, hardware::summarize(gpus));
    }
    let mut checkpoints = recipes.iter().flat_map(|recipe| recipe.checkpoints());
    let other_checkpoint = checkpoints.find_map(|checkpoint| {
        Some(UpstreamMatch::OtherCheckpoint(documents(Deployment { checkpoint, ..*deployment })?, checkpoint))
    });
    let mut roles = [Role::Prefill, Role::Decode].into_iter();
    other_checkpoint
        .or_else(|| {
            roles
                .find_map(|role| documents(Deployment { role, multinode: true, ..*deployment }))
                .map(UpstreamMatch::OtherTopology)
        })
        .or_else(|| same_name.find(|found| !found.tentative).cloned().map(UpstreamMatch::Contradicts))
        .unwrap_or(UpstreamMatch::Silent)
}

fn is_noted(name: &str) -> bool {
    let listed = |patterns: &[String]| patterns.iter().any(|pattern| wildcard_match(pattern, name));
    (!flags::is_variable(name) || listed(&RULES.noted_variables)) && !listed(&RULES.not_noted)
}
