# vLLM 0.27.1 and 0.35.0, and older or patched names that InferenceX has used. docs/settings.md explains the format.
# The classes are model-labelled.

positional-model: anywhere
separator: "-"
abbreviations: true
flags-replace-config: true
switches: [enable-*, disable-*, async-scheduling, dcp-q-replicate]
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
  "n": nnodes
  r: node-rank
  dpa: data-parallel-address
  dpb: data-parallel-backend
  dpe: data-parallel-external-lb
  dph: data-parallel-hybrid-lb
  dpl: data-parallel-size-local
  dpm: data-parallel-multi-port-external-lb
  dpn: data-parallel-rank
  dpp: data-parallel-rpc-port
  dpr: data-parallel-start-rank
  dc: diffusion-config
  asc: api-server-count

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
same-values:
  VLLM_ROCM_QUICK_REDUCE_QUANTIZATION: { "0": NONE }
  "*kv*dtype": { FP8_E4M3: fp8 }
  speculative-config.method: { "*_MTP": mtp }
dashes-are-underscores: [moe-backend, linear-backend, speculative-config.moe_backend]
implies:
  - { given: { VLLM_ROCM_USE_AITER: "1" }, then: { moe-backend: aiter } }

speculation:
  method: [speculative-config.method, speculative-config]
  draft: [speculative-config.model, speculative-model]
  length: [speculative-config.num_speculative_tokens, num-speculative-tokens]
  pins:
    - { setting: speculative-config.synthetic_acceptance_length, unit: length }
    - { setting: speculative-config.synthetic_acceptance_rates, unit: rates }
  pins-need: { speculative-config.rejection_sample_method: synthetic }
  injected: { speculative-config.rejection_sample_method: synthetic }

values:
  speculative_config.rejection_sample_method:
    { synthetic: simulates-acceptance, fly: relaxes-acceptance, standard: tuning, block: tuning, "*": unclear }
  speculative_config.method: { "*.*": loads-code, "custom*": loads-code, extract_hidden_states: unclear }
  kv_transfer_config.kv_connector*:
    "*decodebenchconnector*": skips-phase
    "*kv_connector_module_path*": loads-code
    "*example*connector*": unclear
    "*hisparseconnector*": unclear
  distributed_executor_backend: { "*.*": loads-code }
  compilation_config.backend: { "*.*": loads-code }
  generation_config: { vllm: tuning }
  model_impl: { vllm: tuning }
  runner: { generate: tuning }

settings:
  overrides-config: [hf-overrides, hf-overrides.*]
  simulates-routing: [VLLM_MOE_ROUTING_SIMULATION_STRATEGY]
  may-skip-work: [hf-config-path, kv-sharing-fast-prefill=false, VLLM_MODEL_REDIRECT_PATH]
  simulates-acceptance: [
    speculative-config.synthetic_acceptance_length, speculative-config.synthetic_acceptance_rates,
  ]
  skips-phase: [mm-encoder-only=false]
  changes-workload: [
    enable-trace-replay=false, masked-token-ids, override-generation-config, override-generation-config.*,
    reasoning-effort-map, skip-tokenizer-init=false, tokens-only=false, video-pruning-rate,
  ]
  loads-code: [
    compilation-config.inductor_passes, compilation-config.inductor_passes.*,
    ec-manager-config.encoder_cache_manager_cls, ec-transfer-config.ec_connector_module_path, io-processor-plugin,
    kv-transfer-config.kv_connector_module_path, logits-processors, middleware, model-class-overrides,
    model-class-overrides.*, reasoning-parser-plugin, scheduler-cls, structured-outputs-config.reasoning_parser_plugin,
    tool-parser-plugin, worker-cls, worker-extension-cls, VLLM_CUDART_SO_PATH, VLLM_CUDA_COMPATIBILITY_PATH,
    VLLM_NCCL_SO_PATH, VLLM_PLUGINS, VLLM_RUST_FRONTEND_PATH,
  ]
  quantizes-all-reduce: [VLLM_ROCM_QUICK_REDUCE_QUANTIZATION=NONE]
  quantizes-draft: [
    speculative-config.draft_lm_head_quantization, speculative-config.kv_cache_dtype, speculative-config.quantization,
  ]
  lowers-precision: [
    attention-config.indexer_logits_dtype, dtype, kv-cache-dtype, mamba-cache-dtype, mamba-ssm-cache-dtype,
    mm-encoder-attn-dtype, override-attention-dtype, quantization, quantization-config, quantization-config.*,
    quantization-config.ignore, quantization-config.linear, quantization-config.linear.activation,
    quantization-config.linear.hadamard_size, quantization-config.linear.weight, quantization-config.moe,
    quantization-config.moe.activation, quantization-config.moe.hadamard_size, quantization-config.moe.weight,
    quantization-config.targets, quantization-config.targets.activation, quantization-config.targets.hadamard_size,
    quantization-config.targets.weight, VLLM_DEEPEPLL_NVFP4_DISPATCH=0, VLLM_DEEPEP_V2_ALLOW_MULTIPLE_REDUCTION=0,
    VLLM_DSV4_MEGA_FP8_COMBINE, VLLM_FLASHINFER_MOE_A2A_LOW_PRECISION_COMBINE=0, VLLM_FP8_MOE_REQUANT=none,
    VLLM_FP8_MOE_REQUANT_ACT=a8w4, VLLM_HUMMING_INPUT_QUANT_CONFIG, VLLM_HUMMING_ONLINE_QUANT_CONFIG,
    VLLM_HUMMING_USE_F16_ACCUM=0, VLLM_MARLIN_INPUT_DTYPE, VLLM_ROCM_FP8_MFMA_PAGE_ATTN=0,
    VLLM_ROCM_MUSE_MOE_ONLINE_QUANT, VLLM_ROCM_MUSE_MOE_REDUCE_DTYPE=fp32, VLLM_ROCM_USE_AITER_MOE_A4W4_DSV4,
    VLLM_XPU_SUPPORT_FP8_QUERY,
  ]
  common-precision: [
    attention-config.indexer_kv_dtype, attention-config.use_fp4_indexer_cache=false,
    attention-config.use_prefill_query_quantization=false, calculate-kv-scales=false, kv-cache-dtype-skip-layers,
    VLLM_FLOAT32_MATMUL_PRECISION=highest,
  ]
  unclear: [
    additional-config, additional-config.*, attention-config.hisparse_config,
    attention-config.hisparse_config.device_buffer_size, attention-config.hisparse_config.eager_host_mirror=true,
    attention-config.indexer_sparse_logits, attention-config.use_non_causal=false, chat-template, code-revision,
    config-format, convert, default-chat-template-kwargs, default-chat-template-kwargs.*, default-mm-loras,
    diffusion-config, diffusion-config.canvas_length, diffusion-config.max_denoising_steps,
    diffusion-config.model_options, disable-sliding-window=false, enable-lora=false, enable-mm-embeds=false,
    enable-prompt-embeds=false, exclude-tools-when-tool-choice-none=false, generation-config, ignore-patterns,
    lora-modules, max-num-queued-reqs, max-num-queued-tokens, media-io-kwargs, media-io-kwargs.*, mm-processor-kwargs,
    mm-processor-kwargs.*, model-impl, pooler-config, pooler-config.dimensions,
    pooler-config.enable_chunked_processing=false, pooler-config.enable_flash_late_interaction=true,
    pooler-config.logit_mean, pooler-config.logit_sigma, pooler-config.max_embed_len, pooler-config.pooling_type,
    pooler-config.returned_token_ids, pooler-config.seq_pooling_type, pooler-config.step_tag_id, pooler-config.task,
    pooler-config.tok_pooling_type, pooler-config.use_activation, reasoning-config.reasoning_end_str, revision, runner,
    speculative-config.code_revision, speculative-config.draft_load_config, speculative-config.draft_load_config.device,
    speculative-config.draft_load_config.download_dir, speculative-config.draft_load_config.ignore_patterns,
    speculative-config.draft_load_config.load_format, speculative-config.draft_load_config.model_loader_extra_config,
    speculative-config.draft_load_config.pt_load_map_location=cpu,
    speculative-config.draft_load_config.safetensors_load_strategy,
    speculative-config.draft_load_config.safetensors_prefetch_block_size,
    speculative-config.draft_load_config.safetensors_prefetch_num_threads,
    speculative-config.draft_load_config.shuffle_safetensors_files=false,
    speculative-config.draft_load_config.use_tqdm_on_load=true, speculative-config.draft_model_config,
    speculative-config.draft_parallel_config, speculative-config.dspark_draft_topk,
    speculative-config.enable_adaptive_verification=false, speculative-config.index_share_for_mtp_iteration,
    speculative-config.max_model_len, speculative-config.num_speculative_tokens_per_batch_size,
    speculative-config.revision, speculative-config.speculator_options, speculative-config.target_model_config,
    speculative-config.target_parallel_config, speculative-config.use_heterogeneous_vocab=false,
    speculative-config.xpress_topc, tokenizer, tokenizer-revision, tool-server, watermark-config,
    watermark-config.algorithm=gumbel, watermark-config.allow_target_only_watermarking=false,
    watermark-config.alpha=0.1, watermark-config.context_width=4, watermark-config.deduplicate_contexts=single_turn,
    watermark-config.deduplicate_contexts_max_history=8192, watermark-config.enforce=false, watermark-config.key,
    watermark-config.key_file, watermark-config.prf=philox, weight-transfer-config, weight-transfer-config.backend=nccl,
    VLLM_ALLOW_RUNTIME_LORA_UPDATING=0, VLLM_CPU_SIM_MULTI_NUMA=0, VLLM_GPT_OSS_HARMONY_SYSTEM_INSTRUCTIONS=0,
    VLLM_GPT_OSS_SYSTEM_TOOL_MCP_LABELS, VLLM_KIMI_K3_AUX_ATTN_RES_STREAM=0, VLLM_LORA_RESOLVER_CACHE_DIR,
    VLLM_LORA_RESOLVER_HF_REPO_LIST, VLLM_MEDIA_CONNECTOR=http, VLLM_ML4_FUSIONS=all, VLLM_PRECOMPILED_WHEEL_LOCATION,
    VLLM_SERVER_DEV_MODE=0, VLLM_SYSTEM_START_DATE, VLLM_TARGET_DEVICE=cuda, VLLM_TEST_FORCE_LOAD_FORMAT,
    VLLM_USE_MODELSCOPE=0, VLLM_USE_PRECOMPILED=0, VLLM_USE_PRECOMPILED_RUST=0, VLLM_USE_RUST_BENCH=0,
    VLLM_VIDEO_LOADER_BACKEND=opencv,
  ]
  picks-kernel: [
    all2all-backend=allgather_reducescatter, attention-backend, attention-config.backend,
    attention-config.backend_per_kind, attention-config.backend_per_kind.*,
    attention-config.disable_flashinfer_q_quantization=false,
    attention-config.flash_attn_max_num_splits_for_cuda_graph=32, attention-config.flash_attn_version,
    attention-config.minimax_m3_msa_decode_backend=triton, attention-config.mla_prefill_backend,
    attention-config.sparse_mla_force_mqa=false, attention-config.sparse_mla_prefill_workspace_factor,
    attention-config.sparse_mla_shard_q=true, attention-config.sparse_mla_shard_q_min_tokens=1024,
    attention-config.sparse_mla_shard_q_mode=default, attention-config.tokenspeed_mla_min_split_kv=1,
    attention-config.trtllm_ragged_backend=trtllm-gen, attention-config.use_trtllm_attention,
    compilation-config.custom_ops, compilation-config.pass_config.enable_attn_fusion,
    compilation-config.pass_config.enable_fi_allreduce_fusion,
    compilation-config.pass_config.enable_qk_norm_rope_fusion,
    compilation-config.pass_config.fi_allreduce_fusion_max_size_mb, compilation-config.pass_config.fuse_act_padding,
    compilation-config.pass_config.fuse_act_quant, compilation-config.pass_config.fuse_allreduce_rms,
    compilation-config.pass_config.fuse_attn_quant, compilation-config.pass_config.fuse_gemm_comms,
    compilation-config.pass_config.fuse_mla_dual_rms_norm, compilation-config.pass_config.fuse_norm_quant,
    compilation-config.pass_config.fuse_qk_norm_rope_kvcache, compilation-config.pass_config.fuse_rope_kvcache,
    compilation-config.pass_config.fuse_rope_kvcache_cat_mla,
    compilation-config.pass_config.rope_kvcache_fusion_max_token_num=256, dcp-comm-backend=ag_rs,
    disable-custom-all-reduce=false, enable-bf16x3-router-gemm=false, enable-flashinfer-autotune, gdn-prefill-backend,
    ir-op-priority, ir-op-priority.fused_add_rms_norm, ir-op-priority.gelu_and_mul_sparse, ir-op-priority.rms_norm,
    ir-op-priority.rotary_embedding, ir-op-priority.rotary_embedding_query_only, kda-decode-backend,
    kda-prefill-backend, kernel-config, kernel-config.b12x_moe_uncompressed_scales=false,
    kernel-config.enable_bf16x3_router_gemm=false, kernel-config.enable_cutedsl_warmup=true,
    kernel-config.enable_flashinfer_autotune, kernel-config.enable_flashinfer_mm_encoder_autotune=false,
    kernel-config.enable_jit_warmup=true, kernel-config.enable_rocm_aiter_gemm_warmup=false,
    kernel-config.enable_rocm_segmented_attn_autotune=false, kernel-config.flashinfer_sparse_mla_kernel,
    kernel-config.ir_op_priority, kernel-config.ir_op_priority.fused_add_rms_norm,
    kernel-config.ir_op_priority.gelu_and_mul_sparse, kernel-config.ir_op_priority.rms_norm,
    kernel-config.ir_op_priority.rotary_embedding, kernel-config.ir_op_priority.rotary_embedding_query_only,
    kernel-config.linear_backend, kernel-config.linear_backend_per_quant, kernel-config.linear_backend_per_quant.*,
    kernel-config.moe_backend, kernel-config.monokernel=false, kernel-config.rdna_hybrid_w4a16_prefill_dequant=disable,
    kernel-config.sparse_indexer_topk_backend, kernel-config.step5_attention_backend=native, linear-backend,
    mamba-backend, mamba-prefill-backend, mm-encoder-attn-backend, moe-backend, monokernel=false,
    replayssm-buffer-len=16, sparse-indexer-topk-backend, speculative-config.attention_backend,
    speculative-config.moe_backend, use-replayssm=false, VLLM_ALL2ALL_BACKEND, VLLM_ALLREDUCE_USE_FLASHINFER=0,
    VLLM_ALLREDUCE_USE_FLASHINFER_PCIE_IPC=0, VLLM_ALLREDUCE_USE_SYMM_MEM=1, VLLM_ATTENTION_BACKEND,
    VLLM_BLOCKSCALE_FP8_GEMM_FLASHINFER=1, VLLM_CPU_SGL_KERNEL=0, VLLM_DEEP_GEMM_WARMUP=relax, VLLM_DISABLED_KERNELS,
    VLLM_DISABLE_DSV4_MEGAMOE_SHARED_EXPERT_FUSION=0, VLLM_ENABLE_GEMM_RS=0, VLLM_ENABLE_K3_LATENT_MOE_TAIL_FUSION,
    VLLM_FLASHINFER_ALLREDUCE_BACKEND, VLLM_FLASHINFER_AUTOTUNE_SKIP_OPS,
    VLLM_FLASHINFER_CUTEDSL_MOE_LOCALIZE_FREE_FULL_WEIGHTS=0, VLLM_FLASHINFER_CUTEDSL_MOE_LOCALIZE_MEMSET_OVERLAP=1,
    VLLM_FLASHINFER_MOE_BACKEND, VLLM_GDN_DECODE_KERNEL=cuda, VLLM_HAS_FLASHINFER_CUBIN=0, VLLM_HUMMING_MOE_GEMM_TYPE,
    VLLM_KIMI_K3_DSA_LL64=1, VLLM_KIMI_K3_GEMM_AR=1, VLLM_KIMI_K3_SHARD_SP_SHARED_EXPERT=0, VLLM_KV_CACHE_LAYOUT,
    VLLM_LORA_DISABLE_PDL=0, VLLM_MARLIN_USE_ATOMIC_ADD=0, VLLM_MINIMAX_M3_MSA_CUTLASS_MIN_BATCH,
    VLLM_MINIMAX_M3_MSA_DECODE_BACKEND, VLLM_MLA_DISABLE=0, VLLM_MOE_USE_DEEP_GEMM=1,
    VLLM_MORI_DISPATCH_INTER_KERNEL_SWITCH_THRESHOLD=256, VLLM_MULTI_STREAM_GEMM_TOKEN_THRESHOLD=1024,
    VLLM_MXFP4_USE_MARLIN, VLLM_ROCM_AITER_FLYDSL_SPARSE_MLA_MIN_TOKENS=160, VLLM_ROCM_AITER_MLA_ASM_PADDING,
    VLLM_ROCM_AITER_MOE_DISPATCH_POLICY=0, VLLM_ROCM_ENGRAM_HIP_VMM=0, VLLM_ROCM_MUSE_SP_MIN_TOKENS=1024,
    VLLM_ROCM_PARALLEL_INDEX_TOPK=0, VLLM_ROCM_QUICK_REDUCE_CAST_BF16_TO_FP16=1,
    VLLM_ROCM_QUICK_REDUCE_MAX_SIZE_BYTES_MB, VLLM_ROCM_QUICK_REDUCE_MIN_SIZE_BYTES_MB,
    VLLM_ROCM_QUICK_REDUCE_QUANTIZATION_MIN_SIZE_KB, VLLM_ROCM_SHUFFLE_KV_CACHE_LAYOUT=0, VLLM_ROCM_USE_AITER=0,
    VLLM_ROCM_USE_AITER_CUSTOM_AR=1, VLLM_ROCM_USE_AITER_FLYDSL_SPARSE_MLA=0, VLLM_ROCM_USE_AITER_FP4BMM=1,
    VLLM_ROCM_USE_AITER_FP4_ASM_GEMM=0, VLLM_ROCM_USE_AITER_FP8BMM=1, VLLM_ROCM_USE_AITER_FUSION_SHARED_EXPERTS=0,
    VLLM_ROCM_USE_AITER_LINEAR=1, VLLM_ROCM_USE_AITER_LINEAR_HIPBMM=0, VLLM_ROCM_USE_AITER_MHA=1,
    VLLM_ROCM_USE_AITER_MLA=1, VLLM_ROCM_USE_AITER_MOE=1, VLLM_ROCM_USE_AITER_MOE_SITUV2,
    VLLM_ROCM_USE_AITER_MOE_SITUV2_A8W4, VLLM_ROCM_USE_AITER_RMSNORM=1, VLLM_ROCM_USE_AITER_TRITON_GEMM=1,
    VLLM_ROCM_USE_AITER_TRITON_ROPE=0, VLLM_ROCM_USE_AITER_TRITON_SPARSE_MLA=0, VLLM_ROCM_USE_AITER_UNIFIED_ATTENTION=0,
    VLLM_ROCM_USE_SKINNY_GEMM=1, VLLM_SKINNY_GEMM_MAX_WEIGHT_BYTES=0, VLLM_TEST_FORCE_FP8_MARLIN=0,
    VLLM_TRITON_ATTN_USE_TD, VLLM_TRITON_FORCE_FIRST_CONFIG=0, VLLM_TRITON_JIT_WARMUP_NUM_THREADS=4, VLLM_TRITON_USE_TD,
    VLLM_USE_AITER_UNIFIED_ATTENTION, VLLM_USE_DEEP_GEMM=1, VLLM_USE_DEEP_GEMM_E8M0=1,
    VLLM_USE_DEEP_GEMM_TMA_ALIGNED_SCALES=1, VLLM_USE_FLASHINFER_MOE_FP16, VLLM_USE_FLASHINFER_MOE_FP4,
    VLLM_USE_FLASHINFER_MOE_FP8, VLLM_USE_FLASHINFER_MOE_INT4=0, VLLM_USE_FLASHINFER_MOE_MXFP4_MXFP8,
    VLLM_USE_FLASHINFER_SAMPLER=1, VLLM_USE_FUSED_MOE_GROUPED_TOPK=1, VLLM_USE_FUSED_MQA_TOPK=1,
    VLLM_USE_NCCL_SYMM_MEM=0, VLLM_USE_RAY_V2_EXECUTOR_BACKEND=0, VLLM_USE_TRITON_AWQ=0, VLLM_XPU_INC_WNA16_BACKEND,
    VLLM_XPU_USE_SAMPLER_KERNEL=1,
  ]
  tuning: [
    aggregate-engine-logging=false, allow-credentials=false, allow-deprecated-quantization=false, allowed-headers,
    allowed-local-media-path, allowed-media-domains, allowed-methods, allowed-origins,
    anthropic-disabled-thinking-effort, api-key, api-server-count, async-scheduling, async-scheduling-depth=2,
    attention-config, attention-config.flex_attn_block_m, attention-config.flex_attn_block_n,
    attention-config.flex_attn_kv_block_size, attention-config.flex_attn_q_block_size,
    attention-config.indexer_decode_cp=false, attention-config.minimax_m3_indexer_cp=false,
    attention-config.tq_max_kv_splits_for_cuda_graph=32, attention-config.use_cudnn_prefill,
    attention-config.use_prefill_decode_attention=false, attention-config.use_trtllm_ragged_deepseek_prefill,
    aux-output-config, aux-output-config.enable_return_routed_experts=false, aux-output-config.max_bytes, block-size,
    cache-aware-admission-threshold=0.5, cache-aware-admission-window=0, chat-template-content-format,
    checkpoint-prepare-on-startup=false, cohere-format=cmd4, cohere-is-reasoning-model=true, collect-detailed-traces,
    compilation-config, compilation-config.backend, compilation-config.cache_dir,
    compilation-config.compile_cache_save_format, compilation-config.compile_mm_encoder=false,
    compilation-config.compile_ranges_endpoints, compilation-config.compile_sizes,
    compilation-config.cudagraph_capture_sizes, compilation-config.cudagraph_copy_inputs=false,
    compilation-config.cudagraph_decoder_replay=true, compilation-config.cudagraph_mm_encoder=false,
    compilation-config.cudagraph_mode, compilation-config.cudagraph_num_of_warmups=0,
    compilation-config.cudagraph_specialize_lora=true, compilation-config.debug_dump_path,
    compilation-config.decode_cudagraph_capture_request_sizes,
    compilation-config.decoder_replay_cudagraph_capture_sizes, compilation-config.decoder_replay_trim_threshold=768,
    compilation-config.dynamic_shapes_config, compilation-config.dynamic_shapes_config.assume_32_bit_indexing=false,
    compilation-config.dynamic_shapes_config.evaluate_guards=false, compilation-config.dynamic_shapes_config.type,
    compilation-config.encoder_cudagraph_max_frames_per_batch,
    compilation-config.encoder_cudagraph_max_token_budget=5120,
    compilation-config.encoder_cudagraph_max_vision_items_per_batch=0,
    compilation-config.encoder_cudagraph_token_budgets, compilation-config.fast_moe_cold_start,
    compilation-config.full_cuda_graph, compilation-config.inductor_compile_config,
    compilation-config.inductor_compile_config.*, compilation-config.ir_enable_torch_wrap, compilation-config.level,
    compilation-config.max_cudagraph_capture_size, compilation-config.max_decode_cudagraph_capture_requests,
    compilation-config.max_decode_cudagraph_capture_tokens, compilation-config.max_prefill_cudagraph_capture_tokens,
    compilation-config.mode, compilation-config.pass_config, compilation-config.pass_config.eliminate_noops=true,
    compilation-config.pass_config.enable_noop, compilation-config.pass_config.enable_sp,
    compilation-config.pass_config.sp_min_token_num, compilation-config.prefill_cudagraph_capture_token_sizes,
    compilation-config.splitting_ops, compilation-config.use_breakable_cudagraph,
    compilation-config.use_inductor_graph_partition, config, cp-kv-cache-interleave-size=1,
    cpu-distributed-timeout-seconds, cpu-offload-gb=0, cpu-offload-params, cuda-graph-sizes, cudagraph-capture-sizes,
    cudagraph-metrics=false, custom-histogram-buckets, data-parallel-address, data-parallel-backend=mp,
    data-parallel-coordinator-startup-timeout-seconds=120, data-parallel-external-lb=false,
    data-parallel-hybrid-lb=false, data-parallel-multi-port-external-lb=false, data-parallel-rank=0,
    data-parallel-rpc-port=29550, data-parallel-size=1, data-parallel-size-local=1, data-parallel-start-rank,
    data-parallel-supervisor-port=9256, dbo-decode-token-threshold=32, dbo-prefill-token-threshold=512, dbo-schedule,
    dcp-kv-cache-interleave-size=1, dcp-q-replicate, decode-context-parallel-size=1, device-ids,
    device-memory-utilization, disable-access-log-for-endpoints, disable-cascade-attn=true,
    disable-chunked-mm-input=false, disable-fastapi-docs=false, disable-hybrid-kv-cache-manager,
    disable-log-requests=false, disable-log-stats=false, disable-nccl-for-dp-synchronization,
    disable-uvicorn-access-log=false, distributed-executor-backend, distributed-timeout-seconds, download-dir,
    dp-supervisor-probe-failure-threshold=3, dp-supervisor-probe-interval-s=5.0, dp-supervisor-probe-timeout-s=5.0,
    dp-sync-interval=16, ec-events-config, ec-events-config.enable_ec_cache_events=false, ec-events-config.endpoint,
    ec-manager-config, ec-manager-config.manager_config, ec-transfer-config, ec-transfer-config.ec_buffer_device=cuda,
    ec-transfer-config.ec_buffer_size=1000000000.0, ec-transfer-config.ec_connector,
    ec-transfer-config.ec_connector_extra_config, ec-transfer-config.ec_ip=127.0.0.1,
    ec-transfer-config.ec_parallel_size=1, ec-transfer-config.ec_port=14579, ec-transfer-config.ec_rank,
    ec-transfer-config.ec_role, ec-transfer-config.engine_id, elastic-ep-max-dp-size, enable-auto-tool-choice=false,
    enable-batch-sharded-sampling, enable-chunked-prefill=true, enable-cumem-allocator=false, enable-dbo=false,
    enable-elastic-ep=false, enable-ep-weight-filter=false, enable-eplb=false, enable-expert-parallel=false,
    enable-extensible-kv-cache, enable-fault-tolerance=false, enable-flash-late-interaction=true,
    enable-force-include-usage=false, enable-hc-sp=false, enable-layerwise-nvtx-tracing=false, enable-log-deltas=true,
    enable-log-outputs=false, enable-log-requests=false, enable-logging-iteration-details=false,
    enable-lora-embedding-modules, enable-mamba-cache-stochastic-rounding, enable-mamba-shared-prefix-checkpoint=false,
    enable-mfu-metrics=false, enable-mixed-moe-lora-format=false, enable-moe-shared-loras=false,
    enable-nccl-comm-suspend=false, enable-offline-docs=false, enable-per-request-metrics=false,
    enable-prefix-caching=true, enable-prompt-tokens-details=false, enable-request-id-headers=false,
    enable-return-routed-experts=false, enable-scale-out, enable-server-load-tracking=false,
    enable-shm-tensor-arena=false, enable-sleep-mode=false, enable-ssl-refresh=false,
    enable-tokenizer-info-endpoint=false, enable-tower-connector-lora=false, encoder-cache-size, enforce-eager=false,
    engram-config, engram-config.cpu_offload=true, engram-config.disk_offload=false, engram-config.dp_shared_memory,
    engram-config.embedding_across_dp=false, engram-config.peer_group_fetch=sync,
    engram-config.peer_group_rdma_inflight=8, engram-config.peer_group_size=0, engram-config.peer_group_store,
    engram-config.peer_group_thp_dir, engram-config.peer_group_transport=nvlink, engram-config.use_thp=false,
    eplb-config, eplb-config.communicator, eplb-config.draft_num_redundant_experts,
    eplb-config.enable_migration_batching=false, eplb-config.log_balancedness=false,
    eplb-config.log_balancedness_interval=1, eplb-config.num_redundant_experts=0, eplb-config.policy=default,
    eplb-config.step_interval=3000, eplb-config.use_async=true, eplb-config.window_size=1000,
    expert-placement-strategy=linear, fail-on-environ-validation=false, fault-tolerance-config,
    fault-tolerance-config.engine_recovery_timeout_sec=120, fault-tolerance-config.request_failure_policy=fail,
    fingerprint-mode=full, fingerprint-value, fully-sharded-loras=false, gpu-memory-utilization=0.92, grpc=false,
    grpc-port, h11-max-header-count, h11-max-incomplete-event-size, headless=false, headless-client-handshake-address,
    hf-token, host, interleave-mm-strings=false, jit-monitor-mode=warn, jit-monitor-verbose=false,
    kv-cache-memory-bytes, kv-cache-metrics=false, kv-cache-metrics-sample=0.01, kv-events-config,
    kv-events-config.buffer_steps=10000, kv-events-config.enable_kv_cache_events=false, kv-events-config.endpoint,
    kv-events-config.hwm=100000, kv-events-config.max_queue_size=100000, kv-events-config.publisher,
    kv-events-config.replay_endpoint, kv-events-config.topic, kv-offloading-backend=native, kv-offloading-size,
    kv-transfer-config, kv-transfer-config.enable_permute_local_kv=false, kv-transfer-config.engine_id,
    kv-transfer-config.kv_buffer_device, kv-transfer-config.kv_buffer_size=1000000000.0,
    kv-transfer-config.kv_connector, kv-transfer-config.kv_connector_extra_config,
    kv-transfer-config.kv_connector_extra_config.*, kv-transfer-config.kv_ip=127.0.0.1,
    kv-transfer-config.kv_load_failure_policy=fail, kv-transfer-config.kv_parallel_size=1,
    kv-transfer-config.kv_port=14579, kv-transfer-config.kv_rank, kv-transfer-config.kv_role, language-model-only=false,
    limit-mm-per-prompt, limit-mm-per-prompt.*, load-format, log-config-file, log-error-stack, log-level,
    logging-config, logging-config.configure_logging, logging-config.formatter=text, logging-config.log_level,
    logging-config.pylogging_config_file, logprobs-mode=raw_logprobs, long-prefill-token-threshold=0,
    long-prefill-token-threshold-adaptive=false, lora-dtype, lora-split-k-reduction, lora-target-modules,
    mamba-block-size, mamba-cache-mode=none, mamba-cache-philox-rounds, mamba-ssu-algorithm, master-addr=127.0.0.1,
    master-port=29501, max-async-kv-loads-per-step, max-cpu-loras, max-cudagraph-capture-size, max-expert-lora-rank,
    max-log-len, max-logprobs=20, max-long-partial-prefills, max-lora-cls-labels, max-lora-rank=16, max-loras=1,
    max-model-len, max-num-active-seqs, max-num-batched-tokens, max-num-inflight-kv-loads, max-num-partial-prefills,
    max-num-scheduled-tokens, max-num-seqs, max-parallel-loading-workers, max-seq-len-to-capture, max-tokenize-tokens,
    mm-device-do-normalize=true, mm-encoder-fp8-scale-path, mm-encoder-fp8-scale-save-margin=1.5,
    mm-encoder-fp8-scale-save-path, mm-encoder-tp-mode=weights, mm-hasher-algorithm, mm-ipc-gpu-memory-gb=0,
    mm-processor-cache-gb=4, mm-processor-cache-type=lru, mm-processor-device, mm-shm-cache-buffer-name,
    mm-shm-cache-max-object-size-mb=128, mm-tensor-ipc=direct_rpc, mm-tensor-refs-config,
    mm-tensor-refs-config.max_concurrent_reads=32, mm-tensor-refs-config.max_object_bytes,
    mm-tensor-refs-config.max_request_bytes, mm-tensor-refs-config.max_reserved_bytes,
    mm-tensor-refs-config.s3_allowed_uri_prefix, model, model-loader-extra-config, model-loader-extra-config.*,
    nnodes=1, node-rank=0, num-gpu-blocks-override, num-scheduler-steps, num-speculative-tokens, numa-bind=false,
    numa-bind-cpus, numa-bind-nodes, offload-backend, offload-group-size=0, offload-num-in-group=1, offload-params,
    offload-prefetch-step=1, optimization-level, otlp-traces-endpoint, per-request-spec-decode-metrics=none,
    performance-mode=balanced, pipeline-parallel-size=1, port=8000, pp-microbatch-min-tokens=4096,
    prefill-context-parallel-size=1, prefill-schedule-interval=1, prefix-cache-retention-interval=0,
    prefix-caching-hash-algo=sha256, prefix-match-unit, profiler-config, profiler-config.active_iterations=5,
    profiler-config.capture_torch_profiler=false, profiler-config.delay_iterations=0,
    profiler-config.detailed_trace_annotation=false, profiler-config.ignore_frontend=false,
    profiler-config.max_iterations=0, profiler-config.profiler, profiler-config.proton_backend,
    profiler-config.proton_context=shadow, profiler-config.proton_data=tree,
    profiler-config.proton_graph_attribution=false, profiler-config.proton_hook, profiler-config.proton_mode,
    profiler-config.proton_output_format, profiler-config.proton_profiler_dir,
    profiler-config.torch_profiler_activities, profiler-config.torch_profiler_dir,
    profiler-config.torch_profiler_dump_cuda_time_total=true, profiler-config.torch_profiler_record_shapes=false,
    profiler-config.torch_profiler_use_gzip=true, profiler-config.torch_profiler_with_flops=false,
    profiler-config.torch_profiler_with_memory=false, profiler-config.torch_profiler_with_stack=true,
    profiler-config.wait_iterations=0, profiler-config.warmup_iterations=0, pt-load-map-location=cpu,
    ray-workers-use-nsight=false, reasoning-config, reasoning-config.reasoning_parser,
    reasoning-config.reasoning_start_str, reasoning-parser, renderer-num-workers=1, response-role=assistant,
    return-sampling-mask=false, return-tokens-as-token-ids=false, root-path, rope-scaling.*, safetensors-load-strategy,
    safetensors-prefetch-block-size, safetensors-prefetch-num-threads, scheduler-reserve-full-isl=true,
    scheduling-policy, seed=0, served-model-name, show-hidden-metrics-for-version, shuffle-safetensors-files=false,
    shutdown-timeout=0, skip-mm-profiling=false, sleep-mode-backend=cumem, sleep-mode-offload-cudagraph=false,
    sleep-preserve-parameter-names, spec-method, spec-model, spec-tokens, specialize-active-lora=false,
    speculative-config, speculative-config.disable_padded_drafter_batch=false,
    speculative-config.draft_decode_context_parallel_size, speculative-config.draft_enable_eplb=true,
    speculative-config.draft_sample_method=greedy, speculative-config.draft_tensor_parallel_size,
    speculative-config.enforce_eager, speculative-config.fly_entropy_threshold=0.3,
    speculative-config.fly_entropy_top_k=3, speculative-config.fly_window_size, speculative-config.method,
    speculative-config.model, speculative-config.num_speculative_tokens, speculative-config.parallel_drafting,
    speculative-config.prefill_context_kv_only=false, speculative-config.prompt_lookup_max,
    speculative-config.prompt_lookup_min, speculative-config.rejection_sample_method=standard,
    speculative-config.subfolder, speculative-config.suffix_decoding_corpus_tokens,
    speculative-config.suffix_decoding_max_cached_requests=10000,
    speculative-config.suffix_decoding_max_spec_factor=1.0, speculative-config.suffix_decoding_max_tree_depth=24,
    speculative-config.suffix_decoding_min_token_prob=0.1, speculative-config.tensor_parallel_size,
    speculative-config.use_local_argmax_reduction=false, speculative-model, sse-keep-alive-interval=0, ssl-ca-certs,
    ssl-cert-reqs, ssl-certfile, ssl-ciphers, ssl-keyfile, stream-interval=1, structured-outputs-config,
    structured-outputs-config.backend, structured-outputs-config.disable_additional_properties=false,
    structured-outputs-config.disable_any_whitespace=false, structured-outputs-config.enable_in_reasoning=false,
    structured-outputs-config.reasoning_parser, swa-bounded-replay=true, swap-space, tensor-parallel-size=1,
    tokenizer-mode, tool-call-parser, tool-strict-level, trust-remote-code=false, trust-request-chat-template=false,
    trust-request-mm-kwargs=false, ubatch-size=0, uds, use-fp64-gumbel=false, use-tqdm-on-load=true,
    uvicorn-log-level=info, video-pruning-method=evs, watchdog-config, watchdog-config.check_interval,
    watchdog-config.dump_dir, watchdog-config.timeout, watermark=0.0,
    VLLM_ADAPTIVE_VERIFICATION_PROFILE_CONTEXT_LEN=8192, VLLM_ALLOW_CHUNKED_LOCAL_ATTN_WITH_HYBRID_KV_CACHE=1,
    VLLM_ALLOW_INSECURE_SERIALIZATION=0, VLLM_ALLOW_LONG_MAX_MODEL_LEN=0, VLLM_API_KEY, VLLM_ASSETS_CACHE,
    VLLM_ASSETS_CACHE_MODEL_CLEAN=0, VLLM_AUDIO_FETCH_TIMEOUT=10, VLLM_B12X_MOE_FP4_FORCE_A16=0, VLLM_BATCH_INVARIANT=0,
    VLLM_BEAM_ALWAYS_CONSTRAIN_OUTPUT=1, VLLM_BUILD_COMMIT=unknown, VLLM_BUILD_PIPELINE=local, VLLM_BUILD_URL,
    VLLM_CACHE_ROOT, VLLM_CHAT_TEMPLATE_FUEL=500000, VLLM_CHAT_TEMPLATE_RENDER_TIMEOUT=30.0,
    VLLM_COHERE2_ATTN_MOE_DUAL_STREAM_TOKEN_THRESHOLD=256, VLLM_COMPILE_CACHE_SAVE_FORMAT=binary,
    VLLM_COMPILE_ON_ONE_RANK=0, VLLM_COMPUTE_NANS_IN_LOGITS=0, VLLM_CONFIDENTIAL_COMPUTE, VLLM_CONFIGURE_LOGGING=1,
    VLLM_CONFIG_ROOT, VLLM_CONNECTOR_PREFETCH_DEPTH, VLLM_CONNECTOR_PREFETCH_KV_CAP, VLLM_CPU_ATTN_SPLIT_KV=1,
    VLLM_CPU_CI_ENV=0, VLLM_CPU_INT4_W4A8=1, VLLM_CPU_KVCACHE_SPACE=0, VLLM_CPU_NUM_OF_RESERVED_CPU=0,
    VLLM_CPU_OMP_THREADS_BIND, VLLM_CUSTOM_SCOPES_FOR_PROFILING=0, VLLM_DBO_COMM_SMS=20, VLLM_DCP_Q_REPLICATE=0,
    VLLM_DEBUG_DUMP_PATH, VLLM_DEBUG_LOG_API_SERVER_RESPONSE=0, VLLM_DEBUG_MFU_METRICS=0, VLLM_DEBUG_WORKSPACE=0,
    VLLM_DEEPEP_BUFFER_SIZE_MB=1024, VLLM_DEEPEP_HIGH_THROUGHPUT_FORCE_INTRA_NODE=0,
    VLLM_DEEPEP_LOW_LATENCY_USE_MNNVL=0, VLLM_DEEPEP_V2_ALLOW_HYBRID_MODE=1, VLLM_DEEPEP_V2_PREFER_OVERLAP=0,
    VLLM_DISABLE_COMPILE_CACHE=0, VLLM_DISABLE_LOG_LOGO=0, VLLM_DISABLE_PYNCCL=0,
    VLLM_DISABLE_REQUEST_ID_RANDOMIZATION=0, VLLM_DISABLE_SHARED_EXPERTS_STREAM=0, VLLM_DISTRIBUTED_USE_SPLIT_GROUP=0,
    VLLM_DIST_IDENT, VLLM_DOCKER_BUILD_CONTEXT=0, VLLM_DO_NOT_TRACK=0, VLLM_DP_MASTER_IP=127.0.0.1,
    VLLM_DP_MASTER_PORT=0, VLLM_DP_RANK=0, VLLM_DP_RANK_LOCAL=-1, VLLM_DP_SIZE=1, VLLM_EC_SIDE_CHANNEL_HOST=localhost,
    VLLM_EC_SIDE_CHANNEL_PORT=5601, VLLM_ELASTIC_EP_DRAIN_REQUESTS=0, VLLM_ELASTIC_EP_SCALE_UP_LAUNCH=0,
    VLLM_ENABLE_COHERE_API=0, VLLM_ENABLE_CUDAGRAPH_GC=0, VLLM_ENABLE_CUDA_COMPATIBILITY=0,
    VLLM_ENABLE_FLA_PACKED_RECURRENT_DECODE=1, VLLM_ENABLE_HPC_OPS=0, VLLM_ENABLE_INDUCTOR_COORDINATE_DESCENT_TUNING=1,
    VLLM_ENABLE_INDUCTOR_MAX_AUTOTUNE=1, VLLM_ENABLE_PREGRAD_PASSES=1, VLLM_ENABLE_RESPONSES_API_STORE=0,
    VLLM_ENABLE_STARTUP_PLAN=0, VLLM_ENABLE_V1_MULTIPROCESSING=1, VLLM_ENFORCE_STRICT_TOOL_CALLING=1,
    VLLM_ENGINE_ITERATION_TIMEOUT_S=60, VLLM_ENGINE_READY_TIMEOUT_S=600, VLLM_EXECUTE_MODEL_TIMEOUT_SECONDS=300,
    VLLM_FASTSAFETENSORS_QUEUE_SIZE=0, VLLM_FLASHINFER_AUTOTUNE_CACHE_DIR, VLLM_FLASHINFER_WORKSPACE_BUFFER_SIZE,
    VLLM_FORCE_AOT_LOAD=0, VLLM_GC_DEBUG, VLLM_GPU_NIC_PCIE_MAPPING, VLLM_GPU_SYNC_CHECK, VLLM_HOST_IP,
    VLLM_HTTP_MAX_REQUEST_BODY_SIZE, VLLM_HTTP_TIMEOUT_KEEP_ALIVE=5, VLLM_IMAGE_FETCH_TIMEOUT=5, VLLM_IMAGE_TAG,
    VLLM_K3_SHARDED_MARKOV=1, VLLM_KEEP_ALIVE_ON_ENGINE_DEATH=0, VLLM_KV_EVENTS_USE_INT_BLOCK_HASHES=1,
    VLLM_KV_OFFLOAD_MAX_BATCH_DESCRIPTORS=0, VLLM_LOGGING_COLOR, VLLM_LOGGING_CONFIG_PATH, VLLM_LOGGING_LEVEL=INFO,
    VLLM_LOGGING_PREFIX, VLLM_LOGGING_STREAM, VLLM_LOG_BATCHSIZE_INTERVAL=-1, VLLM_LOG_LEVEL,
    VLLM_LOG_MODEL_INSPECTION=0, VLLM_LOG_STATS_INTERVAL=10.0, VLLM_LOOPBACK_IP, VLLM_LORA_ENABLE_DUAL_STREAM=0,
    VLLM_MAIN_CUDA_VERSION=13.0, VLLM_MAX_AUDIO_CLIP_FILESIZE_MB=25, VLLM_MAX_AUDIO_DECODE_BYTES=268435456,
    VLLM_MAX_AUDIO_DECODE_DURATION_S=600, VLLM_MAX_AUDIO_PREPROCESS_WORKERS=1, VLLM_MAX_BAD_WORDS_TOTAL_TOKENS=1024,
    VLLM_MAX_COMPLETION_PROMPTS=1024, VLLM_MAX_EMBED_DECODE_BYTES=2147483648, VLLM_MAX_IMAGE_PIXELS=178956970,
    VLLM_MAX_MEDIA_DOWNLOAD_SIZE_MB=256, VLLM_MAX_MEDIA_PREPROCESSING_BYTES=715827880,
    VLLM_MAX_MEDIA_REQUEST_DECODE_BYTES=715827880, VLLM_MAX_MEDIA_REQUEST_DOWNLOAD_SIZE_MB=256,
    VLLM_MAX_NUM_BAD_WORDS=128, VLLM_MAX_N_SEQUENCES=16384, VLLM_MAX_STOP_STRINGS=4, VLLM_MAX_STOP_TOKEN_IDS=128,
    VLLM_MAX_TOKENIZE_TOKENS, VLLM_MAX_TOKENS_PER_EXPERT_FP4_MOE=163840, VLLM_MEDIA_CACHE,
    VLLM_MEDIA_CACHE_MAX_SIZE_MB=5120, VLLM_MEDIA_CACHE_TTL_HOURS=24, VLLM_MEDIA_FETCH_MAX_RETRIES=3,
    VLLM_MEDIA_LOADING_THREAD_COUNT=8, VLLM_MEDIA_URL_ALLOW_REDIRECTS=1, VLLM_MEMORY_PROFILER_ESTIMATE_CUDAGRAPHS=1,
    VLLM_MM_HASHER_ALGORITHM=blake3, VLLM_MOE_DP_CHUNK_SIZE, VLLM_MOE_LOCALIZE_BACKFILL=0, VLLM_MOE_SKIP_PADDING=1,
    VLLM_MOONCAKE_ABORT_REQUEST_TIMEOUT=480, VLLM_MOONCAKE_BOOTSTRAP_PORT=8998, VLLM_MOONCAKE_CONNECTOR_TIMEOUT=30.0,
    VLLM_MOONCAKE_DISK_STAGING_USABLE_RATIO=0.9, VLLM_MOONCAKE_LOAD_RECV_THREADS=1,
    VLLM_MOONCAKE_STORE_SELECTIVE_LEASE=0, VLLM_MOONCAKE_STORE_SEND_THREADS, VLLM_MOONCAKE_STORE_TIER_LOG=0,
    VLLM_MORIIO_CONNECTOR_READ_MODE, VLLM_MORIIO_TRANSFER_TIMEOUT_S, VLLM_MORI_EP_V2, VLLM_MQ_MAX_CHUNK_BYTES_MB=16,
    VLLM_MSGPACK_ZERO_COPY_THRESHOLD=256, VLLM_MXFP4_EMULATION_DEQUANT_AT_LOAD=0,
    VLLM_MXFP8_EMULATION_DEQUANT_AT_LOAD=1, VLLM_NCCL_INCLUDE_PATH, VLLM_NIC_SELECTION_VARS,
    VLLM_NIXL_ABORT_REQUEST_TIMEOUT, VLLM_NIXL_EP_MAX_NUM_RANKS=32, VLLM_NIXL_SIDE_CHANNEL_HOST=localhost,
    VLLM_NIXL_SIDE_CHANNEL_PORT=5600, VLLM_NO_USAGE_STATS=0, VLLM_NVTX_SCOPES_FOR_PROFILING=0,
    VLLM_OBJECT_STORAGE_SHM_BUFFER_NAME, VLLM_P2P_HANDSHAKE_TIMEOUT_S=30, VLLM_P2P_IDLE_TIMEOUT_S=300,
    VLLM_P2P_MAX_PEERS=128, VLLM_P2P_SIDE_CHANNEL_HOST=localhost, VLLM_P2P_SIDE_CHANNEL_PORT=5710,
    VLLM_P2P_TRANSFER_STALL_TIMEOUT_S=20.0, VLLM_PATTERN_MATCH_DEBUG, VLLM_PORT=0, VLLM_PP_LAYER_PARTITION,
    VLLM_PP_TRANSPORT, VLLM_PREFIX_CACHE_RETENTION_INTERVAL, VLLM_PROCESS_NAME_PREFIX=VLLM, VLLM_RAISE_ON_LOGIT_NANS=0,
    VLLM_RANDOMIZE_DP_DUMMY_INPUTS=0, VLLM_RAY_BUNDLE_INDICES, VLLM_RAY_DP_PACK_STRATEGY=strict,
    VLLM_RAY_DP_PLACEMENT_NODE_IPS, VLLM_RAY_EXTRA_ENV_VARS_TO_COPY, VLLM_RAY_EXTRA_ENV_VAR_PREFIXES_TO_COPY,
    VLLM_RAY_PER_WORKER_GPUS=1.0, VLLM_REGEX_COMPILATION_TIMEOUT_S=5, VLLM_RELOAD_MODE, VLLM_REPLICATE_EMBED=0,
    VLLM_REQUEST_BODY_LOG_LEVEL=DEBUG, VLLM_RESIDUAL_SP_MIN_TOKENS=1024, VLLM_RINGBUFFER_WARNING_INTERVAL=60,
    VLLM_ROCM_FP8_PADDING=1, VLLM_ROCM_MOE_PADDING=1, VLLM_ROCM_SLEEP_MEM_CHUNK_SIZE=256,
    VLLM_ROUTED_DOWN_PROJ_STREAM_TOKEN_THRESHOLD, VLLM_RPC_BASE_PATH, VLLM_RPC_TIMEOUT,
    VLLM_SHARED_EXPERTS_STREAM_TOKEN_THRESHOLD=256, VLLM_SKIP_MODEL_NAME_VALIDATION=0, VLLM_SKIP_P2P_CHECK=0,
    VLLM_SKIP_PRECOMPILED_VERSION_SUFFIX=0, VLLM_SKIP_VERSION_SUFFIX=0, VLLM_SNAPSHOT_TIMEOUT_S=900,
    VLLM_SPARSE_INDEXER_MAX_DECODE_LOGITS_MB=2048, VLLM_SPARSE_INDEXER_MAX_LOGITS_MB=512, VLLM_SSM_CONV_STATE_LAYOUT,
    VLLM_STEP5_SHARD_SP_SHARED_EXPERT=0, VLLM_STRICT_QUANT_SCHEME=0, VLLM_TOOL_JSON_ERROR_AUTOMATIC_RETRY=0,
    VLLM_TOOL_PARSE_REGEX_TIMEOUT_SECONDS=1, VLLM_TORCH_PROFILER_DIR, VLLM_TPU_USING_PATHWAYS=0, VLLM_TRACE_FUNCTION=0,
    VLLM_TUNED_CONFIG_FOLDER, VLLM_USAGE_SOURCE=production, VLLM_USAGE_STATS_SERVER, VLLM_USE_AOT_COMPILE=0,
    VLLM_USE_BREAKABLE_CUDAGRAPH=0, VLLM_USE_BYTECODE_HOOK=1, VLLM_USE_DIRECT_DCP_A2A, VLLM_USE_DIRECT_DCP_KV_GATHER,
    VLLM_USE_DIRECT_DCP_Q_GATHER, VLLM_USE_EXPERIMENTAL_PARSER_CONTEXT=0, VLLM_USE_FASTOKENS=0, VLLM_USE_HW_AGNOSTIC=0,
    VLLM_USE_LAYERNAME=1, VLLM_USE_LOCALITY_DOMAINS=0, VLLM_USE_MEGA_AOT_ARTIFACT=0, VLLM_USE_OINK_OPS=0,
    VLLM_USE_RAY_COMPILED_DAG_CHANNEL_TYPE, VLLM_USE_RAY_COMPILED_DAG_OVERLAP_COMM=0, VLLM_USE_RAY_WRAPPED_PP_COMM=1,
    VLLM_USE_RUST_FRONTEND=0, VLLM_USE_SIMPLE_KV_OFFLOAD=0, VLLM_USE_SPINLOOP_EXT=0, VLLM_USE_STANDALONE_COMPILE=1,
    VLLM_USE_TRTLLM_RAGGED_DEEPSEEK_PREFILL, VLLM_USE_V1, VLLM_USE_V2_MODEL_RUNNER, VLLM_V1_OUTPUT_PROC_CHUNK_SIZE=128,
    VLLM_V1_USE_OUTLINES_CACHE=0, VLLM_V2_WARMUP_MAX_NUM_SEQS, VLLM_VIDEO_FETCH_TIMEOUT=30,
    VLLM_WEIGHT_OFFLOADING_DISABLE_PIN_MEMORY=0, VLLM_WEIGHT_OFFLOADING_DISABLE_UVA=0,
    VLLM_WORKER_MULTIPROC_METHOD=fork, VLLM_WORKER_SHUTDOWN_TIMEOUT_SECONDS=5, VLLM_WSL2_ENABLE_PIN_MEMORY=0,
    VLLM_XGRAMMAR_CACHE_MB=0, VLLM_XLA_CACHE_PATH, VLLM_XLA_CHECK_RECOMPILATION=0, VLLM_XLA_USE_SPMD=0,
    VLLM_XPU_ENABLE_XPU_GRAPH=0, VLLM_XPU_PP_MICROBATCH=1, VLLM_ZENTORCH_WEIGHT_PREPACK=1,
  ]
