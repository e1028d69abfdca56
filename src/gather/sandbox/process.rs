//! The parent's handle on one child, and what its death means.

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, bail};
use rustix::process::Signal;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};

use super::Limits;
use super::child::PANICKED;
use super::protocol::{Report, encode};

const MAX_ANSWER_BYTES: u64 = 64 << 20;
/// The child's own limit counts processor time. Silence for this long means an overloaded machine.
const STALL_TIMEOUT: Duration = Duration::from_secs(180);

pub struct Process {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    limits: Limits,
}

/// Why a job was not finished.
pub enum Stop {
    /// The files are at fault. The text says which limit they hit.
    Limit(String),
    Outage(anyhow::Error),
}

impl<E: Into<anyhow::Error>> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::Outage(error.into())
    }
}

impl Process {
    pub fn start(program: &Path, limits: Limits) -> anyhow::Result<Self> {
        let mut child = Command::new(program)
            .args(["analyse", &limits.cpu_seconds.to_string(), &limits.memory_mib.to_string()])
            .env_clear()
            // By default the allocator reserves a gibibyte at once, which is all that the child may have.
            .env("MIMALLOC_ARENA_RESERVE", "32MiB")
            // An interrupt meant for the parent must leave it time to finish its jobs.
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true)
            .spawn()
            .with_context(|| format!("could not start {} to analyse files", program.display()))?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).context("the analysis has no pipes")?;
        Ok(Self { child, input, output: BufReader::with_capacity(64 << 10, output), limits })
    }

    pub async fn send(&mut self, message: &impl Serialize) -> Result<(), Stop> {
        match self.input.write_all(&encode(message)?).await {
            Ok(()) => Ok(()),
            Err(_) => Err(Stop::Limit(self.exit_cause().await?)),
        }
    }

    pub async fn receive<T: DeserializeOwned>(&mut self) -> Result<Report<T>, Stop> {
        let mut line = Vec::new();
        let mut capped = (&mut self.output).take(MAX_ANSWER_BYTES);
        let read = tokio::time::timeout(STALL_TIMEOUT, capped.read_until(b'\n', &mut line));
        read.await.context("the analysis stalled")??;
        if line.ends_with(b"\n") {
            Ok(serde_json::from_slice(&line).context("the analysis gave an unreadable answer")?)
        } else if capped.limit() == 0 {
            Err(Stop::Limit(format!("it expands to more than the limit of {} MiB", MAX_ANSWER_BYTES >> 20)))
        } else {
            Err(Stop::Limit(self.exit_cause().await?))
        }
    }

    /// An error if the child was stopped from outside, which says nothing about the files.
    async fn exit_cause(&mut self) -> anyhow::Result<String> {
        let mut stderr_tail = Vec::new();
        if let Some(stderr) = self.child.stderr.take() {
            stderr.take(4096).read_to_end(&mut stderr_tail).await?;
        }
        let stderr_tail = String::from_utf8_lossy(&stderr_tail);
        let status = self.child.wait().await?;
        let Limits { cpu_seconds, memory_mib } = self.limits;
        Ok(match status.signal().and_then(Signal::from_named_raw) {
            Some(Signal::XCPU) => format!("analysis exceeded its limit of {cpu_seconds} s"),
            Some(Signal::ABORT) if stderr_tail.contains("memory allocation") => {
                format!("analysis exceeded its limit of {memory_mib} MiB of memory")
            }
            Some(Signal::ABORT | Signal::SEGV | Signal::BUS) => "it is nested too deeply to analyse".to_owned(),
            _ if status.code() == Some(PANICKED) => format!("the analysis failed on it: {}", stderr_tail.trim()),
            _ => bail!("the analysis was stopped ({status}) {}", stderr_tail.trim()),
        })
    }
}
