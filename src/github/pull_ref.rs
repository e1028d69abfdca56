//! The name of a pull request, as people type it.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PullRef {
    /// `owner/name`.
    pub repository: String,
    pub number: u64,
}

impl FromStr for PullRef {
    type Err = String;

    /// Reads `owner/name#7`, or the address of any tab or comment of a pull request, on any host.
    fn from_str(text: &str) -> Result<Self, String> {
        static FORMS: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(
                r"(?xi-u)^ (?: (?:https?://)? [a-z0-9.:\[\]-]+ / )?
                  ( [\w-]+ / [\w.-]+ ) (?: \# | /pull/ ) ( \d+ ) (?: \.diff | \.patch | [/?\#] [[:graph:]]* )? $",
            )
            .expect("the pattern is valid")
        });
        let read = |(_, [repository, number]): (&str, [&str; 2])| {
            let number = number.parse().ok().filter(|number| *number > 0)?;
            let is_path_step = repository.ends_with("/.") || repository.ends_with("/..");
            (!is_path_step).then(|| Self { repository: repository.to_owned(), number })
        };
        FORMS.captures(text.trim()).and_then(|found| read(found.extract())).ok_or_else(|| {
            format!("{text:?} names no pull request; write owner/repo#123 or https://github.com/owner/repo/pull/123")
        })
    }
}

impl fmt::Display for PullRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}#{}", self.repository, self.number)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_forms_that_people_paste() {
        for text in [
            "acme/bench.x#12",
            " acme/bench.x#12\n",
            "acme/bench.x/pull/12",
            "github.com/acme/bench.x/pull/12/",
            "https://github.com/acme/bench.x/pull/12/files?w=1",
            "https://github.com/acme/bench.x/pull/12.diff",
            "HTTP://git.example:8443/acme/bench.x/pull/12#issuecomment-5",
        ] {
            assert_eq!(text.parse::<PullRef>().unwrap().to_string(), "acme/bench.x#12", "{text}");
        }
    }

    #[test]
    fn refuses_what_names_no_pull_request() {
        for text in ["", "12", "a/b", "a/b#0", "a/b#1x", "a/..#1", "a/b#99999999999999999999", "x.com/a/b/issues/1"] {
            assert!(text.parse::<PullRef>().unwrap_err().contains("owner/repo#123"), "{text}");
        }
    }
}
