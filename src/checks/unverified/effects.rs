//! Installs, builds, mounts, writes, scripts and commands that could not be resolved.

use std::collections::BTreeMap;

use crate::checks::{CheckContext, Finding, code_list};
use crate::launch::effects::{Action, Unknown};
use crate::syntax::paths::file_name;

/// One finding for each line and kind, however many launches reach it. Equal messages are merged later.
pub fn findings(context: &CheckContext) -> Vec<Finding> {
    let mut subjects = BTreeMap::<_, Vec<_>>::new();
    let added = context.analysis.effects.iter().filter(|classified| classified.is_added);
    // Check 10 knows what the injector writes into a recipe, while the pull request leaves it alone.
    let injector = format!("{}.py", context.policy.launcher.injector);
    let is_trusted = |path: &str| file_name(path) == injector && !context.is_changed(path);
    let added = added.map(|classified| &classified.effect);
    for effect in added.filter(|effect| !effect.uncalled && !is_trusted(&effect.at.path)) {
        if let Action::Unverified(unknown) = effect.action {
            let at = effect.lines().find(|at| context.is_changed(&at.path)).unwrap_or(&effect.at);
            subjects.entry((at, unknown)).or_default().push(&effect.subject);
        }
    }
    subjects.into_iter().map(|((at, unknown), subjects)| finding(unknown, &code_list(subjects)).at(at)).collect()
}

fn finding(unknown: Unknown, subjects: &str) -> Finding {
    let (message, fix) = match unknown {
        Unknown::Write => (
            format!("the write to {subjects} may change what runs"),
            "Check that neither the server nor the client loads it. A plain path under /workspace or /tmp avoids this",
        ),
        Unknown::Mount => (
            format!("the mount at {subjects} may replace files of the image"),
            "Check that it covers no code that the server loads",
        ),
        Unknown::Install => (
            format!("the install of {subjects} may change what the server loads"),
            "Check what it installs. A tool in a virtual environment of its own avoids this",
        ),
        Unknown::Build => (
            format!("the build in {subjects} makes code that is not in the image"),
            "Check that the server does not load it",
        ),
        Unknown::Script => {
            (format!("the code of {subjects} cannot be read"), "Check what it does, or commit it as a plain script")
        }
        Unknown::Program => {
            (format!("the command {subjects} is not known to be harmless"), "Check that it does not change the result")
        }
        Unknown::Request => (
            format!("the request to {subjects} may change a running server"),
            "Give the server its settings on its command line",
        ),
        Unknown::Export => (
            format!("the export of {subjects} may set any variable"),
            "Write the variables out, or commit the file that holds them",
        ),
        Unknown::Machine => (
            format!("the command {subjects} changes the machine's settings"),
            "Check that other submissions on this hardware run with the same settings",
        ),
    };
    Finding::warn(message).fix(fix)
}
