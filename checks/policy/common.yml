mode: enforce
status-name: codeowner-signoff-verify
time-zone: UTC

scripts:
  # The newest layout first.
  folders:
    fixed-length: [single_node/fixed_seq_len/, single_node/, ./]
    agentic: [single_node/agentic/]
    multi-node: [multi_node/, ./]
    multi-node-agentic: [multi_node/agentic/, multi_node/]
  names:
    - multi-node: true
      patterns: ["{model}_{precision}_{hardware}_{framework}", "{model}_{precision}_{hardware}_{framework}-disagg"]
    - framework: [trt, atom]
      patterns: ["{model}_{precision}_{hardware}_{framework}{speculative}"]
    # These launchers look for the name without the framework.
    - hardware: [h100, mi300x, mi325x]
      patterns: ["{model}_{precision}_{hardware}{speculative}", "{model}_{precision}_{hardware}_{framework}{speculative}"]
    - patterns: ["{model}_{precision}_{hardware}_{framework}{speculative}", "{model}_{precision}_{hardware}{speculative}"]
  # The earliest layout had one script for each kind of runner.
  endings: [.sh, _slurm.sh, _docker.sh]
  speculative-suffix: _mtp
  override-variable: BENCH_SCRIPT_OVERRIDE
  library: benchmark_lib.sh
  batch-file: job.slurm
  never-swept: [deprecated, speedbench]
  context-margin: 256

srt-recipes:
  single-node-folder: single_node/srt-slurm-recipes/
  multi-node-folder: multi_node/srt-slurm-recipes/
  shared-folder: srt-recipes/
  clients: [agentic_srt.sh, srt_agentic.sh, srt_fixed_sequence.sh]

launcher:
  runners: runners.yaml
  script: launch_{cluster}.sh
  injector: inject_synthetic_acceptance

# A job's lane is its name up to the first " /".
lanes:
  benchmark: [single-node *k*k, multi-node *k*k, agentic, multi-node agentic, video, canary, multi-node canary]
  eval: [eval, agentic eval, multi-node eval, multi-node agentic eval]
  validation: [validate-video-results]

signoff:
  opening: As a PR reviewer and CODEOWNER
  opening-suffix: ", I have reviewed this and have"
  accept-retired-recipe-links: true

teams: {}

# A job's name ends like this: p4.250 | dsv4 fp4 gb200 dyn-sgl TP8/EP8/DPA mtp c64
sweep:
  label: full-sweep-fail-fast
  full-labels: [full-sweep-fail-fast, full-sweep-enabled, non-canary-full-sweep-enabled, full-sweep-fail-fast-no-canary]
  evals-only-label: evals-only
  runs-on-forks: false
  job-names:
    priority: p
    frameworks: {sglang: sgl, dynamo-sglang: dyn-sgl, sglang-disagg: sgl-disagg}
    sizes: {tp: TP, pp: PP, dcp-size: DCP, pcp-size: PCP, ep: EP}
    switches: {dp-attn: DPA}
    counts: {gpus: GPUs}
    workers: {prefill: P, decode: D}
    options: [spec-decoding, kv-offloading, kv-offload-backend.name]
    ignored-words: [x, KV, offload, default, none]
    concurrency: c
  results: {artifact: results_bmk, file: agg_bmk.json}
  agentic-results: bmk_agentic_*

evals:
  input-length: 8192
  output-length: 1024
  min-concurrency: 16
  agentic-lane: agentic eval
  multi-node-agentic-lane: multi-node agentic eval
  default-threshold: 0.85
  below-sibling: warn
  results: {artifact: eval_results_all, file: agg_eval_all.json}

reuse:
  command: /reuse-sweep-run
  pin-commands: []
  missing: fail
  id-on-next-line: true
  needs-full-label: true
  forbidden-labels: [evals-only, agentx-fast]
  artifacts: [results_bmk, eval_results_all, bmk_agentic_*]

pareto:
  min-points: 5

results:
  max-loss: 0.1
  max-gain: 2
  max-failed-requests: 0.05
  length-tolerance: 0.15
  task-sizes: {gsm8k: 1319, gpqa_diamond_cot_n_shot: 198, swebench_lite: 300}

hardware:
  established: [h100, h200, b200, b300, gb200, gb300, mi300x, mi325x, mi355x]
  new: [mi455x, vr200, rubin*, tpuv8*]

image-owners:
  vllm: [vllm]
  sglang: [lmsysorg]

flag-classes: {}
exact-reduce-models: []

published-sizes:
  dsr1: {num_hidden_layers: 61, num_attention_heads: 128, n_routed_experts: 256, num_experts_per_tok: 8}
  gptoss: {num_hidden_layers: 36, num_attention_heads: 64, num_local_experts: 128, num_experts_per_tok: 4}
  kimik2.5: {num_hidden_layers: 61, num_attention_heads: 64, n_routed_experts: 384, num_experts_per_tok: 8}
rules: []
exceptions: []

comments:
  reminder: false
  run-links: false
  visualizer: https://inferencex.semianalysis.com
  reminder-text: |
    Thanks for contributing! Two things get this pull request merged:

    1. **A sweep.** Add the `full-sweep-fail-fast` label, since only labelled pull requests are swept.
       Use `full-sweep-enabled` to keep going past a failure. Jobs are sometimes flaky: re-run the failed ones yourself.
    2. **A sign-off.** Ask your company's CODEOWNER ({owners}) to post the [current checklist]({checklist}).
       It must open with `{opening}`.

    ---

    感谢你的贡献！合并此 PR 需要完成两件事：

    1. **运行 sweep。** 请添加 `full-sweep-fail-fast` 标签，只有带标签的 PR 才会运行 sweep。
       如需在失败后继续运行，请改用 `full-sweep-enabled`。任务偶尔会不稳定，请自行重新运行失败的任务。
    2. **获得签核。** 请联系贵公司的 CODEOWNER（{owners}）发布[最新的检查清单]({checklist})，
       开头必须是 `{opening}`。
