//! The local commands, on a real clone.

use std::path::Path;
use std::process::Command;

use anyhow::Context;
use tempfile::TempDir;

use crate::Bench;
use crate::figure::{Report, Target, median, milliseconds};
use crate::fixture::timed;

const MASTER_CONFIGS: &str = "*-master.yaml";
/// Rounded up to a whole day.
const REPLAYED_COMMITS: usize = 300;

/// Lints each of the newest commits that change a master config, as its author would have.
pub fn lint(bench: &Bench, report: &mut Report) -> anyhow::Result<()> {
    let Some(checkout) = check_out(bench)? else { return Ok(()) };
    let count = format!("--max-count={}", bench.args.samples);
    let commits = git(checkout.path(), &["rev-list", "--first-parent", &count, "HEAD", "--", MASTER_CONFIGS])?;
    let time_of = |commit| {
        git(checkout.path(), &["checkout", "--quiet", "--detach", commit])?;
        let mut lint = Command::new(&bench.binary);
        lint.current_dir(&checkout).args(["lint", "--base", "HEAD^"]);
        anyhow::Ok(median(bench.sample(|| Ok(milliseconds(timed(&mut lint, &[0, 1])?.0)))?))
    };
    let times: Vec<f64> = commits.lines().map(time_of).collect::<Result<_, _>>()?;
    anyhow::ensure!(!times.is_empty(), "no commit of the clone changes {MASTER_CONFIGS}");
    report.add("`lint` on the clone: median commit", median(times.clone()), "ms", Target::AtMost(150.0));
    report.add(
        format!("`lint` on the clone: slowest of {} commits", times.len()),
        times.into_iter().fold(0.0, f64::max),
        "ms",
        Target::None,
    );
    Ok(())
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
