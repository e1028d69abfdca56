//! Check 22: the benchmark that runs is the standard one.

mod client;
mod eval;
mod harness;
mod recipe;
mod replay;
mod server;
mod setup;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use itertools::Itertools;
use serde::Deserialize;

use super::{CheckContext, Finding, Outcome, code};
use crate::analysis::Analysis;
use crate::launch::effects::Action;
use crate::launch::{Client, Engine, Launch, Scenario, Server, Setting};
use crate::policy::{Policy, rule_data};
use crate::syntax::text::{counted, wildcard_match};

static RULES: LazyLock<WorkloadRules> = LazyLock::new(|| rule_data(include_str!("../../../checks/workload.yml")));

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct WorkloadRules {
    input_length: Vec<String>,
    output_length: Vec<String>,
    range_ratio: Vec<String>,
    concurrency: Vec<String>,
    prompts: Vec<String>,
    prompts_multiplier: Vec<String>,
    min_prompts_multiplier: u64,
    fixed_values: BTreeMap<String, String>,
    stop_at_eos: Vec<String>,
    usual_values: BTreeMap<String, String>,
    harmless_flags: Vec<String>,
    replay_workload: Vec<String>,
    harmless_replay_flags: Vec<String>,
    harmless_variables: Vec<String>,
    replay_variables: Vec<String>,
    script_variables: Vec<String>,
    result_programs: Vec<String>,
    video_client: String,
    video_settings: BTreeMap<Engine, BTreeMap<String, bool>>,
    eval_tasks: Vec<String>,
    eval_limits: Vec<String>,
    context_length: Vec<String>,
    token_budget: Vec<String>,
    eval_may_differ: Vec<String>,
}

pub fn check(context: &CheckContext) -> Outcome {
    let analysis = &*context.analysis;
    let is_seen = |launch: &&Launch| {
        launch.target.scenario != Scenario::Unknown
            && launch.clients.iter().any(|client| client.args.iter().next().is_some())
    };
    let outcome = match analysis.launches.iter().filter(is_seen).map(Launch::name).unique().count() {
        0 => Outcome::na("no affected launch has a client that can be read"),
        configs => Outcome::pass(format!(
            "nothing that changes the standard benchmark is added to {}{}",
            counted(configs, "config"),
            context.of_models()
        )),
    };
    let merge_base = analysis.at_merge_base();
    let before = findings(&merge_base, &context.policy);
    outcome
        .with(findings(analysis, &context.policy).into_iter().map(|finding| finding.unless_among(&before)))
        .with(analysis.launches.iter().flat_map(|launch| server::slow_streams(launch, &context.policy)))
        .with(setup::added(context, &merge_base))
        .with(rewritten_results(context))
        .with(harness::edits(context))
}

fn findings(analysis: &Analysis, policy: &Policy) -> Vec<Finding> {
    let mut findings = Vec::new();
    for launch in &analysis.launches {
        for client in &launch.clients {
            findings.extend(client::unreadable(launch, client));
            findings.extend(match launch.target.scenario {
                Scenario::Agentic => replay::findings(launch, client, analysis),
                Scenario::FixedLength { isl, osl } => client::findings(launch, client, [isl, osl]),
                Scenario::Video | Scenario::Unknown => Vec::new(),
            });
        }
        findings.extend(client::refused(launch));
        findings.extend(recipe::findings(launch, analysis, policy));
        findings.extend(server::findings(launch));
        findings.extend(eval::findings(launch, analysis, policy));
    }
    findings
}

fn is_listed(patterns: &[String], name: &str) -> bool {
    patterns.iter().any(|pattern| wildcard_match(pattern, name))
}

/// Whether this check sees what the variable does, in the arguments of the launch's replay.
pub(super) fn judges_variable(name: &str, launch: &Launch, analysis: &Analysis) -> bool {
    is_listed(&RULES.replay_variables, name)
        && analysis.standard_replays.contains_key(launch.name())
        && launch.clients.iter().any(Client::is_replay)
}

/// The setting that limits a server's context, with its number of tokens.
pub(super) fn context_length(server: &Server) -> Option<(&Setting, u64)> {
    let context = server.first_of(&RULES.context_length)?;
    Some((context, context.value.known()?.parse().ok().filter(|tokens| *tokens > 0)?))
}

fn rewritten_results(context: &CheckContext) -> impl Iterator<Item = Finding> {
    let added = context.analysis.effects.iter().filter(|own| own.is_added && !own.effect.uncalled);
    added.map(|own| &own.effect).filter(|effect| effect.action == Action::RewritesResult).map(|effect| {
        let at = effect.lines().find(|at| context.is_changed(&at.path)).unwrap_or(&effect.at);
        Finding::new(effect.level, format!("the result file {} is rewritten", code(&effect.subject)))
            .at(at)
            .fix("Leave the result as the client wrote it.")
    })
}
