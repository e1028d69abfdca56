//! `signoff-gate demo`.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use signoff_gate::demo::fake_github::FakeGitHub;
use tempfile::TempDir;

use crate::support::{BINARY, CommandOutput};

/// The demo, with environment variables that it must ignore, with `temporary` for its files.
fn demo(temporary: &TempDir) -> Command {
    let mut command = Command::new(BINARY);
    command.arg("demo").current_dir(temporary).env_clear().env("TMPDIR", temporary.path());
    command.env("GITHUB_API_URL", "not an address").env("DATABASE_URL", "not a database");
    command
}

fn is_empty(folder: &TempDir) -> bool {
    folder.path().read_dir().unwrap().next().is_none()
}

#[test]
fn prints_the_walkthrough_and_leaves_nothing_behind() {
    let temporary = TempDir::new().unwrap();
    let output = CommandOutput::of(&mut demo(&temporary));
    assert_eq!(output.code, 0, "{output:?}");

    let mut rest = output.stdout.as_str();
    for step in [
        "● pending",
        "REJECTED",
        "❌ Check 3",
        "● failure",
        "Verdict: PASS",
        "● success",
        "4. Main",
        "● success",
        "Check 3 (upstream recipe)",
        "excuses",
        "What changes",
        "Results",
        "no longer current",
        "● pending",
    ] {
        rest =
            rest.split_once(step).unwrap_or_else(|| panic!("no {step:?} in the expected order:\n{}", output.stdout)).1;
    }
    assert!(is_empty(&temporary));
}

#[test]
fn keeps_the_pages_up_until_it_is_stopped() {
    let temporary = TempDir::new().unwrap();
    let mut process = demo(&temporary).arg("--keep").stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(process.stdout.take().unwrap()).lines().map(Result::unwrap);
    let prompt = lines.find(|line| line.contains("Ctrl-C")).unwrap();
    let address = prompt.split(' ').find(|word| word.starts_with("http://127.0.0.1:")).unwrap();

    let github = FakeGitHub::start().unwrap();
    let fetch = || {
        let request = github.http().get(address);
        github.block_on(async { request.send().await?.error_for_status()?.text().await })
    };
    let page = fetch();
    kill_process(Pid::from_child(&process), Signal::TERM).unwrap();
    assert!(process.wait().unwrap().success());
    assert!(page.unwrap().contains("inference-bench"));
    assert!(fetch().is_err() && is_empty(&temporary));
}
