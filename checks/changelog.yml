# The keys of a changelog entry.
required-keys: [config-keys, description]
other-keys: [pr-link, scenario-type, evals-only, all-evals, no-evals, eval-min-prefill-ep, append-only, retired]

# Links that the merge script fills in. `*` stands for any run of characters.
placeholders: [XXX, "https://github.com/*/pull/XXX"]

# What a new entry's description must mention when it changes: by the new value, or by words that match `words`.
# It is read from `fields` of the master config and `settings` of the servers.
must-mention:
  - name: checkpoint
    fields: [model]
    words: 'checkpoint|weights|\b(switch|chang|updat|mov|swap|replac|us)\w* (to )?(the )?(\S+ )?model\b|\bmodel (id|path|repo|name|to|from)\b'
  - name: quantisation
    fields: [precision]
    settings: [quantization, online-quant-config.global_quant_config]
    words: 'quant|precision'
  - name: KV-cache dtype
    settings: [kv-cache-dtype, kv_cache_config.dtype]
    words: '(kv|cache).{0,20}(d?type|precision|quant|fp\d|bf16)|(fp\d|bf16).{0,12}(kv|cache)'
  - name: speculative method
    speculation: true
    words: 'speculat|\bspec\b|draft|mtp|eagle|nextn|dspark|dflash'
