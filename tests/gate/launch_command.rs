//! `signoff-gate launch` on a checkout.

use std::fs;
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;

const MASTER: &str = "\
tiny-fp8-b200-vllm:
  model: lab/Tiny
  model-prefix: tiny
  precision: fp8
  framework: vllm
  runner: b200
  scenarios:
    fixed-seq-len:
    - isl: 8192
      osl: 1024
      search-space:
      - { tp: 4, conc-list: [4, 8] }
      - { tp: 8, conc-list: [4] }
";
const SCRIPT: &str = "\
DTYPE=fp8
[ $TP = 8 ] && DTYPE=$(probe)
export NOTE=$'\\e[2J'
vllm serve $MODEL --tensor-parallel-size $TP --kv-cache-dtype $DTYPE &
run_benchmark_serving --max-concurrency $CONC --use-chat-template
";
const RECIPE_MASTER: &str = "\
tiny-fp8-b200-sglang:
  {model: lab/Tiny, model-prefix: tiny, precision: fp8, framework: sglang, runner: b200, scenarios: {fixed-seq-len: [
    {isl: 8192, osl: 1024, search-space: [{tp: 4, conc-list: [4], srt-recipe: benchmarks/single_node/tiny.yaml}]}]}}
";
const RECIPE: &str = "engine: sglang\nroles:\n  agg:\n    args:\n      kv-cache-dtype: fp8_e4m3\n";

/// The files are left uncommitted, as an author would have them.
fn checkout(files: &[(&str, &str)]) -> TempDir {
    let dir = TempDir::new().unwrap();
    let identity = ["-c", "user.name=author", "-c", "user.email=author@example.com", "-c", "commit.gpgsign=false"];
    for args in [&["init", "-q"][..], &["commit", "-q", "--allow-empty", "-m", "Start"]] {
        assert!(Command::new("git").current_dir(&dir).args(identity).args(args).status().unwrap().success());
    }
    for (path, text) in files {
        let path = dir.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    dir
}

fn flat() -> TempDir {
    checkout(&[("configs/nvidia-master.yaml", MASTER), ("benchmarks/tiny_fp8_b200.sh", SCRIPT)])
}

fn launch(dir: &TempDir, args: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_signoff-gate")).current_dir(dir).arg("launch").args(args).output().unwrap()
}

/// Each line, with runs of spaces as one.
fn printed(dir: &TempDir, args: &[&str]) -> Vec<String> {
    let output = launch(dir, args);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout)
        .unwrap()
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect()
}

#[test]
fn each_value_is_printed_with_its_line() {
    let lines = printed(&flat(), &["tiny-fp8-b200-vllm"]);
    for expected in [
        "All points benchmarks/tiny_fp8_b200.sh",
        "8k1k TP4, concurrency 4 8 configs/nvidia-master.yaml:12",
        "--model lab/Tiny configs/nvidia-master.yaml:2",
        "NOTE= [2J line 3",
        "--tensor-parallel-size 4 line 4, from configs/nvidia-master.yaml:12",
        "--kv-cache-dtype fp8 line 4, from line 1",
        "--kv-cache-dtype $(probe) (unknown) line 4, from line 2",
        "client, chat template",
    ] {
        assert!(lines.iter().any(|line| line == expected), "no {expected:?} in {lines:#?}");
    }
}

#[test]
fn a_wildcard_counts_the_rows() {
    let dir = flat();
    assert_eq!(printed(&dir, &["tiny-*"])[0], "tiny-fp8-b200-vllm 1 of 2 rows known");
    let report: Value = serde_json::from_slice(&launch(&dir, &["*", "--json"]).stdout).unwrap();
    assert_eq!(report["tally"]["single_node"], json!({"rows": 2, "in_repository": 2, "known": 1}));
    assert_eq!(report["launches"][1]["doubts"][0]["message"], "the value of kv-cache-dtype is unknown");
}

#[test]
fn recipes_are_printed_the_same_way() {
    let dir = checkout(&[
        ("inferencex-e2e/configs/nvidia-master.yaml", RECIPE_MASTER),
        ("inferencex-e2e/benchmarks/single_node/tiny.yaml", RECIPE),
    ]);
    let lines = printed(&dir, &["tiny-fp8-b200-sglang"]);
    let expected = "--kv-cache-dtype fp8_e4m3 line 5";
    assert!(lines.iter().any(|line| line == expected), "{lines:#?}");
}

#[test]
fn a_wrong_key_or_folder_says_what_to_do() {
    for (dir, advice) in [(flat(), "the nearest key is `tiny-fp8-b200-vllm`"), (checkout(&[]), "`--repo DIR`")] {
        let output = launch(&dir, &["tiny-fp8-b200-vlm"]);
        assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains(advice), "{output:?}");
    }
}
