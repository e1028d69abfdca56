//! Which variant serves which point of a row.

use itertools::Itertools;

use super::recipe::Recipe;
use crate::launch::config::{Entry, SearchSpaceRow};
use crate::launch::speculation::Speculation;
use crate::launch::{Mismatch, Server, topology};
use crate::syntax::Word;

pub(super) struct Candidate<'a> {
    name: &'a str,
    pub recipe: Recipe<'a>,
    pub servers: Vec<Server>,
    differences: Vec<Mismatch>,
}

/// Points of a row, and the variant to judge them by.
pub(super) struct Served<'a> {
    pub candidate: Option<&'a Candidate<'a>>,
    pub concurrencies: Vec<u64>,
    pub mismatches: Vec<Mismatch>,
}

pub(super) fn assign<'a>(
    candidates: &'a [Candidate],
    entry: &Entry,
    row: &SearchSpaceRow,
    named: &Word,
) -> Vec<Served<'a>> {
    let served_by = |concurrency, by: &[&Candidate]| Mismatch::Served {
        named: named.clone(),
        concurrency,
        by: by.iter().map(|candidate| candidate.name.to_owned()).collect(),
    };
    if entry.multinode || row.concurrencies.is_empty() {
        let several = (candidates.len() > 1).then(|| served_by(None, &candidates.iter().collect_vec()));
        let serve = |candidate: &'a Candidate| Served {
            candidate: Some(candidate),
            concurrencies: row.concurrencies.clone(),
            mismatches: several.clone().map_or_else(|| candidate.differences.clone(), |several| vec![several]),
        };
        return candidates.iter().map(serve).collect();
    }
    let mut served: Vec<Served> = Vec::new();
    for &concurrency in &row.concurrencies {
        let closest = closest(candidates, row, concurrency);
        let budgets = closest.iter().filter_map(|candidate| candidate.label("TOTAL_CPU_DRAM_GB")).unique().count();
        // The launcher tells variants apart by their host memory too, which only it can work out.
        let is_ambiguous =
            closest.len() > 1 && budgets < closest.len() && closest.iter().all(|one| one.differences.is_empty());
        let fault = (closest.is_empty() || is_ambiguous).then(|| served_by(Some(concurrency), &closest));
        for candidate in closest.iter().copied().map(Some).pad_using(1, |_| None) {
            let name = |candidate: Option<&'a Candidate>| candidate.map(|candidate| candidate.name);
            let known = served.iter().position(|group| name(group.candidate) == name(candidate));
            let index = known.unwrap_or_else(|| {
                let mismatches = candidate.map(|candidate| candidate.differences.clone()).unwrap_or_default();
                served.push(Served { candidate, concurrencies: Vec::new(), mismatches });
                served.len() - 1
            });
            served[index].concurrencies.push(concurrency);
            served[index].mismatches.extend(fault.clone());
        }
    }
    served
}

/// Of the variants labelled for a single-node point, those that disagree least with its row.
fn closest<'a>(candidates: &'a [Candidate<'a>], row: &SearchSpaceRow, concurrency: u64) -> Vec<&'a Candidate<'a>> {
    let labels =
        [("CONC", &*concurrency.to_string()), ("KV_OFFLOADING", row.fields.known("kv-offloading").unwrap_or("none"))];
    let is_labelled =
        |one: &&Candidate| labels.iter().all(|(name, value)| one.label(name).is_none_or(|own| own == *value));
    let distance = |one: &&Candidate| (one.differences.len(), one.is_speculative() != (row.spec_decoding() != "none"));
    candidates.iter().filter(is_labelled).min_set_by_key(distance)
}

impl<'a> Candidate<'a> {
    pub fn new(name: &'a str, recipe: Recipe<'a>, entry: &Entry, row: &SearchSpaceRow) -> Self {
        let servers = recipe.servers(entry, row);
        let differences = topology::of_recipe(&recipe, &servers, entry, row);
        Self { name, recipe, servers, differences }
    }

    fn label(&self, name: &str) -> Option<String> {
        self.recipe.root.at("benchmark.env")?.get(name)?.scalar()
    }

    /// A variant that stops drafting may keep its row's label.
    fn is_speculative(&self) -> bool {
        self.servers.iter().any(|server| Speculation::of(server).is_some())
            || self.label("SPEC_DECODING").is_some_and(|label| label != "none")
    }
}
