//! Whether a sign-off says where an acceptance length comes from.

use std::sync::LazyLock;

use regex::Regex;

static TOPIC: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i:golden|acceptance|accept[ _-]?len|acc[ _]len)|\bAL\b").expect("a valid pattern"));
static SOURCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)https?://|#\d+|\.ya?ml\b|speed-?bench|\b(run|pr) \d+|\b(source\w*|measured|collected|collection|(taken|comes?|is|are) from)\b").expect("a valid pattern")
});

/// One remark has to speak of the acceptance length and point somewhere. A person follows the pointer.
pub(super) fn names_source(detail: &str, length: f64) -> bool {
    let value = format!("{length:.2}");
    remarks(detail).iter().any(|remark| (TOPIC.is_match(remark) || remark.contains(&value)) && SOURCE.is_match(remark))
}

/// The paragraphs of a text, each item of a list being one.
fn remarks(text: &str) -> Vec<String> {
    let mut remarks: Vec<String> = Vec::new();
    for line in text.lines() {
        match remarks.last_mut() {
            Some(remark) if !line.trim().is_empty() && !line.starts_with(['-', '*', '+']) => remark.extend([" ", line]),
            _ => remarks.push(line.to_owned()),
        }
    }
    remarks
}
