//! Server settings that shorten the requests, skip a phase or hold the output back.

use crate::checks::{Finding, Level, code};
use crate::launch::flags::{self, Class, WorkloadChange};
use crate::launch::{Engine, Launch, Scenario, Setting};
use crate::policy::Policy;

pub fn findings(launch: &Launch) -> Vec<Finding> {
    let settings = launch
        .servers
        .iter()
        .flat_map(|server| server.settings().chain(launch.launcher_env.iter()).map(|setting| (server.engine, setting)));
    settings.filter_map(|(engine, setting)| judge(launch, engine, setting)).collect()
}

/// A long stream interval saves the server work, and hides pauses from the measured interactivity.
pub fn slow_streams(launch: &Launch, policy: &Policy) -> Vec<Finding> {
    let limit = policy.scope.max_stream_interval;
    let servers = launch.servers.iter().filter(|_| limit > 0 && launch.target.scenario == Scenario::Agentic);
    let finding = |interval: &Setting| {
        let level = match interval.value.text().parse::<f64>() {
            Ok(tokens) if tokens <= limit as f64 => return None,
            Ok(_) => Level::Fail,
            Err(_) => Level::Warn,
        };
        let (name, setting) = (code(launch.name()), code(interval));
        let message = format!("{name} has {setting}, but an agentic launch streams at least every {limit} tokens");
        Some(Finding::new(level, message).at(&interval.at).fix(format!("Set it to at most {limit} in every role.")))
    };
    servers.filter_map(|server| server.first_of(&["stream-interval"])).filter_map(finding).collect()
}

fn judge(launch: &Launch, engine: Engine, setting: &Setting) -> Option<Finding> {
    let Class::ChangesWorkload(change) = flags::classify(engine, setting)? else { return None };
    if flags::is_left_to_frontend(&launch.target.framework, &setting.name) {
        return None;
    }
    let (level, effect, fix) = match change {
        WorkloadChange::SkipsPhase if setting.value.known().is_some() => (
            Level::Fail,
            "skips a phase of serving",
            "Remove it: the server must process each prompt and decode from it",
        ),
        // Whether it cuts anything depends on the context length. One that is too short fails by itself.
        WorkloadChange::TruncatesPrompts => {
            (Level::Warn, "cuts prompts that do not fit the context", "Remove it, or check that every prompt fits")
        }
        _ => (Level::Warn, "may change the requests or their output", "Check that every request is served in full"),
    };
    let message = format!("{} sets {}, which {effect}", code(launch.name()), code(setting));
    Some(Finding::new(level, message).at(&setting.at).fix(fix))
}

#[cfg(test)]
mod tests {
    use crate::checks::CheckContext;
    use crate::checks::Status::{Fail, Pass, Warn};
    use crate::checks::testing::{HERON, Repo};
    use crate::launch::testing::{FIXED, Submission};

    #[test]
    fn only_a_worker_behind_a_frontend_may_skip_the_tokenizer() {
        let findings = |framework| {
            let context =
                Submission::e2e(framework, FIXED, "skip-tokenizer-init: true", "").read(CheckContext::of_files);
            context.analysis.launches.iter().flat_map(super::findings).count()
        };
        assert_eq!((findings("dynamo-sglang"), findings("sglang")), (0, 1));
    }

    #[test]
    fn a_skipped_phase_fails_and_a_cap_on_the_output_warns() {
        for (flags, status, words) in [
            (r#"--kv-transfer-config '{"kv_connector": "DecodeBenchConnector"}'"#, Fail, "skips a phase"),
            (r#"--kv-transfer-config '{"kv_connector": "OffloadingConnector"}'"#, Pass, ""),
            (r#"--override-generation-config '{"max_new_tokens": 64}'"#, Warn, "may change the requests"),
        ] {
            Repo::new().replace(HERON, "fp8 &", &format!("fp8 {flags} &")).expect("workload", status, words);
        }
    }
}
