//! One evaluation of a script: as the benchmark job runs it, and again as the eval job does.

use std::rc::Rc;
use std::sync::Arc;

use itertools::Itertools;

use super::client_setup::Scene;
use super::job::Submission;
use super::rules::RULES;
use super::{ScriptReader, clients, servers, variables};
use crate::facts::Files;
use crate::launch::effects::{self, Effect};
use crate::launch::{Client, EvalRun, Launch, Scenario, Server, Target};
use crate::syntax::shell::{self, Options, Repository, Routines, Trace, Variable, Watch};
use crate::syntax::{Location, Problem};

impl Repository for Files<'_> {
    fn exists(&self, path: &str) -> bool {
        Files::exists(self, path)
    }

    fn read(&self, path: &str) -> Result<Arc<str>, Problem> {
        Files::read(self, path)
    }

    fn real_path(&self, path: &str) -> String {
        self.resolve(path).unwrap_or_else(|| path.to_owned())
    }
}

/// A script and the variables that it starts with.
#[derive(Clone)]
pub struct Script<'a> {
    pub path: String,
    /// By the workflow and the runner, to every script alike.
    pub given: Vec<Variable>,
    /// By whoever wrote the row or the launcher. These are part of what a server runs with.
    pub chosen: Vec<Variable>,
    /// Those that this job benchmarks.
    pub concurrencies: &'a [u64],
    pub multinode: bool,
    pub is_eval: bool,
    pub reader: &'a ScriptReader<'a>,
}

#[derive(Default, PartialEq)]
pub struct ScriptResult {
    pub servers: Vec<Server>,
    pub clients: Vec<Client>,
    warmups: Vec<Client>,
    refused_clients: Vec<Location>,
    eval: Option<EvalRun>,
    effects: Vec<Effect>,
    pub problems: Vec<Problem>,
    pub reads_concurrency: bool,
}

impl Script<'_> {
    /// `config` is the row's `CONFIG_FILE`.
    pub fn read(&self, target: &Target, config: Option<&str>) -> ScriptResult {
        let mut result = self.read_job(target, config);
        if self.reader.has_eval_job(target) && !result.servers.is_empty() {
            let mut eval = Script { is_eval: true, ..self.clone() };
            eval.given.extend(["EVAL_ONLY", "RUN_EVAL"].map(|name| variables::known(name, true)));
            let ScriptResult { servers, clients, problems, reads_concurrency, .. } = eval.read_job(target, config);
            result.eval = Some(EvalRun::new(&servers, &result.servers, clients));
            result.reads_concurrency |= reads_concurrency;
            extend(&mut result.problems, problems);
        }
        result
    }

    fn read_job(&self, target: &Target, config: Option<&str>) -> ScriptResult {
        match Submission::of(target, config, self.reader.files, self.reader.policy) {
            Some(submission) => submission.read(self),
            None => self.interpret(self.trace(&self.reader.files, None)),
        }
    }

    pub fn options(&self) -> Options {
        // The library's wrapper of the client is not known to treat all concurrencies alike once it is edited.
        let is_trusted = RULES.indifferent_to_concurrency.iter().all(|name| !self.reader.edited.contains(name));
        let except_by = if is_trusted { &RULES.indifferent_to_concurrency[..] } else { &[] };
        let batch_file = self.reader.policy.scripts.batch_file.clone();
        Options {
            variables: [&self.given[..], &self.chosen].concat(),
            routines: Some(Routines { library: self.reader.library(), names: self.reader.routines.clone() }),
            watch: Some(Watch { variable: "CONC", except_by }),
            pairs_env: Some(Rc::new(move |step| servers::is_server(&step.argv) || step.program() == batch_file)),
            ..Options::default()
        }
    }

    pub fn trace(&self, repository: &dyn Repository, unread_sets: Option<Vec<Variable>>) -> Trace {
        let mut options = Options { unread_sets, ..self.options() };
        let trace = shell::evaluate(&self.path, repository, &options);
        // What a script insists on and nothing here sets, its launcher must set.
        let demands = trace.steps.iter().filter(|step| step.program() == RULES.requirement && step.certain);
        let unmet =
            demands.flat_map(|step| step.argv.iter().skip(1).filter(|name| step.env.get(name.text()).is_none()));
        let unmet = unmet.map(|name| variables::unknown(name.text())).collect_vec();
        if unmet.is_empty() || trace.steps.iter().all(|step| step.program() != "exit") {
            return trace;
        }
        options.variables.extend(unmet);
        shell::evaluate(&self.path, repository, &options)
    }

    pub fn scene<'s>(&'s self, trace: &'s Trace, servers: &'s [Server]) -> Scene<'s> {
        let (given, library) = ([&self.given[..], &self.chosen], self.reader.library());
        Scene { trace, servers, given, library, multinode: self.multinode }
    }

    pub fn interpret(&self, trace: Trace) -> ScriptResult {
        let ScriptReader { files, policy, .. } = *self.reader;
        let mut result = ScriptResult { servers: servers::of_trace(&trace, &self.given, files), ..Default::default() };
        let scene = self.scene(&trace, &result.servers);
        if self.is_eval {
            result.clients = clients::of_eval_trace(&scene);
        } else {
            (result.clients, result.warmups) = clients::of_trace(&scene, self.concurrencies, policy);
            result.refused_clients = clients::refused(&trace);
            result.effects = effects::of_trace(&trace, &result.servers, files, policy);
        }
        ScriptResult { problems: trace.problems, reads_concurrency: trace.read_watched, ..result }
    }
}

fn extend<T: PartialEq>(known: &mut Vec<T>, mut more: Vec<T>) {
    more.retain(|item| !known.contains(item));
    known.extend(more);
}

impl ScriptResult {
    pub fn add(&mut self, other: Self) {
        extend(&mut self.servers, other.servers);
        extend(&mut self.clients, other.clients);
        extend(&mut self.warmups, other.warmups);
        extend(&mut self.refused_clients, other.refused_clients);
        extend(&mut self.effects, other.effects);
        extend(&mut self.problems, other.problems);
        if let Some(other) = other.eval {
            let eval = self.eval.get_or_insert_default();
            extend(&mut eval.differences, other.differences);
            extend(&mut eval.clients, other.clients);
        }
        self.reads_concurrency |= other.reads_concurrency;
    }

    pub fn into_launch(self, target: Target, path: &str) -> Launch {
        let Self { mut servers, mut clients, warmups, refused_clients, eval, effects, problems, .. } = self;
        servers.iter_mut().for_each(|server| servers::name_local_copy(server, target.model.as_deref()));
        let start = Location::new(path, 1);
        // Whatever replays agentic traces sends them as conversations.
        if target.scenario == Scenario::Agentic && clients.is_empty() {
            clients.push(Client::new(start.clone(), Default::default(), Some(true)));
        }
        let no_server = || Problem::new(start, "the script starts no server that static analysis can find");
        let unresolved = servers.is_empty().then(|| problems.first().cloned().unwrap_or_else(no_server));
        let source = Some(path.to_owned());
        Launch {
            source,
            servers,
            clients,
            warmups,
            refused_clients,
            eval,
            effects,
            problems,
            unresolved,
            ..Launch::new(target)
        }
    }
}
