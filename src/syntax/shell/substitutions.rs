//! brush finds the end of a `$( )` by counting parentheses and quotes, which a `case` or a heredoc inside upsets.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use brush_parser::Token;
use brush_parser::word::{WordPiece, WordPieceWithSource};
use regex::{Captures, Regex};

/// A `case` or the end of one of its arms, the blanks and comments after it, and a pattern that no `(` opens.
static BARE_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    let start = r"(?:^|[;&|(]|\b(?:then|do|else)\b)\s*case[ \t][^\n]*?\sin\b|;;&?|;&";
    let pattern = r#"(?:"[^"\n]*"|'[^'\n]*'|\\.|[^\s()"'\\;#])+"#;
    let all =
        format!(r"(?m)(?<arithmetic>\(\([^()\n]*\)\))|(?:{start})(?:\s|#.*\n)*(?<patterns>(?:{pattern}[ \t]*)+\))");
    Regex::new(&all).expect("valid")
});
static HEREDOC: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"<<-?[ \t]*['"\\]?([A-Za-z_][0-9A-Za-z_]*)[^\n]*\n"#).expect("valid"));

pub fn has_case(token: &Token) -> bool {
    let Token::Word(word, _) = token else { return false };
    let inside = word.split_once("$(").map_or("", |(_, inside)| inside);
    inside.contains("case ") && inside.split(['(', ';', ' ', '\t', '\n']).any(|word| word == "case")
}

/// Gives each pattern of a `case` its optional `(`, so that parentheses balance. No line moves.
pub fn with_opened_patterns(source: &str) -> Cow<'_, str> {
    BARE_PATTERN.replace_all(source, |found: &Captures| {
        let patterns = found.name("patterns").map(|patterns| patterns.as_str());
        match patterns.filter(|patterns| patterns.split([' ', '\t', ')']).next() != Some("esac")) {
            Some(patterns) => format!("{}({patterns}", &found[0][..found[0].len() - patterns.len()]),
            None => found[0].to_owned(),
        }
    })
}

/// Parses a word whose substitutions hold heredocs. `None` if it has none, or has one elsewhere.
pub fn parse_around_heredocs(
    word: &str,
    parse: impl Fn(&str) -> Option<Vec<WordPieceWithSource>>,
) -> Option<Vec<WordPieceWithSource>> {
    let mut bodies = heredoc_bodies(word)?;
    let mut blanked = word.to_owned();
    bodies.iter().for_each(|body| blanked.replace_range(body.clone(), &" ".repeat(body.len())));
    let mut pieces = parse(&blanked)?;
    restore(&mut pieces, word, &mut bodies)?;
    bodies.is_empty().then_some(pieces)
}

fn heredoc_bodies(word: &str) -> Option<Vec<Range<usize>>> {
    if !word.contains("<<") || !word.contains("$(") {
        return None;
    }
    let (mut bodies, mut from) = (Vec::new(), 0);
    while let Some(opening) = HEREDOC.captures_at(word, from) {
        from = opening.get_match().end();
        let lines =
            word[from..].split_inclusive('\n').take_while(|line| line.trim_matches(['\t', '\n']) != &opening[1]);
        let end = from + lines.map(str::len).sum::<usize>();
        if end < word.len() {
            bodies.push(from..end);
            from = end;
        }
    }
    (!bodies.is_empty()).then_some(bodies)
}

/// Puts each substitution's own text back, and strikes off the bodies that it holds.
fn restore(pieces: &mut [WordPieceWithSource], word: &str, bodies: &mut Vec<Range<usize>>) -> Option<()> {
    for WordPieceWithSource { piece, start_index, end_index } in pieces {
        match piece {
            WordPiece::DoubleQuotedSequence(inner) => restore(inner, word, bodies)?,
            WordPiece::CommandSubstitution(code) => {
                word.get(*start_index..*end_index)?.strip_prefix("$(")?.strip_suffix(')')?.clone_into(code);
                bodies.retain(|body| body.start < *start_index || *end_index < body.end);
            }
            _ => {}
        }
    }
    Some(())
}
