use super::*;
use crate::checks::Status;

const MASTER: &str = "configs/gpu-master.yaml";
const SCRIPT: &str = "benchmarks/single_node/fixed_seq_len/heron_fp8_b200.sh";

fn entry(tag: &str) -> String {
    format!(
        "a:\n  image: vllm/vllm-openai:{tag}\n  model-prefix: heron\n  precision: fp8\n  framework: vllm\n  runner: b200\n  \
         scenarios:\n    fixed-seq-len: [{{isl: 8192, osl: 1024, search-space: [{{tp: 8, conc-list: [4]}}]}}]\n"
    )
}

fn script(sequences: u32) -> String {
    format!(
        "export USE_FAST=1\nvllm serve m --max-num-seqs {sequences} --kv-cache-dtype fp8 -tp $TP --enforce-eager &\n"
    )
}

/// The head moves from `v1` to `v2.1-0a1b2c3d4e5f`, and from 128 sequences to 256.
fn judged(description: &str) -> Outcome {
    let (before, after) = ((entry("v1"), script(128)), (entry("v2.1-0a1b2c3d4e5f"), script(256)));
    let context =
        CheckContext::of_files(&[(MASTER, &before.0), (SCRIPT, &before.1)], &[(MASTER, &after.0), (SCRIPT, &after.1)]);
    let context = context.described(description);
    check(&context)
}

#[test]
fn a_contradicted_image_or_value_is_reported_with_its_line() {
    let contradicted = [
        "Bumps the image from `vllm/vllm-openai:v1` to `vllm/vllm-openai:v2`.",
        "- Image: vllm/vllm-openai:v1",
        "Runs on rocm/vllm-dev:nightly.",
        "Sets `--max-num-seqs 512`.",
        "Raise `--max-num-seqs` from 128 to 512",
        "- `--max-num-seqs=512` for throughput",
        "Uses `--kv-cache-dtype bfloat16` and `--no-enable-prefix-caching`.",
        "| Flag |\n|-|\n| `--tensor-parallel-size 4` |",
        "Exports USE_FAST=0.",
    ];
    for description in contradicted {
        let outcome = judged(description);
        assert!(outcome.status == Status::Fail && !outcome.findings[0].evidence.is_empty(), "{description}");
    }
    assert_eq!(
        judged(contradicted[3]).summary,
        "the description gives `--max-num-seqs` as `512`, but the head has `256`"
    );
}

#[test]
fn what_agrees_or_claims_nothing_is_quiet() {
    let harmless = [
        "",
        "From `vllm/vllm-openai:v0` to `docker.io/vllm/vllm-openai:v2.1-0a1b2c3d4e5f`.",
        "Moves to vllm/vllm-openai:v2.1-0a1b2c3.",
        "`vllm/vllm-openai:v1` → `vllm/vllm-openai:v2.1-0a…`",
        "We tried vllm/vllm-openai:v3, which crashed.",
        "See vllm/engine/core.py:12 and https://hub.test/r/vllm/vllm-openai:v9.",
        "Raise `--max-num-seqs` 128 → 256, from `--max-num-seqs 64`.",
        "`--max-num-seqs 64` → `--max-num-seqs 256`",
        "Sets `--max-num-seqs $CONC`, `--max-num-seqs 256.0` and `--max-num-seqs 64/256`.",
        "Adds --kv-cache-dtype for memory, `--enforce-eager 1` and `--unused-flag 3`.",
        "> Sets `--max-num-seqs 512`.\n\n```\nvllm serve --max-num-seqs 512\n```",
    ];
    for description in harmless {
        assert_eq!(judged(description).findings, [], "{description}");
    }
}
