# What holds for every engine: wrappers, libraries and the benchmark's own scripts. docs/settings.md explains the format.
# The classes are model-labelled.

# Whose file lists a variable.
variable-prefixes:
  { VLLM_: vllm, SGLANG_: sglang, SGL_: sglang, TLLM_: trtllm, TRTLLM_: trtllm, TRT_LLM_: trtllm, ATOM_: atom, TILERT_: tilert }

# Names that an engine's own file does not list, in lower case with `_` for `-`. A pattern matches the whole name or its
# last key. Check 7 also searches the text of changed files for those that remove computation.
any-engine:
  skips-indexer: ["*index_topk_freq=1|0", index_skip_topk_offset, "*skip_indexer", "*disable_indexer"]
  simulates-routing: [
    "*routing_simulation_strategy", routing_sim_strategy, "*enable_perfect_router", "*force_load_balance",
    "*simulate_uniform_experts", "*simulate_round_robin_experts", "*fake_eplb", "*fake_balance*",
  ]
  dummy-weights: [load_dummy, "*use_dummy_weights"]
  resizes-model: [tllm_override_layer_num, num_hidden_layers_override]
  may-skip-work: [index_topk_pattern, use_index_cache, sparse_disable_index_value]
  quantizes-all-reduce: ["*quick_reduce_quantization"]
  quantizes-draft: [
    speculative_draft_*quant*, speculative_draft_*dtype, speculative_config.*quant*, speculative_config.*dtype,
    draft_*quant*, "*nextn*ptpc*", "*nextn*fp8*", "*fp8*nextn*", "*nextn*quant*", "*draft*quant*", "*mtp*quant*",
  ]

values:
  "*load_format":
    dummy: dummy-weights
    "*safetensors": tuning
    instanttensor: tuning
    runai_streamer*: tuning
    "*sharded*": tuning
    hf: tuning
    pt: tuning
    "*": unclear
  ep_dispatch_algorithm: { fake: simulates-routing }
  kv_cache_dtype: &cache { fp8*: common-precision }
  kv_cache_config.dtype: *cache
  # These name the format of a checkpoint.
  quantization:
    fp8: common-precision
    "mxfp*": common-precision
    modelopt*: common-precision
    deepseek_v4_fp8: common-precision
    compressed-tensors: common-precision
    quark: common-precision
  # The formats that only a checkpoint can have convert nothing. Quark's online MXFP4 converts the draft's experts.
  speculative_draft_model_quantization:
    modelopt_mixed: common-precision
    compressed-tensors: common-precision
    quark_mxfp4: banned-draft-quantization
  # Thinking is on in the standard benchmark.
  "*thinking_mode": { enabled: tuning }
  "sglang_*_thinking": { "1": tuning, "true": tuning }
  aiperf_server_url: { "*@*": unclear, "http://localhost:*": tuning, "http://127.0.0.1:*": tuning, "http://0.0.0.0:*": tuning, "*": unclear }
  ucx_module_dir: { "*..*": unclear, /usr/*: tuning }
  "*ccl_*_plugin": { "*/*": loads-code }

# By framework, the work that its frontend does, so that the engine may skip it.
left-to-frontend: { dynamo-*: [skip-tokenizer-init] }

# Values that switch a setting off, and values of a precision setting that quantize nothing.
off-values: ["", "0", "-1", "false", none, "null", "off", "no", auto, "{}", "[]"]
unquantized-values: [unquant, bf16, bfloat16, fp16, float16, half, fp32, float32]

drafts:
  # Names for the model's own head, which is an MTP head unless the model is listed or a draft's name says otherwise.
  native-head: [eagle, nextn]
  native-head-means: { minimaxm3: eagle3 }
  named-by-method: [eagle3, dspark, dflash]
  # Check 16 warns of a draft checkpoint with such a name, unless it is the served checkpoint.
  quantized-name: '(nv|mx|\b|_)(fp[468]|int[48]|w[48]a\d+|awq|gptq)(\b|_)'

settings:
  loads-code: [
    AITER_ASM_DIR, AITER_META_DIR, BASH_ENV, CUDA_INJECTION*, HSA_TOOLS_LIB, LD_AUDIT, LD_LIBRARY_PATH, LD_PRELOAD,
    PYTHONHOME, PYTHONPATH, PYTHONSTARTUP, PYTHONUSERBASE, TRITON_KERNEL_OVERRIDE, TRITON_OVERRIDE_DIR,
    TRITON_PLUGIN_*, dyn-*-plugin,
  ]
  lowers-precision: [
    AITER_*A4W4*, AITER_*FP4*, AITER_*FP8*, AITER_*QUANT*, FLASHINFER_*FP4*, LMCACHE_*SERDE*, MORI_*DTYPE*,
  ]
  # No family below covers a name with one of these words.
  unclear: [
    "*APPROX*", "*BLEND*", "*BYPASS*", "*DROP*", "*DUMMY*", "*FAKE*", "*LOSSY*", "*MOCK*", "*_PATCH",
    "*PRUN*", "*SIMULAT*", "*SKIP*", "*THINKING*", "*TRUNCAT*", "*_PATCH_*", AITER_JIT_DIR, AITER_REBUILD, HF_ENDPOINT,
    HF_MODULES_CACHE, UCX_MODULE_DIR, dyn-default-thinking-mode, EVAL_FRAMEWORK=lm-eval,
  ]
  picks-kernel: [
    AITER_*, AITER_BF16_FP8_MOE_BOUND, AITER_BYPASS_TUNE_CONFIG, AITER_QUICK_REDUCE_CAST_BF16_TO_FP16=1, AMDGCN_*, CK_*,
    CUBLAS*, CUDNN_*, DG_*, FLASHINFER_*, HIPBLASLT_*, ROCBLAS_*, ROCM_QUICK_REDUCE_CAST_BF16_TO_FP16=1,
    ROCM_QUICK_REDUCE_M*_SIZE_*, TILELANG_*, TRITON_*,
  ]
  tuning: [
    # Dynamo.
    connector, disaggregation-mode, discovery-backend, dump-config-to, dyn-chat-processor, dyn-reasoning-parser,
    dyn-tool-call-parser, event-plane, is-decode-worker, is-prefill-worker, publish-events-and-metrics, request-plane,
    DYNAMO_VERSION, DYNAMO_WHEEL*, DYN_ENGINE_CONV_AFFINITY, DYN_EVENT_PLANE*, DYN_HEALTH_*, DYN_KVBM_*, DYN_LOG*,
    DYN_PUBLISH_*, DYN_REQUEST_PLANE*, DYN_ROUTER_*, DYN_SKIP_SGLANG_LOG_FORMATTING, DYN_SYSTEM_*, DYN_TCP_*,
    DYN_TOKENIZER*, DYN_TRTLLM_ENABLE_ATTENTION_DP, DYN_TRTLLM_SERVED_MODEL_NAME, ETCD_*, NATS_*,
    # Networks and KV transfer.
    FI_*, GLOO_*, IBDEVICES, LMCACHE_*, MC_*, MOONCAKE_*, MORI_*, NCCL_*, NIXL_*, NVSHMEM_*, OFFLOAD_*, OMPI_MCA_*,
    PMIX_MCA_*, RCCL_*, RDMAV_*, UCX_*, WITH_NVIDIA_PEERMEM,
    # Drivers and runtimes.
    AMD_LOG_LEVEL, CUDA_*, ENROOT_*, GPU_MAX_HW_QUEUES, HIP_*, HSA_*, MALLOC_*, MIMALLOC_*, MKL_NUM_THREADS, NVIDIA_*,
    OMP_*, PYTORCH_*, RAYON_NUM_THREADS, RAY_*, ROCR_VISIBLE_DEVICES, SLURM_*, TORCHINDUCTOR_*, TORCH_*,
    # Python, downloads and logs.
    HF_*, HOME, HUGGINGFACE_HUB_CACHE, LANG, LC_ALL, LOGLEVEL, NO_COLOR, PIP_BREAK_SYSTEM_PACKAGES,
    PYTHONDONTWRITEBYTECODE, PYTHONFAULTHANDLER, PYTHONHASHSEED, PYTHONNOUSERSITE, PYTHONPYCACHEPREFIX,
    PYTHONSAFEPATH, PYTHONUNBUFFERED, PYTHONWARNINGS, RUST_BACKTRACE, RUST_LOG, SAFETENSORS_FAST_GPU, TMPDIR, TOKENIZERS_PARALLELISM,
    TQDM_*, TRANSFORMERS_*, TZ, XDG_*,
    # Addresses, caches, logs and timeouts of any program.
    "*_ADDR", "*_CACHE_DIR", "*_HOST", "*_IFNAME", "*_IP", "*_LOG_DIR", "*_LOG_LEVEL", "*_PORT", "*_TIMEOUT",
    "*_TIMEOUT_MS", "*_TIMEOUT_S", "*_TIMEOUT_SEC*", PORT,
    # How the agentic client connects.
    AIPERF_DATASET_MMAP_*, AIPERF_HTTP_*, AIPERF_REQUIRED_SERVER_METRIC_PREFIX, AIPERF_SERVER_*, AIPERF_UI_*,
    AIPERF_DYNAMO_SESSION_*, AIPERF_PYTHON_VERSION, AIPERF_UV_*, ENABLE_AGENTX_POWER, REQUIRE_POWER,
    AIPERF_USE_DYNAMO_CONV_AWARE_ROUTING, AIPERF_*FAILED_REQUEST_THRESHOLD, "*_GRACE_PERIOD",
    # Clusters and accounts.
    "*_API_KEY", "*_SQUASH_*", MODAL_TOKEN_*, SBATCH_*, SWEBENCH_USE_MODAL,
    # InferenceX's scripts read these. What they make of them is judged.
    CONFIG_FILE, DECODE_*, EVAL_CONCURRENT_REQUESTS, EVAL_CONFIG_FILE,
    GPU_METRICS_CSV, HICACHE_*, INFMAX_CONTAINER_WORKSPACE, MAX_MODEL_LEN,
    MODEL_DIR, MODEL_NAME, MODEL_PATH, PREFILL_*, RESULT_DIR, SERVED_MODEL_NAME, SYNTHETIC_ACCEPTANCE,
    SYNTHETIC_ACCEPTANCE_LENGTH, FORCE_HICACHE_RATIO, SCENARIO_SUBDIR, SCENARIO_TYPE, SETUP_PIP_PACKAGES,
    VIDEO_RUNTIME_REVISION, VIDEO_SERVER_SERVICE,
  ]
