//! Repairs brush's tokens before they are parsed, and refuses nesting that would stall its parser.

use std::sync::Arc;

use brush_parser::{SourcePosition, SourceSpan, Token};

use super::limits;
use super::parse::Fault;

const CONTINUATION: &str = "\\\n";

pub fn repair(source: &str, mut tokens: Vec<Token>) -> Result<Vec<Token>, Fault> {
    let characters: Vec<char> = source.chars().collect();
    let mut since_heredoc = usize::MAX;
    for token in &mut tokens {
        since_heredoc = since_heredoc.saturating_add(1);
        match token {
            Token::Operator(operator, _) if matches!(operator.as_str(), "<<" | "<<-") => since_heredoc = 0,
            // The tag, the body and the closing tag.
            _ if since_heredoc <= 3 => {}
            Token::Operator(operator, _) if operator == "\n" => {}
            Token::Operator(_, span) => skip_continuations(span, &characters),
            Token::Word(text, span) => {
                skip_continuations(span, &characters);
                restore_continuations(text, span, &characters);
            }
        }
    }
    Blocks::default().repair(tokens)
}

/// A token after a `\` is reported on the line before.
fn skip_continuations(span: &mut SourceSpan, source: &[char]) {
    let SourcePosition { mut index, mut line, column } = *span.start;
    while let Some([' ' | '\t' | '\n', ..] | ['\\', '\n', ..]) = source.get(index..span.end.index) {
        index += 1;
    }
    if index != span.start.index {
        let own_lines = source.get(index..span.end.index).unwrap_or_default().iter().filter(|c| **c == '\n').count();
        line = line.max(span.end.line.saturating_sub(own_lines));
        span.start = Arc::new(SourcePosition { index, line, column });
    }
}

/// brush drops the `\` and the newline inside a word, and with them the lines of a long quoted command.
fn restore_continuations(text: &mut String, span: &SourceSpan, source: &[char]) {
    if span.start.line == span.end.line {
        return;
    }
    let raw: String = source.get(span.start.index..span.end.index).unwrap_or_default().iter().collect();
    let between_words = raw.match_indices(CONTINUATION).all(|(at, _)| {
        raw[..at].ends_with([' ', '\t', '"']) || raw[at + CONTINUATION.len()..].starts_with([' ', '\t'])
    });
    let squeezed = |text: &str| text.replace(CONTINUATION, "").replace([' ', '\t'], "");
    if between_words && raw.contains(CONTINUATION) && squeezed(&raw) == squeezed(text) {
        *text = raw;
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Block {
    /// With the index of its token.
    Parenthesis(usize),
    Case,
    Test,
    Other,
}

#[derive(Default)]
struct Blocks {
    open: Vec<Block>,
    repaired: Vec<Token>,
    /// The opening and closing tokens of the parenthesis that was closed last.
    last_pair: Option<(usize, usize)>,
}

impl Blocks {
    fn repair(mut self, tokens: Vec<Token>) -> Result<Vec<Token>, Fault> {
        for token in tokens {
            let line = token.location().start.line as u32;
            match token {
                Token::Word(word, span) => self.word(word, span),
                Token::Operator(operator, span) => self.operator(operator, span),
            }
            let costly = self.open.iter().filter(|block| matches!(block, Block::Parenthesis(_) | Block::Case));
            if self.open.len() > limits::BLOCK_NESTING || costly.count() > limits::COSTLY_NESTING {
                return Err(Fault::too_deep(line));
            }
        }
        Ok(self.repaired)
    }

    fn word(&mut self, mut word: String, span: SourceSpan) {
        let starts_command = match self.repaired.last() {
            Some(Token::Word(before, _)) => {
                matches!(before.as_str(), "then" | "do" | "else" | "elif" | "if" | "while" | "until" | "{" | "!")
            }
            _ => true,
        };
        match word.as_str() {
            "]]" => self.close(Block::Test),
            _ if !starts_command => {}
            "[[" => self.open.push(Block::Test),
            "case" => self.open.push(Block::Case),
            "if" | "do" | "{" => self.open.push(Block::Other),
            "esac" => self.close(Block::Case),
            "fi" | "done" | "}" => self.close(Block::Other),
            // brush has no `select`; what a person could pick is what a `for` visits.
            "select" => word = "for".to_owned(),
            _ => {}
        }
        self.repaired.push(Token::Word(word, span));
    }

    fn close(&mut self, block: Block) {
        self.open.pop_if(|innermost| *innermost == block);
    }

    fn operator(&mut self, mut operator: String, span: SourceSpan) {
        match (operator.as_str(), self.open.last().copied()) {
            // brush allows none beside a parenthesis or after `!`.
            ("\n", _) if self.open.contains(&Block::Test) => return,
            ("(", _) => self.open.push(Block::Parenthesis(self.repaired.len())),
            (")", Some(Block::Parenthesis(opening))) => {
                self.open.pop();
                // brush takes `esac )` for one more pattern.
                if self.repaired.last().is_some_and(|last| last.to_str() == "esac") {
                    self.repaired.push(Token::Operator("\n".to_owned(), span.clone()));
                }
                self.part_subshells(opening, &span);
                self.last_pair = Some((opening, self.repaired.len()));
            }
            // As in `for ((;;))`.
            (";;", Some(Block::Parenthesis(_))) => {
                operator.pop();
                self.repaired.push(Token::Operator(operator.clone(), span.clone()));
            }
            _ => {}
        }
        self.repaired.push(Token::Operator(operator, span));
    }

    /// brush takes `( (command) )` for arithmetic. A newline between the two keeps it a command.
    fn part_subshells(&mut self, opening: usize, closing: &SourceSpan) {
        let span = |index: usize| self.repaired.get(index).map(Token::location);
        let last = self.repaired.len() - 1;
        let (Some(outer), Some(inner), Some(inner_end)) = (span(opening), span(opening + 1), span(last)) else {
            return;
        };
        let is_arithmetic = outer.end.index == inner.start.index && inner_end.end.index == closing.start.index;
        if self.last_pair == Some((opening + 1, last)) && !is_arithmetic && !self.open.contains(&Block::Test) {
            self.repaired.insert(opening + 1, Token::Operator("\n".to_owned(), outer.clone()));
        }
    }
}

/// How deep `$(`, `${` and their subscripts go. It only has to bound the work, so it ignores quotes.
pub fn expansion_depth(text: &str) -> usize {
    let (mut depth, mut deepest, mut before) = (0usize, 0, 0);
    for byte in text.bytes() {
        match byte {
            b'(' | b'{' if before == b'$' => depth += 1,
            b'[' if depth > 0 => depth += 2,
            b']' => depth = depth.saturating_sub(2),
            b')' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        (deepest, before) = (deepest.max(depth), byte);
    }
    deepest
}
