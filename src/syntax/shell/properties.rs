//! The evaluator against real bash, on generated scripts that use only the shell's own commands.

use std::collections::BTreeSet;
use std::process::Command;
use std::rc::Rc;

use proptest::prelude::*;
use proptest::sample::select;

use super::Options;
use super::tests::{shown, trace, trace_with};

const PRELUDE: &str = "a=one; b='two  words'; c=; n=3; list=(p 'q r' ''); declare -A map=([k]=v); set -- x 'y z'\n\
                       f() { local a=inner; show f \"$#\" \"$@\" $a; b=${1:-$b}; return $((n % 2)); }\n";
const PROBES: usize = 3;

fn expansion() -> impl Strategy<Value = String> {
    let operations = [
        "", ":-d e", "-d", ":+alt", "+alt", ":=set", "#*o", "##*o", "%o*", "%%o*", "/o/0", "//[ow]/-", "/#t/T", "^^",
        ":1:2", ": -2",
    ];
    let fixed = [
        "${#a}",
        "${list[@]}",
        "${list[*]}",
        "${list[1]}",
        "${list[-1]}",
        "${#list[@]}",
        "${list[@]:1}",
        "${!list[@]}",
        "${map[k]}",
        "${map[$a]:-none}",
        "$@",
        "$*",
        "$#",
        "$1",
        "${@:2}",
        "$((n * 2 + 1))",
        "$((n > 3 ? n / 2 : -n))",
        "$(echo $b)",
        "$(printf '%s,' \"${list[@]}\")",
        "$(printf '%03d-%s' $n \"$a\")",
        "`echo $a`",
    ];
    let parameter = (select(vec!["a", "b", "c", "u"]), select(operations.to_vec()));
    prop_oneof![
        parameter.prop_map(|(name, operation)| format!("${{{name}{operation}}}")),
        select(fixed.to_vec()).prop_map(String::from)
    ]
}

fn word() -> impl Strategy<Value = String> {
    let literal =
        select(vec!["w", "--flag=", "'s  q'", "\"\"", "\\ ", "\"\\\"j\\\"\"", "$'t\\tt'", ":"]).prop_map(String::from);
    let piece = prop_oneof![literal, expansion(), expansion().prop_map(|inner| format!("\"{inner}\""))];
    prop::collection::vec(piece, 1..3).prop_map(|pieces| pieces.concat())
}

fn condition(probes: bool) -> BoxedStrategy<String> {
    let fixed = [
        "[ -z \"$c\" ]",
        "[[ $b == *o* ]]",
        "[[ $a != one || -n $u ]]",
        "[ $n -gt 3 ]",
        "(( n % 2 ))",
        "[[ $b =~ ^t(.)o ]]",
        "! [ \"$a\" = \"$b\" ]",
        "f",
        "[[ -v u ]]",
        "test \"$a\" -a \"$c\"",
    ];
    let known = select(fixed.to_vec()).prop_map(String::from);
    let probe =
        (0..PROBES, any::<bool>()).prop_map(|(n, is)| format!("[ \"$p{n}\" {} y ]", if is { "=" } else { "!=" }));
    if probes { prop_oneof![1 => known, 3 => probe].boxed() } else { known.boxed() }
}

fn script(probes: bool) -> impl Strategy<Value = String> {
    let simple = prop_oneof![
        3 => (word(), word()).prop_map(|(first, second)| format!("show {first} {second}")),
        2 => (select(vec!["a=", "b=", "c=", "a+=", "map[k]=", "list[1]="]), word()).prop_map(|(target, value)| format!("{target}{value}")),
        1 => word().prop_map(|value| format!("list+=({value})")),
        1 => word().prop_map(|value| format!("f {value}")),
        1 => select(vec!["n=$((n + 1))", "unset c", "shift", "read -r a c <<< \"$b\"", "printf -v c %s-%s $n $n", "show {1..3}{x,y}"]).prop_map(String::from),
    ];
    let command = simple.prop_recursive(3, 12, 3, move |inner| {
        let parts = (condition(probes), inner.clone(), inner, 0..8);
        parts.prop_map(|(test, first, second, shape)| match shape {
            0 | 1 => format!("if {test}; then {first}; else {second}; fi"),
            2 => format!("{{ {test} && {{ {first}; :; }} || {{ {second}; }}; }}"),
            3 => format!("for i in 1 2; do {first}; if {test}; then break; fi; {second}; done"),
            4 => format!("for i in 1 2; do {test} && continue; {first}; done"),
            5 => format!("case $a in one|t*) {first};; *) {second};; esac"),
            6 => format!("( {first} ); {second}"),
            _ => format!("g() {{ {first}; {test} && return; {second}; }}; g x y"),
        })
    });
    prop::collection::vec(command, 1..5)
        .prop_map(|commands| format!("{PRELUDE}{}\nshow \"$a\" \"$b\" $n", commands.join("\n")))
}

/// What `show` is given under bash, with the probes that `answers` has bits for set to `y`.
fn under_bash(script: &str, answers: usize) -> Vec<String> {
    let probes: String =
        (0..PROBES).map(|n| format!("p{n}={}; ", if answers >> n & 1 == 1 { "y" } else { "n" })).collect();
    let code = format!("set -f; show() {{ local IFS='|'; printf '%s\\0' \"$*\"; }}; {probes}\n{script}");
    let output = Command::new("bash").args(["--norc", "-c", &code]).env_clear().output().unwrap();
    String::from_utf8_lossy(&output.stdout).split_terminator('\0').map(String::from).collect()
}

/// Associative arrays need bash 4, which macOS lacks.
fn has_modern_bash() -> bool {
    Command::new("bash").args(["-c", "declare -A map"]).output().is_ok_and(|output| output.status.success())
}

fn distinct(lines: impl IntoIterator<Item = String>) -> BTreeSet<String> {
    lines.into_iter().collect()
}

proptest! {
    #![proptest_config(crate::syntax::seeded(200))]

    #[test]
    fn known_scripts_give_what_bash_gives(script in script(false)) {
        if has_modern_bash() {
            prop_assert_eq!(distinct(shown(&script)), distinct(under_bash(&script, 0)), "{}", script);
        }
    }

    #[test]
    fn an_updated_environment_is_the_one_read_afresh(
        exports in select(vec!["export a b", "set -a", "export c; export -n c; export n"]),
        script in script(false),
    ) {
        let variables = |options: Options| -> BTreeSet<_> {
            let steps = trace_with(&format!("{exports}\n{script}"), &options).steps;
            let values = |step: &super::Step| Vec::from_iter(step.env.iter().map(|(name, word)| format!("{name}={}", word.text())));
            steps.iter().map(|step| (step.at.line, values(step))).collect()
        };
        let afresh = Options { pairs_env: Some(Rc::new(|_| true)), ..Options::default() };
        prop_assert_eq!(variables(Options::default()), variables(afresh), "{}", script);
    }

    #[test]
    fn any_text_is_read_without_a_panic(text in r#"([a-c0-9 \n;|&<>(){}\[\]$"'`\\=#%:*é-]|if |then |fi|\$\{|\$\(|<<|echo |eval ){0,40}"#) {
        let lines = text.lines().count().max(1) as u32;
        prop_assert!(trace(&text).steps.iter().all(|step| !step.argv.is_empty() && step.at.line <= lines));
    }
}

proptest! {
    #![proptest_config(crate::syntax::seeded(60))]

    /// Nothing that can happen is lost, and no values are mixed that no run would give together.
    #[test]
    fn undecided_scripts_give_what_bash_gives_under_every_answer(script in script(true)) {
        let read = distinct(shown(&format!("p0=$(ask); p1=$(ask); p2=$(ask)\n{script}")));
        if has_modern_bash() {
            prop_assert_eq!(read, distinct((0..1 << PROBES).flat_map(|answers| under_bash(&script, answers))), "{}", script);
        }
    }
}
