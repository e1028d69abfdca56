//! The text of our comments other than the verdict.

use itertools::Itertools;

use super::comment::{MAX_COMMENT_LEN, check_name};
use super::guides;
use super::markdown::{attachments, fenced, link, mention, message, sources};
use crate::checks::why_ignored;
use crate::checks::{CheckContext, CheckResult, Decision, Level, Outcome, Status, Verdict, code, recipe, template};
use crate::facts::IgnoreReason;
use crate::facts::command::Command;
use crate::facts::ownership::{owner_requirements, primary};
use crate::policy::{CHECKS, Check, CheckId, Fixer};

const MAX_FINDINGS: usize = 3;

const COMMANDS: &str = "\
| Command | What it does |
| --- | --- |
| `/signoff recheck` | Runs the checks again |
| `/signoff explain` | Says what still blocks, who can fix it and how |
| `/signoff template` | Posts the current checklist, with the run and recipe links filled in |
| `/signoff recipe <link>` | Compares this pull request's launches with an upstream recipe |
| `/signoff override <check> <reason>` | Turns a check's current failures into warnings. For repository admins |
| `/signoff help` | Shows this list |";

pub fn reminder(context: &CheckContext) -> String {
    let checklist = format!("{}/blob/HEAD/{}", context.facts.repository_url, context.policy.paths.checklist);
    let text = context
        .policy
        .comments
        .reminder_text
        .replace("{checklist}", &checklist)
        .replace("{opening}", &(context.policy.signoff.opening.clone() + &context.policy.signoff.opening_suffix));
    text.replace("{owners}", &owners(context))
}

/// Named in code spans, so that a reminder does not notify every owner.
fn owners(context: &CheckContext) -> String {
    let requirements = owner_requirements(&context.facts.snapshot).unwrap_or_default();
    match primary(&requirements).map(|requirement| requirement.owners.iter().map(code).join(" / ")).join(" + ") {
        names if names.is_empty() => "CODEOWNERS".to_owned(),
        names => names,
    }
}

pub fn run_links(context: &CheckContext, run: u64) -> String {
    let site = context.policy.comments.visualizer.trim_end_matches('/');
    let page = |title: &str, path: &str| format!("- {title}: {site}/{path}?unofficialRun={run}");
    let name = link(&format!("run {run}"), &context.facts.run_url(run));
    format!(
        "Unofficial results of the newest sweep, {name}:\n\n{}\n{}",
        page("Benchmarks", "inference"),
        page("Evals", "evaluation")
    )
}

pub fn help(unknown: Option<&str>) -> String {
    let preface = unknown
        .map(|name| format!("There is no command {}.\n\n", code(format!("/signoff {name}"))))
        .unwrap_or_default();
    format!("{preface}{COMMANDS}")
}

pub fn refusal(login: &str, command: &Command) -> String {
    let who = match command {
        Command::Override { .. } => "repository admins. Please ask one if you need an exception",
        _ => "this pull request's author and people with write access",
    };
    format!("Sorry, {}: that command is for {who}.", mention(login))
}

pub fn misplaced_command() -> String {
    format!("Nothing was done: {}. Please post it as a comment.", why_ignored(&IgnoreReason::NotInConversation))
}

pub fn too_many_commands(limit: usize) -> String {
    format!("Only the first {limit} commands of a comment are answered. Please post the others again.")
}

/// The answers to the commands of one comment, as far as they fit in one reply.
pub fn combined(answers: Vec<String>) -> String {
    let mut answers = answers.into_iter().unique();
    let mut text = answers.next().unwrap_or_default();
    for answer in answers {
        if text.len() + answer.len() > MAX_COMMENT_LEN {
            return text + "\n\n---\n\nThe other answers do not fit here. Please post those commands again.";
        }
        text = format!("{text}\n\n---\n\n{answer}");
    }
    text
}

/// Why a command got no reply of its own.
#[derive(Clone, Copy, PartialEq)]
pub enum Skipped {
    NotAllowed,
    TooMany,
    Draft,
    Closed,
}

impl Skipped {
    pub const ALL: [Self; 4] = [Self::NotAllowed, Self::TooMany, Self::Draft, Self::Closed];

    /// Stored in the database.
    pub fn name(self) -> &'static str {
        match self {
            Self::NotAllowed => "not-allowed",
            Self::TooMany => "too-many",
            Self::Draft => "draft",
            Self::Closed => "closed",
        }
    }
}

/// Each command's author and address, newest first.
pub fn skipped(commands: &[(&str, &str, Skipped)]) -> String {
    let line = |(author, url, why): &(&str, &str, Skipped)| {
        let why = match why {
            Skipped::NotAllowed => "commands are for the author and people with write access, and overrides for admins",
            Skipped::TooMany => "the limit of replies for one hour was reached; please post it again later",
            Skipped::Draft => "the pull request was a draft, and drafts are not evaluated",
            Skipped::Closed => "the pull request was closed",
        };
        format!("- {} by {}: {why}.", link("A command", url), code(author))
    };
    format!("The newest commands that were not answered:\n\n{}", commands.iter().map(line).join("\n"))
}

/// Why an admin's override had no effect.
pub fn ignored_override(check: Option<&Check>, reason: &str, ignored: Option<&IgnoreReason>) -> String {
    let why = match check {
        None => {
            format!(
                "name a check by its number or its id: {}",
                CHECKS.iter().map(|check| code(check.id.as_str())).join(", ")
            )
        }
        Some(_) if reason.is_empty() => "give a reason, which is recorded with the verdict".to_owned(),
        Some(check) => ignored.map_or_else(
            || format!("Check {} has no failure that this comment could override", check.number),
            why_ignored,
        ),
    };
    let subject = check.map(|check| format!(" in {}", code(check.id.as_str()))).unwrap_or_default();
    let why = message(&why);
    format!("Nothing was overridden{subject}: {why}. To try again, post a new `/signoff override <check> <reason>`.")
}

/// With no `public_url` to link to, the pages of the failing checks come with it, as many as fit.
pub fn explanation(context: &CheckContext, verdict: &Verdict, public_url: Option<&str>) -> String {
    if verdict.decision == Decision::Pass {
        return format!("Nothing blocks this pull request. {}", message(&verdict.summary));
    }
    let mut steps = Vec::new();
    if verdict.signoff.is_none() {
        let how = format!(
            "post the checklist, starting with {}. `/signoff template` prepares it",
            code(&context.policy.signoff.opening)
        );
        steps.push(format!(
            "- **The sign-off.** {}\n  - Who: {}\n  - How: {how}",
            message(&verdict.summary),
            owners(context)
        ));
    }
    // Without a sign-off, the checks that wait for one add nothing to the step above.
    let blocks = |row: &&CheckResult| {
        row.status == Status::Fail
            || (row.status == Status::Pending && (verdict.signoff.is_some() || row.is(CheckId::Sweep)))
    };
    steps.extend(verdict.checks.iter().filter(blocks).map(|row| step(row, context, verdict, public_url)));
    let exception = "\n\nA repository admin can override a failure with `/signoff override <check> <reason>`.";
    let exception = if verdict.rows(Status::Fail).next().is_some() { exception } else { "" };
    let mut text = format!("What still blocks this pull request:\n\n{}{exception}", steps.join("\n"));
    for page in verdict.rows(Status::Fail).filter(|_| public_url.is_none()).filter_map(|row| guides::collapsed(&row.id))
    {
        if text.len() + page.len() < MAX_COMMENT_LEN {
            text = format!("{text}\n\n{page}");
        }
    }
    text
}

fn step(row: &CheckResult, context: &CheckContext, verdict: &Verdict, public_url: Option<&str>) -> String {
    let who = match Check::named(&row.id).and_then(|check| check.fixed_by) {
        Some(Fixer::Owners) => owners(context),
        Some(Fixer::Named(who)) => who.to_owned(),
        _ if row.status == Status::Pending => "nobody; the verdict follows by itself".to_owned(),
        _ => "the pull request's author".to_owned(),
    };
    let first = row.findings.first();
    let links = first.map(|finding| sources(finding, verdict)).unwrap_or_default();
    let how = first
        .and_then(|finding| finding.fix.as_ref())
        .map(|fix| format!("\n  - How: {}", message(fix)))
        .unwrap_or_default();
    format!(
        "- **Check {} ({}):** {}{links}\n  - Who: {who}{how}",
        row.number,
        check_name(row, public_url),
        message(&row.summary)
    )
}

pub fn template(context: &CheckContext) -> String {
    let run = context.facts.sweeps.judged.as_ref().map(|sweep| context.facts.run_url(sweep.id));
    match template::prepared(context, run.as_deref(), &recipe::published_links(context)) {
        Some(text) => format!(
            "The current checklist. Copy it, check the box of each item that you have verified, and post it as a comment or a review:\n\n{}",
            fenced(&text)
        ),
        None => format!("The default branch has no checklist at {}.", code(&context.policy.paths.checklist)),
    }
}

/// The answer to `/signoff recipe`.
pub fn comparison(outcome: &Outcome, verdict: &Verdict) -> String {
    let head =
        format!("With that link, Check 3 would be **{}** — {}", outcome.status.label(), message(&outcome.summary));
    let findings =
        outcome.findings.iter().filter(|finding| finding.level > Level::Note).take(MAX_FINDINGS).flat_map(|finding| {
            let fix = finding.fix.as_ref().map(|fix| format!("\n- Fix: {}", message(fix))).unwrap_or_default();
            [format!("- {}{}{fix}", message(&finding.message), sources(finding, verdict))]
                .into_iter()
                .chain(attachments(finding))
        });
    [head].into_iter().chain(findings).join("\n\n")
}

pub fn unreadable_recipe(cause: &str) -> String {
    format!("Nothing was compared: {}. To try again, post a new `/signoff recipe <link>`.", code(cause))
}
