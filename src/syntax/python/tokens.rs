//! Source text as statements of tokens, without comments.

use std::sync::LazyLock;

use regex::Regex;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let text = r#""""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?'''|"(?:\\.|[^\\"\n])*"|'(?:\\.|[^\\'\n])*'"#;
    let pattern = format!(r"(?s)#[^\n]*|\\\r?\n|[rRbBfFuU]{{0,2}}(?:{text})|[0-9A-Za-z_]+|[-+*/|=!<>]=|\n|[!-~]");
    Regex::new(&pattern).expect("valid")
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    /// A name, a keyword or a number.
    Name(&'a str),
    /// What stands between the quotes.
    Text(&'a str),
    Sign(&'a str),
}

use Token::{Name, Sign, Text};

pub struct Statement<'a> {
    pub tokens: Vec<Token<'a>>,
    pub line: u32,
    pub indent: usize,
}

pub fn statements(source: &str) -> Vec<Statement<'_>> {
    let mut all: Vec<Statement> = Vec::new();
    let (mut line, mut line_start, mut depth) = (1, 0, 0_usize);
    // The indent of the next statement, once the last has ended on this line.
    let (mut open, mut same_line) = (false, None);
    for found in TOKEN.find_iter(source) {
        let text = found.as_str();
        let last = all.last().filter(|_| open && depth == 0);
        match text {
            "\n" if depth == 0 => (open, same_line) = (false, None),
            ";" if depth == 0 => (open, same_line) = (false, last.map(|last| last.indent)),
            ":" if last.is_some_and(opens_block) => (open, same_line) = (false, last.map(|last| last.indent + 1)),
            _ if text.starts_with(['#', '\\', '\n']) => {}
            _ => {
                if !open {
                    let indent = same_line.unwrap_or(found.start() - line_start);
                    all.push(Statement { tokens: Vec::new(), line, indent });
                    open = true;
                }
                depth = depth.saturating_add_signed(nesting(&Sign(text)));
                all.last_mut().into_iter().for_each(|statement| push(text, &mut statement.tokens));
            }
        }
        if text.contains('\n') {
            line += text.matches('\n').count() as u32;
            line_start = found.end();
        }
    }
    all
}

fn opens_block(statement: &Statement) -> bool {
    const KEYWORDS: [&str; 11] =
        ["if", "elif", "else", "for", "while", "with", "try", "except", "finally", "def", "class"];
    matches!(statement.tokens.first(), Some(Name(word)) if KEYWORDS.contains(word))
}

/// The fields of an f-string follow it as tokens of their own.
fn push<'a>(text: &'a str, tokens: &mut Vec<Token<'a>>) {
    let quoted = text.find(['"', '\'']).filter(|_| text.len() > 1).map(|start| text.split_at(start));
    let Some((prefix, quoted)) = quoted else {
        let is_name = text.starts_with(|letter: char| letter.is_alphanumeric() || letter == '_');
        return tokens.push(if is_name { Name(text) } else { Sign(text) });
    };
    let quotes = if quoted.len() >= 6 && (quoted.starts_with("'''") || quoted.starts_with("\"\"\"")) { 3 } else { 1 };
    let inner = quoted.get(quotes..quoted.len() - quotes).unwrap_or_default();
    tokens.push(Text(inner));
    if prefix.contains(['f', 'F']) {
        for (field, _) in inner.split('{').skip(1).filter_map(|rest| rest.split_once('}')) {
            TOKEN.find_iter(field).for_each(|found| push(found.as_str(), tokens));
        }
    }
}

pub fn nesting(token: &Token) -> isize {
    match token {
        Sign("(" | "[" | "{") => 1,
        Sign(")" | "]" | "}") => -1,
        _ => 0,
    }
}

/// `tokens` cut at each `separator` outside brackets, up to a bracket that closes an earlier one.
pub fn split<'t, 'a>(tokens: &'t [Token<'a>], separator: Token) -> Vec<&'t [Token<'a>]> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
    for (index, token) in tokens.iter().enumerate() {
        depth += nesting(token);
        if depth < 0 {
            parts.push(&tokens[start..index]);
            return parts;
        }
        if depth == 0 && *token == separator {
            parts.push(&tokens[start..index]);
            start = index + 1;
        }
    }
    parts.push(&tokens[start..]);
    parts
}

pub struct Call<'t, 'a> {
    pub name: &'a str,
    /// What stands before the dot. Empty for a plain function.
    pub receiver: &'t [Token<'a>],
    pub arguments: Vec<&'t [Token<'a>]>,
}

/// The calls among `tokens` whose names are `wanted`.
pub fn calls<'t, 'a>(tokens: &'t [Token<'a>], wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = Call<'t, 'a>> {
    (0..tokens.len()).filter_map(move |index| match tokens.split_at(index) {
        ([.., Name("def")], _) => None,
        (before, [Name(name), Sign("("), rest @ ..]) if wanted(name) => {
            let receiver = if let [before @ .., Sign(".")] = before { last_operand(before) } else { &[] };
            Some(Call { name, receiver, arguments: split(rest, Sign(",")) })
        }
        _ => None,
    })
}

/// The chain of names, calls and subscripts with which `tokens` end.
fn last_operand<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let (mut depth, mut after_name) = (0, false);
    let outside = tokens.iter().rposition(|token| {
        let is_top = depth == 0;
        depth -= nesting(token);
        let is_operator = matches!(token, Sign(sign) if *sign != ".") && nesting(token) == 0;
        let ends = depth < 0 || is_top && (is_operator || after_name && *token != Sign("."));
        after_name = is_top && matches!(token, Name(_));
        ends
    });
    &tokens[outside.map_or(0, |index| index + 1)..]
}
