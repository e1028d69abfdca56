//! Check 5: every item of the current template is checked or does not apply. The signer's own words are quoted,
//! never judged.

mod matching;
mod remarks;
mod topics;

use itertools::Itertools;

use super::{CheckContext, Finding, Level, Outcome, Status, code};
use crate::facts::Signoff;
use crate::facts::checklist::{Item, is_detail_heading};
use crate::policy::{Check, CheckId, Profile, Severity};
use crate::syntax::text::{counted, shorten};
use matching::Template;
use topics::{Changed, RULES, Topic};

const MAX_QUOTE_LEN: usize = 70;

pub fn check(context: &CheckContext) -> Outcome {
    let path = &context.policy.paths.checklist;
    if !context.exists_on_main(path) {
        return Outcome::na("the default branch has no checklist");
    }
    let linked = |finding: Finding| finding.link("the current template", context.facts.url_on_main(path));
    let Some(items) = current_items(context) else {
        return linked(Finding::warn(format!(
            "{} holds no template, so the sign-off's items were not compared",
            code(path)
        )))
        .into();
    };
    let Some(signoff) = context.facts.signoff() else {
        return linked(Finding::new(Level::Pending, "waiting for a sign-off")).into();
    };
    let answers = applicable(context, &items, signoff);
    let detail =
        remarks::in_detail(&signoff.detail, context.analysis.documents.template.as_ref().map_or("", |it| &it.text));
    let (mut missing, mut unexplained) = (Vec::new(), Vec::new());
    let mut explained: Vec<(String, Vec<&Item>)> = Vec::new();
    for (item, answer) in answers.iter().filter(|(_, answer)| !is_checked(*answer)) {
        match answer.map(|answer| remarks::beside(&item.text, &answer.text).or(detail.clone())) {
            None => missing.push(*item),
            Some(None) => unexplained.push(*item),
            Some(Some(words)) => match explained.iter_mut().find(|(other, _)| *other == words) {
                Some((_, items)) => items.push(item),
                None => explained.push((words, vec![item])),
            },
        }
    }
    let failure = |items: Vec<&Item>, problem: &str, fix: &str| {
        let message = format!("the sign-off {problem} {}: {}", counted(items.len(), "item"), quote_all(&items));
        (!items.is_empty()).then(|| linked(Finding::fail(message).fix(fix)))
    };
    let checked = answers.iter().filter(|(_, answer)| is_checked(*answer)).count();
    let mostly_empty = (missing.is_empty() && !is_half_checked(&answers)).then(|| {
        let empty = answers.iter().filter(|(_, answer)| !is_checked(*answer)).map(|(item, _)| *item).collect_vec();
        let message = format!(
            "the sign-off checks only {checked} of the {} that apply; it leaves out {}",
            counted(answers.len(), "item"),
            quote_all(&empty)
        );
        linked(Finding::fail(message).fix("verify the items and check their boxes"))
    });
    let warnings = explained.into_iter().map(|(words, items)| {
        Finding::warn(format!(
            "{} left {} unchecked, and wrote {}",
            code(&signoff.author),
            quote_all(&items),
            code(words)
        ))
        .link("the sign-off", &signoff.url)
        .fix("read the sign-off, and decide whether the pull request may merge")
    });
    let fact = match Template::new(&items).counterparts(&signoff.items).into_iter().filter(|it| is_checked(*it)).count()
    {
        all if all == items.len() => format!("all {all} items are checked"),
        some => format!("{some} of {} items are checked; the rest do not apply", items.len()),
    };
    Outcome::pass(fact)
        .with(failure(missing, "lacks", "sign with the current template; `/signoff template` posts it"))
        .with(mostly_empty)
        .with(failure(
            unexplained,
            "gives neither a check mark nor a reason for",
            "check each box, or say why not on its line or in the detail section",
        ))
        .with(warnings)
}

/// Whether a sign-off checks at least half of the items that apply.
pub fn has_enough_checked(context: &CheckContext, signoff: &Signoff) -> bool {
    current_items(context).is_none_or(|items| is_half_checked(&applicable(context, &items, signoff)))
}

/// The template's items that apply to this pull request, each with its counterpart in the sign-off.
fn applicable<'a>(
    context: &CheckContext,
    items: &'a [Item],
    signoff: &'a Signoff,
) -> Vec<(&'a Item, Option<&'a Item>)> {
    let is_applicable = |item: &Item| Topic::of(&item.text).is_none_or(|topic| applies(topic, context));
    let mut pairs = items.iter().zip(Template::new(items).counterparts(&signoff.items)).collect_vec();
    pairs.retain(|(item, answer)| is_checked(*answer) || is_applicable(item));
    // Finding out whether an item applies runs its check, so checked items are tested only when their number matters.
    if !pairs.iter().all(|(_, answer)| is_checked(*answer)) {
        pairs.retain(|(item, answer)| !is_checked(*answer) || is_applicable(item));
    }
    pairs
}

fn is_checked(answer: Option<&Item>) -> bool {
    answer.is_some_and(|answer| answer.checked)
}

fn is_half_checked(answers: &[(&Item, Option<&Item>)]) -> bool {
    2 * answers.iter().filter(|(_, answer)| is_checked(*answer)).count() >= answers.len()
}

/// The items that no check decides, and what only InferenceX's own gate looks up.
pub fn left_to_reviewer(context: &CheckContext) -> Vec<String> {
    let undecided = |item: &Item| match Topic::of(&item.text) {
        Some(topic) => (!topic.optional && decider(topic, context).is_none()).then(|| topic.name.clone()),
        None => Some(quote(item)),
    };
    let lookups =
        RULES.not_looked_up.iter().filter(|own| context.policy.profile == Profile::E2e && changes(own.when, context));
    let items = current_items(context).unwrap_or_default();
    items.iter().filter_map(undecided).chain(lookups.map(|own| own.name.clone())).unique().collect()
}

fn changes(what: Changed, context: &CheckContext) -> bool {
    let mut entries = context.analysis.entries_to_sweep();
    match what {
        Changed::Benchmarks => context.analysis.affects_benchmarks(),
        Changed::Images => entries.any(|own| own.before.as_ref().is_none_or(|old| old.image != own.entry.image)),
        Changed::Nvidia => entries.any(|own| !crate::recipe::is_amd(&own.entry.hardware)),
        Changed::Workflows => {
            context.facts.snapshot.changes.iter().any(|own| own.path.starts_with(".github/workflows/"))
        }
    }
}

/// The current template with no box checked, and with the links that it asks for.
pub fn prepared(context: &CheckContext, run: Option<&str>, recipes: &[String]) -> Option<String> {
    let asks_for_run = |line: &str| line.contains("[ ]") && Topic::of(line).is_some_and(|topic| topic.links_run);
    let lines = &context.analysis.documents.template.as_ref()?.text;
    let mut lines = lines
        .lines()
        .map(|line| match run {
            Some(run) if asks_for_run(line) => format!("{line} {run}"),
            _ => line.to_owned(),
        })
        .collect_vec();
    let below_heading =
        lines.iter().position(|line| is_detail_heading(line)).map_or(lines.len(), |heading| heading + 1);
    lines.splice(below_heading..below_heading, recipes.iter().map(|recipe| format!("- {recipe}")));
    Some(lines.join("\n"))
}

fn current_items(context: &CheckContext) -> Option<Vec<Item>> {
    context.analysis.documents.template.as_ref()?.items.clone()
}

fn decider(topic: &Topic, context: &CheckContext) -> Option<&'static Check> {
    let check = Check::named(topic.check.as_deref()?)?;
    (context.policy.lists(check) && context.policy.severity(check.id) != Severity::Off).then_some(check)
}

fn applies(topic: &Topic, context: &CheckContext) -> bool {
    !topic.optional
        && decider(topic, context)
            .is_none_or(|check| check.id == CheckId::Template || super::run(check.id, context).status != Status::Na)
}

fn quote_all(items: &[&Item]) -> String {
    items.iter().map(|item| quote(item)).join(", ")
}

fn quote(item: &Item) -> String {
    code(shorten(&matching::without_links(&item.text), MAX_QUOTE_LEN))
}

#[cfg(test)]
mod tests;
