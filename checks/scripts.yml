# How launch scripts are started and understood. The profiles in policy/ say how they are found.

# The shared library's functions that wait, measure and report. They are most of the work of reading a script, and
# shape no server or client. Each is followed only where the pull request changes it, or something that it calls.
routines:
  - wait_for_server_ready
  - wait_for_ready
  - wait_for_amd_gpu_clean
  - start_gpu_monitor
  - stop_gpu_monitor
  - stop_background_process_tree
  - install_agentic_deps
  - ensure_hf_cli
  - write_agentic_result_json
  - validate_required_agentic_server_metrics
  - append_lm_eval_summary
  - _install_lm_eval_deps
  - _patch_lm_eval
  - _stage_lm_eval_artifacts

# The words that start each server.
servers:
  vllm: [vllm serve, -m vllm.entrypoints.openai.api_server, -m vllm.entrypoints.cli.main serve, -m dynamo.vllm]
  sglang: [-m sglang.launch_server, sglang serve, -m dynamo.sglang]
  trtllm: [trtllm-serve serve, trtllm-serve, -m tensorrt_llm.commands.serve, -m dynamo.trtllm]
  atom: [-m atom.entrypoints.openai_server]
  tilert: [-m tilert.pd_vllm.decode_server]
# Commands that only talk about the words that follow them.
not-launchers: [echo, printf, pgrep, pkill, killall, grep, which, command, type, export, ":"]
downloaders: [hf, huggingface-cli]

# Wrappers that change nothing about how a server runs. What `env` sets is among the server's variables.
plain-wrappers: [env, exec, command, builtin, nohup, setsid, stdbuf, unbuffer, time, timeout, flock]

clients: [benchmark_serving.py, bench serve, -m sglang.bench_serving, aiperf profile]
eval-clients: [-m lm_eval, lm_eval, lm-eval, mini-extra swebench]
# The library's function that starts a client, and its own names for the client's flags.
client-wrapper: run_benchmark_serving
wrapper-names: {random-input-len: input-len, random-output-len: output-len}
# The replay of agentic traces, as the library starts it when a script asks for nothing special.
replay-client: aiperf profile
standard-replay: resolve_trace_source; build_replay_cmd /results; $REPLAY_CMD
# The flags that name a client's result, and the name under which the workflow looks for it.
result-flags: [result-filename, output-file]
result-name: ${RESULT_FILENAME}
chat-flags: [use-chat-template, dsv4, apply-chat-template]
chat-values:
  backend: [openai-chat, sglang-oai-chat, vllm-chat]
  endpoint-type: [chat]
client-switches: [trust-remote-code, ignore-eos, save-result]
# Client flags that follow the concurrency, and those that say nothing of the load.
per-concurrency: [max-concurrency, concurrency, num-prompts, num-warmups]
# A script that gives the concurrency to these alone is read for a row's first and last concurrency only.
indifferent-to-concurrency: [run_benchmark_serving, run_eval, check_env_vars]
client-bookkeeping: [result-filename, result-dir, output-file, server-pid, output-artifact-dir, output_path, base-url, url, server-metrics]
# Besides `host` and `port`: the flags that give a client its server, and the key that does in a list of options.
address-flags: [base-url, url]
address-option: base_url=
own-hosts: [localhost, 127.0.0.1, 0.0.0.0, $(hostname)]

# Variables that the workflow takes from the entry or the row: the field, then the value where it is left out.
fields:
  MODEL: [model]
  MODEL_PREFIX: [model-prefix]
  IMAGE: [image]
  FRAMEWORK: [framework]
  PRECISION: [precision]
  RUNNER_TYPE: [runner]
  DISAGG: [disagg, "false"]
  IS_MULTINODE: [multinode, "false"]
  SPEC_DECODING: [spec-decoding, none]
  TP: [tp]
  PP_SIZE: [pp, "1"]
  DCP_SIZE: [dcp-size, "1"]
  PCP_SIZE: [pcp-size, "1"]
  EP_SIZE: [ep, "1"]
  DP_ATTENTION: [dp-attn, "false"]
  KV_P2P_TRANSFER: [kv-p2p-transfer, ""]
agentic-fields:
  KV_OFFLOADING: [kv-offloading, none]
  KV_OFFLOAD_BACKEND: [kv-offload-backend, ""]
  OFFLOADING: [offloading, none]
  DURATION: [duration, "3600"]
# The same for each worker, as PREFILL_TP and DECODE_TP.
worker-fields:
  NUM_WORKERS: [num-worker, "1"]
  TP: [tp]
  PP_SIZE: [pp, "1"]
  DCP_SIZE: [dcp-size, "1"]
  PCP_SIZE: [pcp-size, "1"]
  EP: [ep, "1"]
  DP_ATTN: [dp-attn, "false"]

constants:
  RANDOM_RANGE_RATIO: "0.8"
  RUN_EVAL: "false"
  EVAL_ONLY: "false"
  PROFILE: ""
  RESULT_DIR: /workspace/results
  GITHUB_WORKSPACE: /workspace
  HF_HUB_CACHE: /mnt/hf_hub_cache/
  PORT: "8888"
  PORT_OFFSET: "0"
# Set by the runner or the image, to what static analysis cannot know.
unknown: [RESULT_FILENAME, RUNNER_NAME, HF_TOKEN, HOME, USER, PATH, TOTAL_CPU_DRAM_GB, GITHUB_ENV, GITHUB_PATH]
# What a cluster's launcher sets for its own machines. These do not reach the launch.
runner-variables:
  [PORT, PORT_OFFSET, PATH, HOME, PWD, TMPDIR, "XDG_*", GPU_COUNT, MODEL_DIR, MODEL_NAME, GPUS_PER_NODE, "*_VISIBLE_DEVICES",
   "HF_*", "*_MOUNT", "*_CACHE", "*_CACHE_DIR", "*_CACHE_ROOT", "*_CACHE_PATH", "*_CACHE_HOME", "*_HOST_PATH", "SLURM_*",
   "ENROOT_*", "UV_*", "SRT_SLURM_*", "INFMAX_*", RESULT_DIR, BENCHMARK_LOGS_DIR, SERVED_MODEL_NAME,
   PYTHONPYCACHEPREFIX, RUNNER_NAME, CONFIG_DIR, VIRTUAL_ENV, IBDEVICES, MORI_RDMA_TC, UCX_NET_DEVICES]
# The variables in which a launcher gives the folder of its copy of the checkpoint.
checkpoint-variables: [MODEL, MODEL_PATH]
# The commands with which a launcher submits a recipe.
submitters: [srtctl apply]
# Their options that leave the recipe as it is. Check 9 reads the setup script.
submitter-options: [f, file, tags, no-preflight, preflight, setup-script, o, output, y, yes]
# Launchers that keep a copy of the checkpoint and pass it as MODEL_PATH.
staged-checkpoints: [b200, b300, gb200, gb300]
# The function with which a script names the variables that it needs.
requirement: check_env_vars

# Multi-node jobs. The script of a row only submits a job, which starts `script` in a container on each node.
# That script has Python turn a section of `table` into variables; `reads` says which, from the first key that is there.
jobs:
  - frameworks: [sglang-disagg]
    folder: multi_node/amd_utils/
    script: server.sh
    helpers: [submit.sh, server_sglang.sh, env.sh, setup_deps.sh, bench.sh, trace_replay.sh]
    variables: &amd
      MODEL_PATH: /models
      MODEL_DIR: /models
      GPUS_PER_NODE: "8"
      WS_PATH: "{folder}"
      SGLANG_WS_PATH: "{folder}"
      VLLM_WS_PATH: "{folder}"
      ATOM_WS_PATH: "{folder}"
    unknown: &amd-unknown [IBDEVICES, MORI_RDMA_TC, SLURM_ACCOUNT, SLURM_PARTITION, SLURM_JOB_ID, NODE0_ADDR, UCX_NET_DEVICES]
    table: multi_node/amd_utils/models.yaml
    sections: ["{name}-{lane}", "{name}"]
    reads:
      MODEL_BASE_FLAGS: [base_flags]
      MODEL_MTP_FLAGS: [mtp_flags]
      MODEL_DP_FLAGS: [dp_flags]
      MODEL_EP_FLAGS: [ep_flags]
      PREFILL_MEM_FRACTION_STATIC: [prefill.mem_fraction_static]
      PREFILL_DISABLE_RADIX_CACHE: [prefill.disable_radix_cache]
      PREFILL_DISABLE_CUDA_GRAPH: [prefill.disable_cuda_graph]
      PREFILL_MAX_RUNNING_REQUESTS_DP: [prefill.dp.max_running_requests]
      PREFILL_MAX_RUNNING_REQUESTS_NO_DP: [prefill.no_dp.max_running_requests]
      PREFILL_CONTEXT_LENGTH_DP: [prefill.dp.context_length]
      PREFILL_CONTEXT_LENGTH_NO_DP: [prefill.no_dp.context_length]
      PREFILL_MAX_TOTAL_TOKENS_DP: [prefill.dp.max_total_tokens]
      PREFILL_MAX_TOTAL_TOKENS_NO_DP: [prefill.no_dp.max_total_tokens]
      PREFILL_ENABLE_TWO_BATCH_OVERLAP_DP: [prefill.dp.enable_two_batch_overlap]
      DECODE_MEM_FRACTION_STATIC: [decode.mem_fraction_static]
      DECODE_PREFILL_ROUND_ROBIN_BALANCE: [decode.prefill_round_robin_balance]
      DECODE_DISAGG_ENABLE_RADIX_CACHE: [decode.disagg_decode_enable_radix_cache]
      DECODE_MAX_RUNNING_REQUESTS_EP_ONLY: [decode.ep_only.max_running_requests]
      DECODE_MAX_RUNNING_REQUESTS_NO_DP: [decode.no_dp.max_running_requests]
      DECODE_CONTEXT_LENGTH_DP: [decode.dp.context_length]
      DECODE_CONTEXT_LENGTH_EP_ONLY: [decode.ep_only.context_length]
      DECODE_CONTEXT_LENGTH_NO_DP: [decode.no_dp.context_length]
    # Worked out from formulas and ranges. All are tuning.
    computed:
      - PREFILL_CHUNKED_PREFILL_SIZE_DP
      - PREFILL_CHUNKED_PREFILL_SIZE_NO_DP
      - PREFILL_CUDA_GRAPH_BS_DP
      - PREFILL_CUDA_GRAPH_BS_NO_DP_END
      - DECODE_CUDA_GRAPH_BS_DP_END
      - DECODE_CUDA_GRAPH_BS_EP_ONLY_END
      - DECODE_CUDA_GRAPH_BS_NO_DP_END

  - frameworks: [vllm-disagg]
    folder: multi_node/amd_utils/
    script: server.sh
    helpers: [submit.sh, server_vllm.sh, env.sh, setup_deps.sh, bench.sh]
    variables: {<<: *amd, MODEL_PATH: "/models/{name}"}
    unknown: *amd-unknown
    table: multi_node/amd_utils/models_vllm.yaml
    sections: ["{name}"]
    reads:
      PREFILL_SERVER_CONFIG: [prefill_flags]
      DECODE_SERVER_CONFIG: [decode_flags]
      MODEL_ENVS: [env]
      PREFILL_MODEL_ENVS: [prefill_env]
      DECODE_MODEL_ENVS: [decode_env]

  - frameworks: [atom-disagg]
    folder: multi_node/amd_utils/
    script: server.sh
    helpers: [submit.sh, server_atom.sh, env_atom.sh, setup_deps.sh, bench.sh]
    variables: *amd
    unknown: *amd-unknown
    table: multi_node/amd_utils/models_atom.yaml
    sections: ["{name}"]
    reads:
      MODEL_ENVS: [env]
      MODEL_TP_DP_ENV: [tp_dp_env]
      MODEL_EP_DP_ENV: [ep_dp_env]
      MODEL_MTP_FLAGS: [mtp_flags]
      MODEL_KV_ARG: [kv_cache_flags]
      PREFILL_MODEL_TP_DP_FLAGS: [prefill_tp_dp_flags, tp_dp_flags]
      PREFILL_MODEL_EP_DP_FLAGS: [prefill_ep_dp_flags, ep_dp_flags]
      DECODE_MODEL_TP_DP_FLAGS: [decode_tp_dp_flags, tp_dp_flags]
      DECODE_MODEL_EP_DP_FLAGS: [decode_ep_dp_flags, ep_dp_flags]
      _ONLINE_QUANT_CONFIG: [online_quant_config]
      _ONLINE_QUANT_DPA_CONFIG: [online_quant_dpa_config, online_quant_config]
      _YAML_BLOCK_SIZE: [block_size]
      _YAML_MEM_FRAC_STATIC: [mem_frac_static]
      _YAML_MAX_MODEL_LEN: [max_model_len]
      _YAML_MAX_NUM_SEQS: [max_num_seqs]
      _YAML_MAX_NUM_BATCHED_TOKENS: [max_num_batched_tokens]
      _YAML_SCHEDULER_DELAY_FACTOR: [scheduler_delay_factor]

  - frameworks: [llmd-vllm, llmd-vllm-disagg]
    folder: multi_node/llm-d/
    script: server.sh
    helpers: [submit.sh]
    variables: {}
    unknown: [SLURM_ACCOUNT, SLURM_PARTITION, PREFILL_DP_ADDR, DECODE_DP_ADDR]
    table: multi_node/llm-d-recipes/{config}
    sections: ["{role}"]
    reads:
      ROLE_EXTRA_ARGS: [extra-args]
      TP_SIZE: [tp]
      ROLE_ENABLE_EP: [enable-expert-parallel]
    exports: env
