//! A JavaScript or JSX module: its literals, which are read without running it, and a script that can be run.

mod engine;
mod literals;
mod script;
#[cfg(test)]
mod tests;

use itertools::Itertools;
use oxc_allocator::Allocator;
use oxc_ast::ast::{ArrayExpression, Expression, Program, StringLiteral, TemplateLiteral};
use oxc_ast_visit::{Visit, walk};
use oxc_parser::Parser;
use oxc_span::{SourceType, Span};

pub use engine::run;

use super::text::line_at;
use super::yaml::Node;
use super::{Location, Problem};

/// A placeholder for what is known only at run time: a whole value, or a part of a template string.
pub const COMPUTED: &str = "${computed}";

#[derive(Debug, Default)]
pub struct Module {
    /// What is declared as the module loads. An object into which something unknown is spread has the key [`COMPUTED`].
    pub bindings: Vec<(String, Node)>,
    /// Every string with its line. The words of an array such as `["--tp", "8"]` are joined by spaces.
    pub strings: Vec<(String, u32)>,
    /// The line of the first statement that runs as the module loads, and so may change what was declared.
    pub first_effect: Option<u32>,
    /// The body of a function that returns the exports. `script.rs` says what it needs.
    pub script: String,
}

pub fn parse(path: &str, text: &str) -> Result<Module, Problem> {
    let allocator = Allocator::default();
    let parsed = Parser::new(&allocator, text, SourceType::jsx()).parse();
    if let Some(error) = parsed.diagnostics.first() {
        let offset = error.labels.first().map_or(0, |label| label.offset() as usize);
        return Err(Problem::new(Location::new(path, line_at(text, offset)), format!("not valid JavaScript: {error}")));
    }
    let line_ends = text.match_indices('\n').map(|(offset, _)| offset).collect();
    Ok(ModuleVisitor { line_ends, module: Module::default() }.read(&parsed.program))
}

impl Module {
    pub fn binding(&self, name: &str) -> Option<&Node> {
        self.bindings.iter().find(|(bound, _)| bound == name).map(|(_, node)| node)
    }
}

/// Whether any part of a value is computed.
pub fn is_computed(node: &Node) -> bool {
    node.as_str().is_some_and(|text| text.contains(COMPUTED))
        || node.items().iter().chain(node.entries().map(|(_, value)| value)).any(is_computed)
}

struct ModuleVisitor {
    line_ends: Vec<usize>,
    module: Module,
}

impl ModuleVisitor {
    fn read(mut self, program: &Program) -> Module {
        self.load(&program.body);
        self.visit_program(program);
        Module { script: script::of_module(program, &|span| self.line(span)), ..self.module }
    }

    fn line(&self, span: Span) -> u32 {
        1 + self.line_ends.partition_point(|end| *end < span.start as usize) as u32
    }
}

fn template_text(template: &TemplateLiteral) -> String {
    template.quasis.iter().map(|part| part.value.cooked.as_ref().unwrap_or(&part.value.raw).as_str()).join(COMPUTED)
}

impl<'a> Visit<'a> for ModuleVisitor {
    fn visit_array_expression(&mut self, array: &ArrayExpression<'a>) {
        let words = array.elements.iter().map(|item| match item.as_expression() {
            Some(Expression::StringLiteral(string)) if !string.value.contains([' ', '=']) => {
                Some(string.value.as_str())
            }
            _ => None,
        });
        match words.collect::<Option<Vec<_>>>() {
            Some(words) => self.module.strings.push((words.join(" "), self.line(array.span))),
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
