//! Source text without its comments. In doubt, text is kept: a change must never be mistaken for a comment.

use std::collections::VecDeque;
use std::sync::LazyLock;

use regex::Regex;

static HEREDOC: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:^|[^<])<<(?<tabs>-?)[ \t]*(?<word>(?:'[^']*'|"[^"]*"|[^\s<>|&;()'"])+)"#).expect("a valid pattern")
});
/// A command that feeds its heredoc to Python, or writes it to a file whose name tells the language.
static HEREDOC_LANGUAGE: LazyLock<Regex> = LazyLock::new(|| {
    let python = r#"(?:^|[\s/])python[0-9.]*\s+(?:-\s|-?\s*<<)"#;
    Regex::new(&format!(r#"{python}|>\s*\S+\.(?<ending>py|ya?ml|toml)["']?(?:\s|$)"#)).expect("a valid pattern")
});
static BLOCK_SCALAR: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?:^|\s)[|>][-+0-9]*$").expect("a valid pattern"));

/// `text` without comments and blank lines, if `path` names a language that has `#` comments.
pub fn strip(path: &str, text: &str) -> String {
    match path.rsplit('.').next() {
        Some("sh" | "bash" | "slurm" | "sbatch") => strip_shell(text),
        Some("yaml" | "yml") => strip_yaml(text),
        Some("py" | "toml") => strip_python(text),
        _ => text.to_owned(),
    }
}

struct Heredoc {
    end: String,
    strips_tabs: bool,
    is_expanded: bool,
    /// A file ending. In an unknown language a line that starts with `#` may be code, as `#define` is.
    language: String,
    body: String,
}

impl Heredoc {
    fn opened_by(code: &str) -> impl Iterator<Item = Self> {
        let language = HEREDOC_LANGUAGE.captures(code).filter(|_| HEREDOC.find_iter(code).count() == 1);
        let language = language.map_or("", |found| found.name("ending").map_or("py", |ending| ending.as_str()));
        HEREDOC.captures_iter(code).map(move |found| Self {
            end: found["word"].replace(['\'', '"', '\\'], ""),
            strips_tabs: !found["tabs"].is_empty(),
            is_expanded: !found["word"].contains(['\'', '"', '\\']),
            language: language.to_owned(),
            body: String::new(),
        })
    }

    fn code(&self) -> String {
        // The shell expands a comment too, and a backslash at its end joins the next line to it.
        let is_active =
            |line: &str| line.split_once('#').is_some_and(|(_, comment)| comment.contains(['$', '`', '\\']));
        let is_plain = !self.is_expanded || !self.body.lines().any(is_active);
        if is_plain { strip(&self.language, &self.body) } else { self.body.clone() }
    }
}

fn strip_shell(text: &str) -> String {
    let (mut kept, mut quote, mut heredocs, mut continued) = (String::new(), None, VecDeque::<Heredoc>::new(), false);
    for line in text.split('\n') {
        if let Some(heredoc) = heredocs.front_mut().filter(|_| !continued) {
            let line = if heredoc.strips_tabs { line.trim_start_matches('\t') } else { line };
            if line.trim_end_matches('\r') == heredoc.end {
                kept.extend([&heredoc.code(), line, "\n"]);
                heredocs.pop_front();
            } else {
                heredoc.body.extend([line, "\n"]);
            }
            continue;
        }
        let in_text = quote.is_some();
        let is_directive = line.starts_with("#!") || line.starts_with("#SBATCH");
        let code = if is_directive { line } else { before_comment(line, &mut quote) };
        heredocs.extend(Heredoc::opened_by(code));
        // Space after a backslash ends the command, so it is code.
        let is_exact = quote.is_some() || code.trim_end().ends_with('\\');
        let code = if is_exact { code } else { code.trim_end_matches([' ', '\t']) };
        // So does a comment or a blank line after one.
        if !code.is_empty() || continued || in_text {
            kept.extend([code, "\n"]);
        }
        continued = code.ends_with('\\');
    }
    kept.extend(heredocs.into_iter().map(|unclosed| unclosed.body));
    kept
}

/// Block scalars and quoted values may hold code in any language, so their lines are kept whole.
fn strip_yaml(text: &str) -> String {
    let (mut kept, mut quote, mut block) = (String::new(), None, None);
    for line in text.lines() {
        let indent = line.len() - line.trim_start().len();
        block = block.filter(|parent| indent > *parent || line.trim().is_empty());
        let in_text = block.is_some() || quote.is_some();
        let code = if block.is_some() { line } else { before_comment(line, &mut quote).trim_end() };
        // An apostrophe inside a plain value opens no quotation.
        let starts_value = |mark: char| {
            [": ", "- ", "[", ", ", "{"].iter().any(|lead| code.contains(&format!("{lead}{mark}")))
                || code.trim_start().starts_with(mark)
        };
        quote = quote.filter(|mark| in_text || starts_value(*mark));
        if !in_text && BLOCK_SCALAR.is_match(code) {
            block = Some(indent);
        }
        if !code.is_empty() || quote.is_some() {
            kept.extend([code, "\n"]);
        }
    }
    kept
}

/// Python, or TOML, whose strings are written the same way.
fn strip_python(text: &str) -> String {
    let (mut kept, mut open) = (String::new(), None::<&str>);
    for (number, line) in text.lines().enumerate() {
        let (in_text, mut rest) = (open.is_some(), line);
        while let Some(letter) = rest.chars().next().filter(|letter| *letter != '#' || open.is_some()) {
            let mark = ["\"\"\"", "'''", "\"", "'"]
                .into_iter()
                .find(|mark| rest.starts_with(mark) && open.is_none_or(|open| open == *mark));
            let escaped = rest[letter.len_utf8()..].chars().next().filter(|_| letter == '\\').map_or(0, char::len_utf8);
            open = if mark.is_some() { open.xor(mark) } else { open };
            rest = &rest[mark.map_or(letter.len_utf8() + escaped, str::len)..];
        }
        let is_directive = number < 2 && (line.starts_with("#!") || line.contains("coding"));
        let code = if is_directive || open.is_some() { line } else { line[..line.len() - rest.len()].trim_end() };
        if !code.is_empty() || in_text {
            kept.extend([code, "\n"]);
        }
    }
    kept
}

/// `quote` is the quotation mark that is open, before the line and after it.
fn before_comment<'a>(line: &'a str, quote: &mut Option<char>) -> &'a str {
    let (mut escaped, mut word_start, mut braces) = (false, true, 0_usize);
    for (offset, letter) in line.char_indices() {
        let literal = std::mem::take(&mut escaped);
        match (letter, *quote) {
            _ if literal => {}
            ('\\', None | Some('"')) => escaped = true,
            ('#', None) if word_start && braces == 0 => return &line[..offset],
            ('{', None) if line[..offset].ends_with('$') => braces += 1,
            ('}', None) => braces = braces.saturating_sub(1),
            ('"' | '\'', None) => *quote = Some(letter),
            (_, Some(open)) if letter == open => *quote = None,
            _ => {}
        }
        word_start = letter.is_whitespace() && !literal;
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    fn same(path: &str, left: &str, right: &str) -> bool {
        strip(path, left) == strip(path, right)
    }

    #[test]
    fn comments_and_blank_lines_are_no_change() {
        assert!(same("a.sh", "x=1\nserve\n", "# it's new\nx=1  # why\n\nserve\n"));
        assert!(same("a.yaml", "tp: 8\n", "# note\ntp: 8 # eight\n"));
    }

    /// Whether adding `line` between `before` and `after` changes the code.
    fn counts(path: &str, before: &str, line: &str, after: &str) -> bool {
        !same(path, &format!("{before}\n{after}\n"), &format!("{before}\n{line}\n{after}\n"))
    }

    #[test]
    fn a_directive_in_embedded_text_is_code() {
        for (path, before, after) in [
            ("a.sh", "cat > tile.h <<'END-H'", "END-H"),
            ("a.sh", "cat <<E | gcc -x c -\n  E", "E"),
            ("a.sh", "cat <<A <<B\nA", "B"),
            ("a.sh", "cat <<E \\\n  > a.cu", "E"),
            ("a.sh", "python3 gen.py <<E", "E"),
            ("a.sh", "python3 - <<'E'\nsource = \"\"\"", "\"\"\"\nE"),
            ("a.py", "source = r'''it's", "'''"),
            ("a.yaml", "- run: |\n    cat > a.h <<E", "    E"),
            ("a.yaml", "source: \"int a;", "  int b;\""),
        ] {
            assert!(counts(path, before, "    #define TILE 64", after), "{before}");
        }
    }

    #[test]
    fn a_comment_in_a_known_language_is_not() {
        for (path, before, after) in [
            ("a.sh", "python3 - <<'E'\nname = '#'", "E"),
            ("a.sh", "cat > \"$DIR/extra.yml\" <<-E\n\tsize: $TP", "\tE"),
            ("a.sh", "cat > a.h <<E\n#define A 1\nE", "serve"),
            ("a.py", "text = \"\"\"a \\\"\"\" b\"\"\"", "run()"),
            ("a.yaml", "run: |\n  serve\nnote: it's fine", "tp: 8"),
        ] {
            assert!(!counts(path, before, "# Why it is so", after), "{before}");
        }
    }

    #[test]
    fn what_only_looks_like_a_comment_is_a_change() {
        assert!(!same("a.sh", "serve \\\n --flag\n", "serve \\\n# note\n --flag\n"));
        assert!(!same("a.sh", "serve \\\n --flag\n", "serve \\ # note\n --flag\n"));
        assert!(!same("a.sh", "x=\"a\n\"\n", "x=\"a\n# $(patch)\n\"\n"));
        assert!(!same("a.sh", "cat <<E\nE\n", "cat <<E\n# $(patch)\nE\n"));
        assert!(!same("a.sh", "x=${a:- #1}\n", "x=${a:- #2}\n"));
        assert!(!same("a.sh", "#SBATCH -N1\n", "#SBATCH -N2\n"));
        assert!(!same("a.yaml", "image: nvcr.io#a\n", "image: nvcr.io#b\n"));
        assert!(!same("a.patch", "# a\n", "# b\n"));
    }
}
