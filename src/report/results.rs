//! The part of the verdict comment that says what a pull request did to the results.

use itertools::Itertools;

use super::markdown::{link, message};
use crate::checks::results::{ConfigResults, EvalResult, Metric, change};
use crate::checks::{Verdict, code};
use crate::syntax::text::counted;

const MAX_CONFIGS: usize = 6;
const MAX_TASKS: usize = 2;

/// One line for one config and a table for several. Empty if no point has a published result to be compared with.
pub fn results(verdict: &Verdict) -> String {
    let compared = verdict.results.iter().filter(|config| config.compared().next().is_some());
    let configs =
        compared.sorted_by(|left, right| largest_change(right).total_cmp(&largest_change(left))).collect_vec();
    let against = |configs: &[&ConfigResults]| {
        let pulls = configs.iter().flat_map(|config| &config.against).unique();
        pulls.map(|pull| link(&format!("#{pull}"), &format!("{}/pull/{pull}", verdict.repository_url))).join(", ")
    };
    let shown = &configs[..configs.len().min(MAX_CONFIGS)];
    let heading = format!("**Results** against {}", against(shown));
    match shown {
        [] => String::new(),
        [config] => {
            let name = if verdict.results.len() > 1 { format!(" of {}", code(&config.config)) } else { String::new() };
            let mut metrics =
                Metric::ALL.iter().filter_map(|it| Some(format!("{} {}", it.name(), range(config, *it)?)));
            let points = counted(config.compared().count(), "point");
            format!("{heading}: {}", message(&format!("{}, over {points}{name}", metrics.join(", "))))
                + &accuracy_clause(config)
        }
        _ => {
            let is_mixed = !shown.iter().map(|config| &config.against).all_equal();
            let row = |config: &&ConfigResults| {
                let baseline = if is_mixed { format!(" ({})", against(&[config])) } else { String::new() };
                let name = message(&code(&config.config)) + &baseline;
                let metrics = Metric::ALL.map(|metric| range(config, metric).unwrap_or_default());
                let cells = [name, config.compared().count().to_string()].into_iter().chain(metrics);
                format!("| {} |", cells.chain([accuracy(config)]).map(|cell| cell.replace('|', "¦")).join(" | "))
            };
            let head = "| Config | Points | Throughput per GPU | Interactivity | Latency | First token | Accuracy |";
            let table = [head.to_owned(), "| --- ".repeat(7) + "|"].into_iter().chain(shown.iter().map(row)).join("\n");
            let more = match configs.len() - shown.len() {
                0 => String::new(),
                more => format!(
                    "\n\n{} changed less; `signoff-gate check --json` has them all.",
                    counted(more, "other config")
                ),
            };
            format!("{heading}:\n\n{table}{more}")
        }
    }
}

fn largest_change(config: &ConfigResults) -> f64 {
    let ratios = config.points.iter().flat_map(|point| Metric::ALL.map(|metric| point.ratio(metric))).flatten();
    ratios.map(|ratio| ratio.ln().abs()).fold(0.0, f64::max)
}

/// From the lowest change of any point to the highest.
fn range(config: &ConfigResults, metric: Metric) -> Option<String> {
    let (low, high) = config.points.iter().filter_map(|point| point.ratio(metric)).minmax().into_option()?;
    Some([change(low), change(high)].iter().dedup().join(" to "))
}

fn accuracy_clause(config: &ConfigResults) -> String {
    match accuracy(config) {
        scores if scores.is_empty() => ".".to_owned(),
        scores => format!("; lowest {scores}."),
    }
}

/// The lowest score of each task, before and now.
fn accuracy(config: &ConfigResults) -> String {
    let of_task = |task: &String| {
        let lowest = |evals: &[EvalResult]| {
            evals.iter().filter(|eval| eval.task == *task).filter_map(|eval| eval.score).reduce(f64::min)
        };
        let before = lowest(&config.published_evals).map(|score| format!("{score:.4} → ")).unwrap_or_default();
        Some(message(&format!("{} {before}{:.4}", code(task), lowest(&config.evals)?)))
    };
    config.evals.iter().map(|eval| &eval.task).unique().filter_map(of_task).take(MAX_TASKS).join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::results::PointResult;
    use crate::facts::sweep::Metrics;

    fn config(key: &str, gains: &[f64]) -> ConfigResults {
        let metrics = |gain| Some(Metrics { throughput_per_gpu: Some(gain), latency: Some(2.0), ..Metrics::default() });
        let point = |gain: &f64| PointResult {
            label: "TP8 c4".into(),
            scenario: "8k1k".into(),
            concurrency: Some(4),
            measured: metrics(*gain),
            published: metrics(1.0),
            removed: false,
        };
        let eval = |score| {
            vec![EvalResult {
                task: "gsm8k".into(),
                concurrency: None,
                score: Some(score),
                standard_error: None,
                samples: None,
            }]
        };
        let points = gains.iter().map(point).collect();
        ConfigResults {
            config: key.into(),
            run: 1,
            against: vec![7],
            points,
            evals: eval(0.95),
            published_evals: eval(0.96),
        }
    }

    fn shown(configs: Vec<ConfigResults>) -> String {
        results(&Verdict { results: configs, ..Verdict::error("a/b", Some(9), "", "") })
    }

    #[test]
    fn one_config_takes_one_line() {
        assert_eq!(shown(vec![config("new", &[])]), "");
        assert_eq!(
            shown(vec![config("heron", &[1.25, 0.98])]),
            "**Results** against [#7](/pull/7): throughput per GPU -2.0% to +25.0%, end-to-end latency 0.0%, \
             over 2 points; lowest `gsm8k` 0.9600 → 0.9500."
        );
    }

    #[test]
    fn of_many_configs_the_most_changed_are_shown_as_text() {
        let mut configs = (0..200).map(|index| config(&format!("heron-{index}"), &[1.01])).collect_vec();
        configs.push(config("a|`<b>", &[0.5]));
        let text = shown(configs);
        assert_eq!(text.lines().nth(4), Some("| `a¦'<b>` | 1 | -50.0% |  | 0.0% |  | `gsm8k` 0.9600 → 0.9500 |"));
        assert!(text.lines().count() == 12 && text.contains("195 other configs changed less"), "{text}");
    }
}
