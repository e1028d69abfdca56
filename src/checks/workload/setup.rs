//! What a script sets up around a client, with which the same flags may measure something else.

use super::{RULES, is_listed};
use crate::analysis::Analysis;
use crate::checks::{CheckContext, Finding, code};
use crate::launch::{Client, ClientSetup, Engine, Launch, Setting, flags};

/// None of these is sure to break a rule, so only those that the changed files add are worth telling.
pub fn added(context: &CheckContext, merge_base: &Analysis) -> Vec<Finding> {
    let (mut added, before) = (findings(&context.analysis), findings(merge_base));
    added
        .retain(|finding| !finding.is_among(&before) && finding.evidence.iter().any(|at| context.is_changed(&at.path)));
    added
}

fn findings(analysis: &Analysis) -> Vec<Finding> {
    let mut findings = Vec::new();
    for launch in analysis.launches.iter().filter(|launch| launch.target.key.is_some()) {
        for client in &launch.clients {
            let subject = format!("the client of {}", code(launch.name()));
            findings.extend(of_setup(&subject, client, |_| false));
            findings.extend(other_tokenizer(&subject, client, launch));
        }
        // The eval job runs the same script, so most of its client's variables have just been judged.
        let is_told = |setting: &Setting| launch.clients.iter().any(|own| own.setup.env.get(&setting.name).is_some());
        for client in launch.eval.iter().flat_map(|eval| &eval.clients) {
            findings.extend(of_setup(&format!("the eval client of {}", code(launch.name())), client, is_told));
        }
    }
    findings
}

fn of_setup(subject: &str, client: &Client, is_told: impl Fn(&Setting) -> bool) -> Vec<Finding> {
    let ClientSetup { env, foreign_address, repeats } = &client.setup;
    let variable = |setting: &Setting| {
        Finding::warn(format!("{subject} runs with {}, which may change what it measures", code(setting)))
            .at(&setting.at)
            .fix("Remove it, or confirm that the load and the timing stay the standard ones.")
    };
    let mut findings: Vec<_> =
        env.iter().filter(|setting| !is_told(setting) && !is_harmless(setting)).map(variable).collect();
    findings.extend(foreign_address.as_ref().map(|address| {
        Finding::warn(format!(
            "{subject} sends its requests to {}, where the launch starts no server",
            code(address.text())
        ))
        .at(&address.at)
        .at(&client.at)
        .fix("Point it at the server that the script starts.")
    }));
    findings.extend(repeats.then(|| {
        Finding::warn(format!(
            "{subject} may run more than once for one result, so the best run or a warm cache may count"
        ))
        .at(&client.at)
        .fix("Run it once. Give a warm-up another result file.")
    }));
    findings
}

/// The library turns some variables into flags, and those are judged.
fn is_harmless(setting: &Setting) -> bool {
    let lists = [&RULES.harmless_variables, &RULES.replay_variables, &RULES.script_variables];
    lists.iter().any(|names| is_listed(names, &setting.name)) || flags::is_known_harmless(Engine::Other, setting)
}

/// The client builds its prompts, and may count tokens, with the tokenizer of its `model` unless it is given another.
fn other_tokenizer(subject: &str, client: &Client, launch: &Launch) -> Option<Finding> {
    let given = client.args.get("tokenizer").or(client.args.get("model")).filter(|_| client.program.is_some())?;
    let name = given.value.known().filter(|_| !launch.target.multinode)?;
    let message = format!("{subject} takes its tokenizer from {}, which is not the served checkpoint", code(name));
    (!launch.serves(name))
        .then(|| Finding::warn(message).at(given.value_line()).at(&client.at).fix("Give it the served checkpoint."))
}

#[cfg(test)]
mod tests {
    use crate::checks::Status::{Pass, Warn};
    use crate::checks::testing::{HERON, LIBRARY, MASTER, Repo, WREN};

    const CHECK: &str = "workload";
    const CALL: &str = "run_benchmark_serving";

    fn before_client(code: &str) -> Repo {
        Repo::new().replace(HERON, CALL, &format!("{code}{CALL}"))
    }

    #[test]
    fn a_variable_that_only_a_client_gets_is_judged() {
        before_client("export LD_PRELOAD=libfaketime.so\n").expect(
            CHECK,
            Warn,
            "runs with `LD_PRELOAD=libfaketime.so`",
        );
        before_client("PYTHONPATH=/tmp/hooks ").expect(CHECK, Warn, "`PYTHONPATH=/tmp/hooks`");
        before_client("export SPEED=$TP\n").expect(CHECK, Warn, "`SPEED=4`");
        before_client("export PYTHONUNBUFFERED=1 USERS=$CONC IS_MTP=false\n").expect(CHECK, Pass, "");
        let in_eval = Repo::new().replace(HERON, "&& run_eval", "&& https_proxy=http://far run_eval");
        in_eval.expect(CHECK, Warn, "the eval client of `heron` runs with `https_proxy=http://far`");
    }

    #[test]
    fn what_main_or_the_library_gives_a_client_is_not_told() {
        let on_main = before_client("export SPEED=2\n").merged();
        assert_eq!(on_main.setup(HERON, "export NCCL_DEBUG=WARN").result(CHECK).findings, []);
        let of_library =
            Repo::new().replace(LIBRARY, "    python3 utils", "    export SIZE=$TP SPEED=2\n    python3 utils");
        of_library.merged().replace(MASTER, "tp: 4", "tp: 8").expect(CHECK, Pass, "");
    }

    #[test]
    fn a_client_must_talk_to_the_launchs_own_server() {
        let sending_to = |url: &str, router: &str| {
            let repo = Repo::new().replace(
                LIBRARY,
                "--ignore-eos",
                "--ignore-eos --base-url ${TMPDIR:-http://localhost:8888}",
            );
            let repo = repo.replace(HERON, "fp8 &", "fp8 --port $PORT &").merged();
            repo.replace(HERON, CALL, &format!("{router}\nTMPDIR={url} {CALL}"))
        };
        for url in ["far:8888", "localhost:9999", "localhost.far:8888", "localhost:8888@far", "$(cat /mnt/host):8888"] {
            sending_to(&format!("http://{url}"), "").expect(CHECK, Warn, &format!("sends its requests to `{url}`"));
        }
        sending_to("http://0.0.0.0:8888/v1", "").expect(CHECK, Pass, "");
        sending_to("http://localhost:9999", "vllm-router --port 9999 &").expect(CHECK, Pass, "");
        let replay = Repo::new().replace(WREN, "$REPLAY_CMD\n", "$REPLAY_CMD --url http://far:80\n");
        replay.expect(CHECK, Warn, "sends its requests to `far:80`");
    }

    #[test]
    fn a_client_that_may_run_again_for_the_same_result_warns() {
        let around = |start: &str, end: &str| {
            before_client(start).replace(HERON, "$RESULT_FILENAME\n", &format!("$RESULT_FILENAME{end}\n"))
        };
        around("for i in 1 2; do ", "; done").expect(CHECK, Warn, "more than once");
        around("until is_fast; do ", "; done").expect(CHECK, Warn, "more than once");
        around("for i in 1; do ", "; done").expect(CHECK, Pass, "");
        let replays = |code| Repo::new().replace(WREN, "$REPLAY_CMD\n", code);
        replays("$REPLAY_CMD\n$REPLAY_CMD\n").expect(CHECK, Warn, "more than once");
        replays("if [ -f /x ]; then $REPLAY_CMD\nelse $REPLAY_CMD\nfi\n").expect(CHECK, Pass, "");
    }

    #[test]
    fn a_client_needs_the_served_tokenizer() {
        let with = |model| {
            let repo =
                Repo::new().replace(LIBRARY, "--ignore-eos", "--ignore-eos --model ${MODEL_NAME:-$MODEL}").merged();
            repo.replace(HERON, CALL, &format!("MODEL_NAME={model}\n{CALL}"))
        };
        with("gpt2").expect(CHECK, Warn, "tokenizer from `gpt2`");
        with("/models/heron-7b").expect(CHECK, Pass, "");
    }
}
