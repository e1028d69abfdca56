//! Check 0: every changed path has one of its owners among the signers.

use itertools::Itertools;

use super::{CheckContext, Finding, Level, Outcome, code, code_list};
use crate::facts::Facts;
use crate::facts::ownership::{OwnerRequirement, is_rule_file, owner_requirements};

pub fn check(context: &CheckContext) -> Outcome {
    let facts = &context.facts;
    let Some(requirements) = owner_requirements(&facts.snapshot) else {
        return Outcome::na("the default branch has no CODEOWNERS file").with(rule_changes(context));
    };
    let signers = code_list(facts.signoffs.iter().map(|signoff| &signoff.author));
    let outcome = match facts.signoffs.len() {
        _ if requirements.is_empty() => Outcome::na("no changed path has an owner"),
        1 => Outcome::pass(format!("{signers} may sign for every changed path")),
        _ => Outcome::pass(format!("{signers} may sign for every changed path between them")),
    };
    let specific_first = requirements.iter().sorted_by_key(|requirement| !requirement.specific);
    outcome
        .with(specific_first.filter_map(|requirement| unmet(requirement, facts, &signers)))
        .with(rule_changes(context))
}

fn unmet(requirement: &OwnerRequirement, facts: &Facts, signers: &str) -> Option<Finding> {
    let logins = || facts.signoffs.iter().map(|signoff| signoff.author.as_str());
    if logins().any(|login| requirement.is_met_by(login, &facts.memberships)) {
        return None;
    }
    let paths = code_list(&requirement.paths);
    let owners = if requirement.specific {
        requirement.owners.iter().map(code).join(", ")
    } else {
        "anyone named in CODEOWNERS".to_owned()
    };
    let unreadable = logins()
        .flat_map(|login| requirement.answers(login, &facts.memberships))
        .find(|answer| answer.active.is_none());
    let finding = if facts.signoffs.is_empty() {
        Finding::new(Level::Pending, format!("waiting for {owners} to sign for {paths}"))
    } else if let Some(answer) = unreadable {
        let message = format!(
            "GitHub does not let the App check whether {} is in {}, which owns {paths}",
            code(&answer.login),
            code(&answer.team)
        );
        Finding::new(Level::Pending, message)
            .fix("let the App read the organisation's members, or ask a named owner to sign")
    } else {
        Finding::fail(format!("{signers} may not sign for {paths}; the owners are {owners}"))
            .fix("ask one of those owners to sign off")
    };
    Some(
        finding.link(
            code(&requirement.at),
            format!("{}#L{}", facts.url_on_main(&requirement.at.path), requirement.at.line),
        ),
    )
}

fn rule_changes(context: &CheckContext) -> Option<Finding> {
    let paths = context.facts.snapshot.changes.iter().flat_map(|change| change.paths());
    let changed = paths.filter(|path| is_rule_file(path, &context.policy)).collect_vec();
    (!changed.is_empty()).then(|| {
        Finding::warn(format!("this pull request changes the gate's own rules in {}", code_list(&changed)))
            .fix("read that change: it is judged by the old rules, and applies to later pull requests")
    })
}
