//! What the soak and the benchmark share.

pub mod data;
#[allow(dead_code, reason = "each bench uses a part of it")]
#[path = "../../tests/gate/support/postgres.rs"]
pub mod postgres;

use std::path::PathBuf;

use anyhow::Context;

#[derive(clap::Args)]
pub struct Binary {
    /// The signoff-gate to run [default: the one that Cargo has just built]
    #[arg(long, value_name = "FILE", default_value = env!("CARGO_BIN_EXE_signoff-gate"), hide_default_value = true)]
    binary: PathBuf,
    /// `cargo bench` passes this flag to every bench target.
    #[arg(long = "bench", hide = true)]
    _bench: bool,
}

impl Binary {
    pub fn locate(&self) -> anyhow::Result<PathBuf> {
        self.binary.canonicalize().with_context(|| format!("cannot find {}", self.binary.display()))
    }
}

/// A field of Linux's `/proc/<pid>/status` in megabytes: `VmRSS` is resident now, `VmHWM` its peak.
pub fn memory(pid: u32, field: &str) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let line = status.lines().find(|line| line.starts_with(field))?;
    Some(line.split_whitespace().nth(1)?.parse::<f64>().ok()? * 1024.0 / 1e6)
}
