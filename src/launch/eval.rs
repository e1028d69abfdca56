//! What the eval job runs, as far as it differs from the benchmark.

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Client, Engine, Role, Server, Setting};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EvalRun {
    pub differences: Vec<EvalDifference>,
    pub clients: Vec<Client>,
}

/// A setting of a server that is not the same in the two jobs.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct EvalDifference {
    pub engine: Engine,
    pub role: Role,
    pub name: String,
    pub in_eval: Option<Setting>,
    pub in_benchmark: Option<Setting>,
}

impl EvalRun {
    /// Undecided branches give several servers in each job. Each is compared with the most similar of the other job.
    pub fn new(evaluated: &[Server], benchmarked: &[Server], clients: Vec<Client>) -> Self {
        let of_eval = evaluated.iter().map(|own| closest(benchmarked.iter().map(|other| (own, other))));
        let of_benchmark = benchmarked.iter().map(|own| closest(evaluated.iter().map(|other| (other, own))));
        Self { differences: of_eval.chain(of_benchmark).flatten().unique().collect(), clients }
    }
}

impl EvalDifference {
    pub fn settings(&self) -> impl Iterator<Item = &Setting> {
        self.in_eval.iter().chain(&self.in_benchmark)
    }
}

fn closest<'a>(pairs: impl Iterator<Item = (&'a Server, &'a Server)>) -> Vec<EvalDifference> {
    let pairs = pairs.filter(|(eval, benchmark)| eval.role == benchmark.role);
    pairs.map(|(eval, benchmark)| differences(eval, benchmark)).min_by_key(Vec::len).unwrap_or_default()
}

fn differences(eval: &Server, benchmark: &Server) -> Vec<EvalDifference> {
    let [ours, theirs] = [eval, benchmark].map(|server| {
        server.settings().map(|setting| (&setting.name, setting)).collect::<IndexMap<_, _, RandomState>>()
    });
    let names = ours.keys().chain(theirs.keys().filter(|name| !ours.contains_key(**name)));
    let difference = |name: &&String| {
        let [in_eval, in_benchmark] = [&ours, &theirs].map(|settings| settings.get(name).copied());
        (in_eval.map(|own| &own.value) != in_benchmark.map(|own| &own.value)).then(|| EvalDifference {
            engine: eval.engine,
            role: eval.role,
            name: (*name).clone(),
            in_eval: in_eval.cloned(),
            in_benchmark: in_benchmark.cloned(),
        })
    };
    names.filter_map(difference).collect()
}
