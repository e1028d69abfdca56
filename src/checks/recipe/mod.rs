//! Check 3: a linked upstream recipe documents each launch.

mod comparison;
mod links;
pub(super) mod offline;
mod suggestion;
mod table;
#[cfg(test)]
mod tests;

use itertools::Itertools;

use super::{CheckContext, Finding, Level, Outcome, code, code_list};
use crate::facts::upstream::Upstream;
use crate::launch::{Engine, Role, flags};
use crate::policy::{FlagClass, Policy};
use crate::recipe::{self, Deployment, Library, Recipe, Subject};
use crate::syntax::text::short_sha;
use links::Links;

const MAX_NAMED: usize = 8;

pub fn check(context: &CheckContext) -> Outcome {
    let subjects = recipe::subjects(&context.analysis.launches, &context.policy);
    if context.facts.signoff().is_some() || subjects.is_empty() {
        return compare(context, &context.facts.upstream, &context.recipes);
    }
    let links = Links { context, upstream: &context.facts.upstream, library: &context.recipes };
    let waiting = |Subject { deployment, .. }: &Subject| {
        let message = format!("waiting for a sign-off that links {}", wanted(deployment));
        links.with_hints(Finding::new(Level::Pending, message), deployment)
    };
    // The author learns what the published recipe lacks before anyone spends GPU time or signs.
    let early = |subject: &Subject| match links.on_main(&subject.deployment) {
        recipes if recipes.is_empty() => Vec::new(),
        recipes => comparison::findings(context, subject, &recipes),
    };
    Outcome::pass("").with(subjects.iter().map(waiting).chain(subjects.iter().flat_map(early)))
}

/// Judges the launches by the links of `upstream`, whoever wrote them.
pub fn compare(context: &CheckContext, upstream: &Upstream, library: &Library) -> Outcome {
    let subjects = recipe::subjects(&context.analysis.launches, &context.policy);
    let unread = context.analysis.problems.iter().map(|problem| Finding::unreadable(Level::Warn, problem));
    if subjects.is_empty() {
        let kind = if context.policy.scope.multi_node_recipes { "" } else { "single-node " };
        return Outcome::na(format!("no {kind}vLLM or SGLang launch is affected")).with(unread);
    }
    let links = Links { context, upstream, library };
    let recipes = subjects.iter().flat_map(|subject| links.recipes_for(&subject.deployment)).collect_vec();
    let fact = documented(&subjects, &recipes, &context.policy);
    Outcome::pass(fact).with(subjects.iter().flat_map(|subject| judge(&links, subject)).chain(unread))
}

/// What a pass rests on: the major settings that were compared, the model and the recipes.
fn documented(subjects: &[Subject], recipes: &[&Recipe], policy: &Policy) -> String {
    let servers = subjects.iter().flat_map(|subject| &subject.servers);
    let settings = servers.flat_map(|server| server.settings().map(|setting| (server.engine, setting)));
    let major = settings.unique_by(|(_, setting)| (&setting.name, &setting.value)).filter(|(engine, setting)| {
        setting.name != "model"
            && flags::class(*engine, &setting.name, policy) == FlagClass::Major
            && !flags::is_default(*engine, &setting.name, setting.value.text())
    });
    let major = major.map(|(_, setting)| code(table::spelled(setting))).unique().collect_vec();
    let listed = match major.len() {
        0 => String::new(),
        1..=MAX_NAMED => format!(": {}", major.join(", ")),
        count => format!(": {} and {} more", major[..MAX_NAMED].join(", "), count - MAX_NAMED),
    };
    let commits = recipes.iter().map(|recipe| format!("{} at {}", recipe.repository, code(short_sha(&recipe.commit))));
    format!(
        "every major setting of {} is in {}, read from {}{listed}",
        code_list(subjects.iter().map(|subject| subject.deployment.model())),
        code_list(recipes.iter().map(|recipe| &recipe.path)),
        commits.unique().join(" and "),
    )
}

/// The addresses of the recipes on main that are for the affected models, as far as they are known.
pub fn published_links(context: &CheckContext) -> Vec<String> {
    let links = Links { context, upstream: &context.facts.upstream, library: &context.recipes };
    let subjects = recipe::subjects(&context.analysis.launches, &context.policy);
    subjects.iter().flat_map(|subject| links.on_main(&subject.deployment)).map(table::url_on_main).unique().collect()
}

/// One valid link is enough. An invalid one beside it blocks nothing, unless it is the pull request that would help.
fn judge(links: &Links, subject: &Subject) -> Vec<Finding> {
    let (deployment, recipes) = (&subject.deployment, links.recipes_for(&subject.deployment));
    if recipes.is_empty() {
        return links.failures(subject);
    }
    let findings = comparison::findings(links.context, subject, &recipes);
    let (failures, others) = findings.into_iter().partition::<Vec<_>, _>(|finding| finding.level == Level::Fail);
    if failures.is_empty() {
        return others.into_iter().chain(links.remarks(deployment.engine)).collect();
    }
    let failures = failures.into_iter().map(|finding| links.with_hints(finding, deployment));
    links.unmerged(subject).into_iter().chain(failures).chain(others).chain(links.remarks(deployment.engine)).collect()
}

fn wanted(deployment: &Deployment) -> String {
    let engine = if deployment.engine == Engine::Sglang { "SGLang" } else { "vLLM" };
    format!("the upstream {engine} recipe for {}", code(deployment.model()))
}

/// The GPU, and the role if the launch is disaggregated.
fn placement(deployment: &Deployment) -> String {
    let role = match deployment.role {
        Role::Aggregated => "",
        Role::Prefill => " in the prefill role",
        Role::Decode => " in the decode role",
    };
    format!("{}{role}", code(deployment.hardware))
}
