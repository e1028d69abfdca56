//! Methods of strings, paths, lists and dictionaries.

use ruff_python_ast::ExprAttribute;

use super::Kind;
use super::calls::Arguments;
use super::expressions::look_up;
use super::inputs::{OPERAND, argument};
use super::interpreter::Interpreter;
use super::value::{Value, Values, parent};
use crate::syntax::paths::file_name;
use crate::syntax::text::has_unknown;

impl<'a> Interpreter<'a> {
    pub fn call_method(&mut self, method: &'a ExprAttribute, owner: &Values<'a>, given: &Arguments<'a>) -> Values<'a> {
        let (name, place, first) = (method.attr.as_str(), &*method.value, given.get(0, "value"));
        if matches!(name, "append" | "insert") && *owner == Self::imported("sys.path") {
            self.call_library(&format!("sys.path.{name}"), given);
        }
        match name {
            "append" | "add" if owner.is_list() => self.store(place, owner.appended(&Values::list([first]))),
            "insert" if owner.is_list() => self.store(place, owner.appended(&Values::list([given.get(1, "item")]))),
            "extend" if owner.is_list() => self.store(place, owner.appended(&first)),
            "update" => self.set_keys(place, owner, [first.pairs(), given.pairs()].concat()),
            "add_argument" => self.add_argument(given),
            "parse_args" => return Value::Object.into(),
            "parse_known_args" => return Values::list([Value::Object.into(), Values::text(OPERAND)]),
            "get" | "pop" | "setdefault" if !matches!(owner.iter().next(), Some(Value::Name(name)) if !name.contains('.')) =>
            {
                let default = given.find(1, "default").unwrap_or_default();
                if name == "setdefault" {
                    self.set_keys(place, owner, vec![Values::list([first.clone(), default.clone()])]);
                }
                return look_up(owner, &first).or(default);
            }
            _ => return owner.iter().map(|value| self.method_of(value, name, given)).collect(),
        }
        Values::default()
    }

    fn method_of(&mut self, value: &Value<'a>, name: &str, given: &Arguments<'a>) -> Values<'a> {
        let owner = Values::from(value.clone());
        let modelled = match (value, name) {
            (Value::Dict(pairs), "items") => Some(Values::list(pairs.iter().cloned())),
            (Value::Dict(pairs), "values") => Some(Values::list(pairs.iter().map(|pair| pair.item(1)))),
            (Value::Dict(_) | Value::List(_), "keys" | "copy") => Some(owner.clone()),
            (Value::Text(text), _) => self.path_method(text, name, given).or_else(|| text_method(text, name, given)),
            _ => None,
        };
        modelled.unwrap_or_else(|| match (value, self.fields.get(name).cloned()) {
            // An unknown value may be an object of the module's own.
            (Value::Text(_), Some(own)) if own.iter().all(|value| matches!(value, Value::Function(_))) => {
                self.call_values(&own, given)
            }
            (Value::Text(_), _) => self.attribute(&owner, name),
            _ => {
                let method = self.attribute(&owner, name);
                self.call_values(&method, given)
            }
        })
    }

    fn path_method(&mut self, path: &str, name: &str, given: &Arguments<'a>) -> Option<Values<'a>> {
        let (own, first) = (Values::text(path), given.get(0, "path"));
        match name {
            "resolve" | "absolute" | "expanduser" | "as_posix" => return Some(own),
            "joinpath" => return Some(given.positional.iter().fold(own, |path, next| path.join_path(next))),
            "with_name" => return Some(Values::text(parent(path)).join_path(&first)),
            "with_suffix" => {
                let extension = file_name(path).rsplit_once('.').map_or(0, |(_, extension)| extension.len() + 1);
                return Some(Values::text(&path[..path.trim_end_matches('/').len() - extension]).concat(&first));
            }
            "glob" | "rglob" => return Some(Values::list([own.join_path(&first)])),
            "iterdir" => return Some(Values::list([Values::text(format!("{path}/*"))])),
            "open" => self.open(&own, given.find(0, "mode")),
            "unlink" => self.record(Kind::Remove(path.to_owned())),
            "rename" | "replace" | "copy" | "move" if given.positional.len() == 1 && first.pairs().is_empty() => {
                self.copy(&own, &first);
            }
            "extractall" => self.record_each(&given.find(0, "path").unwrap_or(Values::text(".")), Kind::Write),
            "read" | "read_text" | "read_bytes" | "readlines" | "readline" => {}
            _ => return None,
        }
        Some(Values::unknown("contents"))
    }

    /// The parsed arguments are an object, and this declares one of its fields.
    fn add_argument(&mut self, given: &Arguments<'a>) {
        let spellings: Vec<_> = given.positional.iter().flat_map(Values::texts).collect();
        let Some(longest) = spellings.iter().max_by_key(|spelling| spelling.len()) else { return };
        let field = given.keyword("dest").map_or(longest.clone(), |field| field.texts().swap_remove(0));
        let placeholder = |option: &str| if option.starts_with('-') { argument(option) } else { OPERAND.to_owned() };
        let values: Values = spellings.iter().map(|spelling| Values::text(placeholder(spelling))).collect();
        let is_list = given.keyword("nargs").is_some_and(|count| count != Values::text("?"))
            || given.keyword("action") == Some(Values::text("append"));
        let values = if is_list { Values::list([values]) } else { values };
        let default = given.keyword("default").unwrap_or_default();
        self.set_field(&field.trim_start_matches('-').replace('-', "_"), values.or(default));
    }
}

fn text_method<'a>(text: &str, name: &str, given: &Arguments<'a>) -> Option<Values<'a>> {
    let own = Values::text(text);
    Some(match (name, &given.positional[..]) {
        ("strip" | "rstrip" | "lstrip" | "decode" | "encode", _) => own,
        ("split" | "splitlines", []) if text.starts_with("$(") => Values::list([own]),
        ("split", []) => Values::list(text.split_whitespace().map(Values::text)),
        ("replace", [old, new, ..]) if !old.texts().iter().any(|old| old.is_empty()) && text.len() < 1024 => {
            old.combine(new, |old, new| if has_unknown(old) { "${text}".to_owned() } else { text.replace(old, new) })
        }
        ("join", [parts]) => {
            let join =
                |parts: Vec<Values<'a>>| parts.into_iter().reduce(|joined, next| joined.concat(&own).concat(&next));
            parts.sequences().into_iter().filter_map(join).collect()
        }
        ("format", positional) => {
            let numbered = positional.iter().enumerate().map(|(index, values)| (index.to_string(), values.clone()));
            numbered.chain(given.keywords.iter().cloned()).fold(own, |text, (field, values)| {
                text.combine(&values, |text, value| {
                    text.replacen("{}", value, 1).replace(&format!("{{{field}}}"), value)
                })
            })
        }
        _ => return None,
    })
}
