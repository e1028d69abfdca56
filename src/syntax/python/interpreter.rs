//! The state of one evaluation.

use std::collections::{HashMap, HashSet};

use ruff_python_ast::StmtFunctionDef;

use super::source::Source;
use super::value::Values;
use super::{Kind, Module, Operation};

/// Expressions, blocks and calls inside one another.
const MAX_DEPTH: usize = 200;
/// After this much work, calls are no longer followed. Each function is then read once, for any arguments.
const MAX_WORK: usize = 200_000;

pub type Scope<'a> = HashMap<&'a str, Values<'a>>;

#[derive(Default)]
pub struct Frame<'a> {
    pub function: Option<&'a StmtFunctionDef>,
    pub scope: Scope<'a>,
    /// The names that it declares `global` or `nonlocal`.
    pub outer_names: Vec<&'a str>,
    pub returned: Values<'a>,
}

pub struct Interpreter<'a> {
    pub source: &'a Source,
    pub module: Module,
    pub globals: Frame<'a>,
    pub frames: Vec<Frame<'a>>,
    /// The fields of all objects, and the methods of all classes, by name.
    pub fields: HashMap<String, Values<'a>>,
    /// The modules of `from x import *`.
    pub star_imports: Vec<&'a str>,
    /// Every function, and whether all its calls so far were followed. `None` if there was no call.
    pub functions: Vec<(&'a StmtFunctionDef, Option<bool>)>,
    pub folder: String,
    pub line: u32,
    pub loops: usize,
    recorded: HashSet<Operation>,
    depth: usize,
    work: usize,
}

impl<'a> Interpreter<'a> {
    pub fn run(source: &'a Source) -> Module {
        let mut interpreter = Self {
            source,
            module: Module { literals: source.literals(), error: source.error.clone(), ..Module::default() },
            globals: Frame::default(),
            frames: Vec::new(),
            fields: HashMap::new(),
            star_imports: Vec::new(),
            functions: Vec::new(),
            folder: ".".to_owned(),
            line: 1,
            loops: 0,
            recorded: HashSet::new(),
            depth: 0,
            work: 0,
        };
        interpreter.block(&source.body);
        interpreter.run_unfollowed_functions();
        interpreter.module
    }

    pub fn record(&mut self, kind: Kind) {
        let operation = Operation { line: self.line, folder: self.folder.clone(), kind };
        if self.recorded.insert(operation.clone()) {
            self.module.operations.push(operation);
        }
    }

    pub fn record_each(&mut self, values: &Values, kind: fn(String) -> Kind) {
        values.texts().iter().for_each(|text| self.record(kind(text.to_string())));
    }

    pub fn nested<T: Default>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth == MAX_DEPTH {
            self.module.error.get_or_insert((self.line, "Python code is nested deeper than the limit".to_owned()));
            return T::default();
        }
        (self.depth, self.work) = (self.depth + 1, self.work + 1);
        let result = body(self);
        self.depth -= 1;
        result
    }

    /// Whether reading more than once is still affordable.
    pub fn has_budget(&self) -> bool {
        self.work < MAX_WORK && self.depth < MAX_DEPTH / 2
    }

    pub fn frame(&mut self) -> &mut Frame<'a> {
        self.frames.last_mut().unwrap_or(&mut self.globals)
    }

    /// The callers' variables come last. They stand in for those of enclosing functions.
    pub fn lookup(&self, name: &str) -> Option<Values<'a>> {
        let mut frames = self.frames.last().into_iter().chain([&self.globals]).chain(self.frames.iter().rev());
        frames.find_map(|frame| frame.scope.get(name)).cloned()
    }

    pub fn bind(&mut self, name: &'a str, values: Values<'a>) {
        if self.frame().outer_names.contains(&name) {
            return self.widen(name, values);
        }
        self.frame().scope.insert(name, values);
    }

    /// Changes a variable where it is defined. Outside the current frame it also keeps its old values.
    pub fn update(&mut self, name: &'a str, values: Values<'a>) {
        match self.frame().scope.get_mut(name) {
            Some(own) => *own = values,
            None => self.widen(name, values),
        }
    }

    fn widen(&mut self, name: &'a str, values: Values<'a>) {
        let outer = self.frames.iter_mut().rev().skip(1).find(|frame| frame.scope.contains_key(name));
        let frame = outer.filter(|_| !self.globals.scope.contains_key(name)).unwrap_or(&mut self.globals);
        let old = frame.scope.remove(name).unwrap_or_default();
        frame.scope.insert(name, old.or(values));
    }

    pub fn set_field(&mut self, name: &str, values: Values<'a>) {
        let old = self.fields.remove(name).unwrap_or_default();
        self.fields.insert(name.to_owned(), old.or(values));
    }

    /// Runs each branch from the same variables. Afterwards a variable has the values of all branches.
    pub fn branches<T>(&mut self, branches: impl IntoIterator<Item = T>, run: impl Fn(&mut Self, T)) {
        let (before, mut after) = (self.frame().scope.clone(), Scope::new());
        for branch in branches {
            self.work += before.len() / 8;
            self.frame().scope.clone_from(&before);
            run(self, branch);
            for (name, values) in self.frame().scope.drain() {
                let old = after.remove(name).unwrap_or_default();
                after.insert(name, old.or(values));
            }
        }
        self.frame().scope = after;
    }
}
