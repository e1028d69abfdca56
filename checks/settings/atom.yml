# ATOM as of 2026-08-22, and other names that InferenceX has used. docs/settings.md explains the format.
# The classes are model-labelled.

separator: "-"
abbreviations: true
switches: [enable-*, disable-*]
aliases:
  tp: tensor-parallel-size
  dp: data-parallel-size

speculation:
  method: [method]
  draft: [draft-model]
  length: [num-speculative-tokens, DECODE_MTP_SIZE]
  pins:
    - { setting: spec-decode-acceptance-length, unit: length }
    - { setting: spec-decode-acceptance-rate, unit: rate }

settings:
  overrides-config: [hf-overrides, hf-overrides.*]
  simulates-routing: [fake-eplb=false]
  dummy-weights: [load-dummy]
  drops-context: [ATOM_V4_BYPASS_ATTN]
  may-skip-work: [ATOM_DEBUG_FORCE_SKIP_DRAFT_MODEL=0, ATOM_LOADER_STRICT_COVERAGE=1]
  simulates-acceptance: [spec-decode-acceptance-length, spec-decode-acceptance-rate]
  relaxes-acceptance: [ATOM_ENABLE_RELAXED_MTP=0]
  quantizes-draft: [
    online-quant-config, online-quant-config.global_quant_config, online-quant-config.layer_quant_config*,
  ]
  lowers-precision: [
    kv-cache-dtype=bf16, ATOM_ENABLE_GDN_DECODE_LOSSY_FAST=0, ATOM_FP8_BLOCKSCALE_USE_E8M0_SCALE=0,
    ATOM_MORI_COMBINE_QUANT=none, ATOM_MORI_FP4_DISPATCH=0,
  ]
  common-precision: [index-cache-dtype, online-quant-config.exclude_layer]
  unclear: [
    chat-template, default-chat-template-kwargs, default-chat-template-kwargs.*, dspark-config, dspark-config.*,
    ATOM_FWD_DUMP_BLOCK_CLASS=Block, ATOM_FWD_DUMP_DIR, ATOM_FWD_DUMP_LAYERS, ATOM_FWD_DUMP_LAYER_ATTR=layer_id,
    ATOM_FWD_DUMP_ONE_SHOT=1, ATOM_MESH_BUILD=0, ATOM_SGLANG_V4_DISABLE_DRAFT_CG,
    ATOM_SGLANG_V4_DISABLE_DRAFT_EXTEND_CG, ATOM_SGLANG_V4_DISABLE_TARGET_VERIFY_CG,
    ATOM_SGLANG_V4_DRAFT_EXTEND_USE_ALLOCATOR_SLOT=0, ATOM_SGLANG_V4_DRAFT_EXTEND_USE_INPUT_POSITIONS=0,
    ATOM_SGLANG_V4_ENABLE_DRAFT_EXTEND_CG, ATOM_SGLANG_V4_ENABLE_TARGET_VERIFY_CG, ATOM_WEIGHT_DUMP_DIR,
    ATOM_WEIGHT_DUMP_EXIT=1, ATOM_WEIGHT_DUMP_LAYERS=0,
  ]
  picks-kernel: [
    all2all-backend, moe-backend=standard, ATOM_DEBUG_TOPK=0, ATOM_DEBUG_TOPK_PATH, ATOM_DSPARK_FUSED_CTX_KV=1,
    ATOM_DSPARK_FUSED_MARKOV_SAMPLE=1, ATOM_ENABLE_ALLREDUCE_RMSNORM_FUSION=1,
    ATOM_ENABLE_DS_INDEXER_QK_ROPE_CACHE_FUSION=1, ATOM_ENABLE_DS_INPUT_RMSNORM_QUANT_FUSION=1,
    ATOM_ENABLE_DS_QKNORM_FUSION=1, ATOM_ENABLE_DS_QKNORM_QUANT_FUSION=1, ATOM_ENABLE_GLM_FUSED_INDEXER=1,
    ATOM_ENABLE_QK_NORM_ROPE_CACHE_QUANT_FUSION=0, ATOM_ENABLE_REPLAYSSM, ATOM_FORCE_ATTN_TRITON=0,
    ATOM_FUSED_COMPRESS_USE_FLYDSL, ATOM_FUSE_SHARED_EXPERT=1, ATOM_LLAMA_ENABLE_AITER_TRITON_FUSED_RMSNORM_QUANT=1,
    ATOM_LLAMA_ENABLE_AITER_TRITON_FUSED_SILU_MUL_QUANT=1, ATOM_MLA_MAX_SPLIT_PER_BATCH, ATOM_MLA_PAGE_SIZE=1,
    ATOM_MORI_V2_FUSED=0, ATOM_USE_FLYDSL_GDR=0, ATOM_USE_FP4_NON_SHUFFLE_TRITON_GEMM=0, ATOM_USE_GLUON_PA_DECODE=0,
    ATOM_USE_TRITON_ATTN=1, ATOM_USE_TRITON_GEMM=0, ATOM_USE_TRITON_MLA=0, ATOM_USE_TRITON_MLA_SHUFFLE_KV=0,
    ATOM_USE_TRITON_MOE=0, ATOM_USE_TRITON_MOE_DECODE=0, ATOM_USE_TRITON_MXFP4_BMM=0, ATOM_V4_BACKEND=legacy,
    ATOM_V4_BACKEND_LAYERS, ATOM_V4_RMSNORM_BACKEND=triton, ATOM_V4_USE_TRITON_FUSION=0,
  ]
  tuning: [
    attn-prefill-chunk-size=16384, block-size=16, cudagraph-capture-sizes, cudagraph-mode=FULL, data-parallel-size=1,
    dcp-config, dcp-config.*, decode-context-parallel-size=1, disable-uvicorn-access-log=false,
    disagg-constrained=false, disagg-prefill-max-num-seqs, dp-load-balance, draft-model, enable-chunked-prefill=true,
    enable-dp-attention=false, enable-eplb=false, enable-expert-parallel=false, enable-prefix-caching=true,
    enable-rapidserve=false, enable-tbo, enforce-eager=false, eplb-config, eplb-config.*, eplb-enable=false,
    gpu-memory-utilization=0.9, host, kv-transfer-config, kv-transfer-config.*, level=3, long-prefill-token-threshold=0,
    mark-trace=false, max-model-len, max-num-batched-tokens=16384, max-num-seqs=512, method, model,
    num-speculative-tokens=1, pipeline-parallel-size=1, port=8006, prefill-context-parallel-size=1, request-log,
    scheduler-delay-factor=0.0, served-model-name, server-port, state-checkpoint-interval-tokens=8192,
    state-checkpoint-slots, tensor-parallel-size=1, timeout-keep-alive=5, torch-profiler-dir, trust-remote-code=false,
    ATOM_ATTN_FFN_ZC, ATOM_AUTO_NUMA_BIND=1, ATOM_CPU_AFFINITY, ATOM_CRASH_ON_NUMA_BIND_FAILURE=0,
    ATOM_DEBUG_PREFIX_HITS, ATOM_DISABLE_JIT_WEAKREF=0, ATOM_DISABLE_MMAP=0, ATOM_DISABLE_VLLM_PLUGIN=0,
    ATOM_DP_BASE_PORT=0, ATOM_DP_LB_REQ_EQUIV=512, ATOM_DP_MASTER_IP=127.0.0.1, ATOM_DP_MASTER_PORT=29500,
    ATOM_DP_RANK=0, ATOM_DP_RANK_LOCAL=0, ATOM_DP_SIZE=1, ATOM_DSPARK_ATTN_TORCH=0, ATOM_DSPARK_DISABLE_COMPILE=0,
    ATOM_DSV4_SPARSE_ATTN_CHUNK_TOKENS, ATOM_DUAL_STREAM_MOE_TOKEN_THRESHOLD=1024, ATOM_DUAL_STREAM_PIECEWISE=0,
    ATOM_ENABLE_DETAILED_ANNOTATION=0, ATOM_ENABLE_PREFILL_DELAYER=1, ATOM_FP8_BLOCKSCALE_WEIGHT_PRESHUFFLE=1,
    ATOM_GC_THRESHOLD, ATOM_HOST_IP, ATOM_KV_EVENTS_BUFFER_STEPS=10000, ATOM_KV_EVENTS_ENABLE=0,
    ATOM_KV_EVENTS_ENDPOINT, ATOM_KV_EVENTS_HWM=0, ATOM_KV_EVENTS_PUBLISHER=zmq, ATOM_KV_EVENTS_TOPIC,
    ATOM_LOADER_FADVISE=0, ATOM_LOADER_NUM_THREADS=16, ATOM_LOADER_PREFETCH=1, ATOM_LOADER_PREFETCH_BLOCK_MB=16,
    ATOM_LOADER_PREFETCH_THREADS=4, ATOM_LOG_LEVEL, ATOM_LOG_MORE=0, ATOM_M3_SPARSE_USE_ASM_PA, ATOM_MOE_GU_ITLV=0,
    ATOM_MOONCAKE_IB_DEVICE, ATOM_MORI_V2=0, ATOM_NUMA_BIND=0, ATOM_NUMA_NODE, ATOM_ONLINE_QUANT_STREAMING=1,
    ATOM_ONLINE_QUANT_STREAMING_HOST_STAGING=1, ATOM_ONLINE_QUANT_STREAMING_THREADS=4, ATOM_PCP_MOE_MERGE=1,
    ATOM_PD_STAGING_POOL=32, ATOM_PER_BUCKET_POOL=1, ATOM_PIECEWISE_DP_MAX_TOKENS=512, ATOM_PIECEWISE_FINE_TOKENS=0,
    ATOM_PP_SEND_ALLGATHER=1, ATOM_PREFILL_DELAYER_DEBUG=0, ATOM_PREFILL_DELAYER_KV_HIGH_WATERMARK=0.9,
    ATOM_PREFILL_DELAYER_LOG_EVERY=1000, ATOM_PREFILL_DELAYER_MAX_QUEUE_MS, ATOM_PREFILL_DELAYER_PARTIAL_MAX_TICKS=100,
    ATOM_PREFILL_DELAYER_STALL_TICKS=10, ATOM_PREFILL_DELAYER_TARGET_FILL=0.9,
    ATOM_PREFILL_DELAYER_TOKEN_USAGE_LOW_WATERMARK, ATOM_PREFILL_DELAYER_TTFT_MAX_TICKS=200,
    ATOM_PROCESS_NAME_PREFIX=ATOM, ATOM_PROFILER_MORE=0, ATOM_PROFILER_TIMEOUT=300, ATOM_REPLICATE_VOCAB_EMBED=1,
    ATOM_REQUIRES_GRAD=0, ATOM_RTL_TRACE_DIR, ATOM_RTP_GLM5_SPARSE_VALIDATE=0, ATOM_SGLANG_EAGLE3_TP_VERIFY_BROADCAST=0,
    ATOM_SGLANG_PCP_SIZE=0, ATOM_SPARSE_INDEXER_LOGITS_BUDGET_MB=2048, ATOM_STATE_CHECKPOINT_DEMAND,
    ATOM_TBO_PREFILL_MIN_TOKENS=8192, ATOM_TBO_PREFILL_TOKEN_SPLIT=1, ATOM_TBO_TP_AR_MODE=overlap,
    ATOM_TORCH_PROFILER_DIR, ATOM_USE_CUSTOM_ALL_GATHER=1, ATOM_USE_UNIFIED_ATTN=0,
  ]
