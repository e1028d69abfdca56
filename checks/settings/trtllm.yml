# TRT-LLM, from the lists of arguments and the C++ variables in its repository, and the names that InferenceX has used.
# Its Python variables are incomplete. docs/settings.md explains the format. The classes are model-labelled.

positional-model: anywhere
separator: _
set-flag: set
variables-key: env_overrides
switches: [enable_*, disable_*]
aliases:
  model_path: model
  tp_size: tensor_parallel_size
  pp_size: pipeline_parallel_size
  ep_size: moe_expert_parallel_size
  cp_size: context_parallel_size
  cluster_size: moe_cluster_parallel_size
  hf_revision: revision
  extra_llm_api_options: config
  extra_engine_args: config

speculation:
  method: [speculative_config.decoding_type, speculative_config]
  draft: [speculative_config.speculative_model, speculative_config.speculative_model_dir]
  length: [speculative_config.max_draft_len, speculative_config.num_nextn_predict_layers]
  pins: [{ setting: TLLM_SPEC_DECODE_FORCE_NUM_ACCEPTED_TOKENS, unit: draft-tokens }]

values:
  # The named algorithms are the models' own sparse attention.
  sparse_attention_config.algorithm:
    { dsa: picks-kernel, deepseek_v4: picks-kernel, minimax_m3: picks-kernel, qsa: picks-kernel, "*": drops-context }
  allreduce_strategy: { lowprecision: lowers-precision }
  speculative_config.decoding_type: { user_provided: loads-code, savestate: unclear }
  backend: { pytorch: tuning, "*": unclear }
  custom_tokenizer: { "*.*": loads-code, "*": tuning }

settings:
  overrides-config: [model_kwargs, model_kwargs.*]
  simulates-routing: [ENABLE_PERFECT_ROUTER]
  resizes-model: [
    sparse_attention_config.index_head_dim, sparse_attention_config.index_n_heads, sparse_attention_config.index_topk,
    sparse_attention_config.num_attention_heads, sparse_attention_config.num_key_value_heads,
    sparse_attention_config.sparse_index_dim, sparse_attention_config.sparse_num_index_heads,
    sparse_attention_config.sparse_topk_blocks, TLLM_OVERRIDE_LAYER_NUM,
  ]
  drops-context: [
    kv_cache_compression_config.*, kv_cache_config.max_attention_window, kv_cache_config.sink_token_length,
    sparse_attention_config.compress_ratios, sparse_attention_config.kernel_size, sparse_attention_config.prompt_budget,
    sparse_attention_config.sparse_block_size, sparse_attention_config.sparse_init_blocks,
    sparse_attention_config.sparse_local_blocks, sparse_attention_config.target_sparsity*,
    sparse_attention_config.threshold_scale_factor*, sparse_attention_config.topk, sparse_attention_config.topr,
    sparse_attention_config.window_size,
  ]
  may-skip-work: [sparse_attention_config.sparse_disable_index_value]
  simulates-acceptance: [TLLM_SPEC_DECODE_FORCE_NUM_ACCEPTED_TOKENS]
  relaxes-acceptance: [
    speculative_config.posterior_threshold, speculative_config.use_relaxed_acceptance_for_thinking,
  ]
  skips-phase: [encode_only, mm_encoder_only=false, TRTLLM_DISAGG_BENCHMARK_GEN_ONLY]
  changes-workload: [
    multimodal_config.video_pruning_rate, skip_tokenizer_init=false, video_pruning_rate, TLLM_BENCHMARK_REQ_QUEUES_SIZE,
  ]
  loads-code: [
    checkpoint_loader, custom_module_dirs, kv_connector_config.connector_module,
    kv_connector_config.connector_scheduler_class, kv_connector_config.connector_worker_class, middleware,
    post_processor_hook, ray_worker_extension_cls,
  ]
  lowers-precision: [
    dtype, force_dynamic_quantization=false, kv_cache_config.dtype, kv_cache_config.mamba_ssm_cache_dtype,
    kv_cache_dtype, moe_config.use_low_precision_moe_combine, sparse_attention_config.kt_cache_dtype,
    OVERRIDE_QUANT_ALGO,
  ]
  common-precision: [sparse_attention_config.indexer_k_dtype, sparse_attention_config.indexer_kv_dtype]
  unclear: [
    chat_template, checkpoint_format, custom_tokenizer, decoding_config.*, enable_lora=false,
    enable_mla_skip_correction, enable_visual_gen=false, env_overrides, layer_wise_benchmarks_config.*, lora_config.*,
    media_io_kwargs, mla_skip_correction_threshold, override_engine_args, override_engine_args.*, revision, set,
    sparse_attention_config.index_share_for_mtp_iteration, sparse_attention_config.indexer_rope_interleave,
    sparse_attention_config.seq_len_threshold, sparse_attention_config.sparse_score_type,
    speculative_config.acceptance_rate_threshold, speculative_config.acceptance_rate_window_size,
    speculative_config.advanced_sampling_mode, speculative_config.begin_thinking_phase_token,
    speculative_config.eagle3_layers_to_capture, speculative_config.end_thinking_phase_token,
    speculative_config.markov_head_type, speculative_config.markov_rank, speculative_config.max_concurrency,
    speculative_config.num_eagle_layers, speculative_config.target_layer_ids, speculative_config.write_interval,
    tokenizer, tokenizer_revision, visual_gen_args, TRTLLM_DISABLE_CHUNKED_ATTENTION_IN_GEN_PHASE,
  ]
  picks-kernel: [
    allreduce_strategy, attn_backend=TRTLLM, disable_flashinfer_sampling=false,
    kv_cache_config.fp8_context_mla_kv_len_cap, moe_config.backend, moe_config.disable_finalize_fusion,
    nvfp4_gemm_config.allowed_backends, sparse_attention_config.algorithm,
    sparse_attention_config.enable_heuristic_topk, sparse_attention_config.fuse_qkv_index_projection,
    sparse_attention_config.implementation, sparse_attention_config.use_cute_dsl_paged_mqa_logits,
    sparse_attention_config.use_cute_dsl_topk, sparse_attention_config.use_gvr_emission,
    sparse_attention_config.use_self_sampling_topk, speculative_config.attention_backend,
    speculative_config.dynamic_tree_max_topK, speculative_config.relaxed_topk=1, use_cute_dsl_bf16_bmm,
    use_cute_dsl_bf16_gemm, use_cute_dsl_blockscaling_bmm=false, use_cute_dsl_blockscaling_mm=false,
    FORCE_ALLREDUCE_KERNEL_WORKSPACE_SIZE, FORCE_ALL_REDUCE_DETERMINISTIC, FORCE_ATTENTION_KERNEL_DETERMINISTIC,
    FORCE_MOE_KERNEL_DETERMINISTIC, TLLM_USE_FLASHINFER_GDN_PREFILL, TRTLLM_ENABLE_MMHA_MULTI_BLOCK_DEBUG,
    TRTLLM_ENABLE_PDL=1, TRTLLM_ENABLE_TRTLLMGEN_MOE_ROUTING_RENORM_PDL, TRTLLM_ENABLE_XQA_JIT, TRTLLM_FORCE_XQA,
    TRTLLM_MHC_ENABLE_FUSED_HC, TRTLLM_MMHA_BLOCKS_PER_SEQUENCE, TRTLLM_MMHA_KERNEL_BLOCK_SIZE,
    TRTLLM_MOE_DISABLE_FINALIZE_FUSION, TRTLLM_XQA_BLOCKS_PER_SEQUENCE,
  ]
  tuning: [
    agent_percentage, agent_types, allow_request_chat_template=false, attention_dp_config.*, backend=pytorch,
    batch_wait_max_tokens_ratio=0, batch_wait_timeout_iters=0, batch_wait_timeout_ms=0, cache_transceiver_config.*,
    checkpoint_io_policy, config, context_parallel_size=1, cp_config.*, cuda_graph_config, cuda_graph_config.*,
    disable_mm_encoder=false, disable_overlap_scheduler=false, disagg_cluster_uri, dwdp_config.*,
    enable_attention_dp=false, enable_autotuner=true, enable_chunked_prefill=false, enable_early_first_token_response,
    enable_encoder_decoder_mixed_cuda_graph, enable_energy_metrics=false, enable_in_graph_sampling,
    enable_iter_perf_stats=false, enable_iter_req_stats=false, enable_layerwise_nvtx_marker=false,
    enable_lm_head_tp_in_adp=false, enable_low_latency_host_dispatch, enable_min_latency=false,
    enable_resource_governor, enable_speculative_beam_history_d2h, encoder_cuda_graph_config.*, encoder_max_batch_size,
    encoder_max_num_tokens, fail_fast_on_attention_window_too_large=true, free_gpu_memory_fraction=0.9,
    garbage_collection_gen0_threshold=20000, gather_generation_logits=false, generation_config, gms_config.*,
    gpus_per_node, grpc=false, guided_decoding_backend, host=localhost, input_processor_workers=8,
    iter_stats_max_iterations, kv_cache_config, kv_cache_config.attention_dp_events_gather_period_ms,
    kv_cache_config.avg_seq_len, kv_cache_config.block_reuse_config.*, kv_cache_config.block_reuse_policy,
    kv_cache_config.copy_on_partial_reuse, kv_cache_config.cross_kv_cache_fraction, kv_cache_config.disk_cache_size,
    kv_cache_config.disk_prefetch_num_reqs, kv_cache_config.enable_block_reuse,
    kv_cache_config.enable_kv_pool_rebalance, kv_cache_config.enable_partial_reuse,
    kv_cache_config.enable_swa_scratch_reuse, kv_cache_config.event_buffer_max_size,
    kv_cache_config.free_gpu_memory_fraction, kv_cache_config.host_cache_size, kv_cache_config.iteration_stats_interval,
    kv_cache_config.kv_cache_event_hash_algo, kv_cache_config.kv_events_config.*, kv_cache_config.kv_pool_rebalance_*,
    kv_cache_config.mamba_ssm_philox_rounds, kv_cache_config.mamba_ssm_stochastic_rounding,
    kv_cache_config.mamba_state_config.*, kv_cache_config.max_gpu_total_bytes, kv_cache_config.max_tokens,
    kv_cache_config.max_util_for_resume, kv_cache_config.pool_ratio, kv_cache_config.secondary_offload_min_priority,
    kv_cache_config.tokens_per_block, kv_cache_config.use_kv_cache_manager_v2, kv_cache_config.use_uvm,
    kv_cache_free_gpu_memory_fraction, kv_connector_config.connector, load_format, log_level=info, max_batch_size=2048,
    max_beam_width=1, max_input_len, max_num_tokens=8192, max_seq_len, max_stats_len=1000, media_load_workers=8,
    metadata_server_config_file, model, moe_cluster_parallel_size, moe_config, moe_config.load_balancer,
    moe_config.load_balancer.*, moe_config.max_num_tokens, moe_expert_parallel_size, moe_tensor_parallel_size,
    multimodal_config.encoder_*, mx_config.*, num_postprocess_workers=0, num_serve_frontends, orchestrator_type,
    otlp_traces_endpoint, peft_cache_config.*, perf_metrics_max_requests=0, pipeline_parallel_size=1, port=8000,
    postprocess_tokenizer_dir, pp_partition, prefill_capture_num_tokens, prefill_cuda_graph_backend,
    print_iter_log=false, prometheus_metrics_config.*, ray_placement_config.*, ray_worker_nsight_options.*,
    reasoning_parser, reorder_policy_config.*, request_stats_max_iterations, request_timeout, return_perf_metrics=false,
    sampler_force_async_worker=false, sampler_type, schedule_style, scheduler_config.*, served_model_name, server_role,
    server_start_timeout, sleep_config.*, sparse_attention_config, sparse_attention_config.indexer_max_chunk_size,
    sparse_attention_config.page_size, sparse_attention_config.q_split_threshold,
    sparse_attention_config.skip_indexer_for_short_seqs, speculative_config, speculative_config.allow_advanced_sampling,
    speculative_config.block_size, speculative_config.decoding_type, speculative_config.eagle3_model_arch,
    speculative_config.eagle3_one_model, speculative_config.eagle_choices, speculative_config.enable_global_pool,
    speculative_config.enable_penalty, speculative_config.global_pool_size, speculative_config.greedy_sampling,
    speculative_config.is_keep_all, speculative_config.is_public_pool, speculative_config.is_use_oldest,
    speculative_config.load_format, speculative_config.mask_token_id, speculative_config.max_draft_len,
    speculative_config.max_matching_ngram_size, speculative_config.max_non_leaves_per_layer,
    speculative_config.max_total_draft_tokens, speculative_config.mtp_eagle_one_model,
    speculative_config.num_nextn_predict_layers, speculative_config.relaxed_delta, speculative_config.sa_config.*,
    speculative_config.speculative_model, speculative_config.speculative_model_dir, speculative_config.use_dynamic_tree,
    speculative_config.use_mtp_vanilla, speculative_config.use_rejection_sampling, stream_interval, telemetry=true,
    telemetry_config.*, tensor_parallel_size=1, tokenizer_mode, tool_parser, torch_compile_config,
    torch_compile_config.*, trust_remote_code=false, use_fine_grained_sync, ENABLE_CONFIGURABLE_MOE,
    FORCE_DETERMINISTIC, TLLM_ADP_ROUTER_MATCH_RATE_THRESHOLD, TLLM_AUTOTUNER_*, TLLM_LOG_LEVEL,
    TLLM_MOE_A2A_COMBINE_BLOCK_SIZE=256, TLLM_MOE_A2A_DISPATCH_BLOCK_SIZE=256, TLLM_MOE_A2A_ONE_BLOCK_PER_TOKEN=1,
    TLLM_NUMA_AWARE_WORKER_AFFINITY, TLLM_PROFILE_*, TRTLLM_DISABLE_KV_CACHE_TRANSFER_OVERLAP, TRTLLM_DISAGG_IDLE_CHECK,
    TRTLLM_DISAGG_LAYERWISE, TRTLLM_DSV4_SANITIZE_SLURM_MPI_ENV, TRTLLM_DSV4_USE_MPIRUN,
    TRTLLM_ENABLE_KVCACHE_RECEIVE_PARALLEL, TRTLLM_EPLB_FORCE_GDRCOPY, TRTLLM_EPLB_SHM_NAME,
    TRTLLM_FORCE_ALLTOALL_METHOD, TRTLLM_FORCE_COMM_METHOD, TRTLLM_GEN_ENABLE_TILE_SIZE_KV64, TRTLLM_KVCACHE_*,
    TRTLLM_KV_CACHE_TRANSFER_TIMEOUT_SEC, TRTLLM_MOE_ENABLE_ALLTOALL_WITHOUT_ALLGATHER, TRTLLM_MOONCAKE_INTERFACE,
    TRTLLM_NIXL_*, TRTLLM_PINNED_WEIGHT_STAGING, TRTLLM_PRINT_SKIP_SOFTMAX_STAT, TRTLLM_REQUEST_KV_CACHE_CONCURRENT,
    TRTLLM_SERVER_DISABLE_GC, TRTLLM_SERVE_ENABLE_MSGSPEC, TRTLLM_TORCH_COMPILE_CONTEXT_ONLY,
    TRTLLM_TRY_ZCOPY_FOR_KVCACHE_TRANSFER, TRTLLM_UCX_INTERFACE, TRTLLM_USE_MOONCAKE_KVCACHE, TRTLLM_USE_MPI_KVCACHE,
    TRTLLM_USE_NIXL_KVCACHE, TRTLLM_USE_ROUND_ROBIN_BLOCK_DIST_FOR_CP, TRTLLM_USE_UCX_KVCACHE, TRTLLM_WORKER_DISABLE_GC,
    TRT_LLM_DISABLE_LOAD_WEIGHTS_IN_PARALLEL,
  ]
