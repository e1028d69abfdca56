//! Matching the points that a sweep should have run with its result rows and job names.
//!
//! Result rows decide wherever the run has some for the scenario. Each row, and each concurrency in a job's name,
//! counts for one point only.

use itertools::Itertools;

use crate::facts::job_name::JobName;
use crate::facts::sweep::{BenchmarkRow, JobKind, Sweep};
use crate::launch::Scenario;
use crate::launch::config::{Entry, SearchSpaceRow, default_of, hardware_of};
use crate::policy::JobNames;

#[derive(Clone, Copy)]
pub struct Point<'a> {
    pub entry: &'a Entry,
    pub row: &'a SearchSpaceRow,
    pub concurrency: u64,
}

/// How well the run shows that a point ran, from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    Absent,
    /// A job whose name does not even show the model.
    Anonymous,
    /// A job whose name fits as far as it goes, or one whose result says something else.
    Partial,
    Confirmed,
}

pub fn evidence(points: &[Point], sweep: &Sweep, grammar: &JobNames) -> Vec<Evidence> {
    let rows = sweep.benchmarks.rows();
    let names = sweep.ran(JobKind::Benchmark).map(|job| JobName::parse(&job.name, grammar)).collect_vec();
    let by_name = of_names(points, &names, grammar);
    let mut unused = rows.iter().map(|row| (row, row.point_fields())).collect_vec();
    let mut take_row = |point: &Point| {
        let found = unused.iter().position(|(row, fields)| point.fits(row, fields));
        found.map(|index| unused.swap_remove(index)).is_some() && names.iter().any(|name| point.may_be_in(name))
    };
    let by_row = points.iter().map(&mut take_row).collect_vec();
    let decide = |((point, has_row), named): ((&Point, bool), Evidence)| {
        let has_other_result = || unused.iter().any(|(row, _)| point.has_identity_of(row));
        match named {
            _ if has_row => Evidence::Confirmed,
            _ if !rows.iter().any(|row| point.has_scenario_of(row)) => named,
            Evidence::Confirmed if has_other_result() => Evidence::Partial,
            _ => Evidence::Absent,
        }
    };
    points.iter().zip(by_row).zip(by_name).map(decide).collect()
}

/// What the job names alone show.
pub fn job_evidence(points: &[Point], sweep: &Sweep, grammar: &JobNames) -> Vec<Evidence> {
    let names = sweep.ran(JobKind::Benchmark).map(|job| JobName::parse(&job.name, grammar)).collect_vec();
    of_names(points, &names, grammar)
}

pub fn scenario_of(row: &BenchmarkRow) -> Scenario {
    row.lengths().map_or(Scenario::Agentic, |(isl, osl)| Scenario::FixedLength { isl, osl })
}

fn of_names(points: &[Point], names: &[JobName], grammar: &JobNames) -> Vec<Evidence> {
    let is_detailed = names.iter().any(|name| name.is_detailed);
    let mut slots = Vec::new();
    for name in names {
        slots.extend(name.concurrencies.iter().map(|concurrency| (name, Some(*concurrency))));
        slots.extend((name.is_cut || name.concurrencies.is_empty()).then_some((name, None)));
    }
    // A name without sizes fits any point, so it is kept for one that no other name fits.
    slots.sort_by_key(|(name, _)| name.fields.is_empty());
    let mut found = vec![Evidence::Absent; points.len()];
    for level in [Evidence::Confirmed, Evidence::Partial, Evidence::Anonymous] {
        for (point, found) in points.iter().zip(&mut found).filter(|(_, found)| **found == Evidence::Absent) {
            let fits = |(name, concurrency): &(&JobName, Option<u64>)| {
                concurrency.is_none_or(|concurrency| concurrency == point.concurrency)
                    && point.fit(name, concurrency.is_some(), is_detailed, grammar) == level
            };
            if let Some(index) = slots.iter().position(fits) {
                slots.remove(index);
                *found = level;
            }
        }
    }
    found
}

impl Point<'_> {
    /// The value of a row's key, or its default. `worker` is the newer name of a lone `prefill` role.
    pub fn field(&self, key: &str) -> Option<&str> {
        let fields = &self.row.fields;
        let as_worker = || fields.known(&key.replacen("prefill.", "worker.", 1));
        let as_name = || fields.known(key.strip_suffix(".name")?);
        fields.known(key).or_else(as_worker).or_else(as_name).or(self.entry.fields.known(key)).or(default_of(key))
    }

    /// Whether this point runs with another value. Totals over several roles, and unused roles, are not compared.
    fn contradicts(&self, key: &str, value: &str) -> bool {
        let is_compared = match key.split_once('.') {
            Some((role @ ("prefill" | "decode"), _)) => {
                self.field(&format!("{role}.num-worker")).is_some_and(|count| count != "0")
            }
            _ => !self.entry.multinode || ["spec-decoding", "kv-offload"].iter().any(|option| key.starts_with(option)),
        };
        is_compared && self.field(key).is_some_and(|own| !own.eq_ignore_ascii_case(value))
    }

    /// Whether `row`, with these [`BenchmarkRow::point_fields`], can be this point's result.
    pub fn fits(&self, row: &BenchmarkRow, fields: &[(&str, String)]) -> bool {
        self.has_identity_of(row) && self.has_shape_of(row, fields)
    }

    fn has_scenario_of(&self, row: &BenchmarkRow) -> bool {
        self.row.scenario == scenario_of(row)
    }

    fn has_identity_of(&self, row: &BenchmarkRow) -> bool {
        let entry = self.entry;
        row.infmax_model_prefix.eq_ignore_ascii_case(&entry.model_prefix)
            && row.precision.eq_ignore_ascii_case(&entry.precision)
            && row.framework.eq_ignore_ascii_case(&entry.framework)
            && self.has_scenario_of(row)
            && hardware_of(&row.hw.to_lowercase()) == entry.hardware
    }

    fn has_shape_of(&self, row: &BenchmarkRow, fields: &[(&str, String)]) -> bool {
        row.conc.is_none_or(|concurrency| concurrency == self.concurrency)
            && !fields.iter().any(|(key, value)| self.contradicts(key, value))
    }

    /// The canary lane names no scenario: it runs one point, taken out of any lane.
    fn is_in_lane(&self, lane: &str) -> bool {
        let named = lane.rsplit(' ').next().unwrap_or_default();
        match self.row.scenario {
            _ if !["agentic", "video"].contains(&named) && !named.starts_with(|first: char| first.is_ascii_digit()) => {
                true
            }
            Scenario::FixedLength { isl, osl } => named == format!("{}k{}k", isl / 1024, osl / 1024),
            Scenario::Agentic => named == "agentic",
            Scenario::Video => named == "video",
            Scenario::Unknown => false,
        }
    }

    /// Whether a job could have produced this point's result. Only the most stable parts of its name are used.
    fn may_be_in(&self, name: &JobName) -> bool {
        let is_whole = !name.is_cut && !name.concurrencies.is_empty();
        let fits =
            || name.concurrencies.contains(&self.concurrency) && name.words.iter().any(|word| self.is_model(word));
        self.is_in_lane(name.lane) && (!is_whole || fits())
    }

    /// Older names add the lengths to the model: `dsr1_8k1k`.
    fn is_model(&self, word: &str) -> bool {
        word.strip_prefix(&self.entry.model_prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with('_'))
    }

    fn fit(&self, name: &JobName, has_concurrency: bool, is_detailed: bool, grammar: &JobNames) -> Evidence {
        let entry = self.entry;
        let is_ours = |(index, word): (usize, &&str)| match index {
            0 => self.is_model(word),
            1 => *word == entry.precision,
            2 => hardware_of(word) == entry.hardware,
            _ => [entry.framework.as_str(), grammar.framework(&entry.framework)].contains(word),
        };
        let options = grammar.options.iter().filter_map(|key| self.field(key));
        let options = options.filter(|value| !grammar.ignored_words.iter().any(|word| word == value)).collect_vec();
        let is_possible = self.is_in_lane(name.lane)
            && name.words.iter().take(4).enumerate().all(is_ours)
            && !name.fields.iter().any(|(key, value)| self.contradicts(key, value))
            && name.options.iter().all(|option| options.contains(option));
        if !is_possible {
            return Evidence::Absent;
        }
        let keys = name.roles.iter().cartesian_product(grammar.sizes.keys().chain(grammar.switches.keys()));
        let mut omitted = keys.map(|(role, key)| format!("{role}{key}")).filter(|key| !name.fields.contains_key(key));
        let omits_nothing = !omitted.any(|key| default_of(&key).is_some_and(|default| self.contradicts(&key, default)))
            && (!has_concurrency
                || name.roles.is_empty()
                || options.iter().all(|option| name.options.contains(option)));
        match omits_nothing {
            _ if name.words.is_empty() => Evidence::Anonymous,
            true if has_concurrency => Evidence::Confirmed,
            false if is_detailed => Evidence::Absent,
            _ => Evidence::Partial,
        }
    }
}
