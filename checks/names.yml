# The scenarios and engines of a master config. Check 23 reports any other.

scenarios:
  fixed-length: fixed-seq-len
  agentic: agentic-coding
  video: video-generation

# The names of each engine in `framework` and in a recipe's `engine`. Its settings are in settings/.
engines:
  vllm: [vllm]
  sglang: [sglang]
  trtllm: [trtllm, trt]
  atom: [atom]
  tokenspeed: [tokenspeed]
  tilert: [tilert]
  vllm_omni: [vllm-omni]

# The other words of a framework's name, as in `dynamo-sglang`.
wrappers: [dynamo, disagg, llmd, mori, infera]

built-on: { vllm_omni: vllm }

# Engines that only decode, and what they use for the prefill.
prefill-engines: { tilert: vllm }
