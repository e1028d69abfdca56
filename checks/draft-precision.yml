# Flags and variables that change the precision of the draft. `*` stands for any run of characters.

# These fail.
banned: [SGLANG_NVFP4_CKPT_FP8_NEXTN_MOE]

# These warn: whether they go below what ships depends on the checkpoint and the image.
doubtful:
  - speculative-draft-*quant*
  - speculative-draft-*dtype
  - speculative-config.*quant*
  - speculative-config.*dtype
  - speculative_config.*quant*
  - speculative_config.*dtype
  - draft-*quant*
  - online-quant-config
  - online-quant-config.global_quant_config
  - online-quant-config.layer_quant_config*
  - "*NEXTN*PTPC*"
  - "*NEXTN*FP8*"
  - "*FP8*NEXTN*"
  - "*NEXTN*QUANT*"
  - "*DRAFT*QUANT*"
  - "*MTP*QUANT*"

# Values that quantise nothing, beside those that switch a setting off.
harmless-values: [auto, unquant, bf16, bfloat16, float16, float32, "no", "off"]

# A draft checkpoint warns if its name matches this, unless it is the served checkpoint.
quantised-name: '(nv|mx|\b|_)(fp[468]|int[48]|w[48]a\d+|awq|gptq)(\b|_)'
