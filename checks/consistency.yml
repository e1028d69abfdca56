# Settings that offload the KV cache to the host, as `name=value` in lower case. `*` stands for any text.
offloading:
  - enable-hierarchical-cache=true
  - enable-lmcache=true
  - enable-hisparse=true
  - kv-offloading-size=*
  - kv_cache_config.host_cache_size=*
  - kv-transfer-config.*offload*
  - kv-transfer-config.*lmcache*
  - kv-transfer-config.*mooncakestore*
  # srt-slurm's own key, which becomes `kv-transfer-config`.
  - connector*offload*
  - connector*lmcache*
  - connector*mooncakestore*
