//! Eval scores against their thresholds. Positions are percentages, so the plot fits any width without scaling its text.

use itertools::Itertools;
use maud::{Markup, html};

use crate::checks::evals::{Score, beside_threshold};
use crate::web::components::message;

const SCORES_SHOWN: usize = 60;
/// The axis is cut at multiples of one of these, in hundredths.
const STEPS: [i32; 5] = [1, 2, 5, 10, 25];
const MAX_STEPS: i32 = 5;

/// A part of the range from 0 to 1, in hundredths.
#[derive(Debug, PartialEq)]
struct Axis {
    start: i32,
    end: i32,
    step: i32,
}

pub fn scores(scores: &[Score]) -> Markup {
    let margin = |score: &Score| score.score.map_or(f64::MIN, |value| value - score.threshold);
    let closest = scores.iter().sorted_by(|left, right| margin(left).total_cmp(&margin(right))).take(SCORES_SHOWN);
    let tasks = closest.into_group_map_by(|score| &score.task).into_iter().sorted_by_key(|(task, _)| *task);
    html! {
        @for (task, scores) in tasks {
            @let axis = Axis::around(&scores);
            figure.plot {
                figcaption {
                    strong { (task) }
                    span.muted { " The dot is the score, its whiskers are one standard error, and the vertical line is the threshold." }
                }
                @for score in &scores { (row(score, &axis)) }
                div.score.axis { svg aria-hidden="true" {
                    @for tick in axis.ticks() { text x=(axis.position(tick)) y="12" { (format!("{tick:.2}")) } }
                } }
            }
        }
        @if scores.len() > SCORES_SHOWN { p.muted { "These are the lowest " (SCORES_SHOWN) " of " (scores.len()) " relative to their thresholds." } }
    }
}

fn row(score: &Score, axis: &Axis) -> Markup {
    let tone = if score.score.is_some_and(|value| value >= score.threshold) { "pass" } else { "fail" };
    let value = score.score.map_or_else(|| "none".to_owned(), |value| beside_threshold(value, score.threshold, 3));
    let threshold = axis.position(score.threshold);
    html! {
        div.score.(tone) {
            span.label { (message(&score.label)) }
            svg role="img" aria-label={ (value) " against a threshold of " (score.threshold) } {
                rect.below width=(threshold) height="100%" {}
                @for tick in axis.ticks() { line.tick x1=(axis.position(tick)) x2=(axis.position(tick)) y2="100%" {} }
                line.threshold x1=(threshold) x2=(threshold) y2="100%" {}
                @if let Some(value) = score.score {
                    @let error = score.error.unwrap_or(0.0);
                    line.whisker x1=(axis.position(value - error)) x2=(axis.position(value + error)) y1="50%" y2="50%" {}
                    circle cx=(axis.position(value)) cy="50%" r="5" {}
                }
            }
            span.value { strong { (value) } span.muted { " / " (score.threshold) } }
        }
    }
}

impl Axis {
    fn around(scores: &[&Score]) -> Self {
        let ends = |score: &&Score| {
            let (value, error) = (score.score.unwrap_or(score.threshold), score.error.unwrap_or(0.0));
            [value - error, value + error, score.threshold].map(|end| (end.clamp(0.0, 1.0) * 100.0).round() as i32)
        };
        let (low, high) = scores.iter().flat_map(ends).minmax().into_option().unwrap_or((0, 100));
        let (low, high) = ((low - 1).max(0), (high + 1).min(100));
        let cut = |step: i32| Self { start: low / step * step, end: (high + step - 1) / step * step, step };
        let mut axes = STEPS.into_iter().map(cut);
        axes.find(|axis| axis.end - axis.start <= axis.step * MAX_STEPS).unwrap_or(Self {
            start: 0,
            end: 100,
            step: 25,
        })
    }

    fn ticks(&self) -> impl Iterator<Item = f64> {
        (self.start..=self.end).step_by(self.step as usize).map(|hundredths| f64::from(hundredths) / 100.0)
    }

    fn position(&self, value: f64) -> String {
        let share = (value * 100.0 - f64::from(self.start)) / f64::from(self.end - self.start);
        format!("{:.1}%", share.clamp(0.0, 1.0) * 100.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn axis(score: Option<f64>, threshold: f64) -> Axis {
        Axis::around(&[&Score { label: String::new(), task: String::new(), score, error: Some(0.01), threshold }])
    }

    #[test]
    fn the_axis_holds_the_score_and_the_threshold() {
        let axis = axis(Some(0.96), 0.9);
        assert_eq!(axis, Axis { start: 88, end: 98, step: 2 });
        assert_eq!([axis.position(0.9), axis.position(0.96)], ["20.0%", "80.0%"]);
    }

    #[test]
    fn a_score_is_never_rounded_across_its_threshold() {
        let shown = [0.8999, 0.899_996, 0.9004, 0.962].map(|score| beside_threshold(score, 0.9, 3));
        assert_eq!(shown, ["0.8999", "0.899996", "0.900", "0.962"]);
    }

    #[test]
    fn odd_scores_stay_on_an_axis_that_has_length() {
        assert_eq!(axis(None, 0.0), Axis { start: 0, end: 2, step: 1 });
        assert_eq!(axis(Some(7.0), 0.1), Axis { start: 0, end: 100, step: 25 });
    }
}
