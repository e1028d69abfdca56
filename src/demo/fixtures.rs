//! The files under `fixtures/`, compiled in. The models and organisations in them are made up.

/// A file of a fixture repository: its path there, and its text.
macro_rules! fixture {
    ($repository:literal, $path:literal) => {
        ($path, include_str!(concat!("../../fixtures/", $repository, "/", $path)))
    };
}

type File = (&'static str, &'static str);

/// A benchmark repository in the flat layout.
pub const BENCHMARKS: [File; 12] = [
    fixture!("benchmarks", ".github/CODEOWNERS"),
    fixture!("benchmarks", ".github/workflows/run-sweep.yml"),
    fixture!("benchmarks", "MODELS.md"),
    fixture!("benchmarks", "README.md"),
    fixture!("benchmarks", "benchmarks/benchmark_lib.sh"),
    fixture!("benchmarks", "benchmarks/single_node/fixed_seq_len/heron_fp8_b200.sh"),
    fixture!("benchmarks", "benchmarks/single_node/fixed_seq_len/heron_fp8_mi355x.sh"),
    fixture!("benchmarks", "configs/amd-master.yaml"),
    fixture!("benchmarks", "configs/nvidia-master.yaml"),
    fixture!("benchmarks", "docs/PR_REVIEW_CHECKLIST.md"),
    fixture!("benchmarks", "perf-changelog.yaml"),
    fixture!("benchmarks", "utils/evals/thresholds.yaml"),
];
pub const CHANGELOG: &str = "perf-changelog.yaml";
pub const CHECKLIST: &str = "docs/PR_REVIEW_CHECKLIST.md";
pub const MASTER: &str = "configs/amd-master.yaml";
pub const OTHER_MASTER: &str = "configs/nvidia-master.yaml";
pub const SWEEP_WORKFLOW: &str = ".github/workflows/run-sweep.yml";

/// The submission adds this script, and appends to [`MASTER`] and [`CHANGELOG`].
pub const SCRIPT: &str = "benchmarks/single_node/fixed_seq_len/kestrel_fp8_mi355x.sh";
pub const SUBMITTED_SCRIPT: &str = include_str!("../../fixtures/submission/kestrel_fp8_mi355x.sh");
pub const SUBMITTED_ENTRY: &str = include_str!("../../fixtures/submission/entry.yaml");
pub const SUBMITTED_CHANGELOG_ENTRY: &str = include_str!("../../fixtures/submission/changelog-entry.yaml");

/// A benchmark repository in the e2e layout. [`CHANGELOG`], [`CHECKLIST`] and the master configs are under [`E2E_ROOT`].
pub const E2E: [File; 18] = [
    fixture!("e2e", ".github/CODEOWNERS"),
    fixture!("e2e", ".github/workflows/run-sweep.yml"),
    fixture!("e2e", "README.md"),
    fixture!("e2e", "inferencex-e2e/benchmarks/multi_node/srt-slurm-recipes/configs/pip-runtime-deps.sh"),
    fixture!(
        "e2e",
        "inferencex-e2e/benchmarks/multi_node/srt-slurm-recipes/heron/trtllm/gb200-fp8/8k1k/disagg-variants.yaml"
    ),
    fixture!("e2e", "inferencex-e2e/benchmarks/single_node/srt-slurm-recipes/heron/sglang/b200-fp8-mtp/agentic.yaml"),
    fixture!("e2e", "inferencex-e2e/benchmarks/single_node/srt-slurm-recipes/heron/vllm/mi355x-fp8/8k1k.yaml"),
    fixture!("e2e", "inferencex-e2e/configs/amd-master.yaml"),
    fixture!("e2e", "inferencex-e2e/configs/nvidia-master.yaml"),
    fixture!("e2e", "inferencex-e2e/configs/srt-recipes/agentic.yaml"),
    fixture!("e2e", "inferencex-e2e/configs/srt-recipes/fixed-sequence-multi.yaml"),
    fixture!("e2e", "inferencex-e2e/configs/srt-recipes/fixed-sequence-single.yaml"),
    fixture!("e2e", "inferencex-e2e/docs/MODELS.md"),
    fixture!("e2e", "inferencex-e2e/docs/PR_REVIEW_CHECKLIST.md"),
    fixture!("e2e", "inferencex-e2e/infx/evals/thresholds.yaml"),
    fixture!("e2e", "inferencex-e2e/infx/golden_al_distribution/heron-70b__mtp__native__default-default.yaml"),
    fixture!("e2e", "inferencex-e2e/infx/golden_al_distribution/identities.yaml"),
    fixture!("e2e", "inferencex-e2e/perf-changelog.yaml"),
];
pub const E2E_ROOT: &str = "inferencex-e2e/";

/// The e2e submission adds this srt-slurm recipe instead of a script.
pub const E2E_SUBMITTED_RECIPE: File = (
    "inferencex-e2e/benchmarks/single_node/srt-slurm-recipes/kestrel/vllm/mi355x-fp8/8k1k.yaml",
    include_str!("../../fixtures/e2e-submission/8k1k.yaml"),
);
pub const E2E_SUBMITTED_ENTRY: &str = include_str!("../../fixtures/e2e-submission/entry.yaml");

/// A repository in the format of vLLM's recipes, before either model has one.
pub const RECIPES: [File; 3] = [
    fixture!("recipes", "taxonomy.yaml"),
    fixture!("recipes", "strategies/single_node_tp.yaml"),
    fixture!("recipes", "strategies/single_node_tep.yaml"),
];
pub const HERON_RECIPE: File = fixture!("recipes", "models/example-lab/Heron-70B.yaml");
pub const KESTREL_RECIPE: File = fixture!("recipes", "models/example-lab/Kestrel-120B.yaml");
