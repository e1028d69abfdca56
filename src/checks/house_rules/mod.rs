//! Check 20: every affected launch keeps the rules that the policy file adds.

#[cfg(test)]
mod tests;

use itertools::Itertools;

use super::deprecated::scenario_name;
use super::{CheckContext, Finding, Level, Outcome, code};
use crate::launch::{Engine, Launch, Server, Setting, Target, flags};
use crate::policy::{Rule, Severity, Subject};
use crate::syntax::text::{counted, wildcard_match};
use crate::syntax::{Location, Value, Word};

/// Whether a server has what a rule names.
enum Presence<'a> {
    Has(&'a Location),
    /// It hangs on a word that cannot be read.
    Unknown(&'a Location),
    Lacks,
}

pub fn check(context: &CheckContext) -> Outcome {
    let rules = context.policy.rules.iter().filter(|rule| rule.severity != Some(Severity::Off)).collect_vec();
    if rules.is_empty() {
        return Outcome::na("the policy has no rules of its own");
    }
    let unreadable = context.analysis.problems.iter().map(|problem| Finding::unreadable(Level::Warn, problem));
    let pairs = rules.into_iter().cartesian_product(&context.analysis.launches);
    let pairs = pairs.filter(|(rule, launch)| is_in_scope(rule, &launch.target)).collect_vec();
    let outcome = match pairs.iter().map(|(rule, _)| rule).dedup().count() {
        0 => Outcome::na("no rule of the policy covers an affected launch"),
        count => Outcome::pass(format!("the affected launches keep {} of the policy", counted(count, "rule"))),
    };
    outcome.with(pairs.into_iter().flat_map(|(rule, launch)| breaches(rule, launch)).chain(unreadable))
}

fn is_in_scope(rule: &Rule, target: &Target) -> bool {
    let allows = |patterns: &[String], names: &[&str]| {
        let fits = |(pattern, name): (&String, &&str)| wildcard_match(&pattern.to_lowercase(), &name.to_lowercase());
        patterns.is_empty() || patterns.iter().cartesian_product(names).any(fits)
    };
    let engine = Engine::of_framework(&target.framework);
    let kind = if target.scenario.is_fixed_length() { "fixed-length" } else { "" };
    allows(&rule.engine, &[&engine.to_string(), &engine.base().to_string()])
        && allows(&rule.model, &[&target.model_prefix, target.model.as_deref().unwrap_or_default()])
        && allows(&rule.hardware, &[&target.hardware])
        && allows(&rule.scenario, &[kind, &scenario_name(target.scenario)])
}

fn breaches(rule: &Rule, launch: &Launch) -> Vec<Finding> {
    let Some(subject) = rule.subject() else { return Vec::new() };
    let (name, typed, is_ban) = (code(launch.name()), code(rule.typed()), !rule.ban.is_empty());
    let level = if rule.severity == Some(Severity::Warn) { Level::Warn } else { Level::Fail };
    let why = if rule.message.is_empty() {
        String::new()
    } else {
        format!(": {}", rule.message.split_whitespace().join(" "))
    };
    let unknown = |at: &Location| {
        let verb = if is_ban { "bans" } else { "requires" };
        Finding::warn(format!("cannot tell whether {name} has {typed}, which the policy {verb}{why}"))
            .fix("read the launch, or write the value out")
            .at(at)
    };
    if launch.servers.is_empty() {
        return vec![unknown(&launch.target.at)];
    }
    let breach = |server| match (presence(subject, server, launch), is_ban) {
        (Presence::Has(at), true) => {
            Some(Finding::new(level, format!("{name} has {typed}, which the policy bans{why}")).fix("remove it").at(at))
        }
        (Presence::Lacks, false) => {
            let message = format!("{name} lacks {typed}, which the policy requires{why}");
            Some(Finding::new(level, message).fix(format!("set {typed}")).at(&server.at))
        }
        (Presence::Unknown(at), _) => Some(unknown(at)),
        (Presence::Has(_), false) | (Presence::Lacks, true) => None,
    };
    launch.servers.iter().filter_map(breach).collect()
}

fn presence<'a>(subject: Subject, server: &'a Server, launch: &'a Launch) -> Presence<'a> {
    let settings = match subject.is_variable {
        true => {
            let inherited = launch.launcher_env.iter().filter(|setting| server.env.get(&setting.name).is_none());
            server.env.iter().chain(inherited).collect_vec()
        }
        false => server.args.iter().collect_vec(),
    };
    let hidden = server.unread.first().filter(|_| !subject.is_variable).map(|word| &word.at);
    let find = |(name, value): (String, Option<String>)| {
        let is_named = |own: &str| wildcard_match(&name, own) || wildcard_match(&format!("{name}.*"), own);
        let named = settings.iter().filter(|setting| is_named(&setting.name)).collect_vec();
        let has_value = |setting: &Setting| match &value {
            Some(value) => setting.value.known().is_some_and(|own| is_same(server.engine, &setting.name, value, own)),
            // `--no-x` and `x: false` switch a flag off, but a variable that is set to anything is set.
            None => subject.is_variable || setting.value.known() != Some("false"),
        };
        // A JSON flag that could not be taken apart may hold any key.
        let may_hide = |setting: &Setting| is_named(&setting.name) || name.starts_with(&format!("{}.", setting.name));
        let unknown = settings.iter().find(|setting| matches!(setting.value, Value::Unknown(_)) && may_hide(setting));
        match (named.iter().find(|setting| has_value(setting)), unknown.map(|setting| &setting.at).or(hidden)) {
            (Some(setting), _) => Presence::Has(&setting.at),
            (None, Some(at)) => Presence::Unknown(at),
            (None, None) => Presence::Lacks,
        }
    };
    // Each key of a JSON value must be there, so the least present decides.
    let rank = |presence: &Presence| (!matches!(presence, Presence::Lacks), matches!(presence, Presence::Has(_)));
    wanted(subject, server).into_iter().map(find).min_by_key(rank).unwrap_or(Presence::Lacks)
}

/// The settings, by canonical name, that a rule's words stand for on this server's engine.
fn wanted(Subject { is_variable, name, value }: Subject, server: &Server) -> Vec<(String, Option<String>)> {
    match value {
        _ if is_variable => vec![(name.to_owned(), value.map(str::to_owned))],
        Some(json) if json.starts_with('{') => {
            let words = [format!("--{name}"), json.to_owned()].map(|text| Word::known(text, server.at.clone()));
            let (settings, _) = flags::from_argv(server.engine, &words);
            settings.iter().map(|setting| (setting.name.clone(), Some(setting.value.to_string()))).collect()
        }
        _ => {
            let value = value.or(name.starts_with("no-").then_some("false"));
            vec![(flags::canonical(server.engine, &format!("--{name}")), value.map(str::to_owned))]
        }
    }
}

fn is_same(engine: Engine, name: &str, typed: &str, own: &str) -> bool {
    // To a recipe all parallel sizes above 1 are alike. A rule means its number.
    let is_equal = !flags::is_parallel_kind(engine, name) && flags::same_value(engine, name, typed, own);
    is_equal || wildcard_match(&typed.to_lowercase(), &own.to_lowercase())
}
