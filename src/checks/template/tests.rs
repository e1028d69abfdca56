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
    let mut lines = ITEMS.map(|item| format!("- [x] {item}"));
    lines[index] = line.to_owned();
    signed(&lines, detail)
}

fn signed(lines: &[String], detail: &str) -> Outcome {
    let page = format!("```\n{}```", checklist(&ITEMS.map(|item| format!("- [ ] {item}"))));
    let base = [
        ("docs/PR_REVIEW_CHECKLIST.md", page.as_str()),
        (".github/signoff-gate.yml", "profile: flat\nchecks:\n  engine-patch: off\n  evals: off\n"),
    ];
    let mut context = CheckContext::of_files(&base, &[("README.md", "new")]);
    let parsed = Checklist::parse(&format!("{}\n{detail}", checklist(lines)), OPENING).unwrap();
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
fn an_empty_box_with_words_in_any_language_is_a_warning_that_quotes_them() {
    let item = ITEMS[3];
    for (line, detail, quoted) in [
        (format!("{item} NOT verified. Do not merge."), "", "`NOT verified. Do not merge.`"),
        (format!("{item} 主分支上早已存在"), "", "`主分支上早已存在`"),
        (item.replace("engine:", "engine (one constant only):"), "", "(one constant only):`"),
        (format!("{item}\n\nOnly a launcher changes"), "", "`Only a launcher changes`"),
        (format!("{item} https://example.com/1"), "", "`https://example.com/1`"),
        (format!("~~{item}~~ N/A"), "", "`N/A`"),
        ("No engine patches - one is left".to_owned(), "", "`one is left`"),
        (item.to_owned(), "### Additional detail section:\n- 补丁未改动。 https://example.com/1", "`补丁未改动。`"),
    ] {
        let outcome = judged(3, &format!("- [ ] {line}"), detail);
        assert!(outcome.status == Status::Warn && outcome.summary.ends_with(quoted), "{line}: {}", outcome.summary);
    }
}

#[test]
fn an_empty_box_without_words_fails() {
    let no_words = "</details>\n<!-- a hint -->\n**Additional detail section:**\n- insert any additional info here\n\
                    - [recipe](https://example.com/1), lab/recipes#12\n/reuse-sweep-run 12\n\nSigned: `@some-one`";
    for detail in ["", no_words, "**Signed:** Ada Lovelace (AMD)", "Signed:\r\n`ada`", "Signed-off-by: @ada"] {
        assert_eq!(empty(3, "", detail), Status::Fail, "{detail}");
    }
    for line in ["- [ ] No engine patches whatsoever were applied".to_owned(), format!("- [x] ~~{}~~", ITEMS[3])] {
        assert_eq!(judged(3, &line, "").status, Status::Fail, "{line}");
    }
}

#[test]
fn no_words_excuse_checking_fewer_than_half_of_the_items_that_apply() {
    // Items 2 and 5 do not apply, so checking them does not help.
    let with_checked = |checked: &[usize]| {
        let line = |(index, item)| format!("- [{}] {item}", if checked.contains(&index) { 'x' } else { ' ' });
        signed(&ITEMS.into_iter().enumerate().map(line).collect_vec(), "I withdraw this sign-off.")
    };
    assert_eq!(with_checked(&[0, 1]).status, Status::Warn);
    let summary = with_checked(&[0, 2, 5]).summary;
    assert!(summary.starts_with("the sign-off checks only 1 of the 4 items that apply"), "{summary}");
}
