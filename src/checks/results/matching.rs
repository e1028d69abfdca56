//! Which rows of a run, and of the published runs, belong to each point of the swept configs.

use itertools::Itertools;

use super::measured::{ConfigResults, EvalResult, PointResult};
use crate::checks::CheckContext;
use crate::checks::changes::scenario_name;
use crate::checks::evals::Identity;
use crate::checks::sweep::{Point, label, swept_entries};
use crate::facts::sweep::{BenchmarkRow, EvalRow, Sweep};
use crate::launch::Affected;
use crate::launch::config::{Entry, hardware_of};

/// The rows that no point has taken yet.
struct Pool<'a>(Vec<(&'a BenchmarkRow, Vec<(&'static str, String)>)>);

pub struct Matched<'a> {
    pub affected: &'a Affected,
    /// Every point of the entry, with its row in the run.
    pub points: Vec<(Point<'a>, Option<&'a BenchmarkRow>)>,
    /// Rows with the entry's model, precision, hardware and framework that fit no point of a swept config.
    pub strays: Vec<&'a BenchmarkRow>,
}

pub fn match_rows<'a>(context: &'a CheckContext, sweep: &'a Sweep) -> Vec<Matched<'a>> {
    let mut pool = Pool::new(sweep.benchmarks.rows());
    let entries = swept_entries(context).into_iter().sorted_by_key(|affected| !affected.selected);
    let take_rows = |affected: &'a Affected| {
        let mut own = pool.split_off(&affected.entry);
        let points = points_of(&affected.entry).map(|point| (own.take(&point), point));
        let points = points.map(|(row, point)| (point, row)).collect();
        pool.0.append(&mut own.0);
        Matched { affected, points, strays: Vec::new() }
    };
    let mut matched = entries.map(take_rows).collect_vec();
    for index in 0..matched.len() {
        // A point can have two rows, as when the canary ran it too.
        let is_repeat =
            |row, fields: &[_]| matched.iter().flat_map(|it| &it.points).any(|(it, _)| it.fits(row, fields));
        let left = pool.split_off(&matched[index].affected.entry).0.into_iter();
        let strays = left.filter(|(row, fields)| !is_repeat(row, fields)).map(|(row, _)| row).collect();
        matched[index].strays = strays;
    }
    matched
}

impl Matched<'_> {
    pub fn results(&self, context: &CheckContext, sweep: &Sweep) -> ConfigResults {
        let (entry, baselines) = (&self.affected.entry, &context.facts.sweeps.baselines);
        let runs = baselines.runs_of(&entry.key).collect_vec();
        let mut pools = runs.iter().map(|(pull, run)| (*pull, Pool::new(&run.benchmarks))).collect_vec();
        let mut used = Vec::new();
        let mut result = |point: &Point, measured: Option<&BenchmarkRow>, removed| {
            // A row without a concurrency, as the first release stored them, could be that of any point.
            let is_placed = measured.is_none_or(|row| row.conc.is_some());
            let published = pools.iter_mut().find_map(|(pull, pool)| Some((*pull, pool.take(point)?)));
            let published = published.filter(|(_, row)| is_placed && row.conc.is_some());
            used.extend(published.map(|(pull, _)| pull));
            (measured.is_some() || published.is_some()).then(|| PointResult {
                label: if is_placed { label(point, &context.policy.sweep.job_names) } else { "unknown".to_owned() },
                scenario: scenario_name(point.row.scenario),
                concurrency: is_placed.then_some(point.concurrency),
                measured: measured.map(BenchmarkRow::metrics),
                published: published.map(|(_, row)| row.metrics()),
                removed,
            })
        };
        let mut points = self.points.iter().filter_map(|(point, row)| result(point, *row, false)).collect_vec();
        points.extend(self.removed().iter().filter_map(|point| result(point, None, true)));
        let published_evals = runs.iter().map(|(_, run)| evals_of(entry, &run.evals)).find(|evals| !evals.is_empty());
        ConfigResults {
            config: entry.key.clone(),
            run: sweep.id,
            against: runs.iter().map(|(pull, _)| *pull).filter(|pull| used.contains(pull)).collect(),
            points,
            evals: evals_of(entry, sweep.evals.rows()),
            published_evals: published_evals.unwrap_or_default(),
        }
    }

    fn removed(&self) -> Vec<Point<'_>> {
        let kept = self.affected.entry.points().into_iter().into_group_map_by(|point| point.concurrency);
        let is_removed = |old: &Point| {
            let old = old.row.point(old.concurrency);
            !kept.get(&old.concurrency).into_iter().flatten().any(|point| point.has_label_of(&old))
        };
        self.affected.before.iter().flat_map(points_of).filter(is_removed).collect()
    }
}

fn points_of(entry: &Entry) -> impl Iterator<Item = Point<'_>> {
    let rows = entry.rows.iter();
    rows.flat_map(move |row| row.concurrencies.iter().map(move |&concurrency| Point { entry, row, concurrency }))
}

/// Eval rows do not name their config, so a row counts for each entry that it fits.
fn evals_of(entry: &Entry, rows: &[EvalRow]) -> Vec<EvalResult> {
    let identity = Identity::of_entry(entry);
    let has_method = |method: &String| method == "unknown" || entry.rows.iter().any(|it| it.spec_decoding() == method);
    let is_own = |row: &&EvalRow| Identity::of_row(row).matches(&identity) && row.spec_decoding.iter().all(has_method);
    let result = |row: &EvalRow| EvalResult {
        task: row.task.clone(),
        concurrency: row.conc,
        score: row.score,
        standard_error: row.score_se,
        samples: row.n_eff.map(|count| count as u64),
    };
    rows.iter().filter(is_own).map(result).collect()
}

impl<'a> Pool<'a> {
    /// Sorted, so that points which share a label are paired by rank, whatever the order of each artifact.
    fn new(rows: &'a [BenchmarkRow]) -> Self {
        let throughput = |row: &BenchmarkRow| row.metrics().throughput_per_gpu.unwrap_or(0.0);
        let rows = rows.iter().sorted_by(|left, right| throughput(right).total_cmp(&throughput(left)));
        Self(rows.map(|row| (row, row.point_fields())).collect())
    }

    fn split_off(&mut self, entry: &Entry) -> Self {
        let is_own = |(row, _): &mut (&BenchmarkRow, _)| {
            row.infmax_model_prefix.eq_ignore_ascii_case(&entry.model_prefix)
                && row.precision.eq_ignore_ascii_case(&entry.precision)
                && row.framework.eq_ignore_ascii_case(&entry.framework)
                && hardware_of(&row.hw.to_lowercase()) == entry.hardware
        };
        Self(self.0.extract_if(.., is_own).collect())
    }

    /// Configs can differ in nothing but their image, so a row with the entry's own is preferred.
    fn take(&mut self, point: &Point) -> Option<&'a BenchmarkRow> {
        let fitting = self.0.iter().positions(|(row, fields)| point.fits(row, fields));
        let index = fitting.min_by_key(|index| self.0[*index].0.image.as_ref() != Some(&point.entry.image))?;
        Some(self.0.remove(index).0)
    }
}
