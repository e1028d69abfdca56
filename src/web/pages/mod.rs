//! One file for each page, and for each larger part of the verdict's.

pub mod config;
pub mod configs;
pub mod pulls;
pub mod rejections;
pub mod timeline;
pub mod verdict;

mod chart;
mod differences;
mod excerpts;
mod findings;
mod launch_changes;
mod plot;
mod pull_filters;
mod results;

use anyhow::Context;

use crate::checks::Verdict;
use crate::store::history::VerdictRow;

fn parse_verdict(decided: &VerdictRow) -> anyhow::Result<Verdict> {
    serde_json::from_str(&decided.json).with_context(|| format!("verdict {} is unreadable", decided.verdict_id))
}
