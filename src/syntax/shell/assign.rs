//! Assignments, and `export`, `local` and `declare`.

use std::rc::Rc;

use brush_parser::ast::{self, AssignmentName, AssignmentValue, CommandPrefixOrSuffixItem as Part};
use compact_str::CompactString;

use super::choice::Choice;
use super::fields::Purpose;
use super::interpreter::{Attempt, Interpreter};
use super::state::{Array, Item, Subscript};
use super::store::Space;
use super::text::{Content, Text};
use super::variables::is_name;

pub const DECLARATIONS: [&str; 5] = ["export", "local", "declare", "typeset", "readonly"];

/// An assignment whose value is expanded.
pub struct Assigned {
    pub name: CompactString,
    index: Option<String>,
    append: bool,
    value: Option<Given>,
}

enum Given {
    Text(Text),
    /// Each element with the source of its subscript.
    Array(Vec<(Option<String>, Text)>),
}

impl Assigned {
    /// From `name` or `name=value`.
    pub fn of_word(word: &Text) -> Option<Self> {
        let (name, value) = match word.as_str().split_once('=') {
            Some((name, _)) => (name, Some(Given::Text(word.tail(name.len() + 1)))),
            None => (word.as_str(), None),
        };
        is_name(name).then(|| Self { name: name.into(), index: None, append: false, value })
    }
}

impl Interpreter<'_> {
    pub fn expand_assignment(&mut self, assignment: &ast::Assignment) -> Attempt<Assigned> {
        let (name, index) = match &assignment.name {
            AssignmentName::VariableName(name) => (name.into(), None),
            AssignmentName::ArrayElementName(name, index) => (name.into(), Some(index.clone())),
        };
        let code = self.code.clone();
        let at = code.origin.locate(&assignment.loc.start);
        let value = match &assignment.value {
            AssignmentValue::Scalar(word) => Given::Text(self.expand_text(Purpose::Whole, &word.value, at)?),
            AssignmentValue::Array(elements) => {
                let mut spans = code.script.element_spans(assignment).iter();
                let mut expanded = Vec::new();
                for (subscript, word) in elements {
                    let at = spans.next().map_or_else(|| at, |span| code.origin.locate(&span.start));
                    let mut words = Vec::new();
                    match subscript {
                        Some(_) => words.push(self.expand_text(Purpose::Whole, &word.value, at)?),
                        None => self.expand_words(&word.value, at, &mut words)?,
                    }
                    expanded
                        .extend(words.into_iter().map(|text| (subscript.as_ref().map(|key| key.value.clone()), text)));
                }
                Given::Array(expanded)
            }
        };
        Ok(Assigned { name, index, append: assignment.append, value: Some(value) })
    }

    pub fn assign(&mut self, assigned: Assigned) -> Attempt<()> {
        let Assigned { name, index, append, value } = assigned;
        // A plain assignment need not know which value it replaces.
        let old = match append || index.is_some() {
            true => self.variable(&name)?,
            false => self.state.names.get(Space::Variable, &name).any(&self.state.path).clone(),
        };
        match value {
            None => {}
            Some(Given::Array(elements)) => return self.assign_array(&name, &old, append, elements),
            Some(Given::Text(text)) if !append && index.is_none() && !matches!(old, Item::Array(_)) => {
                self.set_text(&name, text);
            }
            Some(Given::Text(mut text)) => {
                let array = old.to_array();
                let subscript =
                    index.as_deref().map_or(Ok(Some(Subscript::Index(0))), |index| self.subscript(&array, index))?;
                if append {
                    let head = match subscript.as_ref().and_then(|subscript| array.entries.get(subscript)) {
                        Some(head) => Text::clone(head),
                        None if old == Item::Unknown => self.segments.text(&format!("${{{name}}}"), Content::Any),
                        None => Text::default(),
                    };
                    text = Text::join([&head, &text], "", self.at);
                    self.spend_bytes(text.as_str().len());
                }
                match old {
                    Item::Array(_) => self.set_element(&name, subscript, text)?,
                    _ if index.is_some() => self.set_element(&name, subscript, text)?,
                    _ => self.set_text(&name, text),
                }
            }
        }
        Ok(())
    }

    fn assign_array(
        &mut self,
        name: &str,
        old: &Item,
        append: bool,
        elements: Vec<(Option<String>, Text)>,
    ) -> Attempt<()> {
        let mut array = match old {
            Item::Unknown if append => {
                Item::text(self.segments.text(&format!("${{{name}[@]}}"), Content::Any)).to_array()
            }
            _ if append => old.to_array(),
            _ => Rc::new(Array { associative: old.to_array().associative, ..Array::default() }),
        };
        for (source, text) in elements {
            let next = Ok(Some(Subscript::Index(array.next_index())));
            let Some(subscript) = source.map_or(next, |source| self.subscript(&array, &source))? else {
                self.set_variable(name, Item::Unknown);
                return Ok(());
            };
            Rc::make_mut(&mut array).entries.insert(subscript, Rc::new(text));
        }
        self.set_array(name, Rc::unwrap_or_clone(array));
        Ok(())
    }

    /// As in bash, every value is expanded before any is assigned.
    pub fn run_declaration(&mut self, command: &str, parts: &[Part]) -> Attempt<()> {
        let (mut flags, mut all, mut shown) = (String::new(), Vec::new(), vec![Text::new("export", self.at)]);
        let exports = |flags: &str| command == "export" || flags.contains('x');
        for part in parts {
            match part {
                Part::AssignmentWord(assignment, word) => {
                    let assigned = self.expand_assignment(assignment)?;
                    if let Some(Given::Text(text)) = assigned.value.as_ref().filter(|_| exports(&flags)) {
                        shown.push(Text::new([&assigned.name, text.as_str()].join("="), self.place_of(word)));
                    }
                    all.push(assigned);
                }
                Part::Word(word) => {
                    let mut words = Vec::new();
                    self.expand_into(word, &mut words)?;
                    flags.extend(words.iter().filter_map(|word| word.as_str().strip_prefix('-')));
                    all.extend(words.iter().filter_map(Assigned::of_word));
                    shown.extend(words);
                }
                Part::IoRedirect(_) | Part::ProcessSubstitution(..) => {}
            }
        }
        if flags.contains(['f', 'F', 'p']) {
            self.set_unknown_status();
            return Ok(());
        }
        all.into_iter().try_for_each(|assigned| self.declare(command, &flags, assigned))?;
        if exports(&flags) {
            self.record(self.shell_step(&shown));
        }
        self.set_status(0);
        Ok(())
    }

    fn declare(&mut self, command: &str, flags: &str, assigned: Assigned) -> Attempt<()> {
        let name = assigned.name.clone();
        if !matches!(command, "export" | "readonly") && !flags.contains('g') {
            self.make_local(&name);
        }
        if flags.contains('A') && !self.variable(&name)?.to_array().associative {
            self.set_array(&name, Array { associative: true, ..Array::default() });
        }
        match &assigned.value {
            Some(Given::Text(target)) if command != "export" && flags.contains('n') => {
                self.state.names.set(Space::Variable, &name, Choice::Is(Item::Reference(target.as_str().into())));
            }
            Some(Given::Text(expression)) if flags.contains('i') => {
                let number = self.arithmetic_text(expression.as_str(), self.at)?;
                self.set_text(&name, number);
            }
            _ => self.assign(assigned)?,
        }
        if command == "export" || flags.contains('x') {
            self.export(&name, !flags.contains('n'));
        }
        Ok(())
    }

    fn make_local(&mut self, name: &str) {
        let hidden = self.hide(name);
        let Some(call) = self.calls.iter_mut().rev().find(|call| call.function.is_some()) else { return };
        if !call.hidden.iter().any(|(_, hides, _)| hides == name) {
            call.hidden.extend(hidden);
        }
        self.state.names.set(Space::Variable, name, Choice::Is(Item::Unset));
    }
}
