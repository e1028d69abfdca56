//! The baseline for intake, installed from npm into a temporary folder.
//!
//! `.ci/run` does not check it. After a change, run `npm ci --ignore-scripts && npm run check` in `probot/`.

use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::Context;
use signoff_gate::demo::fake_github::FakeGitHub;
use signoff_gate::demo::fake_github::access::{APP_ID, WEBHOOK_SECRET, private_key_pem};
use signoff_gate::demo::{free_port, wait_for};
use tempfile::TempDir;

use crate::fixture::timed;

const FILES: [(&str, &str); 3] = [
    ("package.json", include_str!("probot/package.json")),
    ("package-lock.json", include_str!("probot/package-lock.json")),
    ("server.js", include_str!("probot/server.js")),
];

pub struct Probot(TempDir);

/// Dropping it ends the process.
pub struct Running {
    pub webhook_url: String,
    process: Child,
}

impl Probot {
    pub fn install() -> anyhow::Result<Self> {
        let folder = TempDir::new()?;
        for (name, text) in FILES {
            std::fs::write(folder.path().join(name), text)?;
        }
        timed(
            Command::new("npm").args(["ci", "--omit=dev", "--ignore-scripts", "--no-audit"]).current_dir(&folder),
            &[0],
        )?;
        Ok(Self(folder))
    }

    /// With no database, its handler is empty.
    pub fn start(&self, github: &FakeGitHub, database: Option<String>) -> anyhow::Result<Running> {
        let address = std::net::SocketAddr::from(([127, 0, 0, 1], free_port()?));
        let process = Command::new("node")
            .arg("server.js")
            .current_dir(&self.0)
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .envs(database.map(|url| ("DATABASE_URL", url)))
            .envs([("NODE_ENV", "production"), ("LOG_LEVEL", "warn"), ("WEBHOOK_SECRET", WEBHOOK_SECRET)])
            .envs([("APP_ID", APP_ID.to_string()), ("PRIVATE_KEY", private_key_pem())])
            .envs([("HOST", address.ip().to_string()), ("PORT", address.port().to_string())])
            .envs([("GHE_PROTOCOL", "http"), ("GHE_HOST", github.url().trim_start_matches("http://"))])
            .stdout(Stdio::null())
            .spawn()
            .context("cannot run node")?;
        let running = Running { webhook_url: format!("http://{address}/api/github/webhooks"), process };
        wait_for("Probot to start", Duration::from_secs(60), || std::net::TcpStream::connect(address).ok())?;
        Ok(running)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Both fail only if it has already ended.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
