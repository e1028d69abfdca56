//! From an entry's runner label to the launchers of the clusters that may take its jobs.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::config::{Entry, hardware_of};
use crate::facts::Files;
use crate::policy::Policy;
use crate::syntax::paths::file_name;
use crate::syntax::yaml::Node;

pub struct Runners {
    /// The clusters of each label. `None` if the repository does not list them.
    labels: Option<BTreeMap<String, Vec<String>>>,
    /// The launcher of each cluster.
    launchers: BTreeMap<String, String>,
}

/// The file that lists the runners of each label.
pub fn list(files: Files, policy: &Policy) -> Option<String> {
    let mut paths = policy.paths.configs.iter().map(|folder| format!("{folder}{}", policy.launcher.runners));
    paths.find(|path| files.exists(path))
}

fn cluster_of(runner: &str) -> String {
    runner.split('_').next().unwrap_or_default().to_owned()
}

impl Runners {
    pub fn read(files: Files, policy: &Policy) -> Self {
        let clusters =
            |runners: &Node| runners.items().iter().filter_map(Node::as_str).map(cluster_of).unique().collect();
        let labels = list(files, policy).and_then(|path| files.yaml(&path).ok()).map(|root| {
            let labels = root.get("labels").unwrap_or(&root).entries();
            labels.map(|(label, runners)| (label.to_owned(), clusters(runners))).collect()
        });
        let (start, end) = policy.launcher.script.split_once("{cluster}").unwrap_or_default();
        let launcher = |path: &str| Some((file_name(path).strip_prefix(start)?.strip_suffix(end)?.into(), path.into()));
        let paths = policy.paths.launchers.iter().flat_map(|folder| files.tree.under(folder));
        Self {
            labels,
            launchers: paths.filter(|_| !start.is_empty() || !end.is_empty()).filter_map(launcher).collect(),
        }
    }

    /// Whether the repository lists its runners, and the entry's label is neither a label nor a runner among them.
    pub fn lacks(&self, entry: &Entry) -> bool {
        self.labels.as_ref().is_some_and(|labels| {
            !labels.contains_key(&entry.runner) && !labels.values().flatten().contains(&cluster_of(&entry.runner))
        })
    }

    /// Those of the listed clusters; failing that, those named like the label, or else all those of its SKU.
    pub fn launchers(&self, entry: &Entry) -> Vec<String> {
        if let Some(clusters) = self.labels.as_ref().and_then(|labels| labels.get(&entry.runner)) {
            return clusters.iter().filter_map(|cluster| self.launchers.get(cluster).cloned()).collect();
        }
        let label = cluster_of(entry.runner.trim_start_matches("cluster:"));
        let of_sku = self.launchers.iter().filter(|(cluster, _)| hardware_of(cluster) == entry.hardware);
        let (named, others): (Vec<_>, Vec<_>) = of_sku.partition(|(cluster, _)| cluster.starts_with(&label));
        (if named.is_empty() { others } else { named }).into_iter().map(|(_, path)| path.clone()).collect()
    }
}
