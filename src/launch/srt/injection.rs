//! Simulated acceptance that a master config asks the flat layout's launchers to write into a recipe.

use crate::facts::Files;
use crate::launch::speculation::Acceptance;
use crate::launch::{Launch, Setting};
use crate::policy::Policy;
use crate::syntax::Value;
use crate::syntax::paths::is_test;

pub(super) const INJECTION_SWITCH: &str = "SYNTHETIC_ACCEPTANCE";
const INJECTED_LENGTH: &str = "SYNTHETIC_ACCEPTANCE_LENGTH";

/// The setting by which the master config asks for it, whether or not the launcher obliges.
pub fn requested_injection(launch: &Launch) -> Option<&Setting> {
    launch.launcher_env.get(INJECTION_SWITCH).filter(|switch| switch.value.text().eq_ignore_ascii_case("true"))
}

/// The Python code beside the launchers: the injector, and whatever it may import.
pub(super) fn injector_files<'a>(files: Files<'a>, policy: &'a Policy) -> impl Iterator<Item = &'a str> {
    let paths = policy.paths.launchers.iter().flat_map(move |folder| files.tree.under(folder));
    paths.filter(|path| path.ends_with(".py") && !is_test(path))
}

pub(super) fn apply(launch: &mut Launch) {
    let Some(switch) = launch.launcher_env.get(INJECTION_SWITCH) else { return };
    let given = launch.launcher_env.get(INJECTED_LENGTH).filter(|length| !length.value.text().is_empty());
    let looked_up = Setting { value: Value::Unknown(format!("${{{INJECTED_LENGTH}}}")), ..switch.clone() };
    for server in &mut launch.servers {
        Acceptance::inject(server, given.unwrap_or(&looked_up), &switch.at);
    }
}
