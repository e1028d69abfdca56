//! The lowest eval score that passes, for each model and task.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::facts::Files;
use crate::policy::Policy;
use crate::syntax::Problem;
use crate::syntax::yaml::Node;

type ByTask = BTreeMap<String, f64>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Thresholds {
    models: BTreeMap<String, ByTask>,
    default: ByTask,
}

impl Thresholds {
    /// `None` if the default branch has no such file.
    pub fn read(main: Files, policy: &Policy) -> Option<Result<Self, Problem>> {
        Some(main.yaml(main.first_of(&policy.paths.thresholds)?).map(|root| {
            let models = root.get("models").into_iter().flat_map(Node::entries);
            Self {
                models: models.map(|(model, tasks)| (model.to_owned(), by_task(tasks).collect())).collect(),
                // The oldest form is a flat map of tasks.
                default: by_task(&root).chain(root.get("default").into_iter().flat_map(by_task)).collect(),
            }
        }))
    }

    pub fn get(&self, model_prefix: &str, task: &str) -> Option<f64> {
        self.models.get(model_prefix).and_then(|tasks| tasks.get(task)).or(self.default.get(task)).copied()
    }
}

fn by_task(tasks: &Node) -> impl Iterator<Item = (String, f64)> {
    let numbers = tasks.entries().filter_map(|(task, value)| Some((task.to_owned(), value.as_f64()?)));
    // JSON, in which the analysis is sent, has no infinity.
    numbers.map(|(task, value)| (task, if value.is_finite() { value } else { f64::MAX }))
}
