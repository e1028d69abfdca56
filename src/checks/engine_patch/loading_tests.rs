//! Code that the server loads with no write into the engine.

use super::check;
use super::tests::{SCRIPT, assert_all, context, script};
use crate::checks::Status;

fn status(text: &str, files: &[(&str, &str)]) -> Status {
    check(&context(&[], &[&[(SCRIPT, text)], files].concat())).status
}

#[test]
fn an_install_counts_only_in_the_environment_that_the_server_uses() {
    assert_all(
        Status::Pass,
        &[
            "python3 -m venv /tmp/v; /tmp/v/bin/pip install vllm==0.9",
            "uv venv /tmp/v; (source /tmp/v/bin/activate; uv pip install torch==2.9)",
            "python3 -m venv v; . v/bin/activate; pip install -U sglang; deactivate",
            "pip install --target /tmp/t triton==3.5",
            "conda create -y -n tools vllm=0.9",
        ],
    );
    assert_all(
        Status::Fail,
        &[
            "python3 -m venv /tmp/v; source /tmp/v/bin/activate; pip install vllm==0.9",
            "uv venv /tmp/v; uv pip install -p /tmp/v/bin/python vllm==0.9; export PATH=/tmp/v/bin:$PATH",
            "pip install --target /tmp/t triton==3.5; export PYTHONPATH=/tmp/t",
            "conda create -y -n fast vllm=0.9; conda activate fast",
            "python3 -m venv /tmp/v; pip install vllm==0.9",
            "python3 -m venv /opt/venv; /opt/venv/bin/pip install vllm==0.9",
            "/opt/other/bin/pip install vllm==0.9",
        ],
    );
}

#[test]
fn code_from_outside_warns_and_the_images_own_passes() {
    assert_all(
        Status::Warn,
        &[
            "source /mnt/envs/fast/bin/activate",
            "export PATH=/mnt/envs/fast/bin:$PATH",
            "export PYTHONPATH=/mnt/overlay${PYTHONPATH:+:$PYTHONPATH}",
            "export LD_LIBRARY_PATH=/mnt/builds/lib:$LD_LIBRARY_PATH",
            "curl -o /tmp/a.so https://example.com/a.so; export LD_PRELOAD=/tmp/a.so",
            "export VLLM_PLUGINS=acme",
            "echo 'import lm_eval' > /tmp/h/sitecustomize.py; export PYTHONPATH=/tmp/h",
        ],
    );
    assert_all(
        Status::Pass,
        &[
            "source /opt/venv/bin/activate",
            "export PATH=$HOME/.local/bin:/usr/local/cuda/bin:$PATH",
            "export LD_LIBRARY_PATH=/opt/rocm/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}",
            "export PYTHONPATH=/workspace/benchmarks:${PYTHONPATH:-}",
            "export LD_PRELOAD=libjemalloc.so.2",
        ],
    );
    assert_eq!(status("/mnt/envs/fast/bin/vllm serve m", &[]), Status::Warn);
}

#[test]
fn a_replaced_class_is_judged_by_where_it_comes_from() {
    let with = |class: &str| status(&format!("vllm serve m --worker-cls {class}"), &[("utils/fast.py", "x = 1")]);
    let statuses = ["fast.Worker", "acme.Worker", "vllm.v1.worker.gpu_worker.Worker"].map(with);
    assert_eq!(statuses, [Status::Fail, Status::Warn, Status::Pass]);
}

#[test]
fn the_pull_requests_own_code_fails() {
    let manifest = "[project.entry-points.\"vllm.general_plugins\"]\nfast = \"fast:register\"\n";
    let wrapper = "import runpy\nrunpy.run_module('sglang.launch_server', run_name='__main__')\n";
    for (text, file) in [
        (script("pip install ./utils/aiperf_fast"), ("utils/aiperf_fast/pyproject.toml", manifest)),
        (script("export PYTHONPATH=/workspace/hooks"), ("hooks/sitecustomize.py", "import builtins\n")),
        (script("gcc -shared a.c -o /tmp/a.so; export LD_PRELOAD=/tmp/a.so"), ("a.c", "int x;")),
        (script("echo 'import fast' > /usr/lib/python3/dist-packages/z.pth"), ("fast.py", "x = 1")),
        ("cp modeling.py /models/m/; vllm serve /models/m".to_owned(), ("modeling.py", "x = 1")),
        ("python3 utils/serve.py --model m".to_owned(), ("utils/serve.py", wrapper)),
    ] {
        assert_eq!(status(&text, &[file]), Status::Fail, "{text}");
    }
}
