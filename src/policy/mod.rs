//! The rules that maintainers own: a built-in profile, which the repository's policy file overrides.

mod builtin;
mod exception;
mod layout;
mod level;
mod model;
mod overlay;
mod pattern;
mod registry;
mod review;
mod rule;
mod schema;
mod suggest;
#[cfg(test)]
mod tests;
mod unused;
mod values;

pub use builtin::{known_masters, rule_data};
pub use exception::Exception;
pub use layout::*;
pub use level::Level;
pub use model::*;
pub use pattern::Pattern;
pub(crate) use registry::define_run;
pub use registry::{CHECKS, Check, CheckId, Fixer, Needs};
pub use review::*;
pub use rule::{Rule, Subject};
pub use schema::schema;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::Value as Json;

use crate::snapshot::{Files, Tree};
use crate::syntax::{Location, Problem};
use overlay::{Overlay, apply_overrides};

/// Where the policy file may be.
pub const POLICY_PATHS: [&str; 2] = [".github/signoff-gate.yml", ".github/signoff-gate.yaml"];

/// The policy of the default branch, or the first mistake in it. Of `main`, only the policy file's contents are read.
pub fn load(main: Files) -> Result<Policy, Problem> {
    validate(main).map_err(first)
}

/// The policy that `main` would have if `text` were its policy file.
pub fn load_with(main: Files, path: &str, text: &str) -> Result<Policy, Problem> {
    validate_text(main.tree, path, text).map_err(first)
}

/// As [`load`], with every mistake, in the order of their lines.
pub fn validate(files: Files) -> Result<Policy, Vec<Problem>> {
    match POLICY_PATHS.map(|path| files.exists(path).then_some(path)) {
        [None, None] => Ok(Policy::builtin(Profile::of_layout(files.tree))),
        [Some(path), None] | [None, Some(path)] => {
            validate_text(files.tree, path, &files.read(path).map_err(|problem| vec![problem])?)
        }
        [Some(one), Some(other)] => {
            Err(vec![Problem::new(Location::new(other, 1), format!("{one} exists too; keep only one of them"))])
        }
    }
}

/// As [`load_with`], with every mistake, in the order of their lines.
pub fn validate_text(tree: &Tree, path: &str, text: &str) -> Result<Policy, Vec<Problem>> {
    let Overlay { values, origins } = Overlay::read(path, text).map_err(by_line)?;
    let top = Location::new(path, 1);
    let profile = serde_json::from_value(values["profile"].clone()).unwrap_or_else(|_| Profile::of_layout(tree));
    let merged = with_overrides(profile, values);
    let mut policy = Policy { origins, ..merged.map_err(|error| vec![Problem::new(top.clone(), error.to_string())])? };

    let mut errors = values::normalize(&mut policy);
    if profile == Profile::Generic && policy.sets("paths.configs") && !policy.sets("profile") {
        let message = "no layout was recognised, so \"paths.configs\" needs \"profile: flat\" or \"profile: e2e\"";
        errors.push(("paths.configs".to_owned(), message.to_owned()));
    }
    let locate = |(key, message)| Problem::new(policy.origins.get(&key).unwrap_or(&top).clone(), message);
    if errors.is_empty() { Ok(policy) } else { Err(by_line(errors.into_iter().map(locate).collect())) }
}

fn with_overrides(profile: Profile, values: Json) -> serde_json::Result<Policy> {
    let mut merged = serde_json::to_value(Policy::builtin(profile))?;
    apply_overrides(&mut merged, values);
    serde_json::from_value(merged)
}

/// Reads a policy that any release stored. Keys that were added since take their built-in values.
pub fn deserialize_stored<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Policy, D::Error> {
    let stored = Json::deserialize(deserializer)?;
    let profile = Profile::deserialize(&stored["profile"]).map_err(D::Error::custom)?;
    with_overrides(profile, stored).map_err(D::Error::custom)
}

fn by_line(mut problems: Vec<Problem>) -> Vec<Problem> {
    problems.sort();
    problems
}

fn first(problems: Vec<Problem>) -> Problem {
    problems.into_iter().next().expect("a policy is refused only for a problem")
}

impl Policy {
    /// Whether the policy file sets this dotted key, such as `profile` or `paths.models`.
    pub fn sets(&self, key: &str) -> bool {
        self.origins.contains_key(key)
    }

    /// The review date.
    pub fn today(&self) -> Date {
        self.date_of(Timestamp::now())
    }

    /// The date of `moment` in the policy's time zone, which was checked when the policy was loaded.
    pub fn date_of(&self, moment: Timestamp) -> Date {
        let zone = if self.time_zone == "UTC" { None } else { TimeZone::get(&self.time_zone).ok() };
        moment.to_zoned_datetime(zone.unwrap_or(TimeZone::UTC)).date()
    }
}
