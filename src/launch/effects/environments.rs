//! Python environments that a script creates. What is put into one counts only if the server uses it.

use super::package_paths::{Place, is_within};
use super::packages::RULES;
use super::reader::Reader;
use super::{Effect, Level, Unknown};
use crate::syntax::shell::Step;

#[derive(Default)]
pub struct Environments {
    created: Vec<String>,
    used: Vec<String>,
    /// The argument of the last `conda activate`, as a path.
    pub conda: Option<String>,
    pub has_server: bool,
}

impl Environments {
    pub fn create(&mut self, path: String) {
        if !RULES.patterns.image_environment.is_match(&path) && !Place::of(&path).is_installed() {
            self.created.push(path);
        }
    }

    /// The created environment in which `path` lies.
    pub fn holding(&self, path: &str) -> Option<String> {
        self.created.iter().rfind(|environment| is_within(path, environment)).cloned()
    }

    /// Records that the server loads code from `path`.
    pub fn use_path(&mut self, path: &str) {
        self.used.extend(self.holding(path));
    }
}

/// Where conda keeps an environment that is given by name.
pub fn conda_path(name: &str) -> String {
    match name {
        "base" => "/opt/conda".to_owned(),
        _ if name.contains('/') => name.to_owned(),
        _ => format!("/opt/conda/envs/{name}"),
    }
}

impl Reader<'_> {
    /// The created environment from which the command `program` is taken.
    pub fn environment_of(&self, program: &str, step: &Step) -> Option<String> {
        if program.contains(['/', '$']) {
            return self.environments.holding(&self.resolve(program, step));
        }
        let variable = |name: &str| step.env.get(name).map(|word| word.text());
        let first_on_path = variable("PATH").and_then(|list| list.split(':').next());
        let mut active =
            [variable("VIRTUAL_ENV"), first_on_path, self.environments.conda.as_deref()].into_iter().flatten();
        active.find_map(|path| self.environments.holding(&self.resolve(path, step)))
    }

    /// Runs `install`, and notes that its effects are in `environment`.
    pub fn within_environment(&mut self, environment: Option<String>, install: impl FnOnce(&mut Self)) {
        let start = self.effects.len();
        install(self);
        for effect in self.effects[start..].iter_mut().filter(|effect| effect.environment.is_none()) {
            effect.environment.clone_from(&environment);
        }
    }

    /// Drops what went into an environment that no server uses. With no server in sight, a patch there is unverified.
    pub fn finish(&mut self) {
        let Environments { used, has_server, .. } = &self.environments;
        let settle = |mut effect: Effect| match effect.environment.take() {
            Some(environment) if !used.contains(&environment) => {
                let unverified = Effect::unverified(Unknown::Install, &effect.subject, &effect.at);
                let Effect { callers, uncalled, level, .. } = effect;
                (!has_server && level == Level::Fail).then_some(Effect { callers, uncalled, ..unverified })
            }
            _ => Some(effect),
        };
        self.effects = std::mem::take(&mut self.effects).into_iter().filter_map(settle).collect();
    }
}
