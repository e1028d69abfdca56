# Where upstream recipes live, and the words in which they are written. `*` matches any run of characters.

# The first repository of an engine is its current one. `roots` are tried in order; `pages`, `snippets` and
# `not-recipes` are relative to the root. A retired repository does not count in the e2e profile.
repositories:
  - name: vllm-project/recipes
    engine: vllm
    roots: [""]
    pages: [models/*.yaml, models/*.yml, "*/*.md"]
    not-recipes: [.*, src/*, scripts/*, public/*, overrides/*, "*/README.md"]
  - name: sgl-project/sglang
    engine: sglang
    roots: [docs/, docs_new/]
    pages: [cookbook/*/*/*.mdx, cookbook/*/*/*.md]
    snippets: [src/snippets/*.jsx]
    not-recipes: &not-cookbook ["*/base/*", "*/_*", "*-benchmarks.jsx"]
    redirects: docs.json
  - name: sgl-project/sgl-docs
    engine: sglang
    retired: true
    roots: [""]
    pages: [cookbook/*/*/*.mdx, cookbook/*/*/*.md]
    snippets: [src/snippets/*.jsx]
    not-recipes: *not-cookbook
  - name: sgl-project/sgl-cookbook
    engine: sglang
    retired: true
    roots: [""]
    pages: [docs/*/*/*.md, docs/*/*/*.mdx]
    snippets: [src/components/*.js]
    not-recipes: *not-cookbook

# Published pages. What follows `prefix` in the address replaces `{}` in each place, less its extension.
sites:
  - host: recipes.vllm.ai
    prefix: [""]
    places: [{ repository: vllm-project/recipes, path: "models/{}" }]
  - host: docs.vllm.ai
    prefix: [projects/recipes/en/latest/, projects/recipes/en/stable/]
    places: [{ repository: vllm-project/recipes, path: "{}" }]
  - { host: docs.sglang.io, prefix: [cookbook/], places: [&cookbook { repository: sgl-project/sglang, path: "cookbook/{}" }] }
  - { host: lmsysorg.mintlify.app, prefix: [cookbook/], places: [*cookbook] }
  - host: cookbook.sglang.io
    prefix: [docs/, ""]
    places: [*cookbook, { repository: sgl-project/sgl-cookbook, path: "docs/{}" }]

# The keys under which a recipe may file a GPU's overrides, after the GPU's own id.
gpus:
  h100: { generation: hopper, brand: nvidia }
  h200: { generation: hopper, brand: nvidia }
  b200: { generation: blackwell, brand: nvidia }
  b300: { generation: blackwell, brand: nvidia }
  gb200: { generation: blackwell, brand: nvidia }
  gb300: { generation: blackwell, brand: nvidia }
  rtx6000pro: { generation: blackwell, brand: nvidia, also: [rtx_pro_6000, rtx_pro_6000_8x, rtx6000] }
  mi300x: { generation: amd, brand: amd }
  mi325x: { generation: amd, brand: amd }
  mi350x: { generation: amd, brand: amd }
  mi355x: { generation: amd, brand: amd }
  mi455x: { generation: amd, brand: amd }

# The families of GPUs to which vLLM's site limits a variant of each precision, unless it sets `precision_hardware`.
precision-hardware: { nvfp4: [nvidia, blackwell], fp4: [nvidia, blackwell] }

# How prose names hardware besides a GPU's id: regular expressions for whole words, in any case. A brand means
# all its GPUs unless the same text names some of them.
brands:
  nvidia: nvidia
  amd: amd|rocm|instinct|mi3xx|mi300\+
hardware-names:
  - { pattern: 'hopper|sm_?90', brand: nvidia, gpus: [h100, h200] }
  - { pattern: 'blackwell|sm_?10[03]', brand: nvidia, gpus: [b200, b300, gb200, gb300, rtx6000pro] }
  - { pattern: 'rtx[ -]?(pro )?6000|sm_?120', brand: nvidia, gpus: [rtx6000pro] }
  - { pattern: 'gfx942|cdna ?3|mi300', brand: amd, gpus: [mi300x, mi325x] }
  - { pattern: 'gfx950|cdna ?4|mi35x', brand: amd, gpus: [mi350x, mi355x] }
  - { pattern: 'mi325', brand: amd, gpus: [mi325x] }
  - { pattern: 'mi355', brand: amd, gpus: [mi355x] }
  - { pattern: 'a100|a800|h20|h800|l40s?|gb10|dgx (spark|station)|rtx ?[345]0\d0|jetson', brand: nvidia }
  - { pattern: 'radeon|mi250x?|gfx1\d+', brand: amd }
  - { pattern: 'tpu|xeon|xpu|ascend|npu|ppu|gaudi', brand: other }
# Phrases that hold such a name, or a precision, and mean something else.
not-names: (by|from) (nvidia|amd)|(nvidia|amd)(-quantized|['’]s| modelopt| quark)|fp\d+[ -](kv|indexer)
# Inline code that follows these words documents nothing.
warns-against: (do not|don['’]t|never) (add|use|set|pass|enable)

# What a vLLM strategy documents, by the end of its name, and a prefill or decode pool by its `parallelism`.
strategies:
  tep: --enable-expert-parallel
  dep: --enable-expert-parallel --data-parallel-size 8
  tp_pp: --pipeline-parallel-size 2
  tp_dp: --data-parallel-size 2
supports-dcp: --decode-context-parallel-size 8

# What the knobs of an SGLang playground add.
playground-knobs:
  dpAttn: --dp 8 --enable-dp-attention
  cp: --attn-cp-size 8 --enable-prefill-cp
  ep: --ep 8

# Settings that an engine infers. A page may give their values in prose without the flag, and a match then warns.
inferred:
  sglang: [quantization, moe-runner-backend, attention-backend, kv-cache-dtype]

# The words after which a server's flags follow. Suggested commands use the first.
launchers:
  vllm: [vllm serve, vllm.entrypoints.openai.api_server, dynamo.vllm]
  sglang: [sglang serve, sglang.launch_server, dynamo.sglang]

# Tuning settings that a suggested command needs in order to run.
needed-to-run: [
  tensor-parallel-size, speculative-config.num_speculative_tokens, speculative-num-steps, speculative-eagle-topk,
  speculative-num-draft-tokens,
]

# Tuning settings that the note about tuning lists; and those that it leaves out.
noted-variables: [VLLM_*, SGLANG_*]
not-noted: [host, "*port", "*_PORT", served-model-name, tokenizer-path]
