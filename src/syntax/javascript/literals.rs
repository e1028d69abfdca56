//! Literals, with the constants that they name put in their places.

use oxc_ast::ast::{Declaration, Expression, ObjectPropertyKind, Statement, VariableDeclaration};
use oxc_span::{GetSpan, Span};

use super::{COMPUTED, ModuleVisitor, template_text};
use crate::syntax::yaml::{Data, Node};

impl ModuleVisitor {
    pub(super) fn load(&mut self, statements: &[Statement]) {
        for statement in statements {
            match statement {
                Statement::VariableDeclaration(variables) => self.declare(variables),
                Statement::ExportDeclaration(export) => {
                    if let Declaration::VariableDeclaration(variables) = &export.declaration {
                        self.declare(variables);
                    }
                }
                Statement::EmptyStatement(_) => {}
                _ if statement.is_declaration() || statement.is_module_declaration() => {}
                _ => self.module.first_effect = self.module.first_effect.or(Some(self.line(statement.span()))),
            }
        }
    }

    fn declare(&mut self, variables: &VariableDeclaration) {
        for declarator in &variables.declarations {
            let (Some(name), Some(value)) = (declarator.id.get_identifier_name(), &declarator.init) else { continue };
            let value = self.literal(Some(value).filter(|_| variables.kind.is_const()), value.span());
            self.module.bindings.push((name.to_string(), value));
        }
    }

    fn literal(&self, expression: Option<&Expression>, span: Span) -> Node {
        let data = expression.and_then(|expression| self.data(expression.without_parentheses()));
        Node::new(data.unwrap_or_else(|| Data::Text(COMPUTED.to_owned())), self.line(span))
    }

    fn data(&self, expression: &Expression) -> Option<Data> {
        let property = |property: &ObjectPropertyKind| {
            let pair = property.as_property().and_then(|pair| Some((pair.key.static_name()?, &pair.value)));
            let (key, value) = pair.unzip();
            (key.map_or(COMPUTED.to_owned(), String::from), self.literal(value, property.span()))
        };
        Some(match expression {
            Expression::NullLiteral(_) => Data::Null,
            Expression::BooleanLiteral(boolean) => Data::Bool(boolean.value),
            Expression::NumericLiteral(number) if number.value.fract() == 0.0 => Data::Int(number.value as i64),
            Expression::NumericLiteral(number) => Data::Float(number.value),
            Expression::StringLiteral(string) => Data::Text(string.value.to_string()),
            Expression::TemplateLiteral(template) => Data::Text(template_text(template)),
            Expression::ArrayExpression(array) => {
                Data::List(array.elements.iter().map(|item| self.literal(item.as_expression(), item.span())).collect())
            }
            Expression::ObjectExpression(object) => Data::Map(object.properties.iter().map(property).collect()),
            Expression::Identifier(name) => self.module.binding(&name.name)?.data.clone(),
            _ => return None,
        })
    }
}
