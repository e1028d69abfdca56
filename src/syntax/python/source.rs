//! Parsing. Each unknown segment of a heredoc becomes a name, which is valid both in code and inside a string.

use ruff_python_ast::visitor::{Visitor, walk_expr, walk_stmt};
use ruff_python_ast::{Expr, PySourceType, Stmt, Suite};
use ruff_python_parser::parse_unchecked_source;
use ruff_text_size::Ranged;

use crate::syntax::Value;
use crate::syntax::text::{unknown_segment, without_bom};

const SEGMENT_PREFIX: &str = "__shell_segment_";
/// Statements that start with one of these only report.
const REPORTERS: [&str; 5] = ["print", "sys", "logger", "logging", "log"];

pub struct Source {
    /// After a syntax error, what the parser could recover.
    pub body: Suite,
    pub error: Option<(u32, String)>,
    segments: Vec<String>,
    line_starts: Vec<usize>,
}

impl Source {
    pub fn parse(code: &Value) -> Self {
        let (mut text, mut rest, mut segments) = (String::new(), without_bom(code.text()), Vec::new());
        while let Some(range) = unknown_segment(rest).filter(|_| code.known().is_none()) {
            text += &format!("{}{SEGMENT_PREFIX}{}_", &rest[..range.start], segments.len());
            segments.push(rest[range.clone()].to_owned());
            rest = &rest[range.end..];
        }
        text += rest;
        let line_starts = text.match_indices('\n').map(|(offset, _)| offset + 1).collect();
        let parsed = parse_unchecked_source(&text, PySourceType::Python);
        let error = parsed.errors().first().cloned();
        let mut source = Self { body: parsed.into_suite(), error: None, segments, line_starts };
        source.error = error.map(|error| (source.line(error.location), format!("not valid Python: {}", error.error)));
        source
    }

    pub fn line(&self, node: impl Ranged) -> u32 {
        1 + self.line_starts.partition_point(|start| *start <= node.start().to_usize()) as u32
    }

    pub fn is_segment(name: &str) -> bool {
        name.contains(SEGMENT_PREFIX)
    }

    /// `text` with the shell's unknown segments put back.
    pub fn restore(&self, text: &str) -> String {
        let mut pieces = text.split(SEGMENT_PREFIX);
        let mut restored = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (index, rest) = piece.split_once('_').unwrap_or_default();
            let segment = index.parse().ok().and_then(|index: usize| self.segments.get(index));
            restored.extend(segment.map_or([SEGMENT_PREFIX, piece], |segment| [segment, rest]));
        }
        restored
    }

    pub fn literals(&self) -> Vec<String> {
        let mut literals = Literals(Vec::new());
        literals.visit_body(&self.body);
        literals.0.into_iter().map(|text| self.restore(text)).collect()
    }
}

struct Literals<'a>(Vec<&'a str>);

impl<'a> Visitor<'a> for Literals<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Raise(_) | Stmt::Assert(_) => {}
            Stmt::Expr(only) if is_message(&only.value) => {}
            _ => walk_stmt(self, statement),
        }
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::StringLiteral(text) => self.0.push(text.value.to_str()),
            Expr::FString(text) => {
                self.0.extend(text.value.elements().filter_map(|part| Some(&*part.as_literal()?.value)))
            }
            _ => {}
        }
        walk_expr(self, expression);
    }
}

fn is_message(expression: &Expr) -> bool {
    match expression {
        Expr::StringLiteral(_) => true,
        Expr::Name(name) => REPORTERS.contains(&name.id.as_str()),
        Expr::Call(call) => is_message(&call.func),
        Expr::Attribute(attribute) => is_message(&attribute.value),
        _ => false,
    }
}
