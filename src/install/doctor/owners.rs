//! Whether everyone whom CODEOWNERS names can sign.

use itertools::Itertools;

use super::finding::{Finding, Topic};
use crate::facts::Files;
use crate::gather::owners::problems;
use crate::github::Client;
use crate::policy::{POLICY_PATHS, Policy};
use crate::report::plain;
use crate::syntax::codeowners::{self, Codeowners};
use crate::syntax::text::counted;

/// `None` if there is no CODEOWNERS file, which the policy's finding reports.
pub async fn check(client: &Client, repository: &str, main: Files<'_>, policy: &Policy) -> Option<Finding> {
    let topic = Topic::of("owners", repository);
    let path = codeowners::PATHS.into_iter().find(|path| main.exists(path))?;
    let file = match main.read(path) {
        Ok(text) => Codeowners::parse(&text),
        Err(problem) => return Some(topic.fail(plain(&problem.to_string()), "save it as a plain text file")),
    };
    let owners = file.named().unique().collect_vec();
    let count = counted(owners.len(), "owner");
    let invalid = match problems(client, &repository.into(), policy, owners).await {
        Ok(invalid) => invalid,
        Err(error) => return Some(topic.request_failed(&error)),
    };
    let lines = file.invalid_lines.iter().map(|line| format!("line {line} is not valid, and is ignored"));
    let found =
        invalid.iter().map(|(owner, problem)| format!("{owner} {}", problem.describe())).chain(lines).join("; ");
    Some(if found.is_empty() {
        topic.pass(format!("{path} names {count}, and none is invalid"))
    } else {
        let fix = format!("correct {path}, or list a team's members under `teams` in {}", POLICY_PATHS[0]);
        topic.warn(plain(&format!("in {path}, {found}")), fix)
    })
}
