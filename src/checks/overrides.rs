//! An admin's override: which failures it covers, and why it does not cover the others.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::decision::ignored_override;
use super::exceptions::quoted;
use super::{CheckContext, Finding, Level, Outcome, Override, Status, code, inherited};
use crate::facts::OverrideRequest;
use crate::policy::{Check, Needs};

/// How alike the words of two messages must be, where they can change while the files do not.
const MIN_SIMILARITY: f64 = 0.8;

/// Adds the messages of the excused failures to `granted`, by the id of the override's comment.
pub fn apply(
    mut outcome: Outcome,
    check: &Check,
    context: &CheckContext,
    granted: &mut BTreeMap<u64, Vec<String>>,
) -> (Outcome, Option<Override>) {
    let is_for_check = |request: &&OverrideRequest| Check::named(&request.check).is_some_and(|it| it.id == check.id);
    let requests = context.facts.overrides.iter().filter(is_for_check).collect_vec();
    let mut overridden = None;
    for request in &requests {
        let messages = outcome.findings.iter().map(|finding| finding.message.as_str()).collect_vec();
        let covered = outcome.findings.iter().filter(|finding| covers(request, finding, &messages, check));
        let excused = covered.map(|finding| finding.message.clone()).collect_vec();
        if !excused.is_empty() {
            outcome = outcome.softened(|finding| excused.contains(&finding.message));
            let (by, reason, url) = (request.author.clone(), request.reason.clone(), request.url.clone());
            overridden.get_or_insert(Override { by, reason, url });
        }
        // One comment can hold several overrides.
        granted.entry(request.comment_id).or_default().extend(excused);
    }
    if outcome.status == Status::Fail {
        outcome = outcome.with(requests.first().copied().map(outgrown).or_else(|| ignored_override(check, context)));
    }
    (outcome, overridden)
}

fn outgrown(request: &OverrideRequest) -> Finding {
    let why = "it covers only what failed when it was posted, and this failure is new or has changed";
    let message = format!("the override by {} does not apply: {why}", code(&request.author));
    Finding::note(message).link("the override", &request.url)
}

fn covers(request: &OverrideRequest, finding: &Finding, current: &[&str], check: &Check) -> bool {
    let is_same = |seen: &String| {
        *seen == finding.message
            || !current.contains(&seen.as_str()) && is_reworded(seen, &finding.message, check.needs)
    };
    finding.level == Level::Fail && request.findings.as_ref().is_none_or(|seen| seen.iter().any(is_same))
}

/// Whether a later release says the same in other words: it quotes the same things, and has the same numbers.
fn is_reworded(seen: &str, now: &str, needs: Needs) -> bool {
    let words = |message: &str| message.trim_end_matches(inherited::SUFFIX).split('`').step_by(2).join("");
    let facts = |message: &str| {
        let own = words(message);
        let numbers = own.split(|letter: char| !letter.is_ascii_digit()).filter(|digits| !digits.is_empty());
        quoted(message).chain(numbers).map(str::to_owned).sorted().dedup().collect_vec()
    };
    // An override ends when the pull request's own change does, so the files can have no other failure to offer.
    let is_about_files = needs == Needs::Files && !facts(now).is_empty();
    facts(seen) == facts(now) && (is_about_files || strsim::sorensen_dice(&words(seen), &words(now)) >= MIN_SIMILARITY)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::judge;
    use crate::checks::testing::{HERON, Repo};

    fn overridden_after(seen: &str) -> crate::checks::CheckResult {
        let mut context = Repo::new().replace(HERON, "fp8 &", "fp8 --load-format dummy &").context().signed("");
        context.facts.overrides.push(OverrideRequest {
            comment_id: 1,
            author: "admin".into(),
            url: String::new(),
            check: "7".into(),
            reason: "Agreed".into(),
            findings: Some(vec![seen.to_owned()]),
        });
        judge(&context).checks.into_iter().find(|row| row.number == 7).unwrap()
    }

    #[test]
    fn an_override_outlives_a_change_of_wording() {
        assert_eq!(overridden_after("no real weights are loaded with `load_format=dummy`").status, Status::Warn);
    }

    #[test]
    fn another_failure_blocks_and_says_why() {
        let row = overridden_after("`load_format=random` serves random weights in place of the model's");
        assert_eq!(row.status, Status::Fail);
        assert!(row.findings[1].message.contains("this failure is new or has changed"), "{row:#?}");
    }

    #[test]
    fn the_same_subject_in_another_state_is_another_failure() {
        for (seen, now) in [
            ("`recipes#1` is not merged yet", "`recipes#1` was closed without being merged"),
            ("1 job of run 5 did not succeed", "2 jobs of run 5 did not succeed"),
        ] {
            assert!(!is_reworded(seen, now, Needs::GitHub), "{now}");
        }
        assert!(is_reworded("`recipes#1` is not merged yet", "`recipes#1` is not merged", Needs::GitHub));
    }
}
