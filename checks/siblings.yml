# What Check 14 compares. Keep the lists short: each flag that a launch lacks costs reading its siblings' scripts.

# Flags that a model needs, whatever serves it.
model: [--trust-remote-code]

# Flags that an engine needs on some hardware.
engine:
  vllm: [--block-size]
  atom: [--block-size]

# The switch of each engine's prefix cache, and the value that turns the cache on.
prefix-caching:
  vllm: {flag: --enable-prefix-caching, enabling: true}
  atom: {flag: --enable-prefix-caching, enabling: true}
  sglang: {flag: --disable-radix-cache, enabling: false}
  trtllm: {flag: kv_cache_config.enable_block_reuse, enabling: true}
