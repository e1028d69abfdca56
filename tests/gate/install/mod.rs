//! `setup`, `doctor`, `completions` and the alert rules, as an admin uses them.

mod doctor;
mod setup;

use std::process::Command;

use crate::support::{BINARY, CommandOutput, Gate};

#[test]
fn completions_offer_the_commands_that_people_type() {
    let script = |shell| CommandOutput::of(Command::new(BINARY).args(["completions", shell]));
    for shell in ["bash", "zsh", "fish"] {
        let text = script(shell).stdout;
        assert!(text.contains("public-url") && !text.contains("child process"), "{shell}: {text}");
    }
    let press_tab = r#"
        COMP_WORDS=(signoff-gate "$@") COMP_CWORD=$#
        [[ $(complete -p signoff-gate) =~ -F\ ([^ ]+) ]]
        "${BASH_REMATCH[1]}" signoff-gate "${COMP_WORDS[$#]}" "${COMP_WORDS[$# - 1]}"
        echo "${COMPREPLY[*]}"
    "#;
    let program = script("bash").stdout + press_tab;
    for (typed, offered) in [("doc", "doctor"), ("anal", ""), ("setup --or", "--org"), ("policy sh", "show")] {
        let output = CommandOutput::of(Command::new("bash").args(["-c", &program, "bash"]).args(typed.split(' ')));
        assert_eq!(output.stdout.trim(), offered, "{typed}: {output:?}");
    }

    let unknown = script("cmd");
    assert!(unknown.code == 2 && unknown.stderr.contains("bash"), "{unknown:?}");
}

#[test]
fn the_alerts_name_only_metrics_that_the_server_has() {
    let gate = Gate::new();
    let server = gate.serve_with(&[("SIGNOFF_GATE_TOKEN", "token")]);
    gate.expect_status(&gate.home.open_submission(), "pending");
    let (_, metrics) =
        server.send(gate.github.http().get(format!("{}/metrics", server.url())).bearer_auth("token")).unwrap();

    let name = regex::Regex::new(r"signoff_gate_\w+").unwrap();
    let exposed: Vec<_> = name.find_iter(&metrics).map(|found| found.as_str()).collect();
    let used: Vec<_> = name.find_iter(include_str!("../../../deploy/alerts.yml")).map(|found| found.as_str()).collect();
    assert!(!used.is_empty() && used.iter().all(|name| exposed.contains(name)), "{used:?} against {metrics}");
}
