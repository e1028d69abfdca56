use serde_json::json;

use super::*;

#[test]
fn literals_are_read_and_the_rest_is_marked() {
    let text = "// 注释\nexport const c = {\n  n: 8, 'x': [0.5, `a${b}`, ...more],\n  f(s) { return <p/> },\n};";
    let module = parse("a.jsx", text).unwrap();
    let config = module.binding("c").unwrap();
    assert_eq!(config.to_json(), json!({"n": 8, "x": [0.5, "a${computed}", COMPUTED], "f": COMPUTED}));
    assert_eq!(config.get("f").unwrap().line, 4);
    assert!(is_computed(config) && !is_computed(config.get("n").unwrap()));
}

#[test]
fn constants_are_put_in_place_and_a_statement_that_runs_on_loading_is_an_effect() {
    let module = parse("a.jsx", "const a = ['x']; let b = [];\nexport const c = { a, b };\nc.a.push(1);").unwrap();
    assert_eq!(module.binding("c").unwrap().to_json(), json!({"a": ["x"], "b": COMPUTED}));
    assert_eq!(module.first_effect, Some(3));
}

#[test]
fn a_module_runs_as_a_script_with_its_elements_as_calls() {
    let text = "import { Card } from 'x';\nexport const a = <p id='é' {...{ b: 1 }} style={gone}>\n  {[1].map((n) => <><Card on />{n}</>)}z</p>;
        export default { flags: [] };";
    let helpers = "const $element = (...all) => all, $at = (line) => line;";
    let script = format!("{helpers} JSON.stringify((() => {{{}}})())", parse("a.jsx", text).unwrap().script);
    let element = json!(["p", {"id": "é", "b": 1}, [["", {}, [null, {"on": true}], 1]], "z"]);
    assert_eq!(run(&script), Ok(json!({"a": element, "Default": 4})));
}

#[test]
fn a_script_has_no_way_out_and_cannot_run_or_grow_for_ever() {
    let globals =
        "JSON.stringify([typeof std, typeof os, typeof fetch, typeof require, typeof Date, typeof performance])";
    assert_eq!(run(globals), Ok(vec!["undefined".to_owned(); 6]));
    let endless = "for (;;) try { for (;;); } catch {}";
    for script in [endless, "const f = () => f() + 1; f()", "const all = []; for (;;) all.push('x'.repeat(1 << 26))"] {
        assert!(run::<String>(script).is_err(), "{script}");
    }
}

#[test]
fn strings_are_found_inside_functions() {
    let module = parse("a.jsx", "const f = (s) => {\n  if (s) return ['--a', 'b'];\n  return `--c ${s}`;\n};").unwrap();
    assert_eq!(module.strings, [("--a b".to_owned(), 2), ("--c ${computed}".to_owned(), 3)]);
}

#[test]
fn a_syntax_error_names_its_line() {
    assert_eq!(parse("a.jsx", "const a = 1;\nconst = 2;").unwrap_err().at.line, 2);
}
