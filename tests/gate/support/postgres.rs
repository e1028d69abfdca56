//! A temporary Postgres on loopback, stopped and removed when it is dropped.

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::Context;
use rustix::process::{Pid, Signal, geteuid, kill_process};
use signoff_gate::demo::{free_port, wait_for};
use tempfile::TempDir;

/// Postgres refuses to run as root, so root runs it as `nobody`.
const NOBODY: u32 = 65534;

pub struct Postgres {
    programs: PathBuf,
    port: u16,
    process: Option<Child>,
    folder: TempDir,
}

impl Postgres {
    /// Where its programs are: on `PATH`, or in the newest of Debian's folders.
    pub fn find() -> Option<PathBuf> {
        let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
        let newest = versions.max_by_key(|folder| folder.file_name().to_string_lossy().parse::<u32>().ok());
        let path = std::env::var_os("PATH").unwrap_or_default();
        let mut folders = std::env::split_paths(&path).chain(newest.map(|folder| folder.path().join("bin")));
        folders.find(|folder| ["initdb", "postgres"].iter().all(|program| folder.join(program).is_file()))
    }

    /// Starts an empty one, with the default settings for durability.
    pub fn start() -> anyhow::Result<Self> {
        let programs =
            Self::find().context("Postgres is not installed: no initdb on PATH or under /usr/lib/postgresql")?;
        let folder = tempfile::Builder::new().prefix("signoff-gate-postgres-").tempdir()?;
        if geteuid().is_root() {
            std::os::unix::fs::chown(folder.path(), Some(NOBODY), Some(NOBODY))?;
        }
        let mut postgres = Self { programs, port: free_port()?, process: None, folder };
        let options = ["--username=gate", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"];
        let made = postgres.command("initdb").args(options).output()?;
        anyhow::ensure!(made.status.success(), "initdb failed: {}", String::from_utf8_lossy(&made.stderr));
        postgres.resume()?;
        Ok(postgres)
    }

    /// The value for `DATABASE_URL`.
    pub fn url(&self) -> String {
        Self::url_on(self.port)
    }

    /// The same for a proxy in front of it.
    pub fn url_on(port: u16) -> String {
        format!("postgres://gate@127.0.0.1:{port}/postgres")
    }

    pub fn data_folder(&self) -> PathBuf {
        self.folder.path().join("data")
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    /// Stops it at once, as a crash would.
    pub fn crash(&mut self) {
        if let Some(mut process) = self.process.take() {
            // Both fail only if it has already ended.
            let _ = kill_process(Pid::from_child(&process), Signal::QUIT);
            let _ = process.wait();
        }
    }

    /// Starts it on the same data and port, and waits until it accepts connections.
    pub fn resume(&mut self) -> anyhow::Result<()> {
        let log = self.folder.path().join("log");
        let mut command = self.command("postgres");
        command.args(["-h", "127.0.0.1", "-k", "", "-p", &self.port.to_string()]).stderr(File::create(&log)?);
        let process = self.process.insert(command.spawn()?);
        let printed = || fs::read_to_string(&log).unwrap_or_default();
        let is_ready = wait_for("Postgres to start", Duration::from_secs(60), || match process.try_wait() {
            Ok(None) => printed().contains("ready to accept connections").then_some(true),
            _ => Some(false),
        })?;
        anyhow::ensure!(is_ready, "Postgres exited during startup: {}", printed());
        Ok(())
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.programs.join(program));
        command.current_dir(self.folder.path()).args(["-D", "data"]).env("LC_ALL", "C").stdin(Stdio::null());
        if geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.crash();
    }
}
