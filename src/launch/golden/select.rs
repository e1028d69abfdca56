//! Which golden curves apply to a server.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::LazyLock;

use itertools::Itertools;
use serde::Deserialize;

use super::{Curve, Model};
use crate::launch::speculation::Speculation;
use crate::launch::{Engine, Launch, Server, Setting};
use crate::policy::rule_data;
use crate::syntax::text::wildcard_match;

static RULES: LazyLock<Rules> = LazyLock::new(|| rule_data(include_str!("../../../checks/golden-al.yml")));

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Rules {
    draft_families: Vec<String>,
    keeps_real_acceptance: Vec<String>,
    thinking_switches: Vec<String>,
    thinking_off: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Thinking {
    On,
    Off,
}

/// What curves are told apart by.
pub struct Drafting<'a> {
    model: Model<'a>,
    /// In the words of `identities.yaml`. What reading cannot tell is left out.
    traits: BTreeMap<&'static str, String>,
}

impl Thinking {
    pub fn key(self) -> &'static str {
        if self == Self::On { "thinking_on" } else { "thinking_off" }
    }

    /// The setting that turns thinking off, if one does. A client's request counts before a server's default.
    pub fn switched_off<'a>(launch: &'a Launch, server: &'a Server) -> Option<&'a Setting> {
        let of_clients = launch.clients.iter().map(|client| &client.args);
        let all = of_clients.chain([&launch.launcher_env, &server.args, &server.env, &launch.orchestration]);
        let is_switch = |setting: &&Setting| {
            let said = setting.to_string().to_ascii_lowercase();
            RULES.thinking_switches.iter().any(|pattern| wildcard_match(pattern, &said))
        };
        let switch = all.flat_map(|settings| settings.iter()).find(is_switch)?;
        let value = switch.value.known()?.to_ascii_lowercase();
        RULES.thinking_off.iter().any(|pattern| wildcard_match(pattern, &value)).then_some(switch)
    }
}

impl<'a> Drafting<'a> {
    pub fn of(launch: &'a Launch, server: &Server, speculation: &Speculation) -> Self {
        let prefix = &*launch.target.model_prefix;
        let method = speculation.method_for(prefix);
        let text = |names: &[&str]| server.first_of(names).map(|setting| setting.value.text().to_ascii_lowercase());
        let is_on = |name| server.first_of(&[name]).and_then(Setting::switch) == Some(true);
        let sample = match server.engine {
            // ATOM has no flag for it.
            Engine::Atom if method == Some("dspark") => "probabilistic".to_owned(),
            _ if is_on("enable-speculative-sampling") => "probabilistic".to_owned(),
            _ => text(&["speculative-config.draft_sample_method"]).unwrap_or_else(|| "greedy".to_owned()),
        };
        let verify = match text(&["speculative-config.rejection_sample_method"]).as_deref() {
            _ if matches!(server.engine, Engine::Atom | Engine::Other) => "unknown",
            _ if is_on("speculative_config.use_relaxed_acceptance_for_thinking") => "relaxed",
            _ if is_on("speculative-use-block-verification") => "block",
            Some("block" | "synthetic") => "block",
            _ => "standard",
        };
        let cache = text(&["speculative-config.kv_cache_dtype", "speculative-draft-kv-cache-dtype"]);
        let traits = [
            ("method", method.map(str::to_owned)),
            ("draft_family", family(speculation.draft)),
            ("draft_sample", Some(sample)),
            ("verify", Some(verify.to_owned())),
            ("draft_kv_cache_dtype", cache.map(|dtype| dtype.replace("fp8_e4m3", "fp8").replace("bfloat16", "bf16"))),
        ];
        let traits = traits.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
        Self { model: (prefix, launch.target.model.as_deref()), traits }
    }

    /// The setting that stops the e2e launcher from simulating acceptance, if there is one.
    pub fn kept_real_by(server: &Server) -> Option<&Setting> {
        server.first_of(&RULES.keeps_real_acceptance).filter(|setting| setting.switch() == Some(true))
    }

    /// The curves that apply. Identities give the most specific ones, of which there should be one.
    /// Names tell less, so any curve of the model, method and family of drafts may be meant.
    pub fn select<'c>(&self, curves: &'c [Curve]) -> Vec<&'c Curve> {
        curves
            .iter()
            .filter_map(|curve| Some((curve, self.fit(curve)?)))
            .max_set_by_key(|(_, fit)| *fit)
            .into_iter()
            .map(|(curve, _)| curve)
            .collect()
    }

    /// The ways of drafting, such as `gqa`, that this server has and that a curve's name mentions.
    pub fn named_by(&self, curve: &Curve) -> usize {
        let variants = ["draft_family", "draft_sample"].into_iter().filter_map(|name| self.traits.get(name));
        variants.filter(|variant| *variant != "default" && words(&curve.name).contains(&variant.as_str())).count()
    }

    /// Whether the draft is of a family, such as `gqa`, that a curve was not measured with.
    pub fn is_of_other_family(&self, curve: &Curve) -> bool {
        let family = self.traits.get("draft_family").filter(|family| *family != "default");
        curve.selector.is_none() && family.is_some_and(|family| !words(&curve.name).contains(&family.as_str()))
    }

    /// How specific a curve is, if it applies.
    fn fit(&self, curve: &Curve) -> Option<usize> {
        if let Some(selector) = &curve.selector {
            let has = |(name, value): (&String, &String)| self.traits.get(&**name) == Some(value);
            let applies =
                selector.model_prefixes.iter().any(|own| own == self.model.0) && selector.traits.iter().all(has);
            return applies.then_some(selector.traits.len());
        }
        let says = |word: &String| words(&curve.name).contains(&word.as_str());
        let applies = is_named_for(&curve.name, self.model) && self.traits.get("method").is_none_or(says);
        match (RULES.draft_families.iter().find(|family| says(family)), self.traits.get("draft_family")) {
            (Some(measured), Some(family)) => (applies && measured == family).then_some(1),
            _ => applies.then_some(0),
        }
    }
}

impl fmt::Display for Drafting<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} with {}",
            self.model.0,
            self.traits.iter().map(|(name, value)| format!("{name}={value}")).join(", ")
        )
    }
}

fn family(draft: Option<&Setting>) -> Option<String> {
    let name = draft.map(|draft| draft.value.text().to_ascii_lowercase()).unwrap_or_default();
    let family = RULES.draft_families.iter().find(|family| name.contains(*family)).cloned();
    family.or_else(|| draft.is_none_or(|draft| draft.value.known().is_some()).then(|| "default".to_owned()))
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(['_', '-'])
}

/// A curve's name starts with the model prefix, or with the checkpoint's name, and the method follows.
pub(super) fn is_named_for(name: &str, (prefix, checkpoint): Model) -> bool {
    let opens_with = |model: &str| name.strip_prefix(model).is_some_and(|rest| rest.starts_with(['_', '-']));
    let checkpoint = checkpoint.and_then(|id| id.rsplit('/').next()).map(str::to_ascii_lowercase);
    // A checkpoint that ships its own draft may have the method in its prefix, as in `dsv4dspark`.
    let with_method = words(name).next().and_then(|model| prefix.strip_prefix(model));
    opens_with(prefix)
        || checkpoint.is_some_and(|checkpoint| opens_with(&checkpoint))
        || with_method.is_some_and(|rest| words(name).any(|word| word.len() > 2 && rest.starts_with(word)))
}
