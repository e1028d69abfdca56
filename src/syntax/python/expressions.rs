//! Expressions other than calls.

use ruff_python_ast::visitor::{Visitor, walk_expr};
use ruff_python_ast::{self as ast, Expr, FStringPart, InterpolatedStringElement, Number, Operator};

use super::Kind;
use super::inputs::{OWN_FILE, argument};
use super::interpreter::{Frame, Interpreter};
use super::source::Source;
use super::value::{SITE_PACKAGES, Value, Values, base_name, module_file, module_folder, parent};
use crate::syntax::text::has_unknown;

/// How many words of `sys.argv`, and how many `parents` of a path, are told apart.
const KNOWN_POSITIONS: usize = 16;

impl<'a> Interpreter<'a> {
    pub fn evaluate(&mut self, expression: &'a Expr) -> Values<'a> {
        self.nested(|interpreter| interpreter.expression(expression))
    }

    pub fn evaluate_all(&mut self, expressions: impl IntoIterator<Item = &'a Expr>) -> Values<'a> {
        expressions.into_iter().map(|expression| self.evaluate(expression)).collect()
    }

    fn expression(&mut self, expression: &'a Expr) -> Values<'a> {
        match expression {
            Expr::StringLiteral(text) => Values::text(self.source.restore(text.value.to_str())),
            Expr::BytesLiteral(bytes) => {
                Values::text(String::from_utf8_lossy(&bytes.value.bytes().collect::<Vec<_>>()))
            }
            Expr::NumberLiteral(ast::ExprNumberLiteral { value: Number::Int(number), .. }) => {
                Values::text(number.to_string())
            }
            Expr::NumberLiteral(ast::ExprNumberLiteral { value: Number::Float(number), .. }) => {
                Values::text(number.to_string())
            }
            Expr::BooleanLiteral(switch) => Values::text(switch.value.to_string()),
            Expr::NoneLiteral(_) => Values::default(),
            Expr::FString(text) => self.formatted(text),
            Expr::Name(name) => self.variable(&name.id),
            Expr::Attribute(field) => {
                let owner = self.evaluate(&field.value);
                self.attribute(&owner, &field.attr)
            }
            Expr::Subscript(entry) => self.subscript(entry),
            Expr::Call(call) => self.call(call),
            Expr::BinOp(operation) => self.binary(&operation.left, operation.op, &operation.right),
            Expr::BoolOp(operation) => self.evaluate_all(&operation.values),
            Expr::If(choice) => {
                self.evaluate(&choice.test);
                self.evaluate_all([&*choice.body, &*choice.orelse])
            }
            Expr::Named(named) => {
                let values = self.evaluate(&named.value);
                self.assign(&named.target, values.clone());
                values
            }
            Expr::Await(awaited) => self.evaluate(&awaited.value),
            _ => self.collection(expression),
        }
    }

    fn collection(&mut self, expression: &'a Expr) -> Values<'a> {
        match expression {
            Expr::List(ast::ExprList { elts, .. })
            | Expr::Tuple(ast::ExprTuple { elts, .. })
            | Expr::Set(ast::ExprSet { elts, .. }) => return self.sequence(elts),
            Expr::Dict(table) => return self.table(table),
            Expr::ListComp(ast::ExprListComp { elt, generators, .. })
            | Expr::SetComp(ast::ExprSetComp { elt, generators, .. })
            | Expr::Generator(ast::ExprGenerator { elt, generators, .. }) => {
                return Values::list(self.comprehension(generators, &[elt]));
            }
            Expr::DictComp(ast::ExprDictComp { key: Some(key), value, generators, .. }) => {
                return Values::dict([Values::list(self.comprehension(generators, &[key, value]))]);
            }
            Expr::Yield(ast::ExprYield { value: Some(value), .. }) => {
                self.give_back(value, |item| Values::list([item]))
            }
            Expr::YieldFrom(all) => self.give_back(&all.value, |items| items),
            Expr::Lambda(lambda) => {
                let names = lambda.parameters.iter().flat_map(|all| all.iter()).map(|given| given.name().as_str());
                let mut scope = self.frame().scope.clone();
                scope.extend(names.map(|name| (name, Values::unknown(name))));
                self.frames.push(Frame { scope, ..Frame::default() });
                self.evaluate(&lambda.body);
                self.frames.pop();
            }
            // Comparisons and the like give nothing useful, but their parts may do something.
            _ => walk_expr(&mut Parts(self), expression),
        }
        Values::unknown("value")
    }

    pub fn sequence(&mut self, items: &'a [Expr]) -> Values<'a> {
        let runs = items.chunk_by(|one, next| !one.is_starred_expr() && !next.is_starred_expr());
        runs.fold(Values::list([]), |list, run| match run {
            [Expr::Starred(more)] => list.appended(&self.evaluate(&more.value)),
            plain => list.appended(&Values::list(plain.iter().map(|item| self.evaluate(item)))),
        })
    }

    fn table(&mut self, table: &'a ast::ExprDict) -> Values<'a> {
        let mut pairs = Vec::new();
        for item in &table.items {
            let value = self.evaluate(&item.value);
            pairs
                .extend(item.key.as_ref().map_or(value.pairs(), |key| vec![Values::list([self.evaluate(key), value])]));
        }
        if table.items.iter().any(|item| item.key.is_none()) {
            self.record_keys(&pairs);
        }
        Values::dict(pairs)
    }

    fn comprehension(&mut self, loops: &'a [ast::Comprehension], results: &[&'a Expr]) -> Vec<Values<'a>> {
        let outer = self.frame().scope.clone();
        for each in loops {
            let item = self.evaluate(&each.iter).any_item();
            self.assign(&each.target, item);
            self.evaluate_all(&each.ifs);
        }
        let results = results.iter().map(|result| self.evaluate(result)).collect();
        self.frame().scope.extend(outer);
        results
    }

    fn formatted(&mut self, text: &'a ast::ExprFString) -> Values<'a> {
        let mut pieces = Vec::new();
        for part in text.value.iter() {
            match part {
                FStringPart::Literal(plain) => pieces.push(Values::text(self.source.restore(&plain.value))),
                FStringPart::FString(fields) => pieces.extend(fields.elements.iter().map(|element| match element {
                    InterpolatedStringElement::Literal(plain) => Values::text(self.source.restore(&plain.value)),
                    InterpolatedStringElement::Interpolation(field) => self.evaluate(&field.expression),
                })),
            }
        }
        pieces.iter().fold(Values::text(""), |text, piece| text.concat(piece))
    }

    fn variable(&self, name: &str) -> Values<'a> {
        self.lookup(name).unwrap_or_else(|| match name {
            "__file__" => Values::text(OWN_FILE),
            _ if Source::is_segment(name) => Values::text(self.source.restore(name)),
            _ => {
                let starred = self.star_imports.iter().map(|module| Self::imported(&format!("{module}.{name}")));
                starred.chain([Values::name(name)]).collect()
            }
        })
    }

    /// What a dotted name holds.
    pub fn imported(name: &str) -> Values<'a> {
        match name.rsplit_once('.').unwrap_or_default() {
            ("sys", "argv") => Values::list((0..KNOWN_POSITIONS).map(|index| Values::text(argument(index)))),
            ("sys", "executable") => Values::text("python3"),
            ("sys", "path") => Values::list([Values::text(SITE_PACKAGES)]),
            ("site", "USER_SITE") => Values::text(SITE_PACKAGES),
            ("os" | "os.path", "sep") => Values::text("/"),
            ("os", "devnull") => Values::text("/dev/null"),
            ("builtins", builtin) => Values::name(builtin),
            (module, "__spec__" | "__dict__") => Values::name(module),
            (module, "__file__" | "origin") => Values::text(module_file(module)),
            (module, "__path__" | "submodule_search_locations") => Values::list([Values::text(module_folder(module))]),
            _ => Values::name(name),
        }
    }

    pub fn attribute(&mut self, owner: &Values<'a>, name: &str) -> Values<'a> {
        let mut of = |value: &Value<'a>| match (value, name) {
            (Value::Name(module), _) => Self::imported(&format!("{module}.{name}")),
            // Recorded here, so that it also counts when the method is called under another name.
            (Value::Text(path), "write_text" | "write_bytes" | "symlink_to" | "hardlink_to") => {
                self.record(Kind::Write(path.to_string()));
                Values::unknown(name)
            }
            (Value::Text(path), "parent") => Values::text(parent(path)),
            (Value::Text(path), "parents") => {
                let parents = std::iter::successors(Some(parent(path)), |path| Some(parent(path)));
                Values::list(parents.take(KNOWN_POSITIONS / 2).map(Values::text))
            }
            (Value::Text(path), "name") => Values::text(base_name(path)),
            (Value::Text(path), "suffix") if !has_unknown(path) => {
                Values::text(path.rfind('.').map_or("", |dot| &path[dot..]))
            }
            (Value::Text(_), "stem" | "suffix") => Values::unknown(name),
            (Value::Text(_), "stdout") => value.clone().into(),
            (_, "__file__") => Values::text(module_file("${module}")),
            (Value::Text(_), _) => Values::derived(name, [&value.clone().into()]),
            _ => self.fields.get(name).cloned().unwrap_or_else(|| Values::unknown(name)),
        };
        owner.iter().map(&mut of).collect()
    }

    fn subscript(&mut self, entry: &'a ast::ExprSubscript) -> Values<'a> {
        let owner = self.evaluate(&entry.value);
        let Expr::Slice(slice) = &*entry.slice else {
            let key = self.evaluate(&entry.slice);
            return look_up(&owner, &key);
        };
        let [start, end] = [&slice.lower, &slice.upper].map(|bound| index(&self.evaluate(bound.as_deref()?)));
        let cut =
            |items: Vec<_>| Values::list(items.into_iter().take(end.unwrap_or(usize::MAX)).skip(start.unwrap_or(0)));
        if owner.is_list() {
            owner.sequences().into_iter().map(cut).collect()
        } else {
            Values::derived("slice", [&owner])
        }
    }

    pub fn binary(&mut self, left: &'a Expr, operator: Operator, right: &'a Expr) -> Values<'a> {
        let (left, right) = (self.evaluate(left), self.evaluate(right));
        let is_number = |values: &Values| values.texts().iter().all(|text| text.parse::<f64>().is_ok());
        match operator {
            Operator::Add if left.is_list() || right.is_list() => left.appended(&right),
            _ if is_number(&left) || is_number(&right) && operator != Operator::Mod => Values::unknown("number"),
            Operator::Add => left.concat(&right),
            Operator::Div => left.join_path(&right),
            Operator::Mod => {
                let all = if right.is_list() { right.sequences().swap_remove(0) } else { vec![right] };
                let plain = left.map_text(|text| text.replace("%d", "%s"));
                all.iter().fold(plain, |text, next| text.combine(next, |text, next| text.replacen("%s", next, 1)))
            }
            Operator::BitOr if !right.pairs().is_empty() => {
                self.record_keys(&right.pairs());
                Values::dict([left.pairs(), right.pairs()].concat())
            }
            _ => Values::unknown("number"),
        }
    }
}

/// `owner[key]`.
pub fn look_up<'a>(owner: &Values<'a>, key: &Values<'a>) -> Values<'a> {
    let keys = key.texts();
    let may_match = |pair: &&Values| {
        pair.item(0).texts().iter().any(|own| has_unknown(own) || keys.iter().any(|key| key == own || has_unknown(key)))
    };
    let of = |value: &Value<'a>| match value {
        Value::Name(name) if &**name == "os.environ" => key.map_text(|name| format!("${{{name}}}")),
        Value::Name(name) if &**name == "sys.modules" => keys.iter().map(Values::name).collect(),
        Value::Dict(pairs) => pairs.iter().filter(may_match).map(|pair| pair.item(1)).collect(),
        other => Values::from(other.clone()).item(index(key).unwrap_or(usize::MAX)),
    };
    owner.iter().map(of).collect()
}

fn index(values: &Values) -> Option<usize> {
    if let [only] = &values.texts()[..] { only.parse().ok() } else { None }
}

/// Evaluates the parts of an expression.
struct Parts<'i, 'a>(&'i mut Interpreter<'a>);

impl<'a> Visitor<'a> for Parts<'_, 'a> {
    fn visit_expr(&mut self, expression: &'a Expr) {
        self.0.evaluate(expression);
    }
}
