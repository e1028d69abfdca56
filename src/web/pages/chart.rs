//! A chart of lines and dots. Positions are percentages, so it fits any width without scaling its text.

use itertools::Itertools;
use maud::{Markup, html};

const MAX_STEPS: f64 = 5.0;

pub struct Axis {
    title: String,
    start: f64,
    end: f64,
    ticks: Vec<(f64, String)>,
}

pub struct Series {
    pub name: String,
    pub line: Vec<(f64, f64)>,
    /// Each with its tooltip.
    pub dots: Vec<((f64, f64), String)>,
}

impl Axis {
    /// From zero to a round number that holds every value.
    pub fn holding(title: &str, values: impl Iterator<Item = f64>) -> Self {
        let most = Some(values.fold(0.0, f64::max)).filter(|most| (1e-6..1e15).contains(most)).unwrap_or(1.0);
        let unit = 10_f64.powf((most / MAX_STEPS).log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().map(|times| times * unit).find(|step| most <= step * MAX_STEPS);
        let step = step.unwrap_or(10.0 * unit);
        let steps = (most / step).ceil();
        let decimals = (-step.log10().floor()).max(0.0) as usize;
        let label = |value: f64| match step >= 1000.0 && value > 0.0 {
            true => format!("{}k", value / 1000.0),
            false => format!("{value:.decimals$}"),
        };
        let ticks = (0..=steps as u32).map(|index| f64::from(index) * step).map(|value| (value, label(value)));
        Self { title: title.to_owned(), start: 0.0, end: steps * step, ticks: ticks.collect() }
    }

    /// The places 0, 1, 2 and so on. Labels are thinned out from the last one back.
    pub fn of_labels(title: &str, labels: Vec<String>) -> Self {
        let (end, gap) = (labels.len() as f64 - 0.5, labels.len().div_ceil(MAX_STEPS as usize).max(1));
        let ticks = labels.into_iter().enumerate().rev().step_by(gap).map(|(place, label)| (place as f64, label));
        Self { title: title.to_owned(), start: -0.5, end, ticks: ticks.collect() }
    }

    fn percent(&self, value: f64) -> f64 {
        ((value - self.start) / (self.end - self.start)).clamp(0.0, 1.0) * 100.0
    }
}

/// The first series is drawn on top, in the strongest colour.
pub fn chart(caption: &str, x: &Axis, y: &Axis, series: &[Series]) -> Markup {
    let across = |value| format!("{:.2}%", x.percent(value));
    let down = |value| format!("{:.2}%", 100.0 - y.percent(value));
    html! {
        figure.plot.chart {
            figcaption {
                strong { (caption) }
                @for (index, own) in series.iter().enumerate() { span.key data-series=(index) { (own.name) } }
            }
            p.muted { (y.title) }
            svg role="img" aria-label={ (caption) ": " (y.title) " by " (x.title) } {
                @for (value, label) in &y.ticks {
                    line.tick x2="100%" y1=(down(*value)) y2=(down(*value)) {}
                    text.left x="-8" y=(down(*value)) { (label) }
                }
                @for (value, label) in &x.ticks {
                    line.tick x1=(across(*value)) x2=(across(*value)) y2="100%" {}
                    text x=(across(*value)) y="100%" dy="16" { (label) }
                }
                @for (index, own) in series.iter().enumerate().rev() {
                    g data-series=(index) {
                        @for (from, to) in own.line.iter().tuple_windows() {
                            line x1=(across(from.0)) y1=(down(from.1)) x2=(across(to.0)) y2=(down(to.1)) {}
                        }
                        @for (at, tooltip) in &own.dots { circle cx=(across(at.0)) cy=(down(at.1)) r="4" { title { (tooltip) } } }
                    }
                }
            }
            p.muted.under { (x.title) }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: &Axis) -> String {
        axis.ticks.iter().map(|(_, label)| label).join(" ")
    }

    #[test]
    fn an_axis_ends_on_a_round_number_whatever_the_values() {
        let holding = |most: f64| labels(&Axis::holding("", [most].into_iter()));
        assert_eq!([holding(22.8), holding(8673.0)], ["0 5 10 15 20 25", "0 2k 4k 6k 8k 10k"]);
        assert_eq!([holding(0.3), holding(-4.0)], ["0.0 0.1 0.2 0.3", "0.0 0.2 0.4 0.6 0.8 1.0"]);
        assert_eq!(holding(f64::MAX), holding(0.0));
    }

    #[test]
    fn the_last_label_is_always_shown() {
        assert_eq!(labels(&Axis::of_labels("", (1..=12).map(|it| it.to_string()).collect())), "12 9 6 3");
    }
}
