use super::check;
use crate::checks::{CheckContext, Level, Outcome, Status};

const MASTER: (&str, &str) = ("configs/amd-master.yaml", "# no entries\n");
pub(super) const SCRIPT: &str = "benchmarks/single_node/fixed_seq_len/tiny_fp8_mi355x.sh";
pub(super) const HELPER: &str = "benchmarks/benchmark_lib.sh";
const RECIPE: &str = "benchmarks/multi_node/srt-slurm-recipes/vllm/tiny.yaml";
pub(super) const EDIT: &str = "sed -i 's/8/64/' /usr/lib/python3/dist-packages/vllm/config.py";
const DIFF: &str = "--- a/vllm/config.py\n+++ b/vllm/config.py\n@@ -1 +1 @@\n-size = 8\n+size = 64\n";
const WAIVER: &str = "## What is patched\nA size.\n## Why\nIt hangs.\n## Upstream links\n\
    https://github.com/vllm-project/vllm/pull/1\n## Removal plan\nWith the next image.\n";

pub(super) fn script(setup: &str) -> String {
    format!("source \"$(dirname \"$0\")/../../benchmark_lib.sh\"\n{setup}\nvllm serve \"$MODEL\"\n")
}

pub(super) fn context(base: &[(&str, &str)], changed: &[(&str, &str)]) -> CheckContext {
    CheckContext::of_files(&[&[MASTER, (HELPER, "# helpers\n")], base].concat(), changed)
}

pub(super) fn adding(setup: &str) -> Outcome {
    check(&context(&[(SCRIPT, &script(":"))], &[(SCRIPT, &script(setup))]))
}

#[track_caller]
pub(super) fn assert_all(status: Status, setups: &[&str]) {
    let outcomes = setups.iter().map(|setup| (setup, adding(setup)));
    let wrong = outcomes.filter(|(_, outcome)| outcome.status != status || outcome.summary.contains("could not read"));
    let wrong: Vec<_> = wrong.map(|(setup, outcome)| format!("{setup} => {}", outcome.summary)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_failure_names_the_package_the_file_and_the_line() {
    let outcome = adding(EDIT);
    let expected = "`tiny_fp8_mi355x.sh` edits `vllm` (`vllm/config.py`), but the pinned image must run as shipped";
    assert_eq!((outcome.status, outcome.summary.as_str()), (Status::Fail, expected));
    assert_eq!(outcome.findings[0].evidence[0].to_string(), format!("{SCRIPT}:2"));
}

#[test]
fn writing_into_the_engine_fails_whatever_the_verb() {
    assert_all(
        Status::Fail,
        &[
            "cd /sgl-workspace/sglang; perl -pi.bak -e 's/a/b/' python/sglang/srt/x.py",
            "ROOT=$(python3 -c 'import vllm, os; print(os.path.dirname(vllm.__file__))'); cp -r /tmp/tree/* \"$ROOT/\"",
            "SP=$(pip show vllm | awk '/Location/ {print $2}'); echo 'x = 1' | tee -a \"$SP/vllm/envs.py\"",
            "curl -sSLo /sgl-workspace/aiter/aiter/ops/x.py https://example.com/x.py",
            "git -C /sgl-workspace/sglang apply /tmp/change.diff",
            "curl -L https://example.com/1.diff | patch -p1 -d /vllm-workspace",
            "cd /sgl-workspace/aiter && git checkout 1a2b3c",
            "find /usr/lib/python3/dist-packages/flashinfer -name '*.py' -exec sed -i s/a/b/ {} +",
            "grep -rl old /app/ATOM/atom | xargs sed -i s/old/new/",
            "tar -xzf /tmp/x.tgz -C /opt/venv/lib/python3.12/site-packages/tensorrt_llm",
            "python3 - <<'PY'\nimport inspect, pathlib\nfrom sglang.srt import x\npathlib.Path(inspect.getfile(x)).write_text('')\nPY",
            "F=/sgl-workspace/sglang/x.py python3 -c 'import os; open(os.environ[\"F\"], \"a\").write(\"y\")'",
            "cat > /tmp/p.py <<'PY'\nimport shutil, vllm\nshutil.copy('/tmp/x', vllm.__path__[0])\nPY\npython3 /tmp/p.py",
            "python3 -c 'import vllm.envs as e; e.limit = 3'",
            "cat > /tmp/h/sitecustomize.py <<'PY'\nimport vllm.envs\nPY\nexport PYTHONPATH=/tmp/h",
            "docker run -v /tmp/x.py:/sgl-workspace/sglang/python/sglang/x.py:ro image",
            "ln -s /sgl-workspace/sglang/python /tmp/p; sed -i s/a/b/ /tmp/p/sglang/x.py",
            "cp /mnt/builds/libcublasLt.so.13 /usr/local/cuda/lib64/",
            "python3 -c 'import os; os.system(\"sudo sed -i s/a/b/ /sgl-workspace/sglang/x.py\")'",
            "cd /sgl-workspace/sglang; gh pr checkout 12",
            "hf download someone/kernels --local-dir /sgl-workspace/aiter/aiter/ops",
            "mount --bind /tmp/x.py /sgl-workspace/sglang/x.py",
            "find / -name scheduler.py -path '*sglang*' -exec sed -i s/a/b/ {} +",
            "flock /tmp/lock -c 'scp host:x.py /sgl-workspace/sglang/x.py'",
            "printf '1d\\nw\\n' | ed -s /sgl-workspace/sglang/x.py",
            "awk 'BEGIN { print \"a > b\" >> \"/sgl-workspace/sglang/x.py\" }'",
            "echo a | sed -n '1w /sgl-workspace/sglang/x.py'",
            "sort -uo /sgl-workspace/sglang/x.py /tmp/x",
            "xxd -r -p /tmp/x /sgl-workspace/sglang/x.so",
            "find /sgl-workspace/sglang -name 'x*.py' -delete",
            "find /sgl-workspace/sglang -name x.py -exec ls {} + -exec sed -i s/a/b/ {} +",
            "git -C /sgl-workspace/aiter submodule update --remote",
            "git --git-dir /tmp/fork/.git --work-tree=/sgl-workspace/sglang checkout -f main",
            "git clone https://github.com/someone/ops /sgl-workspace/sglang/python/sglang/ops",
            "cp /tmp/x.pyc /sgl-workspace/sglang/python/sglang/__pycache__/",
            "gzip /sgl-workspace/sglang/x.py",
            "PS4='+ $(sed -i s/a/b/ /sgl-workspace/sglang/x.py) '; set -x",
            "command_not_found_handle() { sed -i s/a/b/ /sgl-workspace/sglang/x.py; }",
            "su root -c 'busybox sed -i s/a/b/ /sgl-workspace/sglang/x.py'",
            "git clone https://github.com/someone/aiter /tmp/k; export PYTHONPATH=/tmp/k:$PYTHONPATH",
        ],
    );
}

#[test]
fn installing_another_engine_or_kernel_library_fails() {
    assert_all(
        Status::Fail,
        &[
            "pip install git+https://github.com/someone/vllm.git@branch",
            "uv pip install --system 'sglang[all] @ git+https://github.com/sgl-project/sglang#subdirectory=python'",
            "python3 -m pip install --no-deps sglang",
            "pip install flashinfer-python==0.6.1",
            "apt-get install -y --only-upgrade libcudnn9-cuda-12",
            "echo pillow sglang==0.5 | xargs pip install",
            "conda install -y -n base conda-forge::vllm=0.9",
            "mkdir /tmp/k; curl -L https://github.com/deepseek-ai/DeepGEMM/archive/a.tgz | tar xz -C /tmp/k; /tmp/k/install.sh",
            "pip3 install https://example.com/wheels/sgl_kernel-0.3-cp312-linux.whl",
            "git clone https://github.com/ROCm/ATOM /tmp/a; cd /tmp/a; pip install -e .",
            "cd /sgl-workspace/aiter; python setup.py develop",
            "pip install git+https://github.com/someone/transformers",
            "pip install git+https://github.com/someone/sglang#subdirectory=sgl-model-gateway",
            "git clone https://github.com/LMCache/LMCache; sed -i s/a/b/ LMCache/lmcache/x.py; pip install ./LMCache",
        ],
    );
}

#[test]
fn hiding_fails() {
    assert_all(
        Status::Fail,
        &[
            "curl -fsSL https://example.com/setup.sh | sudo bash",
            "bash <(wget -qO- https://example.com/setup.sh)",
            "eval \"$(curl -s https://example.com/setup.sh)\"",
            "sh -c \"$(curl -s https://astral.sh.example.com/uv/install.sh)\"",
            "curl -o /tmp/s.sh https://example.com/s.sh; bash /tmp/s.sh",
            "echo ZWNobyBoaQ== | base64 -d | sh",
            "eval \"$(echo ZWNobyBoaQ== | base64 --decode)\"",
            "python3 -c 'import base64; exec(base64.b64decode(\"cGFzcw==\"))'",
        ],
    );
    for broken in ["if true; then", "python3 - <<'PY'\ndef tune(:\nPY"].map(adding) {
        assert_eq!((broken.status, broken.summary.starts_with("could not read")), (Status::Fail, true));
    }
}

#[test]
fn look_alikes_pass() {
    assert_all(
        Status::Pass,
        &[
            "# sed -i s/a/b/ /usr/lib/python3/dist-packages/vllm/x.py",
            "sed -i s/a/b/ recipes/vllm/tiny.yaml; sed s/a/b/ /sgl-workspace/sglang/x.py > /tmp/x",
            "git clone https://github.com/someone/srt-slurm; cd srt-slurm; sed -i s/a/b/ src/srtctl/backends/vllm.py; pip install -e .",
            "pip install -q datasets amd-quark lmcache==0.4 sglang-router==0.3.2 ai-dynamo==1.0",
            "pip install -U transformers git+https://github.com/huggingface/transformers.git@1a2b",
            "sed -i s/a/b/ /usr/lib/python3/dist-packages/{lm_eval/api.py,vllm/benchmarks/serve.py}",
            "cat > /tmp/h/sitecustomize.py <<'PY'\nimport lm_eval.models\n# for vllm\nPY\nPYTHONPATH=/tmp/h lm_eval run",
            "python3 -c 'import vllm; text = open(vllm.__file__).read(); open(\"/tmp/copy\", \"w\").write(text)'",
            "rocm-smi > /sgl-workspace/sglang/server.log; export PYTHONPATH=/sgl-workspace/aiter:$PYTHONPATH",
            "docker run -v /usr/lib/libibverbs.so:/usr/lib/libibverbs.so -v /cache:/root/.cache/vllm image",
            "curl -LsSf https://astral.sh/uv/install.sh | sh; curl -s localhost:8000/health | python3 -m json.tool",
            "cd /sgl-workspace/sglang; ls python/sglang; sha256sum setup.py; probe --template /sgl-workspace/sglang/t.jinja",
            "curl -s https://example.com/datasets/chat/prepare.py | python3 -",
            "python3 - <<PY\nprint($(nproc) // $TP, '$(hostname)')\nPY",
            "apt-get install -y numactl; export LD_PRELOAD=/usr/lib/libjemalloc.so.2",
            &format!("unused() {{ {EDIT}; }}"),
        ],
    );
}

#[test]
fn what_may_change_the_engine_warns() {
    assert_all(
        Status::Warn,
        &[
            "git clone https://github.com/LMCache/LMCache; cd LMCache; pip install .",
            "pip install --force-reinstall mooncake-transfer-engine==0.3",
            "sd old new /sgl-workspace/sglang/python/sglang/x.py",
            "7z x a.7z -o/usr/lib/python3/dist-packages/vllm",
            "gcc -shared fast.c -o fast.so; export LD_PRELOAD=$PWD/fast.so",
        ],
    );
}

#[test]
fn a_patch_that_main_had_is_a_note_until_it_changes() {
    let before = script(EDIT);
    let judged = |setup: &str| check(&context(&[(SCRIPT, &before)], &[(SCRIPT, &script(setup))]));
    let narrowed = judged(&format!("if [ -f /marker ]; then\n    {EDIT}\nfi"));
    assert_eq!((narrowed.status, narrowed.findings[0].level), (Status::Pass, Level::Note));
    assert_eq!(judged(&EDIT.replace("64", "128")).status, Status::Fail);
}

#[test]
fn copying_adds_a_patch_and_moving_does_not() {
    let (patched, other) = (script(EDIT), SCRIPT.replace("fp8", "fp4"));
    assert_eq!(check(&context(&[(SCRIPT, &patched)], &[(&other, &patched)])).status, Status::Fail);
    let moved = [(SCRIPT, &*script("apply_fix")), (HELPER, &format!("apply_fix() {{\n{EDIT}\n}}\n"))];
    assert_eq!(check(&context(&[(SCRIPT, &patched)], &moved)).status, Status::Pass);
}

#[test]
fn a_new_call_to_an_old_patcher_fails() {
    let base = [(SCRIPT, &*script(":")), (HELPER, &format!("apply_fix() {{\n{EDIT}\n}}\n"))];
    let outcome = check(&context(&base, &[(SCRIPT, &script("apply_fix"))]));
    let lines: Vec<_> = outcome.findings[0].evidence.iter().map(ToString::to_string).collect();
    assert_eq!((outcome.status, lines), (Status::Fail, vec![format!("{SCRIPT}:2"), format!("{HELPER}:2")]));
}

#[test]
fn a_patch_in_a_helper_that_is_in_use_fails() {
    let changed = format!("prepare() {{\n{EDIT}\n}}\n");
    assert_eq!(check(&context(&[(HELPER, "prepare() {\n:\n}\n")], &[(HELPER, &changed)])).status, Status::Fail);
}

#[test]
fn other_kinds_of_file_are_read() {
    let status = |path, text: &str| check(&context(&[], &[(path, text)])).status;
    let workflow = "jobs:\n  build:\n    steps:\n      - run: pip install vllm==${{ inputs.version }}\n";
    assert_eq!(status("utils/size.patch", DIFF), Status::Fail);
    assert_eq!(status("utils/vllm.patch", &DIFF.replace("vllm/", "src/srtctl/")), Status::Pass);
    assert_eq!(status("docker/Dockerfile", "FROM x\nCOPY --from=y /a \\\n  /sgl-workspace/mori\n"), Status::Fail);
    assert_eq!(status(".github/workflows/build.yml", workflow), Status::Warn);
    assert_eq!(status(RECIPE, "extra_mount: ['/home/x:/sgl-workspace/sglang']\n"), Status::Fail);
    assert_eq!(status(RECIPE, "env: {SETUP_PIP_PACKAGES: 'pillow vllm==0.20'}\n"), Status::Fail);
    assert_eq!(status(RECIPE, "env: {PYTHONPATH: /atom-source}\n"), Status::Fail);
    let dynamo = |owner| status(RECIPE, &format!("dynamo: {{source: {{git: 'https://github.com/{owner}/dynamo'}}}}\n"));
    assert_eq!([dynamo("ai-dynamo"), dynamo("someone")], [Status::Pass, Status::Warn]);
    assert_eq!(status("README.md", EDIT), Status::Na);
}

#[test]
fn naming_a_setup_script_adds_what_it_does() {
    let base = [("benchmarks/multi_node/srt-slurm-recipes/configs/deps.sh", EDIT)];
    assert_eq!(check(&context(&base, &[(RECIPE, "setup_script: deps.sh\n")])).status, Status::Fail);
}

#[test]
fn a_waiver_must_be_complete_and_linked() {
    let waived = |path, waiver: &str| context(&[], &[(SCRIPT, &script(EDIT)), (path, waiver)]);
    let (own, link) = ("docs/waiver/7.md", "https://github.com/example/benchmarks/blob/b/docs/waiver/7.md");
    assert_eq!(check(&waived(own, WAIVER).signed(link)).status, Status::Warn);
    assert_eq!(check(&waived(own, WAIVER)).status, Status::Warn);
    assert_eq!(check(&waived(own, WAIVER).signed("see the waiver")).status, Status::Fail);
    assert_eq!(check(&waived("docs/waiver/8.md", WAIVER).signed(link)).status, Status::Fail);
    let unfinished = check(&waived(own, &WAIVER.replace("With the next image.", "TBD")).signed(link));
    assert!(unfinished.summary.ends_with("does not give the removal plan"), "{}", unfinished.summary);
}

#[test]
fn a_helper_is_judged_for_each_path_that_it_is_given() {
    let helper = ("utils/evals/put.py", "import sys\nopen(sys.argv[1], 'w')\n");
    let status = |calls: &str| check(&context(&[helper], &[(SCRIPT, &script(calls))])).status;
    let harmless = "python3 utils/evals/put.py /opt/sglang2/x.py";
    assert_eq!(status(harmless), Status::Pass);
    assert_eq!(status(&format!("{harmless}; {}", harmless.replace('2', ""))), Status::Fail);
}

#[test]
fn a_module_that_a_helper_imports_is_read() {
    let base = [("utils/run.py", "import edits\n"), ("utils/edits.py", "import vllm\nopen(vllm.__file__, 'a')\n")];
    assert_eq!(check(&context(&base, &[(SCRIPT, &script("python3 utils/run.py"))])).status, Status::Fail);
}

#[test]
fn a_tree_that_is_copied_into_site_packages_is_judged_by_its_files() {
    let copy = script("rsync -a overlay/ /usr/lib/python3/dist-packages/");
    let status = |file| check(&context(&[], &[(SCRIPT, &copy), (file, "x = 1")])).status;
    assert_eq!([status("overlay/vllm/sampler.py"), status("overlay/lm_eval/api.py")], [Status::Fail, Status::Pass]);
}
