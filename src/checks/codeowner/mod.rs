//! Check 0: every changed path has one of its owners among the signers.

#[cfg(test)]
mod tests;

use itertools::Itertools;

use super::{CheckContext, Finding, Level, Outcome, code, code_list, template};
use crate::facts::ownership::{OwnerRequirement, is_rule_file, is_team, owner_requirements};
use crate::facts::{Facts, Signoff};

const FIX_OWNERS: &str = "correct CODEOWNERS, or list a team's members under `teams` in `.github/signoff-gate.yml`";

pub fn check(context: &CheckContext) -> Outcome {
    let facts = &context.facts;
    let Some(requirements) = owner_requirements(&facts.snapshot) else {
        return Outcome::na("the default branch has no CODEOWNERS file").with(rule_changes(context));
    };
    // Check 5 judges only the first sign-off, so a co-signer who unchecked their boxes is left out here.
    let counts = |(index, signoff): &(usize, &Signoff)| *index == 0 || template::has_enough_checked(context, signoff);
    let signoffs = facts.signoffs.iter().enumerate().filter(counts).map(|(_, signoff)| signoff).collect_vec();
    let signers = code_list(signoffs.iter().map(|signoff| &signoff.author));
    let outcome = match signoffs.len() {
        _ if requirements.is_empty() => Outcome::na("no changed path has an owner"),
        1 => Outcome::pass(format!("{signers} may sign for every changed path")),
        _ => Outcome::pass(format!("{signers} may sign for every changed path between them")),
    };
    let findings = requirements.iter().sorted_by_key(|requirement| !requirement.specific).filter_map(|requirement| {
        let url = format!("{}#L{}", facts.url_on_main(&requirement.at.path), requirement.at.line);
        Some(judge(requirement, facts, &signoffs)?.link(code(&requirement.at), url))
    });
    outcome.with(findings).with(rule_changes(context))
}

fn judge(requirement: &OwnerRequirement, facts: &Facts, signoffs: &[&Signoff]) -> Option<Finding> {
    let logins = || signoffs.iter().map(|signoff| signoff.author.as_str());
    let invalid = requirement.owners.iter().filter_map(|owner| Some((owner, facts.invalid_owners.get(owner)?)));
    let invalid = invalid.sorted_by_key(|(owner, _)| !is_team(owner)).take(3);
    let invalid = invalid.map(|(owner, problem)| format!("{} {}", code(owner), problem.describe())).join(", and ");
    if logins().any(|login| requirement.is_met_by(login, &facts.memberships)) {
        let note = Finding::note(format!("CODEOWNERS names an invalid owner: {invalid}")).fix(FIX_OWNERS);
        return (requirement.specific && !invalid.is_empty()).then_some(note);
    }
    let paths = code_list(&requirement.paths);
    let accepts_admin = requirement.accepts_admin(&facts.invalid_owners);
    if let Some(admin) = signoffs.iter().find(|signoff| accepts_admin && signoff.is_admin) {
        let message = format!("{} signed for {paths} as a repository admin, because {invalid}", code(&admin.author));
        return Some(Finding::warn(message).fix(FIX_OWNERS));
    }
    let owners = match requirement.specific {
        true => requirement.owners.iter().map(code).join(", "),
        false => "anyone named in CODEOWNERS".to_owned(),
    };
    let aside = match accepts_admin {
        _ if invalid.is_empty() => String::new(),
        true => format!(" ({invalid}, so a repository admin may sign too)"),
        false => format!(" ({invalid})"),
    };
    let mut answers = logins().flat_map(|login| requirement.answers(login, &facts.memberships));
    Some(if signoffs.is_empty() {
        Finding::new(Level::Pending, format!("waiting for {owners} to sign for {paths}{aside}"))
    } else if let Some(answer) = answers.find(|answer| answer.active.is_none()) {
        let (login, team) = (code(&answer.login), code(&answer.team));
        Finding::new(Level::Pending, format!("GitHub does not let the App check whether {login} is in {team}, which owns {paths}"))
            .fix("let the App read the organisation's members, list the team under `teams` in the policy, or ask a named owner to sign")
    } else {
        Finding::fail(format!("{} may not sign for {paths}; the owners are {owners}{aside}", code_list(logins()))).fix(
            if accepts_admin {
                "ask one of those owners or an admin to sign off"
            } else {
                "ask one of those owners to sign off"
            },
        )
    })
}

fn rule_changes(context: &CheckContext) -> Option<Finding> {
    let paths = context.facts.snapshot.changes.iter().flat_map(|change| change.paths());
    let changed = paths.filter(|path| is_rule_file(path, &context.policy)).collect_vec();
    (!changed.is_empty()).then(|| {
        Finding::warn(format!("this pull request changes the gate's own rules in {}", code_list(&changed)))
            .fix("read that change: it is judged by the old rules, and applies to later pull requests")
    })
}
