//! Whether each worker is given the GPUs that it takes, and whether the workers fit their nodes.

use super::config::{Entry, SearchSpaceRow};
use super::srt::Recipe;
use super::topology::number;
use super::{Mismatch, Role, Setting};

/// The workers of one role.
pub(super) struct Workers {
    pub role: Role,
    pub count: u64,
    /// What the parallel sizes multiply to.
    pub gpus_each: u64,
    /// The row's `gpus-per-worker`, or else the recipe's `gpus`.
    pub given: Option<Setting>,
}

pub(super) fn mismatches(recipe: &Recipe, roles: &[Workers], entry: &Entry, row: &SearchSpaceRow) -> Vec<Mismatch> {
    let wrong_size = |workers: &Workers| {
        let given = workers.given.clone().filter(|given| number(given) != Some(workers.gpus_each))?;
        Some(Mismatch::WorkerSize { given, needed: workers.gpus_each, row: row.at.clone() })
    };
    let nodes_of = |workers: &Workers| match entry.multinode {
        true => recipe.count(workers.role, "nodes"),
        false => Some(Setting::known("multinode", "false", entry.line_of("multinode").clone())),
    };
    let too_few_nodes = |pool: &[Workers]| {
        let nodes: Vec<_> = pool.iter().map(nodes_of).collect::<Option<_>>()?;
        let count = nodes.iter().filter_map(number).fold(u64::from(!entry.multinode), u64::saturating_add);
        let available = count.saturating_mul(recipe.gpus_per_node(entry)?);
        let needed = pool.iter().map(|own| own.count.saturating_mul(own.gpus_each)).fold(0, u64::saturating_add);
        let nodes = nodes.into_iter().next().filter(|_| needed > available)?;
        Some(Mismatch::TooFewNodes { nodes, available, needed, row: row.at.clone() })
    };
    // A role with no nodes of its own, `colocate` or 0, runs on those of the others.
    let has_none = |workers: &Workers| nodes_of(workers).is_some_and(|nodes| number(&nodes).unwrap_or(0) == 0);
    let pool_size = if recipe.colocates() || roles.iter().any(has_none) { roles.len().max(1) } else { 1 };
    roles.iter().filter_map(wrong_size).chain(roles.chunks(pool_size).filter_map(too_few_nodes)).collect()
}
