# Words in a draft checkpoint's name that give it a curve of its own.
draft-families: [gqa]

# Switches under which the e2e launcher simulates no acceptance.
keeps-real-acceptance: [speculative-config.enable_adaptive_verification]

# Settings that choose the thinking mode, as `name=value` in lower case. `*` stands for any run of characters.
thinking-switches:
  - "*thinking_mode=*"
  - "*thinking-mode=*"
  - "*thinking=*"
  - "*extra_inputs=*thinking*"
  - "*extra-inputs=*thinking*"

# Their values that turn it off.
thinking-off: ["0", "false", "off", disabled, thinking_off, "*thinking:false*", "*thinking_mode:disabled*"]

# The traits by which `identities.yaml` selects a curve, besides `method` and `draft_family`. The first rule whose
# conditions hold gives the value: `value`, or else that of `setting`.
traits:
  draft_sample:
    - { engines: [atom], method: dspark, value: probabilistic } # ATOM has no flag for it.
    - { if-on: enable-speculative-sampling, value: probabilistic }
    - { setting: speculative-config.draft_sample_method }
    - { value: greedy }
  verify:
    - { engines: [atom, other], value: unknown }
    - { if-on: speculative_config.use_relaxed_acceptance_for_thinking, value: relaxed }
    - { if-on: speculative-use-block-verification, value: block }
    - { setting: speculative-config.rejection_sample_method, is: [block, synthetic], value: block }
    - { value: standard }
  draft_kv_cache_dtype:
    - { setting: speculative-config.kv_cache_dtype }
    - { setting: speculative-draft-kv-cache-dtype }

# Values that `identities.yaml` spells in another way.
same-traits: { fp8_e4m3: fp8, bfloat16: bf16 }
