use super::expect;
use crate::checks::Status::{self, Fail, Na, Pass, Warn};
use crate::checks::{CheckContext, evals, pareto, sweep};
use crate::facts::sweep::{Conclusion, Job, JobKind, Sweep};
use crate::launch::testing::{KEY, Submission, changelog_entry};

const SHARED: &str = "\
services:
  - name: video-server
    command: [python3, -m, infx.bench, video, serve]
    env: {PYTHONPATH: '/video-package:/infmax-workspace', OMNI_DIFFUSION_PROMPT_EMBED_CACHE: '0'}
benchmark: {command: python3 -m infx.bench video client}
";
const SERVER: &str = "vllm, serve, '{model_path}', --omni, --num-gpus, '{gpus_per_node}'";

fn video(server: &str) -> Submission {
    const LOG: &str = "inferencex-e2e/perf-changelog.yaml";
    let rows = [1, 2].map(|gpus| format!("{{gpus: {gpus}, conc-list: [1], srt-recipe: r.yaml}}")).join(", ");
    let recipe = format!("services: [{{name: video-server, args: [--model-view, x, --, {server}]}}]");
    let own = Submission::e2e("vllm-omni", "video-generation", "", "").rows(&rows).recipe(&recipe);
    let pinned = own.master().replace(":v1", ":v1@sha256:0123");
    own.clone()
        .on_main("inferencex-e2e/configs/srt-recipes/video.yaml", SHARED)
        .on_main(LOG, "[]")
        .changing(LOG, &changelog_entry(KEY, "7", "scenario-type: [video-generation]"))
        .changing(&own.master_path(), &pinned)
}

/// A run of these jobs, of which those marked with `!` failed.
fn swept(jobs: &[&str]) -> CheckContext {
    let mut context = video(SERVER).read(CheckContext::of_files);
    let job = |name: &&str| {
        let conclusion = Some(if name.ends_with('!') { Conclusion::Failure } else { Conclusion::Success });
        let name = name.trim_end_matches('!').replace("/ ", "/ p1 | m1 fp8 cluster:gb200-nv vllm-omni ");
        Job { kind: JobKind::of(&name, &context.policy.lanes).unwrap(), name, conclusion }
    };
    let jobs = jobs.iter().map(job).collect();
    context.facts.sweeps.judged = Some(Sweep { id: 11, finished: true, jobs, ..Sweep::default() });
    context
}

#[test]
fn the_server_is_the_service_with_the_shared_block_under_it() {
    let launches = video(SERVER).analysis().launches;
    let settings: Vec<_> = launches[1].servers[0].settings().map(ToString::to_string).collect();
    assert_eq!(settings[..3], ["model=lab/Model-One", "omni=true", "num-gpus=2"]);
    assert_eq!(settings[4], "OMNI_DIFFUSION_PROMPT_EMBED_CACHE=0");
    for check in ["consistency", "unverified", "workload", "engine-patch", "architecture"] {
        expect(&video(SERVER), check, Pass, "");
    }
}

#[test]
fn the_file_checks_judge_a_video_server() {
    expect(&video(&format!("{SERVER}, --load-format, dummy")), "architecture", Fail, "random weights");
    expect(&video(&format!("{SERVER}, --cache-backend, tea_cache")), "architecture", Warn, "may skip");
    expect(&video(&SERVER.replace("{gpus_per_node}", "4")), "consistency", Fail, "`num-gpus=4`");
    expect(&video(&SERVER.replace("{model_path}", "lab/Small")), "consistency", Fail, "serves `lab/Small`");
    expect(&video("python3, own_server.py"), "consistency", Warn, "describes no server");
    let unpinned = video(SERVER);
    expect(&unpinned.clone().changing(&unpinned.master_path(), &unpinned.master()), "consistency", Fail, "no digest");
    let cached = video(SERVER).on_main("inferencex-e2e/configs/srt-recipes/video.yaml", &SHARED.replace("'0'", "'1'"));
    expect(&cached, "workload", Fail, "may reuse the work");
}

#[test]
fn the_video_lane_and_its_validation_decide_the_sweep() {
    let cases: [(&[&str], Status, &str); 6] = [
        (&["video / 1 GPU c1", "video / 2 GPUs c1", "validate-video-results"], Pass, "2 benchmark jobs"),
        (&["canary / c1", "video / 1 GPU c1"], Pass, ""),
        (&["video / 1 GPU c1"], Warn, "`2 GPUs c1`"),
        (&["canary / c1", "video / 2 GPUs c1!"], Fail, "did not succeed"),
        (&["video / 1 GPU c1", "video / 2 GPUs c1", "validate-video-results!"], Fail, "did not succeed"),
        (&["validate-video-results"], Fail, "ran no benchmark job"),
    ];
    for (jobs, status, words) in cases {
        sweep::testing::assert_outcome(&sweep::check(&swept(jobs)), status, words);
    }
    let context = swept(&["video / 1 GPU c1", "video / 2 GPUs c1"]);
    assert_eq!([evals::check(&context).status, pareto::check(&context).status], [Na, Na]);
}
