//! Server settings that shorten the requests or skip a phase.

use crate::checks::{Finding, Level, code};
use crate::launch::flags::{self, Class, WorkloadChange};
use crate::launch::{Engine, Launch, Setting};

pub fn findings(launch: &Launch) -> Vec<Finding> {
    let settings = launch
        .servers
        .iter()
        .flat_map(|server| server.settings().chain(launch.launcher_env.iter()).map(|setting| (server.engine, setting)));
    settings.filter_map(|(engine, setting)| judge(launch, engine, setting)).collect()
}

fn judge(launch: &Launch, engine: Engine, setting: &Setting) -> Option<Finding> {
    let Class::ChangesWorkload(change) = flags::classify(engine, setting)? else { return None };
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
    use crate::checks::Status::{Fail, Pass, Warn};
    use crate::checks::testing::{HERON, Repo};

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
