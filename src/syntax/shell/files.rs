//! Paths, the files that the script wrote, and the files of the repository.

use std::sync::Arc;

use super::WORKSPACE;
use super::choice::Choice;
use super::interpreter::{Attempt, Interpreter};
use super::state::Item;
use super::store::Space;
use super::text::{Text, has_unknown_segment, is_unknown_segment, without_segments};
use super::trace::Written;
use crate::syntax::text::without_bom;
use crate::syntax::{Location, paths};

fn normalise(path: &str) -> String {
    paths::normalize(path, has_unknown_segment).0
}

/// Every evaluation loads the same large library, so a clean text is not copied.
pub fn source_text(text: Arc<str>) -> Arc<str> {
    let is_clean = !text.bytes().fold(false, |found, byte| found | (byte == 0) | (byte == b'\r') | (byte >= 0xEF));
    // Bash drops NUL bytes.
    if is_clean { text } else { without_segments(without_bom(&text)).replace('\0', "").replace("\r\n", "\n").into() }
}

impl Interpreter<'_> {
    pub fn directory(&mut self) -> Attempt<String> {
        Ok(match self.variable("PWD")? {
            Item::Text(text) => text.as_str().to_owned(),
            _ => self.segments.of_variable("PWD").as_str().to_owned(),
        })
    }

    /// A path that starts with an unknown segment is taken to be absolute.
    pub fn absolute(&mut self, path: &str) -> Attempt<String> {
        if path.starts_with(|first| first == '/' || is_unknown_segment(first)) {
            return Ok(normalise(path));
        }
        Ok(normalise(&[&self.directory()?, path].join("/")))
    }

    /// Launchers mount the repository in many places, so a path is known by how it ends.
    pub fn in_repository(&mut self, path: &str) -> Attempt<Option<String>> {
        let path = self.absolute(path)?;
        let mounted = path.strip_prefix(WORKSPACE).and_then(|rest| rest.strip_prefix('/'));
        let endings = path.match_indices('/').filter_map(|(slash, _)| path.get(slash + 1..));
        let mut candidates: Vec<String> =
            mounted.into_iter().chain(endings.filter(|ending| ending.contains('/'))).map(String::from).collect();
        if let (Some((_, after_gap)), Some((folder, _))) =
            (path.rsplit_once(is_unknown_segment), self.paths.path(self.at).rsplit_once('/'))
        {
            candidates.push(normalise(&format!("{folder}{after_gap}")));
        }
        Ok(candidates.into_iter().find(|candidate| self.repository.exists(candidate)))
    }

    /// What the script has put at `path`: a text, or a reference to the repository file that it copied.
    pub fn written(&mut self, path: &str) -> Attempt<Item> {
        let path = self.absolute(path)?;
        self.read(self.state.files.get(Space::File, &path))
    }

    pub fn set_file(&mut self, path: &str, item: Item) -> Attempt<()> {
        let path = self.absolute(path)?;
        self.state.files.set(Space::File, &path, Choice::Is(item));
        Ok(())
    }

    pub fn write_file(&mut self, path: &str, text: &Text, append: bool) -> Attempt<()> {
        // Logs are appended to under many conditions, and nothing reads them.
        if path.ends_with(".log") {
            return Ok(());
        }
        let before = match append.then(|| self.written(path)).transpose()? {
            Some(Item::Reference(_)) => self.file_text(path)?.map_or(Item::Unknown, Item::text),
            before => before.unwrap_or(Item::Absent),
        };
        let item = self.appended(&before, text);
        self.set_file(path, item)
    }

    pub fn is_file(&mut self, path: &str) -> Attempt<bool> {
        Ok(matches!(self.file(path)?, Item::Text(_) | Item::Reference(_)))
    }

    /// A text that the script wrote, or a reference to a file of the repository.
    pub fn file(&mut self, path: &str) -> Attempt<Item> {
        Ok(match self.written(path)? {
            Item::Absent => self.in_repository(path)?.map_or(Item::Absent, |found| Item::Reference(found.into())),
            written => written,
        })
    }

    pub fn file_text(&mut self, path: &str) -> Attempt<Option<Text>> {
        Ok(match self.file(path)? {
            Item::Text(text) => Some(Text::clone(&text)),
            Item::Reference(path) => {
                let text = self.repository.read(&path).ok().filter(|text| text.len() <= super::limits::TEXT_BYTES);
                text.map(|text| Text::from_source(&source_text(text), self.paths.position(&Location::new(&*path, 1))))
            }
            _ => None,
        })
    }

    /// The written files that `arguments` name, alone or as `--option=path`.
    pub fn inputs(&mut self, arguments: &[Text]) -> Attempt<Vec<Written>> {
        let mut inputs = Vec::new();
        if self.state.files.is_empty() {
            return Ok(inputs);
        }
        for argument in arguments.iter().map(Text::as_str) {
            let path = argument.strip_prefix('-').map_or(Some(argument), |option| Some(option.split_once('=')?.1));
            let Some(path) = path.filter(|path| path.contains(|c| matches!(c, '.' | '/') || is_unknown_segment(c)))
            else {
                continue;
            };
            if let Item::Text(text) = self.written(path)? {
                let lines = text.lines().map(|line| self.paths.location(line.origin(0).unwrap_or(self.at))).collect();
                inputs.push(Written { path: self.segments.render(path), text: self.word(&text), lines });
            }
        }
        Ok(inputs)
    }
}
