//! What the subcommands share: writing to standard output, and exit codes.

use std::io::{self, Write};
use std::process::ExitCode;

use serde::Serialize;

use crate::checks::Decision;

/// Drops colours where they are not wanted. A reader that stops early, such as `head`, is not an error.
pub fn print(text: &str) -> io::Result<()> {
    match anstream::stdout().lock().write_all(text.as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

pub fn print_json(value: &impl Serialize) -> io::Result<()> {
    print(&(serde_json::to_string_pretty(value)? + "\n"))
}

pub fn exit_code(decision: Decision) -> ExitCode {
    ExitCode::from(match decision {
        Decision::Pass => 0,
        Decision::Rejected => 1,
        Decision::Error => 2,
        Decision::Pending => 3,
    })
}
