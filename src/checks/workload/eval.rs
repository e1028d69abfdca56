//! Evals run in full, on a server with the benchmark's settings.

use super::{RULES, is_listed};
use crate::analysis::Analysis;
use crate::checks::{Finding, Level, code};
use crate::launch::flags::{self, Class, Removal};
use crate::launch::{EvalDifference, EvalRun, Launch, Scenario, Setting};
use crate::policy::Policy;

pub fn findings(launch: &Launch, analysis: &Analysis, policy: &Policy) -> Vec<Finding> {
    let Some(eval) = &launch.eval else { return Vec::new() };
    let name = code(launch.name());
    let mut findings = Vec::new();
    let has_lane =
        launch.target.scenario != Scenario::Agentic || analysis.documents.has_eval_lane(&policy.evals.agentic_lane);
    let lacks_client = eval.clients.is_empty() && !launch.target.multinode && has_lane;
    if let Some(client) = launch.clients.first().filter(|_| lacks_client) {
        let finding = Finding::warn(format!("the eval job of {name} starts no eval client"));
        findings.push(finding.at(&client.at).fix("Call the library's eval when `RUN_EVAL` is true."));
    }
    for client in &eval.clients {
        // The library names its tasks. A name from anywhere else is the submitter's own.
        let task = RULES.eval_tasks.iter().find_map(|flag| client.args.get(flag));
        if let Some((task, at)) =
            task.and_then(|task| Some((task, task.value_at.as_ref()?))).filter(|(task, at)| at.path != task.at.path)
        {
            let finding =
                Finding::warn(format!("the eval of {name} runs a task of its own choice, {}", code(&task.value)));
            findings.push(finding.at(at).fix("Run the library's task, or confirm that this one is as strict."));
        }
        for limit in RULES.eval_limits.iter().filter_map(|flag| client.args.get(flag)) {
            let level = if limit.value.known().is_some() { Level::Fail } else { Level::Warn };
            let finding = Finding::new(level, format!("the eval of {name} leaves samples out, with {}", code(limit)));
            findings.push(finding.at(limit.value_line()).at(&client.at).fix("Run the eval in full."));
        }
    }
    let is_new_config = analysis.launches_before.iter().all(|old| old.name() != launch.name());
    let differences = eval.differences.iter().filter(|own| !may_differ(own) && !follows_context(own, eval));
    let differences = differences.filter(|own| !(is_new_config && is_for_check_7(own)));
    findings.extend(differences.map(|own| describe(&name, own)));
    findings
}

fn may_differ(difference: &EvalDifference) -> bool {
    let is_acceptance =
        |setting| matches!(flags::classify(difference.engine, setting), Some(Class::ChangesAcceptance(_)));
    is_listed(&RULES.eval_may_differ, &difference.name) || difference.settings().any(is_acceptance)
}

/// Check 7 says whether a new config adds what its benchmark removes, or only runs through code that main has.
fn is_for_check_7(difference: &EvalDifference) -> bool {
    let class = difference.in_benchmark.as_ref().and_then(|setting| flags::classify(difference.engine, setting));
    let is_certain = |removal| matches!(removal, Removal::SimulatesRouting | Removal::SkipsIndexer);
    matches!(class, Some(Class::RemovesComputation(removal)) if is_certain(removal))
}

/// A batch's token budget is often set to the context length, so that a whole prompt fits.
fn follows_context(difference: &EvalDifference, eval: &EvalRun) -> bool {
    let value = |own: &EvalDifference| own.in_eval.as_ref().map(|setting| setting.value.clone());
    let mut contexts = eval.differences.iter().filter(|own| is_listed(&RULES.context_length, &own.name));
    is_listed(&RULES.token_budget, &difference.name) && contexts.any(|own| value(own) == value(difference))
}

fn describe(config: &str, difference: &EvalDifference) -> Finding {
    let EvalDifference { engine, name, in_eval, in_benchmark, .. } = difference;
    let settings = || difference.settings();
    // Tuning may or may not change the answers.
    let changes_answers = |setting: &Setting| {
        flags::classify(*engine, setting).is_some_and(|class| !matches!(class, Class::Tuning | Class::Unclear))
    };
    let is_certain =
        (name == "model" || settings().any(changes_answers)) && settings().all(|own| own.value.known().is_some());
    let [eval, benchmark] =
        [in_eval, in_benchmark].map(|own| own.as_ref().map_or("unset".to_owned(), |own| code(&own.value)));
    let message = format!("{config} has {} {eval} in its eval, but {benchmark} in its benchmark", code(name));
    let lines = settings().flat_map(|own| own.value_at.iter().chain([&own.at]));
    let finding = Finding::new(if is_certain { Level::Fail } else { Level::Warn }, message);
    lines
        .fold(finding, Finding::at)
        .fix("Use the same server for both: only the context length and simulated acceptance may differ.")
}
