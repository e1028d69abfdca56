//! Simulated acceptance: settings that make an engine accept a set number of draft tokens, whatever they are.

use itertools::Itertools;

use super::is_off;
use crate::launch::flags::catalog::{Catalog, Unit};
use crate::launch::flags::is_variable;
use crate::launch::{Engine, Server, Setting, Settings};
use crate::syntax::Location;

/// More than any golden curve has.
const MAX_RATES: u64 = 16;

/// The setting that fixes a server's acceptance length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Acceptance<'a> {
    pub setting: &'a Setting,
    unit: Unit,
}

impl<'a> Acceptance<'a> {
    /// A server inherits the variables in `launcher_env`.
    pub fn of(server: &'a Server, launcher_env: &'a Settings) -> Option<Self> {
        let names = &Catalog::of(server.engine).speculation;
        let is_enabled = names.pins_need.iter().all(|(name, wanted)| {
            server.first_of(&[name]).is_some_and(|switch| switch.value.known().is_none_or(|value| value == wanted))
        });
        names.pins.iter().filter(|_| is_enabled).find_map(|pin| {
            let setting = server.first_of(&[&pin.setting]).or_else(|| launcher_env.get(&pin.setting))?;
            let is_negative = setting.value.text().starts_with('-');
            (!is_off(setting) && !is_negative).then_some(Self { setting, unit: pin.unit })
        })
    }

    /// The acceptance length that results when `tokens` are drafted.
    pub fn length(&self, tokens: u64) -> Option<f64> {
        let text = self.setting.value.known()?.trim();
        let number = || text.parse::<f64>().ok();
        match self.unit {
            Unit::Length => number(),
            Unit::DraftTokens => Some(number()? + 1.0),
            Unit::Rate => Some(number()? * tokens as f64 + 1.0),
            Unit::Rates => Some(serde_json::from_str::<Vec<f64>>(text).ok()?.iter().sum::<f64>() + 1.0),
        }
    }

    /// The value that this setting needs for an acceptance length.
    pub fn value_for(&self, length: f64, tokens: u64) -> String {
        value_in(self.unit, length, tokens)
    }

    /// The settings, as `name=value`, that pin an acceptance length on an engine.
    pub fn recipe_for(engine: Engine, length: f64, tokens: u64) -> Vec<String> {
        let names = &Catalog::of(engine).speculation;
        let switches = names.pins_need.iter().map(|(name, value)| format!("{name}={value}"));
        let pin = names.pins.first().map(|pin| format!("{}={}", pin.setting, value_in(pin.unit, length, tokens)));
        switches.chain(pin).collect()
    }

    /// Does what the launchers' injector does, for the engines that it supports. `requested` is the line that asks for it.
    pub fn inject(server: &mut Server, length: &Setting, requested: &Location) {
        let names = &Catalog::of(server.engine).speculation;
        let Some(pin) = names.pins.first().filter(|_| !names.injected.is_empty()) else { return };
        // A flag goes into the speculative config, so there must be one.
        if !is_variable(&pin.setting) && super::Speculation::of(server).is_none() {
            return;
        }
        let others = names.injected.iter().map(|(name, value)| Setting::known(name, value, requested.clone()));
        for setting in others.chain([Setting { name: pin.setting.clone(), ..length.clone() }]) {
            if is_variable(&setting.name) { server.env.set(setting) } else { server.args.set(setting) }
        }
    }
}

fn value_in(unit: Unit, length: f64, tokens: u64) -> String {
    let rate = format!("{:.4}", (length - 1.0) / tokens.max(1) as f64);
    match unit {
        Unit::Length => format!("{length:.2}"),
        Unit::DraftTokens => format!("{:.2}", length - 1.0),
        Unit::Rate => rate,
        Unit::Rates => format!("[{}]", (0..tokens.min(MAX_RATES)).map(|_| &rate).join(",")),
    }
}
