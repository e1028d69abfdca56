//! What the soak and the benchmark share.

pub mod data;

use std::path::PathBuf;
use std::process::Command;

use anyhow::Context;

#[derive(clap::Args)]
pub struct Binary {
    /// The signoff-gate to run [default: this checkout's, built now in the same profile]
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
}

impl Binary {
    pub fn locate(&self) -> anyhow::Result<PathBuf> {
        if let Some(given) = &self.binary {
            return given.canonicalize().with_context(|| format!("cannot find {}", given.display()));
        }
        let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
        cargo.current_dir(env!("CARGO_MANIFEST_DIR")).args(["build", "--quiet", "--bin", "signoff-gate"]);
        cargo.args((!cfg!(debug_assertions)).then_some("--release"));
        anyhow::ensure!(cargo.status().context("cannot run cargo; give --binary")?.success(), "the build failed");
        let example = std::env::current_exe()?;
        Ok(example.ancestors().nth(2).context("the example is not in a target folder")?.join("signoff-gate"))
    }
}

/// A field of Linux's `/proc/<pid>/status` in megabytes: `VmRSS` is resident now, `VmHWM` its peak.
pub fn memory(pid: u32, field: &str) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let line = status.lines().find(|line| line.starts_with(field))?;
    Some(line.split_whitespace().nth(1)?.parse::<f64>().ok()? * 1024.0 / 1e6)
}
