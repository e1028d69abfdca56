//! `signoff-gate policy`, and the policy's effect on a verdict.

use std::fs;
use std::process::Command;

use signoff_gate::demo::scenario::edits;
use tempfile::TempDir;

use crate::support::{BINARY, CommandOutput, Gate};

const FILE: &str = ".github/signoff-gate.yml";

fn checkout(policy: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (path, text) in [("configs/gpu-master.yaml", "#\n"), (FILE, policy)] {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let git = |arguments: &str| {
        let ran = CommandOutput::of(Command::new("git").current_dir(&folder).args(arguments.split(' ')));
        assert_eq!(ran.code, 0, "{ran:?}");
    };
    git("init --quiet");
    git("-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit --allow-empty -m start");
    folder
}

fn policy(folder: &TempDir, arguments: &[&str]) -> CommandOutput {
    CommandOutput::of(Command::new(BINARY).current_dir(folder).arg("policy").args(arguments))
}

#[test]
fn check_lists_every_mistake_with_its_line() {
    let ran = policy(&checkout("mdoe: shadow\nchecks:\n  engine_patch: off\n"), &["check"]);
    let expected = "\
error: .github/signoff-gate.yml:1: unknown key \"mdoe\"; did you mean \"mode\"?
error: .github/signoff-gate.yml:3: unknown check \"engine_patch\"; did you mean \"engine-patch\"?
";
    assert_eq!((ran.code, ran.stderr.as_str()), (1, expected));
}

#[test]
fn show_tells_where_values_came_from_and_is_itself_a_policy() {
    let folder = checkout("\nmode: advisory\nflag-classes: {'--x-*': major}\nrules:\n  - {ban: A=1, engine: vllm}\n");
    let shown = policy(&folder, &["show"]).stdout;
    let origin = |start: &str| shown.lines().find(|line| line.starts_with(start)).unwrap().rsplit("# ").next().unwrap();
    let origins = ["profile: flat", "mode: advisory", "time-zone: UTC"].map(origin);
    assert_eq!(origins, ["chosen by the layout", ".github/signoff-gate.yml:2", "built in"]);

    fs::write(folder.path().join("shown.yml"), &shown).unwrap();
    let effective = |arguments: &[&str]| policy(&folder, arguments).json()["policy"].clone();
    assert_eq!(effective(&["show", "--json", "shown.yml"]), effective(&["show", "--json"]));
}

#[test]
fn a_missing_file_is_named() {
    let ran = policy(&checkout(""), &["check", "absent.yml"]);
    assert!(ran.code == 2 && ran.stderr.contains("could not read absent.yml"), "{ran:?}");
}

#[test]
fn one_line_on_the_default_branch_bans_a_flag_and_a_pull_request_cannot_lift_it() {
    let gate = Gate::new();
    gate.home.land("Ban a flag", edits([(FILE, "rules:\n  - ban: --trust-remote-code\n")]));
    let pull = gate.home.open_submission();
    pull.push(edits([(FILE, "rules: []\n")]));
    pull.prepare();
    pull.sign();

    let report = gate.check(&pull);
    let status = |id| &report["checks"].as_array().unwrap().iter().find(|row| row["id"] == id).unwrap()["status"];
    assert_eq!([&report["verdict"], status("house-rules"), status("policy-file")], ["rejected", "fail", "pass"]);
}

#[test]
fn a_broken_policy_on_the_default_branch_is_an_error() {
    let gate = Gate::new();
    gate.home.land("Break the policy", edits([(FILE, "mode: lenient\n")]));
    let report = gate.check(&gate.home.open_submission());
    assert_eq!(report["verdict"], "error");
    assert!(report["summary"].as_str().unwrap().contains("signoff-gate.yml:1"), "{report}");
}
