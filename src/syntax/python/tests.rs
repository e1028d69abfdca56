use proptest::prelude::*;

use super::*;

fn written(source: &str) -> Vec<(u32, Vec<ValueSource<'_>>)> {
    Module::read(source).writes().into_iter().map(|write| (write.line, write.sources)).collect()
}

#[test]
fn a_target_is_followed_through_parameters_and_returns() {
    let source = "import engine.core as core\n\
        def locate():\n    return core.__file__\n\
        def swap(old, path):\n    with open(path, 'w') as out: out.write(old)\n\
        swap('a', path=locate())\n";
    assert_eq!(written(source), [(5, vec![ValueSource::Module("engine.core".into()), ValueSource::Locator])]);
}

#[test]
fn reading_and_replacing_text_write_nothing() {
    assert_eq!(written("text = open('a.py').read()\ntext.replace('a', 'b')  # open('a.py', 'w')\n"), []);
}

#[test]
fn a_later_assignment_replaces_an_earlier_one() {
    assert_eq!(
        written("p = 'a.py'\np = 'b.log'; open(p, mode='a')\np = 'c'\n"),
        [(2, vec![ValueSource::Text("b.log")])]
    );
}

#[test]
fn a_method_writes_to_its_whole_receiver() {
    let source = "root = argv[2]\nif True: (root / f'{root}.py').write_text('''\nx''')\n";
    assert_eq!(written(source), [(2, vec![ValueSource::Argument(Some(2)), ValueSource::Text("{root}.py")])]);
}

#[test]
fn keys_are_set_by_subscript_and_by_update() {
    let module = Module::read("c['a'] = 3\nassert c['b'] == 1\nc.update({'d': n + 1}, e='x')\n");
    let pairs: Vec<_> = module.assignments_by_key().into_iter().map(|set| (set.key, set.value)).collect();
    assert_eq!(pairs, [("a", Some("3")), ("d", None), ("e", Some("x"))]);
}

proptest! {
    #![proptest_config(crate::syntax::seeded(256))]

    #[test]
    fn a_write_is_found_ahead_of_any_rubbish(
        rubbish in r#"(def |open|import |for | in | as |return |f|é|[(){}\[\]'".,:;=#\\ \n]){0,60}"#,
    ) {
        let source = format!("open('kept.py', 'w')\n{rubbish}");
        prop_assert_eq!(written(&source).swap_remove(0), (1, vec![ValueSource::Text("kept.py")]));
    }
}
