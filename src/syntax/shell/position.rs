//! Lines as the evaluator handles them. Every word carries one, so they must cost nothing to copy.

use std::sync::Arc;

use foldhash::fast::RandomState;
use indexmap::IndexSet;

use crate::syntax::Location;

/// A line of one of the [`Paths`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    file: u32,
    pub line: u32,
}

impl Position {
    pub fn with_line(self, line: u32) -> Self {
        Self { line, ..self }
    }

    /// Whether it is in the script that the evaluation started with.
    pub fn is_in_first_file(self) -> bool {
        self.file == 0
    }
}

/// The files of one evaluation.
#[derive(Default)]
pub struct Paths(IndexSet<Arc<str>, RandomState>);

impl Paths {
    pub fn position(&mut self, at: &Location) -> Position {
        let file = self.0.get_index_of(&at.path).unwrap_or_else(|| self.0.insert_full(at.path.clone()).0);
        Position { file: file as u32, line: at.line }
    }

    pub fn path(&self, at: Position) -> &Arc<str> {
        &self.0[at.file as usize]
    }

    pub fn location(&self, at: Position) -> Location {
        Location { path: self.path(at).clone(), line: at.line }
    }
}
