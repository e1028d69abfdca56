use super::{offered, offered_to, read};
use crate::launch::Role;

const DATA: &str = r#"export const anyName = {
  "envs": [{ "SHARED": "1", "PEER": "$PEER_IP" }],
  "cells": [
    { "hw": "b200", "ckpt": "lab/Owl-2", "submitted": "dynamo",
      "points": [{}, { "patch": { "dynamo": [null, { "args": { "--ep-size": ["4"] } }] } }],
      "routers": {
        "dynamo": { "blocks": [
          { "kind": "frontend", "args": [["--quantization", "none"]], "env": { "FRONT": "1" } },
          { "kind": "worker", "role": "agg", "nodes_per_worker": 1, "envRef": 0,
            "args": [["--model-path", "lab/Owl-2"], ["--attention-backend", "fa4"], ["--enable-metrics"]] } ] },
        "sglang": { "blocks": [{ "from": 1, "diff": { "args": { "--kv-cache-dtype": ["fp8_e4m3"] } } }] } } },
    { "hw": "h200", "ckpt": "lab/Owl-2", "submitted": "sglang",
      "routers": { "sglang": { "blocks": [
        { "ref": [0, "sglang", 0],
          "diff": { "args": { "--attention-backend": ["fa3"], "--enable-metrics": null }, "env": { "PEER": null } } }
      ] } } },
    { "hw": "gb300", "ckpt": "lab/Owl-2-FP4", "submitted": "dynamo",
      "points": [{ "patch": { "dynamo": { "replace": [
        { "kind": "worker", "args": [["--disaggregation-mode", "decode"], ["--pp-size", "2"]] } ] } } }],
      "routers": { "dynamo": { "blocks": [
        { "kind": "worker", "args": [["--model-path", "$MODEL"], ["--disaggregation-mode", "prefill"]] } ] } } },
    { "hw": "gb200", "ckpt": "lab/Owl-2", "submitted": "dynamo",
      "routers": { "dynamo": { "blocks": [{ "ref": [1, "sglang", 0], "nodes_per_worker": 2, "drop": ["env"] }] } } }
  ]
};"#;

#[test]
fn the_workers_of_every_router_and_point_count_and_no_other_process_does() {
    assert_eq!(
        offered(&read("", DATA), "lab/Owl-2", "b200", false),
        "model=lab/Owl-2 attention-backend=fa4 enable-metrics=true SHARED=1 PEER=$PEER_IP expert-parallel-size=4 \
         kv-cache-dtype=fp8_e4m3"
    );
}

#[test]
fn a_block_inherits_through_references_what_it_does_not_change() {
    let recipe = read("", DATA);
    let flags = "model=lab/Owl-2 kv-cache-dtype=fp8_e4m3 attention-backend=fa3";
    assert_eq!(offered(&recipe, "lab/Owl-2", "h200", false), format!("{flags} SHARED=1"));
    assert_eq!(offered(&recipe, "lab/Owl-2", "gb200", true), flags);
}

#[test]
fn a_worker_serves_its_own_checkpoint_role_and_nodes() {
    let recipe = read("", DATA);
    let decode = "disaggregation-mode=decode pipeline-parallel-size=2 model=lab/Owl-2-FP4";
    assert_eq!(offered_to(&recipe, Role::Decode, "lab/Owl-2-FP4", "gb300", true), decode);
    let prefill = "model=lab/Owl-2-FP4 disaggregation-mode=prefill";
    assert_eq!(offered_to(&recipe, Role::Prefill, "lab/Owl-2-FP4", "gb300", true), prefill);
    for (checkpoint, gpu) in [("lab/Owl-2-FP4", "gb300"), ("lab/Owl-2", "gb200"), ("lab/Owl-2-FP4", "b200")] {
        assert_eq!(offered(&recipe, checkpoint, gpu, false), "", "{checkpoint} on {gpu}");
    }
}

#[test]
fn a_reference_that_leads_nowhere_leaves_its_gpu_open() {
    for broken in [r#"[9, "sglang", 0]"#, r#"[1, "sglang", 0]"#, "[0]"] {
        let recipe = read("", &DATA.replace(r#"[0, "sglang", 0]"#, broken));
        assert!(offered(&recipe, "lab/Owl-2", "h200", false).ends_with("…12"), "{broken}");
        assert!(!offered(&recipe, "lab/Owl-2", "b200", false).contains(['?', '…']), "{broken}");
    }
}
