//! The local commands, on a real clone.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Context;
use tempfile::TempDir;

use crate::Bench;
use crate::figure::{Report, Target, median, milliseconds};
use crate::fixture::timed;

/// Without `:(glob)`, git would also list the archived ones in subfolders.
const MASTER_CONFIGS: &str = ":(glob)configs/*-master.yaml";
/// Rounded up to a whole day.
const REPLAYED_COMMITS: usize = 300;
const LIBRARY: &str = "benchmarks/benchmark_lib.sh";
/// Prints the milliseconds that PyYAML's C loader takes for the files that it is given.
const LOAD_YAML: &str = "import sys, time, yaml; start = time.perf_counter(); \
    [yaml.load(open(path), yaml.CSafeLoader) for path in sys.argv[1:]]; print((time.perf_counter() - start) * 1000)";

/// Times the commands at the clone's tip, in units of L: the time that the repository's own tools need to load it.
pub fn lint(bench: &Bench, report: &mut Report) -> anyhow::Result<()> {
    let Some(checkout) = check_out(bench)? else { return Ok(()) };
    let files = git(checkout.path(), &["ls-files", MASTER_CONFIGS, "perf-changelog.yaml"])?;
    let mut python = Command::new("python3");
    python.current_dir(&checkout).args(["-c", LOAD_YAML]).args(files.lines());
    let unit = median(bench.sample(|| Ok(String::from_utf8(timed(&mut python, &[0])?.1.stdout)?.trim().parse()?))?);
    report.add("L: PyYAML loads the master configs and the changelog", unit, "ms", Target::None);

    let mut measure = |name: &str, arguments: &[&str], target| {
        let mut command = Command::new(&bench.binary);
        command.current_dir(&checkout).args(arguments);
        let took = median(bench.sample(|| Ok(milliseconds(timed(&mut command, &[0, 1])?.0)))?);
        report.add(name, took / unit, "L", Target::AtMost(target));
        anyhow::Ok(())
    };
    measure("`lint` of the newest commit", &["lint", "--base", "HEAD^"], 1.0)?;
    measure("`launch '*'`", &["launch", "*"], 7.0)?;
    let library = checkout.path().join(LIBRARY);
    fs::write(&library, fs::read_to_string(&library)? + "export NCCL_DEBUG=WARN\n")?;
    measure("`lint` of a library change that reaches every launch", &["lint", "--base", "HEAD"], 10.0)
}

pub fn replay(bench: &Bench, report: &mut Report) -> anyhow::Result<()> {
    let Some(checkout) = check_out(bench)? else { return Ok(()) };
    let dates = git(checkout.path(), &["log", "--first-parent", "--format=%cs", &format!("-{REPLAYED_COMMITS}")])?;
    let since = dates.lines().last().context("the clone has no commits")?;
    let mut replay = Command::new(&bench.binary);
    let (took, output) = timed(replay.current_dir(&checkout).args(["replay", "--json", "--since", since]), &[0])?;
    let summary: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    let commits = summary["commits"].as_array().map_or(0, Vec::len);
    let rate = commits as f64 / took.as_secs_f64();
    report.add(format!("`replay` of the newest {commits} commits"), rate, "commits/s", Target::AtLeast(20.0));
    Ok(())
}

/// A working tree of our own, which borrows the clone's objects.
fn check_out(bench: &Bench) -> anyhow::Result<Option<TempDir>> {
    let Some(clone) = &bench.args.clone else {
        anyhow::ensure!(bench.args.parts.is_empty(), "it needs --clone");
        eprintln!("skipped: it needs --clone");
        return Ok(None);
    };
    let clone = clone.canonicalize().with_context(|| format!("cannot find {}", clone.display()))?;
    let folder = TempDir::new()?;
    git(folder.path(), &["clone", "--quiet", "--shared", &clone.to_string_lossy(), "."])?;
    Ok(Some(folder))
}

fn git(folder: &Path, arguments: &[&str]) -> anyhow::Result<String> {
    let (_, output) = timed(Command::new("git").current_dir(folder).args(arguments), &[0])?;
    Ok(String::from_utf8(output.stdout)?)
}
