use super::changelog::{Change, new_entries};
use super::{Catalog, Entry, hardware_of};
use crate::launch::Scenario;
use crate::launch::testing::changelog_entry;

const MASTER: &str = "\
other: {image: x}

mixed:
  image: vendor/engine:v1
  runner: cluster:gb200-nv
  multinode: true
  scenarios:
    fixed-seq-len:
    - isl: 8192
      osl: 1024
      search-space:
      - { tp: 8, conc-start: 4, conc-end: 24 }
      - { tp: 8, conc-start: 0, conc-end: 4 }
    agentic-coding:
    - dram-utilization: 0.5
      search-space:
      - conc-list: [3]
        decode: { tp: 4, additional-settings: ['SIZE=3', 'MODE=\"a=b\"'] }
        prefill: { additional-settings: ['SIZE=1', 7] }
";

fn entry_in(master: &str, key: &str) -> Option<Entry> {
    let snapshot = crate::facts::testing::snapshot(&[("configs/gpu-master.yaml", master)], &[]);
    let main = snapshot.sides().main;
    Catalog::load(main, &crate::policy::load(main).unwrap()).get(key).cloned()
}

#[test]
fn rows_have_their_scenario_points_and_lines() {
    let entry = entry_in(MASTER, "mixed").unwrap();
    let rows: Vec<_> = entry.rows.iter().map(|row| (row.at.line, row.scenario, row.concurrencies.clone())).collect();
    let fixed = Scenario::FixedLength { isl: 8192, osl: 1024 };
    assert_eq!(rows, [(12, fixed, vec![4, 8, 16, 24]), (13, fixed, vec![]), (17, Scenario::Agentic, vec![3])]);
    assert_eq!((&*entry.hardware, entry.multinode, entry.at.line), ("gb200", true, 3));
    assert_eq!(entry.rows[2].fields.known("dram-utilization"), Some("0.5"));
    assert_eq!(entry.rows[2].fields.get("decode.tp").unwrap().at.line, 18);
}

#[test]
fn the_decode_worker_exports_last() {
    let exported = entry_in(MASTER, "mixed").unwrap().rows[2].launcher_env();
    assert_eq!((exported.known("SIZE"), exported.known("MODE")), (Some("3"), Some("a=b")));
}

#[test]
fn points_do_not_depend_on_how_rows_are_written() {
    let written = |rows: &str| {
        entry_in(&format!("k: {{scenarios: {{agentic-coding: [{{search-space: [{rows}]}}]}}}}"), "k").unwrap()
    };
    let (range, lists) = (
        written("{tp: 8, conc-start: 4, conc-end: 8}"),
        written("{conc-list: [8], ep: 1, tp: 8}, {tp: 8, conc-list: [4]}"),
    );
    assert_eq!(range.points(), lists.points());
    assert_ne!(range.points(), written("{tp: 8, ep: 8, conc-list: [4, 8]}").points());
}

#[test]
fn a_runner_label_gives_its_sku() {
    assert_eq!(
        ["b200", "cluster:gb200-nv", "mi355x-disagg", "h100_3"].map(hardware_of),
        ["b200", "gb200", "mi355x", "h100"]
    );
}

#[test]
fn new_entries_are_the_same_wherever_they_stand_and_whatever_they_link() {
    let (old, theirs) = (changelog_entry("a", "1", ""), changelog_entry("b", "2", ""));
    let signed = new_entries(&old, &(changelog_entry("c", "XXX", "") + &old)).unwrap();
    let relaid = "- pr-link: 7\n  description:\n  - Tune it.\n  config-keys: [c]\n";
    assert_eq!(signed.len(), 1);
    assert_eq!(new_entries(&(old.clone() + &theirs), &(old.clone() + &theirs + relaid)).unwrap(), signed);
    assert_ne!(new_entries(&old, &(old.clone() + &changelog_entry("c", "7", "evals-only: true"))).unwrap(), signed);
}

#[test]
fn old_entries_are_told_from_new_ones() {
    let entries = |list: &[(&str, &str, &str)]| {
        list.iter().map(|(key, number, more)| changelog_entry(key, number, more)).collect::<String>()
    };
    let before = entries(&[("a", "1", ""), ("b", "XXX", ""), ("c", "3", ""), ("d", "4", "")]);
    let after = entries(&[("a", "1", ""), ("b", "2", ""), ("c", "3", "all-evals: true"), ("a", "7", "")]);
    let change = Change::between("log", &before, &after);
    let lines = [change.added, change.relinked, change.reworded, change.removed]
        .map(|items| items.iter().map(|item| item.at.line).collect::<Vec<_>>());
    assert_eq!(lines, [[13], [5], [9], [13]]);
}

#[test]
fn an_entry_that_was_already_broken_hides_no_new_one() {
    let broken = "- config-keys: [a]\n  description: a: b\n";
    let change = Change::between("log", broken, &format!("{broken}\n{}", changelog_entry("b", "7", "")));
    assert_eq!((change.added.len(), change.problem), (1, None));
    assert_eq!(new_entries("", broken).unwrap_err().at.line, 2);
}
