//! A launch taken apart into the items that the diff compares.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::launch::effects::{Action, Effect, Unknown};
use crate::launch::{Client, Launch, Role, Server, Settings};
use crate::syntax::{Location, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    /// A server's flag, or a word of its command that cannot be read.
    Argument,
    Variable,
    Wrapper,
    Client,
    Warmup,
    /// What only the eval job has.
    Eval,
    Orchestration,
    Image,
    /// The launcher's copy of the checkpoint.
    Checkpoint,
    /// Another script that a launcher starts.
    Script,
    /// An option with which a launcher submits a recipe.
    Submission,
    Command,
    Install,
    Mount,
    Write,
    /// A file that is run, and that static analysis does not evaluate.
    Program,
    /// Code that cannot be read.
    Problem,
}

/// For each item, its values: one for each undecided branch, by what tells it from the others.
pub type Items = IndexMap<(Part, Option<Role>, String), IndexMap<String, Word>>;

#[derive(Default)]
struct Collector(Items);

pub fn of(launches: &[&Launch]) -> Items {
    let mut items = Collector::default();
    launches.iter().for_each(|launch| items.launch(launch));
    items.0
}

impl Collector {
    fn launch(&mut self, launch: &Launch) {
        for server in &launch.servers {
            self.server(server);
        }
        // A variable that reaches a server is listed there.
        let is_inherited = |name: &str| launch.servers.iter().all(|server| server.env.get(name).is_none());
        let inherited = launch.launcher_env.iter().filter(|setting| is_inherited(&setting.name)).cloned().collect();
        self.settings(Part::Variable, None, &inherited);
        launch.clients.iter().for_each(|client| self.client(Part::Client, client));
        launch.warmups.iter().for_each(|client| self.client(Part::Warmup, client));
        for own in launch.eval.iter().flat_map(|eval| &eval.differences) {
            let value = own.in_eval.as_ref().map_or("unset", |setting| setting.value.text());
            own.settings()
                .take(1)
                .for_each(|setting| self.text(Part::Eval, Some(own.role), &own.name, value, &setting.at));
        }
        launch.refused_clients.iter().for_each(|at| self.text(Part::Client, None, "starts", "false", at));
        launch.eval.iter().flat_map(|eval| &eval.clients).for_each(|client| self.client(Part::Eval, client));
        self.settings(Part::Orchestration, None, &launch.orchestration);
        self.words(Part::Image, None, "image", &launch.substitutes.images);
        self.words(Part::Checkpoint, None, "checkpoint", &launch.substitutes.checkpoints);
        self.words(Part::Script, None, "script", &launch.substitutes.scripts);
        self.words(Part::Submission, None, "option", &launch.substitutes.options);
        launch.effects.iter().filter(|effect| !effect.uncalled).for_each(|effect| self.effect(effect));
        for problem in launch.problems.iter().chain(&launch.unresolved) {
            self.text(Part::Problem, None, "problem", &problem.message, &problem.at);
        }
    }

    fn server(&mut self, server: &Server) {
        let role = Some(server.role);
        self.text(Part::Argument, role, "engine", &server.engine.to_string(), &server.at);
        self.settings(Part::Argument, role, &server.args);
        self.words(Part::Argument, role, "unread word", &server.unread);
        self.settings(Part::Variable, role, &server.env);
        self.words(Part::Wrapper, role, "wrapper", &server.wrappers);
    }

    fn client(&mut self, part: Part, client: &Client) {
        self.settings(part, None, &client.args);
        self.words(part, None, "unread word", &client.unread);
        self.settings(part, None, &client.setup.env);
        self.words(part, None, "address", client.setup.foreign_address.as_slice());
        if client.setup.repeats {
            self.text(part, None, "runs", "more than once", &client.at);
        }
    }

    fn effect(&mut self, effect: &Effect) {
        let part = match effect.action {
            Action::Install | Action::Uninstall | Action::Unverified(Unknown::Install | Unknown::Build) => {
                Part::Install
            }
            Action::Mount | Action::Unverified(Unknown::Mount) => Part::Mount,
            Action::Edit | Action::RewritesResult | Action::Unverified(Unknown::Write) => Part::Write,
            _ => Part::Command,
        };
        let identity = format!("{:?} {:?}", effect.action, effect.content_hashes);
        let values = self.0.entry((part, None, effect.subject.clone())).or_default();
        values.entry(identity).or_insert_with(|| Word::known(&effect.detail, effect.at.clone()));
    }

    fn settings(&mut self, part: Part, role: Option<Role>, settings: &Settings) {
        for setting in settings.iter() {
            self.word(part, role, &setting.name, Word { value: setting.value.clone(), at: setting.at.clone() });
        }
    }

    fn words(&mut self, part: Part, role: Option<Role>, name: &str, words: &[Word]) {
        words.iter().for_each(|word| self.word(part, role, name, word.clone()));
    }

    fn text(&mut self, part: Part, role: Option<Role>, name: &str, text: &str, at: &Location) {
        self.word(part, role, name, Word::known(text, at.clone()));
    }

    fn word(&mut self, part: Part, role: Option<Role>, name: &str, word: Word) {
        self.0.entry((part, role, name.to_owned())).or_default().entry(word.text().to_owned()).or_insert(word);
    }
}
