//! Launches that a shell script describes. What is known of launchers and workflows is in `checks/scripts.yml`.

mod clients;
mod job;
mod names;
mod rules;
mod servers;
#[cfg(test)]
mod tests;
mod variables;

use std::sync::Arc;

use itertools::Itertools;

use self::job::Submission;
use self::names::Named;
use self::rules::RULES;
use super::config::{Entry, SearchSpaceRow};
use super::effects::{self, Effect};
use super::{Client, Engine, Launch, Scenario, Server, Target};
use crate::facts::Files;
use crate::policy::Policy;
use crate::syntax::shell::{self, Options, Repository, Routines, Trace, Variable, Watch};
use crate::syntax::{Location, Problem};

impl Repository for Files<'_> {
    fn exists(&self, path: &str) -> bool {
        Files::exists(self, path)
    }

    fn read(&self, path: &str) -> Result<Arc<str>, Problem> {
        Files::read(self, path)
    }
}

/// The files that belong to a row: its script, and for some multi-node rows a recipe. Reads no contents.
pub fn own_files(entry: &Entry, row: &SearchSpaceRow, files: Files, policy: &Policy) -> Vec<String> {
    let target = entry.target(row);
    let submission = Submission::of(&target, config_file(row), files, policy);
    let recipe = submission.as_ref().and_then(Submission::recipe).map(str::to_owned);
    names::script_of(entry, row, files, policy).into_iter().chain(recipe).collect()
}

/// The files that a row is known to run, its own script first. Reads no contents.
pub fn locate(entry: &Entry, row: &SearchSpaceRow, files: Files, policy: &Policy) -> Vec<String> {
    let Some(script) = names::script_of(entry, row, files, policy) else { return Vec::new() };
    let target = entry.target(row);
    let submission = Submission::of(&target, config_file(row), files, policy);
    [script, library(policy)].into_iter().chain(submission.iter().flat_map(Submission::files)).collect()
}

/// The launches of a row: one for each group of concurrencies that run the same.
pub fn read_row(target: Target, entry: &Entry, row: &SearchSpaceRow, files: Files, policy: &Policy) -> Vec<Launch> {
    let Some(path) = names::script_of(entry, row, files, policy) else {
        let expected = names::candidates(entry, row, policy).into_iter().next().unwrap_or_default();
        let unresolved = Some(Problem::new(row.at.clone(), format!("no launch script such as {expected} exists")));
        return vec![Launch { unresolved, ..Launch::new(target) }];
    };
    let chosen = row.exports().map(|setting| variables::of_setting(&setting.name, setting)).collect();
    let script = Script { path, given: variables::of_row(entry, row, policy), chosen, files, policy };
    // A multi-node job serves all its concurrencies with one set of servers.
    let batches = match entry.multinode || row.concurrencies.is_empty() {
        true => vec![row.concurrencies.as_slice()],
        false => row.concurrencies.chunks(1).collect(),
    };
    let mut groups: Vec<(ScriptResult, Vec<u64>)> = Vec::new();
    for batch in batches {
        if let [(only, concurrencies)] = groups.as_mut_slice()
            && !only.reads_concurrency
        {
            concurrencies.extend(batch);
            continue;
        }
        let mut script = script.clone();
        script.given.push(batch.first().map_or(variables::unknown("CONC"), |first| variables::known("CONC", first)));
        script.given.extend(entry.multinode.then(|| variables::known("CONC_LIST", batch.iter().join(" "))));
        let result = script.read(&target, config_file(row));
        match groups.iter_mut().find(|(known, _)| *known == result) {
            Some((_, concurrencies)) => concurrencies.extend(batch),
            None => groups.push((result, batch.to_vec())),
        }
    }
    let launch = |(result, concurrencies): (ScriptResult, _)| {
        result.into_launch(Target { concurrencies, ..target.clone() }, &script.path)
    };
    groups.into_iter().map(launch).collect()
}

/// The launches of a script that no entry reaches. Nothing if `path` is not a launch script.
pub fn read_unreached(path: &str, files: Files, policy: &Policy) -> Vec<Launch> {
    let Some(Named { mut target, is_speculative, is_usual }) = names::read(path, policy) else { return Vec::new() };
    let given = variables::of_name(&target, is_speculative);
    let script = Script { path: path.to_owned(), given, chosen: Vec::new(), files, policy };
    let result = script.read(&target, None);
    if !is_usual && result.servers.is_empty() {
        return Vec::new();
    }
    if let Some(server) = result.servers.first().filter(|_| Engine::of_framework(&target.framework) == Engine::Other) {
        target.framework = framework_of(server.engine).map_or(target.framework, str::to_owned);
    }
    vec![result.into_launch(target, path)]
}

fn framework_of(engine: Engine) -> Option<&'static str> {
    ["vllm", "sglang", "trt", "atom"].into_iter().find(|name| Engine::of_framework(name) == engine)
}

fn library(policy: &Policy) -> String {
    format!("{}{}", policy.paths.benchmarks, policy.scripts.library)
}

fn config_file(row: &SearchSpaceRow) -> Option<&str> {
    row.exports().filter(|setting| setting.name == "CONFIG_FILE").last()?.value.known()
}

/// A script and the variables that it starts with.
#[derive(Clone)]
struct Script<'a> {
    path: String,
    /// By the workflow and the launcher, to every script alike.
    given: Vec<Variable>,
    /// By whoever wrote the row. These are part of what a server runs with.
    chosen: Vec<Variable>,
    files: Files<'a>,
    policy: &'a Policy,
}

#[derive(PartialEq)]
struct ScriptResult {
    servers: Vec<Server>,
    clients: Vec<Client>,
    effects: Vec<Effect>,
    problems: Vec<Problem>,
    reads_concurrency: bool,
}

impl Script<'_> {
    fn read(&self, target: &Target, config: Option<&str>) -> ScriptResult {
        match Submission::of(target, config, self.files, self.policy) {
            Some(submission) => submission.read(self),
            None => self.interpret(self.trace(&self.files, None)),
        }
    }

    fn trace(&self, repository: &dyn Repository, unread_sets: Option<Vec<Variable>>) -> Trace {
        let variables = [&self.given[..], &self.chosen].concat();
        let watch = Some(Watch { variable: "CONC", except_by: &RULES.indifferent_to_concurrency });
        let routines = Some(Routines { library: library(self.policy), names: &RULES.routines });
        let mut options =
            Options { variables, unread_sets, routines, watch, pairs_env: Some(servers::is_server), everything: false };
        let trace = shell::evaluate(&self.path, repository, &options);
        // What a script insists on and nothing here sets, its launcher must set.
        let demands = trace.steps.iter().filter(|step| step.program() == RULES.requirement && step.certain);
        let unmet =
            demands.flat_map(|step| step.argv.iter().skip(1).filter(|name| !step.env.contains_key(name.text())));
        let unmet = unmet.map(|name| variables::unknown(name.text())).collect_vec();
        if unmet.is_empty() || trace.steps.iter().all(|step| step.program() != "exit") {
            return trace;
        }
        options.variables.extend(unmet);
        shell::evaluate(&self.path, repository, &options)
    }

    fn interpret(&self, trace: Trace) -> ScriptResult {
        ScriptResult {
            servers: servers::of_trace(&trace, &self.given, self.files),
            clients: clients::of_trace(&trace),
            effects: effects::of_trace(&trace, self.files, self.policy),
            problems: trace.problems,
            reads_concurrency: trace.read_watched,
        }
    }
}

impl ScriptResult {
    fn add(&mut self, other: Self) {
        fn extend<T: PartialEq>(known: &mut Vec<T>, mut more: Vec<T>) {
            more.retain(|item| !known.contains(item));
            known.extend(more);
        }
        extend(&mut self.servers, other.servers);
        extend(&mut self.clients, other.clients);
        extend(&mut self.effects, other.effects);
        extend(&mut self.problems, other.problems);
    }

    fn into_launch(self, target: Target, path: &str) -> Launch {
        let Self { mut servers, mut clients, effects, problems, .. } = self;
        servers.iter_mut().for_each(|server| servers::name_local_copy(server, target.model.as_deref()));
        let start = Location::new(path, 1);
        // Whatever replays agentic traces sends them as conversations.
        if target.scenario == Scenario::Agentic && clients.is_empty() {
            clients.push(Client { at: start.clone(), args: Default::default(), chat_template: Some(true) });
        }
        let why = || {
            problems
                .first()
                .cloned()
                .unwrap_or_else(|| Problem::new(start, "the script starts no server that static analysis can find"))
        };
        let unresolved = servers.is_empty().then(why);
        Launch { source: Some(path.to_owned()), servers, clients, effects, problems, unresolved, ..Launch::new(target) }
    }
}
