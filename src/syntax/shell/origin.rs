//! From a position in parsed code to the line of a file.

use std::rc::Rc;

use brush_parser::SourcePosition;

use super::position::Position;
use super::text::Text;

#[derive(Clone)]
pub enum Origin {
    /// Consecutive lines of a file.
    Lines(Position),
    /// Text that the script put together, and the line that runs it.
    Built(Rc<[Stretch]>, Position),
}

/// Characters of built text that are on one of its lines and came from one place.
pub struct Stretch {
    first_character: usize,
    line: u32,
    from: Position,
}

impl Origin {
    pub fn of_text(text: &Text, at: Position) -> Self {
        let mut stretches: Vec<Stretch> = Vec::new();
        let mut first_character = 0;
        for (line, content) in (1..).zip(text.lines()) {
            for (piece, from) in content.pieces() {
                stretches.push(Stretch { first_character, line, from: from.unwrap_or(at) });
                first_character += piece.chars().count();
            }
        }
        Self::Built(stretches.into(), at)
    }

    pub fn line(&self, line: u32) -> Position {
        match self {
            Self::Lines(first) => first.with_line(first.line + line.saturating_sub(1)),
            Self::Built(all, at) => {
                all.get(all.partition_point(|stretch| stretch.line < line)).map_or(*at, |stretch| stretch.from)
            }
        }
    }

    pub fn locate(&self, position: &SourcePosition) -> Position {
        let Self::Built(all, at) = self else { return self.line(position.line as u32) };
        let after = all.partition_point(|stretch| stretch.first_character <= position.index);
        all.get(after.saturating_sub(1)).map_or(*at, |stretch| stretch.from)
    }
}
