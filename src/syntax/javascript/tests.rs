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
fn constants_are_put_in_place_within_their_scope() {
    let text = "const a = ['outer'], base = { n: 1, m: 1 }; let b = [];
        export const c = (() => { const a = ['inner']; function f() {} return { ...base, m: 2, a: [...a, 3], b }; })();
        export const d = a;";
    let module = parse("a.jsx", text).unwrap();
    assert_eq!(module.binding("c").unwrap().to_json(), json!({"n": 1, "m": 2, "a": ["inner", 3], "b": COMPUTED}));
    assert_eq!((module.binding("d").unwrap().to_json(), module.first_effect), (json!(["outer"]), None));
}

#[test]
fn a_statement_that_runs_on_loading_is_an_effect() {
    let effect = |text| parse("a.jsx", text).unwrap().first_effect;
    assert_eq!(effect("const c = { a: [] };\nc.a.push(1);"), Some(2));
    assert_eq!(
        effect("const c = (() => {\n  const a = [];\n  for (const b of d) a.push(b);\n  return a;\n})();"),
        Some(3)
    );
    assert_eq!(effect("import a from 'a';\nexport const View = () => { draw(); };"), None);
}

#[test]
fn one_known_field_decides_a_test_or_leaves_it_open() {
    let cases = [
        ("s.hw === 'a'", Some(true)),
        ("s.hw !== 'a' && s.size > 1", Some(false)),
        ("!OTHERS.includes(s.hw) || isBig(s)", Some(true)),
        ("OTHERS.includes(s.hw) || isBig(s)", None),
        ("['b', ...more].includes(s.hw)", None),
        ("'abc'.includes(s.hw)", None),
        ("s.quant === 'a'", None),
        ("other.hw === 'a'", None),
        ("s.hw === wanted", None),
    ];
    for (test, expected) in cases {
        let module = parse("a.jsx", &format!("const OTHERS = ['b', 'c'], f = (s) => {test};")).unwrap();
        let Some(Function::Tests(read)) = module.function(module.binding("f").unwrap()) else { panic!("{test}") };
        assert_eq!(read.holds("hw", "a"), expected, "{test}");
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
