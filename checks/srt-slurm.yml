# The words of an srt-slurm recipe. `*` stands for any text.

# The keys of each block. Check 23 reports any other. A block that is not listed may hold anything.
keys:
  "": [
    schema, name, model, resources, slurm, engine, roles, backend, frontend, dynamo, benchmark, profiling, output,
    health_check, infra, observability, telemetry, environment, container_mounts, extra_mount, srun_options,
    sbatch_directives, enable_config_dump, setup_script, host_setup, services, identity, reporting,
  ]
  model: [path, container, precision, stage_dir]
  resources: [gpu_type, gpus_per_*, spread_workers, het_jobs, "*_nodes", "*_workers"]
  roles: [agg, aggregated, prefill, decode]
  roles.*: [nodes, workers, gpus, srun_options, env, args, extra_args, engine, container, kv_events, sidecar, critical]
  roles.*.engine: &engine [
    type, connector, mooncake_protocol, gpu_type, served_model_name, publish_metrics, publish_events_and_metrics,
    sequential_node_start, numa_memory_bind, numa_cpu_bind, set_visible_devices, failover, dp_launch_mode,
    allow_prefill_decode_colocation*,
  ]
  engine: *engine
  backend: [
    type, connector, served_model_name, publish_metrics, publish_events_and_metrics, sequential_node_start, numa_*,
    dp_launch_mode, allow_prefill_decode_colocation*, kv_events_config, mooncake_kv_store, vllm_config, sglang_config,
    trtllm_config, atom_config, "*_environment", "*_extra_args",
  ]
  frontend: [
    type, enable_multiple_frontends, num_additional_frontends, nginx_*, worker_selection, args, env, container_image,
    numa_bind, ctx_router, gen_router, server_config_extra, placement, orchestrator_placement, dedicated_node,
  ]
  dynamo: [install, source, version, hash, wheel, top_of_tree, request_plane, event_plane, sidecar*]
  dynamo.source: [git, rev, sha, pypi, wheel]
  benchmark: [
    type, command, env, container_image, stream_output, placement, client_*, colocate_with_frontend, isl, osl,
    concurrencies, req_rate, random_range_ratio, num_prompts_mult, num_warmup_mult, custom_tokenizer, tokenizer_mode,
    use_chat_template, reuse_http_connections, aiperf_server_metrics, export_node_metrics,
  ]
  host_setup: [commands, teardown, nodes, timeout_seconds, ignore_failure]
  services: [
    name, type, command, args, env, preamble, container, nodes, placement, start, critical, enabled, readiness, metrics,
    inherit_discovery_env, cpus_per_task, cpu_bind, srun_options, options,
  ]

# The GPUs of a node, where the recipe leaves that to the cluster.
gpus-per-node: { a100: 8, h100: 8, h200: 8, b200: 8, b300: 8, gb200: 4, gb300: 4, mi300x: 8, mi325x: 8, mi355x: 8 }

# A video recipe has no roles. Its server is what follows `--` in the `args` of this service.
video:
  service: video-server
  wrapper: python3 -m infx.bench video serve
  # The words that start each engine.
  servers:
    sglang: [-m evaluator.srt_selected serve, sglang serve]
    vllm_omni: [vllm serve, vllm-omni serve]

# A setup script inherits these from Slurm, srt-slurm or the image. Any other variable that nothing sets is empty.
inherited-variables: [
  SLURM*, SRT*, PMI*, OMPI_*, CUDA*, NV*, NCCL_*, ROC*, HIP_*, HSA_*, TORCH*, PYTORCH_*, PYTHON*, PIP_*, UV_*, HF_*, LD_*,
  VIRTUAL_ENV, CONDA_*, DYN_*, ETCD_*, NATS_*, HOSTNAME, LANG, LC_*, SHELL, TERM, TZ, DEBIAN_*, "*_BUILD_*", "*_HOME",
]
