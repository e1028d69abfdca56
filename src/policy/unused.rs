//! Keys of a policy file that are valid, but change nothing.

use super::suggest::quoted;
use super::{CHECKS, Policy, Profile};
use crate::syntax::Problem;

/// The keys that a repository without benchmarks can use.
const GENERIC_KEYS: [&str; 10] =
    ["profile", "mode", "status-name", "time-zone", "paths", "checks", "comments", "signoff", "teams", "exceptions"];

impl Policy {
    /// A warning for each key that the policy file sets and that has no effect, in the order of their lines.
    pub fn unused_keys(&self) -> Vec<Problem> {
        let in_profile = format!("in the {} profile", self.profile.as_str());
        let absent = CHECKS.iter().filter(|check| !check.profiles.contains(&self.profile));
        let mut unused: Vec<_> = absent.map(|check| (format!("checks.{}", check.id.as_str()), &*in_profile)).collect();
        if self.profile == Profile::Generic {
            let keys = self.origins.keys().filter(|key| !key.contains('.') && !GENERIC_KEYS.contains(&key.as_str()));
            unused.extend(keys.map(|key| (key.clone(), &*in_profile)));
        } else {
            let dependent = [
                ("exact-reduce-models", !self.scope.quantised_all_reduce, "while scope.quantised-all-reduce is false"),
                ("launcher.injector", self.launcher.sets_acceptance, "while launcher.sets-acceptance is true"),
                ("pareto", self.profile != Profile::E2e, &in_profile),
            ];
            let idle = dependent.into_iter().filter(|(_, is_unused, _)| *is_unused);
            unused.extend(idle.map(|(key, _, why)| (key.to_owned(), why)));
        }
        let warning = |(key, why): (String, &str)| {
            Some(Problem::new(self.origins.get(&key)?.clone(), format!("{} has no effect {why}", quoted(&key))))
        };
        super::by_line(unused.into_iter().filter_map(warning).collect())
    }
}
