//! What a cluster's launcher script does to recipes before it submits them.

use std::sync::Arc;

use itertools::Itertools;

use crate::facts::Files;
use crate::policy::Policy;
use crate::syntax::Problem;
use crate::syntax::paths::file_name;
use crate::syntax::shell::{self, Options, Step};

#[derive(Default)]
pub(super) struct Launcher {
    /// Whether it calls the script that writes simulated acceptance into a recipe.
    pub injects: bool,
    /// Files and folders under the recipe root, each with the name that it is copied to.
    copies: Vec<(String, String)>,
}

impl Launcher {
    pub fn read(paths: &[String], files: Files, policy: &Policy) -> Self {
        files.prefetch(paths);
        let mut launcher = Self::default();
        for path in paths {
            let trace = shell::evaluate(path, &Alone(files, path), &Options { everything: true, ..Options::default() });
            for step in trace.steps.iter().filter(|step| !step.uncalled) {
                launcher.injects |=
                    step.argv.iter().take(2).any(|word| word.text().contains(&policy.launcher.injector));
                launcher.copies.extend(copy(step, policy));
            }
        }
        launcher
    }

    /// The paths under the recipe root that may have been copied to `file`.
    pub fn originals<'a>(&'a self, file: &'a str) -> impl Iterator<Item = String> {
        self.copies.iter().flat_map(move |(source, target)| {
            let rest = file.strip_prefix(target).filter(|rest| rest.is_empty() || rest.starts_with('/'));
            // The source is the target's contents, or lands inside it.
            let parent = source.rsplit_once('/').map_or("", |(parent, _)| parent);
            rest.into_iter().flat_map(move |rest| [format!("{source}{rest}"), format!("{parent}{rest}")])
        })
    }
}

fn copy(step: &Step, policy: &Policy) -> Option<(String, String)> {
    let operands = step.argv.iter().skip(1).map(|word| word.text()).filter(|text| !text.starts_with('-'));
    let (source, target) = operands.collect_tuple().filter(|_| matches!(step.program(), "cp" | "rsync"))?;
    let folder = |path: &str| path.trim_end_matches(['/', '.', '*']).to_owned();
    let in_clone = target.rfind("/recipes/").map_or(target, |start| &target[start + 1..]);
    let root = format!("{}/", file_name(&policy.srt_recipes.multi_node_folder));
    Some((folder(source.split_once(&root)?.1), folder(in_clone)))
}

/// A launcher without the files that it sources, each of which would cost a round trip.
struct Alone<'a>(Files<'a>, &'a str);

impl shell::Repository for Alone<'_> {
    fn exists(&self, path: &str) -> bool {
        path == self.1
    }

    fn read(&self, path: &str) -> Result<Arc<str>, Problem> {
        self.0.read(path)
    }
}
