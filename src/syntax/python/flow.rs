//! Where the value of an expression comes from: through assignments, loops, parameters and returns.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::tokens::Token::{Name, Sign, Text};
use super::tokens::{Statement, Token, calls, split, statements};

/// Names that turn a module into its place on disk.
const LOCATORS: [&str; 12] = [
    "__path__",
    "find_spec",
    "getfile",
    "getsourcefile",
    "locate_file",
    "submodule_search_locations",
    "getsitepackages",
    "getusersitepackages",
    "get_python_lib",
    "sysconfig",
    "resource_filename",
    "resources",
];
/// What these give is a file's contents, no longer its name.
const READERS: [&str; 6] = ["read", "read_text", "read_bytes", "readlines", "load", "safe_load"];

/// One ingredient of a value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ValueSource<'a> {
    Text(&'a str),
    /// An imported module, by its dotted name.
    Module(String),
    /// The place of an installed module is asked for.
    Locator,
    /// A word of the command line, or any of them.
    Argument(Option<usize>),
}

pub struct Module<'a> {
    pub(super) statements: Vec<Statement<'a>>,
    /// For each statement, the `def` that it stands in.
    scopes: Vec<Option<usize>>,
    /// Dotted module names, by the names that they are imported as.
    pub(super) imported: HashMap<&'a str, String>,
    /// For each name, the statements that give it a value, and the expression.
    bindings: HashMap<&'a str, Vec<Binding<'a>>>,
}

struct Binding<'a> {
    statement: usize,
    scope: Option<usize>,
    value: Vec<Token<'a>>,
    /// Whether it always replaces the values before it.
    replaces: bool,
}

impl<'a> Module<'a> {
    pub fn read(source: &'a str) -> Self {
        let statements = statements(source);
        let mut module =
            Self { scopes: scopes(&statements), imported: HashMap::new(), bindings: HashMap::new(), statements };
        module.imported = module.statements.iter().flat_map(|statement| imports(&statement.tokens)).collect();
        let mut bindings = module.assignments();
        bindings.extend(module.parameters());
        module.bindings = bindings.into_iter().into_group_map();
        module
    }

    fn assignments(&self) -> Vec<(&'a str, Binding<'a>)> {
        let mut found = Vec::new();
        for (index, (statement, &scope)) in self.statements.iter().zip(&self.scopes).enumerate() {
            let first = &self.statements[scope.map_or(0, |def| def + 1)];
            let mut bind = |targets: &[Token<'a>], value: &[Token<'a>], scope, replaces| {
                let binding = || Binding { statement: index, scope, value: value.to_vec(), replaces };
                found.extend(names(targets).map(|name| (name, binding())));
            };
            match (&statement.tokens[..], scope) {
                ([Name("return" | "yield"), value @ ..], Some(def)) => {
                    bind(self.statements[def].tokens.get(1..2).unwrap_or_default(), value, None, false);
                }
                ([Name("for"), rest @ ..], _) => {
                    if let [targets, value, ..] = split(rest, Name("in"))[..] {
                        bind(targets, value, scope, false);
                    }
                }
                ([Name("with"), rest @ ..], _) => {
                    for item in split(rest, Sign(",")) {
                        if let [value, targets] = split(item, Name("as"))[..] {
                            bind(targets, value, scope, false);
                        }
                    }
                }
                ([list @ Name(_), Sign("."), Name("append" | "extend" | "add"), value @ ..], _)
                | ([list @ Name(_), Sign("+=" | "/="), value @ ..], _) => bind(&[*list], value, scope, false),
                (tokens, _) => {
                    if let [targets, .., value] = split(tokens, Sign("="))[..] {
                        let targets = split(targets, Sign(":")).first().copied().unwrap_or_default();
                        match targets {
                            [table @ Name(_), Sign("["), ..] => bind(&[*table], tokens, scope, false),
                            [.., Sign("."), field] => bind(&[*field], value, None, false),
                            _ => bind(targets, value, scope, statement.indent <= first.indent),
                        }
                    }
                }
            }
        }
        found
    }

    /// Each parameter takes its default, and what every call passes for it.
    fn parameters(&self) -> Vec<(&'a str, Binding<'a>)> {
        let mut functions = HashMap::new();
        let mut found = Vec::new();
        let binding = |statement, def, value: &[Token<'a>]| Binding {
            statement,
            scope: Some(def),
            value: value.to_vec(),
            replaces: false,
        };
        for (def, statement) in self.statements.iter().enumerate() {
            if let [Name("def"), Name(function), Sign("("), rest @ ..] = &statement.tokens[..] {
                let mut parameters = Vec::new();
                for parameter in split(rest, Sign(",")) {
                    let Some(name) = names(parameter).next().filter(|name| *name != "self") else { continue };
                    let default = split(parameter, Sign("=")).get(1).copied().unwrap_or_default();
                    found.push((name, binding(def, def, default)));
                    parameters.push(name);
                }
                functions.insert(*function, (def, parameters));
            }
        }
        for (index, statement) in self.statements.iter().enumerate() {
            for call in calls(&statement.tokens, |name| functions.contains_key(name)) {
                let (def, parameters) = &functions[call.name];
                for (position, argument) in call.arguments.into_iter().enumerate() {
                    let passed = match argument {
                        [Name(keyword), Sign("="), value @ ..] => Some((*keyword, value)),
                        value => parameters.get(position).map(|name| (*name, value)),
                    };
                    found.extend(passed.map(|(name, value)| (name, binding(index, *def, value))));
                }
            }
        }
        found
    }

    /// All that goes into `expression`, which stands in the statement at `index`.
    pub(super) fn sources(&self, expression: &[Token<'a>], index: usize) -> Vec<ValueSource<'a>> {
        let mut sources = Vec::new();
        self.follow(expression, index, &mut HashSet::new(), &mut sources);
        sources.into_iter().unique().collect()
    }

    fn follow(
        &self,
        expression: &[Token<'a>],
        index: usize,
        seen: &mut HashSet<(&'a str, usize)>,
        sources: &mut Vec<ValueSource<'a>>,
    ) {
        if calls(expression, |name| READERS.contains(&name)).next().is_some() {
            return;
        }
        for position in 0..expression.len() {
            match expression.split_at(position) {
                (_, [Text(text), ..]) => sources.push(ValueSource::Text(text)),
                ([.., Sign(".")], [Name("__file__"), ..]) => sources.push(ValueSource::Locator),
                (_, [Name(name), ..]) if LOCATORS.contains(name) => sources.push(ValueSource::Locator),
                (_, [Name("argv"), Sign("["), Name(at), Sign("]"), ..]) => {
                    sources.push(ValueSource::Argument(at.parse().ok()))
                }
                (_, [Name("argv" | "parse_args"), ..]) => sources.push(ValueSource::Argument(None)),
                (_, [Name(_), Sign("="), ..]) => {}
                (before, [Name(name), ..]) => {
                    let is_field = before.ends_with(&[Sign(".")]);
                    if is_field && !before.ends_with(&[Name("self"), Sign(".")]) {
                        continue;
                    }
                    sources.extend(self.imported.get(name).cloned().map(ValueSource::Module));
                    for binding in self.reaching(name, index) {
                        if seen.insert((name, binding.statement)) {
                            self.follow(&binding.value, binding.statement, seen, sources);
                        }
                    }
                }
                _ => {}
            }
        }
    }

    /// The bindings of `name` that the statement at `index` may see.
    fn reaching(&self, name: &str, index: usize) -> Vec<&Binding<'a>> {
        let of_scope = |scope| self.bindings.get(name).into_iter().flatten().filter(move |found| found.scope == scope);
        let own = of_scope(self.scopes[index]).collect_vec();
        match own.iter().rfind(|binding| binding.replaces && binding.statement < index) {
            _ if own.is_empty() => of_scope(None).collect(),
            Some(last) => {
                own.iter().filter(|found| (last.statement..index).contains(&found.statement)).copied().collect()
            }
            None => own,
        }
    }
}

fn scopes(statements: &[Statement]) -> Vec<Option<usize>> {
    let mut open: Vec<usize> = Vec::new();
    let scope = |(index, statement): (usize, &Statement)| {
        open.retain(|def| statements[*def].indent < statement.indent);
        let scope = open.last().copied();
        open.extend(statement.tokens.starts_with(&[Name("def")]).then_some(index));
        scope
    };
    statements.iter().enumerate().map(scope).collect()
}

fn names<'a>(tokens: &[Token<'a>]) -> impl Iterator<Item = &'a str> {
    tokens.iter().filter_map(|token| if let Name(name) = token { Some(*name) } else { None })
}

fn imports<'a>(tokens: &[Token<'a>]) -> Vec<(&'a str, String)> {
    let (package, items) = match (tokens.first(), &split(tokens, Name("import"))[..]) {
        (Some(Name("import" | "from")), [from, [Sign("("), items @ ..]]) => (*from, items),
        (Some(Name("import" | "from")), [from, items]) => (*from, *items),
        _ => return Vec::new(),
    };
    let import = |item: &[Token<'a>]| {
        let parts = split(item, Name("as"));
        Some((names(parts.last()?).next()?, names(package).skip(1).chain(names(parts.first()?)).join(".")))
    };
    split(items, Sign(",")).into_iter().filter_map(import).collect()
}
