//! The name of a row's script, and what the name of a script says.

use itertools::iproduct;

use crate::facts::Files;
use crate::launch::config::{Entry, SearchSpaceRow};
use crate::launch::{Scenario, Target};
use crate::policy::{NAME_PARTS, Policy, Scripts};
use crate::syntax::Location;

const UNNAMED: &str = "unknown";

/// The paths that launchers try for a row, in their order.
pub fn candidates(entry: &Entry, row: &SearchSpaceRow, policy: &Policy) -> Vec<String> {
    let scripts = &policy.scripts;
    let suffix = if row.spec_decoding() == "mtp" { &scripts.speculative_suffix } else { "" };
    let values = [&*entry.model_prefix, &entry.precision, &entry.hardware, &entry.framework, suffix];
    let fill = |pattern: &String| {
        NAME_PARTS.iter().zip(values).fold(pattern.clone(), |name, (part, value)| name.replace(part, value))
    };
    let allows = |names: &[String], name| names.is_empty() || names.contains(name);
    let names = scripts.names.iter().find(|names| {
        names.multi_node == entry.multinode
            && allows(&names.framework, &entry.framework)
            && allows(&names.hardware, &entry.hardware)
    });
    let stems: Vec<_> = names.iter().flat_map(|names| &names.patterns).map(fill).collect();
    let paths = iproduct!(folders(entry.multinode, row.scenario, scripts), stems, &scripts.endings)
        .map(|(folder, stem, ending)| format!("{}{folder}{stem}{ending}", policy.paths.benchmarks));
    let chosen = row.exports().filter(|setting| setting.name == scripts.override_variable).last();
    chosen.map(|setting| setting.value.text().to_owned()).into_iter().chain(paths).collect()
}

pub fn script_of(entry: &Entry, row: &SearchSpaceRow, files: Files, policy: &Policy) -> Option<String> {
    candidates(entry, row, policy).into_iter().find(|path| files.exists(path))
}

fn folders(multinode: bool, scenario: Scenario, scripts: &Scripts) -> impl Iterator<Item = &str> + Clone {
    let folders = match (multinode, scenario == Scenario::Agentic) {
        (false, false) => &scripts.folders.fixed_length,
        (false, true) => &scripts.folders.agentic,
        (true, false) => &scripts.folders.multi_node,
        (true, true) => &scripts.folders.multi_node_agentic,
    };
    folders.iter().map(|folder| folder.trim_start_matches("./"))
}

/// What the path of a script in a launch folder tells.
pub struct Named {
    /// Its framework may be empty.
    pub target: Target,
    pub is_speculative: bool,
    /// Whether launchers would look for such a name. If not, it may be a helper's.
    pub is_usual: bool,
}

pub fn read(path: &str, policy: &Policy) -> Option<Named> {
    let (scripts, relative) = (&policy.scripts, path.strip_prefix(&policy.paths.benchmarks)?);
    let (folder, name) = relative.split_at(relative.rfind('/').map_or(0, |slash| slash + 1));
    let fixed = Scenario::FixedLength { isl: 0, osl: 0 };
    let mut kinds = iproduct!([false, true], [fixed, Scenario::Agentic]);
    let (multinode, scenario) =
        kinds.find(|(multinode, scenario)| folders(*multinode, *scenario, scripts).any(|own| own == folder))?;
    let stem = scripts.endings.iter().rev().find_map(|ending| name.strip_suffix(ending))?;
    let is_speculative = stem.contains(&scripts.speculative_suffix);

    // The name is read by the positions of the parts in the fullest pattern.
    let patterns = scripts.names.iter().filter(|names| names.multi_node == multinode).flat_map(|names| &names.patterns);
    let pattern = patterns.rev().max_by_key(|pattern| pattern.matches('{').count())?.replace("{speculative}", "");
    let separator = pattern.split_once('}').and_then(|(_, rest)| rest.chars().next()).unwrap_or('/');
    let stem = stem.replace(&scripts.speculative_suffix, "");
    let part = |name| pattern.split(separator).zip(stem.split(separator)).find(|(own, _)| *own == name).map(|it| it.1);
    // Every precision and every SKU has a digit; the words of a helper's name have none.
    let [precision, hardware] =
        ["{precision}", "{hardware}"].map(|name| part(name).filter(|part| part.contains(|c: char| c.is_ascii_digit())));
    let target = Target {
        key: None,
        at: Location::new(path, 1),
        model_prefix: part("{model}").unwrap_or(UNNAMED).to_owned(),
        model: None,
        precision: precision.unwrap_or(UNNAMED).to_owned(),
        framework: part("{framework}").unwrap_or_default().to_owned(),
        hardware: hardware.unwrap_or(UNNAMED).to_owned(),
        multinode,
        scenario,
        concurrencies: Vec::new(),
    };
    Some(Named { target, is_speculative, is_usual: precision.and(hardware).is_some() })
}
