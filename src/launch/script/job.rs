//! Multi-node jobs: a script submits the job, and another runs on each node.

use std::sync::Arc;

use itertools::Itertools;

use super::evaluate::{Script, ScriptResult};
use super::rules::{Job, RULES};
use super::variables::{known, unknown};
use crate::facts::Files;
use crate::launch::{Role, Scenario, Server, Target};
use crate::policy::Policy;
use crate::syntax::paths::file_name;
use crate::syntax::shell::{Repository, Step, Variable, WORKSPACE};
use crate::syntax::yaml::Node;
use crate::syntax::{Location, Problem, Word};

pub struct Submission<'a> {
    job: &'static Job,
    folder: String,
    table: String,
    batch_file: &'a String,
    target: &'a Target,
}

/// The repository as the submitting script sees it. The batch file builds its code for each node at run time.
struct WithoutBatchFile<'a>(Files<'a>, &'a str);

impl Repository for WithoutBatchFile<'_> {
    fn exists(&self, path: &str) -> bool {
        !path.ends_with(self.1) && self.0.exists(path)
    }

    fn read(&self, path: &str) -> Result<Arc<str>, Problem> {
        self.0.read(path)
    }

    fn real_path(&self, path: &str) -> String {
        self.0.real_path(path)
    }
}

/// What the nodes are given. Undecided branches each submit the job, and a variable that they set apart is unknown.
fn handed_on(submissions: &[&Step]) -> Vec<Variable> {
    let all = submissions.iter().flat_map(|step| step.env.iter());
    let variable = |(name, word): (&str, &Word)| {
        let is_agreed = submissions.iter().all(|step| step.env.get(name).is_some_and(|own| own.value == word.value));
        let value = if is_agreed { word.value.clone() } else { unknown(name).value };
        Variable { value, at: Some(word.at.clone()), ..known(name, "") }
    };
    all.unique_by(|(name, _)| *name).map(variable).collect()
}

impl<'a> Submission<'a> {
    /// `config` is the row's `CONFIG_FILE`.
    pub fn of(target: &'a Target, config: Option<&str>, files: Files, policy: &'a Policy) -> Option<Self> {
        let job = RULES.jobs.iter().find(|job| target.multinode && job.frameworks.contains(&target.framework))?;
        let folder = format!("{}{}", policy.paths.benchmarks, job.folder);
        let table = format!("{}{}", policy.paths.benchmarks, job.table.replace("{config}", config.unwrap_or_default()));
        files.exists(&format!("{folder}{}", job.script)).then_some(Self {
            job,
            folder,
            table,
            batch_file: &policy.scripts.batch_file,
            target,
        })
    }

    pub fn files(&self) -> impl Iterator<Item = String> {
        let scripts = self.job.helpers.iter().chain([&self.job.script]);
        scripts.chain([self.batch_file]).map(|name| format!("{}{name}", self.folder)).chain([self.table.clone()])
    }

    /// The recipe, where each row has its own.
    pub fn recipe(&self) -> Option<&str> {
        self.job.table.contains("{config}").then_some(&self.table)
    }

    pub fn read(&self, script: &Script) -> ScriptResult {
        let mut submitter = script.clone();
        submitter.given.extend(self.job.variables.iter().map(|(name, value)| known(name, self.fill(value, ""))));
        submitter.given.extend(self.job.unknown.iter().map(|name| unknown(name)));
        submitter.given.push(
            self.target.model.as_ref().map_or(unknown("MODEL_NAME"), |_| known("MODEL_NAME", self.fill("{name}", ""))),
        );
        let batch_file = self.batch_file;
        let mut trace = submitter.trace(&WithoutBatchFile(script.reader.files, batch_file), None);
        let handed_on = handed_on(&trace.steps.iter().filter(|step| step.program() == batch_file).collect_vec());
        trace.steps.iter_mut().for_each(|step| step.followed |= step.program() == batch_file);
        // The nodes run it, although it is not evaluated.
        script.reader.files.source.on_read(&format!("{}{batch_file}", self.folder));
        let mut result = submitter.interpret(trace);

        let mut node = Script { path: format!("{}{}", self.folder, self.job.script), ..submitter };
        node.chosen.extend(handed_on);
        let table = script.reader.files.exists(&self.table).then(|| script.reader.files.yaml(&self.table)).transpose();
        let table = table.map_err(|problem| result.problems.push(problem)).ok().flatten();
        let prefill_nodes = node.chosen.iter().rfind(|variable| variable.name == "PREFILL_NODES");
        let first_decode_node = prefill_nodes
            .map_or(unknown("NODE_RANK"), |nodes| Variable { name: "NODE_RANK".to_owned(), ..nodes.clone() });
        for (role, name, rank) in
            [(Role::Prefill, "prefill", known("NODE_RANK", 0)), (Role::Decode, "decode", first_decode_node)]
        {
            let mut node = node.clone();
            node.given.push(rank);
            let assumed = table.as_ref().and_then(|table| self.variables(table, name));
            let mut own = node.interpret(node.trace(&script.reader.files, assumed));
            own.servers
                .iter_mut()
                .filter(|server| server.role == Role::Aggregated)
                .for_each(|server| server.role = role);
            // Static analysis cannot see that the table is mounted, so the branch for a missing one was kept as well.
            let uses_table = |server: &Server| server.args.iter().any(|setting| *setting.at.path == *self.table);
            if own.servers.iter().any(uses_table) {
                own.servers.retain(uses_table);
            }
            result.add(own);
        }
        result
    }

    fn fill(&self, template: &str, role: &str) -> String {
        let name = self.target.model.as_deref().map(file_name).unwrap_or_default();
        let lane = if self.target.scenario == Scenario::Agentic { "AgentX" } else { "DI" };
        let folder = format!("{WORKSPACE}/{}", self.folder.trim_end_matches('/'));
        template.replace("{lane}", lane).replace("{role}", role).replace("{folder}", &folder).replace("{name}", name)
    }

    /// What the node's Python makes of the table.
    fn variables(&self, table: &Node, role: &str) -> Option<Vec<Variable>> {
        let section = self.job.sections.iter().find_map(|name| table.get(&self.fill(name, role)))?;
        let variable = |name: &str, node: &Node, exported| {
            let at = Some(Location::new(&*self.table, node.line));
            Some(Variable { at, exported, ..known(name, node.scalar()?.trim().replace('\n', " ")) })
        };
        let read = self
            .job
            .reads
            .iter()
            .filter_map(|(name, keys)| variable(name, keys.iter().find_map(|key| section.at(key))?, false));
        let computed = self.job.computed.iter().map(|name| Variable { exported: false, ..unknown(name) });
        let exports = self.job.exports.iter().filter_map(|key| section.get(key)).flat_map(Node::entries);
        Some(read.chain(computed).chain(exports.filter_map(|(name, node)| variable(name, node, true))).collect())
    }
}
