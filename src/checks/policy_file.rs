//! Check 21: a changed policy file is valid. The pull request itself is still judged by the default branch's.

use super::{CheckContext, Finding, Outcome, code};
use crate::policy::{POLICY_PATHS, Profile};
use crate::syntax::Problem;

pub fn check(context: &CheckContext) -> Outcome {
    let Some(proposed) = &context.analysis.documents.proposed_policy else {
        return Outcome::na(match context.policy.profile {
            Profile::Generic => format!(
                "only the checks that apply anywhere are on; for the rest, set `profile` and `paths` in `{}`",
                POLICY_PATHS[0]
            ),
            _ => "the policy file is unchanged".to_owned(),
        });
    };
    let fact = match POLICY_PATHS.into_iter().find(|path| context.facts.snapshot.head.tree.files.contains_key(*path)) {
        Some(path) => format!("{} is valid, and applies once it is merged", code(path)),
        None => format!("{} is removed, so the built-in profile will apply", code(POLICY_PATHS[0])),
    };
    let unused = |problem: &Problem| {
        Finding::warn(format!("in the new policy, {}", code(&problem.message))).fix("Remove the key.").at(&problem.at)
    };
    Outcome::pass(fact).with(proposed.errors.iter().map(mistake)).with(proposed.warnings.iter().map(unused))
}

fn mistake(problem: &Problem) -> Finding {
    Finding::fail(format!("the new policy is not valid: {}", code(&problem.message)))
        .fix("correct it, and try it with `signoff-gate policy check`")
        .at(&problem.at)
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::checks::Status;

    const MASTER: (&str, &str) = ("configs/gpu-master.yaml", "# no entries\n");
    const POLICY: &str = POLICY_PATHS[0];

    fn proposing(text: &str) -> Outcome {
        check(&CheckContext::of_files(&[MASTER, (POLICY, "mode: enforce\n")], &[(POLICY, text)]))
    }

    #[test]
    fn each_mistake_of_a_new_policy_fails_at_its_line() {
        let outcome = proposing("mode: enforce\nchecks:\n  imag: off\ntime_zone: UTC\n");
        assert_eq!(outcome.status, Status::Fail);
        assert_eq!(outcome.findings.iter().map(|finding| finding.evidence[0].line).collect_vec(), [3, 4]);
        assert!(outcome.summary.contains(r#"did you mean "image"?"#), "{}", outcome.summary);
    }

    #[test]
    fn a_policy_cannot_switch_off_its_own_validation() {
        let context = CheckContext::of_files(&[MASTER], &[(POLICY, "checks: {policy-file: off}\nmode: lax\n")]);
        let rows = crate::checks::lint(&context).checks;
        assert_eq!(rows.iter().find(|row| row.id == "policy-file").unwrap().status, Status::Fail);
    }

    #[test]
    fn a_key_without_effect_warns() {
        let outcome = proposing("checks:\n  pareto: fail\n");
        assert_eq!((outcome.status, outcome.findings[0].evidence[0].line), (Status::Warn, 2));
    }

    #[test]
    fn a_policy_that_loses_the_layout_fails() {
        assert_eq!(proposing("paths: {configs: elsewhere}\n").status, Status::Fail);
    }

    #[test]
    fn a_valid_or_removed_policy_passes() {
        assert_eq!([proposing("mode: advisory\n").status, proposing("").status], [Status::Pass; 2]);
    }

    #[test]
    fn a_repository_with_neither_layout_is_told_how_to_switch_on_the_rest() {
        let outcome = check(&CheckContext::of_files(&[("README.md", "a")], &[("README.md", "b")]));
        assert!(outcome.summary.contains("set `profile` and `paths`"), "{}", outcome.summary);
    }
}
