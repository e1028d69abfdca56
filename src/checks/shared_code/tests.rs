use std::collections::BTreeSet;

use serde_json::to_string;

use crate::analysis::{Analysis, PackedAnalysis};
use crate::checks::Status::{Fail, Na, Pass, Warn};
use crate::checks::testing::{HERON, IBIS, LAUNCHER, LIBRARY, Repo, WREN};
use crate::checks::{CheckContext, Decision, judge, unverified};
use crate::launch::testing::{FIXED, Submission};

const SIMULATE: &str = "export SGLANG_SIMULATE_ACC_LEN=5";

/// The configs that are affected directly, and indirectly.
fn affected(repo: &Repo) -> [Vec<String>; 2] {
    let analysis = repo.context().analysis;
    let indirect = analysis.indirect.iter().flat_map(|indirect| &indirect.entries);
    [analysis.entries.iter().collect(), indirect.collect()]
        .map(|entries: Vec<_>| entries.iter().map(|own| own.entry.key.clone()).collect())
}

#[test]
fn shared_code_affects_the_launches_that_it_changes_and_only_those() {
    let none = Vec::<&str>::new;
    for (path, old, new, indirect) in [
        (LIBRARY, "wait_for", "export NCCL_DEBUG=INFO\nwait_for", vec!["heron", "ibis", "wren"]),
        (LIBRARY, "wait_for", "[ $TP = 8 ] && export NCCL_DEBUG=INFO\nwait_for", vec!["ibis"]),
        (LIBRARY, "wait_for", "echo \"loaded on $(hostname)\"\nwait_for", none()),
        (LIBRARY, "--endpoint-type chat", "--endpoint-type chat --streaming", vec!["wren"]),
        (LAUNCHER, "srun", "export NCCL_DEBUG=INFO\nsrun", vec!["heron", "ibis"]),
        (LAUNCHER, "/data/hub", "/scratch/hub", none()),
        (HERON, "# setup", "# Nothing to set up.", none()),
    ] {
        assert_eq!(affected(&Repo::new().replace(path, old, new)), [none(), indirect], "{new}");
    }
}

#[test]
fn a_break_in_shared_code_is_reported_once_at_its_line() {
    let result = Repo::new().replace(LIBRARY, "--ignore-eos ", "").result("workload");
    assert_eq!((result.status, result.findings.len(), &*result.evidence[0].path), (Fail, 1, LIBRARY));
    assert!(result.summary.ends_with("likewise 1 other config"), "{}", result.summary);

    Repo::new().replace(LIBRARY, "extra+=(--use-chat-template)", ":").expect("chat-template", Fail, "raw prompts");
    Repo::new().replace(LAUNCHER, "srun", &format!("{SIMULATE}\nsrun")).expect("golden-al", Fail, "`ibis`");
}

#[test]
fn only_the_difference_is_judged() {
    let repo = Repo::new().replace(HERON, "* 10", "* 2").merged();
    repo.replace(LIBRARY, "wait_for", "export NCCL_DEBUG=INFO\nwait_for").expect("workload", Pass, "3 configs");
}

#[test]
fn a_routine_is_followed_once_it_is_edited() {
    let repo = Repo::new().setup(IBIS, "wait_for_server_ready").merged();
    repo.replace(LIBRARY, "sleep 1", SIMULATE).expect("golden-al", Fail, "simulates");
}

#[test]
fn a_file_that_a_launch_reads_is_code_whatever_its_name() {
    for (code, path) in [
        ("source /workspace/docs/notes.md", "docs/notes.md"),
        ("source \"$(dirname \"$0\")/env/${MODEL_PREFIX}.sh\"", "benchmarks/single_node/fixed_seq_len/env/ibis.sh"),
        ("[ -f tools/late.txt ] && . tools/late.txt", "tools/late.txt"),
    ] {
        let repo = Repo::new().setup(IBIS, code).write(path, "true\n").merged();
        repo.clone().write(path, SIMULATE).expect("golden-al", Fail, "`ibis`");
        assert_eq!(judge(&repo.write(path, "true; true\n").context()).decision, Decision::Pending, "{path}");
    }
    let unread = Repo::new().write("docs/notes.md", SIMULATE);
    unread.expect("golden-al", Na, "");
    assert_eq!(judge(&unread.context()).decision, Decision::Pass);
}

#[test]
fn what_is_run_and_not_evaluated_is_unverified() {
    let helper = "benchmarks/flags.py";
    let repo = Repo::new().setup(WREN, &format!("python3 {helper}")).write(helper, "print(1)\n").merged();
    repo.clone().write(helper, "print(2)\n").expect("unverified", Warn, "changes and is not evaluated");
    repo.write(helper, "print(1)  # one\n").expect("unverified", Pass, "");
}

fn readers(repo: Repo, path: &str) -> BTreeSet<String> {
    let context = repo.write(path, "1\n").merged().write(path, "2\n").context();
    context.analysis.searches["readers"].clone()
}

#[test]
fn a_loop_over_arguments_runs_no_file() {
    let repo = Repo::new().setup(HERON, "for name in \"$@\"; do echo $name; done");
    assert_eq!(Vec::from_iter(readers(repo, "README.md")), ["README.md"]);
}

#[test]
fn a_helper_of_a_function_reaches_only_its_callers() {
    let with = |code: &str| Repo::new().replace(LIBRARY, "wait_for", &format!("{code}\nwait_for")).setup(IBIS, "outer");
    let reached = |code| {
        let found = readers(with(code), "utils/count.py");
        [HERON, IBIS].map(|script| found.contains(script))
    };
    assert_eq!(reached("inner() { python3 utils/count.py; }\nouter() { inner; }"), [false, true]);
    assert_eq!(reached("COUNT=utils/count.py\nouter() { python3 $COUNT; }"), [true, true]);
}

#[test]
fn calling_the_injector_is_known_unless_it_is_edited() {
    let (injector, code) =
        ("runners/inject_synthetic_acceptance.py", "import sys\nopen(sys.argv[1], 'w').write('a')\n");
    let call = |repo: Repo| repo.replace(LAUNCHER, "srun", &format!("python3 {injector} \"$(pick)\"\nsrun"));
    let mentions_write =
        |repo: Repo| repo.result("unverified").findings.iter().any(|own| own.message.contains("write"));
    assert!(!mentions_write(call(Repo::new().write(injector, code).merged())));
    assert!(mentions_write(call(Repo::new().write(injector, code))));
}

#[test]
fn a_launcher_may_move_the_checkpoint_to_a_folder_of_its_name() {
    let export = |folder: &str| format!("export MODEL_PATH=/models/{folder}\n");
    let main = Repo::new().replace(LAUNCHER, "srun", &format!("{}srun", export("old"))).merged();
    let moved = |folder| main.clone().replace(LAUNCHER, &export("old"), &export(folder));
    moved("${MODEL##*/}").expect("unverified", Pass, "");
    moved("smaller").expect("unverified", Warn, "takes the checkpoint from");
}

#[test]
fn packing_an_analysis_loses_nothing() {
    let repo = Repo::new().replace(LIBRARY, "wait_for", "export NCCL_DEBUG=INFO\nwait_for").setup(IBIS, SIMULATE);
    let analysis = Analysis::clone(&repo.context().analysis);
    let (whole, packed) = (to_string(&analysis).unwrap(), to_string(&PackedAnalysis::new(analysis)).unwrap());
    let unpacked = serde_json::from_str::<PackedAnalysis>(&packed).unwrap().unpack().unwrap();
    assert_eq!(to_string(&unpacked).unwrap(), whole);
    assert!(packed.len() < whole.len());
}

#[test]
fn a_recipe_may_rename_the_checkpoint_only_to_its_own_name() {
    let naming = |path: &str| Submission::e2e("vllm", FIXED, "", "").and_recipe(&format!("model: {{path: {path}}}"));
    let is_listed = |path| {
        let (main, head) = (naming("m1-fp8").merged(), naming(path));
        let context = Submission { on_main: main.on_main, ..head }.read(CheckContext::of_files);
        unverified::check(&context).findings.iter().any(|own| own.message.contains("takes the checkpoint from"))
    };
    assert_eq!(["m1-fp4", "lab/Model-One"].map(is_listed), [true, false]);
}
