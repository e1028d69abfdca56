//! The texts beside the code that checks need: rule files, waivers, a proposed policy and the description.

pub mod claims;
pub mod models;
pub mod phrases;
mod thresholds;
mod waiver;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use self::claims::Claim;
use self::models::ModelsPage;
pub use self::thresholds::Thresholds;
use super::Analysis;
use crate::facts::checklist::{Checklist, Item, template_text};
use crate::facts::ownership::is_under;
use crate::facts::{Change, Files, Sides};
use crate::launch::Scenario;
use crate::launch::config::Entry;
use crate::policy::{self, POLICY_PATHS, Policy};
use crate::syntax::Problem;

/// A rule file is `None` if the default branch lacks it, or if the pull request gives no reason to read it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Documents {
    pub models: Option<Result<ModelsPage, Problem>>,
    /// The same page at the head, if the pull request changes it.
    pub proposed_models: Option<ModelsPage>,
    pub thresholds: Option<Result<Thresholds, Problem>>,
    pub template: Option<Template>,
    /// The eval lanes that the sweep workflow has.
    pub eval_lanes: Option<Vec<String>>,
    /// The waivers that the pull request adds or changes, by path, each with the parts that it lacks.
    pub waivers: BTreeMap<String, Vec<String>>,
    pub proposed_policy: Option<ProposedPolicy>,
    /// What the description says of images and settings.
    pub claims: Vec<Claim>,
}

/// The sign-off template.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Template {
    pub text: String,
    pub items: Option<Vec<Item>>,
}

/// The policy file at the head, where the pull request changes it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProposedPolicy {
    pub errors: Vec<Problem>,
    pub warnings: Vec<Problem>,
}

impl Documents {
    /// True also if the sweep's workflow was not read.
    pub fn has_eval_lane(&self, lane: &str) -> bool {
        self.eval_lanes.as_ref().is_none_or(|lanes| lanes.iter().any(|own| own == lane))
    }

    pub(super) fn read(analysis: &Analysis, description: &str, sides: Sides, policy: &Policy) -> Self {
        let Sides { main, head, changes, .. } = sides;
        let paths = &policy.paths;
        let entries: Vec<_> = analysis.entries.iter().map(|affected| &affected.entry).collect();
        let workflow = workflow_to_read(&entries, policy);
        let has_benchmarks = analysis.affects_benchmarks();
        let changed = || changes.iter().filter(|change| change.after.is_some()).map(|change| &change.path);
        let waivers = || changed().filter(|path| is_under(path, &paths.waivers));
        let proposed_models = changed().find(|path| has_benchmarks && **path == paths.models);
        let changes_policy = changes.iter().flat_map(Change::paths).any(|path| POLICY_PATHS.contains(&path));

        let of_benchmarks = [&paths.models].into_iter().chain(&paths.thresholds).filter(|_| has_benchmarks);
        let mut wanted = main.ids(of_benchmarks.chain([&paths.checklist]).chain(workflow));
        wanted.extend(head.ids(waivers().chain(proposed_models)));
        head.source.prefetch(&wanted);

        let lacking = |path: &String| (path.clone(), waiver::lacking_parts(&head.read(path).unwrap_or_default()));
        let lanes_in = |text: &str| policy.lanes.eval.iter().filter(|lane| text.contains(*lane)).cloned().collect();
        Self {
            models: (has_benchmarks && main.exists(&paths.models))
                .then(|| main.read(&paths.models).map(|text| ModelsPage::read(&text))),
            proposed_models: proposed_models.and_then(|path| head.read(path).ok()).map(|text| ModelsPage::read(&text)),
            thresholds: has_benchmarks.then(|| Thresholds::read(main, policy)).flatten(),
            template: Template::read(main, policy),
            eval_lanes: workflow.and_then(|path| main.read(path).ok()).map(|text| lanes_in(&text)),
            waivers: waivers().map(lacking).collect(),
            proposed_policy: changes_policy.then(|| ProposedPolicy::read(head)),
            claims: if has_benchmarks { claims::read(description, sides, policy) } else { Vec::new() },
        }
    }
}

/// Only the workflow tells whether agentic benchmarks get evals.
pub(super) fn workflow_to_read<'a>(entries: &[&Entry], policy: &'a Policy) -> Option<&'a String> {
    let mut rows = entries.iter().flat_map(|entry| &entry.rows);
    rows.any(|row| row.scenario == Scenario::Agentic).then_some(&policy.paths.sweep_workflow)
}

impl Template {
    fn read(main: Files, policy: &Policy) -> Option<Self> {
        let text = template_text(&main.read(&policy.paths.checklist).ok()?, &policy.signoff.opening)?;
        Some(Self { items: Checklist::parse(&text, &policy.signoff.opening).map(|checklist| checklist.items), text })
    }
}

impl ProposedPolicy {
    fn read(head: Files) -> Self {
        let path = POLICY_PATHS.into_iter().find(|path| head.exists(path));
        match policy::validate(head) {
            Err(errors) => Self { errors, warnings: Vec::new() },
            Ok(proposed) => Self {
                errors: path.and_then(|path| proposed.lost_layout(head.tree, path)).into_iter().collect(),
                warnings: proposed.unused_keys(),
            },
        }
    }
}
