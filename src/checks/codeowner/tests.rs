use super::*;
use crate::checks::Status::{Fail, Pass, Pending, Warn};
use crate::checks::sweep::testing::assert_outcome;
use crate::facts::checklist::Item;
use crate::facts::ownership::{Membership, OwnerProblem};

const CODEOWNERS: &str = "* @example/core\n/amd/ @Ada\n/nvidia/ @nia @elsewhere/core\n/free/\n";
const ITEM: &str = "Verified that the code quality is good";

/// A signer whose login is `admin` is one.
fn signed(paths: &[&str], signers: &[&str]) -> CheckContext {
    let template = format!("As a PR reviewer and CODEOWNER\n- [ ] {ITEM}\n");
    let base = [(".github/CODEOWNERS", CODEOWNERS), ("docs/PR_REVIEW_CHECKLIST.md", &template)];
    let mut context = CheckContext::of_files(&base, &paths.iter().map(|path| (*path, "new")).collect_vec());
    let signoff = |login: &&str| Signoff {
        author: (*login).to_owned(),
        is_admin: *login == "admin",
        items: vec![Item { checked: true, text: ITEM.into() }],
        ..Signoff::default()
    };
    context.facts.signoffs = signers.iter().map(signoff).collect();
    context.facts.invalid_owners.insert("@elsewhere/core".into(), OwnerProblem::OtherOrganisation);
    context
}

#[test]
fn each_owned_path_needs_one_of_its_owners() {
    assert_eq!(check(&signed(&["amd/a", "free/a"], &["ADA"])).status, Pass);
    assert_outcome(
        &check(&signed(&["amd/a"], &["nia"])),
        Fail,
        "`nia` may not sign for `amd/a`; the owners are `@Ada`",
    );
    assert_outcome(&check(&signed(&["amd/a"], &[])), Pending, "waiting for `@Ada`");
}

#[test]
fn anyone_named_may_sign_for_what_only_the_catch_all_matches() {
    assert_eq!(["nia", "stranger"].map(|login| check(&signed(&["other"], &[login])).status), [Pass, Fail]);
}

#[test]
fn signers_add_up_unless_one_has_unchecked_their_boxes() {
    let mut context = signed(&["amd/a", "nvidia/a"], &["ada", "nia"]);
    assert_outcome(&check(&context), Pass, "between them");
    context.facts.signoffs[1].items[0].checked = false;
    assert_outcome(&check(&context), Fail, "`nvidia/a`");
}

#[test]
fn an_admin_signs_only_in_place_of_an_invalid_owner() {
    let named = "`@elsewhere/core` is a team of another organisation";
    assert_outcome(&check(&signed(&["nvidia/a"], &["admin"])), Warn, named);
    assert_outcome(&check(&signed(&["nvidia/a"], &["ada"])), Fail, named);
    assert_eq!(check(&signed(&["nvidia/a"], &["nia"])).status, Pass);
    let mut context = signed(&["amd/a"], &["admin"]);
    assert_eq!(check(&context).status, Fail);
    context.facts.invalid_owners.insert("@Ada".into(), OwnerProblem::NoWriteAccess);
    assert_outcome(&check(&context), Warn, "`@Ada` does not exist or has no write access");
}

#[test]
fn an_unreadable_team_waits_and_fails_nobody() {
    let statuses = [Some(true), Some(false), None].map(|active| {
        let mut context = signed(&["other"], &["mia"]);
        context.facts.memberships = vec![Membership { login: "mia".into(), team: "@example/core".into(), active }];
        check(&context).status
    });
    assert_eq!(statuses, [Pass, Fail, Pending]);
}
