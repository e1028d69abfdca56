//! Check 19: Dynamo TRT-LLM collects and publishes its metrics.

use std::sync::LazyLock;

use itertools::Itertools;
use serde::Deserialize;

use super::{CheckContext, Finding, Level, Outcome, code};
use crate::launch::{Engine, Launch, Setting};
use crate::policy::rule_data;
use crate::syntax::text::counted;

static KEYS: LazyLock<MetricKeys> = LazyLock::new(|| rule_data(include_str!("../../checks/dynamo-metrics.yml")));

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct MetricKeys {
    framework: String,
    engine_blocks: Vec<String>,
    publish_all: String,
    publish_metrics: String,
    observability: String,
    collect: String,
}

pub fn check(context: &CheckContext) -> Outcome {
    let applies = |launch: &&Launch| {
        let framework = &launch.target.framework;
        framework.contains(&KEYS.framework) && Engine::of_framework(framework) == Engine::Trtllm
    };
    let launches = context.analysis.launches.iter().filter(applies).collect_vec();
    let outcome = match launches.iter().map(|launch| launch.name()).unique().count() {
        0 => Outcome::na("no Dynamo TRT-LLM launch is affected"),
        configs => Outcome::pass(format!("metrics are collected and published in {}", counted(configs, "config"))),
    };
    let unreadable = context.analysis.problems.iter().map(|problem| Finding::unreadable(Level::Warn, problem));
    outcome.with(launches.into_iter().flat_map(judge).chain(unreadable))
}

fn judge(launch: &Launch) -> Vec<Finding> {
    let name = code(launch.name());
    if let Some(problem) = &launch.unresolved {
        return vec![
            Finding::warn(format!("the metrics of {name} cannot be read: {}", code(&problem.message))).at(&problem.at),
        ];
    }
    let engine =
        |key: &str| KEYS.engine_blocks.iter().find_map(|block| launch.orchestration.get(&format!("{block}.{key}")));
    let is = |setting: Option<&Setting>, state| setting.and_then(Setting::switch) == Some(state);
    let (combined, metrics) = (engine(&KEYS.publish_all), engine(&KEYS.publish_metrics));
    let observed = is(launch.orchestration.get(&KEYS.observability), true);
    let off = |setting: &Setting, effect: &str, fix: &str| {
        Finding::fail(format!("{name} sets {}, so {effect}", code(setting))).at(&setting.at).fix(fix)
    };
    let mut findings = Vec::new();
    if let Some(combined) = combined.filter(|_| is(combined, false)) {
        findings.push(off(combined, "no metrics are published", "Remove it, or set it to `true`."));
    } else if let Some(metrics) = metrics.filter(|_| is(metrics, false) && !is(combined, true) && !observed) {
        let fix =
            &format!("Remove it or, on a Dynamo build that rejects the flag, set `engine.{}: true`.", KEYS.publish_all);
        findings.push(off(metrics, "no metrics are published", fix));
    }
    for server in &launch.servers {
        match server.first_of(&[&KEYS.collect]) {
            Some(stats) if is(Some(stats), false) => {
                findings.push(off(stats, "no iteration metrics are collected", "Set it to `true`."))
            }
            None if !observed => {
                let message = format!(
                    "{name} leaves `{}` unset in a role, so iteration metrics depend on the image's default",
                    KEYS.collect
                );
                findings.push(
                    Finding::warn(message)
                        .at(&server.at)
                        .fix("Set it to `true` in each role, or enable `observability`."),
                );
            }
            _ => {}
        }
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::Status;
    use crate::launch::testing::{FIXED, Submission};

    #[test]
    fn metrics_must_be_collected_and_published() {
        let (collects, observed) = ("enable_iter_perf_stats: true", "observability: {enabled: true}");
        for (args, recipe, expected) in [
            (collects, "", Status::Pass),
            (collects, "engine: {publish_metrics: false}", Status::Fail),
            (collects, "engine: {publish_metrics: false, publish_events_and_metrics: true}", Status::Pass),
            (collects, &format!("engine: {{publish_metrics: false}}\n{observed}"), Status::Pass),
            (collects, &format!("engine: {{publish_events_and_metrics: false}}\n{observed}"), Status::Fail),
            ("enable_iter_perf_stats: false", observed, Status::Fail),
            ("", observed, Status::Pass),
            ("", "", Status::Warn),
        ] {
            let context =
                Submission::e2e("dynamo-trt", FIXED, args, "").and_recipe(recipe).read(CheckContext::of_files);
            assert_eq!(check(&context).status, expected, "{args}; {recipe}");
        }
    }

    #[test]
    fn plain_trt_llm_is_not_judged() {
        let context = Submission::e2e("trt", FIXED, "enable_iter_perf_stats: false", "").read(CheckContext::of_files);
        assert_eq!(check(&context).status, Status::Na);
    }
}
