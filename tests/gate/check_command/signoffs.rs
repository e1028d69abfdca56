//! Which sign-off counts, and how far it carries.

use signoff_gate::demo::fake_github::model::CommentKind;
use signoff_gate::demo::fixtures::{MASTER, SUBMITTED_ENTRY};
use signoff_gate::demo::scenario::{ADMIN, AUTHOR, OUTSIDER, OWNER, RIGHT_RECIPE, WRONG_RECIPE, edits};

use super::{SCRIPT, append, assert_row, assert_verdict, prepared};

#[test]
fn strangers_quotes_and_others_edits_do_not_count_and_the_status_says_why() {
    let (gate, pull, _) = prepared();
    let checklist = pull.checklist(RIGHT_RECIPE);
    pull.say(OUTSIDER, &checklist);
    assert_verdict(&gate.check(&pull), "pending", "has no write access");
    pull.say(OWNER, &checklist.lines().map(|line| format!("> {line}\n")).collect::<String>());
    assert_verdict(&gate.check(&pull), "pending", "unquoted");
    pull.edit(pull.sign_linking(WRONG_RECIPE), AUTHOR, &checklist);
    assert_verdict(&gate.check(&pull), "pending", "edited by someone else");
    pull.write(CommentKind::Inline, OWNER, &checklist);
    assert_verdict(&gate.check(&pull), "pass", OWNER);
}

#[test]
fn an_owners_signoff_is_judged_before_a_newer_one_by_another() {
    let (gate, pull, _) = prepared();
    pull.sign();
    pull.say(AUTHOR, &pull.checklist(WRONG_RECIPE));
    assert_verdict(&gate.check(&pull), "pass", OWNER);
}

#[test]
fn a_dismissal_revives_nothing_and_requesting_changes_withdraws() {
    let (gate, pull, _) = prepared();
    pull.write(CommentKind::Review, OWNER, &pull.checklist(RIGHT_RECIPE));
    pull.dismiss(pull.write(CommentKind::Review, OWNER, &pull.checklist(RIGHT_RECIPE)));
    assert_verdict(&gate.check(&pull), "pending", "dismissed");
    pull.sign();
    pull.write(CommentKind::Review, OWNER, "On second thoughts, no.");
    pull.with(|state| state.comments.last_mut().unwrap().state = "CHANGES_REQUESTED".into());
    assert_verdict(&gate.check(&pull), "pending", "requested changes");
}

#[test]
fn a_review_that_only_comments_outlives_a_dismissed_approval() {
    let (gate, pull, _) = prepared();
    pull.write(CommentKind::Review, OWNER, &pull.checklist(RIGHT_RECIPE));
    pull.with(|state| state.comments.last_mut().unwrap().state = "COMMENTED".into());
    pull.dismiss(pull.write(CommentKind::Review, OWNER, "Approved."));
    assert_verdict(&gate.check(&pull), "pass", OWNER);
}

#[test]
fn it_carries_across_a_merge_of_main_and_another_changelog_link() {
    let (gate, pull, _) = prepared();
    let signed = pull.head();
    pull.sign();
    let master = gate.home.file("configs/amd-master.yaml");
    gate.home.land("Add a heading", edits([("configs/amd-master.yaml", format!("# AMD\n{master}"))]));
    pull.merge_main();
    let changelog = pull.file("perf-changelog.yaml");
    pull.push(edits([("perf-changelog.yaml", format!("{}/files\n", changelog.trim_end()))]));
    let report = gate.check(&pull);
    assert_verdict(&report, "pass", OWNER);
    assert_eq!(report["signoff"]["commit"], signed);
    pull.push_replacing("perf-changelog.yaml", "Add Kestrel", "Speed up Kestrel");
    assert_verdict(&gate.check(&pull), "pending", "`perf-changelog.yaml` changed");
}

#[test]
fn even_a_new_comment_needs_signing_again_and_an_edit_will_do() {
    let (gate, pull, _) = prepared();
    let signoff = pull.sign();
    append(&pull, "# A remark.");
    assert_verdict(&gate.check(&pull), "pending", "`kestrel_fp8_mi355x.sh` changed");
    pull.edit(signoff, OWNER, &pull.checklist(&format!("{RIGHT_RECIPE} still")));
    assert_verdict(&gate.check(&pull), "pass", OWNER);
}

#[test]
fn without_a_record_only_a_review_survives_a_force_push() {
    let (gate, pull, _) = prepared();
    gate.home.land("Docs", edits([("README.md", "New\n")]));
    pull.sign();
    pull.force_push(edits([(SCRIPT, pull.file(SCRIPT))]));
    assert_verdict(&gate.check(&pull), "pending", "Post the checklist again as a PR review");
    pull.write(CommentKind::Review, OWNER, &pull.checklist(RIGHT_RECIPE));
    gate.home.land("Docs", edits([("README.md", "Newer\n")]));
    pull.force_push(edits([(SCRIPT, pull.file(SCRIPT))]));
    pull.sweep();
    assert_verdict(&gate.check(&pull), "pass", OWNER);
}

#[test]
fn a_comment_that_nothing_dates_covers_nothing() {
    let (gate, pull, _) = prepared();
    pull.sign();
    gate.home.with(|repository| repository.runs.clear());
    assert_verdict(&gate.check(&pull), "pending", "Cannot tell which commit");
}

#[test]
fn only_an_admins_own_words_override_and_only_for_this_change() {
    let (gate, pull, _) = prepared();
    pull.sign_linking(WRONG_RECIPE);
    pull.say(OWNER, "/signoff override recipe upstream is slow");
    pull.edit(pull.say(ADMIN, "/signoff override 3 upstream"), OWNER, "/signoff override 3 upstream is slow");
    assert_row(&gate.check(&pull), "recipe", "fail", "");
    pull.say(ADMIN, "/signoff override 3 upstream is slow");
    assert_verdict(&gate.check(&pull), "pass", "1 warning");
    append(&pull, "# A remark.");
    pull.sign_linking(WRONG_RECIPE);
    assert_row(&gate.check(&pull), "recipe", "fail", "");
}

#[test]
fn a_hidden_signoff_does_not_count() {
    let (gate, pull, _) = prepared();
    pull.sign();
    pull.with(|state| state.comments.last_mut().unwrap().is_minimized = true);
    assert_verdict(&gate.check(&pull), "pending", "is hidden");
}

#[test]
fn a_recipe_link_counts_anywhere_in_the_signoff_unless_it_is_the_templates() {
    let (gate, pull, _) = prepared();
    let folder = "https://github.com/vllm-project/recipes/tree/main/models";
    let on_item =
        |link: &str| pull.checklist("Nothing to add.").replacen("\n- [x]", &format!("\n- [x] ([recipe]({link}))"), 1);
    let signoff = pull.say(OWNER, &on_item(folder));
    let report = gate.check(&pull);
    assert_row(&report, "recipe", "fail", "no link leads to");
    assert!(!report.to_string().contains("also links"), "{report:#}");
    pull.edit(signoff, OWNER, &on_item(RIGHT_RECIPE));
    assert_verdict(&gate.check(&pull), "pass", OWNER);
    pull.edit(signoff, OWNER, &format!("See {RIGHT_RECIPE}\n\n{}", on_item(folder)));
    assert_verdict(&gate.check(&pull), "pass", OWNER);
    let page = signoff_gate::demo::fixtures::CHECKLIST;
    let template = gate.home.file(page).replace("links and reasons go here", &format!("For example {RIGHT_RECIPE}"));
    gate.home.land("Give an example", edits([(page, template)]));
    assert_row(&gate.check(&pull), "recipe", "fail", "no link leads to");
}

#[test]
fn a_comparison_that_times_out_is_an_error_and_not_a_force_push() {
    let (gate, pull, _) = prepared();
    pull.sign();
    let signed = pull.head();
    pull.push(edits([("README.md", "New\n")]));
    pull.sweep();
    gate.github.world().quirks.slow_comparisons.push(signed);
    assert_verdict(&gate.check(&pull), "error", "taking too long");
}

#[test]
fn before_anyone_signs_the_launch_is_compared_with_the_published_recipe() {
    let (gate, pull, _) = prepared();
    assert_row(&gate.check(&pull), "recipe", "pending", "waiting for a sign-off");
    pull.push_replacing(SCRIPT, "--max-num-seqs", "--linear-backend emulation --max-num-seqs");
    let report = gate.check(&pull);
    assert_verdict(&report, "pending", "sign-off");
    assert_row(&report, "recipe", "fail", "--linear-backend");
}

#[test]
fn a_voided_signoff_names_the_settings_that_changed_and_none_of_mains() {
    let (gate, pull, _) = crate::faults::signed();
    let bumped = gate.home.file(MASTER).replacen("image: vllm/", "image: vllm/newer-", 1);
    gate.home.land("Bump another config", edits([(MASTER, bumped.clone())]));
    let entry = SUBMITTED_ENTRY.replace("conc-end: 64", "conc-end: 32");
    let script = pull.file(SCRIPT).replace("--max-num-seqs 512", "--max-num-seqs 256");
    let changelog = pull.file("perf-changelog.yaml");
    let own = [(MASTER, bumped + &entry), (SCRIPT, script), ("perf-changelog.yaml", changelog)];
    let commit = gate.home.with(|repository| {
        let main = repository.branches["main"].clone();
        let parents = [main.as_str(), &repository.pulls[&pull.number].head.clone()];
        repository.git.commit(&parents, edits(own), "Merge main", jiff::Timestamp::now())
    });
    pull.move_head(&commit);
    let since = &gate.check(&pull)["since_signoff"]["changes"];
    let told: Vec<_> =
        since.as_array().unwrap().iter().map(|it| format!("{} {} {}", it["name"], it["before"], it["after"])).collect();
    assert_eq!(told, [r#""points" "TP8 c64" null"#, r#""--max-num-seqs" "512" "256""#]);
}
