//! Arrow functions that are simple enough to know what they can return.

use oxc_ast::ast::{
    ArrayExpressionElement, ArrowFunctionExpression, BinaryOperator, CallExpression, Expression, LogicalOperator,
    Statement, UnaryOperator,
};

use super::{ModuleVisitor, is_computed};
use crate::syntax::yaml::{Data, Node};

#[derive(Debug)]
pub enum Function {
    /// `(s) => s.a ? ["x"] : ["y", ...(s.b ? ["z"] : [])]`: every item that it can give, and when.
    Lists(Vec<(Node, Test)>),
    /// Any other single result, as a condition.
    Tests(Test),
    /// `(a) => { if (!a.key) return a; ... }` leaves alone whatever lacks the key.
    ChangesOnly(String),
}

/// A condition on the fields of a function's first argument.
#[derive(Clone, Debug)]
pub enum Test {
    Among { field: String, values: Vec<String> },
    Not(Box<Test>),
    All(Vec<Test>),
    Unknown,
}

impl Test {
    pub const ALWAYS: Self = Self::All(Vec::new());

    /// Whether it holds when only one field is known. `None` if that depends on more.
    pub fn holds(&self, known: &str, value: &str) -> Option<bool> {
        match self {
            Self::Among { field, values } => (field == known).then(|| values.iter().any(|listed| listed == value)),
            Self::Not(test) => test.holds(known, value).map(|holds| !holds),
            Self::All(tests) => {
                let results: Vec<_> = tests.iter().map(|test| test.holds(known, value)).collect();
                if results.contains(&Some(false)) { Some(false) } else { (!results.contains(&None)).then_some(true) }
            }
            Self::Unknown => None,
        }
    }

    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    pub fn and(&self, other: Self) -> Self {
        Self::All(vec![self.clone(), other])
    }
}

impl ModuleVisitor {
    pub(super) fn shape(&mut self, arrow: &ArrowFunctionExpression) -> Option<Function> {
        let names = arrow.params.items.iter().map(|parameter| parameter.pattern.get_identifier_name());
        let names: Vec<_> = names.collect::<Option<_>>()?;
        if names.iter().any(|name| self.constant(name).is_some()) {
            return None;
        }
        let subject = names.first().map_or("", |name| name.as_str());
        let Some(body) = arrow.body.as_function_body() else {
            return Some(self.giving(arrow.get_expression()?, subject));
        };
        let (mut statements, outer) = (&body.statements[..], self.constants.len());
        while let [Statement::VariableDeclaration(variables), rest @ ..] = statements {
            self.declare(variables);
            statements = rest;
        }
        let function = match statements {
            [Statement::ReturnStatement(returned)] => returned.argument.as_ref().map(|it| self.giving(it, subject)),
            _ => body.statements.first().and_then(|first| guard(first, subject)).map(Function::ChangesOnly),
        };
        self.constants.truncate(outer);
        function
    }

    fn giving(&mut self, result: &Expression, subject: &str) -> Function {
        let lists = self.lists(result, subject, &Test::ALWAYS);
        lists.map_or_else(|| Function::Tests(self.test(result, subject)), Function::Lists)
    }

    fn lists(&mut self, list: &Expression, subject: &str, when: &Test) -> Option<Vec<(Node, Test)>> {
        let mut items = Vec::new();
        match list.without_parentheses() {
            Expression::ConditionalExpression(choice) => {
                let test = self.test(&choice.test, subject);
                items.extend(self.lists(&choice.consequent, subject, &when.and(test.clone()))?);
                items.extend(self.lists(&choice.alternate, subject, &when.and(test.negated()))?);
            }
            Expression::ArrayExpression(array) => {
                for item in &array.elements {
                    match item {
                        ArrayExpressionElement::SpreadElement(more) => {
                            items.extend(self.lists(&more.argument, subject, when)?);
                        }
                        _ => items.push((self.literal(item.as_expression()?), when.clone())),
                    }
                }
            }
            Expression::CallExpression(call) => {
                let (first, second) = method(call, "concat")?;
                items.extend(self.lists(first, subject, when)?);
                items.extend(self.lists(second, subject, when)?);
            }
            Expression::Identifier(name) => {
                let Data::List(constant) = &self.constant(&name.name)?.data else { return None };
                items.extend(constant.iter().map(|item| (item.clone(), when.clone())));
            }
            Expression::NullLiteral(_) => {}
            _ => return None,
        }
        Some(items)
    }

    fn test(&mut self, test: &Expression, subject: &str) -> Test {
        match test.without_parentheses() {
            Expression::BooleanLiteral(boolean) if boolean.value => Test::ALWAYS,
            Expression::BooleanLiteral(_) => Test::ALWAYS.negated(),
            Expression::UnaryExpression(not) if not.operator == UnaryOperator::LogicalNot => {
                self.test(&not.argument, subject).negated()
            }
            Expression::LogicalExpression(both) => {
                let sides = [self.test(&both.left, subject), self.test(&both.right, subject)];
                match both.operator {
                    LogicalOperator::And => Test::All(sides.into()),
                    LogicalOperator::Or => Test::All(sides.map(Test::negated).into()).negated(),
                    LogicalOperator::Coalesce => Test::Unknown,
                }
            }
            Expression::BinaryExpression(comparison) => {
                let equal = among(&comparison.left, subject, &[self.literal(&comparison.right)]);
                match comparison.operator {
                    BinaryOperator::StrictEquality => equal,
                    BinaryOperator::StrictInequality => equal.negated(),
                    _ => Test::Unknown,
                }
            }
            Expression::CallExpression(call) => {
                let Some((list, member)) = method(call, "includes") else { return Test::Unknown };
                let Data::List(values) = self.literal(list).data else { return Test::Unknown };
                among(member, subject, &values)
            }
            _ => Test::Unknown,
        }
    }
}

fn among(member: &Expression, subject: &str, values: &[Node]) -> Test {
    let values = values.iter().map(|value| value.as_str().filter(|_| !is_computed(value)).map(str::to_owned));
    match (field(member, subject), values.collect()) {
        (Some(field), Some(values)) => Test::Among { field, values },
        _ => Test::Unknown,
    }
}

/// The `name` of `subject.name`.
fn field(member: &Expression, subject: &str) -> Option<String> {
    let Expression::StaticMemberExpression(member) = member else { return None };
    member.object.is_specific_id(subject).then(|| member.property.name.to_string())
}

/// The two sides of `a.name(b)`.
fn method<'e, 'a>(call: &'e CallExpression<'a>, name: &str) -> Option<(&'e Expression<'a>, &'e Expression<'a>)> {
    let (Expression::StaticMemberExpression(member), [argument]) = (&call.callee, &call.arguments[..]) else {
        return None;
    };
    (member.property.name == name).then_some((&member.object, argument.as_expression()?))
}

/// The `key` of `if (!subject.key) return subject;`.
fn guard(statement: &Statement, subject: &str) -> Option<String> {
    let Statement::IfStatement(guard) = statement else { return None };
    let (Expression::UnaryExpression(not), Statement::ReturnStatement(returned)) = (&guard.test, &guard.consequent)
    else {
        return None;
    };
    let leaves_alone = not.operator == UnaryOperator::LogicalNot && returned.argument.as_ref()?.is_specific_id(subject);
    field(&not.argument, subject).filter(|_| leaves_alone)
}
