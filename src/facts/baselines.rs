//! The results that were last published for the configs that a pull request sweeps.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::results::{BenchmarkRow, EvalRow};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Baselines {
    /// By config key, the pull requests that published its points, newest first.
    pub configs: BTreeMap<String, Vec<u64>>,
    /// By number. Those past the limit are not listed.
    pub pulls: BTreeMap<u64, Published>,
    /// Whether not even main's changelog could be read.
    pub is_unknown: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Published {
    Run(PublishedRun),
    Expired,
    NoRun,
    /// The changelog's link is wrong.
    NotMerged,
    /// GitHub did not answer in time.
    Unavailable,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PublishedRun {
    pub id: u64,
    pub benchmarks: Vec<BenchmarkRow>,
    pub evals: Vec<EvalRow>,
}

impl Published {
    pub fn run(&self) -> Option<&PublishedRun> {
        if let Self::Run(run) = self { Some(run) } else { None }
    }
}

impl Baselines {
    pub fn runs_of(&self, config: &str) -> impl Iterator<Item = (u64, &PublishedRun)> {
        self.configs.get(config).into_iter().flatten().filter_map(|pull| Some((*pull, self.pulls.get(pull)?.run()?)))
    }

    /// One run can hold dozens of configs, and facts are stored with every verdict.
    pub fn keep_models(&mut self, prefixes: &[&str]) {
        let is_kept = |prefix: &str| prefixes.iter().any(|kept| kept.eq_ignore_ascii_case(prefix));
        for published in self.pulls.values_mut() {
            if let Published::Run(run) = published {
                run.benchmarks.retain(|row| is_kept(&row.infmax_model_prefix));
                run.evals.retain(|row| is_kept(&row.model_prefix));
            }
        }
    }
}
