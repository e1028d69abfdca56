//! Many files of a commit come from one archive.

use signoff_gate::demo::fake_github::Reply;
use signoff_gate::demo::scenario::{Pull, edits};

use crate::faults::refuse;
use crate::support::Gate;

const PATCH: &str = "sed -i 's/a/b/' /usr/lib/python3/dist-packages/vllm/config/cache.py\n";

/// A pull request with `count` new scripts, and then the `extra` files.
fn with_scripts(gate: &Gate, count: usize, extra: &[(&str, &str)]) -> Pull {
    let mut files = edits(extra.iter().copied());
    files.extend((0..count).map(|n| (format!("benchmarks/tools/t{n}.sh"), Some(format!("echo {n}\n")))));
    gate.home.open("Add tools", files)
}

fn count(gate: &Gate, part: &str) -> usize {
    gate.github.requests().iter().filter(|request| request.target.contains(part)).count()
}

#[test]
fn hundreds_of_files_cost_one_archive_and_a_few_cost_none() {
    for (files, archives) in [(300, 1), (2, 0)] {
        let gate = Gate::new();
        assert_eq!(gate.check(&with_scripts(&gate, files, &[]))["verdict"], "pending");
        assert_eq!(count(&gate, "/zipball/"), archives);
        assert!(gate.github.requests().len() <= 40, "{:?}", gate.github.requests());
    }
}

#[test]
fn old_versions_that_are_read_one_by_one_come_from_a_second_archive() {
    let scripts = |line: &str| edits((0..200).map(|n| (format!("benchmarks/tools/t{n}.sh"), format!("{line} {n}\n"))));
    let gate = Gate::new();
    gate.home.land("Add tools", scripts("echo old"));
    assert_eq!(gate.check(&gate.home.open("Edit tools", scripts("echo new")))["verdict"], "pending");
    assert_eq!(count(&gate, "/zipball/"), 2);
}

#[test]
fn a_file_that_the_archive_drops_or_rewrites_is_fetched_as_a_blob() {
    let (dropped, rewritten) = ("benchmarks/tools/dropped.sh", "benchmarks/tools/rewritten.sh");
    let attributes = format!("{dropped} export-ignore\n{rewritten} export-subst\n");
    let gate = Gate::new();
    let files = [(".gitattributes", &*attributes), (dropped, PATCH), (rewritten, "echo '$Format:%H$'\n")];
    let pull = with_scripts(&gate, 40, &files);
    let report = gate.check(&pull);
    let row = report["checks"].as_array().unwrap().iter().find(|row| row["id"] == "engine-patch").unwrap();
    assert!(row.to_string().contains(dropped), "{row}");
    for path in [dropped, rewritten] {
        let head = pull.head();
        let id = gate.home.with(|repository| repository.git.object(&head, path).unwrap().to_owned());
        assert_eq!(count(&gate, &format!("/git/blobs/{id}")), 1, "{path}");
    }
}

#[test]
fn a_missing_corrupt_oversize_or_unreachable_archive_gives_the_same_verdict() {
    let gate = Gate::new();
    let pull = with_scripts(&gate, 20, &[("benchmarks/tools/patch.sh", PATCH)]);
    let expected = gate.check(&pull);
    let oversize = Reply::bytes(200, vec![0; (16 << 20) + 1]);
    for reply in [Reply::not_found(), Reply::bytes(200, "not a zip"), oversize, Reply::bad_gateway()] {
        refuse(&gate, "/archives/", reply);
        assert_eq!(gate.check(&pull), expected);
    }
}

#[test]
fn without_an_archive_an_evaluation_stops_at_its_budget_and_an_outage_stays_an_outage() {
    let gate = Gate::new();
    let pull = with_scripts(&gate, 300, &[]);
    refuse(&gate, "/archives/", Reply::not_found());
    let report = gate.check(&pull);
    assert!(report["summary"].as_str().unwrap().contains("more than 180 calls"), "{report}");
    assert!(gate.github.requests().iter().filter(|request| request.is_charged()).count() <= 180);

    refuse(&gate, "/archives/", Reply::bad_gateway());
    let report = gate.check(&pull);
    assert!(report["summary"].as_str().unwrap().contains("GitHub is unavailable"), "{report}");
}
