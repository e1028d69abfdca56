//! What a pull request changes in the launches.

use itertools::Itertools;
use maud::{Markup, html};

use crate::checks::Verdict;
use crate::syntax::text::counted;
use crate::web::components::config_address;

const CHANGES_OPEN: usize = 12;
const CONFIGS_NAMED: usize = 3;

/// Kinds of change whose name does not say what they are.
const NAMED_KINDS: [&str; 10] =
    ["write", "install", "mount", "client", "warmup", "eval", "launcher", "wrapper", "command", "unreadable"];

/// One setting, before and after. `scope` is its role, its points, and the points whose values are given.
pub fn difference(
    kind: &str,
    name: &str,
    [before, after]: [&Option<String>; 2],
    scope: [&Option<String>; 3],
) -> Markup {
    let [role, points, values_at] = scope;
    let scope =
        role.iter().chain(points).cloned().chain(values_at.iter().map(|at| format!("values of {at}"))).join("; ");
    let value = |text: &str| html! { @if !text.is_empty() { " " code { (text) } } };
    html! {
        @if NAMED_KINDS.contains(&kind) { span.muted { (kind) ": " } }
        strong { bdi { (name) } }
        @match (before.as_deref(), after.as_deref()) {
            (Some(before), Some(after)) => { (value(before)) " →" (value(after)) },
            (Some(before), None) => { " " span.delta.fail { "removed" } (value(before)) },
            (None, after) => { " " span.delta.pass { "added" } (value(after.unwrap_or_default())) },
        }
        @if !scope.is_empty() { span.muted { " (" bdi { (scope) } ")" } }
    }
}

/// The first items, and the rest behind a fold.
pub fn list(items: &[Markup]) -> Markup {
    let (first, rest) = items.split_at(items.len().min(CHANGES_OPEN));
    html! {
        ul.settings { @for item in first { li { (item) } } }
        @if !rest.is_empty() {
            details.more { summary { (counted(rest.len(), "more change")) } ul.settings { @for item in rest { li { (item) } } } }
        }
    }
}

pub fn of_verdict(verdict: &Verdict) -> Markup {
    let launches = &verdict.launches;
    let link = |key: &String| match launches.configs.iter().any(|config| config.key == *key) {
        true => html! { a href=(config_address(&verdict.repository, key)) { (key) } " " },
        false => html! { span { (key) } " " },
    };
    let names = |keys: &[&String]| {
        html! {
            @if keys.len() <= CONFIGS_NAMED { p.meta { @for key in keys { (link(key)) } } }
            @else { details.more { summary { (counted(keys.len(), "config")) } p.meta { @for key in keys { (link(key)) } } } }
        }
    };
    let all = launches.configs.iter().map(|config| &config.key).collect_vec();
    let items = launches.changes.iter().map(|change| {
        let (kind, scope) = (serde_json::json!(change.kind), [&change.role, &change.points, &change.values_at]);
        html! {
            (difference(kind.as_str().unwrap_or_default(), &change.name, [&change.before, &change.after], scope))
            @if change.new_to_repository { " " span.badge.warn { "new to the repository" } }
            @if !change.configs.iter().eq(all.iter().copied()) { (names(&change.configs.iter().collect_vec())) }
        }
    });
    html! {
        @if !launches.changes.is_empty() || !all.is_empty() {
            h2 #changes { "What changes" }
            div.card.padded {
                (names(&all))
                (list(&items.collect_vec()))
                @if launches.changes.is_empty() { p.muted { "No launch changes." } }
                @if launches.omitted_changes > 0 {
                    p.muted { code { "signoff-gate diff" } " shows " (counted(launches.omitted_changes, "more change")) "." }
                }
            }
        }
    }
}
