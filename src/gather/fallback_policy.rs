//! The policy to use while the default branch's is broken: to report that, and to judge the pull request that fixes it.

use std::sync::LazyLock;

use regex::Regex;

use crate::facts::Files;
use crate::policy::{self, Mode, POLICY_PATHS, Policy, Profile};

const MAX_TYPOS: usize = 2;

/// Only the checks that apply to any repository. Of the modes in `last` and in the broken file it takes the one that
/// writes least, so that a typo cannot make a repository in shadow mode write. `last` is the last mode and status name.
pub fn fallback(main: Files, last: Option<&(Mode, String)>) -> Policy {
    let text: String = POLICY_PATHS.iter().filter_map(|path| Some(format!("{}\n", main.read(path).ok()?))).collect();
    let mut policy = Policy::builtin(Profile::Generic);
    let is_meant = |mode: &Mode| {
        last.is_some_and(|(last, _)| last == mode) || values(&text, "mode").any(|value| resembles(value, mode.as_str()))
    };
    policy.mode = [Mode::Shadow, Mode::Advisory].into_iter().find(is_meant).unwrap_or(Mode::Enforce);

    let valid = |name| policy::load_with(main, POLICY_PATHS[0], &format!("status-name: {name}")).ok();
    let declared = || values(&text, "status-name").find_map(valid).map(|policy| policy.status_name);
    policy.status_name = last.map(|(_, name)| name.clone()).or_else(declared).unwrap_or(policy.status_name);
    policy
}

/// The values of `key`, found by text because the file may not be valid YAML.
fn values<'a>(text: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    static ENTRY: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?m)^[ \t\u{feff}{-]*["']?([\w-]+)["']?[ \t]*[:=]\s*["']?([^"'#,}\n]+)"#)
            .expect("the pattern is valid")
    });
    let entries = ENTRY.captures_iter(text).map(|found| found.extract().1);
    entries.filter(move |[name, _]| resembles(name, key)).map(|[_, value]| value.trim())
}

fn resembles(typed: &str, word: &str) -> bool {
    strsim::damerau_levenshtein(&typed.to_lowercase(), word) <= MAX_TYPOS
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::facts::{Blob, Tree};

    fn fallback_for(text: &str, last: Option<Mode>) -> Policy {
        let tree = Tree { files: [(POLICY_PATHS[0].to_owned(), "1".into())].into(), ..Tree::default() };
        let blobs = crate::facts::Blobs::from([("1".into(), Blob::Text(text.into()))]);
        fallback(Files { tree: &tree, source: &blobs }, last.map(|mode| (mode, "last".to_owned())).as_ref())
    }

    #[test]
    fn shadow_mode_survives_any_typo() {
        for text in [
            "mode: shadow\nchecks: [",
            "\u{feff}mode: 'shadow' # for now\r\n",
            "\tmode:shadow",
            "Mode: Shadow",
            "mdoe: shadow",
            "mode: shadwo",
            "mode = \"shadow\"",
            "mode:\n  shadow",
            "{mode: shadow, a",
        ] {
            assert_eq!(
                [None, Some(Mode::Enforce)].map(|last| fallback_for(text, last).mode),
                [Mode::Shadow; 2],
                "{text}"
            );
        }
    }

    #[test]
    fn a_broken_file_never_writes_more_than_the_last_valid_one_and_a_comment_sets_no_mode() {
        assert_eq!(fallback_for("mode: enforce\n[", Some(Mode::Advisory)).mode, Mode::Advisory);
        assert_eq!(fallback_for("# mode: shadow\n[", None).mode, Mode::Enforce);
        assert_eq!(fallback_for("status-name: trial\n[", None).status_name, "trial");
        assert_eq!(fallback_for("status-name: trial\n[", Some(Mode::Enforce)).status_name, "last");
    }
}
