//! A scenario of a chosen size, with the binary pointed at it.

use std::process::{Command, Output};
use std::time::{Duration, Instant};

use anyhow::Context;
use signoff_gate::demo::fake_github::model::{Comment, Job, new_id};
use signoff_gate::demo::scenario::{AUTHOR, OWNER, Pull, Scenario, edits};
use signoff_gate::demo::server::Deployment;
use signoff_gate::demo::wait_for;

use crate::Bench;
use crate::common::data;

const TIMEOUT: Duration = Duration::from_secs(600);

#[derive(Clone, Copy)]
pub struct Size {
    pub files: usize,
    pub changed_files: usize,
    pub jobs: usize,
    /// With the reuse command and the sign-off.
    pub comments: usize,
}

impl Size {
    pub const REAL: Self = Self { files: data::FILES, changed_files: 3, jobs: 300, comments: 100 };
}

pub struct Fixture {
    pub scenario: Scenario,
    pub deployment: Deployment,
    size: Size,
}

impl Fixture {
    pub fn new(bench: &Bench, size: Size) -> anyhow::Result<Self> {
        let scenario = Scenario::new()?;
        scenario.github.world().access.quota = u64::from(u32::MAX);
        data::grow(&scenario.home, size.files);
        Ok(Self { deployment: Deployment::new(&scenario.github, &bench.binary)?, scenario, size })
    }

    /// A pull request that lacks only its sign-off. Its master config is like no other's, so that it shares no parse.
    pub fn ready_pull(&self) -> Pull {
        let mut change = self.scenario.home.submission();
        let mark = format!("# submission {}\n", new_id());
        change.values_mut().flatten().for_each(|text| text.push_str(&mark));
        change.extend(edits(
            (change.len()..self.size.changed_files).map(|n| (format!("utils/new_{n}.py"), format!("n = {n}\n"))),
        ));
        let pull = self.scenario.home.open("Add Kestrel FP8 on MI355X with vLLM", change);

        pull.sweep_with(|run| {
            let name = run.jobs[0].name.clone();
            run.jobs.extend(
                (run.jobs.len()..self.size.jobs).map(|n| Job::new(&format!("{name} shard {n}"), Some("success"))),
            );
        });
        let first = pull.comment(pull.say(AUTHOR, &"A remark of the usual length about the last sweep. ".repeat(12)));
        let remarks = (3..self.size.comments).map(|_| Comment { id: new_id(), ..first.clone() });
        pull.with(|pull| pull.comments.extend(remarks));
        pull.say(OWNER, "/reuse-sweep-run");
        pull
    }

    /// `check` on a pull request.
    pub fn check(&self, pull: &Pull) -> Command {
        let mut command = self.deployment.command();
        command.args(["check", &pull.name(), "--json"]);
        command
    }

    pub fn expect_status(&self, pull: &Pull, state: &str) -> anyhow::Result<()> {
        let status = || pull.status().filter(|status| status.state == state).map(drop);
        wait_for(state, TIMEOUT, status).with_context(|| format!("{:?}\n{}", pull.status(), self.deployment.log_tail()))
    }

    /// Waits until GitHub has had no request for a second.
    pub fn settle(&self) -> anyhow::Result<()> {
        let (started, quiet) = (Instant::now(), Duration::from_secs(1));
        let is_quiet = || started.elapsed() > quiet && self.scenario.github.idle_time().is_none_or(|time| time > quiet);
        wait_for("the server to go quiet", TIMEOUT, || is_quiet().then_some(()))
    }
}

/// Runs a command that must end with one of `codes`, and times it.
pub fn timed(command: &mut Command, codes: &[i32]) -> anyhow::Result<(Duration, Output)> {
    let started = Instant::now();
    let output = command.output().with_context(|| format!("cannot run {:?}", command.get_program()))?;
    let took = started.elapsed();
    anyhow::ensure!(
        output.status.code().is_some_and(|code| codes.contains(&code)),
        "{:?} ended with {}: {}{:.2000}",
        command.get_program(),
        output.status,
        String::from_utf8_lossy(&output.stderr),
        String::from_utf8_lossy(&output.stdout)
    );
    Ok((took, output))
}
