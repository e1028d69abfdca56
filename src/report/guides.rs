//! The checks' pages of the manual, compiled in, so that they can be shown wherever the gate runs.

use std::sync::LazyLock;

use regex::Regex;

use crate::policy::CHECKS;

pub fn guide(id: &str) -> Option<&'static str> {
    CHECKS.iter().find(|check| check.id.as_str() == id).map(|check| check.page)
}

/// A page as a collapsed block of a comment. Its links to the rest of the manual would lead nowhere, and become text.
pub fn collapsed(id: &str) -> Option<String> {
    static LINK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\[([^\]]*)\]\([^):]*\)").expect("the pattern is valid"));
    let (title, text) = guide(id)?.trim_start_matches("# ").split_once('\n')?;
    Some(format!("<details><summary>About {title}</summary>\n{}\n</details>", LINK.replace_all(text, "$1")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_check_has_its_page() {
        for check in CHECKS {
            let text = check.page;
            let title = format!("# Check {}: ", check.number);
            for heading in [&title, "## What it wants", "## Why", "## How to fix a failure"] {
                assert!(text.contains(heading), "the page of {} lacks {heading:?}", check.name);
            }
        }
    }
}
