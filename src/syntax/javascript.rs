//! The literals of a JavaScript or JSX module. Nothing is ever run.

use itertools::Itertools;
use oxc_allocator::Allocator;
use oxc_ast::ast::{
    ArrayExpression, Expression, ObjectPropertyKind, StringLiteral, TemplateLiteral, VariableDeclarator,
};
use oxc_ast_visit::{Visit, walk};
use oxc_parser::Parser;
use oxc_span::{GetSpan, SourceType, Span};

use super::text::line_at;
use super::yaml::{Data, Node};
use super::{Location, Problem};

/// Stands for whatever only running the code would tell: a whole value, or a part of a template string.
pub const COMPUTED: &str = "${computed}";

#[derive(Debug, Default)]
pub struct Module {
    /// The objects and arrays given to a variable, at any depth. A spread into an object has the key [`COMPUTED`].
    pub bindings: Vec<(String, Node)>,
    /// Every string with its line. The strings of an array are joined by spaces.
    pub strings: Vec<(String, u32)>,
}

pub fn parse(path: &str, text: &str) -> Result<Module, Problem> {
    let allocator = Allocator::default();
    let parsed = Parser::new(&allocator, text, SourceType::jsx()).parse();
    if let Some(error) = parsed.diagnostics.first() {
        let offset = error.labels.first().map_or(0, |label| label.offset() as usize);
        return Err(Problem::new(Location::new(path, line_at(text, offset)), format!("not valid JavaScript: {error}")));
    }
    let mut reader =
        Reader { line_ends: text.match_indices('\n').map(|(offset, _)| offset).collect(), module: Module::default() };
    reader.visit_program(&parsed.program);
    Ok(reader.module)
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

struct Reader {
    line_ends: Vec<usize>,
    module: Module,
}

impl Reader {
    fn line(&self, span: Span) -> u32 {
        1 + self.line_ends.partition_point(|end| *end < span.start as usize) as u32
    }

    fn computed(&self, span: Span) -> Node {
        Node::new(Data::Text(COMPUTED.to_owned()), self.line(span))
    }

    fn literal(&self, expression: &Expression) -> Node {
        let data = match expression.without_parentheses() {
            Expression::NullLiteral(_) => Data::Null,
            Expression::BooleanLiteral(boolean) => Data::Bool(boolean.value),
            Expression::NumericLiteral(number) if number.value.fract() == 0.0 => Data::Int(number.value as i64),
            Expression::NumericLiteral(number) => Data::Float(number.value),
            Expression::StringLiteral(string) => Data::Text(string.value.to_string()),
            Expression::TemplateLiteral(template) => Data::Text(template_text(template)),
            Expression::ArrayExpression(array) => Data::List(self.items(array)),
            Expression::ObjectExpression(object) => {
                Data::Map(object.properties.iter().map(|property| self.property(property)).collect())
            }
            other => return self.computed(other.span()),
        };
        Node::new(data, self.line(expression.span()))
    }

    fn items(&self, array: &ArrayExpression) -> Vec<Node> {
        let items = array.elements.iter();
        items
            .map(|item| item.as_expression().map_or_else(|| self.computed(item.span()), |it| self.literal(it)))
            .collect()
    }

    fn property(&self, property: &ObjectPropertyKind) -> (String, Node) {
        if let ObjectPropertyKind::ObjectProperty(pair) = property
            && let Some(key) = pair.key.static_name()
        {
            return (key.into_owned(), self.literal(&pair.value));
        }
        (COMPUTED.to_owned(), self.computed(property.span()))
    }
}

fn template_text(template: &TemplateLiteral) -> String {
    template.quasis.iter().map(|part| part.value.cooked.as_ref().unwrap_or(&part.value.raw).as_str()).join(COMPUTED)
}

impl<'a> Visit<'a> for Reader {
    fn visit_variable_declarator(&mut self, declarator: &VariableDeclarator<'a>) {
        if let Some(name) = declarator.id.get_identifier_name()
            && let Some(value @ (Expression::ObjectExpression(_) | Expression::ArrayExpression(_))) = &declarator.init
        {
            self.module.bindings.push((name.to_string(), self.literal(value)));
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn literals_are_read_and_the_rest_is_marked() {
        let text = "// 注释\nexport const c = {\n  n: 8, 'x': [0.5, `a${b}`, ...more],\n  f(s) { return <p/> },\n};";
        let module = parse("a.jsx", text).unwrap();
        let config = module.binding("c").unwrap();
        assert_eq!(config.to_json(), json!({"n": 8, "x": [0.5, "a${computed}", COMPUTED], "f": COMPUTED}));
        assert_eq!(config.get("f").unwrap().line, 4);
        assert!(is_computed(config) && !is_computed(config.get("n").unwrap()));
    }

    #[test]
    fn strings_are_found_inside_functions() {
        let module =
            parse("a.jsx", "const f = (s) => {\n  if (s) return ['--a', 'b'];\n  return `--c ${s}`;\n};").unwrap();
        assert_eq!(module.strings, [("--a b".to_owned(), 2), ("--c ${computed}".to_owned(), 3)]);
    }

    #[test]
    fn a_syntax_error_names_its_line() {
        assert_eq!(parse("a.jsx", "const a = 1;\nconst = 2;").unwrap_err().at.line, 2);
    }
}
