//! The name of a row's script, and what the name of a script says.

use itertools::iproduct;

use super::rules::RULES;
use crate::facts::Files;
use crate::launch::config::{Entry, SearchSpaceRow};
use crate::launch::{Scenario, Target};
use crate::policy::Policy;
use crate::syntax::Location;

const OVERRIDE: &str = "BENCH_SCRIPT_OVERRIDE";
const UNNAMED: &str = "unknown";

/// The paths that launchers try for a row, in their order.
pub fn candidates<'a>(
    entry: &Entry,
    row: &SearchSpaceRow,
    policy: &'a Policy,
) -> impl Iterator<Item = String> + use<'a> {
    let base = format!("{}_{}_{}", entry.model_prefix, entry.precision, entry.hardware);
    let speculation = if row.spec_decoding() == "mtp" { "_mtp" } else { "" };
    let named = format!("{base}_{}", entry.framework);
    let mut stems = match entry.multinode {
        true => vec![format!("{named}-disagg"), named],
        false => vec![format!("{named}{speculation}"), format!("{base}{speculation}")],
    };
    if RULES.always_named.contains(&entry.framework) && !entry.multinode {
        stems.pop();
    } else if entry.multinode || RULES.plain_name_first.contains(&entry.hardware) {
        stems.reverse();
    }
    let paths = iproduct!(folders(entry.multinode, row.scenario), stems, &RULES.endings)
        .map(|(folder, stem, ending)| format!("{}{folder}{stem}{ending}", policy.paths.benchmarks));
    let chosen = row.exports().filter(|setting| setting.name == OVERRIDE).last();
    chosen.map(|setting| setting.value.text().to_owned()).into_iter().chain(paths)
}

pub fn script_of(entry: &Entry, row: &SearchSpaceRow, files: Files, policy: &Policy) -> Option<String> {
    candidates(entry, row, policy).find(|path| files.exists(path))
}

fn folders(multinode: bool, scenario: Scenario) -> &'static [String] {
    match (multinode, scenario == Scenario::Agentic) {
        (false, false) => &RULES.folders.fixed_length,
        (false, true) => &RULES.folders.agentic,
        (true, false) => &RULES.folders.multi_node,
        (true, true) => &RULES.folders.multi_node_agentic,
    }
}

/// What the path of a script in a launch folder tells.
pub struct Named {
    /// Its framework may be empty.
    pub target: Target,
    pub speculates: bool,
    /// Whether launchers would look for such a name. If not, it may be a helper's.
    pub is_usual: bool,
}

pub fn read(path: &str, policy: &Policy) -> Option<Named> {
    let relative = path.strip_prefix(&policy.paths.benchmarks)?;
    let (folder, name) = relative.split_at(relative.rfind('/').map_or(0, |slash| slash + 1));
    let fixed = Scenario::FixedLength { isl: 0, osl: 0 };
    let mut kinds = iproduct!([false, true], [fixed, Scenario::Agentic]);
    let (multinode, scenario) =
        kinds.find(|(multinode, scenario)| folders(*multinode, *scenario).iter().any(|own| own == folder))?;
    let stem = RULES.endings.iter().rev().find_map(|ending| name.strip_suffix(ending))?;
    let parts: Vec<&str> = stem.split('_').collect();
    // Every precision and every SKU has a digit; the words of a helper's name have none.
    let [precision, hardware] =
        [1, 2].map(|index| parts.get(index).copied().filter(|part| part.contains(|c: char| c.is_ascii_digit())));
    let rest = parts.get(3..).unwrap_or_default();
    let target = Target {
        key: None,
        at: Location::new(path, 1),
        model_prefix: parts.first()?.to_string(),
        model: None,
        precision: precision.unwrap_or(UNNAMED).to_owned(),
        framework: rest.iter().find(|part| **part != "mtp").unwrap_or(&"").to_string(),
        hardware: hardware.unwrap_or(UNNAMED).to_owned(),
        multinode,
        scenario,
        concurrencies: Vec::new(),
    };
    Some(Named { target, speculates: rest.contains(&"mtp"), is_usual: precision.and(hardware).is_some() })
}
