//! Literals, with the constants that they name or spread put in their places.

use indexmap::IndexMap;
use oxc_ast::ast::{
    ArrayExpression, ArrayExpressionElement, CallExpression, Declaration, Expression, ObjectExpression,
    ObjectPropertyKind, Statement, VariableDeclaration,
};
use oxc_span::{GetSpan, Span};

use super::{COMPUTED, ModuleVisitor, template_text};
use crate::syntax::yaml::{Data, Node};

impl ModuleVisitor {
    /// Declares the constants of a module or a function body, and gives what it returns.
    pub(super) fn load(&mut self, statements: &[Statement]) -> Option<Node> {
        for statement in statements {
            match statement {
                Statement::VariableDeclaration(variables) => self.declare(variables),
                Statement::ExportDeclaration(export) => {
                    if let Declaration::VariableDeclaration(variables) = &export.declaration {
                        self.declare(variables);
                    }
                }
                Statement::ReturnStatement(returned) => return Some(self.literal(returned.argument.as_ref()?)),
                Statement::EmptyStatement(_) => {}
                _ if statement.is_declaration() || statement.is_module_declaration() => {}
                _ => self.module.first_effect = self.module.first_effect.or(Some(self.line(statement.span()))),
            }
        }
        None
    }

    pub(super) fn declare(&mut self, variables: &VariableDeclaration) {
        for declarator in &variables.declarations {
            let (Some(name), Some(value)) = (declarator.id.get_identifier_name(), &declarator.init) else { continue };
            let value = if variables.kind.is_const() { self.literal(value) } else { self.computed(value.span()) };
            self.constants.push((name.to_string(), value));
        }
    }

    fn computed(&self, span: Span) -> Node {
        Node::new(Data::Text(COMPUTED.to_owned()), self.line(span))
    }

    pub(super) fn constant(&self, name: &str) -> Option<&Node> {
        self.constants.iter().rfind(|(bound, _)| bound == name).map(|(_, value)| value)
    }

    pub(super) fn literal(&mut self, expression: &Expression) -> Node {
        let line = self.line(expression.span());
        let data = self.data(expression.without_parentheses());
        data.map_or_else(|| self.computed(expression.span()), |data| Node::new(data, line))
    }

    fn data(&mut self, expression: &Expression) -> Option<Data> {
        Some(match expression {
            Expression::NullLiteral(_) => Data::Null,
            Expression::BooleanLiteral(boolean) => Data::Bool(boolean.value),
            Expression::NumericLiteral(number) if number.value.fract() == 0.0 => Data::Int(number.value as i64),
            Expression::NumericLiteral(number) => Data::Float(number.value),
            Expression::StringLiteral(string) => Data::Text(string.value.to_string()),
            Expression::TemplateLiteral(template) => Data::Text(template_text(template)),
            Expression::ArrayExpression(array) => Data::List(self.items(array)),
            Expression::ObjectExpression(object) => Data::Map(self.properties(object)),
            Expression::Identifier(name) => self.constant(&name.name)?.data.clone(),
            Expression::CallExpression(call) => self.called_at_once(call)?.data,
            Expression::ArrowFunctionExpression(arrow) => {
                let function = self.shape(arrow)?;
                self.module.functions.push(function);
                Data::Text(format!("{COMPUTED}\0{}", self.module.functions.len() - 1))
            }
            _ => return None,
        })
    }

    /// `(() => { const a = []; return { a }; })()` only gives its constants a scope.
    fn called_at_once(&mut self, call: &CallExpression) -> Option<Node> {
        let Expression::ArrowFunctionExpression(arrow) = call.callee.without_parentheses() else { return None };
        let body = arrow.body.as_function_body().filter(|_| arrow.params.is_empty())?;
        let outer = self.constants.len();
        let returned = self.load(&body.statements);
        self.constants.truncate(outer);
        returned
    }

    fn items(&mut self, array: &ArrayExpression) -> Vec<Node> {
        let mut items = Vec::new();
        for item in &array.elements {
            let spread = match item {
                ArrayExpressionElement::SpreadElement(spread) => Some(self.literal(&spread.argument).data),
                _ => None,
            };
            match (spread, item.as_expression()) {
                (Some(Data::List(more)), _) => items.extend(more),
                (_, Some(item)) => items.push(self.literal(item)),
                _ => items.push(self.computed(item.span())),
            }
        }
        items
    }

    fn properties(&mut self, object: &ObjectExpression) -> IndexMap<String, Node> {
        let mut properties = IndexMap::new();
        for property in &object.properties {
            let known = match property {
                ObjectPropertyKind::ObjectProperty(pair) => {
                    pair.key.static_name().map(|key| IndexMap::from([(key.into_owned(), self.literal(&pair.value))]))
                }
                ObjectPropertyKind::SpreadProperty(spread) => match self.literal(&spread.argument).data {
                    Data::Map(more) => Some(more),
                    _ => None,
                },
            };
            properties.extend(known.unwrap_or_else(|| [(COMPUTED.to_owned(), self.computed(property.span()))].into()));
        }
        properties
    }
}
