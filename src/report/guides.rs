//! The checks' pages of the manual, compiled in, so that they can be shown wherever the gate runs.

use std::sync::LazyLock;

use regex::Regex;

macro_rules! guides {
    ($($id:literal)*) => { &[$(($id, include_str!(concat!("../../docs/checks/", $id, ".md")))),*] };
}

const GUIDES: &[(&str, &str)] = guides!(
    "append-only" "architecture" "changelog" "chat-template" "codeowner" "consistency" "deprecated" "description"
    "draft-precision" "dynamo-metrics" "engine-patch" "evals" "golden-al" "house-rules" "image" "pareto"
    "policy-file" "recipe" "reuse" "siblings" "sweep" "template"
);

pub fn guide(id: &str) -> Option<&'static str> {
    GUIDES.iter().find(|(own, _)| *own == id).map(|(_, text)| *text)
}

/// A page as a folded block of a comment. Its links to the rest of the manual would lead nowhere, and become text.
pub fn folded(id: &str) -> Option<String> {
    static LINK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\[([^\]]*)\]\([^):]*\)").expect("the pattern is valid"));
    let (title, text) = guide(id)?.trim_start_matches("# ").split_once('\n')?;
    Some(format!("<details><summary>About {title}</summary>\n{}\n</details>", LINK.replace_all(text, "$1")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::CHECKS;

    #[test]
    fn every_check_has_its_page() {
        for check in CHECKS {
            let text = guide(check.id).unwrap_or_else(|| panic!("{} has no page", check.id));
            let title = format!("# Check {}: ", check.number);
            for heading in [&title, "## What it wants", "## Why", "## How to fix a failure"] {
                assert!(text.contains(heading), "the page of {} lacks {heading:?}", check.id);
            }
        }
    }
}
