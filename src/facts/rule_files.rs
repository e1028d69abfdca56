//! The files of the default branch from which checks read their rules.

use crate::policy::Policy;
use crate::syntax::codeowners;

pub struct RuleFile {
    /// The id of the check that reads it.
    pub check: &'static str,
    /// The policy key that says where it is, if its place can be chosen.
    pub key: Option<&'static str>,
    /// Where it may stand. A folder ends in `/`.
    pub paths: Vec<String>,
}

pub fn rule_files(policy: &Policy) -> Vec<RuleFile> {
    let paths = &policy.paths;
    let one = std::slice::from_ref;
    let file = |check, key, paths: &[String]| RuleFile {
        check,
        key,
        paths: paths.iter().filter(|path| !path.is_empty()).cloned().collect(),
    };
    vec![
        file("codeowner", None, &codeowners::PATHS.map(str::to_owned)),
        file("evals", Some("paths.thresholds"), &paths.thresholds),
        file("template", Some("paths.checklist"), one(&paths.checklist)),
        file("golden-al", Some("paths.golden-curves"), one(&paths.golden_curves)),
        file("deprecated", Some("paths.models"), one(&paths.models)),
    ]
}
