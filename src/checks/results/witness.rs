//! What the run's own rows show of things that static analysis cannot see.

use std::collections::HashSet;
use std::ptr;

use itertools::Itertools;

use super::matching::Matched;
use super::measured::ConfigResults;
use crate::checks::changes::scenario_name;
use crate::checks::image::normal_image;
use crate::checks::sweep::{Evidence, Point, advice, job_evidence, label, scenario_of, scheduled_points};
use crate::checks::{CheckContext, Finding, code, code_list};
use crate::facts::sweep::{BenchmarkRow, Results, Sweep};
use crate::launch::Scenario;
use crate::launch::flags::is_hub_id;
use crate::launch::srt::MODEL_MOUNT;
use crate::syntax::paths::file_name;
use crate::syntax::text::counted;

pub struct Witness<'a> {
    pub context: &'a CheckContext,
    pub sweep: &'a Sweep,
    pub matched: &'a Matched<'a>,
}

impl Witness<'_> {
    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = vec![self.lengths(), self.failed_requests()];
        // Check 1 rejects a stale or failed run, whose rows describe other entries or are bound to be missing.
        if self.sweep.is_fresh() {
            let lacking = self.lacking();
            let odd = self.odd_rows(&lacking);
            findings.extend([self.image(), self.checkpoint(), self.sizes(&odd)]);
            findings.push(self.lost_results(&lacking, &odd).filter(|_| self.sweep.is_green()));
        }
        findings.into_iter().flatten().collect()
    }

    fn rows(&self) -> impl Iterator<Item = (&Point<'_>, &BenchmarkRow)> {
        self.matched.points.iter().filter_map(|(point, row)| Some((point, (*row)?)))
    }

    fn key(&self) -> String {
        code(&self.matched.affected.entry.key)
    }

    fn labels<'p>(&self, points: impl IntoIterator<Item = &'p Point<'p>>) -> String {
        code_list(points.into_iter().map(|point| label(point, &self.context.policy.sweep.job_names)))
    }

    fn image(&self) -> Option<Finding> {
        let entry = &self.matched.affected.entry;
        let images = self.rows().filter_map(|(_, row)| row.image.as_ref());
        let others = images.filter(|image| normal_image(image) != normal_image(&entry.image)).collect_vec();
        let (key, own) = (self.key(), code(&entry.image));
        let finding = Finding::warn(format!("the results of {key} name the image {}, not {own}", code_list(&others)));
        (!others.is_empty()).then(|| finding.at(entry.line_of("image")).fix("find what replaces the image in the run"))
    }

    fn checkpoint(&self) -> Option<Finding> {
        let entry = &self.matched.affected.entry;
        // A row has the name that the client was given. Check 18 judges the names that the launch shows.
        let launches = self.context.analysis.launches.iter().filter(|launch| launch.name() == entry.key);
        let aliases = launches.flat_map(|launch| {
            let of_servers = launch.servers.iter().flat_map(|server| server.args.iter());
            let names = of_servers.filter(|it| it.name.replace('_', "-").ends_with("served-model-name"));
            names.map(|it| it.value.text()).chain(launch.substitutes.checkpoints.iter().map(|it| it.value.text()))
        });
        let aliases = aliases.chain([MODEL_MOUNT]).collect_vec();
        let is_other = |name: &&String| {
            !is_checkpoint(name, &entry.model) && !aliases.iter().any(|alias| is_checkpoint(name, alias))
        };
        let others = self.rows().filter_map(|(_, row)| row.model.as_ref()).unique().filter(is_other).collect_vec();
        let (key, own) = (self.key(), code(&entry.model));
        let message = format!("the results of {key} name the checkpoint {}, not {own}", code_list(&others));
        let finding = Finding::warn(message).at(entry.line_of("model")).fix("check which weights the server loaded");
        (!others.is_empty()).then_some(finding)
    }

    /// A run of an earlier commit may also have the points that were removed since.
    fn odd_rows(&self, lacking: &[Point]) -> Vec<&BenchmarkRow> {
        let is_of_head = self.sweep.commit == self.context.facts.snapshot.head.commit;
        let wanted: HashSet<_> = lacking.iter().map(|point| Some(point.concurrency)).collect();
        self.matched.strays.iter().copied().filter(|row| is_of_head || wanted.contains(&row.conc)).collect()
    }

    fn sizes(&self, odd: &[&BenchmarkRow]) -> Option<Finding> {
        let describe = |row: &BenchmarkRow| {
            let fields =
                row.point_fields().into_iter().filter(|(_, value)| !["1", "none", "false"].contains(&&**value));
            let fields = fields.map(|(key, value)| format!("{key}={value}"));
            let concurrency = row.conc.map(|concurrency| format!("c{concurrency}"));
            [scenario_name(scenario_of(row))].into_iter().chain(fields).chain(concurrency).join(" ")
        };
        let odd = odd.iter().copied().map(describe).collect_vec();
        let (count, key) = (counted(odd.len(), "result"), self.key());
        let finding =
            Finding::warn(format!("the run has {count} with sizes that {key} does not have: {}", code_list(&odd)));
        let finding =
            finding.at(&self.matched.affected.entry.at).fix("check that the run used the entry's search space");
        (!odd.is_empty()).then_some(finding)
    }

    fn lengths(&self) -> Option<Finding> {
        let tolerance = 1.0 + self.context.policy.results.length_tolerance;
        let misfit = |(point, row): (_, &BenchmarkRow)| {
            let ((input, output), found) = (row.lengths()?, row.input_per_output()?);
            let expected = input as f64 / output as f64;
            (found > expected * tolerance || found < expected / tolerance).then_some((point, found, expected))
        };
        let misfits = self.rows().filter_map(misfit).collect_vec();
        let (first, found, expected) = misfits.first()?;
        let (key, points) = (self.key(), self.labels(misfits.iter().map(|(point, ..)| *point)));
        let message = format!(
            "the throughput of {key} does not fit its lengths at {points}: {found:.1} input tokens for each output token, not {expected:.1}"
        );
        Some(
            Finding::warn(message)
                .at(&first.row.at)
                .fix("check that prompts are not cut, and that outputs run to their full length"),
        )
    }

    fn failed_requests(&self) -> Option<Finding> {
        let shares = self.rows().filter_map(|(point, row)| Some((point, row.failed_share()?)));
        let failing =
            shares.filter(|(_, share)| *share > self.context.policy.results.max_failed_requests).collect_vec();
        let (worst, share) = failing.iter().max_by(|left, right| left.1.total_cmp(&right.1))?;
        let (key, points) = (self.key(), self.labels(failing.iter().map(|(point, _)| *point)));
        let message = format!("up to {:.1}% of the requests of {key} failed, at {points}", share * 100.0);
        Some(
            Finding::warn(message)
                .at(&worst.row.at)
                .fix("find the cause in the job's log: the results leave failed requests out"),
        )
    }

    /// The scheduled points without a row. Video results are not rows.
    fn lacking(&self) -> Vec<Point<'_>> {
        let scheduled = scheduled_points(self.context, self.matched.affected).into_iter();
        let scheduled = scheduled.filter(|(row, _)| !matches!(row.scenario, Scenario::Video | Scenario::Unknown));
        let scheduled: HashSet<_> = scheduled.map(|(row, concurrency)| (ptr::from_ref(row), concurrency)).collect();
        let is_scheduled = |point: &Point| scheduled.contains(&(ptr::from_ref(point.row), point.concurrency));
        self.matched.points.iter().filter(|(point, row)| row.is_none() && is_scheduled(point)).map(|it| it.0).collect()
    }

    /// Check 1 reports the points that had no job either.
    fn lost_results(&self, lacking: &[Point], odd: &[&BenchmarkRow]) -> Option<Finding> {
        if lacking.is_empty() || self.sweep.benchmarks == Results::Expired {
            return None;
        }
        // The points that have a row take their jobs first.
        let all = self.rows().map(|(point, _)| *point).chain(lacking.iter().copied()).collect_vec();
        let jobs = job_evidence(&all, self.sweep, &self.context.policy.sweep.job_names);
        let with_jobs = all.iter().zip(jobs).skip(all.len() - lacking.len());
        let is_odd = |point: &Point| odd.iter().any(|row| row.conc == Some(point.concurrency));
        let lost =
            with_jobs.filter(|(point, job)| *job > Evidence::Absent && !is_odd(point)).map(|it| it.0).collect_vec();
        let (first, count) = (lost.first()?, counted(lost.len(), "benchmark"));
        let message = format!("{count} of {} left no result: {}", self.key(), self.labels(lost.iter().copied()));
        Some(Finding::warn(message).at(&first.row.at).fix(advice::new_sweep(self.context)))
    }
}

/// A task whose size the policy does not give is held to the largest eval of it that we know.
pub fn short_evals(context: &CheckContext, sweep: &Sweep, results: &[ConfigResults]) -> Vec<Finding> {
    let published = || results.iter().flat_map(|config| &config.published_evals);
    let counts = sweep.evals.rows().iter().filter_map(|row| Some((&row.task, row.n_eff? as u64)));
    let of_task = |(task, counts): (&String, Vec<u64>)| {
        let known = published().filter(|eval| eval.task == *task).filter_map(|eval| eval.samples);
        let size = context.policy.results.task_sizes.get(task).copied().or(known.chain(counts.clone()).max())?;
        let short = counts.into_iter().filter(|count| *count < size).collect_vec();
        let (least, evals) = (short.iter().min()?, counted(short.len(), "eval"));
        let least = if short.iter().all_equal() { least.to_string() } else { format!("as few as {least}") };
        let finding = Finding::warn(format!("{evals} of {} ran on {least} of its {size} samples", code(task)));
        Some(finding.fix("remove whatever limits the eval, and sweep again"))
    };
    counts.into_group_map().into_iter().sorted().filter_map(of_task).collect()
}

/// Local copies match by a folder's name.
fn is_checkpoint(name: &str, own: &str) -> bool {
    let (found, own) = (name.trim_end_matches('/').to_lowercase(), own.trim_end_matches('/').to_lowercase());
    let is_copy = || found.split('/').any(|part| part == file_name(&own) || part.ends_with(&own.replace('/', "--")));
    own.is_empty() || found == own || (!is_hub_id(name) && is_copy())
}
