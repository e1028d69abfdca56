use super::*;
use crate::facts::Signoff;
use crate::facts::checklist::Checklist;

const OPENING: &str = "As a PR reviewer and CODEOWNER";
const ITEMS: [&str; 6] = [
    "Verified that the general code quality is no worse than before.",
    "Verified that this PR passes evals. Please link the run that shows it.",
    "Verified that speculative runs are benchmarked with the chat template.",
    "Verified that this PR does not patch the engine: the pinned image runs as shipped, unless a [waiver](https://example.com/w) says why.",
    "Verified that the lunar calendar was consulted before benchmarking.",
    "If any of the above cannot be met, the reason is below.",
];

fn checklist(lines: &[String]) -> String {
    format!("{OPENING}, I have:\n{}\n", lines.join("\n"))
}

/// The outcome for a sign-off that checks every item, but for the line at `index`, which is replaced.
fn judged(index: usize, line: &str, detail: &str) -> Outcome {
    let page = format!("```\n{}```", checklist(&ITEMS.map(|item| format!("- [ ] {item}"))));
    let base = [
        ("docs/PR_REVIEW_CHECKLIST.md", page.as_str()),
        (".github/signoff-gate.yml", "profile: flat\nchecks:\n  engine-patch: off\n  evals: off\n"),
    ];
    let mut context = CheckContext::of_files(&base, &[("README.md", "new")]);
    let mut lines = ITEMS.map(|item| format!("- [x] {item}"));
    lines[index] = line.to_owned();
    let parsed = Checklist::parse(&format!("{}\n{detail}", checklist(&lines)), OPENING).unwrap();
    context.facts.signoffs = vec![Signoff { items: parsed.items, detail: parsed.detail, ..Signoff::default() }];
    check(&context)
}

fn empty(index: usize, remark: &str, detail: &str) -> Status {
    judged(index, &format!("- [ ] {}{remark}", ITEMS[index]), detail).status
}

#[test]
fn shortened_and_annotated_items_count() {
    for (index, line) in
        [(3, "No engine patches"), (1, "Evals passed: https://example.com/1"), (0, "Code quality is fine")]
    {
        assert_eq!(judged(index, &format!("- [x] {line}"), "").summary, "all 6 items are checked", "{line}");
    }
}

#[test]
fn a_label_stands_for_the_item_of_its_topic_alone() {
    assert_eq!(judged(1, "- [x] GSM8K fine", "").summary, "all 6 items are checked");
    assert_eq!(judged(3, "- [x] GSM8K fine", "").status, Status::Fail);
}

#[test]
fn a_missing_item_is_named_and_no_other_line_stands_in() {
    for line in [String::new(), format!("- [x] {}", ITEMS[0]), "- [x] Looks good to me".to_owned()] {
        let summary = judged(3, &line, "").summary;
        assert!(summary.starts_with("the sign-off lacks 1 item: `Verified that this PR does not patch"), "{summary}");
    }
}

#[test]
fn items_that_do_not_apply_may_be_empty_or_missing() {
    assert_eq!([empty(2, "", ""), empty(5, "", ""), judged(2, "", "").status], [Status::Pass; 3]);
}

#[test]
fn an_empty_box_needs_a_reason_that_speaks_to_it() {
    assert_eq!(empty(3, "", ""), Status::Fail);
    assert_eq!(empty(3, "", "The evals box is unchecked as none ran.\nhttps://example.com/patch"), Status::Fail);
    assert_eq!(empty(3, "", "We patch one constant until the next image."), Status::Pass);
    assert_eq!(empty(3, "", "- https://example.com/docs/waiver/7.md"), Status::Pass);
    assert_eq!(empty(3, "", "The unchecked boxes concern other hardware."), Status::Pass);
    assert_eq!([empty(3, "", "No unchecked items."), empty(3, "", "Nothing is left blank.")], [Status::Fail; 2]);
    assert_eq!(empty(4, "", "There is no lunar calendar here."), Status::Pass);
    assert_eq!(
        [empty(3, " N/A", ""), empty(3, " Only a launcher changes.", ""), empty(1, " https://example.com/1", "")],
        [Status::Pass; 3]
    );
    assert_eq!(judged(3, "- [ ] No engine patches whatsoever were applied", "").status, Status::Fail);
}
