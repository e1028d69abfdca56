//! `lint` and `replay`, on a real git repository.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{BINARY, CommandOutput};

pub const SCRIPT: &str = "benchmarks/single_node/fixed_seq_len/tiny_fp8_mi355x.sh";
const SERVE: &str = "vllm serve \"$MODEL\" \\\n  --port 8000 \\\n  --trust-remote-code\n";
const PATCH: &str = "sed -i s/8/64/ /usr/lib/python3/dist-packages/vllm/config.py\n";

/// A checkout of `main`, which has one clean launch script.
pub struct Repository(TempDir);

impl Repository {
    pub fn new() -> Self {
        Self::with_files(&[("configs/amd-master.yaml", "# no entries\n"), (SCRIPT, SERVE)])
    }

    /// A checkout of `main`, with these files committed.
    pub fn with_files(files: &[(&str, &str)]) -> Self {
        let repository = Self(TempDir::new().unwrap());
        repository.git(&["init", "--initial-branch=main"]);
        for (path, text) in files {
            repository.write(path, text);
        }
        repository.commit("Start", "2026-06-01");
        repository
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path()).env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    fn git(&self, arguments: &[&str]) {
        let output = CommandOutput::of(self.command("git").args(arguments));
        assert_eq!(output.code, 0, "{output:?}");
    }

    pub fn commit(&self, subject: &str, day: &str) {
        self.git(&["add", "--all"]);
        let mut git = self.command("git");
        git.args(["-c", "user.name=author", "-c", "user.email=author@example.com", "commit", "-m", subject]);
        assert_eq!(CommandOutput::of(git.env("GIT_COMMITTER_DATE", format!("{day}T12:00:00Z"))).code, 0);
    }

    pub fn run(&self, arguments: &[&str]) -> CommandOutput {
        CommandOutput::of(self.command(BINARY).args(arguments))
    }
}

pub fn engine_patch(verdict: &Value) -> &Value {
    verdict["checks"].as_array().unwrap().iter().find(|row| row["id"] == "engine-patch").unwrap()
}

#[test]
fn an_uncommitted_patch_is_reported_in_every_format() {
    let repository = Repository::new();
    assert_eq!(repository.run(&["lint"]).code, 0);
    repository.write(SCRIPT, &format!("set -e\n{PATCH}{SERVE}"));

    let output = repository.run(&["lint", "--json", "--repo", "benchmarks"]);
    assert_eq!((output.code, &engine_patch(&output.json())["evidence"]), (1, &json!([{"path": SCRIPT, "line": 2}])));
    assert!(repository.run(&["lint"]).stdout.contains(PATCH.trim()));
    let annotations = repository.run(&["lint", "--format", "github"]).stdout;
    assert!(annotations.contains(&format!("::error file={SCRIPT},line=2")), "{annotations}");
}

#[test]
fn untracked_files_count_and_ignored_ones_do_not() {
    let repository = Repository::new();
    repository.write("runners/fix it.sh", PATCH);
    assert_eq!(repository.run(&["lint"]).code, 1);
    repository.write(".gitignore", "runners/\n");
    assert_eq!(repository.run(&["lint"]).code, 0);
}

#[test]
fn moving_a_patched_script_adds_nothing_staged_or_not() {
    let repository = Repository::new();
    repository.write(SCRIPT, &format!("{PATCH}{SERVE}"));
    repository.commit("Patch", "2026-06-02");
    let (old, new) = (repository.path().join(SCRIPT), repository.path().join(SCRIPT.replace("fp8", "fp4")));
    fs::rename(old, new).unwrap();
    assert_eq!(repository.run(&["lint"]).code, 0);
    repository.git(&["add", "--all"]);
    assert_eq!(repository.run(&["lint"]).code, 0);
}

#[test]
fn rules_come_from_the_base_and_not_from_the_change() {
    let repository = Repository::new();
    repository.git(&["switch", "--create", "topic"]);
    repository.write(".github/signoff-gate.yml", "checks: {engine-patch: off}\n");
    repository.commit("Loosen", "2026-06-02");
    repository.write(SCRIPT, &format!("{PATCH}{SERVE}"));
    assert_eq!((repository.run(&["lint"]).code, repository.run(&["lint", "--base", "topic"]).code), (1, 0));
}

#[test]
fn the_checkouts_filters_and_monitor_are_not_run() {
    let repository = Repository::new();
    repository.write(".gitattributes", "* filter=mark\n");
    repository.git(&["config", "filter.mark.clean", "touch ran; cat"]);
    repository.git(&["config", "filter.mark.required", "true"]);
    repository.git(&["config", "core.fsmonitor", "touch ran"]);
    repository.write(SCRIPT, &SERVE.replace("8000", "8001"));
    assert_eq!(repository.run(&["lint"]).code, 0);
    assert!(!repository.path().join("ran").exists());
}

#[test]
fn errors_name_their_cause() {
    let repository = Repository::new();
    let output = repository.run(&["lint", "--base", "nowhere", "--json"]);
    assert_eq!((output.code, &output.json()["summary"]), (2, &json!("`nowhere` names no commit of this clone")));
    let output = repository.run(&["replay", "--repo", "missing"]);
    assert_eq!((output.code, output.stderr.contains("missing is not a git clone")), (2, true));
}

/// A patch on 1 July, a change of policy that allows patches, and another patch on 3 July.
fn history() -> Repository {
    let repository = Repository::new();
    repository.write("runners/first.sh", PATCH);
    repository.commit("Patch (#11)", "2026-07-01");
    repository.write(".github/signoff-gate.yml", "checks: {engine-patch: warn}\n");
    repository.commit("Loosen (#12)", "2026-07-02");
    repository.write("runners/second.sh", PATCH);
    repository.commit("Patch again (#13)", "2026-07-03");
    repository
}

#[test]
fn replay_uses_the_policy_at_each_commit() {
    let repository = history();
    let replayed = repository.run(&["replay", "--json"]).json();
    assert_eq!(replayed["totals"]["engine-patch"], json!({"na": 1, "warn": 1, "fail": 1}));
    assert_eq!(replayed["commits"][0]["pull_request"], 11);
    let recent = repository.run(&["replay", "--since", "2026-07-03"]).stdout;
    assert!(recent.contains("warn engine-patch: `second.sh`") && recent.contains("1 commit: 0 rejected"), "{recent}");
}

#[test]
fn replay_shows_what_a_proposed_policy_would_change() {
    let repository = history();
    repository.write("strict.yml", "checks: {engine-patch: fail}\n");
    let shown = repository.run(&["replay", "--policy", "strict.yml"]).stdout;
    assert!(shown.contains("+ fail engine-patch: `second.sh`") && shown.contains("1 → 2"), "{shown}");
    assert!(!shown.contains("first.sh"), "{shown}");

    repository.write("typo.yml", "mode: enforce\nchekcs: {}\n");
    let output = repository.run(&["replay", "--policy", "typo.yml"]);
    assert_eq!((output.code, output.stderr.contains("typo.yml:2")), (2, true));
}
