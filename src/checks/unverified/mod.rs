//! Check 23: what the pull request adds to a launch and the gate cannot classify. Each kind of thing has its own file.

mod effects;
#[cfg(test)]
mod effects_tests;
mod launches;
mod settings;

use super::{CheckContext, Outcome};

pub fn check(context: &CheckContext) -> Outcome {
    let analysis = &context.analysis;
    let findings = [effects::findings(context), launches::findings(context), settings::findings(context)].concat();
    if findings.is_empty() && analysis.launches.is_empty() && analysis.additions.files == 0 {
        return Outcome::na("no launch, helper or launcher is affected");
    }
    Outcome::pass("nothing that the gate cannot classify is added").with(findings)
}
