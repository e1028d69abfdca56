//! From the words of a script to their text: quotes, braces and substitutions.

use std::mem;
use std::rc::Rc;

use brush_parser::ast;
use brush_parser::word::{BraceExpressionMember, BraceExpressionOrText, WordPiece, WordPieceWithSource};

use super::choice::Choice;
use super::fields::{DEFAULT_IFS, Fields, Purpose};
use super::interpreter::{Attempt, Interpreter};
use super::origin::Origin;
use super::parameter::Use;
use super::parse::{self, Fault, Pieces};
use super::position::Position;
use super::state::{Item, State};
use super::text::{Content, Text};
use super::{limits, printf};

#[derive(Clone, Copy, PartialEq)]
pub enum Quoting {
    None,
    /// The word of an unquoted `${name:-word}`, whose own text is split too.
    Operand,
    Double,
}

impl Interpreter<'_> {
    pub fn place_of(&self, word: &ast::Word) -> Position {
        word.loc.as_ref().map_or_else(|| self.at, |span| self.code.origin.locate(&span.start))
    }

    pub fn expand_into(&mut self, word: &ast::Word, words: &mut Vec<Text>) -> Attempt<()> {
        self.expand_words(&word.value, self.place_of(word), words)
    }

    pub fn expand_words(&mut self, source: &str, at: Position, words: &mut Vec<Text>) -> Attempt<()> {
        if is_literal(source) && !source.contains('{') {
            words.extend((!source.is_empty()).then(|| Text::new(source, at)));
            return Ok(());
        }
        let may_have_braces = source.contains('{') && (source.contains(',') || source.contains(".."));
        let braces = may_have_braces.then(|| parse::braces(source).ok()).flatten();
        let sources = braces.filter(|parts| !parts.is_empty()).map(|parts| brace_words(&parts));
        for source in sources.iter().flatten().map(String::as_str).chain(sources.is_none().then_some(source)) {
            words.extend(self.expand_as(Purpose::Words, source, at)?.into_words());
        }
        if words.len() > limits::WORDS {
            self.exceed(limits::WORDS, "words in one command");
        }
        Ok(())
    }

    pub fn expand_whole(&mut self, word: &ast::Word) -> Attempt<Text> {
        self.expand_text(Purpose::Whole, &word.value, self.place_of(word))
    }

    pub fn expand_text(&mut self, purpose: Purpose, source: &str, at: Position) -> Attempt<Text> {
        Ok(self.expand_as(purpose, source, at)?.into_text())
    }

    fn expand_as(&mut self, purpose: Purpose, source: &str, at: Position) -> Attempt<Fields> {
        let mut fields = Fields::new(purpose);
        if !is_literal(source) {
            self.expand_parsed(parse::word(source), source, Quoting::None, at, &mut fields)?;
        } else if !source.is_empty() {
            fields.push(&Text::new(source, at), at);
        }
        Ok(fields)
    }

    /// Text in which only `$`, backquotes and backslashes are special.
    pub fn expand_heredoc(&mut self, source: &str, at: Position) -> Attempt<Text> {
        let mut fields = Fields::new(Purpose::Whole);
        self.expand_parsed(parse::heredoc(source), source, Quoting::Double, at, &mut fields)?;
        Ok(fields.into_text())
    }

    /// The word of `${name:-word}` and its kind.
    pub fn expand_operand(&mut self, source: &str, quoting: Quoting, at: Position, out: &mut Fields) -> Attempt<()> {
        match quoting {
            Quoting::Double => {
                self.expand_parsed(parse::word(source).or_else(|_| parse::heredoc(source)), source, quoting, at, out)
            }
            _ => self.expand_parsed(parse::word(source), source, Quoting::Operand, at, out),
        }
    }

    fn expand_parsed(
        &mut self,
        parsed: Result<Rc<Pieces>, Fault>,
        source: &str,
        quoting: Quoting,
        at: Position,
        out: &mut Fields,
    ) -> Attempt<()> {
        match parsed {
            Ok(pieces) => self.expand_pieces(&pieces, source, quoting, at, out),
            Err(fault) => {
                self.report_at(at, fault.message);
                out.push(&self.segments.text(source, Content::Any), at);
                Ok(())
            }
        }
    }

    fn expand_pieces(
        &mut self,
        pieces: &[WordPieceWithSource],
        source: &str,
        quoting: Quoting,
        start: Position,
        out: &mut Fields,
    ) -> Attempt<()> {
        let (mut at, mut counted) = (start, 0);
        for (index, piece) in pieces.iter().enumerate() {
            let passed = source.as_bytes().get(counted..piece.start_index).unwrap_or_default();
            at.line += passed.iter().filter(|byte| **byte == b'\n').count() as u32;
            counted = piece.start_index;
            let own_source = source.get(piece.start_index..piece.end_index).unwrap_or_default();
            let bytes_before = out.bytes;
            match &piece.piece {
                WordPiece::Text(text) if quoting == Quoting::None => out.push(&Text::from_source(text, at), at),
                WordPiece::Text(text) => self.push_expansion(&without_continuations(text, at), quoting, at, out)?,
                WordPiece::SingleQuotedText(text) if quoting == Quoting::Double => {
                    let inner = self.expand_heredoc(text, at)?;
                    out.push_quoted(&inner.derive(format!("'{}'", inner.as_str())), at);
                }
                WordPiece::SingleQuotedText(text) => out.push_quoted(&Text::from_source(text, at), at),
                WordPiece::AnsiCQuotedText(text) => out.push_quoted(&Text::new(printf::unescape(text), at), at),
                WordPiece::EscapeSequence(text) => match text.get(1..).unwrap_or_default() {
                    "\n" => {}
                    other if quoting == Quoting::Double && !"$`\"\\}".contains(other) => {
                        out.push_quoted(&Text::new(text, at), at);
                    }
                    escaped => out.push_quoted(&Text::new(escaped, at), at),
                },
                WordPiece::DoubleQuotedSequence(inner) | WordPiece::GettextDoubleQuotedSequence(inner) => {
                    if inner.is_empty() {
                        out.push(&Text::default(), at);
                    }
                    self.expand_pieces(inner, source, Quoting::Double, start, out)?;
                }
                WordPiece::TildeExpansion(_) => out.push_quoted(&self.segments.of_variable("HOME"), at),
                WordPiece::ParameterExpansion(expression) => {
                    let after = source.get(piece.end_index..).unwrap_or_default().trim_start_matches('"');
                    let starts_path = index == 0 && after.starts_with('/');
                    self.expand_parameter(expression, &Use { own_source, quoting, starts_path, at }, out)?;
                }
                WordPiece::CommandSubstitution(code) | WordPiece::BackquotedCommandSubstitution(code) => {
                    let text = self.substitute(code, at)?;
                    self.push_expansion(&text, quoting, at, out)?;
                }
                WordPiece::ArithmeticExpression(expression) => {
                    let text = self.arithmetic_text(&expression.value, at)?;
                    out.push(&text, at);
                }
            }
            if !self.spend_bytes(if out.bytes > limits::TEXT_BYTES { out.bytes } else { out.bytes - bytes_before }) {
                break;
            }
        }
        Ok(())
    }

    pub fn push_expansion(&mut self, text: &Text, quoting: Quoting, at: Position, out: &mut Fields) -> Attempt<()> {
        match (quoting, out.purpose) {
            (Quoting::Double, _) => out.push_quoted(text, at),
            (_, Purpose::Words) => out.push_split(text, &self.separators()?, at),
            _ => out.push(text, at),
        }
        Ok(())
    }

    pub fn separators(&self) -> Attempt<String> {
        Ok(match self.variable("IFS")? {
            Item::Text(text) => text.as_str().to_owned(),
            _ => DEFAULT_IFS.to_owned(),
        })
    }

    fn substitute(&mut self, code: &str, at: Position) -> Attempt<Text> {
        // `$(< file)` is short for this.
        let code = if code.trim_start().starts_with('<') { &format!("cat {code}") } else { code };
        let run = |interpreter: &mut Self| interpreter.run_code(code, Origin::Lines(at), interpreter.code.name.clone());
        Ok(self.output_of(code, run)?.without_final_newlines())
    }

    /// What a part of the command prints. It runs once, however often the command is read.
    pub fn output_of(&mut self, code: &str, run: impl FnOnce(&mut Self)) -> Attempt<Text> {
        let index = self.statement.next_substitution;
        self.statement.next_substitution += 1;
        let end = self.statement.substitutions.get(index).cloned().unwrap_or_else(|| {
            let piped = mem::take(&mut self.streams.piped);
            let end = self.capture(run);
            self.streams.piped = piped;
            self.statement.substitutions.push(end.clone());
            end
        });
        (self.state.files, self.state.status) = (end.files, end.status);
        Ok(match self.read(&end.output)? {
            Item::Text(text) => Text::clone(&text),
            Item::Unknown => self.segments.text(&format!("$({code})"), Content::Any),
            _ => Text::default(),
        })
    }

    /// Runs `body` in a subshell whose output is kept.
    pub fn capture(&mut self, body: impl FnOnce(&mut Self)) -> State {
        let was_captured = mem::replace(&mut self.streams.captured, true);
        let end = self.subshell(|interpreter| {
            interpreter.state.output = Choice::Is(Item::text(Text::default()));
            body(interpreter);
        });
        self.streams.captured = was_captured;
        end
    }
}

/// Whether a word stands for itself, braces apart.
fn is_literal(source: &str) -> bool {
    !source.bytes().any(|byte| matches!(byte, b'$' | b'"' | b'\'' | b'\\' | b'`' | b'~' | b'\n'))
}

fn without_continuations(source: &str, at: Position) -> Text {
    if source.bytes().all(|byte| byte != b'\\') {
        return Text::from_source(source, at);
    }
    let mut text = Text::default();
    for (line, piece) in (at.line..).zip(source.split_inclusive('\n')) {
        text.push_str(piece.strip_suffix("\\\n").unwrap_or(piece), at.with_line(line));
    }
    text
}

/// Stops just past the limit on words.
fn brace_words(parts: &[BraceExpressionOrText]) -> Vec<String> {
    let most = limits::WORDS + 1;
    parts.iter().fold(vec![String::new()], |words, part| {
        let endings: Vec<String> = match part {
            BraceExpressionOrText::Text(text) => vec![text.clone()],
            BraceExpressionOrText::Expr(members) => members.iter().flat_map(brace_member).take(most).collect(),
        };
        words.iter().flat_map(|word| endings.iter().map(move |ending| format!("{word}{ending}"))).take(most).collect()
    })
}

fn brace_member(member: &BraceExpressionMember) -> Vec<String> {
    let count = |start: i64, end: i64, step: i64| {
        super::tools::sequence(start, step.saturating_abs().max(1) * if end < start { -1 } else { 1 }, end)
    };
    match member {
        BraceExpressionMember::Child(parts) => brace_words(parts),
        BraceExpressionMember::NumberSequence { start, end, increment } => {
            count(*start, *end, *increment).map(|number| number.to_string()).collect()
        }
        BraceExpressionMember::CharSequence { start, end, increment } => {
            count(*start as i64, *end as i64, *increment).map(|code| char::from(code as u8).to_string()).collect()
        }
    }
}
