//! A small repository in the flat layout, with a library and a launcher, for tests that edit it.

use std::collections::BTreeMap;

use super::{CheckContext, CheckResult, Status, lint};

pub const MASTER: &str = "configs/gpu-master.yaml";
pub const LIBRARY: &str = "benchmarks/benchmark_lib.sh";
pub const LAUNCHER: &str = "runners/launch_b200-lab.sh";
/// The scripts of the configs `heron` (vLLM), `ibis` (SGLang, speculative) and `wren` (agentic, on another cluster).
pub const HERON: &str = "benchmarks/single_node/fixed_seq_len/heron_fp8_b200.sh";
pub const IBIS: &str = "benchmarks/single_node/fixed_seq_len/ibis_fp8_b200_mtp.sh";
pub const WREN: &str = "benchmarks/single_node/agentic/wren_fp8_h200.sh";

const LIBRARY_TEXT: &str = r#"wait_for_server_ready() { sleep 1; }
run_benchmark_serving() {
    local input output prompts concurrency result extra=()
    while [[ $# -gt 0 ]]; do
        case $1 in
            --input-len) input=$2; shift 2 ;;
            --output-len) output=$2; shift 2 ;;
            --num-prompts) prompts=$2; shift 2 ;;
            --max-concurrency) concurrency=$2; shift 2 ;;
            --result-filename) result=$2; shift 2 ;;
            --use-chat-template) extra+=(--use-chat-template); shift ;;
            *) return 1 ;;
        esac
    done
    python3 utils/bench_serving/benchmark_serving.py --random-input-len "$input" --random-output-len "$output" \
        --num-prompts "$prompts" --max-concurrency "$concurrency" --ignore-eos "${extra[@]}" --result-filename "$result.json"
}
run_eval() { python3 -m lm_eval --tasks gsm8k ${EVAL_LIMIT:+--limit "$EVAL_LIMIT"}; }
resolve_trace_source() { TRACES=${TRACES:-full}; }
build_replay_cmd() {
    REPLAY_CMD="aiperf profile --endpoint-type chat --concurrency $CONC --benchmark-duration $DURATION --public-dataset $TRACES"
}
"#;
const LAUNCHER_TEXT: &str = r#"export HF_HUB_CACHE_MOUNT=/data/hub
[ "$SPEC_DECODING" = mtp ] && SUFFIX=_mtp
FILE="/images/$(echo "$IMAGE" | sed 's/[\/:]/_/g').sqsh"
srun --container-image="$FILE" bash "benchmarks/single_node/${SCENARIO_SUBDIR}${MODEL_PREFIX}_${PRECISION}_b200${SUFFIX}.sh"
"#;
const SOURCE: &str = "source \"$(dirname \"$0\")/../../benchmark_lib.sh\"\n";
const CLIENT: &str = "run_benchmark_serving --input-len $ISL --output-len $OSL --num-prompts $((CONC * 10)) \
    --max-concurrency $CONC --result-filename $RESULT_FILENAME";

#[derive(Clone)]
pub struct Repo {
    main: BTreeMap<String, String>,
    changed: BTreeMap<String, String>,
}

fn entry(model: &str, framework: &str, runner: &str, scenario: &str, row: &str) -> String {
    format!(
        "{model}:\n  image: {framework}/engine:v1\n  model: lab/{model}-7b\n  model-prefix: {model}\n  precision: fp8\n  \
         framework: {framework}\n  runner: {runner}\n  scenarios:\n    {scenario}\n      search-space:\n      - {{{row}}}\n"
    )
}

impl Default for Repo {
    fn default() -> Self {
        Self::new()
    }
}

impl Repo {
    pub fn new() -> Self {
        let fixed = "fixed-seq-len:\n    - isl: 8192\n      osl: 1024";
        let master = [
            entry("heron", "vllm", "b200", fixed, "tp: 4, conc-list: [4, 16, 64]"),
            entry("ibis", "sglang", "b200", fixed, "tp: 8, spec-decoding: mtp, conc-list: [4, 16]"),
            entry("wren", "vllm", "h200", "agentic-coding:\n    - duration: 1800", "tp: 2, conc-list: [2, 8]"),
        ];
        let script = |server: &str, flags: &str| {
            format!(
                "{SOURCE}# setup\n{server} &\nwait_for_server_ready\n{CLIENT}{flags}\n[ $RUN_EVAL = true ] && run_eval\n"
            )
        };
        let replay = "resolve_trace_source\nbuild_replay_cmd\n$REPLAY_CMD\n";
        let files = [
            (MASTER, master.concat()),
            ("configs/runners.yaml", "labels:\n  b200: [b200-lab_0]\n  h200: [h200-lab_0]\n".to_owned()),
            ("golden_al_distribution/other_mtp.yaml", "other: {thinking_on: {1: 1.5}}\n".to_owned()),
            (LIBRARY, LIBRARY_TEXT.to_owned()),
            (LAUNCHER, LAUNCHER_TEXT.to_owned()),
            (HERON, script("vllm serve $MODEL -tp $TP --kv-cache-dtype fp8", "")),
            (
                IBIS,
                script(
                    "sglang serve --model-path $MODEL --tp $TP --speculative-algorithm EAGLE",
                    " --use-chat-template",
                ),
            ),
            (WREN, format!("{SOURCE}# setup\nvllm serve $MODEL -tp $TP &\n{replay}")),
        ];
        Self { main: files.map(|(path, text)| (path.to_owned(), text)).into(), changed: BTreeMap::new() }
    }

    pub fn write(mut self, path: &str, text: &str) -> Self {
        self.changed.insert(path.to_owned(), text.to_owned());
        self
    }

    #[track_caller]
    pub fn replace(self, path: &str, old: &str, new: &str) -> Self {
        let text = self.changed.get(path).or(self.main.get(path)).unwrap().clone();
        assert!(text.contains(old), "{path} lacks {old:?}");
        self.write(path, &text.replacen(old, new, 1))
    }

    /// Adds code to a script, before its server starts.
    pub fn setup(self, path: &str, code: &str) -> Self {
        self.replace(path, "# setup\n", &format!("{code}\n# setup\n"))
    }

    /// The changes so far become part of main.
    pub fn merged(mut self) -> Self {
        self.main.append(&mut self.changed);
        self
    }

    pub fn context(&self) -> CheckContext {
        let [main, changed] = [&self.main, &self.changed]
            .map(|files| files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect::<Vec<_>>());
        CheckContext::of_files(&main, &changed)
    }

    pub fn result(&self, check: &str) -> CheckResult {
        lint(&self.context()).checks.into_iter().find(|result| result.id == check).unwrap()
    }

    #[track_caller]
    pub fn expect(&self, check: &str, status: Status, words: &str) {
        let result = self.result(check);
        assert!(
            result.status == status && result.summary.contains(words),
            "not {status:?} with {words:?}: {result:#?}"
        );
    }
}
