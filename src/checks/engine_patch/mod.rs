//! Check 9: the pinned image runs as it was shipped.

#[cfg(test)]
mod loading_tests;
#[cfg(test)]
mod properties;
#[cfg(test)]
mod tests;
mod waiver;

use self::waiver::Waiver;
use super::{CheckContext, Finding, Level, Outcome, code};
use crate::analysis::ClassifiedEffect;
use crate::launch::effects::{Action, Effect, Unknown};
use crate::syntax::paths::file_name;
use crate::syntax::text::counted;
use crate::syntax::{Location, Problem};

pub fn check(context: &CheckContext) -> Outcome {
    let analysis = &context.analysis;
    let waiver = Waiver::of(context);
    let mut findings: Vec<_> =
        analysis.effects.iter().filter_map(|classified| judge(classified, &waiver, context)).collect();
    findings.extend(unreadable(context));

    let scope = match (analysis.launches.len(), analysis.additions.files) {
        (0, 0) if findings.is_empty() => return Outcome::na("no launch, helper or launcher is affected"),
        (0, files) => format!("in {}", counted(files, "changed file")),
        (launches, _) => format!("to {}{}", counted(launches, "launch"), context.of_models()),
    };
    let is_unresolved = |classified: &ClassifiedEffect| {
        let effect = &classified.effect;
        classified.is_added
            && !effect.uncalled
            && effect.is_unverified()
            && effect.action != Action::Unverified(Unknown::Machine)
    };
    let caveat =
        if analysis.effects.iter().any(is_unresolved) { ", apart from what Check 23 could not verify" } else { "" };
    Outcome::pass(format!("no engine patch is added {scope}{caveat}")).with(findings)
}

fn judge(
    ClassifiedEffect { effect, is_added, .. }: &ClassifiedEffect,
    waiver: &Waiver,
    context: &CheckContext,
) -> Option<Finding> {
    // A call that the pull request makes is what to fix, not the older helper behind it.
    let own = effect.lines().find(|at| context.is_changed(&at.path)).unwrap_or(&effect.at);
    let what = describe(effect, own)?;
    let finding = match effect.level {
        _ if !is_added => Finding::note(format!("already on main: {what}")),
        _ if effect.uncalled => Finding::note(format!("in a function that nothing calls: {what}")),
        Level::Note => Finding::note(what),
        Level::Warn | Level::Pending => {
            Finding::warn(format!("{what}; a person should check that the engine stays as shipped"))
        }
        Level::Fail if effect.action == Action::RunsOpaqueCode => {
            Finding::fail(what).fix("Commit the code as plain text, so that it can be reviewed.")
        }
        Level::Fail => waiver.rule_on(&what),
    };
    Some([own].into_iter().chain(effect.lines().filter(|at| *at != own)).take(2).fold(finding, Finding::at))
}

/// `None` for the effects that other checks report.
fn describe(effect: &Effect, at: &Location) -> Option<String> {
    let (file, subject) = (code(file_name(&at.path)), code(&effect.subject));
    let detail = if effect.detail.is_empty() { String::new() } else { format!(" ({})", code(&effect.detail)) };
    Some(match effect.action {
        Action::Edit => format!("{file} edits {subject}{detail}"),
        Action::Install => format!("{file} installs {subject} on top of the image{detail}"),
        Action::Uninstall => format!("{file} removes the image's {subject}"),
        Action::Mount => format!("{file} mounts over {subject}{detail}"),
        Action::Shadow => format!("{file} puts another {subject} on `PYTHONPATH`{detail}"),
        Action::MonkeyPatch => format!("{file} monkey-patches {subject}{detail}"),
        Action::PatchFile => format!("{file} is a patch to {subject}{detail}"),
        Action::Expose => format!("{file} gives files of {subject} to a program that may change them{detail}"),
        Action::LoadsCode if effect.detail.is_empty() => format!("{file} makes the server load {subject}"),
        Action::LoadsCode => format!("{file} makes the server load {subject} through {}", code(&effect.detail)),
        Action::RunsOpaqueCode => format!("{file} gives downloaded or encoded code to {subject}{detail}"),
        Action::RunsStockScript => format!("{file} runs {subject}, a setup script that comes with srt-slurm"),
        Action::RewritesResult | Action::Unverified(_) | Action::Setting(_) => return None,
    })
}

/// Code that cannot be read could hold anything. It fails if the pull request made it so.
fn unreadable(context: &CheckContext) -> Vec<Finding> {
    let analysis = &context.analysis;
    let is_old = |problem: &Problem| {
        let mut before = analysis.launches_before.iter().flat_map(|launch| &launch.problems);
        before.any(|old| (&old.at.path, &old.message) == (&problem.at.path, &problem.message))
    };
    let is_changed = |path: &str| context.is_changed(path);
    let of_launches = analysis.launches.iter().flat_map(|launch| {
        let is_touched = launch.source.as_deref().is_some_and(is_changed);
        launch
            .problems
            .iter()
            .map(move |problem| (problem, (is_touched || is_changed(&problem.at.path)) && !is_old(problem)))
    });
    let added = analysis.problems.iter().chain(&analysis.additions.problems).map(|problem| (problem, true));
    let finding = |(problem, is_added)| match is_added {
        true => Finding::unreadable(Level::Fail, problem)
            .fix("Fix the syntax or simplify the script. Files that cannot be parsed fail this check"),
        false => Finding::unreadable(Level::Warn, problem),
    };
    added.chain(of_launches).map(finding).collect()
}
