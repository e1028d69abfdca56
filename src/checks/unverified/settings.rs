//! Server flags, variables and values that are not known to be harmless.

use crate::analysis::AddedSetting;
use crate::checks::{CheckContext, Finding, code, workload};
use crate::launch::flags::{self, AcceptanceChange, Class, Precision};
use crate::launch::{Engine, Launch, Setting};
use crate::policy::Profile;

pub fn findings(context: &CheckContext) -> Vec<Finding> {
    let finding = |added: &AddedSetting| Some(judge(added, context)?.at(&added.setting.at));
    context.analysis.added_settings.iter().filter_map(finding).collect()
}

fn judge(added: &AddedSetting, context: &CheckContext) -> Option<Finding> {
    let AddedSetting { engine, setting, used_on_main, value_on_main } = added;
    let Some(class) = flags::classify(*engine, setting) else {
        let is_judged = |launch| workload::judges_variable(&setting.name, launch, &context.analysis);
        return (!used_on_main && !users(setting, context).all(is_judged)).then(|| unlisted(*engine, &setting.name));
    };
    let is_unread = setting.value.known().is_none();
    let (doubt, fix) = match class {
        _ if is_judged_elsewhere(class, setting, context) => return None,
        Class::ChangesAcceptance(_) => ("changes how many draft tokens are accepted", "Remove it"),
        _ if *value_on_main || names_the_checkpoint(setting, context) => return None,
        _ if is_unread && (!class.is_harmless() || is_file_content(setting)) => {
            ("has a value that cannot be read", "Write the value out, or check it in a job's log")
        }
        _ if class.is_harmless() => return None,
        Class::LowersPrecision(_) => ("lowers precision in a way that is new here", "Check that an eval runs with it"),
        _ => ("is not known to be harmless", "Check that it changes neither the model's work nor the requests"),
    };
    Some(Finding::warn(format!("{} {doubt}", code(setting))).fix(fix))
}

fn unlisted(engine: Engine, name: &str) -> Finding {
    let typed = |name: &str| code(if flags::is_variable(name) { name.to_owned() } else { format!("--{name}") });
    let hint = flags::nearest(engine, name).map(|near| format!("; did you mean {}?", typed(near))).unwrap_or_default();
    Finding::warn(format!("{} is not in the catalog of settings, and main does not use it{hint}", typed(name)))
        .fix("Check its spelling, and what it does in this image")
}

fn is_judged_elsewhere(class: Class, setting: &Setting, context: &CheckContext) -> bool {
    let policy = &context.policy;
    match class {
        Class::RemovesComputation(_) | Class::ChangesWorkload(_) | Class::LoadsCode => true,
        Class::ChangesAcceptance(change) => {
            let has_curves = context.facts.snapshot.main.tree.under(&policy.paths.golden_curves).next().is_some();
            let is_fixed_length = |launch: &Launch| launch.target.scenario.is_fixed_length();
            has_curves
                && users(setting, context).all(|launch| launch.target.scenario.is_text())
                && (change == AcceptanceChange::SimulatesAcceptance || users(setting, context).any(is_fixed_length))
        }
        Class::LowersPrecision(Precision::QuantizesAllReduce) => policy.scope.quantised_all_reduce,
        Class::LowersPrecision(Precision::QuantizesDraft | Precision::BannedDraftQuantization) => {
            policy.profile == Profile::E2e && users(setting, context).all(Launch::is_speculative)
        }
        _ => false,
    }
}

/// The affected launches that have the setting.
fn users<'a>(setting: &'a Setting, context: &'a CheckContext) -> impl Iterator<Item = &'a Launch> {
    context.analysis.launches.iter().filter(move |launch| {
        let mut settings = launch.servers.iter().flat_map(|server| server.settings()).chain(launch.launcher_env.iter());
        settings.any(|own| own == setting)
    })
}

/// A tokenizer that comes from the served checkpoint is the one that the engine would use anyway.
fn names_the_checkpoint(setting: &Setting, context: &CheckContext) -> bool {
    setting.name.starts_with("tokenizer") && users(setting, context).any(|launch| launch.serves(setting.value.text()))
}

/// Whether a flag's value comes from a file or a download, which no reviewer sees.
fn is_file_content(setting: &Setting) -> bool {
    let readers = ["$(cat ", "$(<", "$(curl ", "$(wget ", "$(head ", "$(tail "];
    !flags::is_variable(&setting.name) && readers.iter().any(|reader| setting.value.text().starts_with(reader))
}

#[cfg(test)]
mod tests {
    use crate::checks::Status::{Pass, Warn};
    use crate::checks::testing::{HERON, Repo, WREN};

    const CHECK: &str = "unverified";

    fn adding(flags: &str) -> Repo {
        Repo::new().replace(HERON, "fp8 &", &format!("fp8 {flags} &"))
    }

    #[test]
    fn what_the_catalog_does_not_call_harmless_warns() {
        adding("--max-num-sqes 8").expect(CHECK, Warn, "did you mean `--max-num-seqs`?");
        adding(r#"--attention-config '{"skip_blocks": 2}'"#).expect(
            CHECK,
            Warn,
            "`--attention-config.skip_blocks` is not in",
        );
        adding("--mm-encoder-attn-dtype fp8").expect(CHECK, Warn, "lowers precision");
        adding("--chat-template /mnt/short.jinja").expect(CHECK, Warn, "not known to be harmless");
        adding("--load-format $(cat /mnt/format)").expect(CHECK, Warn, "cannot be read");
        adding("--max-num-seqs $(cat /mnt/size)").expect(CHECK, Warn, "cannot be read");
        Repo::new().setup(HERON, "export VLLM_TURBO=1").expect(CHECK, Warn, "`VLLM_TURBO` is not in the catalog");
    }

    #[test]
    fn a_downloaded_model_config_warns() {
        let download = "curl -sL https://example.org/c.json -o $MODEL/config.json";
        Repo::new().setup(HERON, download).expect(CHECK, Warn, "config.json");
    }

    #[test]
    fn tuning_and_what_other_checks_judge_do_not_warn() {
        adding("--max-num-seqs 8 --moe-backend triton --tokenizer $MODEL --load-format dummy").expect(CHECK, Pass, "");
        Repo::new().setup(HERON, "export NCCL_MIN_NCHANNELS=8 VLLM_HOST_IP=$(hostname -i)").expect(CHECK, Pass, "");
    }

    #[test]
    fn a_setting_that_main_uses_with_the_engine_is_known() {
        let on_main = |line| Repo::new().setup(WREN, line).merged();
        on_main("export VLLM_TURBO=1").setup(HERON, "export VLLM_TURBO=2").expect(CHECK, Pass, "");
        let marlin = |dtype| {
            on_main("export VLLM_MARLIN_INPUT_DTYPE=fp8")
                .setup(HERON, &format!("export VLLM_MARLIN_INPUT_DTYPE={dtype}"))
        };
        marlin("fp8").expect(CHECK, Pass, "");
        marlin("int8").expect(CHECK, Warn, "lowers precision");
    }
}
