//! Eval rows, with the config that each belongs to and its threshold.

use std::fmt;

use itertools::Itertools;
use serde::Serialize;

use crate::analysis::documents::Thresholds;
use crate::facts::Facts;
use crate::facts::sweep::{EvalRow, Results, Sweep};
use crate::launch::Target;
use crate::launch::config::{Entry, hardware_of};
use crate::policy::Policy;

/// What the collector writes for a field that the job did not report.
const UNKNOWN: &str = "unknown";

/// Model prefix, precision, hardware and framework, in lower case. `None` matches anything.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Identity([Option<String>; 4]);

pub(super) struct Scored<'a> {
    pub row: &'a EvalRow,
    pub stated: Identity,
    /// `stated`, completed where only one affected config fits it.
    pub identity: Identity,
    pub threshold: f64,
}

/// One result beside its threshold, for the verdict's page.
#[derive(Clone, Debug, Serialize)]
pub struct Score {
    pub label: String,
    pub task: String,
    pub score: Option<f64>,
    pub error: Option<f64>,
    pub threshold: f64,
}

pub fn scores(facts: &Facts, thresholds: &Thresholds, policy: &Policy) -> Vec<Score> {
    let Some(Sweep { evals: Results::Rows(rows), .. }) = &facts.sweeps.judged else { return Vec::new() };
    let score = |scored: Scored| Score {
        label: scored.label(),
        task: scored.row.task.clone(),
        score: scored.lowest(),
        error: scored.standard_error(),
        threshold: scored.threshold,
    };
    rows.iter().map(|row| score(Scored::new(row, &[], thresholds, policy))).collect()
}

/// A score with at least `decimals`, and as many more as keep it on its side of the threshold.
pub fn beside_threshold(score: f64, threshold: f64, decimals: usize) -> String {
    let is_faithful = |text: &String| text.parse().is_ok_and(|shown: f64| (shown < threshold) == (score < threshold));
    (decimals..17).map(|decimals| format!("{score:.decimals$}")).find(is_faithful).unwrap_or_else(|| score.to_string())
}

impl Identity {
    fn new(parts: [&String; 4]) -> Self {
        Self(parts.map(|part| Some(part.to_lowercase()).filter(|part| !part.is_empty() && part != UNKNOWN)))
    }

    pub fn of_entry(entry: &Entry) -> Self {
        Self::new([&entry.model_prefix, &entry.precision, &entry.hardware, &entry.framework])
    }

    pub fn of_row(row: &EvalRow) -> Self {
        Self::new([&row.model_prefix, &row.precision, &hardware_of(&row.hw.to_lowercase()), &row.framework])
    }

    pub fn of_target(target: &Target) -> Self {
        Self::new([&target.model_prefix, &target.precision, &target.hardware, &target.framework])
    }

    fn model(&self) -> Option<&str> {
        self.0[0].as_deref()
    }

    pub fn has_model(&self) -> bool {
        self.model().is_some()
    }

    pub fn has_model_of(&self, config: &Self) -> bool {
        !self.has_model() || self.model() == config.model()
    }

    pub fn matches(&self, config: &Self) -> bool {
        self.0.iter().zip(&config.0).all(|(own, other)| own.is_none() || own == other)
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0.iter().map(|part| part.as_deref().unwrap_or(UNKNOWN)).format(" "))
    }
}

impl<'a> Scored<'a> {
    /// A row that does not name its model must meet the highest threshold of those that it could belong to.
    pub fn new(row: &'a EvalRow, affected: &[Identity], thresholds: &Thresholds, policy: &Policy) -> Self {
        let stated = Identity::of_row(row);
        let candidates = affected.iter().filter(|config| stated.matches(config)).collect_vec();
        let of_model = |model: &str| thresholds.get(model, &row.task).unwrap_or(policy.evals.default_threshold);
        let highest = candidates.iter().filter_map(|config| config.model()).map(of_model).reduce(f64::max);
        let threshold = highest.filter(|_| !stated.has_model()).unwrap_or_else(|| of_model(&row.model_prefix));
        let identity = if let [only] = candidates[..] { only.clone() } else { stated.clone() };
        Self { row, stated, identity, threshold }
    }

    /// Every exact-match metric must meet the threshold.
    pub fn lowest(&self) -> Option<f64> {
        [self.row.em_strict, self.row.em_flexible].into_iter().flatten().chain([self.row.score?]).reduce(f64::min)
    }

    pub fn standard_error(&self) -> Option<f64> {
        let row = self.row;
        let binomial = || Some((row.score? * (1.0 - row.score?) / row.n_eff.filter(|n| *n > 0.0)?).sqrt());
        row.score_se.filter(|error| *error > 0.0).or_else(binomial)
    }

    pub fn label(&self) -> String {
        let sizes =
            [self.row.tp.map(|tp| format!("TP{tp}")), self.row.conc.map(|concurrency| format!("c{concurrency}"))];
        [self.identity.to_string()].into_iter().chain(sizes.into_iter().flatten()).join(" ")
    }
}
