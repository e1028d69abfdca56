use itertools::Itertools;
use proptest::prelude::*;
use serde_json::json;

use super::testing::{map, seeded};
use super::*;

#[test]
fn nodes_know_the_line_that_defines_them() {
    let root = parse("a.yml", "\u{feff}base: &b\r\n  tp: 8\r\nrow:\r\n  <<: *b\r\n  conc:\r\n    - 4\r\n").unwrap();
    assert_eq!(root.get("row").unwrap().to_json(), json!({"conc": [4], "tp": 8}));
    assert_eq!(root.at("row.tp").unwrap().line, 2);
    assert_eq!(root.at("row.conc").unwrap().items()[0].line, 6);
}

#[test]
fn the_last_of_two_keys_wins_and_says_so() {
    let root = parse("a.yml", "mode: on\nmode: off\n").unwrap();
    let mode = root.get("mode").unwrap();
    assert_eq!((mode.as_str(), mode.line, mode.repeats_key), (Some("off"), 2, true));
}

#[test]
fn long_comments_and_ids_that_look_like_numbers_are_read() {
    let text = format!("rows:\n{}- revision: 12e4567\n  id: 0042\n", "# - retired: 1\n".repeat(2000));
    assert_eq!(parse("a.yml", &text).unwrap().get("rows").unwrap().items()[0].text_at("id").unwrap(), "0042");
}

#[test]
fn an_empty_file_is_null() {
    assert_eq!(parse("a.yml", "# nothing\n").unwrap().data, Data::Null);
}

#[test]
fn a_broken_file_names_its_line() {
    assert_eq!(parse("a.yml", "a: 1\nb: c: d\n").unwrap_err().at, Location::new("a.yml", 2));
}

#[test]
fn an_alias_bomb_is_refused() {
    let levels = (1..30).map(|level| format!("k{level}: &k{level} [*k{0}, *k{0}, *k{0}]\n", level - 1));
    assert!(parse("a.yml", &format!("k0: &k0 x\n{}", levels.collect::<String>())).is_err());
}

/// Block style, with every scalar and empty collection as JSON.
fn block(value: &Json, indent: usize) -> String {
    let line = |opening: String, inner| format!("\n{}{opening}{}", " ".repeat(indent), block(inner, indent + 2));
    match value {
        Json::Object(map) if !map.is_empty() => map.iter().map(|(key, inner)| line(format!("{key}:"), inner)).join(""),
        Json::Array(items) if !items.is_empty() => items.iter().map(|inner| line("-".to_owned(), inner)).join(""),
        _ => format!(" {value} # note"),
    }
}

/// Lines that tempt a cut in the wrong place.
fn tricky_text() -> impl Strategy<Value = String> {
    let lines = vec![
        "a: 1",
        "a: 2",
        "b:",
        "c:",
        "  d: 1",
        "- 1",
        "- e: 1",
        "  - 2",
        "# f: 1",
        "",
        "g: \"open",
        "h: close\"",
        "i: [1,",
        "j: 2]",
        "k: &x {d: 3}",
        "l: *x",
        "<<: *x",
        "- &y 3",
        "- *y",
        "m: |",
        "  text",
        "---",
        "...",
        "bare",
        "'n': 1",
        "? o",
        ": 1",
    ];
    let text = prop::collection::vec(prop::sample::select(lines), 0..7);
    (text, prop::sample::select(vec!["\n", "\r\n"])).prop_map(|(lines, end)| lines.join(end) + end)
}

/// The top-level items with their lines, the last of equal keys winning.
fn top_level(parts: &[Part]) -> Vec<(String, Json, u32)> {
    let mut items = IndexMap::new();
    for Part { node, lines_before } in parts {
        for item in node.items() {
            items.insert(items.len().to_string(), (item.to_json(), item.line + lines_before));
        }
        items.extend(node.entries().map(|(key, value)| (key.to_owned(), (value.to_json(), value.line + lines_before))));
    }
    items.into_iter().map(|(key, (json, line))| (key, json, line)).sorted_by(|a, b| a.0.cmp(&b.0)).collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn data_survives_block_and_flow_style(data in map()) {
        prop_assert_eq!(&parse("a.yml", &block(&data, 0)).unwrap().to_json(), &data);
        prop_assert_eq!(&parse("a.yml", &data.to_string()).unwrap().to_json(), &data);
    }

    #[test]
    fn any_text_gives_a_tree_or_a_line_within_it(text in "[a-c1 \t\n:#&*!|>?%@\\[\\]{},'\"感-]{0,40}") {
        if let Err(problem) = parse("a.yml", &text) {
            prop_assert!((1..=text.lines().count() + 1).contains(&(problem.at.line as usize)));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, ..seeded() })]

    #[test]
    fn sections_mean_what_the_whole_file_means(text in tricky_text()) {
        let document = parse_in_sections("a.yml", &text);
        match parse("a.yml", &text) {
            Ok(node) => {
                prop_assert_eq!(&document.problem, &None);
                prop_assert_eq!(top_level(&document.parts), top_level(&[Part { node: node.into(), lines_before: 0 }]));
            }
            Err(problem) => prop_assert_eq!(document.problem, Some(problem)),
        }
    }
}
