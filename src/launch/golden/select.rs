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
use crate::syntax::paths::file_name;
use crate::syntax::text::wildcard_match;

static RULES: LazyLock<CurveRules> = LazyLock::new(|| rule_data(include_str!("../../../checks/golden-al.yml")));

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct CurveRules {
    draft_families: Vec<String>,
    keeps_real_acceptance: Vec<String>,
    thinking_switches: Vec<String>,
    thinking_off: Vec<String>,
    traits: BTreeMap<String, Vec<TraitRule>>,
    same_traits: BTreeMap<String, String>,
}

/// One way to find the value of a trait. All of its conditions must hold.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
struct TraitRule {
    engines: Vec<Engine>,
    method: Option<String>,
    if_on: Option<String>,
    setting: Option<String>,
    is: Vec<String>,
    value: Option<String>,
}

impl TraitRule {
    fn value(&self, server: &Server, method: Option<&str>) -> Option<String> {
        let given = match &self.setting {
            Some(name) => Some(server.first_of(&[name])?.value.text().to_ascii_lowercase()),
            None => None,
        };
        let applies = (self.engines.is_empty() || self.engines.contains(&server.engine))
            && self.method.as_deref().is_none_or(|wanted| method == Some(wanted))
            && self.if_on.as_ref().is_none_or(|name| server.first_of(&[name]).and_then(Setting::switch) == Some(true))
            && (self.is.is_empty() || given.as_ref().is_some_and(|given| self.is.contains(given)));
        let value = self.value.clone().or(given).filter(|_| applies)?;
        Some(RULES.same_traits.get(&value).cloned().unwrap_or(value))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Thinking {
    On,
    Off,
}

/// The properties of a server that select its curve.
pub struct DraftConfig<'a> {
    model: Model<'a>,
    /// In the words of `identities.yaml`. Unknown ones are left out.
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

impl<'a> DraftConfig<'a> {
    pub fn of(launch: &'a Launch, server: &Server, speculation: &Speculation) -> Self {
        let prefix = &*launch.target.model_prefix;
        let method = speculation.method_for(prefix);
        let listed = RULES
            .traits
            .iter()
            .map(|(name, rules)| (name.as_str(), rules.iter().find_map(|rule| rule.value(server, method))));
        let traits = [("method", method.map(str::to_owned)), ("draft_family", family(speculation.draft))];
        let traits = listed.chain(traits).filter_map(|(name, value)| Some((name, value?))).collect();
        Self { model: (prefix, launch.target.model.as_deref()), traits }
    }

    /// The setting that stops the e2e launcher from simulating acceptance, if there is one.
    pub fn kept_real_by(server: &Server) -> Option<&Setting> {
        server.first_of(&RULES.keeps_real_acceptance).filter(|setting| setting.switch() == Some(true))
    }

    /// The curves that apply. Identities give the most specific ones, of which there should be one.
    /// File names say less, so any curve of the model, method and draft family may apply.
    pub fn select<'c>(&self, curves: &'c [Curve]) -> Vec<&'c Curve> {
        curves
            .iter()
            .filter_map(|curve| Some((curve, self.specificity(curve)?)))
            .max_set_by_key(|(_, specificity)| *specificity)
            .into_iter()
            .map(|(curve, _)| curve)
            .collect()
    }

    /// How many of this server's properties, such as `gqa`, a curve's name mentions.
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
    fn specificity(&self, curve: &Curve) -> Option<usize> {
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

impl fmt::Display for DraftConfig<'_> {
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
    let checkpoint = checkpoint.map(file_name).map(str::to_ascii_lowercase);
    // A checkpoint that ships its own draft may have the method in its prefix, as in `dsv4dspark`.
    let with_method = words(name).next().and_then(|model| prefix.strip_prefix(model));
    opens_with(prefix)
        || checkpoint.is_some_and(|checkpoint| opens_with(&checkpoint))
        || with_method.is_some_and(|rest| words(name).any(|word| word.len() > 2 && rest.starts_with(word)))
}
