//! The built-in profiles, and which of them a repository's layout calls for.

use std::sync::LazyLock;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::overlay::apply_overrides;
use super::{CHECKS, Mode, Paths, Policy, Profile};
use crate::snapshot::Tree;
use crate::syntax::{Location, Problem, yaml};

static LAYOUTS: LazyLock<Layouts> = LazyLock::new(|| rule_data(include_str!("../../checks/policy/layouts.yml")));

static FLAT: LazyLock<Policy> = LazyLock::new(|| with_common(include_str!("../../checks/policy/flat.yml")));
static E2E: LazyLock<Policy> = LazyLock::new(|| with_common(include_str!("../../checks/policy/e2e.yml")));
static GENERIC: LazyLock<Policy> = LazyLock::new(|| {
    let paths = Paths { configs: Vec::new(), launchers: Vec::new(), ..FLAT.paths.clone() };
    Policy { profile: Profile::Generic, paths, ..FLAT.clone() }
});

/// How a layout is recognised before any policy is chosen.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Layouts {
    e2e_folder: String,
    known_masters: Vec<String>,
}

fn with_common(own: &str) -> Policy {
    let mut values = rule_data(include_str!("../../checks/policy/common.yml"));
    apply_overrides(&mut values, rule_data(own));
    let checks = CHECKS.iter().map(|check| (check.id.as_str().to_owned(), check.severity)).collect();
    Policy { checks, ..serde_json::from_value(values).expect("built-in profiles fit their type") }
}

/// The paths at which a history shows that it once had a layout. GitHub cannot search a history by pattern.
pub fn known_masters() -> Vec<String> {
    let folders = FLAT.paths.configs.iter().chain(&E2E.paths.configs);
    folders.flat_map(|folder| LAYOUTS.known_masters.iter().map(move |name| format!("{folder}{name}"))).collect()
}

/// Parses a file of `checks/`. These are compiled in, so a mistake in one fails every test that uses it.
pub fn rule_data<T: DeserializeOwned>(text: &str) -> T {
    let data = yaml::parse("checks/", text).expect("built-in rules are valid YAML");
    serde_json::from_value(data.to_json()).expect("built-in rules fit their types")
}

impl Policy {
    pub fn builtin(profile: Profile) -> Self {
        match profile {
            Profile::Flat => FLAT.clone(),
            Profile::E2e => E2E.clone(),
            Profile::Generic => GENERIC.clone(),
        }
    }

    /// Whether `main` has the master configs that this profile needs. Without them no benchmark could be judged.
    pub fn has_layout(&self, main: &Tree) -> bool {
        self.profile == Profile::Generic || !self.paths.masters(main).is_empty()
    }

    /// Why this policy, read from `path`, would turn every verdict on `main` into an error, if it would.
    pub fn lost_layout(&self, main: &Tree, path: &str) -> Option<Problem> {
        let at = ["paths.configs", "profile"].into_iter().find_map(|key| self.origins.get(key));
        let profile = self.profile.as_str();
        let message = format!("the {profile} profile finds no *-master.yaml; set \"paths.configs\" to their folder");
        (!self.has_layout(main)).then(|| Problem::new(at.cloned().unwrap_or_else(|| Location::new(path, 1)), message))
    }
}

impl Mode {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Enforce => "enforce",
            Self::Advisory => "advisory",
            Self::Shadow => "shadow",
        }
    }
}

impl Profile {
    /// An e2e folder that has lost its master configs still says e2e, so that the loss is noticed.
    pub fn of_layout(main: &Tree) -> Self {
        let has_e2e_folder = main.under(&LAYOUTS.e2e_folder).next().is_some();
        match has_e2e_folder {
            true if E2E.has_layout(main) => Self::E2e,
            _ if FLAT.has_layout(main) => Self::Flat,
            true => Self::E2e,
            false => Self::Generic,
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Flat => "flat",
            Self::E2e => "e2e",
            Self::Generic => "generic",
        }
    }
}

impl Paths {
    pub fn is_harness(&self, path: &str) -> bool {
        self.harness.iter().any(|folder| path.starts_with(folder))
    }

    /// The master configs of `tree`, in the order of `configs`.
    pub fn masters(&self, tree: &Tree) -> Vec<String> {
        let files = self.configs.iter().flat_map(|folder| tree.under(folder));
        files.filter(|path| self.is_master(path)).map(str::to_owned).collect()
    }

    /// Subfolders such as `deprecated/` are archives, and hold no master config.
    pub fn is_master(&self, path: &str) -> bool {
        let mut names = self.configs.iter().filter_map(|folder| path.strip_prefix(folder.as_str()));
        names.any(|name| !name.contains('/') && (name.ends_with("-master.yaml") || name.ends_with("-master.yml")))
    }
}
