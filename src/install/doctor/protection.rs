//! Whether the default branch requires our status, and from this App only: anyone with write access can set a status of that name.

use super::finding::{Finding, Topic};
use crate::github::Client;
use crate::github::app::Repository;
use crate::github::registration::Registration;
use crate::policy::{Mode, Policy};

/// Where the status is required. GitHub enforces every rule that applies.
struct Requirement {
    rule: &'static str,
    /// `None` accepts the status from any source.
    app: Option<u64>,
}

pub async fn check(client: &Client, repository: &Repository, policy: &Policy, app: &Registration) -> Finding {
    let (branch, status) = (&repository.default_branch, &policy.status_name);
    let (found, unreadable) = requirements(client, repository, status).await;
    let ours = found.iter().find(|required| required.app == Some(app.id));
    let foreign = found.iter().find_map(|required| Some((required.rule, required.app.filter(|id| *id != app.id)?)));

    let topic = Topic::of("protection", &repository.full_name);
    let requires = |rule| format!("{rule} on {branch} requires `{status}`");
    let page = format!("{}/settings (Rules, or Branches)", repository.html_url);
    let require_from_app = format!("require `{status}` on {branch}, with {} as its source, at {page}", app.slug);

    if policy.mode != Mode::Enforce {
        let mode = policy.mode.as_str();
        let fix = format!("set `mode: enforce`, or stop requiring it from this App at {page}");
        return match ours.map(|required| requires(required.rule)) {
            Some(rule) if policy.mode == Mode::Shadow => {
                topic.fail(format!("{rule}, which {mode} mode never sets"), fix)
            }
            Some(rule) => topic.warn(format!("{rule}, which {mode} mode sets only for a pass"), fix),
            None => topic.skip(format!("not needed in {mode} mode")),
        };
    }
    match (foreign, ours, found.first()) {
        (Some((rule, other)), ..) => {
            topic.fail(format!("{} from another App, {other}", requires(rule)), require_from_app)
        }
        (_, Some(required), _) => topic.pass(format!("{} from this App only", requires(required.rule))),
        _ if !unreadable.is_empty() => {
            let seen = found.first().map(|open| format!("{} from any source, and ", requires(open.rule)));
            let summary = format!("{}GitHub does not show {}", seen.unwrap_or_default(), unreadable.join(" or "));
            topic.warn(summary, format!("check manually that the rules {require_from_app}"))
        }
        (.., Some(open)) => topic.fail(
            format!("{} from any source, so anyone with write access can set it", requires(open.rule)),
            require_from_app,
        ),
        _ => topic
            .fail(format!("no rule on {branch} requires `{status}`, so a rejection blocks nothing"), require_from_app),
    }
}

/// The rules that name `status`, and the kinds of rule that could not be read.
async fn requirements(client: &Client, repository: &Repository, status: &str) -> (Vec<Requirement>, Vec<String>) {
    let (name, branch) = (&repository.full_name, &repository.default_branch);
    let (rulesets, classic) =
        tokio::join!(client.required_by_rulesets(name, branch), client.required_by_protection(name, branch));
    let (mut found, mut unreadable) = (Vec::new(), Vec::new());
    for (rule, kind, read) in
        [("a ruleset", "the rulesets", rulesets.map(Some)), ("classic protection", "classic protection", classic)]
    {
        match read {
            Ok(Some(required)) => {
                let named = required.iter().filter(|required| required.context.eq_ignore_ascii_case(status));
                found.extend(named.map(|required| Requirement { rule, app: required.app() }));
            }
            Ok(None) => unreadable.push(kind.to_owned()),
            Err(error) => unreadable.push(format!("{kind} ({error})")),
        }
    }
    (found, unreadable)
}
