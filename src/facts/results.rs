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
    #[serde(deserialize_with = "if_readable", skip_serializing_if = "Option::is_none")]
    pub spec_decoding: Option<String>,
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
    #[serde(deserialize_with = "if_readable")]
    pub conc: Option<u64>,
    #[serde(deserialize_with = "if_readable")]
    pub tp: Option<u64>,
    #[serde(deserialize_with = "if_readable")]
    pub ep: Option<u64>,
    #[serde(deserialize_with = "if_readable")]
    pub pp: Option<u64>,
    #[serde(deserialize_with = "if_readable")]
    pub dcp_size: Option<u64>,
    #[serde(deserialize_with = "if_readable")]
    pub pcp_size: Option<u64>,
    #[serde(deserialize_with = "if_readable")]
    pub prefill_num_workers: Option<u64>,
    #[serde(deserialize_with = "if_readable")]
    pub prefill_tp: Option<u64>,
    #[serde(deserialize_with = "if_readable")]
    pub prefill_ep: Option<u64>,
    #[serde(deserialize_with = "if_readable")]
    pub decode_num_workers: Option<u64>,
    #[serde(deserialize_with = "if_readable")]
    pub decode_tp: Option<u64>,
    #[serde(deserialize_with = "if_readable")]
    pub decode_ep: Option<u64>,
    #[serde(deserialize_with = "as_text")]
    pub dp_attention: Option<String>,
    #[serde(deserialize_with = "as_text")]
    pub prefill_dp_attention: Option<String>,
    #[serde(deserialize_with = "as_text")]
    pub decode_dp_attention: Option<String>,
    #[serde(deserialize_with = "as_text")]
    pub kv_offloading: Option<String>,
    #[serde(deserialize_with = "as_text")]
    pub kv_offload_backend: Option<String>,
    tput_per_gpu: Option<f64>,
    median_e2el: Option<f64>,
    p90_e2el: Option<f64>,
    /// Where agentic runs put their measurements.
    #[serde(deserialize_with = "if_readable")]
    request_metrics: Option<RequestMetrics>,
    #[serde(deserialize_with = "if_readable", skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
    #[serde(deserialize_with = "if_readable", skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(deserialize_with = "if_readable", skip_serializing_if = "Option::is_none")]
    is_multinode: Option<bool>,
    #[serde(deserialize_with = "if_readable", skip_serializing_if = "Option::is_none")]
    median_ttft: Option<f64>,
    #[serde(deserialize_with = "if_readable", skip_serializing_if = "Option::is_none")]
    p90_ttft: Option<f64>,
    #[serde(deserialize_with = "if_readable", skip_serializing_if = "Option::is_none")]
    median_intvty: Option<f64>,
    #[serde(deserialize_with = "if_readable", skip_serializing_if = "Option::is_none")]
    p90_intvty: Option<f64>,
    #[serde(deserialize_with = "if_readable", skip_serializing_if = "Option::is_none")]
    input_tput_per_gpu: Option<f64>,
    #[serde(deserialize_with = "if_readable", skip_serializing_if = "Option::is_none")]
    output_tput_per_gpu: Option<f64>,
    #[serde(deserialize_with = "if_readable", skip_serializing_if = "Option::is_none")]
    num_prefill_gpu: Option<f64>,
    #[serde(deserialize_with = "if_readable", skip_serializing_if = "Option::is_none")]
    num_decode_gpu: Option<f64>,
    #[serde(deserialize_with = "if_readable", skip_serializing_if = "Option::is_none")]
    num_requests_total: Option<f64>,
    #[serde(deserialize_with = "if_readable", skip_serializing_if = "Option::is_none")]
    num_requests_successful: Option<f64>,
    #[serde(deserialize_with = "if_readable", skip_serializing_if = "Option::is_none")]
    request_accounting: Option<RequestAccounting>,
}

/// What a point is compared by. Times are seconds: the 90th percentile for agentic runs, and otherwise the median.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Metrics {
    /// Input and output tokens a second.
    pub throughput_per_gpu: Option<f64>,
    /// Output tokens a second for one user.
    pub interactivity: Option<f64>,
    pub latency: Option<f64>,
    pub time_to_first_token: Option<f64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct RequestAccounting {
    records_warmup_dropped: f64,
    records_error_dropped: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct RequestMetrics {
    latency: Latency,
    throughput: Throughput,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Latency {
    e2el: Percentiles,
    ttft: Percentiles,
    intvty: Percentiles,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Percentiles {
    p90: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Throughput {
    per_gpu: Rates,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Rates {
    total_tput_tps: f64,
}

impl Metrics {
    /// Latency and throughput, which place a point on its curve.
    pub fn position(&self) -> Option<(f64, f64)> {
        self.latency.filter(|latency| *latency > 0.0).zip(self.throughput_per_gpu)
    }
}

impl BenchmarkRow {
    /// The input and output lengths. Agentic rows have none.
    pub fn lengths(&self) -> Option<(u64, u64)> {
        self.isl.filter(|isl| *isl > 0).zip(self.osl)
    }

    /// What the row says about its point, by the keys of a search-space row.
    pub fn point_fields(&self) -> Vec<(&'static str, String)> {
        let numbers = [
            ("tp", self.tp),
            ("ep", self.ep),
            ("pp", self.pp),
            ("dcp-size", self.dcp_size),
            ("pcp-size", self.pcp_size),
            ("prefill.num-worker", self.prefill_num_workers),
            ("prefill.tp", self.prefill_tp),
            ("prefill.ep", self.prefill_ep),
            ("decode.num-worker", self.decode_num_workers),
            ("decode.tp", self.decode_tp),
            ("decode.ep", self.decode_ep),
        ];
        let texts = [
            ("dp-attn", &self.dp_attention),
            ("prefill.dp-attn", &self.prefill_dp_attention),
            ("decode.dp-attn", &self.decode_dp_attention),
            ("spec-decoding", &self.spec_decoding),
            ("kv-offloading", &self.kv_offloading),
            ("kv-offload-backend.name", &self.kv_offload_backend),
        ];
        let numbers = numbers.into_iter().filter_map(|(key, number)| Some((key, number?.to_string())));
        let texts = texts.into_iter().filter_map(|(key, text)| Some((key, text.clone().filter(|it| !it.is_empty())?)));
        numbers.chain(texts).collect()
    }

    pub fn metrics(&self) -> Metrics {
        let nested = self.request_metrics.as_ref();
        let throughput_per_gpu = self.tput_per_gpu.or(nested.map(|it| it.throughput.per_gpu.total_tput_tps));
        let p90 = nested.map(|it| it.latency.clone()).unwrap_or_default();
        let (interactivity, latency, time_to_first_token) = match self.lengths() {
            Some(_) => (self.median_intvty, self.median_e2el, self.median_ttft),
            None => {
                (self.p90_intvty.or(p90.intvty.p90), self.p90_e2el.or(p90.e2el.p90), self.p90_ttft.or(p90.ttft.p90))
            }
        };
        Metrics { throughput_per_gpu, interactivity, latency, time_to_first_token }
    }

    /// Input tokens for each output token. On several nodes, each rate is divided by the GPUs of its own role.
    pub fn input_per_output(&self) -> Option<f64> {
        let output = self.output_tput_per_gpu?;
        let input = self
            .input_tput_per_gpu
            .or(self.tput_per_gpu.filter(|_| self.num_prefill_gpu.is_none()).map(|all| all - output))?;
        let gpus = match (self.num_prefill_gpu, self.num_decode_gpu) {
            (Some(prefill), Some(decode)) if decode > 0.0 => prefill / decode,
            (None, _) if self.is_multinode == Some(true) => return None,
            _ => 1.0,
        };
        Some(input * gpus / output)
    }

    /// The share of requests that failed. The total also counts the warm-up.
    pub fn failed_share(&self) -> Option<f64> {
        let (total, successful) = (self.num_requests_total?, self.num_requests_successful?);
        let dropped = self.request_accounting.clone().unwrap_or_default();
        let failed = (total - successful - dropped.records_warmup_dropped)
            .max(dropped.records_error_dropped.min(total - successful));
        (failed + successful > 0.0).then(|| failed / (failed + successful))
    }
}

/// For what only describes a result: lm-eval writes `"N/A"` for an error that it did not estimate.
fn if_readable<'de, D: Deserializer<'de>, T: DeserializeOwned>(reader: D) -> Result<Option<T>, D::Error> {
    Json::deserialize(reader).map(|value| T::deserialize(value).ok())
}

/// Switches come as `true` or `"true"`, and a component as its name or as `{"name": …}`.
fn as_text<'de, D: Deserializer<'de>>(reader: D) -> Result<Option<String>, D::Error> {
    let value = Json::deserialize(reader)?;
    Ok(value.as_bool().map(|on| on.to_string()).or(value.get("name").unwrap_or(&value).as_str().map(str::to_owned)))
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
        assert_eq!(row.metrics().position(), Some((2.5, 70.0)));
        assert_eq!(from_value::<BenchmarkRow>(to_value(&row).unwrap()).unwrap(), row);
    }
}
