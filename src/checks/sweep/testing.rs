//! A pull request with a green sweep, for the unit tests of the checks that read one.

use serde_json::{Value, json};

use crate::checks::{CheckContext, Outcome, Status};
use crate::facts::Reuse;
use crate::facts::sweep::{Conclusion, Job, JobKind, Results, Sweep};

const MASTER: &str = "configs/amd-master.yaml";
const CHANGELOG: &str = "perf-changelog.yaml";
const OLD_LOG: &str = "- {config-keys: [old], description: Old, pr-link: x}\n";
const THRESHOLDS: &str = "default: {gsm8k: 0.9, tools: 0.0}\nmodels: {kestrel: {gsm8k: 0.93}}\n";
pub const ROWS: &str = "{tp: 8, conc-list: [4, 16]}";

/// A master-config entry for the model `kestrel`, with these rows at 8k1k.
pub fn entry(key: &str, rows: &str) -> String {
    let identity = "image: lab/engine:v2, model: lab/Kestrel, model-prefix: kestrel, runner: mi355x, precision: fp8, framework: sglang";
    let scenarios = format!("{{fixed-seq-len: [{{isl: 8192, osl: 1024, search-space: [{rows}]}}]}}");
    format!("{key}: {{{identity}, multinode: {}, scenarios: {scenarios}}}\n", rows.contains("prefill"))
}

/// A change of the master config, with a changelog entry that selects every key and has these `options`.
/// The run is green, and has the jobs and results of [`ROWS`].
pub fn changed(before: &str, after: &str, options: &str) -> CheckContext {
    let log = format!("{OLD_LOG}- {{config-keys: ['*'], description: New, pr-link: y, {options}}}\n");
    let base = [(MASTER, before), (CHANGELOG, OLD_LOG), ("utils/evals/thresholds.yaml", THRESHOLDS)];
    let mut context = CheckContext::of_files(&base, &[(MASTER, after), (CHANGELOG, &log)]);
    context.facts.labels = Some(vec!["full-sweep-enabled".into()]);
    context.facts.reuse = Some(Reuse { author: "owner".into(), url: String::new(), pinned: None });
    context.facts.sweeps.judged =
        Some(Sweep { id: 11, finished: true, conclusion: Some(Conclusion::Success), ..Sweep::default() });
    set_jobs(&mut context, &["kestrel fp8 mi355x sgl TP8    c4", "kestrel fp8 mi355x sgl TP8    c16"], true);
    set_results(&mut context, &[json!({"conc": 4}), json!({"conc": 16})]);
    set_evals(&mut context, &[json!({})]);
    context
}

pub fn added(entries: &str) -> CheckContext {
    changed("{}\n", entries, "")
}

pub fn swept() -> CheckContext {
    added(&entry("kestrel", ROWS))
}

pub fn run_mut(context: &mut CheckContext) -> &mut Sweep {
    context.facts.sweeps.judged.as_mut().unwrap()
}

pub fn set_jobs(context: &mut CheckContext, benchmarks: &[&str], has_evals: bool) {
    let job = |name, kind| Job { name, kind, conclusion: Some(Conclusion::Success) };
    let benchmarks = benchmarks.iter().map(|name| job(format!("single-node 8k1k / {name}"), JobKind::Benchmark));
    run_mut(context).jobs = benchmarks.chain(has_evals.then(|| job("eval / kestrel".into(), JobKind::Eval))).collect();
}

pub fn set_results(context: &mut CheckContext, rows: &[Value]) {
    let usual =
        json!({"infmax_model_prefix": "kestrel", "isl": 8192, "osl": 1024, "tp": 8, "ep": 1, "spec_decoding": "none"});
    run_mut(context).benchmarks = results(usual, rows);
}

pub fn set_evals(context: &mut CheckContext, rows: &[Value]) {
    let usual = json!({"model_prefix": "kestrel", "task": "gsm8k", "score": 0.96, "n_eff": 1319});
    run_mut(context).evals = results(usual, rows);
}

fn results<Row: serde::de::DeserializeOwned>(usual: Value, rows: &[Value]) -> Results<Row> {
    let identity = json!({"hw": "CLUSTER:MI355X-A", "framework": "sglang", "precision": "fp8"});
    let row = |own: &Value| {
        let fields = [&identity, &usual, own].into_iter().flat_map(|fields| fields.as_object().unwrap().clone());
        serde_json::from_value(Value::Object(fields.collect())).unwrap()
    };
    Results::Rows(rows.iter().map(row).collect())
}

/// `words` must be in the summary or in its fix.
#[track_caller]
pub fn assert_outcome(outcome: &Outcome, status: Status, words: &str) {
    let fix = outcome.findings.first().and_then(|finding| finding.fix.as_deref()).unwrap_or_default();
    assert!(outcome.status == status && (outcome.summary.contains(words) || fix.contains(words)), "{outcome:#?}");
}
