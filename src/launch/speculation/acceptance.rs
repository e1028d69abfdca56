//! Simulated acceptance: settings that make an engine accept a set number of draft tokens, whatever they are.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{RULES, is_off};
use crate::launch::{Engine, Server, Setting, Settings};

#[derive(Deserialize)]
#[serde(transparent)]
pub(super) struct Spellings(BTreeMap<Engine, Vec<AcceptanceSetting>>);

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct AcceptanceSetting {
    setting: String,
    unit: Unit,
    /// A setting and the value without which the knob does nothing.
    needs: Option<(String, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Unit {
    /// The acceptance length itself.
    Length,
    /// The length without the token that the model itself adds.
    DraftTokens,
    /// The share of draft tokens that is accepted.
    Rate,
    /// It simulates acceptance, but pins no length.
    Switch,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Acceptance<'a> {
    pub setting: &'a Setting,
    unit: Unit,
}

impl<'a> Acceptance<'a> {
    /// How a server simulates acceptance. It inherits the variables in `launcher_env`.
    pub fn of(server: &'a Server, launcher_env: &'a Settings) -> Option<Self> {
        RULES.acceptance.0.get(&server.engine)?.iter().find_map(|knob| {
            let setting = server.first_of(&[&knob.setting]).or_else(|| launcher_env.get(&knob.setting))?;
            let is_armed = knob.needs.as_ref().is_none_or(|(name, wanted)| {
                server.first_of(&[name]).is_some_and(|switch| switch.value.known().is_none_or(|value| value == wanted))
            });
            let is_negative = setting.value.text().starts_with('-');
            (is_armed && !is_off(setting) && !is_negative).then_some(Self { setting, unit: knob.unit })
        })
    }

    pub fn pins_a_length(&self) -> bool {
        self.unit != Unit::Switch
    }

    /// The acceptance length that results when `tokens` are drafted.
    pub fn length(&self, tokens: Option<u64>) -> Option<f64> {
        let value: f64 = self.setting.value.known()?.trim().parse().ok()?;
        match self.unit {
            Unit::Length => Some(value),
            Unit::DraftTokens => Some(value + 1.0),
            Unit::Rate => Some(value * tokens? as f64 + 1.0),
            Unit::Switch => None,
        }
    }

    /// The value that this setting needs for an acceptance length.
    pub fn value_for(&self, length: f64, tokens: u64) -> String {
        self.unit.value_for(length, tokens)
    }

    /// The settings, as `name=value`, that pin an acceptance length on an engine.
    pub fn recipe_for(engine: Engine, length: f64, tokens: u64) -> Vec<String> {
        let Some(knob) = RULES.acceptance.0.get(&engine).and_then(|knobs| knobs.first()) else { return Vec::new() };
        let switch = knob.needs.iter().map(|(name, value)| format!("{name}={value}"));
        switch.chain([format!("{}={}", knob.setting, knob.unit.value_for(length, tokens))]).collect()
    }
}

impl Unit {
    fn value_for(self, length: f64, tokens: u64) -> String {
        match self {
            Self::Length | Self::Switch => format!("{length:.2}"),
            Self::DraftTokens => format!("{:.2}", length - 1.0),
            Self::Rate => format!("{:.4}", (length - 1.0) / tokens.max(1) as f64),
        }
    }
}
