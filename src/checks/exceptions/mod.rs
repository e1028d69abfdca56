//! The policy's standing exceptions: a failure that they cover becomes a warning, and a warning a note.

mod scope;
#[cfg(test)]
mod tests;

use indexmap::IndexMap;
use itertools::Itertools;

use self::scope::{Case, cases, setting_matches};
pub(super) use self::scope::{quoted, typed};
use super::{CheckContext, Excepted, Finding, Level, Outcome, Status, code};
use crate::launch::Setting;
use crate::policy::{CheckId, Exception, POLICY_PATHS, Severity, Subject};
use crate::syntax::Location;
use crate::syntax::text::{counted, has_word, wildcard_match};

pub fn apply(outcome: Outcome, id: CheckId, context: &CheckContext) -> Outcome {
    let is_open = |finding: &Finding| finding.level > Level::Note;
    if !context.policy.exceptions.iter().any(|exception| exception.is_for(id)) || !outcome.findings.iter().any(is_open)
    {
        return outcome;
    }
    let findings = outcome.findings.into_iter().map(|finding| excuse(finding, id, context)).collect_vec();
    let ended = findings.iter().filter_map(|finding| ended(finding, id, context)).collect_vec();
    let silenced = findings.iter().filter(|finding| !finding.exceptions.is_empty()).count();
    let summary = format!("nothing but {} that the policy excuses", counted(silenced, "warning"));
    Outcome { status: Status::Pass, summary, findings: Vec::new() }.with(findings).with(ended)
}

/// The finding as it is, unless the exceptions together cover each of its configs and settings.
pub fn excuse(finding: Finding, id: CheckId, context: &CheckContext) -> Finding {
    let Some(indexes) = covering(&finding, id, context, false) else { return finding };
    let used = indexes.iter().map(|index| &context.policy.exceptions[*index]);
    let until = used.clone().filter_map(Exception::last_day).min().map(|day| format!(" until {day}"));
    let reasons = used.map(|exception| code(&exception.reason)).unique().take(2).join(", ");
    let message = format!("{}; the policy excuses this{}: {reasons}", finding.message, until.unwrap_or_default());
    let blocks = finding.level == Level::Fail && context.policy.severity(id) == Severity::Fail;
    let excused = Finding {
        level: if blocks { Level::Warn } else { Level::Note },
        message,
        fix: None,
        table: None,
        suggestion: None,
        links: Vec::new(),
        exceptions: indexes.clone(),
        ..finding
    };
    indexes.iter().take(2).fold(excused, |finding, index| finding.link("the exception", record(*index, context).url))
}

/// For a check that reports many settings in one finding: those that an exception covers are kept apart.
pub fn apart<T>(items: Vec<T>, setting: fn(&T) -> &Setting, id: CheckId, context: &CheckContext) -> Vec<Vec<T>> {
    let mut groups = IndexMap::<_, Vec<T>>::new();
    for item in items {
        let alone = Finding { settings: vec![typed(setting(&item))], ..Finding::fail("").at(&setting(&item).at) };
        let reasons =
            |indexes: Vec<usize>| indexes.into_iter().map(|it| &context.policy.exceptions[it].reason).collect_vec();
        let key = [false, true].map(|with_ended| covering(&alone, id, context, with_ended).map(reasons));
        groups.entry(key).or_default().push(item);
    }
    groups.into_values().collect()
}

/// An exception as a verdict stores it.
pub fn record(index: usize, context: &CheckContext) -> Excepted {
    let exception = &context.policy.exceptions[index];
    let origin = context.policy.origins.get(&format!("exceptions.{index}")).cloned();
    let at = origin.unwrap_or_else(|| Location::new(POLICY_PATHS[0], 1));
    let joined = |items: &[String]| (!items.is_empty()).then(|| items.join(", "));
    Excepted {
        config: joined(&exception.config),
        setting: joined(&exception.setting),
        until: exception.last_day(),
        reason: exception.reason.clone(),
        url: format!("{}#L{}", context.facts.url_on_main(&at.path), at.line),
        at,
    }
}

/// The narrowest exceptions that would cover a finding, without a reason or a date.
pub fn suggest(finding: &Finding, id: CheckId, context: &CheckContext) -> Vec<Exception> {
    let cases = cases(finding, context);
    let mut mentions = Vec::new();
    if finding.settings.is_empty() {
        let is_scope = |text: &&str| cases.iter().any(|case| [case.config, case.setting].contains(&Some(text)));
        let words = finding.message.split('`').step_by(2).flat_map(|words| words.split([' ', ';', ',', '(', ')']));
        let decimals = words.filter(|word| word.contains('.') && word.parse::<f64>().is_ok());
        mentions.extend(
            quoted(&finding.message).filter(|text| !is_scope(text)).chain(decimals).unique().map(str::to_owned),
        );
        if mentions.is_empty() && cases.iter().all(|case| case.setting.is_none()) {
            let longest = finding.message.split('`').step_by(2).max_by_key(|words| words.len());
            mentions.extend(longest.map(|words| words.trim().to_owned()));
        }
    }
    let by_setting = cases.iter().into_group_map_by(|case| case.setting).into_iter().sorted();
    let exception = |(setting, cases): (Option<&str>, Vec<&Case>)| Exception {
        check: id.as_str().to_owned(),
        config: cases.iter().filter_map(|case| case.config).map(str::to_owned).collect(),
        setting: setting.map(|text| writable(text).to_owned()).into_iter().collect(),
        mentions: mentions.clone(),
        ..Exception::default()
    };
    by_setting.map(exception).collect()
}

/// The name alone, if the policy cannot hold the value.
fn writable(setting: &str) -> &str {
    if Subject::parse(setting).is_some() { setting } else { setting.split([' ', '=']).next().unwrap_or(setting) }
}

/// The positions in the policy of the exceptions that cover the finding. `None` if any part of it is left.
fn covering(finding: &Finding, id: CheckId, context: &CheckContext, with_ended: bool) -> Option<Vec<usize>> {
    if !matches!(finding.level, Level::Fail | Level::Warn) || !finding.exceptions.is_empty() {
        return None;
    }
    let text = finding.message.replace('`', "");
    let candidates = context.policy.exceptions.iter().enumerate().filter(|(_, exception)| {
        exception.is_for(id)
            && (with_ended || !exception.has_ended(context.facts.date))
            && exception.mentions.iter().all(|words| has_word(&text, words.replace('`', "").trim()))
    });
    let candidates = Some(candidates.collect_vec()).filter(|candidates| !candidates.is_empty())?;
    let cover = |case: Case| {
        let covers = |exception: &Exception| {
            let has_config = |pattern: &String| case.config.is_some_and(|key| wildcard_match(pattern.trim(), key));
            let has_setting =
                |pattern: &String| case.setting.is_some_and(|own| setting_matches(pattern, writable(own)));
            (exception.config.is_empty() || exception.config.iter().any(has_config))
                && (exception.setting.is_empty() || exception.setting.iter().any(has_setting))
        };
        candidates.iter().find(|(_, exception)| covers(exception)).map(|(index, _)| *index)
    };
    let indexes: Option<Vec<_>> = cases(finding, context).into_iter().map(cover).collect();
    Some(indexes?.into_iter().unique().collect())
}

/// Says so, if an exception would still cover the finding but for its end date.
fn ended(finding: &Finding, id: CheckId, context: &CheckContext) -> Option<Finding> {
    let has_ended = |index: &usize| context.policy.exceptions[*index].has_ended(context.facts.date);
    let Excepted { until, reason, url, .. } =
        record(covering(finding, id, context, true)?.into_iter().find(has_ended)?, context);
    let message = format!("the policy's exception for this ended on {}: {}", until?, code(reason));
    Some(Finding::note(message).link("the exception", url))
}
