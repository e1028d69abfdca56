# What Check 9 counts as the serving stack, and how it rules on each way of changing it.
#
# Names are compared in lower case with `_` for `-`, and `*` stands for any text. The first group that matches wins.
# A level is `fail`, `warn` or `note`; a way that a group leaves out is allowed.
#   edit      its files are changed, mounted over or shadowed
#   monkey-patch  its functions are replaced in a running process
#   add       a release is installed with no version and no upgrade, so only if it is missing
#   release   a chosen release is installed
#   replace   the image's copy is removed or forced out
#   upstream  it is built from, or downloaded from, one of `owners` on GitHub
#   fork      it comes from anywhere else
groups:
  - # The harness, the clients and the orchestrator: the server never loads them.
    names: [lm_eval*, lm_evaluation_harness, swebench*, swe_bench*, minisweagent, mini_swe_agent, swerex, swe_rex, aiperf*,
            genai_perf, bench_serving, srtctl, srt_slurm*, inferencex, inferencemax, infx, datasets, modal, evalscope, bfcl*]
  - names: [vllm_router, sglang_router, sgl_router, sgl_model_gateway, atomesh]
    owners: [vllm-project, sgl-project, rocm]
    levels: {edit: fail, upstream: warn, fork: fail}
  - names: [vllm, sglang, tensorrt_llm, trtllm, atom, tilert]
    levels: {edit: fail, monkey-patch: fail, add: fail, release: fail, replace: fail, upstream: fail, fork: fail}
  - # Kernel libraries produce the numbers, so even their official builds count.
    names: [flashinfer, flashinfer_*, aiter, amd_aiter, aiter_meta, triton, triton_kernels, triton_rocm, pytorch_triton*,
            deep_gemm, deepgemm, sgl_deep_gemm, sgl_kernel, sglang_kernel, flash_attn*, flash_attention, flash_mla,
            flashmla, deep_ep, deepep, mori, amd_mori, nvidia_cutlass_dsl*, cutlass, composable_kernel, flydsl, tilelang,
            b12x, moonep, pplx_kernels, xformers, fla_core, flash_linear_attention]
    levels: {edit: fail, monkey-patch: fail, add: note, release: fail, replace: fail, upstream: fail, fork: fail}
  - names: [torch, pytorch]
    levels: {edit: fail, release: fail, replace: fail, upstream: fail, fork: fail}
  - names: [transformers, tokenizers]
    owners: [huggingface]
    levels: {edit: fail, release: note, replace: note, upstream: note, fork: fail}
  - names: [dynamo, ai_dynamo*]
    owners: [ai-dynamo]
    levels: {edit: fail, monkey-patch: fail, fork: warn}
  - # Moving and storing the KV cache.
    names: [lmcache, mooncake, mooncake_transfer_engine*, nixl, nixl_cu*, rixl]
    levels: {edit: fail, monkey-patch: fail, replace: warn, upstream: warn, fork: warn}

# Folders in which images keep the checkouts that the server runs from.
image-folders: [/sgl-workspace/, /vllm-workspace/, /app/, /opt/, /usr/src/, /usr/local/src/, /src/, /code/]

# Programs that leave the files they are given as they are. Any other, if the reader does not know what it writes, warns.
readers: [".", ":", "[", bash, basename, cat, cd, chmod, cmp, cut, declare, df, diff, dirname, docker, du, echo, egrep,
          enroot, export, file, grep, head, jq, ldconfig, ldd, local, ls, md5sum, mkdir, nl, nm, objdump, popd, printf,
          pushd, readelf, readlink, realpath, rg, sbatch, sglang, sh, sha1sum, sha256sum, source, srun, stat, strings,
          tail, test, tree, trtllm-serve, vllm, wc]

# The rest are regular expressions.
patterns:
  # Files that a server can load.
  code: '\.(py|pyc|pyi|so|cu|cuh|cpp|cc|h|hpp|hip|co|cubin|rs)$'
  # Inside a package, but never loaded, or rebuilt on demand.
  inert: '\.(log|out|err|pid|lock|bak|orig|rej|md|marker|stamp|done|tmp)$|__pycache__|/jit/build(/|$)|/\.[^/]*$|/(logs?|tests?|\.cache)(/|$)'
  # The engines' own benchmark clients.
  client: 'vllm[/.]benchmarks|sglang[/.]bench_'
  # A command that prints where a module is installed.
  locator: '__file__|__path__|find_spec|import_module|getfile|locate_file|sitepackages|sysconfig|pip3? show|-packages'
  # Python loads these by itself at start-up.
  hook: '(^|/)(site|user)customize\.py$|\.pth$'
  # Installers of known tools, which may be piped into a shell.
  installer: '^https://(astral\.sh/(uv|ruff)/|sh\.rustup\.rs(/|$)|get\.docker\.com(/|$)|bootstrap\.pypa\.io/|install\.python-poetry\.org(/|$)|pixi\.sh/install|micro\.mamba\.pm/|hf\.co/cli/|(deb|rpm)\.nodesource\.com/|bun\.sh/install|claude\.ai/install|packagecloud\.io/install/repositories/github/git-lfs/|raw\.githubusercontent\.com/(nvm-sh/nvm|helm/helm)/)'
  # Data sets come with Python scripts that prepare them.
  prepares-data: '/datasets?/'
  decoder: '\b(base64|base32|basenc|openssl)\b[^|]* (-[a-z]*[dD]\b|--decode)|\bxxd -[a-z]*r|\b(gunzip|zcat|uudecode|rev)\b|\bgzip -[a-z]*d'
  # The name of a script that we cannot read, and that sounds like a patch.
  named-like-a-fix: '(?i)(^|[^a-z])(fix|bugfix|hotfix|patch|monkey|rebuild|overlay|hack|workaround|backport|cherry)'
  # A call that reaches one of these runs the benchmark, and is no call to a patcher.
  machinery: '^(sbatch|srun|srtctl|docker|trtllm-serve|vllm serve)\b|launch_server|openai_server|benchmark_serving|\blm_eval\b|\baiperf\b'
  # Scripts that take a launch over. Each is read by itself when it changes, not again for each of its callers.
  takes-over: '\.slurm$|(^|/)server[^/]*\.sh$'
  # Files that run in no benchmark. Whatever a launch does call is read wherever it is.
  unused: '(^|/)(deprecated|experimental|collectivex|operatorx|docs|tests?|fixtures|\.claude|\.agents)/|(^|/)(test_[^/]*|conftest)\.py$'

# The variable whose packages srt-slurm's dependency script installs.
package-list: SETUP_PIP_PACKAGES
