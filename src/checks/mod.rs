//! The checks: pure functions from a [`CheckContext`] to an [`Outcome`], one to a file.
//!
//! They read no file contents: `analysis` parses those in the limited child process. `clippy.toml` bans the way around.
#![cfg_attr(not(test), deny(clippy::disallowed_methods))]

mod audit;
mod changes;
mod context;
mod decision;
#[cfg(test)]
mod e2e_tests;
mod exceptions;
mod inherited;
mod judge;
mod outcome;
mod overrides;
mod shared_code;
#[cfg(test)]
pub mod testing;
mod verdict;

pub mod append_only;
pub mod architecture;
pub mod changelog;
pub mod chat_template;
pub mod codeowner;
pub mod consistency;
pub mod deprecated;
pub mod description;
pub mod draft_precision;
pub mod dynamo_metrics;
pub mod engine_patch;
pub mod evals;
pub mod golden_al;
pub mod house_rules;
pub mod image;
pub mod pareto;
pub mod policy_file;
pub mod recipe;
pub mod results;
pub mod reuse;
pub mod siblings;
pub mod sweep;
pub mod template;
pub mod unverified;
pub mod workload;

pub use audit::{audit, excusing};
pub use changes::{launch_changes, row_names, scenario_name};
pub use context::CheckContext;
pub use decision::why_ignored;
pub use judge::{judge, lint, lint_with_recipes};
pub use outcome::{Cell, Finding, Level, Link, Outcome, Status, Table, code, code_list};
pub use verdict::{CheckResult, Decision, Excepted, Override, Signed, SinceSignoff, Verdict};

crate::policy::define_run!();
