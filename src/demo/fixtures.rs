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

/// A repository in the format of vLLM's recipes, before either model has one.
pub const RECIPES: [File; 3] = [
    fixture!("recipes", "taxonomy.yaml"),
    fixture!("recipes", "strategies/single_node_tp.yaml"),
    fixture!("recipes", "strategies/single_node_tep.yaml"),
];
pub const HERON_RECIPE: File = fixture!("recipes", "models/example-lab/Heron-70B.yaml");
pub const KESTREL_RECIPE: File = fixture!("recipes", "models/example-lab/Kestrel-120B.yaml");
