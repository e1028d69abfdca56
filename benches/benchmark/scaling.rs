//! What ten times as much costs.
//!
//! `check` runs with no delay, at real size and with ten times the files, jobs or comments. The pages are timed with
//! 10,000 and 100,000 verdicts in SQLite, ten minutes apart. Up to 1.2 times counts as no slower.

use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::Context;
use signoff_gate::demo::scenario::HOME;
use signoff_gate::demo::server::Server;
use sqlx::{AssertSqlSafe, Connection};

use crate::Bench;
use crate::common::memory;
use crate::figure::{Report, Target, median, milliseconds};
use crate::fixture::{Fixture, Size, timed};

const ALLOWED_GROWTH: Target = Target::AtMost(12.0);
/// "No slower", with room for the noise in timing a few milliseconds.
const ALLOWED_PAGE_GROWTH: Target = Target::AtMost(1.2);
const STORED_VERDICTS: usize = 10_000;
const PAGE_LOADS: usize = 101;

pub fn measure(bench: &Bench, report: &mut Report) -> anyhow::Result<()> {
    let real = Size::REAL;
    let (time, peak) = cost_of_check(bench, real)?;
    report.add("`check` at real size, with no delay: time", time, "ms", Target::None);
    report.add("`check` at real size: peak memory, with its child", peak, "MB", Target::None);
    for (what, size) in [
        ("files", Size { files: real.files * 10, changed_files: real.changed_files * 10, ..real }),
        ("jobs", Size { jobs: real.jobs * 10, ..real }),
        ("comments", Size { comments: real.comments * 10, ..real }),
    ] {
        let (larger_time, larger_peak) = cost_of_check(bench, size)?;
        report.add(format!("Ten times the {what}: time"), larger_time / time, "times", ALLOWED_GROWTH);
        report.add(format!("Ten times the {what}: memory"), larger_peak / peak, "times", ALLOWED_GROWTH);
    }
    stored_verdicts(bench, report)
}

/// Milliseconds and megabytes. Memory is watched in a run of its own, as the watching takes time.
fn cost_of_check(bench: &Bench, size: Size) -> anyhow::Result<(f64, f64)> {
    let fixture = Fixture::new(bench, size)?;
    let pull = fixture.ready_pull();
    pull.sign();
    let time = median(bench.sample(|| Ok(milliseconds(timed(&mut fixture.check(&pull), &[0])?.0)))?);

    let mut process = fixture.check(&pull).stdout(Stdio::null()).spawn()?;
    let mut peak = 0.0;
    while process.try_wait()?.is_none() {
        let processes = children(process.id()).into_iter().chain([process.id()]);
        peak = f64::max(peak, processes.filter_map(|pid| memory(pid, "VmHWM")).sum());
        std::thread::sleep(Duration::from_millis(1));
    }
    anyhow::ensure!(peak > 0.0, "memory is read from Linux's /proc");
    Ok((time, peak))
}

fn children(pid: u32) -> Vec<u32> {
    let threads = std::fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let listed: String =
        threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok()).collect();
    listed.split_whitespace().filter_map(|child| child.parse().ok()).collect()
}

/// The two servers alternate, so that a slow period of the machine affects both.
fn stored_verdicts(bench: &Bench, report: &mut Report) -> anyhow::Result<()> {
    let (_short_history, few) = serve_history(bench, STORED_VERDICTS)?;
    let (_long_history, many) = serve_history(bench, STORED_VERDICTS * 10)?;
    let load = |server: &Server, path: &str| {
        let started = Instant::now();
        let (status, _) = server.get(path)?;
        anyhow::ensure!(status == 200, "{path} answered {status}");
        Ok(milliseconds(started.elapsed()))
    };
    for (page, path) in [
        ("front page", "/"),
        ("pull request's page", &format!("/pulls/{HOME}/1")),
        ("verdict's page", "/verdicts/1"),
        ("rejections page", "/rejections"),
    ] {
        let turns = (0..PAGE_LOADS).map(|_| Ok((load(&few, path)?, load(&many, path)?)));
        let (short, long): (Vec<f64>, Vec<f64>) = turns.collect::<anyhow::Result<_>>()?;
        let (short, long) = (median(short), median(long));
        let name = format!("Ten times the stored verdicts: {page}, from {short:.1} ms");
        report.add(name, long / short, "times", ALLOWED_PAGE_GROWTH);
    }
    let resident = |server: &Server| memory(server.pid(), "VmRSS").context("memory is read from Linux's /proc");
    report.add("Ten times the stored verdicts: memory", resident(&many)? / resident(&few)?, "times", ALLOWED_GROWTH);
    Ok(())
}

fn serve_history(bench: &Bench, verdicts: usize) -> anyhow::Result<(Fixture, Server)> {
    let fixture = Fixture::new(bench, Size::REAL)?;
    let pull = fixture.ready_pull();
    pull.sign();
    let server = fixture.deployment.serve(&[])?;
    fixture.expect_status(&pull, "success")?;
    fixture.settle()?;
    copy_first_verdict(&fixture, verdicts)?;
    Ok((fixture, server))
}

/// Brings the database to `count` verdicts, by copying the first and its rows. A history grows by getting longer, so
/// the copies go back in time, ten minutes apart and ten to a pull request. One in five is a rejection.
fn copy_first_verdict(fixture: &Fixture, count: usize) -> anyhow::Result<()> {
    let statements = format!(
        "CREATE TEMP TABLE numbers AS
             WITH RECURSIVE counter(n) AS (SELECT count(*) FROM verdicts UNION ALL SELECT n + 1 FROM counter WHERE n + 1 < {count})
             SELECT n FROM counter;
         CREATE TEMP TABLE new_verdicts AS SELECT verdicts.*, n FROM verdicts, numbers WHERE id = 1;
         UPDATE new_verdicts SET id = -n, number = 1000 + n / 10, created_at = created_at - n * 600000;
         CREATE TEMP TABLE new_rows AS SELECT verdict_checks.*, n FROM verdict_checks, numbers WHERE verdict_id = 1;
         UPDATE new_rows SET verdict_id = -n, created_at = created_at - n * 600000;
         UPDATE new_verdicts SET decision = 'rejected' WHERE n % 5 = 0;
         UPDATE new_rows SET status = 'fail' WHERE n % 5 = 0 AND check_id = 'recipe';
         ALTER TABLE new_verdicts DROP COLUMN n;
         ALTER TABLE new_rows DROP COLUMN n;
         INSERT INTO verdicts SELECT * FROM new_verdicts;
         INSERT INTO verdict_checks SELECT * FROM new_rows;
         PRAGMA wal_checkpoint(TRUNCATE);"
    );
    let database = fixture.deployment.sqlite_url();
    Ok(fixture.scenario.github.block_on(async move {
        let mut connection = sqlx::SqliteConnection::connect(&database).await?;
        sqlx::raw_sql(AssertSqlSafe(statements)).execute(&mut connection).await.map(drop)
    })?)
}
