# The names under which each engine takes its speculative settings, best first. Names in capitals are variables.
engines:
  vllm:
    method: [speculative-config.method, speculative-config]
    draft: [speculative-config.model, speculative-model]
    length: [speculative-config.num_speculative_tokens, num-speculative-tokens]
  sglang:
    method: [speculative-algorithm, speculative-algo]
    draft: [speculative-draft-model-path]
    length: [speculative-num-steps, DECODE_MTP_SIZE]
    length-by-method:
      dspark: { setting: speculative-dspark-block-size }
      dflash: { setting: speculative-num-draft-tokens, counts-own-token: true }
  trtllm:
    method: [speculative_config.decoding_type, speculative_config]
    draft: [speculative_config.speculative_model, speculative_config.speculative_model_dir]
    length: [speculative_config.max_draft_len, speculative_config.num_nextn_predict_layers]
  atom:
    method: [method]
    draft: [draft-model]
    length: [num-speculative-tokens, DECODE_MTP_SIZE]
  other:
    method: [speculative-algorithm, with-mtp]
    draft: [speculative-draft-model-path]
    length: [speculative-num-steps, num-mtp]

# Values that switch a setting off.
"off": ["", "0", none, "null", "false", "{}"]

# Names for the model's own head, which is an MTP head unless the model is listed or a draft's name says otherwise.
native-head: [eagle, nextn]
native-head-means: { minimaxm3: eagle3 }
drafts-named-by-method: [eagle3, dspark, dflash]

# The settings that simulate acceptance, the usual one first.
acceptance:
  vllm:
    - setting: speculative-config.synthetic_acceptance_length
      unit: length
      needs: [speculative-config.rejection_sample_method, synthetic]
    - setting: speculative-config.rejection_sample_method
      unit: switch
      needs: [speculative-config.rejection_sample_method, synthetic]
  sglang:
    - { setting: SGLANG_SIMULATE_ACC_LEN, unit: length }
  trtllm:
    - { setting: TLLM_SPEC_DECODE_FORCE_NUM_ACCEPTED_TOKENS, unit: draft-tokens }
  atom:
    - { setting: spec-decode-acceptance-length, unit: length }
    - { setting: spec-decode-acceptance-rate, unit: rate }
  other:
    - { setting: synthetic-acceptance-length, unit: length }
    - { setting: TILERT_SIMULATE_ACC_LEN, unit: length }
