//! Which configs and settings a finding is about. Where that is in doubt it is about more, which excuses less.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::checks::{CheckContext, Finding};
use crate::launch::{Engine, Launch, Setting, flags};
use crate::policy::Subject;
use crate::syntax::Location;
use crate::syntax::text::wildcard_match;

/// One thing that an exception must cover. `None` is covered only by an exception that does not narrow that part.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Case<'a> {
    pub config: Option<&'a str>,
    pub setting: Option<&'a str>,
}

pub fn cases<'a>(finding: &'a Finding, context: &'a CheckContext) -> Vec<Case<'a>> {
    let pairs = |configs: BTreeSet<&'a str>, setting: Option<&'a str>| {
        let unknown = configs.is_empty().then_some(None);
        configs.into_iter().map(Some).chain(unknown).map(move |config| Case { config, setting })
    };
    if !finding.settings.is_empty() {
        let of_setting = |text: &'a String| {
            let users = launches_with(context, |own| is_among(&own.at, &finding.evidence) && typed(own) == *text);
            pairs(if users.is_empty() { configs(finding, context) } else { users }, Some(text))
        };
        return finding.settings.iter().flat_map(of_setting).collect();
    }
    let (configs, settings) = (configs(finding, context), quoted_settings(&finding.message));
    let unknown = settings.is_empty().then_some(None);
    settings.into_iter().map(Some).chain(unknown).flat_map(|setting| pairs(configs.clone(), setting)).collect()
}

/// `--flag value` or `VARIABLE=value`.
pub fn typed(Setting { name, value, .. }: &Setting) -> String {
    if flags::is_variable(name) { format!("{name}={value}") } else { format!("--{name} {value}") }
}

pub fn quoted(message: &str) -> impl Iterator<Item = &str> {
    message.split('`').skip(1).step_by(2)
}

/// The first setting that a message quotes, and those listed with it. Later ones are what was expected, or hints.
fn quoted_settings(message: &str) -> Vec<&str> {
    let is_setting = |text: &str| {
        let is_marked =
            |own: Subject| text.starts_with("--") || text.contains('=') || own.is_variable && own.name.contains('_');
        Subject::parse(text).is_some_and(is_marked)
    };
    let mut pieces = message.split('`').tuples().skip_while(|(_, text)| !is_setting(text));
    let first = pieces.next();
    let listed = pieces.take_while(|(between, text)| [", ", " and ", " or "].contains(between) && is_setting(text));
    first.into_iter().chain(listed).map(|(_, text)| text).collect()
}

fn configs<'a>(finding: &'a Finding, context: &'a CheckContext) -> BTreeSet<&'a str> {
    let analysis = &*context.analysis;
    let entries = || analysis.entries.iter().map(|affected| &affected.entry);
    let all: BTreeSet<_> =
        entries().map(|entry| &*entry.key).chain(analysis.launches.iter().map(Launch::name)).collect();
    let named: BTreeSet<_> = quoted(&finding.message).filter(|text| all.contains(text)).collect();
    let is_cut_short =
        finding.message.split('`').step_by(2).any(|words| words.starts_with(" and ") && words.contains(" more"));
    if !named.is_empty() && !is_cut_short {
        return named;
    }
    if !named.is_empty() || finding.evidence.is_empty() {
        return all;
    }
    let is_cited = |at: &Location| is_among(at, &finding.evidence);
    let mut owners = launches_with(context, |setting| is_cited(&setting.at));
    let effects = analysis.effects.iter().filter(|own| own.effect.lines().any(is_cited));
    owners.extend(effects.filter_map(|own| analysis.launches.get(own.launch?)).map(Launch::name));
    let has_line = |entry: &&crate::launch::config::Entry| {
        let rows = entry.rows.iter().map(|row| &row.at);
        entry.fields.iter().map(|field| &field.at).chain(rows).chain([&entry.at]).any(is_cited)
    };
    owners.extend(entries().filter(has_line).map(|entry| &*entry.key));
    if owners.is_empty() {
        let is_in_source =
            |launch: &&Launch| finding.evidence.iter().any(|at| launch.source.as_deref() == Some(&at.path));
        owners.extend(analysis.launches.iter().filter(is_in_source).map(Launch::name));
    }
    owners
}

fn launches_with(context: &CheckContext, is_wanted: impl Fn(&Setting) -> bool) -> BTreeSet<&str> {
    let has_it = |launch: &&Launch| {
        let servers = launch.servers.iter().flat_map(|server| server.settings());
        let clients = launch.clients.iter().flat_map(|client| client.args.iter());
        servers.chain(clients).chain(launch.launcher_env.iter()).chain(launch.orchestration.iter()).any(&is_wanted)
    };
    context.analysis.launches.iter().filter(has_it).map(Launch::name).collect()
}

fn is_among(at: &Location, lines: &[Location]) -> bool {
    lines.iter().any(|line| line.line == at.line && line.path == at.path)
}

/// Any spelling of a flag matches any other, and a JSON flag covers its keys.
pub fn setting_matches(pattern: &str, found: &str) -> bool {
    let Some((wanted, found)) = Subject::parse(pattern).zip(Subject::parse(found)) else { return false };
    let normal = |text: &str| text.to_lowercase().replace('_', "-");
    let is_same = |wanted: String, found: String| {
        [wanted.clone(), format!("{wanted}.*"), format!("*.{wanted}")].iter().any(|own| wildcard_match(own, &found))
    };
    let by_engine = |engine| is_same(normal(&flags::canonical(engine, wanted.name)), normal(found.name));
    (is_same(normal(wanted.name), normal(found.name)) || [Engine::Vllm, Engine::Sglang].into_iter().any(by_engine))
        && wanted.value.is_none_or(|value| wildcard_match(&normal(value), &normal(found.value.unwrap_or("true"))))
}
