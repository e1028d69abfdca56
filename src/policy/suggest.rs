//! Wording for mistakes in a policy file.

use crate::syntax::text::shorten;

const MAX_QUOTE_LEN: usize = 60;
const MIN_SIMILARITY: f64 = 0.6;

pub fn quoted(text: &str) -> String {
    format!("{:?}", shorten(text, MAX_QUOTE_LEN))
}

/// The candidate that `typed` was most likely meant to be: a near spelling, or else a longer or shorter form.
pub fn nearest<'a>(typed: &str, candidates: &[&'a str]) -> Option<&'a str> {
    let typed = shorten(typed, MAX_QUOTE_LEN).to_lowercase();
    let similarity = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let is_part = typed.len() > 2 && (candidate.contains(&typed) || typed.contains(&candidate));
        let spelling = strsim::normalized_damerau_levenshtein(&typed, &candidate);
        if is_part { spelling.max(MIN_SIMILARITY) } else { spelling }
    };
    let scored = candidates.iter().rev().map(|candidate| (similarity(candidate), *candidate));
    let best = scored.filter(|(score, _)| *score >= MIN_SIMILARITY).max_by(|left, right| left.0.total_cmp(&right.0));
    best.map(|(_, candidate)| candidate)
}

pub fn did_you_mean(candidate: &str) -> String {
    format!("did you mean {}?", quoted(candidate))
}

/// The nearest candidate as a question, or else all of them.
pub fn or_else_listed(typed: &str, candidates: &[&str]) -> String {
    nearest(typed, candidates).map_or_else(|| format!("use one of {}", candidates.join(", ")), did_you_mean)
}
