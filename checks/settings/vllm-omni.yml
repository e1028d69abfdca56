# What vLLM-Omni has besides the settings of vllm.yml. docs/settings.md explains the format. The classes are model-labelled.

aliases:
  ulysses-degree: usp
  ring-degree: ring

settings:
  # These reuse the work of one denoising step or one request for another.
  may-skip-work: [
    cache-backend=none, cache-config, cache-config.*, num-inference-steps, OMNI_DIFFUSION_PROMPT_EMBED_CACHE=0,
  ]
  unclear: [deploy-config, diffusion-load-format, stage-configs-path]
  picks-kernel: [diffusion-attention-backend, DIFFUSION_ATTENTION_BACKEND]
  tuning: [
    cfg-parallel-size=1, enable-cpu-offload=false, enable-layerwise-offload=false, hsdp-shard-size, init-timeout,
    num-gpus=1, omni=false, ring=1, stage-init-timeout, task-type, text-encoder-tp-size, use-hsdp=false, usp=1,
    vae-parallel-mode, vae-patch-parallel-size=1, vae-use-slicing=false, vae-use-tiling=false,
    VLLM_OMNI_SERVER_STORAGE__PATH,
  ]
