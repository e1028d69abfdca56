# What is known to leave a benchmark as it is. Check 23 lists the commands, installs and writes that are not here.
# These lists are model-labelled. In a name, `*` stands for any text.

# Programs that change neither the files they are given nor the machine.
programs: [
  # The shell's own
  ".", ":", "[", alias, bg, cd, command, declare, dirs, echo, exec, exit, export, "false", fg, getopts, jobs, kill, local,
  popd, printf, pushd, read, readonly, return, test, times, "true", type, typeset, wait,
  # What is left of `exec {name}>file`
  "{*}",
  # Text
  awk, base64, bc, cat, cmp, column, comm, cut, dc, diff, egrep, envsubst, expand, expr, fgrep, fmt, fold, gawk, grep, head,
  hexdump, iconv, join, jq, less, more, nl, numfmt, od, paste, rev, rg, sed, seq, shuf, sort, strings, tac, tail, tr, ts,
  uniq, wc, xxd, "yes", yq, zcat, zgrep,
  # Files
  b2sum, basename, chgrp, chmod, chown, cksum, df, dirname, du, file, find, findmnt, flock, fuser, ldd, ls, lsblk, lsof,
  md5sum, mkdir, mkfifo, mktemp, mountpoint, nm, objdump, pigz, pwd, readelf, readlink, realpath, rmdir, sha1sum, sha256sum,
  sha512sum, stat, sync, touch, tree, unsquashfs, whereis, which, gzip, xz, zip, zstd, bzip2, git-lfs,
  # Processes and time
  date, env, killall, logger, nproc, pgrep, pidof, pkill, printenv, ps, pstree, py-spy, sleep, top, tput, tty, uptime,
  usleep, uuidgen, ssh-agent, ssh-keygen, ssh-keyscan,
  # Reports on the machine
  arch, dig, dmesg, dmidecode, dpkg-query, free, getconf, getent, groups, host, hostname, hwloc-ls, ibdev2netdev, ibstat,
  ibstatus, ibv_devices, ibv_devinfo, id, iostat, ipcs, locale, lsb_release, lscpu, lsmem, lsmod, lspci, lstopo*, modinfo,
  mpstat, nc, netstat, nslookup, numastat, ofed_info, offload-arch, pidstat, ping, rocminfo, rocm_agent_enumerator,
  hipconfig, sar, show_gids, ss, ucx_info, uname, vmstat, who, whoami, apt-cache,
  # Slurm and containers
  enroot, sacct, salloc, sbatch, sbcast, scancel, scontrol, sinfo, squeue, srun, sstat, srtctl,
  # Engines, routers and the services that they use
  vllm, sglang, trtllm-serve, trtllm-bench, vllm-router, sglang-router, smg, atomesh, lmcache, lmcache_server,
  mooncake_master, mooncake_client, mooncake_http_metadata_server, etcd, etcdctl, nats-server, redis-server, redis-cli, envoy,
  epp, pd-sidecar, nginx,
  # Clients
  aiperf, genai-perf, lm_eval, lm-eval, mini-extra, modal,
]

# The uses in which a harmless program does more than read, as a regular expression for its arguments, joined by spaces.
# A group is the file that it writes. A match with no group runs a command, or writes a file that cannot be named.
side-effects:
  awk: &awk '\bprintf?\b(?:"(?:[^"\\]|\\.)*"|[^;}\n">|])*(?:>>? *"([^"]+)"|>>? *[A-Za-z_]\w* *[;}\n]|\| *["A-Za-z_])|\bsystem *\(|\| *getline\b|(?:^| )-f '
  gawk: *awk
  sed: '(?:^|[;\n{ 0-9$]|/[gpiI]*)[wW] +([^ \n]+)|(?:^|[;\n ])[0-9$]*e |/[gpiI]*e[gpiI]*(?:[ ;\n]|$)'
  perl: '\b(?:system|exec|open|unlink|rename|qx)\b *[("''{/]|`'
  sort: &output '(?:^| )(?:-[A-Za-z]*o ?|--output[= ])([^ ]+)'
  shuf: *output
  iconv: *output
  tree: *output
  zstd: *output
  uniq: '^(?:-[^ ]+ )*[^-0-9 ][^ ]* ([^- ][^ ]*)$'
  xxd: '^(?:-[^ ]+ )*[^-0-9 ][^ ]* ([^- ][^ ]*)$'
  unsquashfs: '(?:^| )-d(?:est)? ([^ ]+)'
  find: ' -f(?:print[f0]?|ls) ([^ ]+)'
  gzip: &replaces '^(?:-[^ck ]+ )*([^- ][^ ]*\.(?:py|so))$'
  xz: *replaces
  bzip2: *replaces
  date: '(?:^| )(?:-s|--set)'
  nc: '(?:^| )-[a-z]*[lec]'
  rg: '(?:^| )--pre[ =]'
  py-spy: ' -- '
  tar: '--(?:checkpoint-action|to-command)'
  git: '(?:^| )-c alias\.|^config .*\balias\.'

# Programs that are harmless when their arguments, joined by spaces, match the regular expression.
queries:
  gcc: &version '^(--version|-V|-v|--help)$'
  g++: *version
  nvcc: *version
  hipcc: *version
  cmake: *version
  cargo: *version
  rustc: *version
  ldconfig: '^(-p|-v|--print-cache)?$'
  dpkg: '^(-l|-s|-L|-S|--list|--status|--print-architecture|--compare-versions)( |$)'
  numactl: '^(-H|--hardware|-s|--show)$'
  openssl: '^(rand|version|dgst|sha256)( |$)'
  perl: '^-[a-z]*[np][a-z]* '
  gh: '^(api|auth|run|release (view|list)|pr (view|list|diff))( |$)'

# Programs that change the machine's settings, unless their arguments match the regular expression.
machine:
  nvidia-smi: '^((topo|dmon|pmon) .*|nvlink (-s|--status).*|((-L|-q|-x|-u|--list-gpus|--version|--(query|format|id|loop|display|filename)[^ ]*|-(i|l|lms|d|f)|[^- ][^ ]*)( |$))*)$'
  rocm-smi: '^((--show[^ ]*|--json|--csv|--alldevices|--version|-[adiltufPgcpv]|[^- ][^ ]*)( |$))*$'
  amd-smi: '^(static|metric|monitor|list|version|topology|process|firmware|xgmi|bad-pages|--?[a-z]+|$)( |$)'
  dcgmi: '^(discovery|dmon|topo|stats|health|diag|--version)( |$)'
  sysctl: '^((-[anNeq]+|[a-z][^= ]*)( |$))+$'
  cpupower: '^(frequency-info|idle-info|info|monitor)( |$)'
  tuned-adm: '^(active|list)$'
  ip: '^(-[^ ]+ )*[a-z]+( (show|list|get|ls)( .*)?)?$'
  rdma: '^(-[^ ]+ )*[a-z]+( show( .*)?)?$'
  ifconfig: '^[^ ]*$'
  ethtool: '^((-i|-S|-k|-g|-l) )?[^ ]+$'
  nicctl: '^show( |$)'
  mlnx_qos: '^-i [^ ]+$'
  systemctl: '^(status|is-active|is-enabled|show|list-units)( |$)'
  mount: '^$'
  chrt: &never '^--help$'
  hugeadm: *never
  insmod: *never
  iptables: *never
  mlxconfig: *never
  modprobe: *never
  nvidia-cuda-mps-control: *never
  nvidia-persistenced: *never
  nvidia-settings: *never
  renice: *never
  rmmod: *never
  service: *never
  setpci: *never
  swapoff: *never
  swapon: *never
  tc: *never
  wrmsr: *never
  x86_energy_perf_policy: *never

# The commands of git that leave the files of a checkout as they are.
git-commands: [
  add, am, apply, archive, blame, branch, cat-file, check-ignore, commit, config, describe, diff, diff-*, fetch, for-each-ref,
  fsck, gc, grep, hash-object, help, init, lfs, log, ls-*, merge-base, name-rev, push, reflog, remote, rev-*, shortlog, show,
  show-ref, status, symbolic-ref, tag, update-index, version,
]

# Compilers and build tools.
builders: [bazel, c++, cargo, cc, clang, clang++, cmake, configure, g++, gcc, go, hipcc, make, maturin, meson, ninja, nvcc]

# For `python -m`, beside the packages of engine-patch.yml.
modules: [compileall, ensurepip, http.server, huggingface_hub*, json.tool, platform, py_compile, site, sysconfig, uuid]

# Python and system packages that hold no kernel and no engine plugin. Names are in lower case, with `_` for `-`.
packages: [
  # Data, models and tokenizers
  accelerate, amd_quark, blobfile, datasets, einops, evaluate, fastparquet, fsspec, gguf, hf_transfer, hf_xet, huggingface_hub,
  jinja2, librosa, mistral_common, modelscope, nltk, openai_harmony, opencv_python*, pillow, protobuf, pyarrow, safetensors,
  sentencepiece, soundfile, tiktoken, timm, av, decord, imageio, cupy*,
  # Analysis and plots
  matplotlib, numpy, pandas, plotly, polars, scikit_learn, scipy, seaborn, sympy, tabulate, math_verify, rouge_score,
  sacrebleu, antlr4_python3_runtime, langdetect, immutabledict,
  # HTTP and messages
  aiofiles, aiohttp, anthropic, anyio, boto3, certifi, fastapi, flask, grpcio*, h11, httpcore, httptools, httpx, litellm,
  msgpack, msgspec, openai, orjson, pyzmq, quart, redis, requests, s3fs, starlette, ujson, urllib3, uvicorn, uvloop,
  websockets, etcd3, nats_py,
  # Monitoring
  amdsmi, gpustat, nvidia_ml_py, nvitop, nvtx, opentelemetry_*, prometheus_client, psutil, py_cpuinfo, py_spy, pynvml,
  tensorboard, wandb,
  # Small libraries and tools
  cachetools, click, cloudpickle, colorama, cryptography, distro, filelock, fire, jsonlines, jsonschema, loguru, more_itertools,
  packaging, pydantic, pydantic_*, pytest, python_dotenv, pyyaml, regex, rich, ruamel.yaml, setproctitle, six,
  sortedcontainers, tenacity, termcolor, toml, tomli, tqdm, typer, typing_extensions, xxhash, yq,
  build, cmake, cython, meson, ninja, pip, pybind11, setuptools, setuptools_*, uv, virtualenv, wheel,
  # System packages
  autoconf, automake, bc, build_essential, ca_certificates, coreutils, curl, dnsutils, ethtool, ffmpeg, gawk, gcc, g++, gettext*,
  git, git_lfs, gnupg, htop, hwloc, ibverbs_*, infiniband_diags, iproute2, iputils_*, jq, kmod, less, libibverbs*, libibumad*,
  librdmacm*, libnuma*, libnl*, libssl*, libgl1*, libglib*, libcurl*, libjsoncpp*, libgflags*, libgoogle_glog*, libtool,
  liburing*, lsof, make, moreutils, nano, net_tools, netcat*, ninja_build, numactl, openssh_client, patch, pciutils, perftest,
  pigz, pkg_config, procps, psmisc, python, python3, python3_dev, python3_pip, python3_venv, python3_yaml, python3.*, rdma_core,
  rsync, sysstat, tar, tmux, tree, unzip, util_linux, vim, wget, xz_utils, zip, zstd,
]

# srt-slurm's own setup scripts that only add missing dependencies.
setup-scripts: [vllm-container-deps.sh]

# Python functions that do more than read, as regular expressions for their dotted names.
python-calls:
  machine: '\.(nvml(Device|Unit)(Set|Reset)|amdsmi_(set|reset)_)\w*$'
  save: '\.(save|save_file|save_model)$'
  load: '^(ctypes\.(CDLL|PyDLL|cdll\.LoadLibrary)|sys\.path\.(insert|append)|site\.addsitedir)$'
  request: '\.(post|put|patch|Request)$'

# The rest are regular expressions.
patterns:
  # Variables that the runner, the workflow or Slurm sets to a folder of data. What is written to GITHUB_ENV or
  # GITHUB_PATH reaches the steps that compute the result.
  data-root: '^(~|\$\{(HOME|TMPDIR|PWD|OLDPWD|RUNNER_TEMP|GITHUB_(WORKSPACE|OUTPUT|STEP_SUMMARY|ACTION_PATH)|(EVAL_)?RESULT_DIR|HF_HOME|HF_HUB_CACHE|XDG_[A-Z_]+|SLURM_SUBMIT_DIR|INFMAX_CONTAINER_WORKSPACE|BENCHMARK_LOGS_DIR)\})'
  # Files that no server loads, wherever they are.
  output: '\.(txt|gz|tgz|zst|png|svg|html|prom|jsonl|tsv|sqsh|nsys-rep)$'
  # In a system folder, but drivers, tools and settings that the engine does not depend on for its speed.
  system-file: '/lib(ibverbs|rdmacm|mlx5|ionic|bnxt_re|efa|nl-)[^/]*$|/libibverbs|^/etc/(apt/|hosts$|resolv\.conf$|localtime$|ssl/|ssh/|llmd-|epp/|envoy/)|/bin/(docker|etcd|etcdctl|nats-server|uv|uvx|jq|yq|envoy|epp|pd-sidecar)$'
  # Where engines keep the kernels that they have compiled, and load them from.
  kernel-cache: '/\.cache/(flashinfer|vllm|sglang|deep_gemm|torch_extensions)(/|$)|/\.(triton|deep_gemm|aiter|tilelang)(/|$)|/jit/build(/|$)'
  # Scripts that only set up the shell.
  profile: '^/etc/(profile|os-release|bash\.bashrc|shinit)|/etc/profile\.d/[^/]+$|/\.(bashrc|profile|bash_profile)$|/\.(cargo|local/bin)/env$|/bin/activate$'
  # Commands whose output only sets up the shell.
  shell-setup: '^(ssh-agent|dircolors|(conda|mamba|micromamba) shell)\b'
  # Folders in which installers put tools.
  tool-folder: '/\.(local|cargo)/bin$'
  # Package indexes.
  index: '^https://(pypi\.org|files\.pythonhosted\.org|download\.pytorch\.org|pypi\.nvidia\.com|pypi\.amd\.com|repo\.radeon\.com|flashinfer\.ai|wheels\.vllm\.ai|docs\.sglang\.(ai|io)|github\.com/LMCache/LMCache/releases)(/|$)'
  # Addresses that may be a server of the launch, and the routes that leave its settings as they are.
  own-server: '^(https?://)?(localhost|127\.0\.0\.1|0\.0\.0\.0|\$[{(].*)[:/]'
  endpoint: '/(flush_cache|reset_(prefix|mm)_cache|clear_hicache_storage_backend|(start|stop)_profile|generate|(de)?tokenize|v1/(chat/)?completions|health(_generate)?|(add_)?workers?)/?(\?.*)?$'
  # Folders in which a job's own results arrive.
  results-folder: '^/(workspace|tmp|[a-z_]*logs|results?|outputs?)(/|$)'
  # Files beside the result whose figures are published too.
  measurements: '(^|/)gpu_metrics[^/]*\.csv$'
  # The recipe that a launcher submits, and the `sed` scripts that only change how it is scheduled.
  recipe: '^(\$\{)+(EVAL_)?CONFIG_FILE\}'
  scheduling-edit: '^s/\^? *(name|max_attempts|interval_seconds|time_limit|partition|account):[^/;\n]*/ *(name|max_attempts|interval_seconds|time_limit|partition|account):[^/;\n\\]*/g?$|^/\^name:\.\*/a sbatch_directives:(\\n +(exclude|nodelist|partition|account|time): [^\\\n]*)+$'
