//! Source text without its comments. In doubt, text is kept: a change must never be mistaken for a comment.

use std::sync::LazyLock;

use regex::Regex;

static HEREDOC: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?:^|[^<])<<-?\s*['"\\]?([A-Za-z_]\w*)"#).expect("a valid pattern"));

/// `text` without comments and blank lines, if `path` names a language that has `#` comments.
pub fn strip(path: &str, text: &str) -> String {
    match path.rsplit('.').next() {
        Some("sh" | "bash" | "slurm" | "sbatch") => strip_shell(text),
        Some("yaml" | "yml" | "py" | "toml") => {
            let code = text.lines().map(|line| before_comment(line, &mut None).trim_end());
            code.filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]).collect()
        }
        _ => text.to_owned(),
    }
}

fn strip_shell(text: &str) -> String {
    let (mut kept, mut quote, mut heredoc, mut continued) = (String::new(), None, None::<String>, false);
    for line in text.split('\n') {
        let directive = line.starts_with("#!") || line.starts_with("#SBATCH");
        let in_text = quote.is_some() || heredoc.is_some();
        let code = match &heredoc {
            Some(end) if line.trim() == end => {
                heredoc = None;
                line
            }
            // A heredoc's comments are those of the YAML or Python in it, unless the shell expands them.
            Some(_) if line.trim_start().starts_with('#') && !line.contains(['$', '`']) && !directive => continue,
            Some(_) => line,
            None if directive => line,
            None => {
                let code = before_comment(line, &mut quote);
                heredoc = HEREDOC.captures(code).map(|found| found[1].to_owned());
                // Space after a backslash ends the command, so it is code.
                if code.trim_end().ends_with('\\') { code } else { code.trim_end_matches([' ', '\t']) }
            }
        };
        // So does a comment or a blank line after one.
        if !code.is_empty() || continued || in_text {
            kept.extend([code, "\n"]);
        }
        continued = code.ends_with('\\');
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
