//! Check 0.

use signoff_gate::demo::fake_github::Reply;
use signoff_gate::demo::scenario::{ADMIN, OTHER_OWNER, RIGHT_RECIPE, edits};

use super::{assert_row, prepared};

#[test]
fn signers_add_up_across_owners() {
    let (gate, pull, _) = prepared();
    let other_master = "configs/nvidia-master.yaml";
    pull.push(edits([(other_master, format!("# NVIDIA\n{}", pull.file(other_master)))]));
    pull.sign();
    assert_row(&gate.check(&pull), "codeowner", "fail", "`configs/nvidia-master.yaml`; the owners are `@nvidia-owner`");
    pull.say(OTHER_OWNER, &pull.checklist(RIGHT_RECIPE));
    assert_row(&gate.check(&pull), "codeowner", "pass", "between them");
}

#[test]
fn moving_a_file_out_of_its_owners_folder_needs_that_owner() {
    let (gate, pull, _) = prepared();
    gate.home.land("Own the docs", edits([(".github/CODEOWNERS", "* @amd-owner\n/README.md @nvidia-owner\n")]));
    pull.push([("README.md".to_owned(), None), ("NOTES.md".to_owned(), Some(pull.file("README.md")))].into());
    pull.sign();
    assert_row(&gate.check(&pull), "codeowner", "fail", "`README.md`");
}

#[test]
fn a_team_counts_only_active_members_and_an_unreadable_one_decides_nothing() {
    let (gate, pull, _) = prepared();
    gate.home.land("Own by team", edits([(".github/CODEOWNERS", "/configs/ @example-org/core @amd-owner\n")]));
    pull.say(ADMIN, &pull.checklist(RIGHT_RECIPE));
    assert_row(&gate.check(&pull), "codeowner", "pass", ADMIN);
    gate.github.world().teams.get_mut("example-org/core").unwrap().insert(ADMIN.into(), "pending".into());
    assert_row(&gate.check(&pull), "codeowner", "fail", "may not sign");
    gate.github.intercept(
        |request, answer| {
            if request.path.contains("/teams/") { Reply::error(403, "Forbidden") } else { answer() }
        },
    );
    assert_row(&gate.check(&pull), "codeowner", "pending", "does not let the App check");
    pull.sign();
    assert_row(&gate.check(&pull), "codeowner", "pass", "amd-owner");
}

#[test]
fn a_change_to_a_rule_file_is_named() {
    let (gate, pull, _) = prepared();
    pull.push(edits([("utils/evals/thresholds.yaml", "default: {gsm8k: 0.1}\n")]));
    pull.sign();
    assert_row(&gate.check(&pull), "codeowner", "warn", "`utils/evals/thresholds.yaml`");
}

#[test]
fn an_admin_signs_for_an_invalid_team_until_the_policy_lists_its_members() {
    let (gate, pull, _) = prepared();
    pull.say(ADMIN, &pull.checklist(RIGHT_RECIPE));
    for (owner, problem) in [
        ("@elsewhere/core", "another organisation"),
        ("@example-org/gone", "does not exist"),
        ("@left-long-ago", "no write access"),
    ] {
        gate.home.land("Change the owner", edits([(".github/CODEOWNERS", format!("/configs/ {owner}\n"))]));
        assert_row(&gate.check(&pull), "codeowner", "warn", problem);
    }
    let policy = "teams:\n  Elsewhere/Core: ['@NVIDIA-owner']\n";
    gate.home.land(
        "List the team",
        edits([(".github/CODEOWNERS", "* @elsewhere/core\n"), (".github/signoff-gate.yml", policy)]),
    );
    assert_row(&gate.check(&pull), "codeowner", "fail", "may not sign");
    pull.say(OTHER_OWNER, &pull.checklist(RIGHT_RECIPE));
    assert_row(&gate.check(&pull), "codeowner", "pass", OTHER_OWNER);
}
