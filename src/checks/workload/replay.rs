//! The agentic replay, beside the one that the merge base's library starts by default.

use itertools::Itertools;

use super::{RULES, is_listed};
use crate::analysis::Analysis;
use crate::checks::{Finding, Level, code};
use crate::launch::{Client, Launch, Setting};

const DURATION: &str = "benchmark-duration";

pub fn findings(launch: &Launch, client: &Client, analysis: &Analysis) -> Vec<Finding> {
    let Some(standard) = analysis.standard_replays.get(launch.name()).filter(|_| client.is_replay()) else {
        return Vec::new();
    };
    let own_duration = analysis.row_of(launch).and_then(|row| row.fields.get("duration"));
    // A recipe's own keys and variables are among its client's settings, and are no flags of the replay.
    let is_recipe = client.args.get("command").is_some();
    let given = client.args.iter().filter(|setting| !is_recipe || !setting.at.path.ends_with(".yaml"));
    let names = standard.iter().chain(given).map(|setting| &*setting.name).unique();
    let finding = |name: &str| {
        let (found, wanted) = (client.args.get(name), own_duration.filter(|_| name == DURATION).or(standard.get(name)));
        let text = |setting: Option<&Setting>| setting.map(|own| own.value.text().to_owned());
        if text(found) == text(wanted) {
            return None;
        }
        let is_known = [found, wanted].into_iter().flatten().all(|own| own.value.known().is_some());
        let level = if is_known && is_listed(&RULES.replay_workload, name) { Level::Fail } else { Level::Warn };
        let [has, standard] = [found, wanted].map(|setting| text(setting).map_or("none".to_owned(), code));
        let message = format!(
            "the replay of {} has {has} for {}, but the standard is {standard}",
            code(launch.name()),
            code(format!("--{name}"))
        );
        let lines = found.into_iter().flat_map(|own| own.value_at.iter().chain([&own.at])).chain([&client.at]);
        Some(lines.fold(Finding::new(level, message), Finding::at).fix("Leave the replay as the library starts it."))
    };
    names.filter(|name| !is_listed(&RULES.harmless_replay_flags, name)).filter_map(finding).collect()
}
