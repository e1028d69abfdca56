//! Golden curves: the acceptance length measured for a model, by thinking mode and draft length.

mod select;

pub use select::{DraftConfig, Thinking};

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::config::Entry;
use super::{Launch, Scenario};
use crate::facts::{BlobId, Files, Sides};
use crate::policy::Policy;
use crate::syntax::yaml::Node;
use crate::syntax::{Location, Problem};

const IDENTITIES: &str = "identities";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Curves {
    pub on_main: Vec<Curve>,
    /// The curves at the head, if the pull request changes any. They never make a launch pass.
    pub proposed: Vec<Curve>,
    /// What could not be read on main.
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Curve {
    pub path: String,
    /// The file's name without its extension.
    pub name: String,
    /// What `identities.yaml` says a launch must be like. Without that file, the name decides.
    selector: Option<Selector>,
    values: BTreeMap<String, BTreeMap<u64, f64>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Selector {
    model_prefixes: Vec<String>,
    traits: BTreeMap<String, String>,
}

/// A model prefix and, if known, the checkpoint.
type Model<'a> = (&'a str, Option<&'a str>);

impl Curves {
    /// What can be fetched along with the entries' scripts, before it is known whether they use speculative decoding.
    pub(crate) fn blobs_to_read(entries: &[&Entry], main: Files, policy: &Policy) -> Vec<BlobId> {
        let drafts = |entry: &&&Entry| {
            entry.rows.iter().any(|row| row.scenario == Scenario::Agentic && row.spec_decoding() != "none")
        };
        let models =
            entries.iter().filter(drafts).map(|entry| (&*entry.model_prefix, Some(&*entry.model))).collect_vec();
        let is_wanted =
            |name: &str| models.iter().any(|model| name == IDENTITIES || select::is_named_for(name, *model));
        let mut listed = listed(main, policy);
        if listed.contains_key(IDENTITIES) {
            listed.retain(|name, _| *name == IDENTITIES);
        }
        main.ids(listed.into_iter().filter(|(name, _)| is_wanted(name)).map(|(_, path)| path))
    }

    pub(crate) fn load(launches: &[Launch], sides: Sides, policy: &Policy) -> Self {
        let speculative =
            launches.iter().filter(|launch| launch.target.scenario == Scenario::Agentic && launch.is_speculative());
        let models = speculative
            .map(|launch| (&*launch.target.model_prefix, launch.target.model.as_deref()))
            .unique()
            .collect_vec();
        if models.is_empty() {
            return Self::default();
        }
        let (on_main, problems) = read(&models, sides.main, policy);
        let changes_curves = sides.changes.iter().any(|change| change.path.starts_with(&policy.paths.golden_curves));
        let proposed = if changes_curves { read(&models, sides.head, policy).0 } else { Vec::new() };
        Self { on_main, proposed, problems }
    }
}

impl Curve {
    pub fn has_identity(&self) -> bool {
        self.selector.is_some()
    }

    pub fn length(&self, thinking: Thinking, tokens: u64) -> Option<f64> {
        self.values.get(thinking.key())?.get(&tokens).copied()
    }

    /// Every value, with its mode and draft length.
    pub fn cells(&self) -> impl Iterator<Item = (&str, u64, f64)> {
        self.values
            .iter()
            .flat_map(|(mode, cells)| cells.iter().map(move |(tokens, length)| (&**mode, *tokens, *length)))
    }
}

/// The paths of the YAML files in the folder of curves, by name.
fn listed<'a>(files: Files<'a>, policy: &Policy) -> BTreeMap<&'a str, &'a str> {
    let folder = &policy.paths.golden_curves;
    let name = |path: &'a str| {
        path.strip_prefix(folder)?.strip_suffix(".yaml").or_else(|| path.strip_prefix(folder)?.strip_suffix(".yml"))
    };
    files.tree.under(folder).filter_map(|path| Some((name(path)?, path))).collect()
}

fn read(models: &[Model], files: Files, policy: &Policy) -> (Vec<Curve>, Vec<Problem>) {
    let listed = listed(files, policy);
    let wanted: Vec<(&str, Option<Selector>)> = match listed.get(IDENTITIES).map(|path| files.yaml(path)) {
        Some(Err(problem)) => return (Vec::new(), vec![problem]),
        Some(Ok(identities)) => {
            let is_wanted = |selector: &Selector| {
                models.iter().any(|(prefix, _)| selector.model_prefixes.iter().any(|own| own == prefix))
            };
            let selector = |name| identities.get(name)?.get("select").map(Selector::read).filter(is_wanted);
            listed.keys().filter_map(|name| Some((*name, Some(selector(*name)?)))).collect()
        }
        None => {
            let is_wanted = |name: &&&str| models.iter().any(|model| select::is_named_for(name, *model));
            listed.keys().filter(is_wanted).map(|name| (*name, None)).collect()
        }
    };
    let wanted =
        wanted.into_iter().filter_map(|(name, selector)| Some((name, *listed.get(name)?, selector))).collect_vec();
    files.prefetch(wanted.iter().map(|(_, path, _)| path));
    let curve = |(name, path, selector): (&str, &str, _)| {
        Ok(Curve { path: path.to_owned(), name: name.to_owned(), selector, values: values(path, &files.yaml(path)?)? })
    };
    wanted.into_iter().map(curve).partition_result()
}

/// A curve file has one key for its model, beside others that say how it was collected.
fn values(path: &str, root: &Node) -> Result<BTreeMap<String, BTreeMap<u64, f64>>, Problem> {
    let cells = |mode: &Node| {
        mode.entries().filter_map(|(tokens, length)| Some((tokens.parse().ok()?, length.as_f64()?))).collect()
    };
    let has_modes = |model: &&Node| [Thinking::On, Thinking::Off].iter().any(|mode| model.get(mode.key()).is_some());
    let model = root.entries().map(|(_, node)| node).find(has_modes);
    let model =
        model.ok_or_else(|| Problem::new(Location::new(path, 1), "no model has thinking_on or thinking_off values"))?;
    Ok(model.entries().map(|(mode, node)| (mode.to_owned(), cells(node))).collect())
}

impl Selector {
    fn read(select: &Node) -> Self {
        let prefixes = select.get("model_prefixes").map(Node::items).unwrap_or_default();
        Self {
            model_prefixes: prefixes.iter().filter_map(Node::scalar).collect(),
            traits: select.leaves(&["model_prefixes"]).into_iter().map(|(name, node)| (name, node.to_text())).collect(),
        }
    }
}
