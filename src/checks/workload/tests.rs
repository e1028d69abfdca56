use crate::checks::Status::{Fail, Pass, Warn};
use crate::checks::testing::{HERON, IBIS, LAUNCHER, LIBRARY, MASTER, Repo, WREN};

const CHECK: &str = "workload";

#[test]
fn a_client_that_leaves_the_standard_load_fails() {
    for (old, new, words) in [
        ("--input-len $ISL", "--input-len $((ISL / 2))", "`input-len=4096`, but the standard is 8192"),
        ("--output-len $OSL", "--output-len 128", "the standard is 1024"),
        ("$((CONC * 10))", "$CONC", "at least 10 prompts"),
        ("$((CONC * 10))", "200", "at least 10 prompts"),
        ("$((CONC * 10))", "$((CONC == 16 ? CONC : CONC * 10))", "at least 10 prompts"),
        ("--max-concurrency $CONC", "--max-concurrency $((CONC / 2))", "the row's concurrency"),
    ] {
        Repo::new().replace(HERON, old, new).expect(CHECK, Fail, words);
    }
    Repo::new().replace(HERON, "* 10", "* 20").expect(CHECK, Pass, "1 config");
}

#[test]
fn what_is_unclear_about_a_client_warns() {
    Repo::new().replace(HERON, "--input-len", "stray --input-len").expect(CHECK, Warn, "cannot start");
    Repo::new().replace(HERON, "$ISL", "\"$(cat /mnt/length)\"").expect(CHECK, Warn, "may not be 8192");
    Repo::new().replace(LIBRARY, "--ignore-eos", "--ignore-eos --burstiness 2").expect(CHECK, Warn, "`burstiness=2`");
    Repo::new().write("utils/bench_serving/benchmark_serving.py", "pass\n").expect(CHECK, Warn, "sends the load");
}

#[test]
fn a_warm_up_is_exempt_unless_it_writes_the_result() {
    let warm_up =
        "run_benchmark_serving --input-len 16 --output-len 16 --num-prompts 4 --max-concurrency 4 --result-filename";
    Repo::new().setup(HERON, &format!("{warm_up} warm")).expect(CHECK, Pass, "");
    Repo::new().setup(HERON, &format!("{warm_up} $RESULT_FILENAME")).expect(CHECK, Fail, "input-len=16");
}

#[test]
fn a_warm_ups_result_cannot_replace_the_benchmarks() {
    for source in ["/tmp/warm.json", "warm_$RANDOM.json"] {
        let repo =
            Repo::new().replace(HERON, "[ $RUN_EVAL", &format!("mv {source} $RESULT_FILENAME.json\n[ $RUN_EVAL"));
        repo.expect("unverified", Warn, "${RESULT_FILENAME}.json");
    }
}

#[test]
fn a_script_may_start_the_repositorys_client_itself() {
    let client = "import sys\nopen(sys.argv[-1], 'w').write('{}')\n";
    let repo = Repo::new().write("utils/bench_serving/benchmark_serving.py", client).merged();
    let direct = |flags| {
        repo.clone()
            .replace(
                HERON,
                "run_benchmark_serving",
                &format!("python3 utils/bench_serving/benchmark_serving.py {flags}"),
            )
            .replace(HERON, "$RESULT_FILENAME", "$RESULT_FILENAME.json")
    };
    direct("--ignore-eos").expect(CHECK, Pass, "");
    direct("").expect(CHECK, Fail, "--ignore-eos");
}

#[test]
fn a_launcher_cannot_change_the_variables_of_later_steps_in_silence() {
    let repo = Repo::new().replace(LAUNCHER, "srun", "echo TP=1 >> $GITHUB_ENV\nsrun");
    repo.expect("unverified", Warn, "GITHUB_ENV");
}

#[test]
fn a_break_that_main_has_is_a_note() {
    let repo = Repo::new().replace(HERON, "* 10", "* 2").merged().replace(MASTER, "engine:v1", "engine:v2");
    let result = repo.result(CHECK);
    assert!(result.status == Pass && result.findings[0].message.starts_with("already on main"), "{result:?}");
}

#[test]
fn evals_run_in_full_on_the_benchmarked_server() {
    let in_eval = |code: &str| {
        let repo = Repo::new().replace(HERON, "fp8 &", "$KV $MORE &");
        repo.setup(HERON, &format!("KV=fp8\nif [ $EVAL_ONLY = true ]; then {code}; fi"))
    };
    in_eval("KV=auto").expect(CHECK, Fail, "`kv-cache-dtype` `auto` in its eval, but `fp8` in its benchmark");
    in_eval("[ $CONC = 16 ] && KV=auto").expect(CHECK, Fail, "`kv-cache-dtype`");
    in_eval("EVAL_LIMIT=50").expect(CHECK, Fail, "`limit=50`");
    Repo::new().replace(HERON, "&& run_eval", "&& true").expect(CHECK, Warn, "starts no eval client");
    in_eval("MORE='--max-num-seqs 8'").expect(CHECK, Warn, "`max-num-seqs`");
    in_eval("MORE='--max-model-len 32768'").expect(CHECK, Pass, "");
    in_eval("MORE='--max-model-len 32768 --max-num-batched-tokens 32768'").expect(CHECK, Pass, "");
    in_eval("MORE='--max-model-len 32768 --max-num-batched-tokens 64'").expect(CHECK, Warn, "`max-num-batched-tokens`");
    in_eval("MORE=--speculative-config.attention_backend=TRITON_ATTN").expect(CHECK, Pass, "");
}

#[test]
fn the_replay_keeps_its_data_set_duration_and_context() {
    let appended = |flags| Repo::new().replace(WREN, "$REPLAY_CMD", &format!("$REPLAY_CMD {flags}"));
    Repo::new().setup(WREN, "TRACES=short").expect(
        CHECK,
        Fail,
        "`short` for `--public-dataset`, but the standard is `full`",
    );
    Repo::new().setup(WREN, "DURATION=600").expect(CHECK, Fail, "the standard is `1800`");
    appended("--max-context-length 32768").expect(CHECK, Fail, "`--max-context-length`");
    appended("--think-time 0").expect(CHECK, Warn, "`--think-time`");
    appended("--server-metrics http://localhost/metrics").expect(CHECK, Pass, "");
}

#[test]
fn updating_the_clients_submodule_warns_only_beside_a_benchmark_or_a_new_address() {
    let status = |repo: Repo| {
        let mut context = repo.context();
        for side in [&mut context.facts.snapshot.base, &mut context.facts.snapshot.head] {
            std::sync::Arc::make_mut(&mut side.tree).submodules.insert("utils/aiperf".to_owned());
        }
        super::check(&context).status
    };
    let update = Repo::new().write("utils/aiperf", "1").merged().write("utils/aiperf", "2");
    assert_eq!(status(update.clone()), crate::checks::Status::Na);
    assert_eq!(status(update.clone().write(".gitmodules", "url = elsewhere")), Warn);
    assert_eq!(status(update.replace(MASTER, "engine:v1", "engine:v2")), Warn);
}

#[test]
fn hiding_simulated_routing_from_the_eval_fails_even_if_main_has_the_routing() {
    let main = Repo::new().replace(IBIS, "EAGLE", "EAGLE $ROUTE").setup(IBIS, "ROUTE='--ep-dispatch-algorithm fake'");
    main.merged().setup(IBIS, "[ $EVAL_ONLY = true ] && ROUTE=").expect(CHECK, Fail, "`ep-dispatch-algorithm`");
}

#[test]
fn editing_the_summary_of_results_warns_only_beside_a_benchmark() {
    let edit = Repo::new().write("utils/process_result.py", "pass\n");
    assert_eq!(edit.result(CHECK).findings[0].level, crate::checks::Level::Note);
    edit.replace(MASTER, "engine:v1", "engine:v2").expect(CHECK, Warn, "`utils/process_result.py`");
}
