//! Every check, listed once.

use super::*;
use crate::policy::Profile;

pub struct Check {
    pub number: u8,
    pub id: &'static str,
    pub name: &'static str,
    pub needs: Needs,
    pub profiles: &'static [Profile],
    pub run: fn(&CheckContext) -> Outcome,
}

/// `lint` runs the checks that need only files.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Needs {
    Files,
    GitHub,
}

use Needs::{Files, GitHub};

const ANYWHERE: &[Profile] = &[Profile::Flat, Profile::E2e, Profile::Generic];
const BENCHMARKS: &[Profile] = &[Profile::Flat, Profile::E2e];
const E2E: &[Profile] = &[Profile::E2e];

pub const CHECKS: &[Check] = &[
    check(0, "codeowner", "code owner", GitHub, ANYWHERE, codeowner::check),
    check(1, "sweep", "green sweep", GitHub, BENCHMARKS, sweep::check),
    check(2, "evals", "evals", GitHub, BENCHMARKS, evals::check),
    check(3, "recipe", "upstream recipe", GitHub, BENCHMARKS, recipe::check),
    check(4, "reuse", "reuse command", GitHub, BENCHMARKS, reuse::check),
    check(5, "template", "checklist", GitHub, ANYWHERE, template::check),
    check(6, "image", "upstream image", Files, BENCHMARKS, image::check),
    check(7, "architecture", "architecture", Files, BENCHMARKS, architecture::check),
    check(8, "chat-template", "chat template", Files, BENCHMARKS, chat_template::check),
    check(9, "engine-patch", "engine patches", Files, BENCHMARKS, engine_patch::check),
    check(10, "golden-al", "golden acceptance", Files, BENCHMARKS, golden_al::check),
    check(11, "deprecated", "deprecated models", Files, BENCHMARKS, deprecated::check),
    check(12, "append-only", "append-only", Files, BENCHMARKS, append_only::check),
    check(13, "changelog", "changelog", Files, BENCHMARKS, changelog::check),
    check(14, "siblings", "siblings", Files, BENCHMARKS, siblings::check),
    check(15, "description", "description", GitHub, BENCHMARKS, description::check),
    check(16, "draft-precision", "draft precision", Files, E2E, draft_precision::check),
    check(17, "pareto", "Pareto frontier", GitHub, E2E, pareto::check),
    check(18, "consistency", "consistency", Files, E2E, consistency::check),
    check(19, "dynamo-metrics", "Dynamo metrics", Files, E2E, dynamo_metrics::check),
    check(20, "house-rules", "house rules", Files, BENCHMARKS, house_rules::check),
    check(21, "policy-file", "policy file", Files, ANYWHERE, policy_file::check),
];

impl Check {
    /// The check with this id or number.
    pub fn named(name: &str) -> Option<&'static Self> {
        CHECKS.iter().find(|check| check.id == name || name.parse() == Ok(check.number))
    }
}

const fn check(
    number: u8,
    id: &'static str,
    name: &'static str,
    needs: Needs,
    profiles: &'static [Profile],
    run: fn(&CheckContext) -> Outcome,
) -> Check {
    Check { number, id, name, needs, profiles, run }
}
