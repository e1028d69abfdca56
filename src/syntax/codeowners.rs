//! CODEOWNERS, by GitHub's rules: the last matching line wins, and invalid lines are skipped.

use std::sync::LazyLock;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use regex::Regex;

use super::text::without_bom;

/// The first of these that exists is the only one read.
pub const PATHS: [&str; 3] = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"];

static LINE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\s*((?:\\.|[^\s\\#])(?:\\.|[^\s\\])*)([^#]*)").expect("a valid pattern"));

#[derive(Debug, Default)]
pub struct Codeowners {
    rules: Vec<Rule>,
    pub invalid_lines: Vec<u32>,
}

#[derive(Debug)]
pub struct Rule {
    /// `@login`, `@org/team` or an email address. Empty where the line clears ownership.
    pub owners: Vec<String>,
    pub line: u32,
    /// Whether the pattern matches every path.
    pub catch_all: bool,
    globs: GlobSet,
}

impl Codeowners {
    pub fn parse(text: &str) -> Self {
        let mut file = Self::default();
        for (text, line) in without_bom(text).lines().zip(1..) {
            match Rule::parse(text, line) {
                Some(rule) => file.rules.push(rule),
                None if text.trim().is_empty() || text.trim_start().starts_with('#') => {}
                None => file.invalid_lines.push(line),
            }
        }
        file
    }

    pub fn rule_for(&self, path: &str) -> Option<&Rule> {
        self.rules.iter().rev().find(|rule| rule.globs.is_match(path))
    }

    /// Everyone whom any line names.
    pub fn named(&self) -> impl Iterator<Item = &String> {
        self.rules.iter().flat_map(|rule| &rule.owners)
    }
}

impl Rule {
    fn parse(text: &str, line: u32) -> Option<Self> {
        let (_, [pattern, rest]) = LINE.captures(text)?.extract();
        let owners: Vec<_> = rest.split([' ', '\t', ',', '\u{a0}']).filter(|word| !word.is_empty()).collect();
        let unsupported =
            pattern.starts_with('!') || pattern.starts_with("\\#") || pattern.replace("\\[", "").contains('[');
        if unsupported || owners.iter().any(|owner| !owner.contains('@')) {
            return None;
        }
        Some(Self {
            owners: owners.into_iter().map(str::to_owned).collect(),
            line,
            catch_all: matches!(pattern, "*" | "**" | "/**" | "**/*"),
            globs: globs(pattern)?,
        })
    }
}

fn globs(pattern: &str) -> Option<GlobSet> {
    let name = pattern.trim_end_matches('/').replace('{', "\\{").replace('}', "\\}");
    let rooted = if name.contains('/') { name.trim_start_matches('/').to_owned() } else { format!("**/{name}") };
    let itself = (!pattern.ends_with('/')).then(|| rooted.clone());
    // Unlike gitignore, `docs/*` owns the folder's direct children only.
    let contents = (!pattern.ends_with("/*")).then(|| format!("{rooted}/**"));
    let mut set = GlobSetBuilder::new();
    for glob in itself.iter().chain(&contents) {
        set.add(GlobBuilder::new(glob).literal_separator(true).backslash_escape(true).build().ok()?);
    }
    set.build().ok()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn patterns_match_as_on_github() {
        let cases = [
            ("*", "a/b/c.txt", true),
            ("*.js", "a/b.js", true),
            ("apps/", "x/apps/a/b", true),
            ("apps/", "x/apps", false),
            ("/docs/", "x/docs/a", false),
            ("/apps/github", "apps/github/a/b", true),
            ("docs/*", "docs/a", true),
            ("docs/*", "docs/a/b", false),
            ("**/logs", "a/b/logs/c/d", true),
            ("configs/amd.yaml", "old/configs/amd.yaml", false),
            ("a/**/b", "a/x/y/b", true),
            ("my\\ file", "my file", true),
            ("\\[id\\].ts", "[id].ts", true),
            ("{a,b}", "a", false),
            ("README", "readme", false),
            ("\\#notes", "#notes", false),
        ];
        for (pattern, path, matches) in cases {
            let owners = Codeowners::parse(&format!("{pattern} @owner"));
            assert_eq!(owners.rule_for(path).is_some(), matches, "{pattern} against {path}");
        }
    }

    #[test]
    fn the_last_valid_line_wins() {
        let owners =
            Codeowners::parse("\u{feff}* @all\r\n/a/ @one\t@org/two # why\r\n!/a/b @no\r\n/a/b nobody\r\n/a/free\r\n");
        let found = |path| owners.rule_for(path).map(|rule| (rule.line, rule.owners.join(" "), rule.catch_all));
        assert_eq!(found("z"), Some((1, "@all".into(), true)));
        assert_eq!(found("a/b"), Some((2, "@one @org/two".into(), false)));
        assert_eq!(owners.invalid_lines, [3, 4]);
        assert_eq!(found("a/free"), Some((5, String::new(), false)));
    }

    proptest! {
        #![proptest_config(crate::syntax::seeded(64))]

        #[test]
        fn a_last_line_that_names_the_path_owns_it(noise in "[ -~\n]{0,80}", path in "[a-z]{1,5}(/[a-z.]{0,4}[a-z]){0,3}") {
            let owners = Codeowners::parse(&format!("{noise}\n/{path} @last"));
            prop_assert_eq!(&owners.rule_for(&path).unwrap().owners, &["@last"]);
        }
    }
}
