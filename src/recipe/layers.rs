//! The structured part of a vLLM recipe, composed as upstream's command builder composes it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::hardware;
use super::model::Deployment;
use crate::launch::{Engine, Role, Setting, Settings, flags};
use crate::syntax::{Location, Word};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Layers {
    pub base: Layer,
    pub variants: Vec<Variant>,
    pub strategies: Vec<Strategy>,
    /// Each feature, and each mode of one.
    pub features: Vec<Feature>,
    pub support: Support,
}

/// Arguments and variables, and those for some hardware: by GPU, generation or brand.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Layer {
    pub args: Vec<Word>,
    pub env: Vec<Setting>,
    pub overrides: BTreeMap<String, Layer>,
}

/// Whether hardware is supported, and the line that says so.
pub(super) type Support = BTreeMap<String, (bool, Location)>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Variant {
    pub key: String,
    pub checkpoint: Word,
    pub precision: String,
    pub support: Support,
    pub layer: Layer,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Strategy {
    pub name: String,
    /// The pool that it launches, if it is disaggregated.
    pub role: Role,
    pub support: Support,
    /// The recipe's override for the strategy, after the flags of the strategy itself.
    pub layer: Layer,
    pub pool: Layer,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Feature {
    /// Empty for all.
    pub strategies: Vec<String>,
    /// Empty for all.
    pub variants: Vec<String>,
    pub support: Support,
    pub layer: Layer,
}

fn first_of<'m, T>(map: &'m BTreeMap<String, T>, keys: &[&str]) -> Option<&'m T> {
    keys.iter().find_map(|key| map.get(*key))
}

/// The entry for the GPU itself, else its generation, else its brand, else `default`.
fn for_gpu<'m, T>(map: &'m BTreeMap<String, T>, gpu: &str) -> Option<&'m T> {
    first_of(map, &[hardware::ids(gpu), hardware::families(gpu), vec!["default"]].concat())
}

fn unsupported_at<'s>(support: &'s Support, gpu: &str) -> Option<&'s Location> {
    for_gpu(support, gpu).filter(|(supported, _)| !supported).map(|(_, at)| at)
}

impl Layers {
    pub fn checkpoints(&self) -> impl Iterator<Item = &str> {
        self.variants.iter().map(|variant| variant.checkpoint.text())
    }

    pub fn has(&self, checkpoint: &str, precision: &str) -> bool {
        self.variants_of(checkpoint).any(|variant| variant.precision.ends_with(precision))
    }

    pub fn rules_out(&self, deployment: &Deployment) -> Option<&Location> {
        let unsupported = self
            .variants_of(deployment.checkpoint)
            .map(|variant| unsupported_at(&variant.support, deployment.hardware));
        unsupported_at(&self.support, deployment.hardware).or_else(|| unsupported.collect::<Option<Vec<_>>>()?.pop())
    }

    /// The command of each strategy, and what each feature adds to one.
    pub fn compose(&self, deployment: &Deployment) -> Vec<Vec<Setting>> {
        let gpu = deployment.hardware;
        let strategies: Vec<_> = self.strategies.iter().filter(|strategy| strategy.fits(deployment)).collect();
        let mut commands = Vec::new();
        for variant in self.variants_for(deployment) {
            let Word { value, at } = variant.checkpoint.clone();
            commands.push(vec![Setting::new("model", value, at)]);
            commands.extend(strategies.iter().map(|strategy| self.command(variant, Some(strategy), gpu)));
            commands.extend(strategies.is_empty().then(|| self.command(variant, None, gpu)));
            let offered = self.features.iter().filter(|feature| {
                (feature.variants.is_empty() || feature.variants.contains(&variant.key))
                    && (feature.strategies.is_empty()
                        || strategies.iter().any(|it| feature.strategies.contains(&it.name)))
                    && unsupported_at(&feature.support, gpu).is_none()
            });
            commands.extend(offered.map(|feature| {
                let replacement = for_gpu(&feature.layer.overrides, gpu).filter(|layer| !layer.args.is_empty());
                stack([replacement.unwrap_or(&feature.layer)])
            }));
        }
        commands
    }

    fn variants_of(&self, checkpoint: &str) -> impl Iterator<Item = &Variant> {
        self.variants.iter().filter(move |variant| flags::same_checkpoint(variant.checkpoint.text(), checkpoint))
    }

    /// By checkpoint; else by precision, of which `fp4` covers `nvfp4` and `mxfp4`; else the first.
    fn variants_for(&self, deployment: &Deployment) -> Vec<&Variant> {
        let runs = |variant: &&Variant| unsupported_at(&variant.support, deployment.hardware).is_none();
        if self.variants_of(deployment.checkpoint).next().is_some() {
            return self.variants_of(deployment.checkpoint).filter(runs).collect();
        }
        let name = deployment.checkpoint.to_lowercase();
        let alike = self.variants.iter().filter(runs).filter(|it| it.precision.ends_with(deployment.precision));
        let closest = alike.min_by_key(|variant| !name.contains(&variant.precision));
        closest.or(self.variants.first()).into_iter().collect()
    }

    fn command(&self, variant: &Variant, strategy: Option<&Strategy>, gpu: &str) -> Vec<Setting> {
        let (ids, families) = (hardware::ids(gpu), hardware::families(gpu));
        let mut layers = vec![Some(&self.base), Some(&variant.layer), first_of(&variant.layer.overrides, &ids)];
        layers.extend(strategy.into_iter().flat_map(|strategy| [Some(&strategy.layer), Some(&strategy.pool)]));
        match strategy.and_then(|strategy| first_of(&strategy.layer.overrides, &families)) {
            Some(replacement) => layers.push(Some(replacement)),
            None => layers.extend([&self.base, &variant.layer].map(|layer| first_of(&layer.overrides, &families))),
        }
        let own = strategy.into_iter().flat_map(|strategy| [&strategy.layer, &strategy.pool]);
        layers.extend(own.map(|layer| first_of(&layer.overrides, &ids)));
        stack(layers.into_iter().flatten())
    }
}

impl Strategy {
    /// A worker of a larger deployment may also run whatever is documented for one node.
    fn fits(&self, deployment: &Deployment) -> bool {
        (deployment.multinode || self.name.starts_with("single_node"))
            && [Role::Aggregated, deployment.role].contains(&self.role)
            && unsupported_at(&self.support, deployment.hardware).is_none()
    }
}

/// Later layers win.
fn stack<'a>(layers: impl IntoIterator<Item = &'a Layer>) -> Vec<Setting> {
    let (mut args, mut env) = (Vec::new(), Settings::default());
    for layer in layers {
        args.extend_from_slice(&layer.args);
        layer.env.iter().cloned().for_each(|setting| env.set(setting));
    }
    flags::from_argv(Engine::Vllm, &args).0.iter().chain(env.iter()).cloned().collect()
}
