//! Reading `models/<Org>/<Model>.yaml` of vllm-project/recipes. Unknown keys are ignored.

use itertools::Itertools;

use super::guide::{self, GuideVariant};
use super::layers::{Feature, Layer, Layers, Strategy, Support, Variant};
use super::rules::RULES;
use super::{Recipe, hardware};
use crate::launch::{Engine, Role, Setting};
use crate::syntax::yaml::Node;
use crate::syntax::{Location, Problem, Word};

pub(super) fn read(root: &Node, recipe: &mut Recipe) -> Result<(), Problem> {
    let file = File(Location::new(recipe.path.as_str(), 1));
    let model = root.get("model");
    let base = model.and_then(|model| file.word(model.get("model_id")?));
    let base = base.ok_or_else(|| Problem::new(file.0.clone(), "it has no `model.model_id`"))?;

    let mut variants =
        entries(root.get("variants")).map(|(key, node)| file.variant(key, Some(node), &base)).collect_vec();
    if variants.iter().all(|variant| variant.checkpoint.value != base.value) {
        variants.push(file.variant("default", None, &base));
    }
    let named = variants.iter().map(|variant| GuideVariant {
        checkpoint: variant.checkpoint.text().to_owned(),
        words: vec![variant.key.clone(), variant.precision.clone()],
        is_base: variant.checkpoint.value == base.value,
    });
    if let Some(guide) = root.get("guide") {
        let first_line = file.0.with_line(guide.line + 1);
        recipe.documented = guide::read(Engine::Vllm, guide.as_str().unwrap_or_default(), &first_line, named.collect());
    }

    let mut features = entries(root.get("features")).flat_map(|(_, node)| file.modes(node)).collect_vec();
    if let Some(dcp) = root.at("model.supports_dcp").filter(|dcp| dcp.as_bool() == Some(true)) {
        let layer = Layer { args: file.words(&RULES.supports_dcp, dcp), ..Layer::default() };
        features.push(Feature { layer, ..Feature::default() });
    }
    recipe.layers = Layers {
        base: Layer { overrides: file.layer(Some(root)).overrides, ..file.layer(model) },
        strategies: file.strategies(root),
        support: file.support(root.at("meta.hardware")),
        variants,
        features,
    };
    Ok(())
}

fn entries(map: Option<&Node>) -> impl Iterator<Item = (&str, &Node)> {
    map.into_iter().flat_map(Node::entries)
}

fn names(node: &Node, key: &str) -> Vec<String> {
    node.get(key).map_or(&[][..], Node::items).iter().filter_map(Node::scalar).collect()
}

struct File(Location);

impl File {
    fn at(&self, node: &Node) -> Location {
        self.0.with_line(node.line)
    }

    fn word(&self, node: &Node) -> Option<Word> {
        Some(Word::known(node.scalar()?, self.at(node)))
    }

    fn words(&self, flags: &str, cause: &Node) -> Vec<Word> {
        flags.split(' ').map(|word| Word::known(word, self.at(cause))).collect()
    }

    fn layer(&self, node: Option<&Node>) -> Layer {
        let Some(node) = node else { return Layer::default() };
        let args = ["base_args", "extra_args", "vllm_args", "args"].iter().filter_map(|key| node.get(key));
        let env = ["base_env", "env", "extra_env"].iter().flat_map(|key| entries(node.get(key)));
        let overrides = entries(node.get("hardware_overrides"));
        Layer {
            args: args.flat_map(Node::items).filter_map(|item| self.word(item)).collect(),
            env: env.filter_map(|(name, value)| Some(Setting::known(name, value.scalar()?, self.at(value)))).collect(),
            overrides: overrides.map(|(key, node)| (key.to_owned(), self.layer(Some(node)))).collect(),
        }
    }

    fn support(&self, map: Option<&Node>) -> Support {
        let verdict = |node: &Node| (node.as_str() != Some("unsupported"), self.at(node));
        entries(map).map(|(hardware, node)| (hardware.to_owned(), verdict(node))).collect()
    }

    fn variant(&self, key: &str, node: Option<&Node>, base: &Word) -> Variant {
        let field = |name| node?.get(name);
        let mut support = Support::new();
        if let Some(list) = field("supported_hardware").filter(|list| !list.items().is_empty()) {
            support.extend(list.items().iter().filter_map(Node::scalar).map(|gpu| (gpu, (true, self.at(list)))));
            support.insert("default".to_owned(), (false, self.at(list)));
        }
        if let Some(precision) = field("precision") {
            let own = field("precision_hardware");
            let wanted = match own {
                Some(own) => own.entries().filter_map(|(_, family)| Some(family.scalar()?.to_lowercase())).collect(),
                None => RULES.precision_hardware.get(&precision.to_text()).cloned().unwrap_or_default(),
            };
            let unfit =
                hardware::all().filter(|gpu| !wanted.iter().all(|own| hardware::families(gpu).contains(&own.as_str())));
            support.extend(unfit.map(|gpu| (gpu.to_owned(), (false, self.at(own.unwrap_or(precision))))));
        }
        Variant {
            key: key.to_owned(),
            checkpoint: field("model_id").and_then(|id| self.word(id)).unwrap_or_else(|| base.clone()),
            precision: field("precision").and_then(Node::scalar).unwrap_or_default(),
            layer: self.layer(node),
            support,
        }
    }

    /// A feature without modes is its own only mode.
    fn modes(&self, feature: &Node) -> Vec<Feature> {
        let modes = entries(feature.get("modes")).map(|(_, mode)| mode).collect_vec();
        let mode = |mode: &Node| Feature {
            strategies: names(feature, "strategies"),
            variants: names(mode, "variants"),
            support: [feature, mode].iter().flat_map(|node| self.support(node.get("hardware"))).collect(),
            layer: self.layer(Some(mode)),
        };
        if modes.is_empty() { vec![mode(feature)] } else { modes.into_iter().map(mode).collect() }
    }

    /// Those listed as compatible, and those that `strategy_hardware` grants to some GPUs.
    fn strategies(&self, root: &Node) -> Vec<Strategy> {
        let listed = root.get("compatible_strategies").map_or(&[][..], Node::items);
        let listed = listed.iter().filter_map(|item| Some((item.as_str()?, item, true)));
        let granted = entries(root.get("strategy_hardware")).map(|(name, node)| (name, node, false));
        let mut strategies = Vec::new();
        for (name, line, is_listed) in listed.chain(granted).unique_by(|(name, ..)| *name) {
            let mut support = self.support(root.get("strategy_hardware").and_then(|all| all.get(name)));
            support.entry("default".to_owned()).or_insert((is_listed, self.at(line)));
            let own = root.get("strategy_overrides").and_then(|all| all.get(name));
            let strategy = |role, pool: Option<&Node>| {
                let parallelism = pool.and_then(|pool| pool.get("parallelism"));
                let (kind, cause) = parallelism.and_then(|node| Some((node.as_str()?, node))).unwrap_or((name, line));
                let flags = RULES.strategies.iter().filter(|(ending, _)| kind.ends_with(*ending));
                let mut layer = self.layer(own);
                layer.args.splice(..0, flags.flat_map(|(_, flags)| self.words(flags, cause)));
                Strategy { name: name.to_owned(), role, support: support.clone(), layer, pool: self.layer(pool) }
            };
            if name == "pd_cluster" {
                let pools = [(Role::Prefill, "prefill"), (Role::Decode, "decode")];
                strategies.extend(pools.map(|(role, key)| strategy(role, own.and_then(|own| own.get(key)))));
            } else {
                strategies.push(strategy(Role::Aggregated, None));
            }
        }
        strategies
    }
}
