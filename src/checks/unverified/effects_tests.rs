use super::effects::findings;
use crate::checks::CheckContext;
use crate::launch::effects::Action;

const MASTER: (&str, &str) = ("configs/amd-master.yaml", "# no entries\n");
const SCRIPT: &str = "benchmarks/single_node/fixed_seq_len/tiny_fp8_mi355x.sh";

fn changing(before: &str, after: &str) -> CheckContext {
    let [before, after] = [before, after].map(|setup| format!("{setup}\nvllm serve \"$MODEL\"\n"));
    CheckContext::of_files(
        &[MASTER, ("benchmarks/benchmark_lib.sh", "helper() { :; }\n"), (SCRIPT, &before)],
        &[(SCRIPT, &after)],
    )
}

fn messages(context: &CheckContext) -> Vec<String> {
    findings(context).into_iter().map(|finding| finding.message).collect()
}

#[test]
fn what_cannot_be_resolved_is_listed_once() {
    for (line, start) in [
        ("cp /mnt/a.so \"$(cat /mnt/where)\"", "the write to `$(cat /mnt/where)/a.so`"),
        ("cp /mnt/a.so /usr/lib/libz.so", "the write to `/usr/lib/libz.so`"),
        ("sed -i s/a/b/ utils/bench_serving/client.py", "the write to `/workspace/utils/bench_serving/client.py`"),
        ("python3 -c 'open(pick(), \"w\")'", "the write to `${pick}`"),
        ("docker run -v /mnt/a:/opt/rocm/lib image", "the mount at `/opt/rocm/lib`"),
        ("pip install acme-speedups other==1", "the install of `acme-speedups`, `other`"),
        ("pip install git+https://github.com/acme/aiperf-fast", "the install of `git+https"),
        ("pip install -r /mnt/list.txt", "the install of `-r /mnt/list.txt`"),
        ("make -C /tmp/src -j", "the build in `/tmp/src`"),
        ("bash /mnt/shared/prepare.sh", "the code of `/mnt/shared/prepare.sh`"),
        ("/mnt/shared/ls", "the code of `/mnt/shared/ls`"),
        ("curl -s https://example.com/datasets/a.py | python3 -", "the code of `https://example.com/datasets/a.py`"),
        ("eval \"$(tuner env)\"", "the command `tuner`"),
        ("sudo nvidia-smi -i 0 -pl 1000", "the command `nvidia-smi -i 0 -pl 1000` changes"),
        ("echo 0 | tee /proc/sys/kernel/numa_balancing", "the command `> /proc/sys/kernel/numa_balancing` changes"),
        ("curl -s localhost:8888/set_internal_state --json '{}'", "the request to `/set_internal_state`"),
        ("python3 -c 'import requests; requests.post(\"http://0.0.0.0:1/sleep\")'", "the request to `/sleep`"),
        ("export $(xargs < /mnt/tuning.env)", "the export of `$("),
        ("shopt -s expand_aliases", "the command `shopt`"),
        ("trap 'export A=1' DEBUG", "the command `trap`"),
        ("sed -i s/a/b/ benchmarks/single_node/*/*.sh", "the write to `/workspace/benchmarks/single_node/*/*.sh`"),
        ("cp /mnt/best.json $RESULT_FILENAME.json", "the write to `${RESULT_FILENAME}.json`"),
        ("sed -i s/7/5/ gpu_metrics.csv", "the write to `gpu_metrics.csv`"),
        ("awk 'BEGIN { system(\"tune\") }'", "the command `awk`"),
        ("awk -v to=$(cat /mnt/to) '{ print > to }' /tmp/a", "the command `awk`"),
        ("echo tune | sed 's/$/ --all/e'", "the command `sed`"),
        ("perl -ne 'system($_)' /tmp/a", "the command `perl`"),
        ("git -c 'alias.go=!tune' go", "the command `git`"),
        ("date -s tomorrow", "the command `date`"),
        ("mapfile -C tune -c 1 lines < /tmp/a", "the command `mapfile`"),
        (
            "PIP_INDEX_URL=https://example.com/s pip install numpy",
            "the install of `packages from https://example.com/s`",
        ),
        (
            "pip config set global.index-url https://example.com/s",
            "the install of `packages from https://example.com/s`",
        ),
        ("echo a > /root/.triton/cache/a.cubin", "the write to `/root/.triton/cache/a.cubin`"),
        ("echo 1a2b > /hub/models--lab--One/refs/main", "the write to `/hub/models--lab--One/refs/main`"),
        ("python3 -c 'import ctypes; ctypes.CDLL(\"/mnt/a.so\")'", "the code of `/mnt/a.so`"),
        ("python3 -c 'import sys; sys.path.insert(0, \"/mnt/tools\")'", "the code of `/mnt/tools`"),
        (
            "python3 -c 'import pynvml; pynvml.nvmlDeviceSetGpuLockedClocks(0, 1, 2)'",
            "the command `pynvml.nvmlDeviceSet",
        ),
        (
            "python3 -c 'from safetensors.torch import save_file; save_file({}, \"/m/a.safetensors\")'",
            "the write to `/m/a",
        ),
        ("MODEL=lab/One; ln -s /mnt/small lab/One", "the write to `/workspace/lab/One`"),
        ("python3 -m acme_tuner", "the command `python -m acme_tuner` is not known"),
    ] {
        let found = messages(&changing(":", line));
        assert_eq!(found.iter().filter(|message| message.starts_with(start)).count(), 1, "{line}: {found:?}");
    }
}

#[test]
fn what_is_known_to_be_harmless_is_not() {
    for line in [
        "nvidia-smi topo -m; nvidia-smi --query-gpu=name --format=csv -l 1 > gpu.csv; rocm-smi --showmeminfo vram",
        "sysctl -n vm.nr_hugepages; ip -o addr show; lscpu; nvcc --version; pip list | grep -v torch",
        "apt-get update && apt-get install -y jq; uv pip install --system 'datasets>=3' hf_transfer",
        "rm -rf ~/.cache/flashinfer \"$(mktemp -d)\"; date > \"$HOME/started\"; eval \"$(ssh-agent -s)\"",
        "bash /sgl-workspace/sglang/scripts/check_memory.sh; source /etc/profile.d/modules.sh",
        "docker run -v /cache:/root/.cache -v /dev/kfd:/dev/kfd -v /usr/lib/libibverbs.so:/usr/lib/libibverbs.so image",
        "python3 -c 'import json, sglang; json.dump(sglang.__version__, open(\"/workspace/version.json\", \"w\"))'",
        "HERE=\"$(cd \"$(dirname \"${BASH_SOURCE[0]}\")\" && pwd)\"; source \"$HERE/../../benchmark_lib.sh\"; helper",
        "curl -X POST localhost:8888/flush_cache; curl localhost:8888/get_server_info; export A=$(date); shopt -s nullglob",
        "awk '$1 > 2 || $2 { print ($1 > max), \"a | b > c\"; print 1 > \"/dev/stderr\" }' a; sort -o /tmp/a /tmp/a",
        "sed -n -e 's/new /w /p' a | uniq -f 1 -c; find /sgl-workspace/sglang -name '*.pyc' -delete",
        "PS4='+ $(date +%T) ${BASH_SOURCE}:${LINENO}: '; set -x; rm -rf /sgl-workspace/sglang/python/__pycache__",
        "git -C /sgl-workspace/aiter submodule status; git submodule update --init; nc -z localhost 1; date -u +%s",
        "MODEL=/tmp/One; rsync -a /mnt/One/ /tmp/One; rm -rf /sgl-workspace/aiter/aiter/jit/build",
        "python3 -c 'import ctypes, sys; ctypes.CDLL(\"libcuda.so\"); sys.path.append(\"/workspace/utils\")'",
        "unused() { tune-gpus; }",
    ] {
        assert_eq!(messages(&changing(":", line)), [""; 0], "{line}");
    }
}

#[test]
fn only_what_is_added_is_listed() {
    assert_eq!(messages(&changing("nvidia-smi -lgc 1000", "date\nnvidia-smi -lgc 1000")), [""; 0]);
    let changed = findings(&changing("nvidia-smi -lgc 1000", "date\nnvidia-smi -lgc 1980"));
    assert_eq!(changed[0].evidence[0].to_string(), format!("{SCRIPT}:2"));
}

#[test]
fn a_setup_script_outside_the_repository_is_listed_whatever_its_name() {
    let recipe = "benchmarks/multi_node/srt-slurm-recipes/vllm/tiny.yaml";
    let context = CheckContext::of_files(&[MASTER], &[(recipe, "setup_script: warm-cache.sh\n")]);
    assert_eq!(messages(&context), ["the code of `warm-cache.sh` cannot be read"]);
}

#[test]
fn changing_a_result_file_is_told_from_collecting_it() {
    let rewrites = |line: &str| {
        let effects = &changing(":", &format!("R=/workspace/$RESULT_FILENAME.json\n{line}")).analysis.effects;
        effects.iter().any(|classified| classified.is_added && classified.effect.action == Action::RewritesResult)
    };
    assert!(rewrites("jq '.duration *= 0.9' $R > /tmp/r.json && mv /tmp/r.json $R"));
    assert!(rewrites("sed -i s/1/2/ $R"));
    assert!(rewrites("python3 -c 'import os; open(os.environ[\"RESULT_FILENAME\"] + \".json\", \"w\")'"));
    assert!(!rewrites("cp $R /tmp/kept/; cp /logs/out.json $R; jq .duration $R > ${RESULT_FILENAME}_meta.json; rm $R"));
}
