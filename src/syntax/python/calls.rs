//! Calls, and following those of the module's own functions and classes.

use ruff_python_ast::{self as ast, Expr, Stmt};

use super::interpreter::{Frame, Interpreter, Scope};
use super::value::{Value, Values};

#[derive(Clone, Default)]
pub struct Arguments<'a> {
    pub positional: Vec<Values<'a>>,
    pub keywords: Vec<(String, Values<'a>)>,
    /// Whether `*` or `**` may pass further ones.
    pub is_open: bool,
}

impl<'a> Arguments<'a> {
    pub fn keyword(&self, name: &str) -> Option<Values<'a>> {
        self.keywords.iter().find(|(own, _)| own == name).map(|(_, values)| values.clone())
    }

    pub fn find(&self, position: usize, name: &str) -> Option<Values<'a>> {
        let given = self.keyword(name).or_else(|| self.positional.get(position).cloned());
        given.or_else(|| self.is_open.then(|| Values::unknown(name)))
    }

    pub fn get(&self, position: usize, name: &str) -> Values<'a> {
        self.find(position, name).unwrap_or_else(|| Values::unknown(name))
    }

    pub fn all(&self) -> impl Iterator<Item = &Values<'a>> {
        self.positional.iter().chain(self.keywords.iter().map(|(_, values)| values))
    }

    /// The keywords as the pairs of a dictionary.
    pub fn pairs(&self) -> Vec<Values<'a>> {
        self.keywords.iter().map(|(name, values)| Values::list([Values::text(name), values.clone()])).collect()
    }
}

impl<'a> Interpreter<'a> {
    pub fn call(&mut self, call: &'a ast::ExprCall) -> Values<'a> {
        let method = call.func.as_attribute_expr();
        let callee = self.evaluate(method.map_or(&call.func, |method| &method.value));
        let arguments = self.arguments(&call.arguments);
        self.line = self.source.line(call);
        match method {
            Some(method) => self.call_method(method, &callee, &arguments),
            None => self.call_values(&callee, &arguments),
        }
    }

    fn arguments(&mut self, given: &'a ast::Arguments) -> Arguments<'a> {
        let mut arguments = Arguments { is_open: given.args.iter().any(Expr::is_starred_expr), ..Arguments::default() };
        let lists = self.sequence(&given.args).sequences();
        let count = lists.iter().map(Vec::len).max().unwrap_or_default();
        let at = |index| lists.iter().filter_map(|list| list.get(index).cloned()).collect();
        arguments.positional = (0..count).map(at).collect();
        for keyword in &given.keywords {
            let values = self.evaluate(&keyword.value);
            match &keyword.arg {
                Some(name) => arguments.keywords.push((name.to_string(), values)),
                None => {
                    let pair = |pair: &Values<'a>| (pair.item(0).texts()[0].to_string(), pair.item(1));
                    arguments.keywords.extend(values.pairs().iter().map(pair));
                    arguments.is_open = true;
                }
            }
        }
        arguments
    }

    pub fn call_values(&mut self, callee: &Values<'a>, arguments: &Arguments<'a>) -> Values<'a> {
        let call = |value: &Value<'a>| match value {
            Value::Name(name) => self.call_library(name, arguments),
            Value::Function(function) => self.call_function(function, arguments),
            Value::Class(class) => self.construct(class, arguments),
            _ => Values::derived("call", arguments.all()),
        };
        callee.iter().map(call).collect()
    }

    fn construct(&mut self, class: &'a ast::StmtClassDef, arguments: &Arguments<'a>) -> Values<'a> {
        let is_constructor = |function: &&ast::StmtFunctionDef| function.name.as_str() == "__init__";
        if let Some(constructor) = class.body.iter().filter_map(Stmt::as_function_def_stmt).find(is_constructor) {
            self.call_function(constructor, arguments);
        } else {
            // A dataclass or a named tuple.
            let fields = class.body.iter().filter_map(|field| field.as_ann_assign_stmt()?.target.as_name_expr());
            for (position, field) in fields.enumerate() {
                self.set_field(&field.id, arguments.find(position, &field.id).unwrap_or_default());
            }
        }
        Value::Object.into()
    }

    fn call_function(&mut self, function: &'a ast::StmtFunctionDef, arguments: &Arguments<'a>) -> Values<'a> {
        let is_running = self.frames.iter().any(|frame| frame.function.is_some_and(|own| std::ptr::eq(own, function)));
        let follows = !is_running && self.has_budget();
        if let Some((_, followed)) = self.functions.iter_mut().find(|(known, _)| std::ptr::eq(*known, function)) {
            *followed = Some(follows && *followed != Some(false));
        }
        if follows { self.enter(function, arguments) } else { Values::derived(&function.name, arguments.all()) }
    }

    fn enter(&mut self, function: &'a ast::StmtFunctionDef, arguments: &Arguments<'a>) -> Values<'a> {
        let (parameters, mut scope, mut position) = (&function.parameters, Scope::new(), 0);
        for parameter in parameters.iter_non_variadic_params() {
            let name = parameter.name().as_str();
            if position == 0 && matches!(name, "self" | "cls") {
                scope.insert(name, Value::Object.into());
                continue;
            }
            let default = parameter.default.as_deref().map(|default| self.evaluate(default));
            let values = match arguments.find(position, name) {
                Some(given) if arguments.is_open => given.or(default.unwrap_or_default()),
                given => given.or(default).unwrap_or_else(|| Values::unknown(name)),
            };
            scope.insert(name, values);
            position += 1;
        }
        let rest = arguments.positional.iter().skip(position.saturating_sub(parameters.kwonlyargs.len())).cloned();
        let rest = Values::list(rest.chain(arguments.is_open.then(|| Values::unknown("arguments"))));
        scope.extend(parameters.vararg.iter().map(|all| (all.name.as_str(), rest.clone())));
        scope.extend(parameters.kwarg.iter().map(|all| (all.name.as_str(), Values::dict(arguments.pairs()))));

        let line = self.line;
        self.frames.push(Frame { function: Some(function), scope, ..Frame::default() });
        self.block(&function.body);
        self.line = line;
        self.frames.pop().unwrap_or_default().returned
    }

    /// A function may be called from another module or as a callback. The last comes first: it tends to call the others.
    pub fn run_unfollowed_functions(&mut self) {
        let mut done = Vec::new();
        while let Some(index) =
            (0..self.functions.len()).rfind(|index| self.functions[*index].1 != Some(true) && !done.contains(index))
        {
            done.push(index);
            self.enter(self.functions[index].0, &Arguments { is_open: true, ..Arguments::default() });
        }
    }
}
