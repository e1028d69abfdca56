//! The rows of a sweep's artifacts.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value as Json;

/// A row of `agg_eval_all.json`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct EvalRow {
    pub model_prefix: String,
    pub hw: String,
    pub framework: String,
    pub precision: String,
    pub task: String,
    #[serde(deserialize_with = "if_readable")]
    pub tp: Option<u64>,
    #[serde(deserialize_with = "if_readable")]
    pub conc: Option<u64>,
    pub score: Option<f64>,
    #[serde(deserialize_with = "if_readable")]
    pub score_se: Option<f64>,
    pub em_strict: Option<f64>,
    pub em_flexible: Option<f64>,
    #[serde(deserialize_with = "if_readable")]
    pub n_eff: Option<f64>,
    pub infrastructure_success: Option<bool>,
}

/// A row of `agg_bmk.json`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct BenchmarkRow {
    pub infmax_model_prefix: String,
    pub hw: String,
    pub framework: String,
    pub precision: String,
    pub spec_decoding: Option<String>,
    pub isl: Option<u64>,
    pub osl: Option<u64>,
    tput_per_gpu: Option<f64>,
    pub median_e2el: Option<f64>,
    p90_e2el: Option<f64>,
    /// Where agentic runs put their measurements.
    #[serde(deserialize_with = "if_readable")]
    request_metrics: Option<RequestMetrics>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct RequestMetrics {
    latency: Latency,
    throughput: Throughput,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Latency {
    e2el: Percentiles,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Percentiles {
    p90: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Throughput {
    per_gpu: Rates,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Rates {
    total_tput_tps: f64,
}

impl BenchmarkRow {
    pub fn tput_per_gpu(&self) -> Option<f64> {
        self.tput_per_gpu.or_else(|| Some(self.request_metrics.as_ref()?.throughput.per_gpu.total_tput_tps))
    }

    pub fn p90_e2el(&self) -> Option<f64> {
        self.p90_e2el.or_else(|| Some(self.request_metrics.as_ref()?.latency.e2el.p90))
    }
}

/// For what only describes a result: lm-eval writes `"N/A"` for an error that it did not estimate.
fn if_readable<'de, D: Deserializer<'de>, T: DeserializeOwned>(reader: D) -> Result<Option<T>, D::Error> {
    Json::deserialize(reader).map(|value| T::deserialize(value).ok())
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json, to_value};

    use super::*;

    #[test]
    fn only_a_score_has_to_be_a_number() {
        let row: EvalRow = from_value(json!({"score": 0.9, "score_se": "N/A", "conc": [4, 8], "tp": 8})).unwrap();
        assert_eq!((row.score, row.score_se, row.conc, row.tp), (Some(0.9), None, None, Some(8)));
        assert!(from_value::<EvalRow>(json!({"score": "high"})).is_err());
    }

    #[test]
    fn agentic_measurements_are_nested_and_survive_storage() {
        let metrics = json!({"latency": {"e2el": {"p90": 2.5}}, "throughput": {"per_gpu": {"total_tput_tps": 70}}});
        let row: BenchmarkRow = from_value(json!({"request_metrics": metrics})).unwrap();
        assert_eq!((row.p90_e2el(), row.tput_per_gpu()), (Some(2.5), Some(70.0)));
        assert_eq!(from_value::<BenchmarkRow>(to_value(&row).unwrap()).unwrap(), row);
    }
}
