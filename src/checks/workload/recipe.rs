//! What an e2e recipe tells its client. The client is Python there, so only its command and variables are in sight.

use super::{RULES, context_length, is_listed};
use crate::analysis::Analysis;
use crate::checks::{Finding, Level, code};
use crate::launch::{Client, Engine, Launch, Scenario, Setting, flags};
use crate::policy::{Policy, Profile};

const DEFAULT_DURATION: &str = "3600";

pub fn findings(launch: &Launch, analysis: &Analysis, policy: &Policy) -> Vec<Finding> {
    if policy.profile != Profile::E2e || launch.target.scenario == Scenario::Unknown {
        return Vec::new();
    }
    let mut findings = reused_work(launch);
    for client in launch.clients.iter().filter(|client| client.program.is_none()) {
        findings.extend(other_command(launch, client, policy));
        let variables = client.args.iter().filter(|setting| flags::is_variable(&setting.name));
        findings.extend(variables.filter_map(|setting| variable(launch, setting, analysis)));
    }
    findings
}

fn other_command(launch: &Launch, client: &Client, policy: &Policy) -> Option<Finding> {
    let command = client.args.get("command")?;
    let text = command.value.text().trim();
    let is_standard = match (launch.target.scenario, text.split_whitespace().collect::<Vec<_>>().as_slice()) {
        _ if text.contains([';', '&', '|', '\n', '`']) || text.contains("$(") => false,
        (Scenario::Video, _) => text.starts_with(&RULES.video_client),
        (_, ["bash", script, ..]) => {
            policy.srt_recipes.clients.iter().any(|name| script.ends_with(&format!("/{name}")))
        }
        _ => false,
    };
    let message = format!("the client of {} is {}, not the standard one", code(launch.name()), code(text));
    (!is_standard).then(|| Finding::warn(message).at(&command.at).fix("Leave the command to the shared block."))
}

fn variable(launch: &Launch, setting: &Setting, analysis: &Analysis) -> Option<Finding> {
    let (name, value) = (setting.name.as_str(), setting.value.text());
    let (level, effect) = match name {
        "DURATION" => {
            let own = analysis.row_of(launch).and_then(|row| row.fields.known("duration")).unwrap_or(DEFAULT_DURATION);
            (own != value).then(|| (Level::Fail, format!("but the standard is {}", code(own))))?
        }
        "AIPERF_MAX_CONTEXT_LENGTH" => {
            let served = launch.servers.iter().filter_map(context_length).map(|(_, tokens)| tokens).min();
            match served.zip(value.parse::<u64>().ok()) {
                Some((served, replayed)) if replayed >= served => return None,
                Some((served, _)) => (Level::Fail, format!("which drops traces that fit the server's {served} tokens")),
                None => (Level::Warn, "which may drop the longest traces".to_owned()),
            }
        }
        "PYTHONPATH"
            if launch.target.scenario == Scenario::Video && Some(&*setting.at.path) != launch.source.as_deref() =>
        {
            return None;
        }
        _ if is_listed(&RULES.harmless_variables, name) || flags::is_known_harmless(Engine::Other, setting) => {
            return None;
        }
        _ => (Level::Warn, "which may change the load".to_owned()),
    };
    let message = format!("the client of {} gets {}, {effect}", code(launch.name()), code(setting));
    Some(Finding::new(level, message).at(&setting.at).fix("Remove it, so that the load stays the standard one."))
}

fn reused_work(launch: &Launch) -> Vec<Finding> {
    let mut findings = Vec::new();
    for server in launch.servers.iter().filter(|_| launch.target.scenario == Scenario::Video) {
        for (name, wanted) in RULES.video_settings.get(&server.engine).into_iter().flatten() {
            let given = server.first_of(&[name]);
            if given.and_then(Setting::switch) != Some(*wanted) {
                let needed = code(format!("{name}={wanted}"));
                let message =
                    format!("{} lacks {needed}, so it may reuse the work of an earlier request", code(launch.name()));
                findings.push(
                    Finding::fail(message).at(given.map_or(&server.at, |own| &own.at)).fix(format!("Set {needed}.")),
                );
            }
        }
    }
    findings
}
