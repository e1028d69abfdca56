# How each engine spells its flags, and which of them an upstream recipe must document.
# Names have no leading dashes, and JSON keys follow a dot. `*` stands for any run of characters.
#
#   separator     what both `-` and `_` mean before the first dot; none where they differ
#   aliases       other spellings of a setting
#   flags         full names, of which a unique prefix may be typed
#   switches      flags that take no value
#   major         what a recipe must document (Check 3); all else is tuning
#   parallelism   sizes that turn a kind of parallelism on when above 1: the kind is major, the size is not
#   checkpoints   settings that name a checkpoint
#   defaults      the first pattern that matches gives the value that needs no documenting; `auto` never does
#   same-values   values that mean another
#   implies       what a documented setting documents besides; a parallel size of 2 stands for any above 1

vllm:
  positional-model: true
  separator: "-"
  aliases:
    tp: tensor-parallel-size
    pp: pipeline-parallel-size
    dp: data-parallel-size
    dcp: decode-context-parallel-size
    pcp: prefill-context-parallel-size
    ep: enable-expert-parallel
    q: quantization
    cc: compilation-config
    sc: speculative-config
    ac: attention-config
    O: optimization-level
    spec-method: speculative-config.method
    spec-model: speculative-config.model
    spec-tokens: speculative-config.num_speculative_tokens
    attention-config.backend: attention-backend
    kernel-config.moe_backend: moe-backend
    kernel-config.linear_backend: linear-backend
  flags: [
    attention-backend, attention-config, block-size, compilation-config, data-parallel-size, data-parallel-size-local,
    decode-context-parallel-size, default-chat-template-kwargs, enable-chunked-prefill, enable-eplb,
    enable-expert-parallel, enable-prefix-caching, enforce-eager, gpu-memory-utilization, hf-overrides, kernel-config,
    kv-cache-dtype, kv-cache-dtype-skip-layers, kv-cache-memory-bytes, kv-transfer-config, language-model-only,
    linear-backend, load-format, max-cudagraph-capture-size, max-model-len, max-num-batched-tokens, max-num-seqs,
    model, model-impl, moe-backend, pipeline-parallel-size, prefill-context-parallel-size, quantization,
    quantization-config, served-model-name, speculative-config, tensor-parallel-size, trust-remote-code,
  ]
  switches: [enable-*, disable-*, async-scheduling, enforce-eager, headless, language-model-only, trust-remote-code]
  major:
    - model
    - speculative-config
    - speculative-config.method
    - speculative-config.model
    - speculative-config.quantization
    - speculative-config.kv_cache_dtype
    - speculative-config.attention_backend
    - speculative-config.moe_backend
    - speculative-config.linear_backend
    - enable-expert-parallel
    - quantization
    - quantization-config*
    - kv-cache-dtype
    - attention-backend
    - moe-backend
    - linear-backend
    - kernel-config
    - attention-config
    - attention-config.*backend
    - attention-config.indexer_kv_dtype
    - attention-config.use_fp4_indexer_cache
    - attention-config.use_trtllm_attention
    - attention-config.use_prefill_query_quantization
    - VLLM_ROCM_USE_AITER*
    - VLLM_ROCM_QUICK_REDUCE_*
    - VLLM_ROCM_SHUFFLE_KV_CACHE_LAYOUT
  parallelism: [data-parallel-size, pipeline-parallel-size, decode-context-parallel-size, prefill-context-parallel-size]
  checkpoints: [model, speculative-config.model]
  defaults:
    "*-parallel-size": "1"
    VLLM_ROCM_USE_AITER_MOE: "1"
    VLLM_ROCM_USE_AITER_MHA: "1"
    VLLM_ROCM_USE_AITER_MLA: "1"
    VLLM_ROCM_USE_AITER_LINEAR: "1"
    VLLM_ROCM_USE_AITER_RMSNORM: "1"
    VLLM_ROCM_USE_AITER_TRITON_GEMM: "1"
    VLLM_ROCM_USE_AITER_FP8BMM: "1"
    VLLM_ROCM_USE_AITER_FP4BMM: "1"
    VLLM_ROCM_QUICK_REDUCE_QUANTIZATION: NONE
    "*": "0"
  same-values:
    VLLM_ROCM_QUICK_REDUCE_QUANTIZATION: { "0": NONE }
    "*kv*dtype": { FP8_E4M3: fp8 }
    speculative-config.method: { DEEPSEEK_MTP: mtp, GLM4_MOE_MTP: mtp, QWEN3_NEXT_MTP: mtp, QWEN3_5_MTP: mtp }
  implies:
    - { given: { VLLM_ROCM_USE_AITER: "1" }, then: { moe-backend: aiter } }

sglang:
  aliases:
    model-path: model
    tp: tensor-parallel-size
    tp-size: tensor-parallel-size
    dp: data-parallel-size
    dp-size: data-parallel-size
    ep: expert-parallel-size
    ep-size: expert-parallel-size
    pp: pipeline-parallel-size
    pp-size: pipeline-parallel-size
    dcp-size: decode-context-parallel-size
    attention-context-parallel-size: attn-cp-size
    speculative-draft-model: speculative-draft-model-path
    cuda-graph-max-bs-decode: cuda-graph-max-bs
    cuda-graph-bs-decode: cuda-graph-bs
    nsa-prefill-backend: dsa-prefill-backend
    nsa-decode-backend: dsa-decode-backend
    enable-nsa-prefill-context-parallel: enable-prefill-cp
    enable-dsa-prefill-context-parallel: enable-prefill-cp
    enable-prefill-context-parallel: enable-prefill-cp
    mamba-scheduler-strategy: mamba-radix-cache-strategy
  flags: [
    attention-backend, chunked-prefill-size, context-length, cuda-graph-bs, cuda-graph-max-bs, data-parallel-size,
    decode-attention-backend, disable-radix-cache, dsa-decode-backend, dsa-prefill-backend, enable-dp-attention,
    enable-dp-attention-local-control-broadcast, enable-dp-lm-head, expert-parallel-size, fp4-gemm-backend,
    fp8-gemm-backend, json-model-override-args, kv-cache-dtype, load-format, max-running-requests, mem-fraction-static,
    model-path, moe-a2a-backend, moe-runner-backend, nsa-decode-backend, nsa-prefill-backend, page-size,
    pipeline-parallel-size, prefill-attention-backend, quantization, served-model-name, speculative-algorithm,
    speculative-draft-attention-backend, speculative-draft-model-path, speculative-draft-model-quantization,
    speculative-eagle-topk, speculative-moe-runner-backend, speculative-num-draft-tokens, speculative-num-steps,
    tensor-parallel-size, trust-remote-code,
  ]
  switches: [enable-*, disable-*, allow-auto-truncate, skip-*, trust-remote-code]
  major:
    - model
    - speculative-algorithm
    - speculative-draft-model-path
    - speculative-draft-model-quantization
    - speculative-draft-kv-cache-dtype
    - speculative-draft-attention-backend
    - speculative-moe-runner-backend
    - enable-dp-attention
    - enable-ep-moe
    - enable-prefill-cp
    - quantization
    - kv-cache-dtype
    - enable-*-fp4-indexer
    - attention-backend
    - prefill-attention-backend
    - decode-attention-backend
    - dsa-prefill-backend
    - dsa-decode-backend
    - linear-attn-*backend
    - moe-runner-backend
    - "*-gemm-backend"
    - SGLANG_USE_AITER*
    - ROCM_QUICK_REDUCE_*
    - AITER_QUICK_REDUCE_*
  parallelism: [
    data-parallel-size, expert-parallel-size, pipeline-parallel-size, decode-context-parallel-size, attn-cp-size,
    attn-dp-size,
  ]
  checkpoints: [model, speculative-draft-model-path]
  defaults:
    "*-parallel-size": "1"
    attn-*-size: "1"
    "*QUICK_REDUCE_QUANTIZATION": NONE
    "*": "0"
  same-values:
    speculative-algorithm: { NEXTN: EAGLE }
    "*kv-cache-dtype": { BF16: bfloat16 }
    "*QUICK_REDUCE_QUANTIZATION": { "0": NONE }
  implies:
    - { given: { attn-dp-size: "2" }, then: { data-parallel-size: "2", enable-dp-attention: "true" } }
    - { given: { data-parallel-size: "2", enable-dp-attention: "true" }, then: { attn-dp-size: "2" } }
    - { given: { moe-a2a-backend: deepep }, then: { expert-parallel-size: "2" } }
    - { given: { moe-a2a-backend: megamoe }, then: { expert-parallel-size: "2" } }

trtllm:
  positional-model: true
  separator: _
  aliases:
    model_path: model
    tp_size: tensor_parallel_size
    pp_size: pipeline_parallel_size
    ep_size: moe_expert_parallel_size
    extra_llm_api_options: config
    extra_engine_args: config
  switches: [enable_*, disable_*, trust_remote_code]

atom:
  separator: "-"
  aliases:
    tp: tensor-parallel-size
    dp: data-parallel-size
  flags: [draft-model, kv-cache-dtype, method, model, num-speculative-tokens, tensor-parallel-size, trust-remote-code]
  switches: [enable-*, disable-*, enforce-eager, trust-remote-code]

other:
  aliases:
    model-path: model
  switches: [enable-*, disable-*, trust-remote-code]
