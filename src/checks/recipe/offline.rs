//! Check 3 with no sign-off to give a link: against the published recipes that were read from a clone.

use super::links::Links;
use super::{comparison, documented, wanted};
use crate::checks::{CheckContext, Finding, Outcome};
use crate::launch::Engine;
use crate::recipe::{self, Subject};

/// `engines` are those for which a clone was given.
pub fn check(context: &CheckContext, engines: &[Engine]) -> Outcome {
    let mut subjects = recipe::subjects(&context.analysis.launches, &context.policy);
    subjects.retain(|subject| engines.contains(&subject.deployment.engine));
    if subjects.is_empty() {
        return Outcome::na("no affected launch needs a recipe from the clones that were given");
    }
    let links = Links { context, upstream: &context.facts.upstream, library: &context.recipes };
    let findings = |subject: &Subject| match links.on_main(&subject.deployment) {
        recipes if recipes.is_empty() => {
            let missing = Finding::warn(format!("could not find {} in the clone", wanted(&subject.deployment)));
            vec![missing.at(subject.at).fix("Publish one upstream: the sign-off must link it.")]
        }
        recipes => comparison::findings(context, subject, &recipes),
    };
    let recipes: Vec<_> = subjects.iter().flat_map(|subject| links.on_main(&subject.deployment)).collect();
    Outcome::pass(documented(&subjects, &recipes, &context.policy)).with(subjects.iter().flat_map(findings))
}
