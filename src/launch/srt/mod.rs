//! Launches that an srt-slurm recipe describes, in either layout.

mod injection;
mod launcher;
mod locate;
mod recipe;
mod services;
mod setup;
#[cfg(test)]
mod tests;
mod variant_selection;
mod variants;
mod vocabulary;

pub use injection::requested_injection;
pub use locate::{describes, names_recipe};
pub use recipe::MODEL_MOUNT;
pub(super) use recipe::Recipe;
pub(super) use setup::is_inherited_variable;

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use itertools::Itertools;

use super::config::{Entry, SearchSpaceRow};
use super::runners::Runners;
use super::{EvalRun, Launch, Mismatch, Scenario, Setting, Settings, effects};
use crate::facts::Files;
use crate::policy::Policy;
use crate::syntax::yaml::Node;
use crate::syntax::{Location, Problem};
use launcher::Launcher;
use locate::Named;
use variant_selection::Candidate;
use variants::Variant;

/// Reads the recipes of one commit. Rows share files, so each is parsed once.
pub struct RecipeReader<'a> {
    files: Files<'a>,
    policy: &'a Policy,
    runners: Rc<Runners>,
    parsed: RefCell<HashMap<String, Result<Rc<Node>, Problem>>>,
    launchers: RefCell<HashMap<String, Rc<Launcher>>>,
}

/// Why a row has no variant to run.
enum Failure {
    Unreadable(Problem),
    Unresolved(Mismatch),
}

impl<'a> RecipeReader<'a> {
    pub fn new(files: Files<'a>, policy: &'a Policy, runners: Rc<Runners>) -> Self {
        Self { files, policy, runners, parsed: RefCell::default(), launchers: RefCell::default() }
    }

    /// One launch for each variant that serves some of the row's points.
    pub fn read_row(&self, entry: &Entry, row: &SearchSpaceRow) -> Vec<Launch> {
        let blank = Launch { launcher_env: row.launcher_env(), ..Launch::new(entry.target(row)) };
        let Some(named) = Named::benchmark(row) else { return vec![blank] };
        let mut launches = match self.variants(entry, row, &named) {
            Ok((path, variants)) => {
                self.launches(entry, row, &named, &Launch { source: Some(path), ..blank }, &variants)
            }
            Err(failure) => vec![failure.record(Launch { source: self.find(entry, &named), ..blank })],
        };
        match Named::eval(row).map(|twin| self.variants(entry, row, &twin)) {
            Some(Ok((path, variants))) => {
                let file = Location::new(path, 1);
                let servers =
                    variants.iter().flat_map(|own| Recipe { root: &own.root, file: &file }.servers(entry, row));
                let servers = servers.collect_vec();
                launches
                    .iter_mut()
                    .for_each(|launch| launch.eval = Some(EvalRun::new(&servers, &launch.servers, Vec::new())));
            }
            Some(Err(failure)) if self.policy.srt_recipes.require_eval_recipe => {
                match (failure, launches.first_mut()) {
                    (Failure::Unreadable(problem), Some(first)) => first.problems.push(problem),
                    (Failure::Unresolved(mismatch), Some(first)) => first.mismatches.push(mismatch),
                    (_, None) => {}
                }
            }
            _ => {}
        }
        launches
    }

    /// Which file the launchers give a row as its recipe, and whether they inject acceptance into it.
    pub fn launcher_choices(&self, entry: &Entry, row: &SearchSpaceRow) -> Settings {
        let file = Named::benchmark(row).and_then(|named| self.find(entry, &named));
        let asks = row.exports().any(|setting| setting.name == injection::INJECTION_SWITCH);
        let choices = [("recipe", file.unwrap_or_default()), ("injects", (asks && self.injects(entry)).to_string())];
        choices.into_iter().map(|(name, value)| Setting::known(name, value, row.at.clone())).collect()
    }

    /// The injector is not evaluated, but it is among the files that the launch reads.
    fn injects(&self, entry: &Entry) -> bool {
        let injects = !self.policy.launcher.sets_acceptance && self.launcher(entry).injects;
        if injects {
            injection::injector_files(self.files, self.policy).for_each(|path| self.files.source.on_read(path));
        }
        injects
    }

    fn variants(&self, entry: &Entry, row: &SearchSpaceRow, named: &Named) -> Result<(String, Vec<Variant>), Failure> {
        let path = self.find(entry, named).ok_or_else(|| Failure::Unresolved(Mismatch::NoFile(named.word())))?;
        let mut file = self.parse(&path).map_err(Failure::Unreadable)?;
        let mut shared = None;
        if let Some(path) = self.shared_block(entry, row) {
            let block = shared.insert(Node::clone(&*self.parse(&path).map_err(Failure::Unreadable)?));
            block.mark_origin(&path.into());
            if row.scenario == Scenario::Video {
                services::merge_by_name(block, Rc::make_mut(&mut file));
            }
        }
        let variants = variants::select(&file, shared, named.selector()).map_err(|(line, why)| {
            Failure::Unresolved(Mismatch::NoVariant {
                named: named.word(),
                why: Problem::new(Location::new(&*path, line), why),
            })
        })?;
        Ok((path, variants))
    }

    fn launches(
        &self,
        entry: &Entry,
        row: &SearchSpaceRow,
        named: &Named,
        blank: &Launch,
        variants: &[Variant],
    ) -> Vec<Launch> {
        let file = Location::new(blank.source.as_deref().unwrap_or_default(), 1);
        let candidates = variants
            .iter()
            .map(|variant| Candidate::new(&variant.name, Recipe { root: &variant.root, file: &file }, entry, row));
        let candidates = candidates.collect_vec();
        let mut launches = Vec::new();
        for served in variant_selection::assign(&candidates, entry, row, &named.word()) {
            let mut launch = Launch { mismatches: served.mismatches, ..blank.clone() };
            launch.target.concurrencies = served.concurrencies;
            match served.candidate {
                Some(candidate) => self.fill(&mut launch, candidate, entry, row),
                None => {
                    launch.unresolved = Some(Problem::new(row.at.clone(), "no variant of the recipe serves this point"))
                }
            }
            launches.push(launch);
        }
        launches
    }

    fn fill(&self, launch: &mut Launch, candidate: &Candidate, entry: &Entry, row: &SearchSpaceRow) {
        let recipe = &candidate.recipe;
        launch.servers.clone_from(&candidate.servers);
        launch.clients = vec![recipe.client(launch.target.scenario, self.policy)];
        let has_video_server = row.scenario == Scenario::Video && !launch.servers.is_empty();
        launch.orchestration = recipe.orchestration().chain(recipe.service_settings(has_video_server)).collect();
        launch.unrecognised = recipe.unrecognised();
        if launch.servers.is_empty() {
            launch.unresolved = Some(Problem::new(recipe.location(recipe.root), "the recipe describes no server"));
        }
        if requested_injection(launch).is_some() && self.injects(entry) {
            injection::apply(launch);
        }
        let environments = recipe.setup_environments(launch, entry, row, self.policy);
        let services = recipe.service_commands(has_video_server);
        effects::add_of_recipe(launch, recipe.root, environments, &services, self.files, self.policy);
    }

    fn parse(&self, path: &str) -> Result<Rc<Node>, Problem> {
        let read = || match self.files.yaml(path)? {
            root if root.is_map() => Ok(Rc::new(root)),
            _ => Err(Problem::new(Location::new(path, 1), "expected a map of recipe settings")),
        };
        self.files.source.on_read(&self.files.resolve(path).unwrap_or_else(|| path.to_owned()));
        self.parsed.borrow_mut().entry(path.to_owned()).or_insert_with(read).clone()
    }

    fn launcher(&self, entry: &Entry) -> Rc<Launcher> {
        let read = || Rc::new(Launcher::read(&self.runners.launchers(entry), self.files, self.policy));
        self.launchers.borrow_mut().entry(entry.runner.clone()).or_insert_with(read).clone()
    }
}

impl Failure {
    fn record(self, mut launch: Launch) -> Launch {
        launch.unresolved = Some(match self {
            Self::Unreadable(problem) => {
                launch.problems.push(problem.clone());
                problem
            }
            Self::Unresolved(mismatch) => {
                launch.mismatches.push(mismatch.clone());
                match mismatch {
                    Mismatch::NoVariant { why, .. } => why,
                    _ => Problem::new(launch.target.at.clone(), "its recipe is not in this repository"),
                }
            }
        });
        launch
    }
}
