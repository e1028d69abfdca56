//! Launches that a shell script describes. What is known of launchers and workflows is in `checks/scripts.yml`.

mod client_setup;
mod clients;
mod evaluate;
mod handoff;
mod job;
mod names;
mod recipe_client;
mod rules;
mod servers;
#[cfg(test)]
mod tests;
pub(super) mod variables;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use self::clients::CONCURRENCY;
pub(super) use self::clients::is_client;
use self::evaluate::{Script, ScriptResult};
pub use self::handoff::Handoff;
use self::job::Submission;
use self::names::Named;
use self::rules::RULES;
pub(super) use self::servers::is_server;
use super::config::{Entry, SearchSpaceRow};
use super::{Engine, Launch, Scenario, Target};
use crate::facts::Files;
use crate::policy::Policy;
use crate::syntax::Problem;

/// Reads the scripts of one commit.
pub struct ScriptReader<'a> {
    files: Files<'a>,
    policy: &'a Policy,
    /// The library's functions that the pull request changes.
    edited: BTreeSet<String>,
    /// Those that need not be followed.
    routines: Arc<[String]>,
}

/// Whether launchers would look for a script of this name.
pub fn is_launch_script(path: &str, policy: &Policy) -> bool {
    names::read(path, policy).is_some_and(|named| named.is_usual)
}

/// The value that the workflow gives every script in a variable.
pub fn workflow_constant(name: &str) -> Option<&'static str> {
    RULES.constants.get(name).map(String::as_str)
}

pub fn library(policy: &Policy) -> String {
    format!("{}{}", policy.paths.benchmarks, policy.scripts.library)
}

impl<'a> ScriptReader<'a> {
    pub fn new(files: Files<'a>, policy: &'a Policy, edited: BTreeSet<String>) -> Self {
        let routines = RULES.routines.iter().filter(|name| !edited.contains(*name)).cloned().collect();
        Self { files, policy, edited, routines }
    }

    /// The files that belong to a row: its script, and for some multi-node rows a recipe. Reads no contents.
    pub fn own_files(&self, entry: &Entry, row: &SearchSpaceRow) -> Vec<String> {
        let target = entry.target(row);
        let submission = Submission::of(&target, config_file(row), self.files, self.policy);
        let recipe = submission.as_ref().and_then(Submission::recipe).map(str::to_owned);
        names::script_of(entry, row, self.files, self.policy).into_iter().chain(recipe).collect()
    }

    /// The files that a row is known to run, its own script first, without the library. Reads no contents.
    pub fn locate(&self, entry: &Entry, row: &SearchSpaceRow) -> Vec<String> {
        let Some(script) = names::script_of(entry, row, self.files, self.policy) else { return Vec::new() };
        let target = entry.target(row);
        let submission = Submission::of(&target, config_file(row), self.files, self.policy);
        [script].into_iter().chain(submission.iter().flat_map(Submission::files)).collect()
    }

    /// The launches of a row: one for each group of concurrencies that run the same.
    pub fn read_row(&self, entry: &Entry, row: &SearchSpaceRow, handoff: &Handoff) -> Vec<Launch> {
        let target = entry.target(row);
        let usual = names::script_of(entry, row, self.files, self.policy);
        let Some(path) = handoff.only_script().map(str::to_owned).or(usual) else {
            let expected = names::candidates(entry, row, self.policy).into_iter().next().unwrap_or_default();
            let unresolved = Some(Problem::new(row.at.clone(), format!("no launch script such as {expected} exists")));
            return vec![Launch { unresolved, ..Launch::new(target) }];
        };
        let mut script = self.script(path, entry, row);
        script.chosen.extend(handoff.common_variables().iter().map(|own| variables::of_setting(&own.name, own)));
        let variants = handoff.variants(|name| self.mentions(entry, row, name));
        let read = |batch: &[u64]| {
            let mut result = ScriptResult::default();
            for variant in &variants {
                let mut script = Script { concurrencies: batch, ..script.clone() };
                script.given.extend(variables::of_concurrencies(batch, entry.multinode));
                script.given.extend(variant.iter().map(|own| variables::of_setting(&own.name, own)));
                result.add(script.read(&target, config_file(row)));
            }
            result
        };
        // A multi-node job serves all its concurrencies with one set of servers.
        let groups = match entry.multinode || row.concurrencies.len() < 2 {
            true => vec![(read(&row.concurrencies), row.concurrencies.clone())],
            false => group_points(&row.concurrencies, |concurrency| read(&[concurrency])),
        };
        let launch = |(result, concurrencies): (ScriptResult, _)| {
            let launch = result.into_launch(Target { concurrencies, ..target.clone() }, &script.path);
            Launch { launcher_env: row.launcher_env(), ..launch }
        };
        groups.into_iter().map(launch).collect()
    }

    /// The launch of a script that no entry reaches. Nothing if `path` is not a launch script.
    pub fn read_unreached(&self, path: &str) -> Option<Launch> {
        let Named { mut target, is_speculative, is_usual } = names::read(path, self.policy)?;
        let (given, chosen) = (variables::of_name(&target, is_speculative), Vec::new());
        let script = Script {
            path: path.to_owned(),
            given,
            chosen,
            concurrencies: &[],
            multinode: target.multinode,
            is_eval: false,
            reader: self,
        };
        let result = script.read(&target, None);
        if !is_usual && result.servers.is_empty() {
            return None;
        }
        if let Some(server) =
            result.servers.first().filter(|_| Engine::of_framework(&target.framework) == Engine::Other)
        {
            target.framework = framework_of(server.engine).map_or(target.framework, str::to_owned);
        }
        Some(result.into_launch(target, path))
    }

    fn script(&self, path: String, entry: &Entry, row: &SearchSpaceRow) -> Script<'_> {
        let chosen = row.exports().map(|setting| variables::of_setting(&setting.name, setting)).collect();
        let given = variables::of_row(entry, row, self.policy);
        Script { path, given, chosen, concurrencies: &[], multinode: entry.multinode, is_eval: false, reader: self }
    }

    fn library(&self) -> String {
        library(self.policy)
    }

    fn has_eval_job(&self, target: &Target) -> bool {
        let evals = &self.policy.evals;
        let evaluated = Scenario::FixedLength { isl: evals.input_length, osl: evals.output_length };
        target.key.is_some() && [Scenario::Agentic, evaluated].contains(&target.scenario)
    }

    /// Whether the row's scripts may read a variable.
    fn mentions(&self, entry: &Entry, row: &SearchSpaceRow, variable: &str) -> bool {
        let mut paths = self.locate(entry, row).into_iter().chain([self.library()]);
        paths.any(|path| self.files.read(&path).is_ok_and(|text| text.contains(variable)))
    }
}

/// Where only the client reads the concurrency and the first and last points agree, so do those between.
fn group_points(concurrencies: &[u64], read: impl Fn(u64) -> ScriptResult) -> Vec<(ScriptResult, Vec<u64>)> {
    let [first, between @ .., last] = concurrencies else { return Vec::new() };
    let (of_first, of_last) = (read(*first), read(*last));
    if of_first == of_last && !of_first.reads_concurrency {
        return vec![(of_first, concurrencies.to_vec())];
    }
    let mut groups = vec![(of_first, vec![*first])];
    for (result, concurrency) in between.iter().map(|own| (read(*own), *own)).chain([(of_last, *last)]) {
        match groups.iter_mut().find(|(known, _)| *known == result) {
            Some((_, concurrencies)) => concurrencies.push(concurrency),
            None => groups.push((result, vec![concurrency])),
        }
    }
    groups
}

fn framework_of(engine: Engine) -> Option<&'static str> {
    ["vllm", "sglang", "trt", "atom"].into_iter().find(|name| Engine::of_framework(name) == engine)
}

fn config_file(row: &SearchSpaceRow) -> Option<&str> {
    row.exports().filter(|setting| setting.name == "CONFIG_FILE").last()?.value.known()
}
