//! In shadow mode, recording the verdicts of the other gate.

use std::sync::LazyLock;

use regex::Regex;

use super::JobContext;
use super::errors::JobResult;
use crate::checks::Decision;
use crate::github::PullRef;
use crate::github::reads::{Comment, Permission, PullInfo};
use crate::report::MARKER;
use crate::store::OtherVerdict;

impl JobContext<'_> {
    pub(super) async fn record_other_gate(self, pull: &PullRef, info: &PullInfo, comments: &[Comment]) -> JobResult {
        for comment in comments {
            let (Some((decision, sha)), Some(author)) = (read_verdict(&comment.body), &comment.user) else { continue };
            // That gate has posted as a bot and as a user. Its marker from anyone else is ignored.
            let is_gate = match comment.person() {
                Some(login) => self.client.permission(&pull.repository, login).await? >= Permission::Write,
                None => !comment.is_by_app(self.service.settings.app_id),
            };
            if is_gate {
                let other = OtherVerdict {
                    comment_id: comment.id,
                    written_at: comment.created_at.unwrap_or_default(),
                    author: &author.login,
                    url: &comment.html_url,
                    head_sha: sha.unwrap_or(&info.head),
                    decision,
                    body: &comment.body,
                };
                self.store.save_other_verdict(pull, &other).await?;
            }
        }
        Ok(())
    }
}

/// The decision of a verdict comment, and the commit that its marker or its footer names. A warning does not block.
fn read_verdict(body: &str) -> Option<(Decision, Option<&str>)> {
    static COMMIT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\b[0-9a-f]{40}\b").expect("the pattern is valid"));
    let text = body.trim().strip_prefix(MARKER)?;
    let decision = match text.lines().find(|line| line.starts_with('#'))? {
        heading if heading.contains("REJECTED") => Decision::Rejected,
        heading if heading.contains("PASS") || heading.contains("WARN") => Decision::Pass,
        _ => return None,
    };
    let ends = [text.lines().next(), text.lines().last()].into_iter().flatten();
    Some((decision, ends.filter_map(|line| COMMIT.find(line)).map(|found| found.as_str()).next()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_both_forms_of_the_marker() {
        let sha = "ab".repeat(20);
        let old = format!("{MARKER} sha={sha} -->\n## ❌❌❌ **REJECTED** ❌❌❌\n✅ Check 0: PASS");
        let new = format!("{MARKER} signoff=issuecomment-1 -->\n## ⚠️ **Verdict: WARN**\n\nAssessed `{sha}`.");
        assert_eq!(read_verdict(&old), Some((Decision::Rejected, Some(sha.as_str()))));
        assert_eq!(read_verdict(&new), Some((Decision::Pass, Some(sha.as_str()))));
        assert_eq!(read_verdict(&format!("> {old}")), None);
    }
}
