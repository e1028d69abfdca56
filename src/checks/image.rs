//! Check 6: vLLM and SGLang run their upstream images, and come before vendors' engines.

use std::sync::LazyLock;

use itertools::Itertools;
use serde::Deserialize;

use super::{CheckContext, Finding, Level, Outcome, code, code_list};
use crate::launch::config::Entry;
use crate::launch::{Affected, Engine};
use crate::policy::{Policy, rule_data};
use crate::syntax::text::wildcard_match;

static RULES: LazyLock<ImageRules> = LazyLock::new(|| rule_data(include_str!("../../checks/images.yml")));

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct ImageRules {
    docker_hub: Vec<String>,
    vendor_engines: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum HardwareTier {
    Established,
    New,
    Unlisted,
}

pub fn check(context: &CheckContext) -> Outcome {
    let edited = context.analysis.entries.iter().filter(|affected| affected.edited).collect_vec();
    let unreadable = context.analysis.problems.iter().map(|problem| {
        let hides_entries = context.policy.paths.is_master(&problem.at.path);
        Finding::unreadable(if hides_entries { Level::Fail } else { Level::Warn }, problem)
    });
    if edited.is_empty() {
        return Outcome::na("no master-config entry is added or changed").with(unreadable);
    }
    let findings =
        edited.iter().flat_map(|affected| [owner(&affected.entry, &context.policy), engine_first(affected, context)]);
    let images = code_list(edited.iter().map(|affected| &affected.entry.image));
    Outcome::pass(format!("allowed for the framework and hardware: {images}"))
        .with(findings.flatten().chain(unreadable))
}

fn owner(entry: &Entry, policy: &Policy) -> Option<Finding> {
    let owners = policy.image_owners.get(&entry.framework.to_lowercase())?;
    if hub_owner(&entry.image).is_some_and(|owner| owners.contains(&owner)) {
        return None;
    }
    let (key, image, hardware) = (code(&entry.key), code(&entry.image), code(&entry.hardware));
    let wanted = format!("an image of Docker Hub's {}", code_list(owners));
    let found = format!("{key} runs {image} on {hardware}, not {wanted}");
    let finding = match tier(&entry.hardware, policy) {
        HardwareTier::Established => Finding::fail(found).fix(format!("use {wanted}")),
        HardwareTier::New => Finding::note(format!("{found}, which new hardware may do")),
        HardwareTier::Unlisted => {
            Finding::warn(format!("{found}, and that hardware is listed as neither established nor new"))
                .fix("decide whether the hardware is new, and list it under `hardware` in the policy")
        }
    };
    Some(finding.at(entry.line_of("image")))
}

fn engine_first(Affected { entry, before, .. }: &Affected, context: &CheckContext) -> Option<Finding> {
    let is_open = |framework: &str| {
        matches!(Engine::of_framework(&framework.to_lowercase()).base(), Engine::Vllm | Engine::Sglang)
    };
    let is_same_place = |prefix: &str, hardware: &str| prefix == entry.model_prefix && hardware == entry.hardware;
    // Turning an entry to another model, SKU or kind of engine adds one as surely as a new key does.
    let was_there = |old: &Entry| is_same_place(&old.model_prefix, &old.hardware) && !is_open(&old.framework);
    if is_open(&entry.framework) || before.as_ref().is_some_and(was_there) {
        return None;
    }
    let (key, framework) = (code(&entry.key), code(&entry.framework));
    let place = format!("{} on {}", code(&entry.model_prefix), code(&entry.hardware));
    let mut listed = context.analysis.listed.iter();
    let first = listed.find(|other| is_open(&other.framework) && is_same_place(&other.model_prefix, &other.hardware));
    let missing = format!("{key} adds {framework} for {place}, which has no vLLM or SGLang entry");
    let is_vendor = entry
        .framework
        .to_lowercase()
        .split(['-', '_'])
        .any(|word| RULES.vendor_engines.iter().contains(&word.to_owned()));
    let finding = match first {
        Some(first) => {
            Finding::note(format!("{key} may add {framework}, as {} already runs {place}", code(&first.key)))
        }
        None if tier(&entry.hardware, &context.policy) == HardwareTier::New => {
            Finding::note(format!("{missing}; new hardware may start so"))
        }
        None if is_vendor => Finding::fail(missing).fix("submit a vLLM or SGLang entry for this model and SKU first"),
        None => {
            Finding::warn(missing).fix("decide whether this framework is a vendor's engine, which must come second")
        }
    };
    Some(finding.at(entry.line_of("framework")))
}

fn tier(hardware: &str, policy: &Policy) -> HardwareTier {
    let is_among = |skus: &[String]| skus.iter().any(|sku| wildcard_match(sku, hardware));
    match (is_among(&policy.hardware.established), is_among(&policy.hardware.new)) {
        (true, _) => HardwareTier::Established,
        (false, true) => HardwareTier::New,
        (false, false) => HardwareTier::Unlisted,
    }
}

/// An image's name without Docker Hub's registry, and with enroot's `#` read as `/`.
pub(super) fn normal_image(image: &str) -> String {
    let image = image.trim().trim_start_matches("docker://").replace('#', "/");
    match image.split_once('/') {
        Some((registry, rest)) if RULES.docker_hub.contains(&registry.to_lowercase()) => rest.to_owned(),
        _ => image,
    }
}

/// The first of exactly two names. A registry's host, which holds a dot or a port, is no owner.
fn hub_owner(image: &str) -> Option<String> {
    let image = normal_image(image).to_lowercase();
    let (owner, repository) = image.split('/').collect_tuple()?;
    let is_name = !repository.is_empty() && !image.contains(|letter: char| letter.is_whitespace() || letter == '$');
    (is_name && !owner.contains(['.', ':'])).then(|| owner.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::Status;
    use crate::syntax::Location;

    const MASTER: &str = "configs/gpu-master.yaml";

    fn entry(key: &str, framework: &str, runner: &str, image: &str) -> String {
        format!("{key}:\n  image: {image}\n  model-prefix: heron\n  framework: {framework}\n  runner: {runner}\n")
    }

    fn adding(existing: &str, added: &str) -> Outcome {
        check(&CheckContext::of_files(
            &[(MASTER, &format!("#\n{existing}"))],
            &[(MASTER, &format!("#\n{existing}{added}"))],
        ))
    }

    #[test]
    fn upstream_images_pass_however_they_are_spelled() {
        let spellings =
            ["vllm/serve:v1", "docker.io/vllm/serve:v1@sha256:ab", "docker://docker.io#vllm/serve", "vllm/x"];
        for image in spellings {
            assert_eq!(adding("", &entry("a", "vllm", "b200", image)).status, Status::Pass, "{image}");
        }
    }

    #[test]
    fn look_alikes_fail_at_the_image_line() {
        let others =
            ["rocm/vllm-dev:1", "someone/vllm-openai:1", "ghcr.io#vllm/serve:1", "vllm/a/b", "lmsysorg/sglang", "TBD"];
        for image in others {
            let outcome = adding("", &entry("a", "vllm", "cluster:gb200-east", image));
            assert_eq!(outcome.status, Status::Fail, "{image}");
            assert_eq!(outcome.findings[0].evidence, [Location::new(MASTER, 3)]);
        }
    }

    #[test]
    fn new_hardware_is_exempt_and_unlisted_hardware_warns() {
        let on = |runner| adding("", &entry("a", "sglang", runner, "vendor/fork:1")).status;
        assert_eq!(["mi455x", "tpuv8t", "rtx6000pro-lab"].map(on), [Status::Pass, Status::Pass, Status::Warn]);
    }

    #[test]
    fn wrappers_may_run_any_image() {
        assert_eq!(adding("", &entry("a", "sglang-disagg", "mi355x", "vendor/fork:1")).status, Status::Pass);
    }

    #[test]
    fn a_vendor_engine_needs_an_open_one_on_the_same_sku() {
        let vendor = entry("b", "dynamo-trt", "b200-multinode", "vendor/trt:1");
        let after = |framework, runner| adding(&entry("a", framework, runner, "x/y:1"), &vendor).status;
        assert_eq!(after("dynamo-sglang", "cluster:b200-east"), Status::Pass);
        assert_eq!(after("vllm", "gb200"), Status::Fail);
        assert_eq!(after("tilert", "b200"), Status::Fail);
        assert_eq!(adding("", &entry("b", "unheard-of", "b200", "x/y:1")).status, Status::Warn);
    }

    #[test]
    fn a_vendor_entry_may_be_updated_but_not_moved_to_another_sku() {
        let changed = |runner, image| {
            let (before, after) = (entry("a", "atom", "mi300x", "x/y:1"), entry("a", "atom", runner, image));
            check(&CheckContext::of_files(&[(MASTER, &before)], &[(MASTER, &after)])).status
        };
        assert_eq!([changed("mi300x", "x/y:2"), changed("mi355x", "x/y:1")], [Status::Pass, Status::Fail]);
    }

    #[test]
    fn untouched_entries_are_not_judged_but_an_unreadable_config_fails() {
        let fork = entry("a", "vllm", "b200", "vendor/fork:1");
        assert_eq!(adding(&fork, "# a comment\n").status, Status::Na);
        assert_eq!(adding(&fork, "b: [\n").status, Status::Fail);
    }
}
