//! Check 8: a launch that speculates is benchmarked through the chat template.

use itertools::Itertools;

use super::{Case, Finding, Level, Outcome, code};
use crate::launch::{Client, Launch, Scenario};
use crate::syntax::text::counted;

pub fn check(case: &Case) -> Outcome {
    let analysis = &case.analysis;
    let drafts = |launch: &&Launch| launch.speculates() || analysis.speculates_unseen(launch);
    let launches = analysis.launches.iter().filter(drafts).collect_vec();
    let outcome = match launches.iter().map(|launch| launch.name()).unique().count() {
        0 => Outcome::na("no affected launch speculates"),
        configs => {
            Outcome::pass(format!("prompts go through the chat template in {}", counted(configs, "speculating config")))
        }
    };
    let unreadable = analysis.unreadable().map(|problem| Finding::unreadable(Level::Warn, problem));
    outcome.with(launches.into_iter().filter_map(judge).chain(unreadable))
}

fn judge(launch: &Launch) -> Option<Finding> {
    let name = code(launch.name());
    let with = |answer| launch.clients.iter().find(|client| client.chat_template == answer);
    if let (Some(raw), Some(speculation)) = (with(Some(false)), launch.speculation()) {
        let message = format!("{name} speculates ({}), but its client sends raw prompts", code(speculation.switch));
        return Some(Finding::fail(message).at(&raw.at).at(&speculation.switch.at).fix(advice(raw)));
    }
    if let Some(client) = with(None).or(with(Some(false))) {
        let message = format!("{name} speculates, and reading cannot confirm that its client uses the chat template");
        return Some(Finding::warn(message).at(&client.at).fix(advice(client)));
    }
    // The agentic replay has no other endpoint than chat.
    (launch.clients.is_empty() && launch.target.scenario != Scenario::Agentic).then(|| {
        let why = launch.unresolved.as_ref().map_or("no benchmark client was found", |problem| &problem.message);
        Finding::warn(format!("{name} speculates, and its use of the chat template cannot be read: {}", code(why)))
            .at(&launch.target.at)
            .fix("Confirm in a job's log that the client applies the chat template.")
    })
}

fn advice(client: &Client) -> &'static str {
    if client.args.get("USE_CHAT_TEMPLATE").is_some() {
        "Remove `USE_CHAT_TEMPLATE` from the recipe: the launcher sets it."
    } else if client.at.path.ends_with(".yaml") {
        "Set `benchmark.use_chat_template: true` in the recipe."
    } else {
        "Pass `--use-chat-template` to the benchmark client (`--dsv4` for DeepSeek-V4)."
    }
}
