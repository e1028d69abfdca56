//! Check 4: someone with write access has asked for the sweep to be reused, without which its results are never published.

use super::sweep::{NO_BENCHMARK, bad_pin};
use super::{CheckContext, Finding, Level, Outcome, code};

pub fn check(context: &CheckContext) -> Outcome {
    if !context.analysis.affects_benchmarks() {
        return Outcome::na(NO_BENCHMARK);
    }
    let settings = &context.policy.reuse;
    let Some(reuse) = &context.facts.reuse else {
        let command = settings.pin_commands.first().map_or(settings.command.clone(), |pin| format!("{pin} <run id>"));
        let Some(level) = Level::of(settings.missing) else { return Outcome::na("the policy needs no reuse command") };
        return Finding::new(level, format!("nobody with write access has posted {}", code(command)))
            .fix("post it in the conversation, on a line of its own")
            .into();
    };
    let fact = match reuse.pinned {
        Some(id) => format!("{} pinned run {id}", code(&reuse.author)),
        None => format!("{} posted {}", code(&reuse.author), code(&settings.command)),
    };
    Outcome::pass(fact).with(bad_pin(&context.facts))
}
