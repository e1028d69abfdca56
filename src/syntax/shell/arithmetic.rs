//! `$(( ))` and `(( ))`. `None` is a number that static analysis cannot know.

use brush_parser::ast::{
    ArithmeticExpr as Expr, ArithmeticTarget, BinaryOperator, UnaryAssignmentOperator, UnaryOperator,
};

use super::interpreter::{Attempt, Interpreter};
use super::limits;
use super::position::Position;
use super::state::{Item, Subscript};
use super::text::{Text, is_unknown_segment};

/// Stands for an unknown segment, which the parser would not take.
const UNKNOWN: &str = "__unknown";
const MAX_EXPRESSION_BYTES: usize = 1000;

fn parse(text: &str) -> Option<Expr> {
    let nesting = text.matches(['(', '[']).count();
    let affordable = text.len() <= MAX_EXPRESSION_BYTES && nesting <= 2 * limits::COSTLY_NESTING;
    affordable.then(|| {
        brush_parser::arithmetic::parse(text.replace(is_unknown_segment, UNKNOWN).replace('"', "").trim()).ok()
    })?
}

impl Interpreter<'_> {
    pub fn run_arithmetic(&mut self, source: &str) {
        if !source.contains(['$', '`']) && parse(source).is_none() {
            self.report_at(self.at, "not valid shell: `(( ))` holds no arithmetic");
        }
        self.each_case(&|interpreter| {
            match interpreter.arithmetic(source)? {
                Some(number) => interpreter.set_status((number == 0).into()),
                None => interpreter.set_unknown_status(),
            }
            Ok(())
        });
    }

    pub fn arithmetic(&mut self, source: &str) -> Attempt<Option<i64>> {
        let text = self.expand_heredoc(source, self.at)?;
        self.calculate(text.as_str())
    }

    pub fn arithmetic_text(&mut self, source: &str, at: Position) -> Attempt<Text> {
        let text = self.expand_heredoc(source, at)?;
        let number = self.calculate(text.as_str())?;
        Ok(self.number(number, &format!("$(({}))", text.as_str())))
    }

    /// The value of an expression that is already expanded.
    pub fn calculate(&mut self, text: &str) -> Attempt<Option<i64>> {
        if let Some(number) = text.parse().ok().filter(|_| !text.starts_with('0') || text == "0") {
            return Ok(Some(number));
        }
        let Some(expression) = parse(text).filter(|_| self.spend(1)) else { return Ok(None) };
        self.nested(|interpreter| interpreter.value_of(&expression)).unwrap_or(Ok(None))
    }

    fn value_of(&mut self, expression: &Expr) -> Attempt<Option<i64>> {
        Ok(match expression {
            Expr::Literal(number) => Some(*number),
            Expr::Reference(target) => self.fetch(target)?,
            Expr::UnaryOp(operator, operand) => self.value_of(operand)?.map(|number| match operator {
                UnaryOperator::UnaryPlus => number,
                UnaryOperator::UnaryMinus => number.wrapping_neg(),
                UnaryOperator::BitwiseNot => !number,
                UnaryOperator::LogicalNot => (number == 0).into(),
            }),
            Expr::BinaryOp(operator @ (BinaryOperator::LogicalAnd | BinaryOperator::LogicalOr), left, right) => {
                let settling = matches!(operator, BinaryOperator::LogicalOr);
                let left = self.value_of(left)?.map(|number| number != 0);
                let right = if left == Some(settling) { left } else { self.value_of(right)?.map(|number| number != 0) };
                right.filter(|right| *right == settling || left.is_some()).map(i64::from)
            }
            Expr::BinaryOp(operator, left, right) => apply(*operator, self.value_of(left)?, self.value_of(right)?),
            Expr::Conditional(condition, then, otherwise) => match self.value_of(condition)? {
                Some(number) => self.value_of(if number != 0 { then } else { otherwise })?,
                None => None,
            },
            Expr::Assignment(target, value) => {
                let value = self.value_of(value)?;
                self.store(target, value)?
            }
            Expr::BinaryAssignment(operator, target, operand) => {
                let value = apply(*operator, self.fetch(target)?, self.value_of(operand)?);
                self.store(target, value)?
            }
            Expr::UnaryAssignment(operator, target) => {
                use UnaryAssignmentOperator::{PostfixIncrement, PrefixDecrement, PrefixIncrement};
                let old = self.fetch(target)?;
                let step = if matches!(operator, PrefixIncrement | PostfixIncrement) { 1 } else { -1 };
                let new = self.store(target, old.map(|number| number.wrapping_add(step)))?;
                if matches!(operator, PrefixIncrement | PrefixDecrement) { new } else { old }
            }
        })
    }

    fn fetch(&mut self, target: &ArithmeticTarget) -> Attempt<Option<i64>> {
        let (ArithmeticTarget::Variable(name) | ArithmeticTarget::ArrayElement(name, _)) = target;
        let (item, index) = (self.variable(name)?, self.index_of(target)?);
        let unknown = name.contains(UNKNOWN) || item == Item::Unknown || (item == Item::Absent && self.state.open);
        let array = item.to_array();
        match index.filter(|_| !unknown && !array.associative).map(|index| array.get(index)) {
            // A word that names itself would never end.
            Some(Some(text)) if text.as_str() != name => self.calculate(text.as_str()),
            Some(None) => Ok(Some(0)),
            _ => Ok(None),
        }
    }

    fn store(&mut self, target: &ArithmeticTarget, value: Option<i64>) -> Attempt<Option<i64>> {
        let (ArithmeticTarget::Variable(name) | ArithmeticTarget::ArrayElement(name, _)) = target;
        let number = self.number(value, &format!("${{{name}}}"));
        let text = Text::new(number.as_str(), self.at);
        match (target, self.index_of(target)?) {
            (ArithmeticTarget::Variable(_), _) => self.set_text(name, text),
            (_, index) => self.set_element(name, index.map(Subscript::Index), text)?,
        }
        Ok(value)
    }

    fn index_of(&mut self, target: &ArithmeticTarget) -> Attempt<Option<i64>> {
        match target {
            ArithmeticTarget::Variable(_) => Ok(Some(0)),
            ArithmeticTarget::ArrayElement(_, index) => self.value_of(index),
        }
    }
}

fn apply(operator: BinaryOperator, left: Option<i64>, right: Option<i64>) -> Option<i64> {
    let (left, right) = (left?, right?);
    Some(match operator {
        BinaryOperator::Power => left.wrapping_pow(right.try_into().ok()?),
        BinaryOperator::Multiply => left.wrapping_mul(right),
        BinaryOperator::Divide => left.checked_div(right)?,
        BinaryOperator::Modulo => left.checked_rem(right)?,
        BinaryOperator::Comma => right,
        BinaryOperator::Add => left.wrapping_add(right),
        BinaryOperator::Subtract => left.wrapping_sub(right),
        BinaryOperator::ShiftLeft => left.wrapping_shl(right as u32),
        BinaryOperator::ShiftRight => left.wrapping_shr(right as u32),
        BinaryOperator::LessThan => (left < right).into(),
        BinaryOperator::LessThanOrEqualTo => (left <= right).into(),
        BinaryOperator::GreaterThan => (left > right).into(),
        BinaryOperator::GreaterThanOrEqualTo => (left >= right).into(),
        BinaryOperator::Equals => (left == right).into(),
        BinaryOperator::NotEquals => (left != right).into(),
        BinaryOperator::BitwiseAnd => left & right,
        BinaryOperator::BitwiseXor => left ^ right,
        BinaryOperator::BitwiseOr => left | right,
        BinaryOperator::LogicalAnd => (left != 0 && right != 0).into(),
        BinaryOperator::LogicalOr => (left != 0 || right != 0).into(),
    })
}
