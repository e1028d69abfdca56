//! The built binary against the fake GitHub. Whatever goes wrong here fails the test, with the server's log.

mod postgres;
pub mod proxy;

use std::io::Write;
use std::ops::Deref;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::Value;
use signoff_gate::demo::fake_github::model::Status;
use signoff_gate::demo::scenario::{Layout, Pull, Scenario};
use signoff_gate::demo::server::{Deployment, Server};
use signoff_gate::demo::wait_for;
use sqlx::{AnyConnection, Connection, Row};

pub use self::postgres::Postgres;

pub const BINARY: &str = env!("CARGO_BIN_EXE_signoff-gate");

/// Long enough for a busy machine. No test passes by being quick.
const TIMEOUT: Duration = Duration::from_secs(60);
const QUIET: Duration = Duration::from_millis(1200);

pub struct Gate {
    scenario: Scenario,
    pub deployment: Deployment,
    _postgres: Option<Postgres>,
}

impl Deref for Gate {
    type Target = Scenario;

    fn deref(&self) -> &Scenario {
        &self.scenario
    }
}

/// What a command printed, and its exit code.
#[derive(Debug)]
pub struct CommandOutput {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Gate {
    pub fn new() -> Self {
        Self::on(Scenario::new().unwrap())
    }

    /// With the benchmark repository in the e2e layout.
    pub fn e2e() -> Self {
        Self::on(Scenario::in_layout(Layout::E2e).unwrap())
    }

    /// With `TEST_DATABASE=postgres`, its servers use a Postgres of their own instead of SQLite.
    pub fn on(scenario: Scenario) -> Self {
        let postgres =
            std::env::var("TEST_DATABASE").is_ok_and(|name| name == "postgres").then(|| Postgres::start().unwrap());
        let mut deployment = Deployment::new(&scenario.github, BINARY).unwrap();
        deployment.postgres_url = postgres.as_ref().map(Postgres::url);
        Self { deployment, scenario, _postgres: postgres }
    }

    /// Runs any subcommand, with the settings that `serve` has.
    pub fn run(&self, arguments: &[&str]) -> CommandOutput {
        CommandOutput::of(self.deployment.command().args(arguments))
    }

    /// The report of `check --json`.
    pub fn check(&self, pull: &Pull) -> Value {
        self.run(&["check", &pull.name(), "--json"]).json()
    }

    /// A server on SQLite that reconciles only at its start. It is killed when it is dropped.
    #[must_use]
    pub fn serve(&self) -> Server {
        self.serve_with(&[])
    }

    #[must_use]
    pub fn serve_with(&self, variables: &[(&str, &str)]) -> Server {
        // A lease that ran out on a busy machine would start the read-back, which takes longer than the timeout.
        let usual = [("SIGNOFF_GATE_RECONCILE_SECONDS", "3600"), ("SIGNOFF_GATE_LEASE_SECONDS", "60")];
        self.deployment.serve(&[&usual, variables].concat()).unwrap()
    }

    #[track_caller]
    pub fn wait_until(&self, what: &str, mut holds: impl FnMut() -> bool) {
        if let Err(error) = wait_for(what, TIMEOUT, || holds().then_some(())) {
            panic!("{error}; the server's log ends:\n{}", self.deployment.log_tail());
        }
    }

    /// Waits until the newest status of the head is `state`.
    #[track_caller]
    pub fn expect_status(&self, pull: &Pull, state: &str) -> Status {
        match wait_for(state, TIMEOUT, || pull.status().filter(|status| status.state == state)) {
            Ok(status) => status,
            Err(error) => panic!(
                "{error}; states: {:?}; newest: {:?}\nverdict: {}\nthe server's log ends:\n{}",
                pull.states(),
                pull.status().map(|status| status.description),
                pull.verdicts().pop().map(|comment| comment.body).unwrap_or_default(),
                self.deployment.log_tail()
            ),
        }
    }

    /// Reads the database directly, because polling with the `queue` command would keep a core busy.
    pub fn is_queue_empty(&self) -> bool {
        self.sql("SELECT COUNT(*) FROM jobs") == 0
    }

    /// Runs a statement on the server's database, and returns the number that it selects, if any.
    pub fn sql(&self, statement: &'static str) -> i64 {
        let url = self.deployment.database_url();
        let row = self.github.block_on(async move {
            sqlx::any::install_default_drivers();
            let mut connection = AnyConnection::connect(&url).await?;
            let rows = sqlx::query(statement).fetch_all(&mut connection).await;
            connection.close().await.and(rows)
        });
        row.unwrap().first().map_or(0, |row| row.get(0))
    }

    /// Waits until GitHub has had no request for a while.
    #[track_caller]
    pub fn settle(&self) {
        let started = Instant::now();
        let is_quiet = || started.elapsed() > QUIET && self.github.idle_time().is_none_or(|quiet| quiet > QUIET);
        self.wait_until("the server to go quiet", is_quiet);
    }
}

impl CommandOutput {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Self { code: output.status.code().unwrap_or(-1), stdout, stderr }
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

/// Whether to skip a test because a program is missing. A skip is printed. With `CI=true` nothing is skipped.
pub fn skips_without(program: &str, is_installed: bool) -> bool {
    let skips = !is_installed && !std::env::var("CI").is_ok_and(|ci| ci == "true");
    if skips {
        let test = std::thread::current().name().unwrap_or("a test").to_owned();
        // Not `eprintln!`, which the test harness would capture.
        std::io::stderr().write_all(format!("SKIPPED {test}: {program} is not installed\n").as_bytes()).unwrap();
    }
    skips
}

/// A throwaway Postgres, unless the test is to be skipped.
pub fn postgres() -> Option<Postgres> {
    (!skips_without("Postgres", Postgres::find().is_some())).then(|| Postgres::start().unwrap())
}
