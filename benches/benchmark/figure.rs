//! What was measured, and its table.

use std::fmt;
use std::time::Duration;

use itertools::Itertools;

use crate::trace::Trace;

#[derive(Default)]
pub struct Report {
    pub figures: Vec<Figure>,
    /// Exchanges with GitHub for the plot, each with its title.
    pub traces: Vec<(&'static str, Trace)>,
}

pub struct Figure {
    pub name: String,
    pub value: f64,
    pub unit: &'static str,
    pub target: Target,
}

#[derive(Clone, Copy)]
pub enum Target {
    AtMost(f64),
    AtLeast(f64),
    None,
}

impl Report {
    pub fn add(&mut self, name: impl Into<String>, value: f64, unit: &'static str, target: Target) {
        self.figures.push(Figure { name: name.into(), value, unit, target });
    }
}

impl Figure {
    /// How much of its allowance it uses: over 1 is a miss.
    pub fn share(&self) -> Option<f64> {
        match self.target {
            Target::AtMost(_) if self.value == 0.0 => Some(0.0),
            Target::AtMost(limit) => Some(self.value / limit),
            Target::AtLeast(floor) => Some(floor / self.value),
            Target::None => None,
        }
    }

    pub fn measured(&self) -> String {
        let decimals =
            if self.value >= 100.0 || self.value.fract() == 0.0 { 0 } else { 1 + usize::from(self.value < 10.0) };
        let is_one_thing = self.value == 1.0 && matches!(self.unit, "calls" | "trips" | "writes");
        format!("{:.decimals$} {}", self.value, if is_one_thing { self.unit.trim_end_matches('s') } else { self.unit })
    }

    pub fn goal(&self) -> String {
        match self.target {
            Target::AtMost(limit) => format!("at most {limit}"),
            Target::AtLeast(floor) => format!("at least {floor}"),
            Target::None => String::new(),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "| Measure | Result |\n|---|---|")?;
        for figure in &self.figures {
            writeln!(f, "| {} | {} |", figure.name, figure.measured())?;
        }
        for figure in self.figures.iter().filter(|figure| figure.share().is_some_and(|share| share > 1.0)) {
            writeln!(f, "\nMissed: {} should be {}.", figure.name, figure.goal())?;
        }
        Ok(())
    }
}

pub fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    percentile(values, 50)
}

/// By the nearest rank.
pub fn percentile(values: impl IntoIterator<Item = f64>, percent: usize) -> f64 {
    let sorted = values.into_iter().sorted_by(f64::total_cmp).collect_vec();
    sorted.get((sorted.len() * percent).div_ceil(100).saturating_sub(1)).copied().unwrap_or(f64::NAN)
}
