//! `signoff-gate analyse`: the child that `gather::sandbox` starts.

use std::process::ExitCode;

use crate::gather::sandbox::{self, Limits};

#[derive(clap::Args)]
pub struct Args {
    cpu_seconds: u64,
    memory_mib: u64,
}

pub fn run(Args { cpu_seconds, memory_mib }: Args) -> anyhow::Result<ExitCode> {
    sandbox::serve(Limits { cpu_seconds, memory_mib })?;
    Ok(ExitCode::SUCCESS)
}
