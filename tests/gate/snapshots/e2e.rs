//! Comments and terminal output for a repository in the e2e layout.

use signoff_gate::demo::fake_github::git::Edits;
use signoff_gate::demo::fixtures::{E2E, E2E_SUBMITTED_RECIPE};
use signoff_gate::demo::scenario::edits;

use super::comments::assert_posted;
use super::terminal::checkout;
use super::{assert_output, passing, replace};
use crate::faults::serve_until;
use crate::lint_command::Repository;
use crate::support::Gate;

const AGENTIC: &str = "inferencex-e2e/benchmarks/single_node/srt-slurm-recipes/heron/sglang/b200-fp8-mtp/agentic.yaml";
const DISAGGREGATED: &str =
    "inferencex-e2e/benchmarks/multi_node/srt-slurm-recipes/heron/trtllm/gb200-fp8/8k1k/disagg-variants.yaml";
const SETUP_SCRIPT: &str = "inferencex-e2e/benchmarks/multi_node/srt-slurm-recipes/configs/tune.sh";

/// The submission and edits to two existing recipes, which together break the rules that are specific to this layout.
fn bad_submission(gate: &Gate) -> Edits {
    let mut change = gate.home.submission();
    change.extend(edits([AGENTIC, DISAGGREGATED].map(|path| (path, gate.home.file(path)))));
    change.extend(edits([(SETUP_SCRIPT, "sed -i s/8/64/ /usr/lib/python3/dist-packages/vllm/config.py\n")]));
    let (recipe, _) = E2E_SUBMITTED_RECIPE;
    replace(&mut change, recipe, "engine: vllm", "engine: vllm\nsetup_script: tune.sh");
    let variables = "SGLANG_NVFP4_CKPT_FP8_NEXTN_MOE: '1'\n        SGLANG_SIMULATE_ACC_LEN: '2.9'";
    replace(&mut change, AGENTIC, "PYTHONUNBUFFERED: '1'", variables);
    replace(&mut change, DISAGGREGATED, "enable_iter_perf_stats: true", "enable_iter_perf_stats: false");
    replace(&mut change, DISAGGREGATED, "nodes: 2, workers: 2", "nodes: 3, workers: 3");
    change
}

#[test]
fn a_pass() {
    let gate = Gate::e2e();
    let pull = passing(&gate);
    let _server = serve_until(&gate, &pull, "success");
    assert_posted("e2e_comment_pass", &pull);
}

#[test]
fn a_rejection() {
    let gate = Gate::e2e();
    let pull = gate.home.open("Add Kestrel, and tune Heron", bad_submission(&gate));
    pull.prepare();
    pull.sign();
    let _server = serve_until(&gate, &pull, "failure");
    assert_posted("e2e_comment_rejected", &pull);
}

#[test]
fn lint() {
    let repository = checkout(&E2E, &bad_submission(&Gate::e2e()));
    assert_output("e2e_lint_rejected", &repository.run(&["lint", "--pr", "1"]));
}

#[test]
fn launch() {
    let repository = Repository::with_files(&E2E);
    assert_output("e2e_launch_agentic", &repository.run(&["launch", "heron-fp8-b200-sglang-agentic-mtp"]));
    assert_output("e2e_launch_disaggregated", &repository.run(&["launch", "heron-fp8-gb200-dynamo-trt"]));
}
