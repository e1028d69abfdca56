//! The checkpoint, the image and the labels of a row, beside what its launch has.

use itertools::Itertools;

use super::RULES;
use crate::analysis::Analysis;
use crate::checks::image::normal_image;
use crate::checks::{Finding, Level, code};
use crate::launch::config::{Entry, SearchSpaceRow};
use crate::launch::srt::MODEL_MOUNT;
use crate::launch::{Engine, Launch, Scenario, Setting, flags};
use crate::syntax::paths::file_name;
use crate::syntax::text::wildcard_match;
use crate::syntax::{Location, Value};

pub fn findings(launch: &Launch, entry: &Entry, row: &SearchSpaceRow, analysis: &Analysis) -> Vec<Finding> {
    let mut findings = checkpoints(launch, entry);
    findings.extend(images(launch, entry, row));
    findings.extend(speculation(launch, row, analysis));
    findings.extend(offloading(launch, row));
    findings
}

fn checkpoints(launch: &Launch, entry: &Entry) -> Vec<Finding> {
    let served = launch.servers.iter().filter_map(|server| {
        let is_profile =
            |model: &&Setting| flags::has_model_profiles(server.engine) && !model.value.text().contains('/');
        server.args.get("model").filter(|model| !is_profile(model))
    });
    let served = served.filter_map(|model| Some((model.value.known()?, model)));
    let of_recipe = launch.orchestration.get("model.path");
    // Any other name is a cluster's alias.
    let of_recipe = of_recipe.and_then(|path| {
        let text = path.value.text();
        Some((text.strip_prefix("hf:").or(text.starts_with(['/', '.', '~']).then_some(text))?, path))
    });
    let finding = |(served, setting): (&str, &Setting)| {
        let (own, found) = (entry.model.to_lowercase(), served.to_lowercase());
        let is_copy =
            found.split('/').any(|folder| folder == file_name(&own) || folder.ends_with(&own.replace('/', "--")));
        let level = match flags::is_hub_id(served) {
            _ if own.is_empty() || own == found => return None,
            // Check 23 reports a launcher that mounts another folder there.
            _ if served.trim_end_matches('/') == MODEL_MOUNT => return None,
            true => Level::Fail,
            false if is_copy => return None,
            // A folder that is not named like a checkpoint may hold any.
            false if file_name(served).contains(|letter: char| letter.is_ascii_digit()) => Level::Fail,
            false => Level::Warn,
        };
        let (name, own) = (code(launch.name()), code(&entry.model));
        let message = format!("{name} has the checkpoint {own} in the master config, but serves {}", code(served));
        Some(
            Finding::new(level, message)
                .at(&setting.at)
                .at(entry.line_of("model"))
                .fix("Serve the checkpoint that the master config names."),
        )
    };
    served.chain(of_recipe).filter_map(finding).collect()
}

/// Checks 2 and 6 go by the master config's image. In a recipe, a name without a tag is a cluster's alias for it.
fn images(launch: &Launch, entry: &Entry, row: &SearchSpaceRow) -> Vec<Finding> {
    // A row may declare a role's own image, as in `PREFILL_IMAGE`.
    let of_roles = row.exports().filter(|own| own.name.ends_with("_IMAGE")).collect_vec();
    let is_other = |setting: &&Setting| {
        let image = setting.value.text();
        matches!(setting.name.split('.').collect_vec()[..], ["model", "container"] | ["roles", _, "container"])
            && image.contains(':')
            && normal_image(image) != normal_image(&entry.image)
            && !(setting.name.starts_with("roles.") && of_roles.iter().any(|own| own.value.text() == image))
    };
    let of_recipe = launch.orchestration.iter().filter(is_other).map(|own| (&own.value, &own.at, "recipe"));
    let of_launcher = launch.substitutes.images.iter().map(|own| (&own.value, &own.at, "launcher"));
    let finding = |(image, at, place): (&Value, &Location, &str)| {
        let level = if image.known().is_some() { Level::Fail } else { Level::Warn };
        let (name, own) = (code(launch.name()), code(&entry.image));
        Finding::new(
            level,
            format!("{name} has the image {own} in the master config, but {} in its {place}", code(image)),
        )
        .at(at)
        .fix("Make them agree: results are labelled with the master config's image.")
    };
    of_recipe.chain(of_launcher).map(finding).collect()
}

fn is_readable(launch: &Launch) -> bool {
    !launch.servers.is_empty()
        && launch.servers.iter().all(|server| server.unread.is_empty() && server.engine != Engine::Other)
}

fn speculation(launch: &Launch, row: &SearchSpaceRow, analysis: &Analysis) -> Option<Finding> {
    let (name, label) = (code(launch.name()), row.spec_decoding());
    // A curve may stop drafting at its highest concurrencies, and keep its label.
    let mut of_config = analysis.launches.iter().filter(|other| other.name() == launch.name());
    let finding = match launch.speculation() {
        Some(found) if label == "none" => Finding::warn(format!(
            "{name} uses speculative decoding ({}), but its row does not say so",
            code(found.switch)
        ))
        .at(&found.switch.at),
        None if label != "none" && of_config.all(|other| is_readable(other) && !other.is_speculative()) => {
            Finding::warn(format!(
                "{name} has {} in its row, but uses no speculative decoding",
                code(format!("spec-decoding: {label}"))
            ))
        }
        _ => return None,
    };
    Some(finding.at(&row.at).fix("Correct `spec-decoding` in the row: it labels the result."))
}

fn offloading(launch: &Launch, row: &SearchSpaceRow) -> Option<Finding> {
    let offloads = |setting: &&Setting| {
        let text = setting.to_string().to_lowercase();
        !flags::is_off(setting.value.text()) && RULES.offloading.iter().any(|pattern| wildcard_match(pattern, &text))
    };
    let found = launch.servers.iter().flat_map(|server| server.args.iter()).find(offloads);
    let label = row.fields.known("kv-offloading").or(row.fields.known("offloading")).unwrap_or("none");
    let name = code(launch.name());
    let finding = match found {
        _ if launch.target.scenario != Scenario::Agentic => return None,
        Some(setting) if label == "none" => Finding::warn(format!(
            "{name} offloads its KV cache ({}), but its row does not say so",
            code(&setting.name)
        ))
        .at(&setting.at),
        None if label != "none" && is_readable(launch) => Finding::warn(format!(
            "{name} has {} in its row, but no setting that offloads",
            code(format!("kv-offloading: {label}"))
        )),
        _ => return None,
    };
    Some(finding.at(&row.at).fix("Correct `kv-offloading` in the row: it labels the result."))
}
