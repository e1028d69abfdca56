//! Rules of the e2e layout that span several checks.

mod recipes;
mod setup_scripts;
mod video;

use super::{CheckContext, CheckResult, Status, lint};
use crate::launch::testing::Submission;

fn result(submission: &Submission, check: &str) -> CheckResult {
    lint(&submission.read(CheckContext::of_files)).checks.into_iter().find(|result| result.id == check).unwrap()
}

#[track_caller]
fn expect(submission: &Submission, check: &str, status: Status, words: &str) {
    let result = result(submission, check);
    assert!(result.status == status && result.summary.contains(words), "not {status:?} with {words:?}: {result:#?}");
}
