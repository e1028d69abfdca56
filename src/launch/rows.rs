//! From a row of a search space to its launches: through the cluster's launcher to its script or recipe.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use itertools::Itertools;

use super::config::{Entry, SearchSpaceRow};
use super::names::NAMES;
use super::runners::{self, Runners};
use super::script::{self, Handoff, ScriptReader};
use super::{Launch, Mismatch, Scenario, Vocabulary, effects, srt, topology};
use crate::facts::{BlobId, Files, ReadLog};
use crate::policy::Policy;
use crate::syntax::{Value, Word};

/// The launches of some entries, whose files are fetched in one round.
pub fn launches_of(entries: &[&Entry], files: Files, policy: &Policy) -> Vec<Launch> {
    Rows::new(&ReadLog::new(files), policy, BTreeSet::new()).launches(entries)
}

/// A handoff, and the files that it was read from.
type ReadHandoff = Rc<(Handoff, BTreeSet<String>)>;

/// A config key, and the variables that its launcher starts with.
type LauncherInputs = (String, Vec<(String, Value)>);

/// Reads rows against the files of one commit.
pub(crate) struct Rows<'a> {
    log: &'a ReadLog<'a>,
    policy: &'a Policy,
    runners: Rc<Runners>,
    recipes: srt::RecipeReader<'a>,
    pub scripts: ScriptReader<'a>,
    handoffs: RefCell<HashMap<LauncherInputs, ReadHandoff>>,
}

impl<'a> Rows<'a> {
    /// `edited` are the library's functions that the pull request changes.
    pub fn new(log: &'a ReadLog<'a>, policy: &'a Policy, edited: BTreeSet<String>) -> Self {
        let runners = Rc::new(Runners::read(log.files(), policy));
        let recipes = srt::RecipeReader::new(log.files(), policy, runners.clone());
        let scripts = ScriptReader::new(log.files(), policy, edited);
        Self { log, policy, runners, recipes, scripts, handoffs: RefCell::default() }
    }

    pub fn launches(&self, entries: &[&Entry]) -> Vec<Launch> {
        self.log.files().source.prefetch(&self.blobs_to_read(entries));
        rows_of(entries).flat_map(|(entry, row)| self.read_row(entry, row)).collect()
    }

    /// The launches of some entries' scripts, without what launchers add. Fewer files are read.
    pub fn script_launches(&self, entries: &[&Entry]) -> Vec<Launch> {
        let scripts = rows_of(entries).flat_map(|(entry, row)| self.start_files(entry, row));
        self.log.files().prefetch(scripts.chain([script::library(self.policy)]).unique());
        rows_of(entries).flat_map(|(entry, row)| self.read_source(entry, row, &Handoff::default())).collect()
    }

    /// A script is found by its scenario, so only the known ones can have one.
    fn read_source(&self, entry: &Entry, row: &SearchSpaceRow, handoff: &Handoff) -> Vec<Launch> {
        match srt::describes(entry, row) {
            true => self.recipes.read_row(entry, row),
            false if row.scenario == Scenario::Unknown => vec![Launch::new(entry.target(row))],
            false => self.scripts.read_row(entry, row, handoff),
        }
    }

    pub fn read_row(&self, entry: &Entry, row: &SearchSpaceRow) -> Vec<Launch> {
        let (handoff, launcher_files) = &*self.handoff(entry, row);
        let is_recipe = srt::describes(entry, row);
        self.log.take();
        let mut launches = self.read_source(entry, row, handoff);
        for launch in &mut launches {
            launch.unrecognised.extend(unrecognised(entry, row));
            effects::add_of_row(launch, self.log.files(), self.policy);
            handoff.apply(launch);
            if !is_recipe {
                launch.mismatches.extend(topology::of_scripted(&launch.servers, entry, row));
            } else if row.scenario == Scenario::Agentic {
                self.scripts.add_replay(launch, entry, row);
            }
            if self.runners.lacks(entry) {
                launch.mismatches.push(Mismatch::NoRunner(Word::known(&entry.runner, entry.line_of("runner").clone())));
            }
        }
        let files = &self.log.take() | launcher_files;
        launches.into_iter().map(|launch| Launch { files: files.clone(), ..launch }).collect()
    }

    pub fn read_unreached(&self, path: &str) -> Option<Launch> {
        self.log.take();
        let launch = self.scripts.read_unreached(path)?;
        Some(Launch { files: self.log.take(), ..launch })
    }

    /// A launch with only what the launchers do for a row. While that and the row's own files stay, so do its launches.
    pub fn launcher_part(&self, entry: &Entry, row: &SearchSpaceRow) -> Launch {
        let (handoff, files) = &*self.handoff(entry, row);
        let mut launch = Launch { files: files.clone(), ..Launch::new(entry.target(row)) };
        handoff.apply(&mut launch);
        launch.orchestration = self.recipes.launcher_choices(entry, row);
        launch.files.extend(self.log.take());
        launch
    }

    fn handoff(&self, entry: &Entry, row: &SearchSpaceRow) -> ReadHandoff {
        let inputs = self.scripts.launcher_inputs(entry, row).into_iter().map(|own| (own.name, own.value)).collect();
        let read = || {
            self.log.take();
            let handoff = self.scripts.handoff(&self.launchers(entry), entry, row);
            Rc::new((handoff, self.log.take()))
        };
        self.handoffs.borrow_mut().entry((entry.key.clone(), inputs)).or_insert_with(read).clone()
    }

    /// The files that reading some entries starts with.
    pub fn blobs_to_read(&self, entries: &[&Entry]) -> Vec<BlobId> {
        let own = rows_of(entries).flat_map(|(entry, row)| self.start_files(entry, row));
        let needs_library =
            |(entry, row): (_, &SearchSpaceRow)| !srt::describes(entry, row) || row.scenario == Scenario::Agentic;
        let library = rows_of(entries).any(needs_library).then(|| script::library(self.policy));
        let launchers = entries.iter().flat_map(|entry| self.launchers(entry));
        self.log.files().ids(own.chain(library).chain(launchers).unique())
    }

    /// A row's script or recipes, and the files of its multi-node job. Whatever else it reads, these name.
    pub fn start_files(&self, entry: &Entry, row: &SearchSpaceRow) -> Vec<String> {
        if srt::describes(entry, row) { self.recipes.own_files(entry, row) } else { self.scripts.locate(entry, row) }
    }

    /// An entry's launchers, and the file that chooses them.
    pub fn launcher_files(&self, entry: &Entry) -> Vec<String> {
        self.launchers(entry).into_iter().chain(runners::list(self.log.files(), self.policy)).collect()
    }

    /// Clusters may share a launcher through a link.
    fn launchers(&self, entry: &Entry) -> Vec<String> {
        self.runners.launchers(entry).iter().filter_map(|path| self.log.files().resolve(path)).unique().collect()
    }

    /// A row's script or recipes, but no helper that a script hands over to. Links are followed.
    /// Finding a recipe can take a read, so it is left out unless one of the `changed` paths could be it.
    pub fn own_files(&self, entry: &Entry, row: &SearchSpaceRow, changed: &[&str]) -> Vec<String> {
        self.with_link_targets(match srt::describes(entry, row) {
            true if self.recipes.may_own(entry, row, changed) => self.recipes.own_files(entry, row),
            true => Vec::new(),
            false => self.scripts.own_files(entry, row),
        })
    }

    fn with_link_targets(&self, paths: Vec<String>) -> Vec<String> {
        paths.into_iter().flat_map(|path| [self.log.files().resolve(&path), Some(path)]).flatten().dedup().collect()
    }

    /// Whether any of [`Self::start_files`] is among `paths`.
    pub fn starts_with_any(&self, entry: &Entry, row: &SearchSpaceRow, paths: &[&str]) -> bool {
        let files = match srt::describes(entry, row) {
            true => self.own_files(entry, row, paths),
            false => self.with_link_targets(self.scripts.locate(entry, row)),
        };
        files.iter().any(|file| paths.contains(&file.as_str()))
    }
}

fn unrecognised(entry: &Entry, row: &SearchSpaceRow) -> Vec<(Vocabulary, Word)> {
    let scenario = row.fields.get("scenario").filter(|_| row.scenario == Scenario::Unknown);
    let framework = entry.fields.get("framework").filter(|_| !NAMES.is_known_framework(&entry.framework));
    let fields = [(Vocabulary::Scenario, scenario), (Vocabulary::Engine, framework)].into_iter();
    fields.filter_map(|(kind, field)| Some((kind, Word::known(field?.value.text(), field?.at.clone())))).collect()
}

fn rows_of<'e>(entries: &[&'e Entry]) -> impl Iterator<Item = (&'e Entry, &'e SearchSpaceRow)> {
    entries.iter().flat_map(|&entry| entry.rows.iter().map(move |row| (entry, row)))
}
