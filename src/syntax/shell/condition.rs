//! `test`, `[[ ]]` and the patterns of `case`. Each gives an exit status, which may hang on a decision.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use brush_parser::ast::{self, BinaryPredicate as Binary, ExtendedTestExpr, TestExpr, UnaryPredicate as Unary};
use regex::{Regex, RegexBuilder};

use super::choice::Choice;
use super::fields::Purpose;
use super::glob::{self, Glob};
use super::interpreter::{Attempt, Interpreter};
use super::limits;
use super::state::Item;
use super::text::{Text, has_unknown_segment};

const CACHED_REGEXES: usize = 256;
const MAX_TEST_WORDS: usize = 64;

thread_local! {
    static REGEXES: RefCell<BTreeMap<String, Option<Rc<Regex>>>> = const { RefCell::new(BTreeMap::new()) };
}

/// Shared, because a copy of a regex would build its search tables again.
pub fn regex(pattern: &str) -> Option<Rc<Regex>> {
    REGEXES.with_borrow_mut(|compiled| {
        if compiled.len() > CACHED_REGEXES {
            compiled.clear();
        }
        let compile = || RegexBuilder::new(pattern).size_limit(limits::TEXT_BYTES).build().ok().map(Rc::new);
        compiled.entry(pattern.to_owned()).or_insert_with(compile).clone().filter(|_| !has_unknown_segment(pattern))
    })
}

fn status(success: bool) -> Choice {
    Choice::Is(Item::Status(Some((!success).into())))
}

impl Interpreter<'_> {
    pub fn run_extended_test(&mut self, test: &ExtendedTestExpr) {
        self.each_case(&|interpreter| interpreter.extended(test).map(|status| interpreter.state.status = status));
    }

    /// `test` and `[`.
    pub fn run_test(&mut self, arguments: &[Text]) -> Attempt<()> {
        let mut words: Vec<&str> = arguments.iter().map(Text::as_str).collect();
        words.pop_if(|last| *last == "]");
        let parsed = (words.len() <= MAX_TEST_WORDS).then(|| brush_parser::test_command::parse(&words).ok());
        self.state.status = match parsed.flatten() {
            Some(test) => self.plain(&test)?,
            None if words.iter().any(|word| has_unknown_segment(word)) || words.len() > 3 => self.ask(None, &words),
            None => status(false),
        };
        Ok(())
    }

    pub fn test_patterns(&mut self, subject: &Choice, patterns: &[ast::Word]) -> Attempt<()> {
        let Item::Text(subject) = self.read(subject)? else {
            self.set_unknown_status();
            return Ok(());
        };
        let mut any = status(false);
        for pattern in patterns {
            any = self.either(true, any, |interpreter| {
                let pattern = interpreter.expand_text(Purpose::Glob, &pattern.value, interpreter.at)?;
                Ok(interpreter.matches(subject.as_str(), pattern.as_str()))
            })?;
        }
        self.state.status = any;
        Ok(())
    }

    fn extended(&mut self, test: &ExtendedTestExpr) -> Attempt<Choice> {
        match test {
            ExtendedTestExpr::And(left, right) | ExtendedTestExpr::Or(left, right) => {
                let left = self.extended(left)?;
                self.either(matches!(test, ExtendedTestExpr::Or(..)), left, |interpreter| interpreter.extended(right))
            }
            ExtendedTestExpr::Not(inner) => self.extended(inner).map(|inner| self.negation(&inner)),
            ExtendedTestExpr::Parenthesized(inner) => self.extended(inner),
            ExtendedTestExpr::UnaryTest(predicate, word) => {
                let operand = self.expand_whole(word)?;
                self.unary(predicate, operand.as_str())
            }
            ExtendedTestExpr::BinaryTest(predicate, left, right) => {
                let purpose = match predicate {
                    Binary::StringExactlyMatchesPattern | Binary::StringDoesNotExactlyMatchPattern => Purpose::Glob,
                    Binary::StringMatchesRegex | Binary::StringContainsSubstring => Purpose::Regex,
                    _ => Purpose::Whole,
                };
                let left = self.expand_whole(left)?;
                let right = self.expand_text(purpose, &right.value, self.at)?;
                self.binary(predicate, left.as_str(), right.as_str())
            }
        }
    }

    fn plain(&mut self, test: &TestExpr) -> Attempt<Choice> {
        match test {
            TestExpr::False => Ok(status(false)),
            TestExpr::Literal(text) => Ok(self.filled(text)),
            TestExpr::And(left, right) | TestExpr::Or(left, right) => {
                let left = self.plain(left)?;
                self.either(matches!(test, TestExpr::Or(..)), left, |interpreter| interpreter.plain(right))
            }
            TestExpr::Not(inner) => self.plain(inner).map(|inner| self.negation(&inner)),
            TestExpr::Parenthesized(inner) => self.plain(inner),
            TestExpr::UnaryTest(predicate, operand) => self.unary(predicate, operand),
            TestExpr::BinaryTest(predicate, left, right) => {
                // Unlike `[[`, `[` refuses what is not a number.
                let is_word = |text: &str| !has_unknown_segment(text) && text.trim().parse::<i64>().is_err();
                if comparison(predicate).is_some() && (is_word(left) || is_word(right)) {
                    return Ok(Choice::Is(Item::Status(Some(2))));
                }
                let literal = if comparison(predicate).is_some() { right.clone() } else { glob::escape(right) };
                self.binary(predicate, left, &literal)
            }
        }
    }

    /// `left || right` if `settling` is true, and `left && right` if not.
    fn either(
        &mut self,
        settling: bool,
        left: Choice,
        right: impl FnOnce(&mut Self) -> Attempt<Choice>,
    ) -> Attempt<Choice> {
        match self.decisions.success(&left, &self.state.path) {
            Ok(success) if success == settling => Ok(status(success)),
            Ok(_) => right(self),
            Err(succeeds) => {
                let settles = if settling { succeeds } else { succeeds.negated() };
                Ok(Choice::when(&[settles].into(), &status(settling), &right(self)?))
            }
        }
    }

    pub fn negation(&mut self, inner: &Choice) -> Choice {
        match self.decisions.success(inner, &self.state.path) {
            Ok(success) => status(!success),
            Err(succeeds) => Choice::status_of(succeeds.negated()),
        }
    }

    fn ask(&mut self, answer: Option<bool>, question: &[&str]) -> Choice {
        answer.map_or_else(|| Choice::status_of(self.decisions.about(question.join("\0"))), status)
    }

    /// Whether `text` is not empty.
    pub fn filled(&mut self, text: &str) -> Choice {
        self.ask(self.segments.is_empty(text).map(|empty| !empty), &["-n", text])
    }

    fn matches(&mut self, text: &str, pattern: &str) -> Choice {
        if pattern.is_empty() {
            let filled = self.filled(text);
            return self.negation(&filled);
        }
        if glob::is_literal(pattern) && !has_unknown_segment(pattern) && !has_unknown_segment(text) {
            return status(text == pattern);
        }
        self.spend(text.len() * pattern.matches('*').count() / limits::BYTES_PER_UNIT);
        self.ask(Glob::new(pattern).matches(text), &["=", text, pattern])
    }

    fn unary(&mut self, predicate: &Unary, operand: &str) -> Attempt<Choice> {
        let known = match predicate {
            Unary::StringHasNonZeroLength => return Ok(self.filled(operand)),
            Unary::StringHasZeroLength => return Ok(self.matches(operand, "")),
            Unary::ShellVariableIsSetAndAssigned => match self.variable(operand)? {
                Item::Text(_) | Item::Array(_) => Some(true),
                Item::Absent | Item::Unset if !self.state.open && !operand.contains('[') => Some(false),
                _ => None,
            },
            _ if operand.is_empty() => Some(false),
            Unary::FileExists | Unary::FileExistsAndIsRegularFile | Unary::FileExistsAndIsReadable => {
                self.is_file(operand)?.then_some(true)
            }
            _ => None,
        };
        // Files come and go, so each look at one is another question.
        Ok(known.map_or_else(|| Choice::status_of(self.decisions.fresh()), status))
    }

    fn binary(&mut self, predicate: &Binary, left: &str, right: &str) -> Attempt<Choice> {
        let known = !has_unknown_segment(left) && !has_unknown_segment(right);
        let answer = match predicate {
            Binary::StringExactlyMatchesPattern | Binary::StringExactlyMatchesString => {
                return Ok(self.matches(left, right));
            }
            Binary::StringDoesNotExactlyMatchPattern | Binary::StringDoesNotExactlyMatchString => {
                let equal = self.matches(left, right);
                return Ok(self.negation(&equal));
            }
            Binary::StringMatchesRegex | Binary::StringContainsSubstring => self.match_regex(left, right),
            Binary::LeftSortsBeforeRight => known.then_some(left < right),
            Binary::LeftSortsAfterRight => known.then_some(left > right),
            _ => match comparison(predicate) {
                Some(holds) => {
                    self.calculate(left)?.zip(self.calculate(right)?).map(|(left, right)| holds(&left, &right))
                }
                None => None,
            },
        };
        Ok(match answer {
            // The operands may name variables that change.
            None if known => Choice::status_of(self.decisions.fresh()),
            None => self.ask(None, &[&predicate.to_string(), left, right]),
            Some(answer) => status(answer),
        })
    }

    fn match_regex(&mut self, text: &str, pattern: &str) -> Option<bool> {
        let regex = regex(pattern).filter(|_| !has_unknown_segment(text));
        let groups = regex.as_ref().map(|regex| regex.captures(text));
        let texts = |groups: &Option<regex::Captures>| {
            let all = groups.iter().flat_map(regex::Captures::iter);
            Item::list(all.map(|group| Text::unplaced(group.map_or("", |group| group.as_str()))))
        };
        self.set_variable("BASH_REMATCH", groups.as_ref().map_or(Item::Unknown, texts));
        groups.map(|groups| groups.is_some())
    }
}

fn comparison(predicate: &Binary) -> Option<fn(&i64, &i64) -> bool> {
    Some(match predicate {
        Binary::ArithmeticEqualTo => i64::eq,
        Binary::ArithmeticNotEqualTo => i64::ne,
        Binary::ArithmeticLessThan => i64::lt,
        Binary::ArithmeticLessThanOrEqualTo => i64::le,
        Binary::ArithmeticGreaterThan => i64::gt,
        Binary::ArithmeticGreaterThanOrEqualTo => i64::ge,
        _ => return None,
    })
}
