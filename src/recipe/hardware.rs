//! GPUs, by their ids in recipes and their names in text.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::rules::{RULES, pattern};

struct Name {
    pattern: Regex,
    brand: &'static str,
    gpus: Vec<&'static str>,
}

/// A count may touch a name, as in `8xH200`.
fn whole_word(words: &str) -> Regex {
    pattern(&format!(r"(?-u:\b|[0-9]x)(?:{words})s?(?:[^a-z0-9]|$)"))
}

static NAMES: LazyLock<Vec<Name>> = LazyLock::new(|| {
    let ids = RULES.gpus.iter().map(|(id, gpu)| Name { pattern: whole_word(id), brand: &gpu.brand, gpus: vec![id] });
    let others = RULES.hardware_names.iter().map(|name| Name {
        pattern: whole_word(&name.pattern),
        brand: &name.brand,
        gpus: name.gpus.iter().map(String::as_str).collect(),
    });
    ids.chain(others).collect()
});

static BRANDS: LazyLock<Vec<(&str, Regex)>> =
    LazyLock::new(|| RULES.brands.iter().map(|(brand, pattern)| (brand.as_str(), whole_word(pattern))).collect());

static NOT_NAMES: LazyLock<Regex> = LazyLock::new(|| pattern(&RULES.not_names));

/// Addresses, images and checkpoints: `amd/Model-MXFP4` names no hardware, but `AMD/NVIDIA` does.
static PATHS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(^|[^A-Za-z0-9])[a-z][a-z0-9.:_-]*/[!-~]*-[!-~]*").expect("the pattern is valid"));

/// `text` without the phrases that only seem to name hardware or a variant.
pub(super) fn without_false_names(text: &str) -> String {
    NOT_NAMES.replace_all(text, " ").into_owned()
}

/// The GPUs that `text` names. `None` if it names no hardware; empty if it names only hardware that we do not list.
pub(super) fn named_in(text: &str) -> Option<Vec<String>> {
    let text = without_false_names(&PATHS.replace_all(text, " "));
    let names: Vec<_> = NAMES.iter().filter(|name| name.pattern.is_match(&text)).collect();
    let is_narrowed = |brand: &str| names.iter().any(|name| name.brand == brand);
    let brands: Vec<_> = BRANDS.iter().filter(|(brand, words)| words.is_match(&text) && !is_narrowed(brand)).collect();
    let named = RULES.gpus.iter().filter(|(id, gpu)| {
        names.iter().any(|name| name.gpus.contains(&id.as_str())) || brands.iter().any(|(brand, _)| *brand == gpu.brand)
    });
    (!names.is_empty() || !brands.is_empty()).then(|| named.map(|(id, _)| id.clone()).collect())
}

/// The GPUs that the id of a page's option means, such as `mi300x_mi325x` or `rtx_pro_6000`.
pub(super) fn of_choice(id: &str) -> Option<Vec<String>> {
    named_in(&id.replace('_', " "))
}

pub(super) fn all() -> impl Iterator<Item = &'static str> {
    RULES.gpus.keys().map(String::as_str)
}

/// `gpus`, with each brand or generation that is there in full under its own name.
pub(super) fn summarize(gpus: Vec<&'static str>) -> Vec<&'static str> {
    let is_whole = |family: &&str| all().all(|gpu| gpus.contains(&gpu) || !families(gpu).contains(family));
    gpus.iter().map(|gpu| families(gpu).into_iter().rfind(is_whole).unwrap_or(gpu)).unique().collect()
}

/// The ids by which recipes know exactly this GPU.
pub(super) fn ids(gpu: &str) -> Vec<&str> {
    let others = RULES.gpus.get(gpu).into_iter().flat_map(|known| &known.also);
    std::iter::once(gpu).chain(others.map(String::as_str)).collect()
}

pub fn is_amd(gpu: &str) -> bool {
    families(gpu).contains(&"amd")
}

/// The GPU's generation, then its brand.
pub(super) fn families(gpu: &str) -> Vec<&'static str> {
    RULES.gpus.get(gpu).map_or_else(Vec::new, |known| vec![known.generation.as_str(), &known.brand])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_names_hardware() {
        let cases = [
            ("NVIDIA, TP8 (8xH200 / H20)", Some("h200")),
            ("On AMD MI355X this helps; other MI3xx GPUs differ", Some("mi355x")),
            ("GB200 trays", Some("gb200")),
            ("ROCm (gfx942) or Hopper", Some("h100 h200 mi300x mi325x")),
            ("AMD notes", Some("mi300x mi325x mi350x mi355x mi455x")),
            ("On one A100", Some("")),
            ("Serve `amd/Model-MXFP4`, quantized by NVIDIA, from vllm/vllm-openai-rocm", None),
        ];
        for (text, expected) in cases {
            assert_eq!(named_in(text).map(|gpus| gpus.join(" ")).as_deref(), expected, "{text}");
        }
    }
}
