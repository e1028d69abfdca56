//! Check 16: the draft model runs as shipped.

use std::sync::LazyLock;

use itertools::Itertools;
use serde::Deserialize;

use super::{CheckContext, Finding, Level, Outcome, code};
use crate::launch::speculation::{Speculation, is_off};
use crate::launch::{Launch, Setting};
use crate::policy::{Pattern, rule_data};
use crate::syntax::text::{counted, wildcard_match};

static RULES: LazyLock<DraftPrecisionRules> =
    LazyLock::new(|| rule_data(include_str!("../../checks/draft-precision.yml")));

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct DraftPrecisionRules {
    banned: Vec<String>,
    doubtful: Vec<String>,
    harmless_values: Vec<String>,
    quantised_name: Pattern,
}

pub fn check(context: &CheckContext) -> Outcome {
    let analysis = &context.analysis;
    let launches = analysis
        .launches
        .iter()
        .filter(|launch| launch.is_speculative() || analysis.has_unread_speculation(launch, &context.policy))
        .collect_vec();
    let outcome = match launches.iter().map(|launch| launch.name()).unique().count() {
        0 => Outcome::na("no affected launch uses speculative decoding"),
        configs => Outcome::pass(format!(
            "nothing lowers the draft's precision in {}",
            counted(configs, "speculative-decoding config")
        )),
    };
    let unreadable = analysis.unreadable().map(|problem| Finding::unreadable(Level::Warn, problem));
    outcome.with(launches.into_iter().flat_map(judge).chain(unreadable))
}

fn judge(launch: &Launch) -> Vec<Finding> {
    let name = code(launch.name());
    let settings = launch.servers.iter().flat_map(|server| server.args.iter().chain(server.env.iter()));
    let is_harmless = |setting: &Setting| {
        is_off(setting) || RULES.harmless_values.iter().any(|value| setting.value.text().eq_ignore_ascii_case(value))
    };
    let finding = |setting: &Setting| {
        let is_in = |patterns: &[String]| patterns.iter().any(|pattern| wildcard_match(pattern, &setting.name));
        if is_in(&RULES.banned) && setting.value.known().is_some() {
            let message = format!("{name} sets {}, which quantises the draft and is banned", code(setting));
            return Some(Finding::fail(message).at(&setting.at).fix("Remove it."));
        }
        (is_in(&RULES.banned) || is_in(&RULES.doubtful)).then(|| {
            Finding::warn(format!(
                "{name} sets {}, which may run the draft below the precision it ships in",
                code(setting)
            ))
            .at(&setting.at)
            .fix("Remove it, or confirm from the checkpoint and the image that the draft is untouched.")
        })
    };
    let mut findings = settings
        .chain(launch.launcher_env.iter())
        .filter(|setting| !is_harmless(setting))
        .filter_map(finding)
        .collect_vec();
    findings
        .extend(launch.servers.iter().filter_map(|server| quantised_draft(launch, Speculation::of(server)?.draft?)));
    if !launch.is_speculative() {
        findings.push(
            Finding::warn(format!("{name} uses speculative decoding, but its draft settings cannot be read"))
                .at(&launch.target.at),
        );
    }
    findings
}

/// A separate draft whose name says that it was quantised. The served checkpoint ships its own draft as it is.
fn quantised_draft(launch: &Launch, draft: &Setting) -> Option<Finding> {
    let last_name = |path: &str| path.trim_end_matches('/').rsplit('/').next().unwrap_or(path).to_lowercase();
    let name = last_name(draft.value.text());
    let is_own = launch.target.model.as_deref().is_some_and(|model| last_name(model) == name);
    (!is_own && RULES.quantised_name.is_match(&name)).then(|| {
        Finding::warn(format!(
            "{} uses the draft {}, which is named as a quantised checkpoint",
            code(launch.name()),
            code(draft)
        ))
        .at(&draft.at)
        .fix("Use the draft that ships with the model, or confirm that it ships in this precision.")
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::Status;
    use crate::launch::testing::{FIXED, Submission};

    fn status(framework: &'static str, args: &str, env: &str) -> Status {
        check(&Submission::e2e(framework, FIXED, args, env).read(CheckContext::of_files)).status
    }

    #[test]
    fn a_banned_variable_fails_when_it_is_on_and_a_draft_runs() {
        let eagle = "speculative-algorithm: EAGLE";
        assert_eq!(status("sglang", eagle, "SGLANG_NVFP4_CKPT_FP8_NEXTN_MOE: 'True'"), Status::Fail);
        assert_eq!(status("sglang", eagle, "SGLANG_NVFP4_CKPT_FP8_NEXTN_MOE: 0"), Status::Pass);
        assert_eq!(status("sglang", "", "SGLANG_NVFP4_CKPT_FP8_NEXTN_MOE: 1"), Status::Na);
    }

    #[test]
    fn other_draft_quantisation_warns_and_that_of_the_target_does_not() {
        for (framework, args, expected) in [
            ("sglang", "speculative-algorithm: EAGLE, speculative-draft-model-quantization: fp8", Status::Warn),
            ("sglang", "speculative-algorithm: EAGLE, speculative-draft-model-quantization: unquant", Status::Pass),
            ("sglang", "speculative-algorithm: EAGLE, quantization: fp8, kv-cache-dtype: fp8", Status::Pass),
            ("vllm", r#"speculative-config: '{"method": "mtp", "quantization": "fp8"}'"#, Status::Warn),
            ("vllm", "speculative-config: {method: eagle3, model: lab/Model-One-EAGLE3-NVFP4}", Status::Warn),
            ("vllm", "speculative-config: {method: eagle3, model: lab/Model-One-EAGLE3}", Status::Pass),
            ("atom", r#"method: mtp, online_quant_config: '{"global_quant_config": "ptpc_fp8"}'"#, Status::Warn),
        ] {
            assert_eq!(status(framework, args, ""), expected, "{args}");
        }
    }
}
