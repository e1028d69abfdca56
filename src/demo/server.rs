//! The real `signoff-gate` as a child process, pointed at the fake GitHub.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use anyhow::Context;
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use super::fake_github::FakeGitHub;
use super::fake_github::access::{APP_ID, USER_TOKEN, WEBHOOK_SECRET, private_key_pem};
use super::{free_port, wait_for};

const START_STOP_TIMEOUT: Duration = Duration::from_secs(60);

/// The binary, and a temporary folder for its key, its SQLite file and its log.
pub struct Deployment {
    github: FakeGitHub,
    binary: PathBuf,
    folder: TempDir,
    /// In place of the SQLite file.
    pub postgres_url: Option<String>,
}

impl Deployment {
    pub fn new(github: &FakeGitHub, binary: impl AsRef<Path>) -> anyhow::Result<Self> {
        let binary = binary.as_ref();
        let binary = binary.canonicalize().with_context(|| format!("cannot find {}", binary.display()))?;
        let folder =
            tempfile::Builder::new().prefix("signoff-gate-").tempdir().context("cannot make a temporary folder")?;
        fs::write(folder.path().join("app.pem"), private_key_pem())?;
        Ok(Self { github: github.clone(), binary, folder, postgres_url: None })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn database_url(&self) -> String {
        self.postgres_url.clone().unwrap_or_else(|| self.sqlite_url())
    }

    pub fn sqlite_url(&self) -> String {
        format!("sqlite://{}", self.folder().join("gate.db").display())
    }

    /// The binary with every setting that it needs, and nothing of our own environment but `PATH`.
    pub fn command(&self) -> Command {
        self.configure(Command::new(&self.binary))
    }

    fn configure(&self, mut command: Command) -> Command {
        command
            .current_dir(self.folder())
            .stdin(Stdio::null())
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .env("GITHUB_API_URL", self.github.url())
            .env("GITHUB_TOKEN", USER_TOKEN)
            .env("GITHUB_APP_ID", APP_ID.to_string())
            .env("GITHUB_PRIVATE_KEY_PATH", self.folder().join("app.pem"))
            .env("GITHUB_WEBHOOK_SECRET", WEBHOOK_SECRET)
            .env("DATABASE_URL", self.database_url());
        command
    }

    /// Starts `serve` with `variables` on top of the usual ones. Once it is healthy, it receives its share of the webhooks.
    pub fn serve(&self, variables: &[(&str, &str)]) -> anyhow::Result<Server> {
        self.start(self.command(), variables)
    }

    /// As [`Self::serve`], after a shell command such as `ulimit`.
    pub fn serve_under(&self, setup: &str, variables: &[(&str, &str)]) -> anyhow::Result<Server> {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!(r#"{setup} && exec "$0" "$@""#)]).arg(&self.binary);
        self.start(self.configure(shell), variables)
    }

    fn start(&self, mut command: Command, variables: &[(&str, &str)]) -> anyhow::Result<Server> {
        self.github.world().is_live = true;
        let address = format!("127.0.0.1:{}", free_port()?);
        let url = format!("http://{address}");
        let log = File::options().create(true).append(true).open(self.log_path())?;
        command.arg("serve").env("SIGNOFF_GATE_LISTEN", &address).env("SIGNOFF_GATE_PUBLIC_URL", &url);
        let process = command.envs(variables.iter().copied()).stdout(log.try_clone()?).stderr(log).spawn()?;

        let mut server = Server { github: self.github.clone(), url, process };
        let exit = wait_for("the server to start", START_STOP_TIMEOUT, || match server.process.try_wait() {
            Ok(None) => server.get("/healthz").is_ok_and(|(status, _)| status == 200).then_some(None),
            ended => Some(ended.ok().flatten()),
        })?;
        if let Some(exit) = exit {
            anyhow::bail!("the server exited during startup ({exit}):\n{}", self.log_tail());
        }
        self.github.world().receivers.push(server.webhook_url());
        Ok(server)
    }

    /// What all of its servers have printed.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.log_path()).unwrap_or_default()).into_owned()
    }

    pub fn log_tail(&self) -> String {
        let log = self.log();
        let lines: Vec<&str> = log.lines().collect();
        lines[lines.len().saturating_sub(25)..].join("\n")
    }

    fn log_path(&self) -> PathBuf {
        self.folder().join("server.log")
    }
}

/// A running `serve`. Dropping it is `kill -9`.
pub struct Server {
    github: FakeGitHub,
    url: String,
    process: Child,
}

impl Server {
    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn webhook_url(&self) -> String {
        format!("{}/webhook", self.url)
    }

    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    /// The status and body of a page.
    pub fn get(&self, path: &str) -> anyhow::Result<(u16, String)> {
        self.send(self.github.http().get(format!("{}{path}", self.url)))
    }

    /// As [`Self::get`], for any request made with [`FakeGitHub::http`].
    pub fn send(&self, request: reqwest::RequestBuilder) -> anyhow::Result<(u16, String)> {
        self.github.block_on(async move {
            let response = request.timeout(Duration::from_secs(30)).send().await?;
            Ok((response.status().as_u16(), response.text().await?))
        })
    }

    pub fn signal(&self, signal: Signal) -> anyhow::Result<()> {
        Ok(kill_process(Pid::from_child(&self.process), signal)?)
    }

    /// Sends SIGTERM and waits for the process to exit.
    pub fn stop(mut self) -> anyhow::Result<ExitStatus> {
        self.signal(Signal::TERM)?;
        Ok(wait_for("the server to stop", START_STOP_TIMEOUT, || self.process.try_wait().transpose())??)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Both fail only if it has already ended.
        let _ = self.process.kill();
        let _ = self.process.wait();
        let receiver = self.webhook_url();
        self.github.world().receivers.retain(|other| *other != receiver);
    }
}
