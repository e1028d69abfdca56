# What the standard benchmark is. `*` stands for any text.

# What the fixed-length clients and recipes call each part of the load.
input-length: [input-len, random-input-len, isl, ISL]
output-length: [output-len, random-output-len, osl, OSL]
range-ratio: [random-range-ratio, random_range_ratio, RANDOM_RANGE_RATIO]
concurrency: [max-concurrency, concurrency]
prompts: [num-prompts]
prompts-multiplier: [num_prompts_mult]
min-prompts-multiplier: 10
# Flags that must have this value where they are given.
fixed-values:
  dataset-name: random
  ignore-eos: "true"
  disable-ignore-eos: "false"
  random-prefix-len: "0"
# Clients that stop at the end-of-sequence token unless they are given `--ignore-eos`.
stop-at-eos: [benchmark_serving.py, bench serve]
# Flags whose effect is unclear with any other value than this.
usual-values: {request-rate: inf, req_rate: inf}
# The other flags of a script's client that leave the load as it is.
harmless-flags:
  [model, served-model-name, backend, host, port, endpoint, tokenizer, tokenizer-mode, trust-remote-code, seed,
   use-chat-template, apply-chat-template, dsv4, save-result, save-detailed, num-warmups, percentile-metrics,
   metric-percentiles, disable-tqdm, bench-serving-dir]

# The replay's flags that define the agentic workload. The others are compared too, and a difference warns.
replay-workload:
  [scenario, public-dataset, input-file, custom-dataset-type, num-dataset-entries, benchmark-duration,
   max-context-length, concurrency, unsafe-override, trajectory-start-*]
harmless-replay-flags:
  [model, tokenizer, tokenizer-*, apply-chat-template, "*-grace-period", "*dynamo*", failed-request-threshold,
   stats-interval, "*gpu-telemetry*", server-metrics*, header]
# The library turns these into flags of the replay.
replay-variables: [WEKA_LOADER_OVERRIDE, AIPERF_TRACE_IDLE_GAP_CAP_SECONDS, AIPERF_WARMUP_REQUESTS_PER_LANE]
# Scripts turn these into a client's flags, or use them around it. No client reads them.
script-variables:
  [EVAL_LIMIT, EVAL_MAX_MODEL_LEN, EVAL_CONCURRENT_REQUESTS, CONC, CONC_LIST, USERS, DURATION, IS_MTP, MODEL_NAME, PORT,
   RESULT_FILENAME, RESULT_DIR, GPU_METRICS_CSV, SERVER_FLUSH_URLS_CSV]

# The variables of a client that leave the load as it is, or that another rule judges.
# Those that settings/common.yml calls harmless are so too.
harmless-variables:
  [ISL, OSL, RANDOM_RANGE_RATIO, USE_CHAT_TEMPLATE, AIPERF_APPLY_CHAT_TEMPLATE, AIPERF_DYNAMO_*, CLIENT_BACKEND, MODEL,
   TOKENIZER, KV_OFFLOADING, SPEC_DECODING, TOTAL_CPU_DRAM_GB, MODEL_PREFIX, FRAMEWORK, PRECISION, IS_MULTINODE, TP]

# Of the policy's `paths.clients`, those that only summarise a finished benchmark.
result-programs: ["*/aggregation/*", "*/process_result.py", "*/results/*"]

video-client: python3 -m infx.bench video client
# The settings that keep a video server from reusing the work of an earlier request.
video-settings:
  sglang: { disable-conditioning-cache: true }
  vllm_omni: { OMNI_DIFFUSION_PROMPT_EMBED_CACHE: false }

# The eval client's flags that choose the task, and those that leave samples out.
eval-tasks: [tasks]
eval-limits: [limit, slice, samples]
# An eval may need a longer context, and real acceptance.
context-length: [max-model-len, context-length, max_seq_len]
token-budget: [max_num_tokens, max-num-batched-tokens, max-prefill-tokens, chunked-prefill-size]
eval-may-differ:
  [max-model-len, context-length, max_seq_len, max_input_len, EVAL_*, SWEBENCH_*, MAX_MODEL_LEN, RUN_EVAL,
   "*rejection_sample_method", "*synthetic_acceptance*", SYNTHETIC_ACCEPT*, SGLANG_SIMULATE_ACC_*, config, served-model-name,
   # The target model verifies every draft token, so the draft's kernel cannot change an answer.
   "speculative*attention*backend"]
