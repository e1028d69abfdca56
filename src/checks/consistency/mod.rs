//! Check 18: what runs agrees with the row, which labels the published result.

mod labels;
mod pins;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use itertools::Itertools;
use serde::Deserialize;

use super::{CheckContext, Finding, Level, Outcome, code, code_list};
use crate::analysis::Analysis;
use crate::launch::{Launch, Mismatch, Role, Scenario};
use crate::policy::{Pattern, Policy, rule_data};
use crate::syntax::text::counted;

static RULES: LazyLock<ConsistencyRules> = LazyLock::new(|| rule_data(include_str!("../../../checks/consistency.yml")));

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct ConsistencyRules {
    offloading: Vec<String>,
    revisions: Vec<String>,
    pinned: Pattern,
}

pub fn check(context: &CheckContext) -> Outcome {
    let (analysis, policy) = (&*context.analysis, &*context.policy);
    let compared = analysis.launches.iter().filter(|launch| !launch.servers.is_empty());
    let outcome = match compared.map(|launch| launch.target.concurrencies.len()).sum() {
        0 => Outcome::na("no affected config runs a script or recipe that can be read"),
        points => Outcome::pass(format!(
            "what runs agrees with the row at {}{}",
            counted(points, "point"),
            context.of_models()
        )),
    };
    let before =
        if policy.scope.inherited_mismatches { Vec::new() } else { findings(&analysis.at_merge_base(), policy) };
    outcome
        .with(analysis.problems.iter().map(|problem| Finding::unreadable(Level::Fail, problem)))
        .with(findings(analysis, policy).into_iter().map(|finding| finding.unless_among(&before)))
}

fn findings(analysis: &Analysis, policy: &Policy) -> Vec<Finding> {
    let of_launch = |launch| {
        let (entry, row) = analysis.entry_of(launch).zip(analysis.row_of(launch))?;
        let labels = labels::findings(launch, entry, row, analysis);
        Some(
            mismatches(launch, policy)
                .into_iter()
                .chain(labels)
                .chain(short_context(launch))
                .chain(pins::findings(launch, entry)),
        )
    };
    analysis.launches.iter().filter_map(of_launch).flatten().collect()
}

fn short_context(launch: &Launch) -> Option<Finding> {
    let Scenario::FixedLength { isl, osl } = launch.target.scenario else { return None };
    launch.servers.iter().find_map(|server| {
        let needed = if server.role == Role::Prefill { isl } else { isl.saturating_add(osl) };
        let (context, _) = super::workload::context_length(server).filter(|(_, tokens)| *tokens < needed)?;
        let message = format!("{} has {}, but its requests need {needed} tokens", code(launch.name()), code(context));
        Some(Finding::fail(message).at(&context.at).fix("Give the server room for the input and the output."))
    })
}

fn is_recipe(path: &str) -> bool {
    path.ends_with(".yaml") || path.ends_with(".yml")
}

fn mismatches(launch: &Launch, policy: &Policy) -> Vec<Finding> {
    let name = code(launch.name());
    // Check 23 reports a recipe that is in the orchestrator's own repository.
    let is_external =
        |mismatch: &&Mismatch| matches!(mismatch, Mismatch::NoFile(_)) && policy.srt_recipes.may_be_external;
    let own = launch.mismatches.iter().filter(|mismatch| !is_external(mismatch));
    let mut findings = own.map(|mismatch| describe(&name, mismatch, launch)).collect_vec();
    let broken = launch.problems.iter().filter(|problem| is_recipe(&problem.at.path));
    findings.extend(broken.map(|problem| Finding::unreadable(Level::Fail, problem)));
    let is_unexplained = launch.mismatches.is_empty() && launch.problems.is_empty();
    if let Some(problem) =
        launch.unresolved.as_ref().filter(|_| is_unexplained && launch.source.as_deref().is_none_or(is_recipe))
    {
        let level = if launch.source.is_none() && policy.scripts.deletion_retires { Level::Fail } else { Level::Warn };
        let message = format!("{name} cannot be compared with what it runs: {}", code(&problem.message));
        findings.push(
            Finding::new(level, message).at(&problem.at).fix("Add its script, or name a recipe that has a role."),
        );
    }
    findings
}

fn describe(name: &str, mismatch: &Mismatch, launch: &Launch) -> Finding {
    let source = if launch.source.as_deref().is_none_or(is_recipe) { "recipe" } else { "script" };
    match mismatch {
        Mismatch::NoRunner(label) => {
            Finding::fail(format!("{name} names the runner {}, which is not listed", code(label.text())))
                .at(&label.at)
                .fix("Correct the label, or list its runners.")
        }
        Mismatch::NoFile(named) => {
            Finding::fail(format!("{name} names the recipe {}, which does not exist", code(named.text())))
                .at(&named.at)
                .fix("Add the file, or correct `srt-recipe` and `srt-recipe-dir`.")
        }
        Mismatch::NoVariant { named, why } => {
            Finding::fail(format!("{name} names {}, which selects nothing: {}", code(named.text()), code(&why.message)))
                .at(&named.at)
                .at(&why.at)
                .fix("Correct the selector or the recipe's block.")
        }
        Mismatch::Served { named, concurrency, by } => {
            let point =
                concurrency.map_or_else(|| "a multi-node row".to_owned(), |number| format!("concurrency {number}"));
            let (found, fix) = match by.len() {
                0 => (
                    "no variant".to_owned(),
                    "Add a variant with this `CONC` and `KV_OFFLOADING`, or remove the point.",
                ),
                count => (
                    format!("{count} variants ({})", code_list(by)),
                    "Select one in the row, or label each with its own `CONC`.",
                ),
            };
            Finding::fail(format!("{name} has {found} in {} for {point}, and needs exactly one", code(named.text())))
                .at(&named.at)
                .fix(fix)
        }
        Mismatch::WorkerSize { given, needed, row } => Finding::fail(format!(
            "{name} has {}, but a worker with its parallel sizes takes {}",
            code(given),
            counted(*needed as usize, "GPU")
        ))
        .at(&given.at)
        .at(row)
        .fix("Give each worker tp × pp × pcp GPUs: that number divides the throughput."),
        Mismatch::TooFewNodes { nodes, available, needed, row } => Finding::fail(format!(
            "the workers of {name} need {needed} GPUs, but with {} they have {available}",
            code(nodes)
        ))
        .at(&nodes.at)
        .at(row)
        .fix("Correct the nodes in the recipe, or the workers in the row."),
        Mismatch::Differs { master, recipe } => Finding::fail(format!(
            "{name} has {} in the master config, but {} in its {source}",
            code(master),
            code(recipe)
        ))
        .at(&master.at)
        .at(&recipe.at)
        .fix("Make them agree: results are labelled, and divided among GPUs, by the master config."),
    }
}
