//! Evals run in full, on a server with the benchmark's settings.

use super::{RULES, is_listed};
use crate::checks::{Finding, Level, code};
use crate::launch::flags::{self, Class};
use crate::launch::{EvalDifference, EvalRun, Launch, Setting};

pub fn findings(launch: &Launch) -> Vec<Finding> {
    let Some(eval) = &launch.eval else { return Vec::new() };
    let name = code(launch.name());
    let mut findings = Vec::new();
    if let Some(client) = launch.clients.first().filter(|_| eval.clients.is_empty() && !launch.target.multinode) {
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
            findings.push(
                finding.at(limit.value_at.as_ref().unwrap_or(&limit.at)).at(&client.at).fix("Run the eval in full."),
            );
        }
    }
    let differences = eval.differences.iter().filter(|own| !may_differ(own) && !follows_context(own, eval));
    findings.extend(differences.map(|own| describe(&name, own)));
    findings
}

fn may_differ(difference: &EvalDifference) -> bool {
    let is_acceptance =
        |setting| matches!(flags::classify(difference.engine, setting), Some(Class::ChangesAcceptance(_)));
    is_listed(&RULES.eval_may_differ, &difference.name) || difference.settings().any(is_acceptance)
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
