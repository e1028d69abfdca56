//! Statements. No condition is decided: every branch is read.

use ruff_python_ast::{self as ast, Expr, Stmt};

use super::Kind;
use super::interpreter::Interpreter;
use super::source::Source;
use super::value::{Value, Values};

/// Loops up to this deep are read twice, so that a value from one turn reaches the next.
const REPEATED_LOOPS: usize = 2;

impl<'a> Interpreter<'a> {
    pub fn block(&mut self, statements: &'a [Stmt]) {
        for statement in statements {
            self.line = self.source.line(statement);
            self.nested(|interpreter| interpreter.statement(statement));
        }
    }

    fn statement(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Expr(only) => match &*only.value {
                Expr::Name(name) if Source::is_segment(&name.id) => self.record(Kind::RunUnknown),
                other => drop(self.evaluate(other)),
            },
            Stmt::Assign(assign) => {
                let values = self.evaluate(&assign.value);
                assign.targets.iter().for_each(|target| self.assign(target, values.clone()));
            }
            Stmt::AnnAssign(ast::StmtAnnAssign { target, value: Some(value), .. }) => {
                let values = self.evaluate(value);
                self.assign(target, values);
            }
            Stmt::AugAssign(assign) => {
                let values = self.binary(&assign.target, assign.op, &assign.value);
                self.assign(&assign.target, values);
            }
            Stmt::Return(ast::StmtReturn { value: Some(value), .. }) => self.give_back(value, |values| values),
            Stmt::Import(import) => import.names.iter().for_each(|alias| self.import(None, alias)),
            Stmt::ImportFrom(import) => {
                let from = import.module.as_ref().map_or("", |module| module.as_str());
                import.names.iter().for_each(|alias| self.import(Some(from), alias));
            }
            Stmt::FunctionDef(function) => self.define(function),
            Stmt::ClassDef(class) => self.define_class(class),
            Stmt::Global(ast::StmtGlobal { names, .. }) | Stmt::Nonlocal(ast::StmtNonlocal { names, .. }) => {
                self.frame().outer_names.extend(names.iter().map(|name| name.as_str()));
            }
            Stmt::Raise(ast::StmtRaise { exc: Some(value), .. })
            | Stmt::Assert(ast::StmtAssert { test: value, .. }) => {
                self.evaluate(value);
            }
            _ => self.compound(statement),
        }
    }

    fn compound(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::If(first) => {
                let clauses = &first.elif_else_clauses;
                self.evaluate_all(clauses.iter().filter_map(|clause| clause.test.as_ref()).chain([&*first.test]));
                let skipped = clauses.iter().all(|clause| clause.test.is_some()).then_some(&[][..]);
                let bodies = clauses.iter().map(|clause| &clause.body[..]).chain(skipped);
                self.branches([&first.body[..]].into_iter().chain(bodies), Self::block);
            }
            Stmt::For(each) => {
                let item = self.evaluate(&each.iter).any_item();
                self.assign(&each.target, item);
                self.repeat(&each.body, &each.orelse);
            }
            Stmt::While(each) => {
                self.evaluate(&each.test);
                self.repeat(&each.body, &each.orelse);
            }
            Stmt::With(with) => {
                for item in &with.items {
                    let values = self.evaluate(&item.context_expr);
                    item.optional_vars.iter().for_each(|target| self.assign(target, values.clone()));
                }
                self.block(&with.body);
            }
            Stmt::Try(attempt) => {
                let handlers = attempt.handlers.iter().map(|ast::ExceptHandler::ExceptHandler(handler)| &handler.body);
                self.maybe([&attempt.body[..]]);
                self.maybe(handlers.chain([&attempt.orelse]).map(|body| &body[..]));
                self.block(&attempt.finalbody);
            }
            Stmt::Match(choice) => {
                self.evaluate_all(
                    choice.cases.iter().filter_map(|case| case.guard.as_deref()).chain([&*choice.subject]),
                );
                self.maybe(choice.cases.iter().map(|case| &case.body[..]));
            }
            _ => {}
        }
    }

    /// Runs one of the blocks, or none.
    fn maybe(&mut self, blocks: impl IntoIterator<Item = &'a [Stmt]>) {
        self.branches(blocks.into_iter().chain([&[][..]]), Self::block);
    }

    fn repeat(&mut self, body: &'a [Stmt], otherwise: &'a [Stmt]) {
        self.loops += 1;
        self.maybe([body]);
        if self.loops <= REPEATED_LOOPS && self.has_budget() {
            self.maybe([body]);
        }
        self.loops -= 1;
        self.maybe([otherwise]);
    }

    pub fn give_back(&mut self, value: &'a Expr, wrap: fn(Values<'a>) -> Values<'a>) {
        let values = wrap(self.evaluate(value));
        let returned = &mut self.frame().returned;
        *returned = std::mem::take(returned).or(values);
    }

    fn import(&mut self, from: Option<&'a str>, alias: &'a ast::Alias) {
        let name = alias.name.as_str();
        let full = from.filter(|from| !from.is_empty()).map_or(name.to_owned(), |from| format!("{from}.{name}"));
        let top = name.split('.').next().unwrap_or(name);
        match (from, &alias.asname) {
            (Some(from), _) if name == "*" => self.star_imports.push(from),
            (_, Some(short)) => self.bind(short.as_str(), Self::imported(&full)),
            (Some(_), None) => self.bind(name, Self::imported(&full)),
            (None, None) => self.bind(top, Values::name(top)),
        }
        self.module.imports.insert(full);
    }

    fn define(&mut self, function: &'a ast::StmtFunctionDef) {
        let defaults = function.parameters.iter_non_variadic_params().filter_map(|given| given.default.as_deref());
        self.evaluate_all(defaults.chain(function.decorator_list.iter().map(|decorator| &decorator.expression)));
        if self.functions.iter().all(|(known, _)| !std::ptr::eq(*known, function)) {
            self.functions.push((function, None));
        }
        self.bind(function.name.as_str(), Value::Function(function).into());
    }

    fn define_class(&mut self, class: &'a ast::StmtClassDef) {
        self.frames.push(Default::default());
        self.block(&class.body);
        let members = self.frames.pop().unwrap_or_default().scope;
        members.into_iter().for_each(|(name, values)| self.set_field(name, values));
        self.bind(class.name.as_str(), Value::Class(class).into());
    }

    pub fn assign(&mut self, target: &'a Expr, values: Values<'a>) {
        match target {
            Expr::Name(name) => self.bind(name.id.as_str(), values),
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                let star = elts.iter().position(Expr::is_starred_expr).unwrap_or(elts.len());
                for (index, target) in elts.iter().enumerate() {
                    self.assign(target, if index < star { values.item(index) } else { values.any_item() });
                }
            }
            Expr::Starred(rest) => self.assign(&rest.value, Values::list([values])),
            Expr::Attribute(field) => {
                let owner = self.evaluate(&field.value);
                self.monkey_patch(&owner);
                self.set_field(&field.attr, values);
            }
            Expr::Subscript(entry) => {
                let (table, key) = (self.evaluate(&entry.value), self.evaluate(&entry.slice));
                if table == Values::name("sys.modules") {
                    return self.record_each(&key, Kind::MonkeyPatch);
                }
                self.set_keys(&entry.value, &table, vec![Values::list([key, values])]);
            }
            _ => {}
        }
    }

    pub fn monkey_patch(&mut self, owner: &Values<'a>) {
        for value in owner.iter() {
            if let Value::Name(module) = value {
                self.record(Kind::MonkeyPatch(module.to_string()));
            }
        }
    }

    /// Adds `pairs` to the `table` that `place` holds.
    pub fn set_keys(&mut self, place: &'a Expr, table: &Values<'a>, pairs: Vec<Values<'a>>) {
        if table.iter().any(|value| matches!(value, Value::Name(_))) {
            return self.monkey_patch(table);
        }
        self.record_keys(&pairs);
        if table.iter().all(|value| matches!(value, Value::Dict(_))) {
            self.store(place, Values::dict(table.pairs().into_iter().chain(pairs)));
        } else if table.is_list() {
            self.store(place, table.appended(&Values::list(pairs.iter().map(|pair| pair.item(1)))));
        }
    }

    pub fn record_keys(&mut self, pairs: &[Values<'a>]) {
        for pair in pairs {
            let values = pair.item(1);
            // A nested table, such as `text_config`, holds the keys that matter.
            let inner = values.pairs();
            self.record_keys(&inner);
            for (key, value) in itertools::iproduct!(pair.item(0).texts(), values.texts()).filter(|_| inner.is_empty())
            {
                self.record(Kind::SetKey { key: key.to_string(), value: value.to_string() });
            }
        }
    }

    /// Gives the changed list or table to the variable or field that holds it.
    pub fn store(&mut self, place: &'a Expr, values: Values<'a>) {
        match place {
            Expr::Name(name) => self.update(name.id.as_str(), values),
            Expr::Attribute(field) => self.set_field(&field.attr, values),
            _ => {}
        }
    }
}
