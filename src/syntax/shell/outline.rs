//! Which parts of a script an edit changes.

use std::collections::{BTreeMap, BTreeSet};

use brush_parser::ast::{Command, CompoundListItem};

use super::files::source_text;
use super::parse;
use crate::syntax::text::has_word;

#[derive(Debug, Default, PartialEq)]
pub struct Edited {
    /// Whether sourcing the script does something else now, apart from defining functions.
    pub top_level: bool,
    /// The functions that are added, removed or changed, and those that call them.
    pub functions: BTreeSet<String>,
}

/// A script without its comments and layout.
#[derive(Default)]
pub struct Outline {
    top_level: String,
    functions: BTreeMap<String, String>,
}

/// `None` unless both versions parse.
pub fn edited(before: &str, after: &str) -> Option<Edited> {
    let (old, new) = (Outline::of(before)?, Outline::of(after)?);
    let names = old.functions.keys().chain(new.functions.keys());
    let edited = new.with_callers(names.filter(|name| old.functions.get(*name) != new.functions.get(*name)).collect());
    Some(Edited { top_level: edited.top_level || old.top_level != new.top_level, ..edited })
}

impl Outline {
    /// The parts that a change to something outside the script would reach, given the code that `uses` that thing.
    pub fn using(&self, uses: impl Fn(&str) -> bool) -> Edited {
        let users = self.functions.iter().filter(|(_, body)| uses(body)).map(|(name, _)| name);
        let reached = self.with_callers(users.collect());
        Edited { top_level: reached.top_level || uses(&self.top_level), ..reached }
    }

    fn with_callers<'a>(&'a self, mut pending: Vec<&'a String>) -> Edited {
        let mut functions = BTreeSet::new();
        while let Some(name) = pending.pop() {
            if functions.insert(name.clone()) {
                pending
                    .extend(self.functions.iter().filter(|(_, body)| has_word(body, name)).map(|(caller, _)| caller));
            }
        }
        Edited { top_level: functions.iter().any(|name| has_word(&self.top_level, name)), functions }
    }

    /// `None` unless it parses.
    pub fn of(text: &str) -> Option<Self> {
        let script = parse::script(&source_text(text.into())).ok()?;
        let mut outline = Self::default();
        for item in script.program.complete_commands.iter().flat_map(|list| &list.0) {
            let CompoundListItem(commands, separator) = item;
            let part = match &commands.first.seq[..] {
                [Command::Function(function)] if commands.additional.is_empty() => {
                    outline.functions.entry(function.fname.value.clone()).or_default()
                }
                _ => &mut outline.top_level,
            };
            part.push_str(&format!("{commands}{separator}\n"));
        }
        Some(outline)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIBRARY: &str = "A=1\ninner() { cat <<E\none\nE\n}\nouter() { inner; }\nother() { inner_most; }\n";

    #[test]
    fn an_edit_reaches_the_functions_that_call_it() {
        let found = edited(LIBRARY, &LIBRARY.replace("one", "two")).unwrap();
        assert_eq!((found.top_level, Vec::from_iter(found.functions)), (false, vec!["inner".into(), "outer".into()]));
        assert!(edited(LIBRARY, &LIBRARY.replace("A=1", "A=2")).unwrap().top_level);
        assert_eq!(edited(LIBRARY, &format!("# A note\n\n{LIBRARY}")), Some(Edited::default()));
    }
}
