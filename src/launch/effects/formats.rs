//! The effects of one file, whatever its format.

use std::collections::HashSet;
use std::sync::Arc;

use super::commands::texts;
use super::containers::dockerfile_as_script;
use super::packages::RULES;
use super::reader::{Reader, every_branch};
use super::recipe::scalars;
use super::{Action, Effect, Level, Unknown, diff, model_overrides};
use crate::facts::Files;
use crate::policy::Policy;
use crate::syntax::paths::file_name;
use crate::syntax::yaml::{self, Node};
use crate::syntax::{Location, Problem, Value, shell};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Shell,
    Python,
    Yaml,
    Workflow,
    Patch,
    Dockerfile,
}

/// The effects of one version of a file, each with the top-level YAML key that it stands under.
#[derive(Default)]
pub struct FileEffects {
    pub effects: Vec<(String, Effect)>,
    pub problems: Vec<Problem>,
}

impl Format {
    pub fn of(path: &str, policy: &Policy) -> Option<Self> {
        let paths = &policy.paths;
        let is_ours = || is_under_benchmarks(path, policy);
        let format = match file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension) {
            "sh" | "bash" | "slurm" | "sbatch" => Self::Shell,
            "py" => Self::Python,
            "patch" | "diff" => Self::Patch,
            "yml" | "yaml" if path.starts_with(".github/workflows/") => Self::Workflow,
            "yml" | "yaml" if is_ours() || paths.configs.iter().any(|folder| path.starts_with(folder)) => Self::Yaml,
            "env" if is_ours() => Self::Shell,
            _ if file_name(path).contains("Dockerfile") => Self::Dockerfile,
            _ => return None,
        };
        // The entries of a master config are read as launches.
        (!paths.is_master(path) && !RULES.patterns.unused.is_match(path)).then_some(format)
    }
}

fn is_under_benchmarks(path: &str, policy: &Policy) -> bool {
    policy.paths.launchers.iter().chain([&policy.paths.benchmarks]).any(|folder| path.starts_with(folder))
}

fn is_benchmark_code(path: &str, policy: &Policy) -> bool {
    let is_never_swept = |folder: &str| policy.scripts.never_swept.iter().any(|name| name == folder);
    is_under_benchmarks(path, policy) && !path.split('/').any(is_never_swept)
}

pub fn read(path: &str, format: Format, files: Files, policy: &Policy) -> FileEffects {
    let text = match files.read(path) {
        Ok(text) => text,
        Err(problem) if files.resolve(path).is_some() => {
            return FileEffects { effects: vec![], problems: vec![problem] };
        }
        Err(_) => return FileEffects::default(),
    };
    let file = Location::new(path, 1);
    let mut reader = Reader { has_row: false, ..Reader::new(files, policy) };
    match format {
        Format::Yaml => return read_yaml(&text, &file, reader),
        Format::Shell => read_script(path, &mut reader),
        Format::Python if RULES.patterns.hook.is_match(path) => _ = reader.hook(&text, path, &file),
        Format::Python => reader.python_file_alone(&text, &file),
        Format::Patch => reader.effects.extend(diff::effect(&text, path, Action::PatchFile, &file)),
        Format::Dockerfile => drop(reader.script(&dockerfile_as_script(&text), &file)),
        Format::Workflow => read_workflow(&text, &file, &mut reader),
    }
    reader.finish();
    // Python and workflows count as part of a launch only where a launch runs them, with its arguments.
    if format != Format::Shell || !is_benchmark_code(path, policy) {
        reader.effects.retain(|effect| !effect.is_unverified() && effect.action != Action::RewritesResult);
    }
    // Where a variable leads is known once a row gives it a value. Only the batch file is read for no row.
    if file_name(path) != policy.scripts.batch_file {
        let needs_row =
            |effect: &Effect| effect.action == Action::Unverified(Unknown::Write) && effect.subject.starts_with("${");
        reader.effects.retain(|effect| !needs_row(effect) || RULES.patterns.code.is_match(&effect.subject));
    }
    if !matches!(format, Format::Patch | Format::Workflow) {
        let mut settings = model_overrides::of_code(&text, &file);
        // Python passes values on far more often than it chooses them.
        settings.retain(|effect| format != Format::Python || effect.level == Level::Fail);
        reader.effects.extend(settings);
    }
    FileEffects {
        effects: reader.effects.into_iter().map(|effect| (String::new(), effect)).collect(),
        problems: reader.problems,
    }
}

/// The repository without the scripts that would take over from the one at `path`.
struct Alone<'a> {
    path: &'a str,
    files: Files<'a>,
}

impl shell::Repository for Alone<'_> {
    fn exists(&self, path: &str) -> bool {
        self.files.exists(path) && (path == self.path || !RULES.patterns.takes_over.is_match(path))
    }

    fn read(&self, path: &str) -> Result<Arc<str>, Problem> {
        self.files.read(path)
    }
}

fn read_script(path: &str, reader: &mut Reader) {
    let trace = shell::evaluate(path, &Alone { path, files: reader.files }, &every_branch());
    reader.trace(&trace);
    reader.problems.extend(trace.problems.iter().filter(|problem| *problem.at.path == *path).cloned());
    if reader.effects.is_empty() {
        return;
    }
    // A call that goes on to run the benchmark is how every launch starts. It does not add what it passes on the way.
    let runs_benchmark = |step: &&shell::Step| RULES.patterns.starts_benchmark.is_match(&texts(&step.argv).join(" "));
    let hand_overs: HashSet<_> =
        trace.steps.iter().filter(runs_benchmark).flat_map(|step| step.callers.iter()).collect();
    reader.effects.retain(|effect| {
        let last_own = effect.lines().take(1).chain(effect.callers.iter().rev()).find(|at| *at.path == *path);
        last_own.is_some_and(|at| *at == effect.at || !hand_overs.contains(at))
    });
}

fn read_yaml(text: &str, file: &Location, mut reader: Reader) -> FileEffects {
    let root = match yaml::parse(&file.path, text) {
        Ok(root) => root,
        Err(problem) => return FileEffects { effects: vec![], problems: vec![problem] },
    };
    let mut effects = Vec::new();
    for (path, node) in scalars(&root) {
        reader.yaml_value(&path, node, file);
        reader.finish();
        let value = Value::Known(node.scalar().unwrap_or_default());
        let found = reader.effects.drain(..).chain(model_overrides::of_setting(&path, &value, &node.location(file)));
        effects.extend(found.map(|effect| (path.first().copied().unwrap_or_default().to_owned(), effect)));
    }
    FileEffects { effects, problems: reader.problems }
}

/// A workflow runs on the host, so what it builds may never reach the container.
fn read_workflow(text: &str, file: &Location, reader: &mut Reader) {
    let root = yaml::parse(&file.path, text).unwrap_or(Node::new(yaml::Data::Null, 1));
    for (path, node) in scalars(&root) {
        match (&path[..], node.as_str()) {
            ([.., "run"], Some(code)) => {
                let code = code.replace("${{", "${EXPRESSION:-").replace("}}", "}");
                reader.script(&code, &file.with_line(node.line + u32::from(code.contains('\n'))));
            }
            ([.., "env", name], _) => {
                let value = Value::Known(node.scalar().unwrap_or_default());
                reader.effects.extend(model_overrides::of_setting(&[name], &value, &node.location(file)));
            }
            _ => {}
        }
    }
    reader.problems.clear();
    reader.effects.retain(|effect| effect.at.path == file.path);
    let built = reader.effects.iter_mut().filter(|effect| !matches!(effect.action, Action::Setting(_)));
    built.for_each(|effect| effect.level = effect.level.min(Level::Warn));
}

pub fn code_lines(text: &str) -> impl Iterator<Item = (&str, u32)> {
    let lines = text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.starts_with('#'));
    lines.map(|(line, number)| (line.split(" #").next().unwrap_or_default(), number))
}
