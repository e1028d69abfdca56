//! Reading each changed file by itself, before and after, so that what no row reaches is seen too.

use std::collections::HashSet;
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::commands::texts;
use super::containers::dockerfile_as_script;
use super::places::file_name;
use super::python::Invocation;
use super::reader::{Reader, every_branch};
use super::recipe::scalars;
use super::stack::STACK;
use super::{Action, Effect, Ruling, computation, diff};
use crate::facts::{Change, Files, Sides};
use crate::launch::Launch;
use crate::policy::Policy;
use crate::syntax::shell;
use crate::syntax::yaml::{self, Node};
use crate::syntax::{Location, Problem, Value};

/// Lines that speak of a setting without making it.
const REMARKS: [&str; 8] = ["echo ", "print", "unset ", "assert ", "grep ", "if ", "elif ", "raise "];

/// What the changed files do.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Additions {
    pub added: Vec<Effect>,
    /// What the file did before too, or what came from another.
    pub kept: Vec<Effect>,
    /// Code that the pull request makes unreadable.
    pub problems: Vec<Problem>,
    /// How many scripts and other files of code were read.
    pub files: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Shell,
    Python,
    Yaml,
    Workflow,
    Patch,
    Dockerfile,
}

/// The effects of one version of a file, each with the top-level YAML key that it stands under.
#[derive(Default)]
struct Reading {
    effects: Vec<(String, Effect)>,
    problems: Vec<Problem>,
}

pub fn additions(sides: Sides, launches: &[Launch], policy: &Policy) -> Additions {
    let format = |change: &Change| Format::of(&change.path, policy);
    let changes = sides.changes.iter().filter_map(|change| Some((change, format(change)?))).collect_vec();
    let changes =
        changes.into_iter().filter(|(change, _)| change.before != change.after || was_unused(change)).collect_vec();
    sides.head.prefetch(changes.iter().map(|(change, _)| &change.path));
    let now = changes.iter().map(|(change, format)| read(&change.path, *format, sides.head, policy)).collect_vec();
    let files = changes.iter().filter(|(change, format)| change.after.is_some() && *format != Format::Yaml).count();
    let mut additions = Additions { files, ..Additions::default() };
    if now.iter().all(|reading| reading.effects.is_empty() && reading.problems.is_empty()) {
        return additions;
    }

    sides.base.prefetch(changes.iter().map(|(change, _)| change.old_path()));
    let mut removed = Vec::new();
    let mut new = Vec::new();
    for ((change, format), mut now) in changes.iter().zip(now) {
        let before =
            if was_unused(change) { Reading::default() } else { read(change.old_path(), *format, sides.base, policy) };
        removed.extend(before.beyond(&now).into_iter().into_group_map().into_values());
        let fresh = now.beyond(&before);
        now.effects.retain(|effect| !fresh.contains(effect));
        additions.kept.extend(now.effects.into_iter().map(|(_, effect)| effect));
        let is_launched = launches.iter().any(|launch| launch.source.as_ref() == Some(&change.path));
        let fresh = fresh.into_iter().map(|(scope, mut effect)| {
            effect.uncalled &= is_launched || !may_be_called(&effect, change, sides);
            (scope, effect)
        });
        new.extend(
            fresh.into_group_map().into_iter().sorted_by(|left, right| left.0.cmp(&right.0)).map(|(_, group)| group),
        );
        let is_new = |problem: &Problem| before.problems.iter().all(|old| old.message != problem.message);
        additions.problems.extend(now.problems.into_iter().filter(is_new));
    }
    // What one place loses, one other may gain. A second copy is an addition.
    for group in new {
        let (moved, added): (Vec<_>, Vec<_>) =
            group.into_iter().partition(|effect| removed.iter().any(|lost| effect.is_among(lost)));
        for effect in &moved {
            if let Some(lost) = removed.iter_mut().find(|lost| effect.is_among(lost.iter())) {
                lost.retain(|old| !old.is_among([effect]));
            }
        }
        additions.kept.extend(moved);
        additions.added.extend(added);
    }
    additions
}

/// Bringing a file back from the archive adds all that it does.
fn was_unused(change: &Change) -> bool {
    STACK.patterns.unused.matches(change.old_path())
}

/// A helper's function is in use if it is older than the pull request, or if another changed file names it.
fn may_be_called(effect: &Effect, change: &Change, sides: Sides) -> bool {
    let text = sides.head.read(&change.path).unwrap_or_default();
    let above = text.lines().take(effect.callers.first().unwrap_or(&effect.at).line as usize);
    let names = above.filter_map(|line| line.split_once("()").map(|(name, _)| name.trim_start_matches("function ")));
    let Some(name) = names.filter(|name| name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')).last()
    else {
        return true;
    };
    let others = sides.changes.iter().filter(|other| other.path != change.path && other.path.ends_with(".sh"));
    let mut texts =
        others.map(|other| sides.head.read(&other.path)).chain([sides.base.read(change.old_path())]).flatten();
    texts.any(|text| code_lines(&text).any(|(line, _)| line.contains(name)))
}

impl Reading {
    fn beyond(&self, other: &Reading) -> Vec<(String, Effect)> {
        let of_scope =
            |scope: &String| other.effects.iter().filter(|(own, _)| own == scope).map(|(_, old)| old).collect_vec();
        self.effects.iter().filter(|(scope, effect)| !effect.is_among(of_scope(scope))).cloned().collect()
    }
}

impl Format {
    fn of(path: &str, policy: &Policy) -> Option<Self> {
        let paths = &policy.paths;
        let is_ours = || paths.launchers.iter().chain([&paths.benchmarks]).any(|folder| path.starts_with(folder));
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
        (!paths.is_master(path) && !STACK.patterns.unused.matches(path)).then_some(format)
    }
}

fn read(path: &str, format: Format, files: Files, policy: &Policy) -> Reading {
    let text = match files.read(path) {
        Ok(text) => text,
        Err(problem) if files.resolve(path).is_some() => return Reading { effects: vec![], problems: vec![problem] },
        Err(_) => return Reading::default(),
    };
    let file = Location::new(path, 1);
    let mut reader = Reader::new(files, policy);
    match format {
        Format::Yaml => return read_yaml(&text, &file, reader),
        Format::Shell => read_script(path, &mut reader),
        Format::Python if STACK.patterns.hook.matches(path) => reader.hook(&text, path, &file),
        Format::Python => reader.python_code(&text, &file, Invocation::default()),
        Format::Patch => reader.effects.extend(diff::effect(&text, path, Action::PatchFile, &file)),
        Format::Dockerfile => drop(reader.script(&dockerfile_as_script(&text), &file)),
        Format::Workflow => read_workflow(&text, &file, &mut reader),
    }
    if !matches!(format, Format::Patch | Format::Workflow) {
        let lines = code_lines(&text).filter(|(line, _)| !is_remark(line));
        let mut settings =
            lines.flat_map(|(line, number)| computation::of_line(line, &file.with_line(number))).collect_vec();
        // Python passes values on far more often than it chooses them.
        settings.retain(|effect| format != Format::Python || effect.ruling == Ruling::Fail);
        reader.effects.extend(settings);
    }
    Reading {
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
        self.files.exists(path) && (path == self.path || !STACK.patterns.takes_over.matches(path))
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
    let runs_benchmark = |step: &&shell::Step| STACK.patterns.machinery.matches(&texts(&step.argv).join(" "));
    let hand_overs: HashSet<_> = trace.steps.iter().filter(runs_benchmark).flat_map(|step| &step.callers).collect();
    reader.effects.retain(|effect| {
        let last_own = effect.lines().take(1).chain(effect.callers.iter().rev()).find(|at| *at.path == *path);
        last_own.is_some_and(|at| *at == effect.at || !hand_overs.contains(at))
    });
}

fn read_yaml(text: &str, file: &Location, mut reader: Reader) -> Reading {
    let root = match yaml::parse(&file.path, text) {
        Ok(root) => root,
        Err(problem) => return Reading { effects: vec![], problems: vec![problem] },
    };
    let mut effects = Vec::new();
    for (path, node) in scalars(&root) {
        reader.yaml_value(&path, node, file);
        let value = Value::Known(node.scalar().unwrap_or_default());
        let found = reader.effects.drain(..).chain(computation::of_setting(&path, &value, &node.location(file)));
        effects.extend(found.map(|effect| (path.first().copied().unwrap_or_default().to_owned(), effect)));
    }
    Reading { effects, problems: reader.problems }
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
                reader.effects.extend(computation::of_setting(&[name], &value, &node.location(file)));
            }
            _ => {}
        }
    }
    reader.problems.clear();
    reader.effects.retain(|effect| effect.at.path == file.path);
    let built = reader.effects.iter_mut().filter(|effect| !matches!(effect.action, Action::Setting(_)));
    built.for_each(|effect| effect.ruling = effect.ruling.min(Ruling::Warn));
}

fn code_lines(text: &str) -> impl Iterator<Item = (&str, u32)> {
    let lines = text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.starts_with('#'));
    lines.map(|(line, number)| (line.split(" #").next().unwrap_or_default(), number))
}

fn is_remark(line: &str) -> bool {
    REMARKS.iter().any(|start| line.starts_with(start)) && !line.contains(" >") && !line.contains("then ")
}
