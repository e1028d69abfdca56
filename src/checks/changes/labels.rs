//! Names for points, in the words that reviewers use: `8k1k TP8 c4, c8`, `1P TP4 + 2D DEP8`.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use itertools::Itertools;

use crate::launch::Scenario;
use crate::launch::config::{SearchSpaceRow, default_of};
use crate::syntax::paths::file_name;
use crate::syntax::text::{counted, shorten};

const MAX_ROWS: usize = 4;
const MAX_CONCURRENCIES: usize = 12;
const MAX_DETAILS: usize = 2;
const MAX_DETAIL_LEN: usize = 32;
/// A larger entry's rows are not told apart beyond their topology, which takes quadratic time.
const MAX_COMPARED_ROWS: usize = 300;

/// Concurrencies by the name of their row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PointSet(IndexMap<(Scenario, String), BTreeSet<u64>>);

/// Names each row so that it differs from the others.
pub fn row_names(rows: &[&SearchSpaceRow]) -> Vec<String> {
    let has_scenarios = !rows.iter().map(|row| row.scenario).all_equal();
    let base = |row: &&SearchSpaceRow| match has_scenarios {
        true => format!("{} {}", scenario_name(row.scenario), topology(row)),
        false => topology(row),
    };
    let bases = rows.iter().map(base).collect_vec();
    let name = |(row, base): (&&SearchSpaceRow, &String)| {
        let alike = rows.iter().zip(&bases).take(MAX_COMPARED_ROWS).filter(|(_, other)| *other == base);
        let shares_a_point =
            |other: &&SearchSpaceRow| other.concurrencies.iter().any(|c| row.concurrencies.contains(c));
        let alike = alike.map(|(other, _)| *other).filter(shares_a_point).collect_vec();
        match details(row, alike).join(", ") {
            details if details.is_empty() => base.clone(),
            details => format!("{base} ({details})"),
        }
    };
    rows.iter().zip(&bases).map(name).collect()
}

pub fn scenario_name(scenario: Scenario) -> String {
    let length =
        |tokens: u64| if tokens.is_multiple_of(1024) { format!("{}k", tokens / 1024) } else { format!("{tokens}t") };
    match scenario {
        Scenario::FixedLength { isl, osl } => length(isl) + &length(osl),
        Scenario::Agentic => "agentic".to_owned(),
        Scenario::Video => "video".to_owned(),
        Scenario::Unknown => "unknown scenario".to_owned(),
    }
}

fn topology(row: &SearchSpaceRow) -> String {
    let workers = [("prefill.", "P"), ("decode.", "D"), ("worker.", "×")].into_iter().filter_map(|(role, letter)| {
        let count = row.fields.number(&format!("{role}num-worker")).filter(|count| *count > 0)?;
        Some(format!("{count}{letter} {}", parallelism(row, role)))
    });
    Some(workers.collect_vec().join(" + ")).filter(|name| !name.is_empty()).unwrap_or_else(|| parallelism(row, ""))
}

fn parallelism(row: &SearchSpaceRow, role: &str) -> String {
    let size = |name: &str| row.fields.number(&format!("{role}{name}")).unwrap_or(1);
    let (tp, ep) = (size("tp"), size("ep"));
    let main = match (row.fields.switch(&format!("{role}dp-attn")) == Some(true), ep) {
        (false, 0 | 1) => format!("TP{tp}"),
        (true, 0 | 1) => format!("DP{tp}"),
        (false, _) if ep == tp => format!("TEP{tp}"),
        (true, _) if ep == tp => format!("DEP{tp}"),
        (false, _) => format!("TP{tp}/EP{ep}"),
        (true, _) => format!("DP{tp}/EP{ep}"),
    };
    let others = [("pp", "PP"), ("dcp-size", "DCP"), ("pcp-size", "PCP")].into_iter().filter(|(key, _)| size(key) > 1);
    others.fold(main, |name, (key, short)| format!("{name}/{short}{}", size(key)))
}

/// As few fields as tell a row from those of the same topology.
fn details(row: &SearchSpaceRow, mut alike: Vec<&SearchSpaceRow>) -> Vec<String> {
    let mut details = Vec::new();
    for field in row.fields.iter().filter(|field| !field.name.ends_with("srt-recipe")) {
        let (name, value, count) = (field.name.as_str(), field.value.text(), alike.len());
        alike.retain(|other| other.fields.known(name).or_else(|| default_of(name)) == Some(value));
        if alike.len() < count && details.len() < MAX_DETAILS {
            details.push(format!("{name} {}", shorten(file_name(value), MAX_DETAIL_LEN)));
        }
    }
    details
}

impl PointSet {
    pub fn add(&mut self, scenario: Scenario, row: &str, concurrencies: impl IntoIterator<Item = u64>) {
        let mut concurrencies = concurrencies.into_iter().peekable();
        if concurrencies.peek().is_some() {
            self.0.entry((scenario, row.to_owned())).or_default().extend(concurrencies);
        }
    }

    pub fn extend(&mut self, other: &Self) {
        other.0.iter().for_each(|((scenario, row), own)| self.add(*scenario, row, own.iter().copied()));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn without(&self, other: &Self) -> Self {
        let mut rest = Self::default();
        for (key, own) in &self.0 {
            let is_taken = |concurrency: &u64| other.0.get(key).is_some_and(|taken| taken.contains(concurrency));
            rest.add(key.0, &key.1, own.iter().copied().filter(|concurrency| !is_taken(concurrency)));
        }
        rest
    }

    /// The rows of which `other` has no point.
    pub fn rows_outside(&self, other: &Self) -> Self {
        Self(self.0.clone().into_iter().filter(|(key, _)| !other.0.contains_key(key)).collect())
    }

    /// With every concurrency.
    pub fn spelled_out(&self) -> String {
        self.name_within(&Self::default()).unwrap_or_default()
    }

    /// As briefly as `all` allows: a whole row or scenario goes by its name. `None` if these are all the points.
    pub fn name_within(&self, all: &Self) -> Option<String> {
        let missing = all.without(self);
        if self.is_empty() || missing.is_empty() && !all.is_empty() {
            return None;
        }
        let is_whole = |scenario| {
            all.0.keys().any(|key| key.0 == scenario) && missing.0.keys().all(|key: &(_, String)| key.0 != scenario)
        };
        let names = self.0.iter().map(|(key, own)| match key {
            (scenario, _) if is_whole(*scenario) => scenario_name(*scenario),
            (_, row) if all.0.contains_key(key) && !missing.0.contains_key(key) => row.clone(),
            (_, row) => format!("{row} {}", concurrencies(own)),
        });
        let names = names.unique().collect_vec();
        let more = names.len().checked_sub(MAX_ROWS + 1).map(|more| format!("and {}", counted(more + 1, "more row")));
        Some(names.into_iter().take(MAX_ROWS).chain(more).join("; "))
    }
}

fn concurrencies(own: &BTreeSet<u64>) -> String {
    match own.first().zip(own.last()) {
        Some((first, last)) if own.len() > MAX_CONCURRENCIES => format!("c{first} to c{last} ({} points)", own.len()),
        _ => own.iter().map(|concurrency| format!("c{concurrency}")).join(", "),
    }
}
