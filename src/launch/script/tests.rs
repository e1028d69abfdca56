use crate::checks::CheckContext;
use crate::launch::{Engine, Launch, Role, Scenario};

const MASTER: &str = "configs/amd-master.yaml";
const FIXED: &str = "benchmarks/single_node/fixed_seq_len/";
const CLIENT: &str = "run_benchmark_serving --input-len $ISL --num-prompts $((CONC * 10)) --max-concurrency $CONC";

fn entry(framework: &str, runner: &str, row: &str) -> String {
    format!(
        "tiny:\n  model: lab/Tiny\n  model-prefix: tiny\n  precision: fp8\n  framework: {framework}\n  runner: {runner}\n  \
         multinode: {}\n  scenarios:\n    fixed-seq-len:\n    - isl: 8192\n      osl: 1024\n      search-space:\n      - {row}\n",
        row.contains("prefill")
    )
}

fn launches(master: &str, files: &[(&str, &str)]) -> Vec<Launch> {
    let base = [&[(MASTER, "{}\n")], files].concat();
    CheckContext::of_files(&base, &[(MASTER, master)]).analysis.launches.clone()
}

fn single(framework: &str, script: &str) -> Launch {
    let path = format!("{FIXED}tiny_fp8_b200_{framework}.sh");
    launches(&entry(framework, "b200", "{tp: 4, conc-list: [8]}"), &[(&path, script)]).remove(0)
}

#[test]
fn a_policy_can_name_scripts_in_its_own_way() {
    let policy =
        "scripts:\n  folders: {fixed-length: launch}\n  names:\n  - patterns: '{hardware}-{model}-{precision}'\n";
    let master = "m1:\n  model-prefix: m1\n  precision: fp8\n  runner: b200\n  framework: vllm\n  \
        scenarios: {fixed-seq-len: [{isl: 8, osl: 8, search-space: [{tp: 2, conc-list: [4]}]}]}\n";
    let base = [(".github/signoff-gate.yml", policy), ("configs/gpu-master.yaml", master)];
    let scripts = ["benchmarks/launch/b200-m1-fp8.sh", "benchmarks/launch/h200-m2-fp4.sh"];
    let analysis = crate::launch::testing::analysis_of(&base, &scripts.map(|path| (path, "vllm serve lab/model\n")));
    let targets: Vec<_> = analysis.launches.iter().map(|it| (&*it.target.model_prefix, &*it.target.hardware)).collect();
    assert_eq!(targets, [("m1", "b200"), ("m2", "h200")]);
}

#[test]
fn launchers_choose_the_script() {
    let chosen = |framework, runner, row, names: &[&str]| {
        let paths: Vec<String> = names.iter().map(|name| format!("benchmarks/{name}")).collect();
        let files: Vec<_> = paths.iter().map(|path| (path.as_str(), "vllm serve $MODEL")).collect();
        let source = launches(&entry(framework, runner, row), &files).remove(0).source;
        paths.iter().position(|path| Some(path) == source.as_ref())
    };
    let (plain, mtp) = ("{tp: 4, conc-list: [8]}", "{tp: 4, spec-decoding: mtp, conc-list: [8]}");
    assert_eq!(
        chosen("vllm", "cluster:b200-x", plain, &["single_node/tiny_fp8_b200.sh", "single_node/tiny_fp8_b200_vllm.sh"]),
        Some(1)
    );
    assert_eq!(
        chosen("vllm", "h100", plain, &["single_node/tiny_fp8_h100.sh", "single_node/tiny_fp8_h100_vllm.sh"]),
        Some(0)
    );
    assert_eq!(chosen("vllm", "b200", mtp, &["tiny_fp8_b200_slurm.sh", "tiny_fp8_b200_mtp_slurm.sh"]), Some(1));
    assert_eq!(chosen("trt", "b200", plain, &["single_node/tiny_fp8_b200.sh"]), None);
}

#[test]
fn concurrencies_that_run_the_same_share_a_launch() {
    let script =
        format!("K=3\n[ $CONC -ge 32 ] && K=1\nexport OWN=1\nvllm serve $MODEL -tp $TP --steps $K &\n{CLIENT}");
    let all = launches(
        &entry("vllm", "b200", "{tp: 4, conc-start: 8, conc-end: 64}"),
        &[(&format!("{FIXED}tiny_fp8_b200.sh"), &script)],
    );
    let groups: Vec<_> =
        all.iter().map(|launch| (&launch.target.concurrencies[..], launch.servers[0].args.known("steps"))).collect();
    assert_eq!(groups, [(&[8, 16][..], Some("3")), (&[32, 64][..], Some("1"))]);
    let server = &all[0].servers[0];
    assert_eq!((server.args.known("model"), server.args.number("tensor-parallel-size")), (Some("lab/Tiny"), Some(4)));
    assert_eq!(server.env.iter().map(ToString::to_string).collect::<Vec<_>>(), ["OWN=1"]);
}

#[test]
fn a_written_config_is_part_of_the_server() {
    let script = "cat > c.yml <<E\nspeculative_config:\n  max_draft_len: $((TP - 1))\nseed: $(date)\nE\n\
                  mpirun -n 1 trtllm-serve $MODEL --extra_llm_api_options=c.yml";
    let server = single("trt", script).servers.remove(0);
    let length = server.args.get("speculative_config.max_draft_len").unwrap();
    assert_eq!((server.engine, length.value.known(), length.at.line), (Engine::Trtllm, Some("3"), 3));
    assert_eq!(server.args.get("seed").unwrap().value.known(), None);
    assert_eq!(single("vllm", "vllm serve $MODEL --config /etc/engine.yml").servers[0].unread.len(), 1);
}

#[test]
fn only_the_client_decides_the_chat_template() {
    let chats = |flags: &str| {
        single("vllm", &format!("vllm serve $MODEL --chat-template t\n{CLIENT} {flags}")).clients[0].chat_template
    };
    assert_eq!(chats("--backend openai # --use-chat-template"), Some(false));
    assert_eq!(chats("--dsv4"), Some(true));
    assert_eq!(chats("--backend openai-chat"), Some(true));
    assert_eq!(chats("$([ $TP = 4 ] && echo --use-chat-template)"), Some(true));
    assert_eq!(chats("--trust-remote-code $(flags)"), None);
}

#[test]
fn talk_of_a_server_starts_none() {
    let launch = single("vllm", "echo vllm serve x > log\nvllm serve --help\nnote() { :; }\nnote vllm serve x");
    assert!(launch.servers.is_empty() && launch.unresolved.is_some());
}

#[test]
fn a_downloaded_copy_is_named_by_its_checkpoint() {
    let script = "hf download other/Draft --local-dir /d\nvllm serve $(hf download $MODEL) --speculative-config '{\"model\":\"/d\"}'";
    let args = single("vllm", script).servers.remove(0).args;
    assert_eq!((args.known("model"), args.known("speculative-config.model")), (Some("lab/Tiny"), Some("other/Draft")));
}

#[test]
fn a_variable_that_only_the_launcher_sets_is_unknown() {
    let script = "check_env_vars() { for v; do [ -n \"${!v}\" ] || exit 1; done; }\ncheck_env_vars DTYPE\nvllm serve m --dtype $DTYPE";
    assert_eq!(single("vllm", script).servers[0].args.get("dtype").unwrap().value.text(), "${DTYPE}");
}

#[test]
fn a_script_without_an_entry_keeps_both_branches() {
    let script = "[ $EP_SIZE -gt 1 ] && EP=--enable-expert-parallel\nvllm serve $MODEL $EP";
    let added = [
        ("benchmarks/single_node/agentic/new_fp4_b300_mtp.sh", script),
        ("benchmarks/single_node/agentic/set_up_deps.sh", "pip install pillow"),
    ];
    let case = CheckContext::of_files(&[(MASTER, "{}\n")], &added);
    let [launch] = &case.analysis.launches[..] else { panic!("{:?}", case.analysis.launches) };
    assert_eq!(
        (&*launch.target.framework, launch.target.scenario, launch.servers.len()),
        ("vllm", Scenario::Agentic, 2)
    );
}

#[test]
fn a_multi_node_job_is_read_for_each_role() {
    let row = "{conc-list: [8], prefill: {tp: 4, additional-settings: [PREFILL_NODES=1]}, decode: {tp: 8, additional-settings: [DECODE_MTP_SIZE=2]}}";
    let server = "eval \"$(python3 read_table.py)\"\nif [ $NODE_RANK -lt $PREFILL_NODES ]; then SIZE=$PREFILL_TP; else SIZE=$WIDE; fi\n\
                  python3 -m sglang.launch_server --tp $SIZE $MODEL_MTP_FLAGS --speculative-num-steps $DECODE_MTP_SIZE";
    let files = [
        (
            "benchmarks/multi_node/tiny_fp8_mi355x_sglang-disagg.sh",
            "export WIDE=$DECODE_TP\nsbatch benchmarks/multi_node/amd_utils/job.slurm",
        ),
        ("benchmarks/multi_node/amd_utils/server.sh", server),
        ("benchmarks/multi_node/amd_utils/models.yaml", "Tiny:\n  mtp_flags: --speculative-algorithm NEXTN\n"),
    ];
    let launch = launches(&entry("sglang-disagg", "mi355x-disagg", row), &files).remove(0);
    let sizes: Vec<_> =
        launch.servers.iter().map(|server| (server.role, server.args.number("tensor-parallel-size"))).collect();
    assert_eq!(sizes, [(Role::Prefill, Some(4)), (Role::Decode, Some(8))]);
    assert_eq!(
        launch.servers[1].args.get("speculative-algorithm").unwrap().at.to_string(),
        format!("{}:2", files[2].0)
    );
}

#[test]
fn a_variable_that_undecided_branches_hand_to_a_job_is_unknown() {
    let row = "{conc-list: [8], prefill: {tp: 4, additional-settings: [PREFILL_NODES=1]}, decode: {tp: 8}}";
    let submit = "export PAGE=16\nif [ -f /mnt/tuned ]; then export FORMAT=auto; else export FORMAT=dummy; fi\n\
                  sbatch benchmarks/multi_node/amd_utils/job.slurm";
    let files = [
        ("benchmarks/multi_node/tiny_fp8_mi355x_sglang-disagg.sh", submit),
        (
            "benchmarks/multi_node/amd_utils/server.sh",
            "python3 -m sglang.launch_server --page-size $PAGE --load-format $FORMAT",
        ),
    ];
    let launch = launches(&entry("sglang-disagg", "mi355x-disagg", row), &files).remove(0);
    let args = &launch.servers[0].args;
    assert_eq!(args.known("page-size"), Some("16"));
    assert_eq!(args.get("load-format").unwrap().value, crate::syntax::Value::Unknown("${FORMAT}".into()));
}
