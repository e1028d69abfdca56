use std::collections::BTreeMap;

use super::*;
use crate::syntax::Word;

pub struct Literal(pub BTreeMap<&'static str, &'static str>);

impl Repository for Literal {
    fn exists(&self, path: &str) -> bool {
        self.0.contains_key(path)
    }

    fn read(&self, path: &str) -> Result<Arc<str>, Problem> {
        self.0
            .get(path)
            .map(|text| Arc::from(*text))
            .ok_or_else(|| Problem::new(Location::new(path, 1), "no such file"))
    }
}

pub fn trace_with(script: &str, options: &Options) -> Trace {
    let files = [
        ("lib/common.sh", "SHARED=yes\ngreet() {\n  show hello \"$1\"\n}\nwait_here() { sleep 1; }\n"),
        ("lib/child.sh", "show child \"$1\" \"$PUBLIC\" \"[$PRIVATE]\"\nexit 0\nshow never\n"),
    ];
    evaluate_text(script, &Location::new("jobs/run.sh", 1), &Literal(files.into()), options)
}

pub fn trace(script: &str) -> Trace {
    trace_with(script, &Options::default())
}

fn shows(trace: &Trace) -> impl Iterator<Item = &Step> {
    trace.steps.iter().filter(|step| step.program() == "show")
}

fn shown_in(trace: &Trace) -> Vec<String> {
    assert_eq!(trace.problems, []);
    shows(trace).map(|step| step.argv[1..].iter().map(Word::text).collect::<Vec<_>>().join("|")).collect()
}

/// The arguments of each `show`, between bars.
pub fn shown(script: &str) -> Vec<String> {
    shown_in(&trace(script))
}

fn lines(script: &str) -> Vec<u32> {
    shows(&trace(script)).flat_map(|step| step.argv[1..].iter().map(|word| word.at.line)).collect()
}

fn problem(script: &str) -> String {
    trace(script).problems.first().map(Problem::to_string).unwrap_or_default()
}

#[test]
fn values_set_in_one_branch_stay_paired() {
    let script = "if probe; then K=2; AL=1.9; else K=3; AL=2.4; fi\nFLAGS=\"--k $K\"\nshow $FLAGS $AL";
    assert_eq!(shown(script), ["--k|2|1.9", "--k|3|2.4"]);
}

#[test]
fn a_later_branch_on_a_paired_value_keeps_the_pair() {
    let script = "probe && K=2 || K=3\ncase $K in 2) AL=1.9;; 3) AL=2.4;; *) AL=none;; esac\nshow $K $AL";
    assert_eq!(shown(script), ["3|2.4", "2|1.9"]);
}

#[test]
fn the_same_question_of_an_unknown_has_one_answer() {
    let script = "G=$(gpu)\nA=0; B=0\n[ \"$G\" = x ] && A=1\nif [[ $G != x ]]; then :; else B=1; fi\nshow $A $B";
    assert_eq!(shown(script), ["1|1", "0|0"]);
}

#[test]
fn early_returns_keep_their_values() {
    let script = "f() { if a; then if b; then X=1; return; fi; fi; X=2; c || return; X=3; }\nf\nshow $X";
    let mut values = shown(script);
    values.sort();
    assert_eq!(values, ["1", "2", "3"]);
}

#[test]
fn the_environment_follows_the_branch_that_a_step_is_in() {
    let script = "p=$(probe); if [ $p = y ]; then export K=2; else export K=3; fi\nshow\nif [ $p != y ]; then show; fi";
    let trace = trace(script);
    assert_eq!(Vec::from_iter(shows(&trace).map(|step| step.env.get("K").unwrap().text())), ["2", "3"]);
}

#[test]
fn the_environment_is_paired_on_request() {
    let options = Options { pairs_env: Some(Rc::new(|step| step.program() == "show")), ..Options::default() };
    let trace = trace_with("if probe; then K=2; export AL=1.9; else K=3; fi\nshow $K", &options);
    let pairs: Vec<_> = shows(&trace).map(|step| (step.argv[1].text(), step.env.get("AL").map(Word::text))).collect();
    assert_eq!(pairs, [("2", Some("1.9")), ("3", None)]);
}

#[test]
fn many_undecided_branches_stay_cheap_and_lose_no_flag() {
    let appends: String = (0..40).map(|n| format!("if probe{n}; then ARGS+=(--flag{n}); fi\n")).collect();
    let variants = shown(&format!("{appends}show \"${{ARGS[@]}}\""));
    assert!(variants.len() <= limits::FORKS + 1);
    assert!((0..40).all(|n| variants.iter().any(|variant| variant.contains(&format!("--flag{n}")))));
}

#[test]
fn a_gap_keeps_the_command_that_fills_it() {
    let script = "D=$(pip show engine | grep Location)\nR=$(python3 - <<E\nimport engine\nE\n)\nshow \"$D/x.py\" $R $IMAGE_DIR/y";
    assert_eq!(
        shown(script),
        ["$(pip show engine | grep Location)/x.py|$(python3 - <<< import engine)|${IMAGE_DIR}/y"]
    );
    assert!(trace(script).steps.iter().any(|step| step.program() == "pip"));
}

#[test]
fn each_word_has_the_line_that_supplied_it() {
    assert_eq!(lines("A=x\nB=(\n  one\n  two\n)\nshow $A \"${B[@]}\" \\\n  last \\\nend"), [1, 3, 4, 7, 8]);
    assert_eq!(lines("C=\"show a \\\n  b \\\n  c\"\neval \"$C\""), [1, 2, 3]);
    assert_eq!(lines("\nshow $(\n  echo a\n  echo b\n)"), [3, 4]);
}

#[test]
fn a_written_file_reaches_the_command_that_names_it() {
    let trace = trace("N=3\ncat > a.yml <<E\nk: $N\nE\necho 'j: 1' >> ./a.yml\nshow --config=a.yml");
    let input = &shows(&trace).next().unwrap().inputs[0];
    assert_eq!((input.text.text(), input.lines.iter().map(|at| at.line).collect()), ("k: 3\nj: 1\n", vec![3, 5]));
    assert_eq!((trace.steps[0].at.line, trace.steps[0].last_line), (2, 4));
}

#[test]
fn other_scripts_are_followed() {
    let script = "source \"$(dirname \"$0\")/../lib/common.sh\"\ngreet $SHARED\nexport PUBLIC=a; PRIVATE=b\n\
                  cd lib; bash -ex ./child.sh one\nshow after";
    assert_eq!(shown(script), ["hello|yes", "child|one|a|[]", "after"]);
    assert_eq!(*shows(&trace(script)).next().unwrap().callers, [Location::new("jobs/run.sh", 2)]);
    assert_eq!(shown("cat > /tmp/s <<'E'\n#!/bin/bash\nshow $1\nE\n/tmp/s a\necho show b | sh"), ["a", "b"]);
}

#[test]
fn wrappers_are_seen_through() {
    let trace = trace(
        "nohup env -u X A=1 timeout -s 9 60 show a\nsrun -N 2 --export=ALL,A=2 docker run --rm -v a:b img bash -c 'show $A'",
    );
    assert_eq!(shown_in(&trace), ["a", "2"]);
    assert_eq!(trace.steps[0].env.get("A").unwrap().text(), "1");
    assert!(trace.steps.iter().any(|step| step.program() == "docker"));
}

#[test]
fn code_that_cannot_be_read_is_a_step_and_may_set_anything() {
    let trace = trace("show \"[$X]\"\neval \"$(generate)\"\nshow \"$X\"\ncurl -s url | bash");
    assert_eq!(shown_in(&trace), ["[]", "${X}"]);
    let unread: Vec<_> =
        trace.steps.iter().filter(|step| matches!(step.program(), "eval" | "bash") && !step.followed).collect();
    assert_eq!((unread.len(), trace.steps[unread[1].piped_from.unwrap()].program()), (2, "curl"));
}

#[test]
fn a_loop_that_waits_ends_and_forgets_its_counter() {
    assert_eq!(shown("n=0\nuntil ready; do n=$((n+1)); done\nif [ $n -gt 50 ]; then show late; fi"), ["late"]);
    assert_eq!(shown("while true; do sleep 1; done &\nfor i in $(seq 900); do ready && break; done\nshow on"), ["on"]);
    assert_eq!(shown("walk() { for p in $(children $1); do walk $p; done; }\nwalk 1\nshow on"), ["on"]);
}

#[test]
fn a_sure_failure_hides_nothing_and_a_sure_end_ends() {
    assert_eq!(shown("[ -n \"$FROM_LAUNCHER\" ] || exit 1\nshow a\nexit 0\nshow b"), ["a"]);
}

#[test]
fn everything_is_reached_on_request() {
    let script =
        "source lib/common.sh\nunused() { show \"$1\"; }\nif false; then show dead; fi\nexit 0\nshow ${X:-late}";
    let trace = trace_with(script, &Options { everything: true, ..Options::default() });
    assert_eq!(shown_in(&trace), ["dead", "late", "${1}"]);
    assert_eq!(shows(&trace).map(|step| step.uncalled).collect::<Vec<_>>(), [false, false, true]);
}

#[test]
fn a_routine_is_skipped_unless_the_script_replaces_what_it_calls() {
    let routines = Routines { library: "lib/common.sh".to_owned(), names: vec!["wait_here".to_owned()].into() };
    let options = Options { routines: Some(routines), ..Options::default() };
    let skipped = trace_with("source lib/common.sh\nwait_here", &options);
    assert!(skipped.steps.iter().all(|step| step.program() != "sleep"));
    assert_eq!(shown_in(&trace_with("source lib/common.sh\nsleep() { show in; }\nwait_here", &options)), ["in"]);
}

#[test]
fn a_watched_variable_counts_where_it_can_matter() {
    let watch = Watch { variable: "N", except_by: vec!["show".to_owned()].leak() };
    let reads = |script| trace_with(script, &Options { watch: Some(watch.clone()), ..Options::default() }).read_watched;
    assert!(!reads("echo $N; show $((N * 2))"));
    assert!(
        ["M=$((N + 1))", "show $([ $N = 1 ] && echo a)", "name=N; other ${!name}", "echo $N > f"]
            .into_iter()
            .all(reads)
    );
}

#[test]
fn sums_left_to_other_programs_are_worked_out() {
    let script = r#"show $(awk "BEGIN{print (2.49-1)/3}") $(awk -v a=3 'BEGIN { printf "%.2f", a/4 }') \
        $(echo "scale=2; 7/3" | bc) $(python3 -c 'print(2.49 - 1)') $(seq -s, 2 2 6)"#;
    assert_eq!(shown(script), ["0.496667|0.75|2.33|1.49|2,4,6"]);
}

#[test]
fn what_brush_misreads_is_mended() {
    assert_eq!(shown("( (show a) )\n((show b) )\nfor ((;;)); do show c; break; done"), ["a", "b", "c"]);
    assert_eq!(shown("( case a in a) show b;; esac )"), ["b"]);
    assert_eq!(shown("\u{feff}show a\r\nshow \u{f0001}\r\n"), ["a", "\u{fffd}"]);
}

#[test]
fn a_test_may_break_its_lines_anywhere() {
    assert_eq!(shown("if [[ a == a && (\n  b == c ||\n  !\n -z x\n) ]]; then\n  show yes\nfi"), ["yes"]);
    assert_eq!(problem("[[ a == a\nshow x"), "jobs/run.sh:2: not valid shell: unexpected word or operator");
}

#[test]
fn a_substitution_may_hold_a_case() {
    assert_eq!(shown("K=$(case b in a) echo 1;; b | c) echo 2;; *) echo 3;; esac)\nshow $K"), ["2"]);
    let script = "K=\"$(\n  case \"x y\" in # size)\n    (a) echo 1 ;;\n\"x y\"|'') echo 2 ;;\n  esac )\"\n\
                  for ((i = 0;; i++)); do show $K; break; done";
    assert_eq!((shown(script), lines("K=$(case a in\na) echo 1;; esac)\nshow x")), (vec!["2".to_owned()], vec![3]));
}

#[test]
fn a_heredoc_in_a_substitution_may_hold_anything() {
    assert_eq!(shown("A=$(cat <<END\n1) it's é\nEND\n)\nshow \"$A\""), ["1) it's é"]);
    assert_eq!(shown("show \"<$(cat <<'END'\n\"( $A\nEND\n)>\""), ["<\"( $A>"]);
    assert_eq!(shown("A=1; show \"$(echo cat) <<END\n$A\nEND\n\""), ["cat <<END\n1\nEND\n"]);
}

#[test]
fn a_script_may_start_itself_again() {
    let files = Literal([("again.sh", "if probe; then bash \"$0\" stop; \"$0\" start; fi\nshow done")].into());
    for everything in [false, true] {
        let trace = evaluate("again.sh", &files, &Options { everything, ..Options::default() });
        assert_eq!(shown_in(&trace).last().unwrap(), "done");
    }
}

#[test]
fn broken_code_names_its_line() {
    assert_eq!(problem("a\nb\nfi\nc"), "jobs/run.sh:3: not valid shell: unexpected word or operator");
    assert!(problem("a\nX=$(if b)\nc").starts_with("jobs/run.sh:2: not valid shell"));
}

#[test]
fn each_limit_is_a_problem() {
    let nested = |open: &str, close: &str, depth| format!("{}a{}", open.repeat(depth), close.repeat(depth));
    let cases = [
        ("f() { f; }; f".to_owned(), "nested blocks and calls"),
        ("a=x; for i in {1..40}; do a=$a$a; done".to_owned(), "bytes in one text"),
        ("show {1..9999}{1..9999}".to_owned(), "words in one command"),
        (
            "i=0; a=x; for i in {1..18}; do a=$a$a; done; while :; do b=$a$i; i=$((i+1)); done".to_owned(),
            "evaluation steps",
        ),
        (nested("if a; then ", "; fi", 500), "nested deeper"),
        (nested("( ", " )", 30), "nested deeper"),
        (nested("${a[", "]}", 9), "nested deeper"),
    ];
    for (script, limit) in cases {
        // The stack of the analysis, not that of a test.
        let found =
            std::thread::Builder::new().stack_size(64 << 20).spawn(move || problem(&script)).unwrap().join().unwrap();
        assert!(found.contains(limit), "{found:?} does not mention {limit}");
    }
}

#[test]
fn set_a_exports_what_is_assigned_while_it_is_on() {
    for (on, off) in [("set -a", "set +a"), ("set -eau", "set +a"), ("set -eo allexport", "set +o allexport")] {
        let trace = trace(&format!("A=1\n{on}\nB=2\nread C <<< 3\ncd /tmp\n{off}\nD=4\nshow"));
        assert_eq!(
            Vec::from_iter(shows(&trace).flat_map(|step| step.env.iter().map(|(name, _)| name))),
            ["B", "C"],
            "{on}"
        );
    }
    assert_eq!(shown_in(&trace("set -o pipefail -- a b\nset -euo pipefail\nshow \"$@\"")), ["a|b"]);
}
