//! Check 4: someone with write access has asked for the sweep to be reused, without which its results are never published.

use super::sweep::{NO_BENCHMARK, bad_pin};
use super::{CheckContext, Finding, Level, Outcome, code};
use crate::policy::Profile;

pub fn check(context: &CheckContext) -> Outcome {
    if !context.analysis.affects_benchmarks() {
        return Outcome::na(NO_BENCHMARK);
    }
    let Some(reuse) = &context.facts.reuse else {
        let (level, command) = match context.policy.profile {
            Profile::E2e => (Level::Warn, "/use <run id>"),
            _ => (Level::Fail, "/reuse-sweep-run"),
        };
        return Finding::new(level, format!("nobody with write access has posted `{command}`"))
            .fix("post it in the conversation, on a line of its own")
            .into();
    };
    let fact = match reuse.pinned {
        Some(id) => format!("{} pinned run {id}", code(&reuse.author)),
        None => format!("{} posted `/reuse-sweep-run`", code(&reuse.author)),
    };
    Outcome::pass(fact).with(bad_pin(&context.facts))
}
