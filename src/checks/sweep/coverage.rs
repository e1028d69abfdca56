//! Which of the affected entries and points a run benchmarked, as its jobs' names tell.
//!
//! A name reads `single-node 8k1k / p1 | <model prefix> <precision> <runner> <framework> TP8 c64`.

use itertools::Itertools;

use super::swept_entries;
use crate::checks::{CheckContext, Finding, code, code_list};
use crate::facts::sweep::{Job, JobKind, Sweep, lane};
use crate::launch::config::{Entry, SearchSpaceRow, hardware_of};
use crate::launch::{Affected, Scenario};
use crate::policy::JobNames;
use crate::syntax::text::counted;

struct JobName<'a> {
    grammar: &'a JobNames,
    lane: &'a str,
    words: Vec<&'a str>,
    /// GitHub cuts long names, and older workflows said less.
    is_whole: bool,
}

pub fn gaps(context: &CheckContext, sweep: &Sweep) -> Vec<Finding> {
    let jobs = sweep.ran(JobKind::Benchmark).map(|job| JobName::of(job, &context.policy.sweep.job_names)).collect_vec();
    let entries = swept_entries(context);
    // Entries of one model, precision, hardware and framework are told apart only by their points.
    let ran = |affected: &Affected| {
        let mut points = scheduled_points(context, affected).peekable();
        let own = jobs.iter().filter(|job| job.is_of(&affected.entry)).collect_vec();
        !own.is_empty()
            && (points.peek().is_none()
                || points
                    .any(|(row, concurrency)| own.iter().any(|job| job.may_run(&affected.entry, row, concurrency))))
    };
    let nothing_ran = !entries.iter().any(|affected| ran(affected));
    let gap = |affected: &&Affected| {
        let (entry, key) = (&affected.entry, code(&affected.entry.key));
        let finding = if affected.edited && !affected.selected {
            Finding::fail(format!(
                "{key} is changed, but no new changelog entry selects it, so the run did not benchmark it"
            ))
            .fix("add the key to the changelog entry and sweep again")
        } else if ran(affected) {
            trimmed(context, affected, &jobs)?
        } else if jobs.iter().any(|job| !job.is_whole) {
            Finding::warn(format!("the names of the run's jobs do not show whether it benchmarked {key}"))
                .fix("look for it in the run")
        } else if affected.edited || nothing_ran {
            Finding::fail(format!("the run did not benchmark {key}"))
                .fix("sweep again with a changelog entry that selects it")
        } else {
            Finding::warn(format!("the changelog selects {key}, but the run did not benchmark it"))
        };
        Some(finding.at(&entry.at))
    };
    entries.iter().filter_map(gap).chain(unselected(context, &entries)).collect()
}

/// Entries that now run another script or recipe, and that the sweep was not asked to run.
fn unselected(context: &CheckContext, swept: &[&Affected]) -> Option<Finding> {
    let entries = context.analysis.entries.iter().map(|affected| &affected.entry);
    let left = entries.filter(|entry| swept.iter().all(|affected| affected.entry.key != entry.key)).collect_vec();
    let (at, keys) = (&left.first()?.at, code_list(left.iter().map(|entry| &entry.key)));
    let message = format!("the script or recipe of {keys} changes, but no new changelog entry sends it to the sweep");
    Some(Finding::warn(message).at(at).fix("select it and sweep again, or check that it runs as before"))
}

/// The points of an entry that its changelog entries send to the sweep.
pub fn scheduled_points<'a>(
    context: &'a CheckContext,
    affected: &'a Affected,
) -> impl Iterator<Item = (&'a SearchSpaceRow, u64)> {
    let items = context.analysis.changelog.selecting(&affected.entry.key).collect_vec();
    let appends = items.iter().any(|item| item.says("append-only"));
    let old = affected.before.as_ref().filter(|_| appends).map(Entry::points).unwrap_or_default();
    let rows = affected
        .entry
        .rows
        .iter()
        .filter(move |row| items.is_empty() || items.iter().any(|item| item.covers(row.scenario)));
    let points = rows.flat_map(|row| row.points().map(move |point| (row, point)));
    points.filter(move |(_, point)| !old.contains(point)).map(|(row, point)| (row, point.concurrency))
}

fn trimmed(context: &CheckContext, affected: &Affected, jobs: &[JobName]) -> Option<Finding> {
    let entry = &affected.entry;
    let own = jobs.iter().filter(|job| job.is_of(entry)).collect_vec();
    let scheduled = scheduled_points(context, affected).collect_vec();
    let missing = scheduled
        .iter()
        .filter(|(row, concurrency)| !own.iter().any(|job| job.may_run(entry, row, *concurrency)))
        .collect_vec();
    let label = |(row, concurrency): &&(&SearchSpaceRow, u64)| match row.fields.known("tp") {
        Some(tp) => format!("TP{tp} c{concurrency}"),
        None => format!("c{concurrency}"),
    };
    let message = format!(
        "the run left out {} of the {} of {}: {}",
        missing.len(),
        counted(scheduled.len(), "point"),
        code(&entry.key),
        code_list(missing.iter().map(label)),
    );
    (!missing.is_empty()).then(|| Finding::warn(message).fix("run a full sweep, so that every point is published"))
}

impl<'a> JobName<'a> {
    fn of(job: &'a Job, grammar: &'a JobNames) -> Self {
        let own = job.name.rsplit(" / ").next().unwrap_or_default();
        let words = own.split(|letter: char| letter.is_whitespace() || "|/(),_".contains(letter)).collect();
        let mut name = Self { grammar, lane: lane(&job.name), words, is_whole: false };
        name.is_whole = own.contains('|') && !own.ends_with("...") && name.concurrencies().next().is_some();
        name
    }

    fn is_of(&self, entry: &Entry) -> bool {
        let short_framework = self.grammar.framework(&entry.framework);
        let has = |word: &str| self.words.contains(&word);
        has(&entry.model_prefix)
            && has(&entry.precision)
            && (has(&entry.framework) || has(short_framework))
            && self.words.iter().any(|word| hardware_of(word) == entry.hardware)
    }

    fn concurrencies(&self) -> impl Iterator<Item = u64> {
        let lists = self.words.iter().filter_map(|word| word.strip_prefix(&self.grammar.concurrency));
        lists.flat_map(|list| list.split('x')).filter_map(|number| number.parse().ok())
    }

    fn may_run(&self, entry: &Entry, row: &SearchSpaceRow, concurrency: u64) -> bool {
        let scenario = match row.scenario {
            Scenario::Agentic => "agentic".to_owned(),
            Scenario::FixedLength { isl, osl } => format!("{}k{}k", isl / 1024, osl / 1024),
        };
        let tp = self
            .words
            .iter()
            .find_map(|word| word.strip_prefix(self.grammar.sizes.get("tp")?))
            .filter(|_| !entry.multinode);
        // The canary is one point, taken out of its lane.
        (self.lane.ends_with(&scenario) || self.lane.ends_with("canary"))
            && (!self.is_whole
                || (self.concurrencies().contains(&concurrency)
                    && tp.is_none_or(|tp| row.fields.known("tp") == Some(tp))))
    }
}
