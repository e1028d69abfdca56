//! Every check, listed once. A new check needs its module in `checks`, its page in `docs/checks/`, and an entry here.

use super::{Paths, Policy, Profile, Severity};
use crate::syntax::codeowners;

pub struct Check {
    pub id: CheckId,
    pub number: u8,
    pub name: &'static str,
    /// Used unless the policy sets another.
    pub severity: Severity,
    pub needs: Needs,
    pub profiles: &'static [Profile],
    /// The file of the default branch that holds its rules.
    pub rule_file: Option<RuleFile>,
    /// Who can fix a failure, if not the author of the pull request.
    pub fixed_by: Option<Fixer>,
    /// Whether it can judge main too, to tell which findings main already has.
    pub judges_main: bool,
    /// Its page of the manual.
    pub page: &'static str,
}

/// What a check reads. `lint` runs those that need only files.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Needs {
    Files,
    GitHub,
    /// It judges the sign-off itself, so it does not apply where none is needed.
    Signoff,
}

#[derive(Clone, Copy)]
pub enum Fixer {
    Owners,
    Named(&'static str),
}

pub struct RuleFile {
    /// The policy key that sets its path, if there is one.
    pub key: Option<&'static str>,
    paths: fn(&Paths) -> Vec<String>,
}

const ANYWHERE: &[Profile] = &[Profile::Flat, Profile::E2e, Profile::Generic];
const E2E: &[Profile] = &[Profile::E2e];

/// What an entry means by leaving a field out.
const DEFAULTS: Check = Check {
    id: CheckId::Codeowner,
    number: 0,
    name: "",
    severity: Severity::Fail,
    needs: Needs::Files,
    profiles: &[Profile::Flat, Profile::E2e],
    rule_file: None,
    fixed_by: None,
    judges_main: true,
    page: "",
};

macro_rules! registry {
    ($($number:literal $variant:ident($id:literal, $module:ident) { $($field:ident: $value:expr),* $(,)? })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum CheckId { $($variant),* }

        impl CheckId {
            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $id),* }
            }
        }

        pub const CHECKS: &[Check] = &[$(Check {
            id: CheckId::$variant,
            number: $number,
            page: include_str!(concat!("../../docs/checks/", $id, ".md")),
            $($field: $value,)*
            ..DEFAULTS
        }),*];

        /// Defines `run` in `checks`, which this module may not import.
        macro_rules! define_run {
            () => {
                pub fn run(id: $crate::policy::CheckId, context: &CheckContext) -> Outcome {
                    match id { $($crate::policy::CheckId::$variant => $module::check(context)),* }
                }
            };
        }
        pub(crate) use define_run;
    };
}

registry! {
    0 Codeowner("codeowner", codeowner) {
        name: "code owner", needs: Needs::Signoff, profiles: ANYWHERE, fixed_by: Some(Fixer::Owners),
        rule_file: Some(RuleFile { key: None, paths: |_| codeowners::PATHS.map(str::to_owned).into() }),
    }
    1 Sweep("sweep", sweep) { name: "green sweep", needs: Needs::GitHub }
    2 Evals("evals", evals) {
        name: "evals", needs: Needs::GitHub, rule_file: at("paths.thresholds", |paths| paths.thresholds.clone()),
    }
    3 Recipe("recipe", recipe) {
        name: "upstream recipe", needs: Needs::GitHub,
        fixed_by: Some(Fixer::Named("the signer for the link; the author for the launch or the upstream recipe")),
    }
    4 Reuse("reuse", reuse) {
        name: "reuse command", needs: Needs::GitHub, fixed_by: Some(Fixer::Named("anyone with write access")),
    }
    5 Template("template", template) {
        name: "checklist", needs: Needs::Signoff, profiles: ANYWHERE,
        fixed_by: Some(Fixer::Named("the signer, by editing the sign-off")),
        rule_file: at("paths.checklist", |paths| vec![paths.checklist.clone()]),
    }
    6 Image("image", image) { name: "upstream image" }
    7 Architecture("architecture", architecture) { name: "architecture" }
    8 ChatTemplate("chat-template", chat_template) { name: "chat template" }
    9 EnginePatch("engine-patch", engine_patch) { name: "engine patches" }
    10 GoldenAl("golden-al", golden_al) {
        name: "golden acceptance", rule_file: at("paths.golden-curves", |paths| vec![paths.golden_curves.clone()]),
    }
    11 Deprecated("deprecated", deprecated) {
        name: "deprecated models", rule_file: at("paths.models", |paths| vec![paths.models.clone()]),
    }
    12 AppendOnly("append-only", append_only) { name: "append-only" }
    // Main has no new changelog entries, so each config would seem to lack one there.
    13 Changelog("changelog", changelog) { name: "changelog", severity: Severity::Warn, judges_main: false }
    14 Siblings("siblings", siblings) { name: "siblings", severity: Severity::Warn }
    15 Description("description", description) { name: "description", severity: Severity::Warn, needs: Needs::GitHub }
    16 DraftPrecision("draft-precision", draft_precision) { name: "draft precision", profiles: E2E }
    17 Pareto("pareto", pareto) {
        name: "Pareto frontier", severity: Severity::Warn, needs: Needs::GitHub, profiles: E2E,
    }
    18 Consistency("consistency", consistency) { name: "consistency" }
    19 DynamoMetrics("dynamo-metrics", dynamo_metrics) { name: "Dynamo metrics", profiles: E2E }
    20 HouseRules("house-rules", house_rules) { name: "house rules" }
    21 PolicyFile("policy-file", policy_file) { name: "policy file", profiles: ANYWHERE }
    22 Workload("workload", workload) { name: "workload" }
    23 Unverified("unverified", unverified) { name: "unverified changes", severity: Severity::Warn }
    24 Results("results", results) { name: "results", severity: Severity::Warn, needs: Needs::GitHub }
}

const fn at(key: &'static str, paths: fn(&Paths) -> Vec<String>) -> Option<RuleFile> {
    Some(RuleFile { key: Some(key), paths })
}

impl Check {
    /// The check with this id or number.
    pub fn named(name: &str) -> Option<&'static Self> {
        CHECKS.iter().find(|check| check.id.as_str() == name || name.parse() == Ok(check.number))
    }

    /// Where its rule file may be. A folder ends in `/`.
    pub fn rule_paths(&self, policy: &Policy) -> Vec<String> {
        self.rule_file.iter().flat_map(|file| (file.paths)(&policy.paths)).filter(|path| !path.is_empty()).collect()
    }
}

impl Policy {
    pub fn severity(&self, id: CheckId) -> Severity {
        self.checks.get(id.as_str()).copied().unwrap_or(Severity::Fail)
    }

    /// Whether a verdict under this policy has a row for the check.
    pub fn lists(&self, check: &Check) -> bool {
        check.profiles.contains(&self.profile) && (check.id != CheckId::HouseRules || !self.rules.is_empty())
    }
}
