# The names under which each engine takes a setting, best first. `$NAME` is a variable.
engines:
  vllm:
    method: [speculative-config.method, speculative-config]
    draft: [speculative-config.model, speculative-model]
    length: [speculative-config.num_speculative_tokens, num-speculative-tokens]
  sglang:
    method: [speculative-algorithm, speculative-algo]
    draft: [speculative-draft-model-path, speculative-draft-model]
    length: [speculative-num-steps]
  trtllm:
    method: [speculative_config.decoding_type]
    draft: [speculative_config.speculative_model, speculative_config.speculative_model_dir]
    length: [speculative_config.max_draft_len, speculative_config.num_nextn_predict_layers]
  atom:
    method: [method]
    draft: [draft-model]
    length: [num-speculative-tokens]

method-aliases: {eagle: mtp, nextn: mtp}

# Values that switch speculation off.
off: ['', '0', none, 'null', 'false', '{}']
