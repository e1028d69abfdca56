use proptest::prelude::*;

use super::*;

fn module(source: &str) -> Rc<Module> {
    evaluate(&Value::Known(source.to_owned()))
}

/// The paths that `source` writes when it is started with `arguments`.
fn written_with(source: &str, arguments: &[&str]) -> Vec<String> {
    let inputs = Inputs { arguments: Some(arguments), variable: &|name| (name == "OUT").then_some("/out") };
    let path = |operation: &Operation| match &operation.kind {
        Kind::Write(path) | Kind::Copy { to: path, .. } => inputs.fill(path),
        _ => Vec::new(),
    };
    module(source).operations.iter().flat_map(path).collect()
}

fn written(source: &str) -> Vec<String> {
    written_with(source, &["run.py"])
}

#[test]
fn a_target_is_followed_through_parameters_and_returns() {
    let source = "import engine.core as core\n\
        def locate():\n    return core.__file__\n\
        def swap(old, path):\n    with open(path, 'w') as out: out.write(old)\n\
        swap('a', path=locate())\n";
    let write = Operation { line: 5, folder: ".".into(), kind: Kind::Write("/site-packages/engine/core.py".into()) };
    assert_eq!(module(source).operations, [write]);
}

#[test]
fn reading_and_replacing_text_write_nothing() {
    assert_eq!(written("text = open('a.py').read()\ntext.replace('a', 'b')  # open('a.py', 'w')\n"), [""; 0]);
    assert_eq!(written("mode = 'rb'\nopen('a.py', mode)\nimport tarfile\ntarfile.open('a', 'r:xz')"), [""; 0]);
}

#[test]
fn a_mode_that_cannot_be_told_is_a_write() {
    assert_eq!(written("open('a.py', pick())\nopen('b.py', **options)"), ["a.py", "b.py"]);
}

#[test]
fn a_later_assignment_replaces_an_earlier_one_and_branches_add_up() {
    assert_eq!(written("p = 'a.py'\np = 'b.log'; open(p, mode='a')\np = 'c'\n"), ["b.log"]);
    assert_eq!(written("p = 'a'\nif x:\n    p = 'b'\nelif y:\n    p = 'c'\nopen(p, 'w')"), ["b", "c", "a"]);
    assert_eq!(written("p = 'a'\nif x:\n    p = 'b'\n    open(p, 'w')"), ["b"]);
}

#[test]
fn a_quoted_value_is_the_real_one() {
    assert_eq!(written(r#"open("/e\x6eg" 'ine/' f"{'a'}.py", "\167")"#), ["/engine/a.py"]);
    assert_eq!(written("open('%s/%s' % ('a', 'b'), 'w'); open('{}/{x}'.format('c', x='d'), 'w')"), ["a/b", "c/d"]);
}

#[test]
fn every_way_of_naming_a_function_is_resolved() {
    for start in [
        "import shutil as sh\nsh.copy",
        "from shutil import copyfile as put\nput",
        "from shutil import *\ncopy2",
        "import shutil\nput = shutil.move\nput",
        "getattr(__import__('shutil'), 'copy')",
        "import importlib\nimportlib.import_module('os').replace",
    ] {
        assert_eq!(written(&format!("{start}('a', 'b')")), ["b"], "{start}");
    }
}

#[test]
fn paths_are_computed() {
    let source = "import os, importlib.util\nfrom pathlib import Path\n\
        root = Path(importlib.util.find_spec('engine').origin).resolve().parent\n\
        EDITS = {'v1/a.py': 1, 'b.py': 2}\n\
        for name, _ in EDITS.items():\n    (root / name).write_text('')\n\
        root.parents[0].joinpath('c.txt').with_suffix('.pth').open('a')\n\
        open(os.path.join(os.environ['OUT'], os.getenv('UNSET')), 'w')\n";
    let paths =
        ["/site-packages/engine/v1/a.py", "/site-packages/engine/b.py", "/site-packages/c.pth", "/out/${UNSET}"];
    assert_eq!(written(source), paths);
}

#[test]
fn fields_of_objects_are_followed() {
    let source = "class Edit:\n    path: str\n    def apply(self):\n        open(self.path, 'w')\n\
        for edit in [Edit('a'), Edit(path='b')]:\n    edit.apply()\n";
    assert_eq!(written(source), ["a", "b"]);
}

#[test]
fn arguments_are_filled_in_for_each_run() {
    let by_position = "import sys\n_, target = sys.argv[1:3]\nopen(target, 'w')";
    assert_eq!(written_with(by_position, &["run.py", "a", "/opt/x1"]), ["/opt/x1"]);
    assert_eq!(written_with(by_position, &["run.py", "a", "/opt/x2"]), ["/opt/x2"]);
    let by_name = "p = argparse.ArgumentParser()\np.add_argument('--in-file')\np.add_argument('-o', '--out-file')\n\
        open(p.parse_args().out_file, 'w')";
    assert_eq!(written_with(by_name, &["run.py", "--in-file", "a", "--out-file=b"]), ["b"]);
}

#[test]
fn commands_are_recorded_with_their_folder() {
    let source =
        "import subprocess as sp, sys\nc = [sys.executable, '-m', 'pip']\nc += ['install', '.']\nsp.run(c, cwd='/src')";
    let words = ["python3", "-m", "pip", "install", "."].map(str::to_owned).into();
    assert_eq!(module(source).operations, [Operation { line: 4, folder: "/src".into(), kind: Kind::Run(words) }]);
}

#[test]
fn keys_are_set_by_subscript_and_by_update() {
    let module = module("c = load()\nc['a'] = 3\nassert c['b'] == 1\nc.update({'d': n + 1}, e='x')\n");
    let pair = |operation: &Operation| match &operation.kind {
        Kind::SetKey { key, value } => format!("{key}={value}"),
        other => format!("{other:?}"),
    };
    assert_eq!(module.operations.iter().map(pair).collect::<Vec<_>>(), ["a=3", "d=${number}", "e=x"]);
}

#[test]
fn a_syntax_error_has_its_line() {
    let (line, message) = module("x = 1\ndef tune(:\n").error.clone().unwrap();
    assert_eq!((line, message.starts_with("not valid Python")), (2, true));
}

#[test]
fn unknown_segments_of_a_heredoc_are_no_syntax_error() {
    let module = evaluate(&Value::Unknown("n = ${N} * 2\nopen('$(find '(a)')/x.py', 'w')".into()));
    assert_eq!((&module.error, &module.operations[0].kind), (&None, &Kind::Write("$(find '(a)')/x.py".into())));
}

#[test]
fn calls_that_multiply_end_and_hide_nothing() {
    let functions = (0..40).map(|n| format!("def f{n}(p):\n    f{0}(p)\n    f{0}(p + 'x')\n", n + 1));
    let source =
        functions.collect::<String>() + "def f40(p):\n    pass\nf0('a')\ndef last():\n    open('kept.py', 'w')\nlast()";
    assert_eq!(written(&source), ["kept.py"]);
}

proptest! {
    #![proptest_config(crate::syntax::seeded(256))]

    #[test]
    fn a_write_is_found_ahead_of_any_rubbish(
        rubbish in r#"(def |open|import |for | in | as |return |f|é|\$|\.parent|\.with_suffix|%|[(){}\[\]'".,:;=#/*\\ \n]){0,60}"#,
        is_expanded: bool,
    ) {
        let source = format!("open('kept.py', 'w')\nx = 1\n{rubbish}");
        let module = evaluate(&if is_expanded { Value::Unknown(source) } else { Value::Known(source) });
        prop_assert_eq!(&module.operations[0].kind, &Kind::Write("kept.py".into()));
    }
}
