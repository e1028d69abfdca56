//! A recipe, and what it documents for one checkpoint on one GPU.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::hardware;
use super::layers::Layers;
use super::repository::{RecipeRepo, is_abbreviated_as, is_named_for};
use super::subject::names_a_checkpoint;
use crate::launch::{Engine, Role, Setting, flags};
use crate::syntax::{Location, Problem};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recipe {
    pub engine: Engine,
    pub path: String,
    /// Where it was read: `owner/name`, and a commit.
    pub repository: String,
    pub commit: String,
    /// The snippets that the page imports.
    pub imports: Vec<String>,
    pub(super) layers: Layers,
    pub(super) documented: Vec<DocumentedCommand>,
    pub problems: Vec<Problem>,
}

/// Settings that a guide, a cell or a table row gives together.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct DocumentedCommand {
    pub settings: Vec<Setting>,
    /// `None` for all hardware.
    pub hardware: Option<Vec<String>>,
    /// Empty for all checkpoints.
    pub checkpoints: Vec<String>,
    pub role: Option<Role>,
    pub multinode_only: bool,
    /// The settings are mentioned, but it is unknown when they apply.
    pub tentative: bool,
    /// Code that builds these commands, and may give settings that static analysis does not find.
    pub computed: Option<Location>,
}

/// What is being served, and where.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Deployment<'a> {
    pub engine: Engine,
    /// Empty for a script that no entry reaches, which is known only by its `model_prefix`.
    pub checkpoint: &'a str,
    pub model_prefix: &'a str,
    pub precision: &'a str,
    pub hardware: &'a str,
    pub role: Role,
    pub multinode: bool,
}

/// A setting that a recipe gives.
#[derive(Clone, Debug)]
pub struct Evidence<'r> {
    pub setting: Setting,
    pub recipe: &'r Recipe,
    pub tentative: bool,
}

impl<'a> Deployment<'a> {
    /// The checkpoint, else the model prefix.
    pub fn model(&self) -> &'a str {
        if self.checkpoint.is_empty() { self.model_prefix } else { self.checkpoint }
    }
}

impl DocumentedCommand {
    /// For all hardware and checkpoints, with what the settings imply.
    pub fn new(engine: Engine, mut settings: Vec<Setting>) -> Self {
        settings.extend(flags::implied(engine, &settings.iter().cloned().collect()));
        let role = settings.iter().find_map(|setting| match (setting.name.as_str(), setting.value.text()) {
            ("disaggregation-mode", "prefill") | ("kv-transfer-config.kv_role", "kv_producer") => Some(Role::Prefill),
            ("disaggregation-mode", "decode") | ("kv-transfer-config.kv_role", "kv_consumer") => Some(Role::Decode),
            _ => None,
        });
        Self { settings, role, ..Self::default() }
    }

    /// An SGLang command for the checkpoint that it names, with all its settings at one line.
    pub fn serving(settings: Vec<Setting>, hardware: Option<Vec<String>>, at: &Location) -> Self {
        let settings = settings.into_iter().filter(|own| own.name != "model" || own.value.known().is_some());
        let command = Self::new(Engine::Sglang, settings.map(|own| Setting { at: at.clone(), ..own }).collect());
        let values = |name| command.settings.iter().filter(move |own| own.name == name).map(|own| own.value.text());
        let checkpoints = values("model").filter(|name| names_a_checkpoint(name)).map(str::to_owned).collect();
        let multinode_only = command.role.is_some() || values("nnodes").any(|nodes| nodes != "1");
        Self { hardware, checkpoints, multinode_only, ..command }
    }

    fn applies(&self, deployment: &Deployment) -> bool {
        let ids = hardware::ids(deployment.hardware);
        let is_served = |checkpoint: &String| flags::same_checkpoint(checkpoint, deployment.checkpoint);
        self.hardware.as_ref().is_none_or(|gpus| gpus.iter().any(|gpu| ids.contains(&gpu.as_str())))
            && (self.checkpoints.is_empty() || self.checkpoints.iter().any(is_served))
            && self.role.is_none_or(|role| [role, Role::Aggregated].contains(&deployment.role))
            && (deployment.multinode || !self.multinode_only)
    }
}

impl Recipe {
    /// The recipe at `path`, before it is parsed.
    pub fn new(path: &str) -> Self {
        let is_cookbook = |repository: &RecipeRepo| repository.engine == Engine::Sglang && repository.is_recipe(path);
        Self {
            engine: if RecipeRepo::all().iter().any(is_cookbook) { Engine::Sglang } else { Engine::Vllm },
            path: path.to_owned(),
            repository: String::new(),
            commit: String::new(),
            imports: Vec::new(),
            layers: Layers::default(),
            documented: Vec::new(),
            problems: Vec::new(),
        }
    }

    /// The union of all that the recipe offers this deployment, opt-in features included.
    pub fn evidence(&self, deployment: &Deployment) -> Vec<Evidence<'_>> {
        let composed =
            self.layers.compose(deployment).into_iter().map(|settings| DocumentedCommand::new(self.engine, settings));
        let documented = composed.chain(self.documented.iter().filter(|command| command.applies(deployment)).cloned());
        let evidence = documented.flat_map(|DocumentedCommand { settings, tentative, .. }| {
            settings.into_iter().map(move |setting| Evidence { setting, recipe: self, tentative })
        });
        evidence.collect()
    }

    /// The line that rules this checkpoint out on this GPU.
    pub fn rules_out(&self, deployment: &Deployment) -> Option<&Location> {
        self.layers.rules_out(deployment)
    }

    /// Every checkpoint that it serves, on any hardware.
    pub fn checkpoints(&self) -> Vec<&str> {
        let settings = self.documented.iter().flat_map(|command| &command.settings);
        let served = settings.filter(|setting| setting.name == "model").filter_map(|setting| setting.value.known());
        self.layers.checkpoints().chain(served).unique().collect()
    }

    /// Whether any command can be read in full, with the checkpoint that it serves.
    pub fn has_command(&self) -> bool {
        let is_command =
            |command: &DocumentedCommand| !command.tentative && command.settings.iter().any(|it| it.name == "model");
        self.layers.checkpoints().next().is_some() || self.documented.iter().any(is_command)
    }

    pub fn serves(&self, checkpoint: &str) -> bool {
        self.checkpoints().iter().any(|served| flags::same_checkpoint(served, checkpoint))
    }

    /// The checkpoints of one precision, else all.
    pub(super) fn checkpoints_at(&self, precision: &str) -> Vec<&str> {
        let is_alike = |name: &&str| name.to_lowercase().contains(precision) || self.layers.has(name, precision);
        let alike = self.checkpoints().into_iter().filter(is_alike).collect_vec();
        if alike.is_empty() { self.checkpoints() } else { alike }
    }

    /// Whether it is the recipe of a checkpoint's model, even if it lacks the checkpoint; or of a model prefix.
    pub fn is_about(&self, model: &str) -> bool {
        self.serves(model) || is_named_for(&self.path, model) || is_abbreviated_as(&self.path, model)
    }

    /// Whether it is a Markdown guide of vLLM's, which a YAML recipe may have superseded.
    pub fn is_legacy(&self) -> bool {
        self.engine == Engine::Vllm && self.path.ends_with(".md")
    }

    /// Whether code builds any of its commands.
    pub fn computes(&self) -> bool {
        self.documented.iter().any(|command| command.computed.is_some())
    }

    /// The place of code that may give this deployment a setting that static analysis did not find.
    pub fn unread_for(&self, deployment: &Deployment) -> Option<&Location> {
        let mut documented = self.documented.iter().filter(|command| command.applies(deployment));
        documented.find_map(|command| command.computed.as_ref()).or(self.problems.first().map(|problem| &problem.at))
    }
}
