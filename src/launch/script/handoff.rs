//! What the clusters' launchers do for a row before its script or recipe takes over.

use std::rc::Rc;
use std::sync::Arc;

use itertools::Itertools;

use super::rules::{RULES, find_phrase};
use super::variables::{self, unknown};
use super::{ScriptReader, is_launch_script, names};
use crate::launch::config::{Entry, SearchSpaceRow};
use crate::launch::effects::{self, Effect};
use crate::launch::srt::MODEL_MOUNT;
use crate::launch::{Engine, Launch, Setting, Settings, Substitutes, flags, srt};
use crate::syntax::shell::{self, Options, Repository, Step, Variable};
use crate::syntax::text::wildcard_match;
use crate::syntax::{Problem, Word};

/// The whole text of each launch script, as a launcher sees it.
const MARKER: &str = "launch-script-starts-here";
const IMAGE: &str = "IMAGE";

#[derive(Default)]
pub struct Handoff {
    /// What is exported, for each launcher and each of its undecided branches.
    variables: Vec<Settings>,
    starts_usual_script: bool,
    substitutes: Substitutes,
    effects: Vec<Effect>,
    problems: Vec<Problem>,
}

struct WithoutLaunchScripts<'a> {
    reader: &'a ScriptReader<'a>,
    usual: Option<&'a str>,
}

impl Repository for WithoutLaunchScripts<'_> {
    fn exists(&self, path: &str) -> bool {
        self.reader.files.exists(path)
    }

    fn read(&self, path: &str) -> Result<Arc<str>, Problem> {
        let is_launch = self.usual == Some(path) || is_launch_script(path, self.reader.policy);
        if is_launch { Ok(MARKER.into()) } else { self.reader.files.read(path) }
    }

    fn real_path(&self, path: &str) -> String {
        if self.usual == Some(path) { path.to_owned() } else { self.reader.files.real_path(path) }
    }
}

fn is_handoff(Step { argv, .. }: &Step) -> bool {
    argv.first().is_some_and(|program| program.text() == MARKER)
        || RULES.submitters.iter().any(|phrase| find_phrase(argv, phrase).is_some())
}

impl ScriptReader<'_> {
    /// The variables that a row's launcher starts with. Rows with the same ones get the same handoff.
    pub fn launcher_inputs(&self, entry: &Entry, row: &SearchSpaceRow) -> Vec<Variable> {
        let of_row = if entry.multinode { variables::of_any_size } else { variables::of_row };
        let mut given = of_row(entry, row, self.policy);
        given.extend(["CONC", "CONC_LIST"].map(unknown));
        given.extend(row.exports().map(|setting| match srt::describes(entry, row) && srt::names_recipe(setting) {
            true => unknown(&setting.name),
            false => variables::of_setting(&setting.name, setting),
        }));
        given
    }

    pub fn handoff(&self, launchers: &[String], entry: &Entry, row: &SearchSpaceRow) -> Handoff {
        let usual = names::script_of(entry, row, self.files, self.policy);
        let repository = WithoutLaunchScripts { reader: self, usual: usual.as_deref() };
        let options = Options {
            variables: self.launcher_inputs(entry, row),
            pairs_env: Some(Rc::new(is_handoff)),
            ..Options::default()
        };
        let mut handoff = Handoff::default();
        for launcher in launchers {
            let mut trace = shell::evaluate(launcher, &repository, &options);
            for step in trace.steps.iter().filter(|step| is_handoff(step)) {
                handoff.add(step, &options.variables, entry, usual.as_deref());
            }
            trace.steps.iter_mut().for_each(|step| step.followed |= step.program() == MARKER);
            handoff.effects.extend(effects::of_trace(&trace, &[], self.files, self.policy));
            handoff.problems.extend(trace.problems);
        }
        let exported = row.exports().filter(|setting| setting.name == IMAGE);
        exported.for_each(|own| handoff.add_image(&Word { value: own.value.clone(), at: own.at.clone() }, entry));
        handoff
    }
}

fn add_new(words: &mut Vec<Word>, word: &Word) {
    if !words.contains(word) {
        words.push(word.clone());
    }
}

impl Handoff {
    fn add(&mut self, step: &Step, given: &[Variable], entry: &Entry, usual: Option<&str>) {
        if step.program() == MARKER && usual != Some(&step.at.path) {
            let call = step.callers.last().unwrap_or(&step.at);
            return add_new(&mut self.substitutes.scripts, &Word::known(&*step.at.path, call.clone()));
        }
        self.starts_usual_script = true;
        let submitted = RULES.submitters.iter().find_map(|phrase| find_phrase(&step.argv, phrase));
        let (options, _) = flags::from_argv(Engine::Other, submitted.map_or(&[], |(_, arguments)| arguments));
        for option in options.iter().filter(|option| !RULES.submitter_options.contains(&option.name)) {
            add_new(
                &mut self.substitutes.options,
                &Word::known(format!("--{} {}", option.name, option.value), option.at.clone()),
            );
        }
        let containers = step.wrappers.iter().filter_map(|wrapper| wrapper.image.as_ref());
        step.env.get(IMAGE).into_iter().chain(containers).for_each(|image| self.add_image(image, entry));

        let mut exported = Settings::default();
        for (name, word) in step.env.iter() {
            let is_checkpoint = RULES.checkpoint_variables.iter().any(|own| own == name);
            if given.iter().rfind(|own| own.name == name).is_some_and(|own| own.value == word.value) {
                continue;
            } else if is_checkpoint && word.text().starts_with(['/', '$']) {
                add_new(&mut self.substitutes.checkpoints, word);
            } else if name != IMAGE && !RULES.runner_variables.iter().any(|pattern| wildcard_match(pattern, name)) {
                exported.set(Setting::new(name, word.value.clone(), word.at.clone()));
            }
        }
        if self.variables.iter().all(|known| known.values() != exported.values()) {
            self.variables.push(exported);
        }
    }

    /// Launchers keep an image in a file that is named after it, with other punctuation.
    fn add_image(&mut self, image: &Word, entry: &Entry) {
        let letters = |text: &str| text.replace(|letter: char| !letter.is_ascii_alphanumeric(), "");
        let name = image.text().trim_end_matches(".sqsh");
        let own = letters(&entry.image);
        let is_own =
            if image.value.known().is_some() { letters(name).ends_with(&own) } else { letters(name).contains(&own) };
        if !is_own {
            add_new(&mut self.substitutes.images, image);
        }
    }

    /// The script that the launchers start, if none of them starts the one that the row's name gives.
    pub fn only_script(&self) -> Option<&str> {
        self.substitutes.scripts.first().filter(|_| !self.starts_usual_script).map(Word::text)
    }

    /// What every launcher exports.
    pub fn common_variables(&self) -> Vec<Setting> {
        let is_common = |setting: &&Setting| {
            self.variables.iter().all(|own| own.get(&setting.name).is_some_and(|own| own.value == setting.value))
        };
        self.variables.first().into_iter().flat_map(Settings::iter).filter(is_common).cloned().collect()
    }

    /// The distinct sets of the other variables, as far as a script `reads` them. There is at least one.
    pub fn variants(&self, reads: impl Fn(&str) -> bool) -> Vec<Vec<&Setting>> {
        let common = self.common_variables();
        let is_own = |setting: &&Setting| common.iter().all(|own| own.name != setting.name) && reads(&setting.name);
        let variants = self.variables.iter().map(|own| own.iter().filter(is_own).collect_vec());
        variants.unique().pad_using(1, |_| Vec::new()).collect()
    }

    /// Adds what the launchers do to a launch.
    pub fn apply(&self, launch: &mut Launch) {
        self.variables.iter().flat_map(Settings::iter).for_each(|setting| launch.launcher_env.set(setting.clone()));
        launch.substitutes = self.substitutes.clone();
        launch.substitutes.scripts.retain(|script| launch.source.as_deref() != Some(script.text()));
        launch.effects.extend(self.effects.iter().cloned());
        launch.problems.extend(self.problems.iter().cloned());
        // Given a Hub id, srt-slurm mounts nothing and serves that id.
        let given = self.variables.iter().flat_map(Settings::iter);
        let mut checkpoints = given.filter(|own| RULES.checkpoint_variables.contains(&own.name));
        let Some((id, at)) = checkpoints.find_map(|own| Some((own.value.known()?.strip_prefix("hf:")?, &own.at)))
        else {
            return;
        };
        for server in &mut launch.servers {
            if server.args.known("model").is_some_and(|path| path.trim_end_matches('/') == MODEL_MOUNT) {
                server.args.set(Setting::known("model", id, at.clone()));
            }
        }
    }
}
