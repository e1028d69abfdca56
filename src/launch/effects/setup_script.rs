//! A setup script, read with the variables that its recipe and its master entry give it.

use std::sync::{Arc, LazyLock};

use itertools::Itertools;
use regex::Regex;

use super::packages::RULES;
use super::reader::Reader;
use crate::facts::Files;
use crate::launch::script::variables;
use crate::launch::srt::is_inherited_variable;
use crate::policy::Policy;
use crate::syntax::paths::parent;
use crate::syntax::shell::{self, Options, Variable};
use crate::syntax::{Location, Problem};

static NAME: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\b[A-Z][A-Z0-9_]+\b").expect("valid"));

/// Whether a file is among the setup scripts, and launches judge only those of its branches that they reach.
pub fn is_read_with_variables(path: &str, policy: &Policy) -> bool {
    !policy.launcher.setup_variables.is_empty() && path.starts_with(&format!("{}configs/", recipe_folder(policy)))
}

fn recipe_folder(policy: &Policy) -> String {
    format!("{}{}", policy.paths.benchmarks, policy.srt_recipes.multi_node_folder)
}

impl Reader<'_> {
    pub fn run_setup_script(&mut self, text: &str, path: &str, caller: &Location) {
        let start = Location::new(path, 1);
        let inherited = NAME.find_iter(text).filter(|name| is_inherited_variable(name.as_str()));
        let open = inherited.map(|name| name.as_str()).unique().map(variables::unknown).collect_vec();
        for own in std::mem::take(&mut self.setup_environments) {
            // The packages are judged at the line that lists them.
            let hide_list =
                |own: Variable| if own.name == RULES.package_list { variables::unknown(&own.name) } else { own };
            let variables = open.iter().cloned().chain(own.into_iter().map(hide_list)).collect();
            let options = Options { variables, unread_sets: Some(Vec::new()), ..Options::default() };
            let trace = shell::evaluate_text(text, &start, &Mounted(self.files, self.policy), &options);
            let first = self.effects.len();
            self.reading.push(start.clone());
            self.trace(&trace);
            self.reading.pop();
            self.called_from(first, std::slice::from_ref(caller), false);
            let problems = trace.problems.into_iter().filter(|problem| !self.problems.contains(problem)).collect_vec();
            self.problems.extend(problems);
        }
    }
}

/// The repository as a container sees it: the folder above `benchmarks/` is its workspace, and the setup scripts
/// are in `/configs`.
struct Mounted<'a>(Files<'a>, &'a Policy);

impl shell::Repository for Mounted<'_> {
    fn exists(&self, path: &str) -> bool {
        self.0.exists(&self.real_path(path))
    }

    fn read(&self, path: &str) -> Result<Arc<str>, Problem> {
        self.0.read(&self.real_path(path))
    }

    fn real_path(&self, path: &str) -> String {
        let workspace = parent(self.1.paths.benchmarks.trim_end_matches('/'));
        let places = [path.to_owned(), format!("{workspace}/{path}"), format!("{}{path}", recipe_folder(self.1))];
        places.iter().find_map(|place| self.0.resolve(place)).unwrap_or_else(|| path.to_owned())
    }
}
