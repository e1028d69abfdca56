//! The variables that the workflow and the launcher give a script.

use super::rules::{Fields, RULES};
use crate::launch::config::{Entry, SearchSpaceRow};
use crate::launch::{Scenario, Setting, Target};
use crate::policy::Policy;
use crate::syntax::Value;
use crate::syntax::shell::Variable;

const WORKERS: [&str; 2] = ["prefill", "decode"];

pub fn known(name: &str, value: impl ToString) -> Variable {
    Variable { name: name.to_owned(), value: Value::Known(value.to_string()), at: None, exported: true }
}

pub fn unknown(name: &str) -> Variable {
    Variable { value: Value::Unknown(format!("${{{name}}}")), ..known(name, "") }
}

pub fn of_setting(name: &str, setting: &Setting) -> Variable {
    Variable { value: setting.value.clone(), at: Some(setting.at.clone()), ..known(name, "") }
}

/// All but the concurrency and the row's `additional-settings`.
pub fn of_row(entry: &Entry, row: &SearchSpaceRow, policy: &Policy) -> Vec<Variable> {
    let field = |name: &str| row.fields.get(name).or_else(|| entry.fields.get(name));
    let mut variables = of_target(&entry.target(row));
    for (name, source, default) in fields(row.scenario, entry.multinode) {
        let given = field(&source).or_else(|| field(&format!("{source}.name")));
        variables.extend(given.map(|setting| of_setting(&name, setting)).or_else(|| Some(known(&name, default?))));
    }
    if let Scenario::FixedLength { isl, osl } = row.scenario {
        let context = isl.saturating_add(osl).saturating_add(policy.scripts.context_margin);
        variables.extend([known("ISL", isl), known("OSL", osl), known("MAX_MODEL_LEN", context)]);
    } else {
        variables.extend(["ISL", "OSL", "MAX_MODEL_LEN"].map(|name| known(name, 0)));
    }
    if RULES.staged_checkpoints.contains(&entry.hardware) {
        variables.extend(field("model").map(|model| of_setting("MODEL_PATH", model)));
    }
    variables
}

pub fn of_concurrencies(concurrencies: &[u64], multinode: bool) -> impl Iterator<Item = Variable> {
    let first = concurrencies.first().map_or(unknown("CONC"), |first| known("CONC", first));
    std::iter::once(first).chain(multinode.then(|| known("CONC_LIST", itertools::join(concurrencies, " "))))
}

/// The same as [`of_row`], with the sizes of the workers unknown, so that the rows of a multi-node entry share one evaluation.
pub fn of_any_size(entry: &Entry, row: &SearchSpaceRow, policy: &Policy) -> Vec<Variable> {
    let is_size = |name: &str| RULES.worker_fields.keys().any(|size| name.ends_with(size.as_str()));
    let general = |variable: Variable| if is_size(&variable.name) { unknown(&variable.name) } else { variable };
    of_row(entry, row, policy).into_iter().map(general).collect()
}

/// For a script that no entry reaches, whatever a row would say is unknown.
pub fn of_name(target: &Target, is_speculative: bool) -> Vec<Variable> {
    let from_row = fields(target.scenario, target.multinode).map(|(name, ..)| unknown(&name));
    let concurrency = if target.multinode { "CONC_LIST" } else { "CONC" };
    let mut variables: Vec<Variable> =
        from_row.chain(["ISL", "OSL", "MAX_MODEL_LEN", concurrency].map(unknown)).collect();
    variables.extend(of_target(target));
    variables.extend(is_speculative.then(|| known("SPEC_DECODING", "mtp")));
    variables
}

fn of_target(target: &Target) -> Vec<Variable> {
    let agentic = target.scenario == Scenario::Agentic;
    let own = [
        known("MODEL_PREFIX", &target.model_prefix),
        known("PRECISION", &target.precision),
        known("EXP_NAME", format!("{}_benchmark", target.model_prefix)),
        known("IS_MULTINODE", target.multinode),
        known("IS_AGENTIC", u8::from(agentic)),
        known("SCENARIO_SUBDIR", if agentic { "agentic/" } else { "fixed_seq_len/" }),
        known("SCENARIO_TYPE", if agentic { "agentic-coding" } else { "fixed-seq-len" }),
    ];
    let constants = RULES.constants.iter().map(|(name, value)| known(name, value));
    constants.chain(RULES.unknown.iter().map(|name| unknown(name))).chain(own).collect()
}

/// Each variable with its field and its default.
fn fields(scenario: Scenario, multinode: bool) -> impl Iterator<Item = (String, String, Option<&'static String>)> {
    let listed = |fields: &'static Fields, prefix: String, worker: String| {
        fields.iter().filter_map(move |(name, source)| {
            Some((format!("{prefix}{name}"), format!("{worker}{}", source.first()?), source.get(1)))
        })
    };
    let plain = std::iter::once(&RULES.fields).chain((scenario == Scenario::Agentic).then(|| &RULES.agentic_fields));
    let of_worker =
        move |worker: &str| listed(&RULES.worker_fields, format!("{}_", worker.to_uppercase()), format!("{worker}."));
    let workers = WORKERS.into_iter().filter(move |_| multinode).flat_map(of_worker);
    plain.flat_map(move |fields| listed(fields, String::new(), String::new())).chain(workers)
}
