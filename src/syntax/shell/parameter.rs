//! `$name` and the many forms of `${name...}`.

use brush_parser::ast::UnexpandedArithmeticExpr;
use brush_parser::word::{
    self, Parameter, ParameterExpr as Expr, ParameterTestType, ParameterTransformOp, SpecialParameter,
};

use super::edit::Edit;
use super::expand::Quoting;
use super::fields::{Fields, Purpose};
use super::glob::Glob;
use super::interpreter::{Attempt, Interpreter};
use super::position::Position;
use super::state::{ARGUMENTS, Item, Subscript};
use super::store::Space;
use super::text::{Content, Text, is_unknown_segment};
use super::variables::is_name;

/// Where and how a parameter is used.
pub struct Use<'u> {
    pub own_source: &'u str,
    pub quoting: Quoting,
    /// Whether a `/` follows. Nobody means an empty folder there, so the image must set it.
    pub starts_path: bool,
    pub at: Position,
}

enum Found {
    /// Not set by the script, but perhaps by code that could not be read.
    Outside(Text),
    Unset,
    One(Text),
    /// `joined` for `*` rather than `@`.
    Many {
        texts: Vec<Text>,
        joined: bool,
    },
}

impl Interpreter<'_> {
    pub fn expand_parameter(&mut self, expression: &Expr, usage: &Use, out: &mut Fields) -> Attempt<()> {
        let found = match expression {
            Expr::Parameter { parameter, indirect } => self.find(parameter, *indirect, usage.starts_path)?,
            Expr::IndicateErrorIfNullOrUnset { parameter, indirect, .. } => self.find(parameter, *indirect, true)?,
            Expr::UseDefaultValues { parameter, indirect, test_type, default_value }
            | Expr::AssignDefaultValues { parameter, indirect, test_type, default_value } => {
                let found = self.find(parameter, *indirect, false)?;
                let default = default_value.as_deref().unwrap_or_default();
                let only_tested = default.is_empty() && matches!(found, Found::Outside(_) | Found::One(_));
                if only_tested || (!matches!(found, Found::Outside(_)) && self.is_given(&found, test_type)?) {
                    found
                } else if let (Expr::AssignDefaultValues { .. }, Parameter::Named(name)) = (expression, parameter) {
                    let mut value = Fields::new(Purpose::Whole);
                    self.expand_operand(default, usage.quoting, usage.at, &mut value)?;
                    let value = value.into_text();
                    self.set_text(name, value.clone());
                    Found::One(value)
                } else {
                    self.push_found(Found::Unset, usage, out)?;
                    return self.expand_operand(default, usage.quoting, usage.at, out);
                }
            }
            Expr::UseAlternativeValue { parameter, indirect, test_type, alternative_value } => {
                let found = self.find(parameter, *indirect, false)?;
                if self.is_given(&found, test_type)? {
                    let alternative = alternative_value.as_deref().unwrap_or_default();
                    return self.expand_operand(alternative, usage.quoting, usage.at, out);
                }
                if matches!(found, Found::Many { .. }) { found } else { Found::Unset }
            }
            Expr::ParameterLength { parameter, indirect } => {
                let length = match self.find(parameter, *indirect, false)? {
                    Found::Unset => Some(0),
                    Found::One(text) | Found::Outside(text) => text.known().map(|text| text.chars().count()),
                    Found::Many { texts, .. } => {
                        texts.iter().all(|text| self.segments.is_empty(text.as_str()).is_some()).then_some(texts.len())
                    }
                };
                Found::One(self.number(length.map(|length| length as i64), usage.own_source))
            }
            Expr::MemberKeys { variable_name, concatenate } => {
                Found::Many { texts: self.subscripts(variable_name)?, joined: *concatenate }
            }
            Expr::VariableNames { prefix, concatenate } => {
                let mut names = self.state.names.names(Space::Variable);
                names.retain(|name| name.starts_with(prefix));
                names.sort();
                Found::Many {
                    texts: names.iter().map(|name| Text::unplaced(name.as_str())).collect(),
                    joined: *concatenate,
                }
            }
            Expr::Substring { parameter, indirect, offset, length } => {
                self.substring(parameter, *indirect, offset, length.as_ref(), usage)?
            }
            _ => self.edited(expression, usage)?,
        };
        self.push_found(found, usage, out)
    }

    fn push_found(&mut self, found: Found, usage: &Use, out: &mut Fields) -> Attempt<()> {
        let text = match found {
            Found::Unset => Text::default(),
            Found::One(text) | Found::Outside(text) => text,
            Found::Many { texts, joined }
                if out.purpose == Purpose::Words && !(joined && usage.quoting == Quoting::Double) =>
            {
                for (index, text) in texts.iter().enumerate() {
                    if index > 0 {
                        out.end_word();
                    }
                    self.push_expansion(text, usage.quoting, usage.at, out)?;
                }
                return Ok(());
            }
            Found::Many { texts, joined } => {
                let separator = if joined { self.separators()?.chars().take(1).collect() } else { " ".to_owned() };
                Text::join(&texts, &separator, usage.at)
            }
        };
        self.push_expansion(&text, usage.quoting, usage.at, out)
    }

    fn is_given(&mut self, found: &Found, test: &ParameterTestType) -> Attempt<bool> {
        let text = match (found, test) {
            (Found::Unset, _) => return Ok(false),
            (Found::One(_), ParameterTestType::Unset) => return Ok(true),
            (Found::Many { texts, .. }, ParameterTestType::Unset) => return Ok(!texts.is_empty()),
            (Found::Many { texts, .. }, _) => &Text::join(texts, " ", self.at),
            (Found::One(text) | Found::Outside(text), _) => text,
        };
        let filled = self.filled(text.as_str());
        Ok(matches!(self.read(&filled)?, Item::Status(Some(0)) | Item::Unknown))
    }

    fn find(&mut self, parameter: &Parameter, indirect: bool, expected: bool) -> Attempt<Found> {
        if indirect {
            let (Found::One(name) | Found::Outside(name)) = self.find(parameter, false, false)? else {
                return Ok(Found::Unset);
            };
            let parse = || word::parse_parameter(name.as_str(), &Default::default());
            let plain = (!name.as_str().is_empty() && is_name(name.as_str()))
                .then(|| Parameter::Named(name.as_str().to_owned()));
            return match plain.map_or_else(parse, Ok) {
                Ok(named) => {
                    self.nested(|interpreter| interpreter.find(&named, false, expected)).unwrap_or(Ok(Found::Unset))
                }
                Err(_) => Ok(Found::One(self.segments.text(&format!("${{!{}}}", name.as_str()), Content::Any))),
            };
        }
        let (name, index) = match parameter {
            Parameter::Positional(number) => {
                return Ok(match self.read(self.state.names.get(Space::Shell, ARGUMENTS))? {
                    Item::Unknown => Found::Outside(self.segments.text(&format!("${{{number}}}"), Content::Any)),
                    Item::Array(all) => all.get(i64::from(*number) - 1).map_or(Found::Unset, Found::One),
                    _ => Found::Unset,
                });
            }
            Parameter::Special(special) => return self.special(special),
            Parameter::Named(name) => (name, None),
            Parameter::NamedWithIndex { name, index } => (name, Some(index)),
            Parameter::NamedWithAllIndices { name, .. } => (name, None),
        };
        let item = self.variable(name)?;
        Ok(match (parameter, &item) {
            (_, Item::Unknown) => Found::One(self.segments.text(&parameter.to_string(), Content::Any)),
            (_, Item::Absent) if self.state.open || expected => Found::Outside(self.segments.of_variable(name)),
            (Parameter::NamedWithAllIndices { concatenate, .. }, _) => {
                Found::Many { texts: item.elements(), joined: *concatenate }
            }
            (Parameter::Named(_), Item::Text(text)) => Found::One(Text::clone(text)),
            (_, Item::Text(_) | Item::Array(_)) => {
                let array = item.to_array();
                match self.subscript(&array, index.map_or("0", String::as_str))? {
                    Some(key) => array.entries.get(&key).map_or(Found::Unset, |text| Found::One(Text::clone(text))),
                    None => Found::One(self.segments.text(&parameter.to_string(), Content::Any)),
                }
            }
            _ => Found::Unset,
        })
    }

    fn special(&mut self, special: &SpecialParameter) -> Attempt<Found> {
        let number = match special {
            SpecialParameter::AllPositionalParameters { concatenate } => {
                return Ok(Found::Many { texts: self.arguments()?, joined: *concatenate });
            }
            SpecialParameter::ShellName => return Ok(Found::One(Text::unplaced(&*self.script_name))),
            SpecialParameter::PositionalParameterCount => {
                match self.read(self.state.names.get(Space::Shell, ARGUMENTS))? {
                    Item::Unknown => None,
                    all => Some(all.to_array().entries.len() as i64),
                }
            }
            SpecialParameter::LastExitStatus => match self.decisions.resolve(&self.state.status, &self.state.path) {
                Ok(Item::Status(code)) => *code,
                _ => None,
            },
            // The same in each use, as temporary files are named after it.
            SpecialParameter::ProcessId => return Ok(Found::One(self.segments.of_variable("$"))),
            SpecialParameter::CurrentOptionFlags | SpecialParameter::LastBackgroundProcessId => None,
        };
        Ok(Found::One(self.number(number, &format!("${special}"))))
    }

    pub fn number(&mut self, number: Option<i64>, label: &str) -> Text {
        number.map_or_else(|| self.segments.text(label, Content::NotEmpty), |number| Text::unplaced(number.to_string()))
    }

    fn subscripts(&mut self, name: &str) -> Attempt<Vec<Text>> {
        let text = |subscript: &Subscript| match subscript {
            Subscript::Index(index) => Text::unplaced(index.to_string()),
            Subscript::Key(key) => Text::unplaced(key),
        };
        Ok(match self.variable(name)? {
            Item::Unknown => vec![self.segments.text(&format!("${{!{name}[@]}}"), Content::Any)],
            item => item.to_array().entries.keys().map(text).collect(),
        })
    }

    fn substring(
        &mut self,
        parameter: &Parameter,
        indirect: bool,
        offset: &UnexpandedArithmeticExpr,
        length: Option<&UnexpandedArithmeticExpr>,
        usage: &Use,
    ) -> Attempt<Found> {
        let found = self.find(parameter, indirect, false)?;
        let offset = self.arithmetic(&offset.value)?;
        let length = length.map_or(Ok(Some(i64::MAX)), |length| self.arithmetic(&length.value))?;
        let range = |size: usize| {
            let (size, offset, length) = (size as i64, offset?, length?);
            let start = if offset < -size {
                size
            } else if offset < 0 {
                size + offset
            } else {
                offset.min(size)
            };
            let end = if length < 0 { size + length } else { start.saturating_add(length).min(size) };
            Some(start as usize..end.max(start) as usize)
        };
        let part = match found {
            Found::Unset => Some(Found::Unset),
            Found::Many { mut texts, joined } => {
                if matches!(parameter, Parameter::Special(_)) {
                    texts.insert(0, Text::unplaced(&*self.script_name));
                }
                range(texts.len()).map(|range| Found::Many { texts: texts.drain(range).collect(), joined })
            }
            Found::One(text) | Found::Outside(text) => {
                let characters: Vec<char> = text.as_str().chars().collect();
                let range = range(characters.len()).filter(|_| !characters.iter().copied().any(is_unknown_segment));
                range
                    .and_then(|range| characters.get(range))
                    .map(|part| Found::One(text.derive(String::from_iter(part))))
            }
        };
        Ok(part.unwrap_or_else(|| Found::One(self.segments.text(usage.own_source, Content::Any))))
    }

    /// The forms that change each value's text.
    fn edited(&mut self, expression: &Expr, usage: &Use) -> Attempt<Found> {
        let mut glob = |pattern: Option<&String>| {
            let text = self.expand_text(Purpose::Glob, pattern.map_or("", String::as_str), usage.at)?;
            Ok(Glob::new(text.as_str()))
        };
        let (parameter, indirect, edit) = match expression {
            Expr::RemoveSmallestPrefixPattern { parameter, indirect, pattern }
            | Expr::RemoveLargestPrefixPattern { parameter, indirect, pattern } => {
                let longest = matches!(expression, Expr::RemoveLargestPrefixPattern { .. });
                (parameter, indirect, Edit::RemovePrefix { glob: glob(pattern.as_ref())?, longest })
            }
            Expr::RemoveSmallestSuffixPattern { parameter, indirect, pattern }
            | Expr::RemoveLargestSuffixPattern { parameter, indirect, pattern } => {
                let longest = matches!(expression, Expr::RemoveLargestSuffixPattern { .. });
                (parameter, indirect, Edit::RemoveSuffix { glob: glob(pattern.as_ref())?, longest })
            }
            Expr::ReplaceSubstring { parameter, indirect, pattern, replacement, match_kind } => {
                let glob = glob(Some(pattern))?;
                let with = self.expand_text(Purpose::Whole, replacement.as_deref().unwrap_or_default(), usage.at)?;
                (parameter, indirect, Edit::Replace { glob, with, kind: match_kind.clone() })
            }
            Expr::UppercaseFirstChar { parameter, indirect, .. } => (parameter, indirect, Edit::Upper(1)),
            Expr::UppercasePattern { parameter, indirect, .. } => (parameter, indirect, Edit::Upper(usize::MAX)),
            Expr::LowercaseFirstChar { parameter, indirect, .. } => (parameter, indirect, Edit::Lower(1)),
            Expr::LowercasePattern { parameter, indirect, .. } => (parameter, indirect, Edit::Lower(usize::MAX)),
            Expr::Transform { parameter, indirect, op: ParameterTransformOp::Quoted } => {
                (parameter, indirect, Edit::Quote)
            }
            _ => return Ok(Found::One(self.segments.text(usage.own_source, Content::Any))),
        };
        let found = self.find(parameter, *indirect, false)?;
        let name = parameter.to_string();
        let operation = usage.own_source.get(name.trim_end_matches('}').len()..).unwrap_or("}");
        let mut apply = |text: &Text| {
            let bytes = text.as_str().len();
            let edited = self.spend(edit.cost(bytes)).then(|| edit.apply(text, usage.at)).flatten();
            edited.unwrap_or_else(|| self.segments.text(&format!("${{{}{operation}", text.as_str()), Content::Any))
        };
        Ok(match found {
            Found::Unset => Found::Unset,
            Found::One(text) | Found::Outside(text) => Found::One(apply(&text)),
            Found::Many { texts, joined } => Found::Many { texts: texts.iter().map(apply).collect(), joined },
        })
    }
}
