//! What the schema cannot say about a policy's values: their normal form, and which make no sense.

use std::sync::LazyLock;

use itertools::Itertools;
use jiff::tz::{self, TimeZone};
use regex::Regex;

use super::suggest::{did_you_mean, nearest, or_else_listed, quoted};
use super::{NAME_PARTS, Policy, Profile, Rule};
use crate::snapshot::join_path;

const MAX_STATUS_NAME_LEN: usize = 100;
const SCENARIOS: [&str; 3] = ["agentic", "fixed-length", "video"];
const PLACEHOLDERS: [&str; 3] = ["{owners}", "{checklist}", "{opening}"];

static LENGTHS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^[0-9*]+k[0-9*]+k$").expect("a valid pattern"));
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{[a-z]+\}").expect("a valid pattern"));

/// A dotted key, and what is wrong with its value.
pub type ValueError = (String, String);

#[derive(Clone, Copy, PartialEq)]
enum PathKind {
    File,
    Folder,
    /// A folder under another, which may be `.`.
    Subfolder,
    Prefix,
}

/// Brings values to the form that the checks compare, and lists those that cannot be used.
pub fn normalize(policy: &mut Policy) -> Vec<ValueError> {
    let hardware = policy.hardware.established.iter_mut().chain(&mut policy.hardware.new);
    let scenarios = policy.rules.iter_mut().flat_map(|rule| &mut rule.scenario);
    hardware
        .chain(scenarios)
        .chain(policy.image_owners.values_mut().flatten())
        .for_each(|name| *name = name.trim().to_lowercase());
    policy.comments.visualizer = policy.comments.visualizer.trim_end_matches('/').to_owned();

    let mut errors = normalize_paths(policy);
    let singles = [
        ("time-zone", time_zone(&policy.time_zone)),
        ("status-name", status_name(&policy.status_name)),
        ("comments.visualizer", visualizer(&policy.comments.visualizer)),
        ("comments.reminder-text", reminder_text(&policy.comments.reminder_text)),
    ];
    errors.extend(singles.into_iter().filter_map(|(key, message)| Some((key.to_owned(), message?))));
    let names = policy.scripts.names.iter().enumerate();
    errors.extend(
        names.filter_map(|(index, own)| Some((format!("scripts.names.{index}"), script_names(&own.patterns)?))),
    );
    errors.extend(super::review::errors(policy));
    errors.extend(policy.image_owners.keys().filter_map(|framework| image_framework(framework)));
    errors.extend(policy.rules.iter().enumerate().flat_map(|(index, own)| rule(&format!("rules.{index}"), own)));
    errors.extend(
        policy.exceptions.iter().enumerate().flat_map(|(index, own)| own.errors(&format!("exceptions.{index}"))),
    );
    errors
}

fn normalize_paths(policy: &mut Policy) -> Vec<ValueError> {
    use PathKind::{File, Folder, Prefix, Subfolder};
    use std::slice::from_mut as one;
    let (paths, folders, recipes) = (&mut policy.paths, &mut policy.scripts.folders, &mut policy.srt_recipes);
    let keys = [
        ("paths.configs", Folder, paths.configs.as_mut_slice()),
        ("paths.benchmarks", Folder, one(&mut paths.benchmarks)),
        ("paths.launchers", Folder, paths.launchers.as_mut_slice()),
        ("paths.changelog", File, one(&mut paths.changelog)),
        ("paths.checklist", File, one(&mut paths.checklist)),
        ("paths.models", File, one(&mut paths.models)),
        ("paths.thresholds", File, paths.thresholds.as_mut_slice()),
        ("paths.golden-curves", Folder, one(&mut paths.golden_curves)),
        ("paths.waivers", Folder, one(&mut paths.waivers)),
        ("paths.sweep-workflow", File, one(&mut paths.sweep_workflow)),
        ("paths.harness", Prefix, paths.harness.as_mut_slice()),
        ("paths.clients", Prefix, paths.clients.as_mut_slice()),
        ("scripts.library", File, one(&mut policy.scripts.library)),
        ("scripts.folders.fixed-length", Subfolder, folders.fixed_length.as_mut_slice()),
        ("scripts.folders.agentic", Subfolder, folders.agentic.as_mut_slice()),
        ("scripts.folders.multi-node", Subfolder, folders.multi_node.as_mut_slice()),
        ("scripts.folders.multi-node-agentic", Subfolder, folders.multi_node_agentic.as_mut_slice()),
        ("srt-recipes.single-node-folder", Folder, one(&mut recipes.single_node_folder)),
        ("srt-recipes.multi-node-folder", Folder, one(&mut recipes.multi_node_folder)),
        ("srt-recipes.shared-folder", Folder, one(&mut recipes.shared_folder)),
    ];
    let mut errors = Vec::new();
    for (key, kind, values) in keys {
        for value in values {
            match normal_path(value, kind) {
                Ok(path) => *value = path,
                Err(why) => errors.push((key.to_owned(), format!("the path {} {why}", quoted(value)))),
            }
        }
    }
    errors
}

fn normal_path(typed: &str, kind: PathKind) -> Result<String, &'static str> {
    let typed = typed.trim().replace('\\', "/");
    let inside = join_path("", typed.trim_start_matches('/'));
    let inside = inside.filter(|path| !path.is_empty() || kind == PathKind::Subfolder);
    let path = inside.ok_or("must name something inside the repository")?;
    match (kind, typed.ends_with('/')) {
        _ if path.contains('*') => Err("cannot hold a wildcard"),
        (PathKind::File, true) => Err("must name a file, not a folder"),
        _ if path.is_empty() => Ok("./".to_owned()),
        (PathKind::Folder | PathKind::Subfolder, _) | (PathKind::Prefix, true) => Ok(path + "/"),
        (PathKind::File | PathKind::Prefix, false) => Ok(path),
    }
}

fn time_zone(name: &str) -> Option<String> {
    TimeZone::get(name).err()?;
    let zones = tz::db().available().map(|zone| zone.to_string()).sorted().collect_vec();
    let hint = nearest(&name.replace(' ', "_"), &zones.iter().map(String::as_str).collect_vec())
        .map_or_else(|| "use an IANA name such as \"America/Los_Angeles\"".to_owned(), did_you_mean);
    Some(format!("unknown time zone {}; {hint}", quoted(name)))
}

fn status_name(name: &str) -> Option<String> {
    let fits = name.chars().count() <= MAX_STATUS_NAME_LEN && !name.contains(char::is_control);
    (!fits).then(|| format!("\"status-name\" must be one line of at most {MAX_STATUS_NAME_LEN} characters"))
}

fn visualizer(address: &str) -> Option<String> {
    let is_site = url::Url::parse(address).is_ok_and(|url| matches!(url.scheme(), "http" | "https"));
    (!is_site).then(|| format!("the visualizer {} must be an address that starts with https://", quoted(address)))
}

fn reminder_text(text: &str) -> Option<String> {
    let mut others =
        PLACEHOLDER.find_iter(text).map(|found| found.as_str()).filter(|name| !PLACEHOLDERS.contains(name));
    others.find_map(|name| {
        Some(format!("unknown placeholder {}; {}", quoted(name), did_you_mean(nearest(name, &PLACEHOLDERS)?)))
    })
}

fn script_names(patterns: &[String]) -> Option<String> {
    let used = patterns.iter().flat_map(|pattern| PLACEHOLDER.find_iter(pattern)).map(|found| found.as_str());
    match used.into_iter().find(|name| !NAME_PARTS.contains(name)) {
        Some(name) => Some(format!("unknown placeholder {}; {}", quoted(name), or_else_listed(name, &NAME_PARTS))),
        None => patterns.is_empty().then(|| "an item of \"scripts.names\" needs \"patterns\"".to_owned()),
    }
}

/// Any framework may be named, but a slip of one letter from a built-in one would silently set nothing.
fn image_framework(typed: &str) -> Option<ValueError> {
    let is_slip = |known: &String| known != typed && strsim::damerau_levenshtein(known, &typed.to_lowercase()) <= 1;
    let meant = Policy::builtin(Profile::Flat).image_owners.into_keys().find(is_slip)?;
    Some((format!("image-owners.{typed}"), format!("unknown framework {}; {}", quoted(typed), did_you_mean(&meant))))
}

fn rule(key: &str, rule: &Rule) -> Vec<ValueError> {
    let mut errors = Vec::new();
    if rule.ban.is_empty() == rule.require.is_empty() {
        errors.push((key.to_owned(), "a rule needs either \"ban\" or \"require\", and not both".to_owned()));
    } else if rule.subject().is_none() {
        let forms = "write --flag, --flag value, VARIABLE or VARIABLE=value, one to a rule";
        errors.push((key.to_owned(), format!("{} is not one flag or variable; {forms}", quoted(rule.typed()))));
    }
    for scenario in rule.scenario.iter().filter(|name| !SCENARIOS.contains(&name.as_str()) && !LENGTHS.is_match(name)) {
        let hint = nearest(scenario, &SCENARIOS)
            .map_or_else(|| "use agentic, fixed-length, video, or lengths such as 8k1k".to_owned(), did_you_mean);
        errors.push((format!("{key}.scenario"), format!("unknown scenario {}; {hint}", quoted(scenario))));
    }
    errors
}
