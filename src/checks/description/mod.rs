//! Check 15: the description names no image or value that the head contradicts.

#[cfg(test)]
mod tests;

use itertools::Itertools;

use super::image::normal_image;
use super::{CheckContext, Finding, Outcome, code, code_list};
use crate::analysis::documents::claims::Claim;
use crate::launch::{Engine, Launch, Setting, flags};

/// Fewer hex digits than this do not abbreviate a commit.
const SHORTEST_HASH: usize = 6;
const FIX: &str = "bring the description up to date, or the code";

pub fn check(context: &CheckContext) -> Outcome {
    if context.analysis.entries.is_empty() && context.analysis.launches.is_empty() {
        return Outcome::na("no benchmark is affected");
    }
    let findings = context.analysis.documents.claims.iter().filter_map(|claim| match &claim.name {
        Some(name) => other_value(name, claim, context),
        None => other_image(claim, context),
    });
    Outcome::pass("the description names no image or value that the head contradicts").with(findings)
}

fn other_image(claim: &Claim, context: &CheckContext) -> Option<Finding> {
    let entries = &context.analysis.entries;
    let mut old_images = entries.iter().filter_map(|affected| affected.before.as_ref()).map(|entry| &entry.image);
    let is_old = old_images.any(|image| names_image(&claim.value, image));
    let is_current = entries.iter().any(|affected| names_image(&claim.value, &affected.entry.image));
    // With every real image named too, a further one is there for some other reason.
    let untold = entries.iter().map(|affected| &affected.entry);
    let untold = untold.filter(|entry| !context.facts.description.contains(tag_of(&entry.image))).collect_vec();
    let is_elsewhere = || entries.iter().all(|affected| !affected.edited) && !claim.asserted;
    if is_current || untold.is_empty() || (is_old && !claim.asserted) || is_elsewhere() {
        return None;
    }
    let (said, real) = (code(claim.value.trim_end_matches('.')), code_list(untold.iter().map(|entry| &entry.image)));
    let finding = Finding::fail(format!("the description names the image {said}, but the head runs {real}")).fix(FIX);
    Some(untold.iter().fold(finding, |finding, entry| finding.at(entry.line_of("image"))))
}

/// People leave out the registry and the digest, and cut long tags short.
fn names_image(said: &str, image: &str) -> bool {
    let (said, image) = (normal_image(said), normal_image(image));
    let stem = said.trim_end_matches(['.', '…']);
    let hex_digits = stem.chars().rev().take_while(char::is_ascii_hexdigit).count();
    let is_cut_short = said.ends_with("...") || said.ends_with('…') || hex_digits >= SHORTEST_HASH;
    image.split_once(stem).is_some_and(|(registry, rest)| {
        (registry.is_empty() || registry.ends_with('/'))
            && (rest.is_empty() || rest.starts_with(['@', '-']) || is_cut_short)
    })
}

fn tag_of(image: &str) -> &str {
    let name = image.split_once('@').map_or(image, |(name, _)| name);
    name.rsplit_once(':').map_or(name, |(_, tag)| tag)
}

fn other_value(name: &str, claim: &Claim, context: &CheckContext) -> Option<Finding> {
    let agrees = |(engine, setting): &(Engine, &Setting)| {
        setting.value.known().is_none_or(|own| match flags::is_parallel_kind(*engine, &setting.name) {
            true => own == claim.value,
            false => flags::same_value(*engine, &setting.name, own, &claim.value),
        })
    };
    let now = settings_named(name, &context.analysis.launches);
    let is_old = settings_named(name, &context.analysis.launches_before).iter().any(agrees);
    let is_like = |(_, setting): &(Engine, &Setting)| is_number(setting.value.text()) == is_number(&claim.value);
    let is_switch = |(_, setting): &(Engine, &Setting)| ["true", "false"].contains(&setting.value.text());
    let is_comparable = now.iter().any(is_like) && !now.iter().any(is_switch);
    if !is_comparable || now.iter().any(agrees) || (is_old && !claim.asserted) {
        return None;
    }
    let real = code_list(now.iter().map(|(_, setting)| &setting.value));
    let message = format!("the description gives {} as {}, but the head has {real}", code(name), code(&claim.value));
    let lines = now.iter().map(|(_, setting)| &setting.at).unique();
    Some(lines.fold(Finding::fail(message).fix(FIX), Finding::at))
}

fn settings_named<'a>(typed: &str, launches: &'a [Launch]) -> Vec<(Engine, &'a Setting)> {
    let mut found = Vec::new();
    for launch in launches {
        for server in &launch.servers {
            let name = flags::canonical(server.engine, typed);
            let places = [&server.args, &server.env, &launch.launcher_env];
            found.extend(places.into_iter().filter_map(|settings| Some((server.engine, settings.get(&name)?))));
        }
    }
    found
}

fn is_number(text: &str) -> bool {
    text.parse::<f64>().is_ok()
}
