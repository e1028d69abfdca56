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
  - kvstore-size=*
  - enable-unified-cache-external-linker=true
  - extra-kv-connectors=*offload*
  # srt-slurm's own key, which becomes `kv-transfer-config`.
  - connector*offload*
  - connector*lmcache*
  - connector*mooncakestore*

# The keys of a recipe that choose which Dynamo is installed. The first that is given decides.
revisions: [
  dynamo.top_of_tree, dynamo.source.sha, dynamo.source.rev, dynamo.source.wheel, dynamo.source.pypi, dynamo.source.git,
  dynamo.hash, dynamo.wheel, dynamo.version,
]
# A commit or a release, as a regular expression.
pinned: '^([0-9a-f]{7,40}|(refs/tags/)?v?\d+(\.\d+)+([.+-]?(dev|rc|post|a|b|alpha|beta)[.]?\d+)*(\+[\w.]+)?)$'
