//! Check 5: every item of the current template is checked, does not apply, or is explained.

mod matching;
mod topics;

use itertools::Itertools;

use super::{CheckContext, Finding, Level, Outcome, Status, code};
use crate::facts::checklist::{Item, is_detail_heading};
use crate::policy::{Check, CheckId, Severity};
use crate::syntax::text::{counted, shorten};
use matching::Template;
use topics::{RULES, Topic};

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
    let template = Template::new(&items);
    let (mut checked, mut missing, mut empty) = (0, Vec::new(), Vec::new());
    for (index, (item, answer)) in items.iter().zip(template.counterparts(&signoff.items)).enumerate() {
        let topic = Topic::of(&item.text);
        match answer {
            Some(answer) if answer.checked => checked += 1,
            _ if topic.is_some_and(|topic| !applies(topic, context)) => {}
            Some(answer)
                if template.has_remark(index, &answer.text)
                    || is_explained(&template, index, topic, &signoff.detail) => {}
            Some(_) => empty.push(item),
            None => missing.push(item),
        }
    }
    let failure = |items: Vec<&Item>, fault: &str, fix: &str| {
        let names = items.iter().map(|item| quote(item)).join(", ");
        let message = format!("the sign-off {fault} {}: {names}", counted(items.len(), "item"));
        (!items.is_empty()).then(|| linked(Finding::fail(message).fix(fix)))
    };
    let fact = match items.len() - checked {
        0 => format!("all {checked} items are checked"),
        _ => format!("{checked} of {} items are checked; the rest do not apply or are explained", items.len()),
    };
    Outcome::pass(fact)
        .with(failure(missing, "lacks", "sign with the current template; `/signoff template` posts it"))
        .with(failure(
            empty,
            "gives neither a check mark nor a reason for",
            "check each box, or say why not on its line or in the detail section",
        ))
}

/// The items that no check decides.
pub fn left_to_reviewer(context: &CheckContext) -> Vec<String> {
    let undecided = |item: &Item| match Topic::of(&item.text) {
        Some(topic) => (!topic.optional && decider(topic, context).is_none()).then(|| topic.name.clone()),
        None => Some(quote(item)),
    };
    current_items(context).unwrap_or_default().iter().filter_map(undecided).unique().collect()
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

fn is_explained(template: &Template, index: usize, topic: Option<&Topic>, detail: &str) -> bool {
    if topic.and_then(|topic| topic.link.as_ref()).is_some_and(|link| link.is_match(detail)) {
        return true;
    }
    RULES.sentences(detail).iter().any(|sentence| {
        let is_general = RULES.any_box.is_match(sentence)
            && !RULES.no_box.is_match(sentence)
            && !RULES.topics.iter().any(|other| other.reason.is_match(sentence));
        is_general
            || topic.map_or_else(|| template.is_named_by(index, sentence), |topic| topic.reason.is_match(sentence))
    })
}

fn quote(item: &Item) -> String {
    code(shorten(&matching::without_links(&item.text), MAX_QUOTE_LEN))
}

#[cfg(test)]
mod tests;
