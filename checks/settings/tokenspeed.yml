# The TokenSpeed settings that InferenceX uses. docs/settings.md explains the format. The classes are model-labelled.

positional-model: first
switches: [enable-*, disable-*]
aliases:
  model-path: model
  tp: attn-tp-size
  tensor-parallel-size: attn-tp-size
  expert-parallel-size: ep-size
row-sizes:
  tp: [attn-tp-size, data-parallel-size]
  ep: [ep-size]
  pp: [pipeline-parallel-size]
  dp-attn: [data-parallel-size]

speculation:
  method: [speculative-algorithm]
  draft: [speculative-draft-model-path]
  length: [speculative-num-steps]
  pins: [{ setting: synthetic-acceptance-length, unit: length }]

settings:
  overrides-config: [hf-overrides, hf-overrides.*]
  simulates-acceptance: [synthetic-acceptance-length]
  quantizes-draft: [speculative-draft-model-quantization]
  lowers-precision: [dtype, kv-cache-dtype, mamba-ssm-dtype, quantization]
  unclear: [chat-template, load-format, revision, tokenizer]
  picks-kernel: [
    attention-backend, draft-moe-backend, drafter-attention-backend, enable-qsa-prefill-bf16-scratch, moe-backend,
    sampling-backend, speculative-eagle-topk, TOKENSPEED_KERNEL_OVERRIDE_*, TOKENSPEED_*_TOPK_PATH,
  ]
  tuning: [
    attn-tp-size=1, block-size, checkpoint-retention-requests, chunked-prefill-size, cudagraph-capture-sizes,
    data-parallel-size=1, decode-log-interval, dense-tp-size, disable-cudagraph-memory-reserve, disable-kvstore,
    draft-model-path-use-base, enable-expert-parallel, enable-metrics, enable-prefix-caching,
    enable-state-checkpoint-in-forward, enforce-eager, ep-size=1, gpu-memory-utilization, host, kvstore-*,
    max-cudagraph-capture-size, max-model-len, max-num-seqs, max-prefill-tokens, metrics-host, model, moe-tp-size,
    pipeline-parallel-size=1, port, prefill-graph-max-tokens, reasoning-parser, retraction-snapshot-host-gb, seed,
    served-model-name, speculative-algorithm, speculative-draft-model-path, speculative-num-draft-tokens,
    speculative-num-steps, stream-interval, tool-call-parser, trust-remote-code=false, TOKENSPEED_JIT_COMPILE_CHECK,
    TOKENSPEED_*_MAX_LOGITS_MB,
    # The setup script reads these. What it makes of them is judged.
    TOKENSPEED_*_VERSION, TOKENSPEED_*WHEEL_URL,
  ]
