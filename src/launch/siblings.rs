//! What comparable launches have that an affected one lacks.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::config::{Entry, SearchSpaceRow};
use super::{Engine, Launch, Scenario, Server, flags};
use crate::policy::rule_data;
use crate::syntax::Location;

/// Fewer scripts than this show no pattern.
const MIN_SIBLINGS: usize = 3;

pub static RULES: LazyLock<SiblingRules> = LazyLock::new(|| rule_data(include_str!("../../checks/siblings.yml")));

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct SiblingRules {
    model: Vec<String>,
    engine: BTreeMap<Engine, Vec<String>>,
    pub prefix_caching: BTreeMap<Engine, Switch>,
}

#[derive(Deserialize)]
pub struct Switch {
    pub flag: String,
    pub enabling: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Comparison {
    pub omissions: Vec<Omission>,
}

/// A flag that every sibling has.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Omission {
    pub flag: String,
    pub group: SiblingGroup,
    /// The launches that lack it, by name, each with its server's line.
    pub lacking: Vec<(String, Location)>,
    /// Where each sibling's script sets it.
    pub siblings: Vec<Location>,
}

/// What siblings share.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum SiblingGroup {
    Model(String),
    Engine { framework: String, hardware: String, is_speculative: bool },
}

/// One flag, and the siblings that are still to be asked about it.
struct Candidate {
    omission: Omission,
    unread: Vec<Entry>,
}

/// `read` gives the launches of some entries, fetching their files in one round.
pub fn compare(affected: &[Launch], catalog: &[&Entry], read: &dyn Fn(&[&Entry]) -> Vec<Launch>) -> Comparison {
    let is_affected = |entry: &Entry| affected.iter().any(|launch| launch.target.key.as_ref() == Some(&entry.key));
    let others = catalog.iter().filter(|entry| !entry.multinode && !is_affected(entry)).collect_vec();
    let ask = |((flag, group), lacking)| {
        let unread = others.iter().flat_map(|entry| samples(entry, &group)).unique_by(script_of).collect_vec();
        Candidate { omission: Omission { flag, group, lacking, siblings: Vec::new() }, unread }
    };
    let mut candidates = lacks(affected).into_iter().map(ask).collect_vec();
    candidates.retain(|candidate| candidate.unread.len() >= MIN_SIBLINGS);
    // Most questions end with the first few siblings, which spares reading the rest.
    for count in [MIN_SIBLINGS, usize::MAX] {
        let take =
            |candidate: &mut Candidate| candidate.unread.drain(..count.min(candidate.unread.len())).collect_vec();
        let batches = candidates.iter_mut().map(take).collect_vec();
        let launches = read(&batches.iter().flatten().unique_by(|sample| row_line(sample)).collect_vec());
        let mut batches = batches.iter();
        candidates.retain_mut(|candidate| {
            let rows = batches.next().into_iter().flatten().map(row_line).collect_vec();
            launches
                .iter()
                .filter(|launch| rows.contains(&Some(&launch.target.at)))
                .all(|sibling| candidate.agrees(sibling))
        });
    }
    let omissions = candidates.into_iter().map(|candidate| candidate.omission);
    Comparison { omissions: omissions.filter(|omission| omission.siblings.len() >= MIN_SIBLINGS).collect() }
}

/// The affected launches that lack each watched flag.
fn lacks(affected: &[Launch]) -> BTreeMap<(String, SiblingGroup), Vec<(String, Location)>> {
    let mut lacks = BTreeMap::<_, Vec<_>>::new();
    for launch in affected.iter().filter(|launch| !launch.target.multinode && launch.target.scenario.is_text()) {
        let Some(server) = launch.servers.first().filter(|_| launch.servers.iter().all(|own| own.unread.is_empty()))
        else {
            continue;
        };
        let target = &launch.target;
        let of_engine = SiblingGroup::Engine {
            framework: target.framework.clone(),
            hardware: target.hardware.clone(),
            is_speculative: launch.is_speculative(),
        };
        let for_model = RULES.model.iter().map(|flag| (flag.clone(), SiblingGroup::Model(target.model_prefix.clone())));
        let for_engine =
            RULES.engine.get(&server.engine).into_iter().flatten().map(|flag| (flag.clone(), of_engine.clone()));
        for watched in for_model.chain(for_engine).filter(|(flag, _)| line_of(&launch.servers, flag).is_none()) {
            lacks.entry(watched).or_default().push((launch.name().to_owned(), server.at.clone()));
        }
    }
    lacks
}

fn line_of(servers: &[Server], flag: &str) -> Option<Location> {
    servers.iter().find_map(|server| Some(server.args.get(&flags::canonical(server.engine, flag))?.at.clone()))
}

/// The entry, once for each of its rows that is of this kin, cut down to that row's first point.
fn samples(entry: &Entry, group: &SiblingGroup) -> Vec<Entry> {
    let is_in_group = |row: &&SearchSpaceRow| match group {
        SiblingGroup::Model(prefix) => entry.model_prefix == *prefix,
        SiblingGroup::Engine { framework, hardware, is_speculative } => {
            (&entry.framework, &entry.hardware, row.spec_decoding() != "none") == (framework, hardware, *is_speculative)
        }
    };
    let sample = |row: &SearchSpaceRow| {
        let first_point =
            SearchSpaceRow { concurrencies: row.concurrencies.iter().take(1).copied().collect(), ..row.clone() };
        Entry { rows: vec![first_point], ..entry.clone() }
    };
    let rows = entry.rows.iter().filter(|row| row.scenario.is_text());
    rows.filter(is_in_group).unique_by(|row| script_kind(row)).map(sample).collect()
}

fn script_kind(row: &SearchSpaceRow) -> (bool, bool) {
    (row.scenario == Scenario::Agentic, row.spec_decoding() == "mtp")
}

/// Equal for samples that share a script.
fn script_of(sample: &Entry) -> ([String; 4], Option<(bool, bool)>) {
    let names = [&sample.model_prefix, &sample.precision, &sample.hardware, &sample.framework];
    (names.map(String::clone), sample.rows.first().map(script_kind))
}

fn row_line(sample: &Entry) -> Option<&Location> {
    sample.rows.first().map(|row| &row.at)
}

impl Candidate {
    /// A sibling that cannot be read has no say.
    fn agrees(&mut self, sibling: &Launch) -> bool {
        let line = line_of(&sibling.servers, &self.omission.flag);
        let siblings = &mut self.omission.siblings;
        siblings.extend(line.clone().filter(|line| !siblings.contains(line)));
        line.is_some() || sibling.servers.is_empty()
    }
}
