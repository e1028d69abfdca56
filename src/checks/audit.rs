//! What on main breaks the rules today, and the exceptions that would excuse it.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use itertools::Itertools;
use jiff::ToSpan;

use super::judge::{file_rows, lint_verdict};
use super::{CheckContext, CheckResult, Finding, Level, Outcome, Verdict, code, exceptions};
use crate::launch::Engine;
use crate::policy::{Check, CheckId, Exception};

/// They judge a pull request, and say nothing of a config.
const SKIPPED: [CheckId; 2] = [CheckId::AppendOnly, CheckId::Changelog];
const SUGGESTED_DAYS: i32 = 90;

/// `context` has every config as a new one. `recipes` are the engines whose published recipes it holds.
pub fn audit(context: &CheckContext, recipes: &[Engine]) -> Verdict {
    let mut rows = file_rows(context, recipes, &SKIPPED);
    let (used, ran) = (used(&rows), rows.iter().map(|row| row.id.clone()).collect_vec());
    let unused = context.policy.exceptions.iter().enumerate().filter(|(index, _)| !used.contains(index));
    let finding = |(index, exception): (usize, &Exception)| {
        let name = format!("the exception {} for {}", code(&exception.reason), code(&exception.check));
        let finding = match exception.last_day().filter(|_| exception.has_ended(context.facts.date)) {
            Some(day) => Finding::warn(format!("{name} ended on {day}")).fix("Remove it, or give it a later date."),
            None if ran.contains(&exception.check) => {
                Finding::warn(format!("{name} matches nothing")).fix("Remove it.")
            }
            None => Finding::note(format!("{name} was not tried, as that check did not run")),
        };
        finding.at(&exceptions::record(index, context).at)
    };
    let outcome = match context.policy.exceptions.len() {
        0 => Outcome::na("the policy has no exceptions"),
        count => Outcome::pass(format!("exceptions in use: {} of {count}", used.len())),
    };
    if let Some(row) = rows.iter_mut().find(|row| row.is(CheckId::PolicyFile)) {
        row.show(outcome.with(unused.map(finding)));
    }
    lint_verdict(context, rows)
}

/// The policy's `exceptions` as they would be with nothing left to report: those still needed, then new ones.
pub fn excusing(context: &CheckContext, verdict: &Verdict) -> Vec<Exception> {
    let (today, used) = (context.facts.date, used(&verdict.checks));
    let is_untried = |own: &Exception| verdict.checks.iter().all(|row| row.id != own.check) && !own.has_ended(today);
    let kept =
        context.policy.exceptions.iter().enumerate().filter(|(index, own)| used.contains(index) || is_untried(own));

    let mut new = IndexMap::<_, Exception>::new();
    for row in verdict.checks.iter().filter(|row| !row.is(CheckId::PolicyFile)) {
        let Some(check) = Check::named(&row.id) else { continue };
        let open = row.findings.iter().filter(|finding| finding.level > Level::Note && finding.exceptions.is_empty());
        for own in open.flat_map(|finding| exceptions::suggest(finding, check.id, context)) {
            let key = (own.check.clone(), own.setting.clone(), own.mentions.clone(), own.config.is_empty());
            let all = new.entry(key).or_insert_with(|| own.clone());
            all.config = all.config.drain(..).chain(own.config).unique().collect();
        }
    }
    let until = today.saturating_add(SUGGESTED_DAYS.days()).to_string();
    let dated = |own| Exception { reason: format!("On main on {today}"), until: until.clone(), ..own };
    kept.map(|(_, own)| own.clone()).chain(new.into_values().map(dated)).collect()
}

fn used(rows: &[CheckResult]) -> BTreeSet<usize> {
    rows.iter().flat_map(|row| &row.findings).flat_map(|finding| &finding.exceptions).copied().collect()
}
