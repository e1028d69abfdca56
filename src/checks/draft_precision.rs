//! Check 16: the draft model runs as shipped.

use itertools::Itertools;

use super::{CheckContext, Finding, Level, Outcome, code};
use crate::launch::flags::{self, Class, Precision};
use crate::launch::speculation::{OnlineQuantization, Speculation};
use crate::launch::{Launch, Server, Setting};
use crate::syntax::text::counted;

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
    let mut findings = Vec::new();
    for server in &launch.servers {
        let settings = server.settings().chain(launch.launcher_env.iter());
        findings.extend(settings.filter_map(|setting| Some(judge_setting(launch, server, setting)?.at(&setting.at))));
        findings.extend(quantised_draft(launch, server));
    }
    if !launch.is_speculative() {
        findings.push(
            Finding::warn(format!("{name} uses speculative decoding, but its draft settings cannot be read"))
                .at(&launch.target.at),
        );
    }
    findings
}

fn judge_setting(launch: &Launch, server: &Server, setting: &Setting) -> Option<Finding> {
    let Class::LowersPrecision(precision) = flags::classify(server.engine, setting)? else { return None };
    let sets = format!("{} sets {}", code(launch.name()), code(setting));
    Some(match (precision, OnlineQuantization::of(setting, server, &launch.target.model_prefix)) {
        (Precision::BannedDraftQuantization, _) if setting.value.known().is_some() => {
            Finding::fail(format!("{sets}, which quantises the draft and is banned")).fix("Remove it.")
        }
        (Precision::QuantizesDraft, Some(OnlineQuantization::Reaches(module))) => {
            Finding::fail(format!("{sets}, which quantises the draft: nothing excludes all of {}", code(module)))
                .fix(format!("Add {} to `exclude_layer`.", code(format!("{module}.*"))))
        }
        (Precision::BannedDraftQuantization | Precision::QuantizesDraft, None) if !restates_target(server, setting) => {
            Finding::warn(format!("{sets}, which may run the draft below the precision it ships in"))
                .fix("Remove it, or confirm from the checkpoint and the image that the draft is untouched.")
        }
        _ => return None,
    })
}

/// Whether the draft's KV cache is the target's or wider, or its own head is given the checkpoint's own format.
fn restates_target(server: &Server, setting: &Setting) -> bool {
    let (name, value) = (setting.name.replace('_', "-"), setting.value.text());
    let is_same = |target| flags::same_value(server.engine, &setting.name, target, value);
    if name.ends_with("kv-cache-dtype") {
        let is_wider = |target: &str| target.contains("fp4") && value.starts_with("fp8");
        return server.args.known("kv-cache-dtype").is_some_and(|target| is_same(target) || is_wider(target));
    }
    let is_own_head = Speculation::of(server).is_none_or(|own| own.draft.is_none());
    let is_format = name.ends_with("model-quantization") && value.starts_with("modelopt");
    is_own_head && is_format && server.args.known("quantization").is_some_and(is_same)
}

/// A separate draft whose name says that it was quantised. The served checkpoint ships its own draft as it is.
fn quantised_draft(launch: &Launch, server: &Server) -> Option<Finding> {
    let speculation = Speculation::of(server)?;
    let draft = speculation.draft?;
    speculation.has_quantized_name(launch.target.model.as_deref()).then(|| {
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
            ("vllm", "kv-cache-dtype: fp8, speculative-config: {method: mtp, kv_cache_dtype: fp8_e4m3}", Status::Pass),
            ("vllm", "speculative-config: {method: mtp, kv_cache_dtype: fp8}", Status::Warn),
            ("vllm", "kv-cache-dtype: nvfp4, speculative-config: {method: mtp, kv_cache_dtype: fp8}", Status::Pass),
            ("vllm", "kv-cache-dtype: fp8, speculative-config: {method: mtp, kv_cache_dtype: nvfp4}", Status::Warn),
            ("vllm", r#"speculative-config: '{"method": "mtp", "quantization": "fp8"}'"#, Status::Warn),
            ("vllm", "speculative-config: {method: eagle3, model: lab/Model-One-EAGLE3-NVFP4}", Status::Warn),
            ("vllm", "speculative-config: {method: eagle3, model: lab/Model-One-EAGLE3}", Status::Pass),
            ("atom", r#"method: mtp, online_quant_config: '{"global_quant_config": "ptpc_fp8"}'"#, Status::Warn),
        ] {
            assert_eq!(status(framework, args, ""), expected, "{args}");
        }
    }
}
