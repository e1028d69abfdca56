# What Check 9 counts as the serving stack, and the level of each way of changing it.
#
# Names are compared in lower case with `_` for `-`, and `*` stands for any text. The first group that matches wins.
# A level is `fail`, `warn` or `note`; a way that a group leaves out is allowed.
#   edit          its files are changed, mounted over or shadowed
#   monkey-patch  its functions are replaced in a running process
#   add           a release is installed with no version and no upgrade, so only if it is missing
#   release       a chosen release is installed
#   replace       the image's copy is removed or forced out
#   upstream      it is built from, or downloaded from, one of `owners` on GitHub
#   fork          it comes from anywhere else
groups:
  - # The harness, the clients and the orchestrator: the server never loads them.
    names: [lm_eval*, lm_evaluation_harness, swebench*, swe_bench*, minisweagent, mini_swe_agent, swerex, swe_rex, aiperf*,
            genai_perf, bench_serving, srtctl, srt_slurm*, inferencex, inferencemax, infx, datasets, modal, evalscope, bfcl*]
    owners: [eleutherai, semianalysisai, ai-dynamo, nvidia, swe-bench, swe-agent, huggingface, modelscope]
  - names: [vllm_router, sglang_router, sgl_router, sgl_model_gateway, atomesh, tokenspeed_smg]
    owners: [vllm-project, sgl-project, rocm]
    levels: {edit: fail, upstream: warn, fork: fail}
  - names: [vllm, sglang, tensorrt_llm, trtllm, atom, tilert, vllm_omni, tokenspeed, tokenspeed_engine, tokenspeed_scheduler]
    levels: {edit: fail, monkey-patch: fail, add: fail, release: fail, replace: fail, upstream: fail, fork: fail}
  - # Kernel libraries produce the numbers, so even their official builds count.
    names: [flashinfer, flashinfer_*, aiter, amd_aiter, aiter_meta, triton, triton_kernels, triton_rocm, pytorch_triton*,
            deep_gemm, deepgemm, sgl_deep_gemm, sgl_kernel, sglang_kernel, flash_attn*, flash_attention, flash_mla,
            flashmla, deep_ep, deepep, mori, amd_mori, nvidia_cutlass_dsl*, cutlass, composable_kernel, flydsl, tilelang,
            b12x, moonep, pplx_kernels, xformers, fla_core, flash_linear_attention, tokenspeed_kernel, tokenspeed_mla]
    levels: {edit: fail, monkey-patch: fail, add: note, release: fail, replace: fail, upstream: fail, fork: fail}
  - # The vendors' math libraries, as wheels and as files.
    names: [nvidia_cublas*, nvidia_cudnn*, libcublas*, libcudnn*, libhipblas*, librocblas*, hipblaslt, rocblas]
    levels: {edit: fail, add: note, release: fail, replace: fail, upstream: fail, fork: fail}
  - # Communication libraries.
    names: [nvidia_nccl*, nvidia_nvshmem*, libnccl*, librccl*, nccl, rccl]
    levels: {edit: warn, add: note, release: warn, replace: warn, upstream: warn, fork: warn}
  - names: [torch, pytorch]
    levels: {edit: fail, release: fail, replace: fail, upstream: fail, fork: fail}
  - names: [transformers, tokenizers]
    owners: [huggingface]
    levels: {edit: fail, release: note, replace: note, upstream: note, fork: fail}
  - names: [dynamo, ai_dynamo*, kvbm]
    owners: [ai-dynamo]
    levels: {edit: fail, monkey-patch: fail, fork: warn}
  - # Moving and storing the KV cache.
    names: [lmcache, mooncake, mooncake_transfer_engine*, nixl, nixl_cu*, rixl]
    levels: {edit: fail, monkey-patch: fail, replace: warn, upstream: warn, fork: warn}

# Folders in which images keep the checkouts that the server runs from.
image-folders: [/sgl-workspace/, /vllm-workspace/, /app/, /opt/, /usr/src/, /usr/local/src/, /src/, /code/]

# Where the e2e launcher mounts the benchmark's own code, which the video server's wrapper imports.
harness-folders: [/infmax-workspace, /video-package]

# Folders of the image's other software.
system-folders: [/usr/, /lib/, /lib64/, /bin/, /sbin/, /etc/]

# The rest are regular expressions.
patterns:
  # Files that a server can load.
  code: '\.(py|pyc|pyi|so|cu|cuh|cpp|cc|h|hpp|hip|co|cubin|rs)$'
  # Inside a package, but never loaded, or rebuilt on demand.
  inert: '\.(log|out|err|pid|lock|bak|orig|rej|md|marker|stamp|done|tmp)$|/jit/build(/|$)|/\.[^/]*$|/(logs?|tests?|\.cache)(/|$)'
  # The engines' own benchmark clients.
  client: 'vllm[/.]benchmarks|sglang[/.]bench_'
  # A command that prints where a module is installed.
  locator: '__file__|__path__|find_spec|import_module|getfile|locate_file|sitepackages|sysconfig|pip3? show|-packages'
  # Python loads these by itself at start-up.
  hook: '(^|/)(site|user)customize\.py$|\.pth$'
  # Installers of known tools, which may be piped into a shell.
  installer: '^https://(astral\.sh/(uv|ruff)/|sh\.rustup\.rs(/|$)|get\.docker\.com(/|$)|bootstrap\.pypa\.io/|install\.python-poetry\.org(/|$)|pixi\.sh/install|micro\.mamba\.pm/|hf\.co/cli/|(deb|rpm)\.nodesource\.com/|bun\.sh/install|claude\.ai/install|packagecloud\.io/install/repositories/github/git-lfs/|raw\.githubusercontent\.com/(nvm-sh/nvm|helm/helm)/)'
  decoder: '\b(base64|base32|basenc|openssl)\b[^|]* (-[a-z]*[dD]\b|--decode)|\bxxd -[a-z]*r|\b(gunzip|zcat|uudecode|rev)\b|\bgzip -[a-z]*d'
  # A package's own scripts that build and install it.
  build-script: '(^|/)(install|build|develop|setup|rebuild)[^/]*$'
  # The modules and functions that start a server.
  entry-point: '^(sglang\.(launch_server|cli\.|srt\.entrypoints\.http_server\.launch_server)|vllm\.entrypoints\.(cli\.(main|serve)|openai\.api_server(\.(run_server|main)|$))|vllm\.scripts|tensorrt_llm\.commands\.serve|atom\.entrypoints\.openai_server|dynamo\.(vllm|sglang|trtllm)(\.main|$))'
  # An entry point, in a package's manifest, of a group that an engine loads at start-up.
  plugin-group: '\b(vllm|sglang|tensorrt_llm|trtllm|atom)\.[a-z_.]*(plugins?|platforms?|processors)\b'
  # Environments that images come with. Creating one again does not make it a separate one.
  image-environment: '^/(usr(/local)?|opt/(venv|conda|dynamo/venv)|venv|root/\.venv)?/?$'
  # The files of a checkpoint, other than the config.json that Check 7 reads.
  checkpoint-file: '(^|/)(generation_config|tokenizer(_config)?|hf_quant_config|quant(ize|ization)_config)\.json$|\.safetensors(\.index\.json)?$|/models--[^/]+/(refs|blobs)/'
  # The results of the benchmark client, the agentic replay and the evals.
  result-file: '\$\{RESULT_FILENAME\}(_([^/]*_)?c(onc)?[0-9$*][^/]*|\*)?\.json$|(^|/)(results_?(\*|concurrency_)[^/]*\.json|profile_export(_aiperf)?\.jsonl?)$'
  # A call that reaches one of these runs the benchmark, and is no call to a patcher.
  starts-benchmark: '^(sbatch|srun|srtctl|docker|trtllm-serve|vllm serve)\b|launch_server|openai_server|benchmark_serving|\blm_eval\b|\baiperf\b'
  # Scripts that take a launch over. Each is read by itself when it changes, not again for each of its callers.
  takes-over: '\.slurm$|(^|/)server[^/]*\.sh$'
  # Files that run in no benchmark. Whatever a launch does call is read wherever it is.
  unused: '(^|/)(deprecated|experimental|collectivex|operatorx|docs|tests?|fixtures|\.claude|\.agents)/|(^|/)(test_[^/]*|conftest)\.py$'

# The variable whose packages srt-slurm's dependency script installs.
package-list: SETUP_PIP_PACKAGES
