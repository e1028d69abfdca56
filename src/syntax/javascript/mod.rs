//! The literals of a JavaScript or JSX module, and the shapes of its simplest functions. Nothing is ever run.

mod functions;
mod literals;
#[cfg(test)]
mod tests;

use itertools::Itertools;
use oxc_allocator::Allocator;
use oxc_ast::ast::{ArrayExpression, Expression, StringLiteral, TemplateLiteral, VariableDeclarator};
use oxc_ast_visit::{Visit, walk};
use oxc_parser::Parser;
use oxc_span::{GetSpan, SourceType, Span};

pub use functions::{Function, Test};

use super::text::line_at;
use super::yaml::Node;
use super::{Location, Problem};

/// A placeholder for what is known only at run time: a whole value, or a part of a template string.
pub const COMPUTED: &str = "${computed}";

#[derive(Debug, Default)]
pub struct Module {
    /// What is declared as the module loads, then the objects and arrays given to a variable at any other depth.
    /// An object into which something unknown is spread has the key [`COMPUTED`].
    pub bindings: Vec<(String, Node)>,
    /// Every string with its line. The strings of an array are joined by spaces.
    pub strings: Vec<(String, u32)>,
    /// The line of the first statement that runs as the module loads, and so may change what was declared.
    pub first_effect: Option<u32>,
    functions: Vec<Function>,
}

pub fn parse(path: &str, text: &str) -> Result<Module, Problem> {
    let allocator = Allocator::default();
    let parsed = Parser::new(&allocator, text, SourceType::jsx()).parse();
    if let Some(error) = parsed.diagnostics.first() {
        let offset = error.labels.first().map_or(0, |label| label.offset() as usize);
        return Err(Problem::new(Location::new(path, line_at(text, offset)), format!("not valid JavaScript: {error}")));
    }
    let line_ends = text.match_indices('\n').map(|(offset, _)| offset).collect();
    let mut visitor = ModuleVisitor { line_ends, ..ModuleVisitor::default() };
    visitor.load(&parsed.program.body);
    visitor.module.bindings = std::mem::take(&mut visitor.constants);
    visitor.visit_program(&parsed.program);
    Ok(visitor.module)
}

impl Module {
    pub fn binding(&self, name: &str) -> Option<&Node> {
        self.bindings.iter().find(|(bound, _)| bound == name).map(|(_, node)| node)
    }

    /// The shape of a computed value, if it is a function that has one. Its text ends in the function's number.
    pub fn function(&self, node: &Node) -> Option<&Function> {
        self.functions.get(node.as_str()?.strip_prefix(COMPUTED)?.strip_prefix('\0')?.parse::<usize>().ok()?)
    }
}

/// Whether any part of a value is computed.
pub fn is_computed(node: &Node) -> bool {
    node.as_str().is_some_and(|text| text.contains(COMPUTED))
        || node.items().iter().chain(node.entries().map(|(_, value)| value)).any(is_computed)
}

#[derive(Default)]
struct ModuleVisitor {
    line_ends: Vec<usize>,
    module: Module,
    /// The names in scope while the module loads, the innermost last.
    constants: Vec<(String, Node)>,
}

impl ModuleVisitor {
    fn line(&self, span: Span) -> u32 {
        1 + self.line_ends.partition_point(|end| *end < span.start as usize) as u32
    }
}

fn template_text(template: &TemplateLiteral) -> String {
    template.quasis.iter().map(|part| part.value.cooked.as_ref().unwrap_or(&part.value.raw).as_str()).join(COMPUTED)
}

impl<'a> Visit<'a> for ModuleVisitor {
    fn visit_variable_declarator(&mut self, declarator: &VariableDeclarator<'a>) {
        if let Some(name) = declarator.id.get_identifier_name()
            && let Some(value @ (Expression::ObjectExpression(_) | Expression::ArrayExpression(_))) = &declarator.init
            && self.module.binding(&name).is_none_or(|loaded| loaded.line != self.line(value.span()))
        {
            let value = self.literal(value);
            self.module.bindings.push((name.to_string(), value));
        }
        walk::walk_variable_declarator(self, declarator);
    }

    fn visit_array_expression(&mut self, array: &ArrayExpression<'a>) {
        let strings = array.elements.iter().map(|item| match item.as_expression() {
            Some(Expression::StringLiteral(string)) => Some(string.value.as_str()),
            _ => None,
        });
        match strings.collect::<Option<Vec<_>>>() {
            Some(strings) => self.module.strings.push((strings.join(" "), self.line(array.span))),
            None => walk::walk_array_expression(self, array),
        }
    }

    fn visit_string_literal(&mut self, string: &StringLiteral<'a>) {
        self.module.strings.push((string.value.to_string(), self.line(string.span)));
    }

    fn visit_template_literal(&mut self, template: &TemplateLiteral<'a>) {
        self.module.strings.push((template_text(template), self.line(template.span)));
        walk::walk_template_literal(self, template);
    }
}
