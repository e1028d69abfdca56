//! The questions that operators ask of many verdicts at once. Each answer lists the newest or the commonest first.

use serde::Serialize;

use super::{Filter, MERGE_VERDICT, StoredTime};
use crate::store::Store;

/// GitHub gives times in whole seconds, so a verdict of the same second counts as earlier.
const SAME_SECOND: i64 = 1000;
const DAY: i64 = 86_400_000;
pub(super) const FAILED_ROWS: &str = "verdict_checks c JOIN verdicts v ON v.id = c.verdict_id
    WHERE c.status = 'fail' AND v.decision = 'rejected'";

row_struct! {
    /// A merged pull request, and the verdict that was current then.
    #[derive(Debug, Serialize)]
    pub struct Merge {
        pub repository: String,
        pub pull_request: i64,
        pub title: String,
        pub merged_at: StoredTime,
        pub pull_head_sha: String,
        pub verdict_id: Option<i64>,
        pub verdict: Option<String>,
        /// The commit that was judged.
        pub head_sha: Option<String>,
        pub signer: Option<String>,
    }
}

row_struct! {
    #[derive(Debug, Serialize)]
    pub struct Cause {
        pub check_id: String,
        pub pull_requests: i64,
        pub verdicts: i64,
    }
}

row_struct! {
    /// A check that rejected a pull request on some day.
    #[derive(Debug)]
    pub struct Rejection {
        pub check_id: String,
        pub repository: String,
        pub pull_request: i64,
        pub first_at: StoredTime,
    }
}

row_struct! {
    #[derive(Debug, Serialize)]
    pub struct Overridden {
        pub repository: String,
        pub pull_request: i64,
        pub check_id: String,
        pub overridden_by: String,
        pub override_reason: String,
        pub override_url: String,
        /// When it first changed a verdict.
        pub decided_at: StoredTime,
    }
}

row_struct! {
    /// From a pull request's first sign-off to its first signed pass.
    #[derive(Debug, Serialize)]
    pub struct TimeToGreen {
        pub repository: String,
        pub pull_request: i64,
        pub signed_at: StoredTime,
        pub green_at: StoredTime,
        pub seconds: i64,
    }
}

row_struct! {
    #[derive(Debug, Serialize)]
    pub struct Disagreement {
        pub repository: String,
        pub pull_request: i64,
        pub head_sha: String,
        pub written_at: StoredTime,
        pub other_verdict: String,
        pub other_url: String,
        /// Ours. These are empty if we never judged that commit.
        pub verdict_id: Option<i64>,
        pub verdict: Option<String>,
        pub summary: Option<String>,
    }
}

impl Store {
    pub async fn merges(&self, filter: &Filter) -> anyhow::Result<Vec<Merge>> {
        let sql = format!(
            "SELECT p.repository, p.number AS pull_request, p.title, p.merged_at, p.head_sha AS pull_head_sha,
                    v.id AS verdict_id, v.decision AS verdict, v.head_sha, v.signer
             FROM pulls p LEFT JOIN verdicts v ON v.id = {MERGE_VERDICT}
             WHERE p.merged_at IS NOT NULL AND {} ORDER BY p.merged_at DESC",
            filter.sql("p", "p.merged_at")
        );
        self.select(sql, filter).await
    }

    pub async fn causes(&self, filter: &Filter) -> anyhow::Result<Vec<Cause>> {
        let sql = format!(
            "SELECT c.check_id, COUNT(DISTINCT v.repository || '#' || v.number) AS pull_requests, COUNT(*) AS verdicts
             FROM {FAILED_ROWS} AND {} GROUP BY c.check_id ORDER BY pull_requests DESC, verdicts DESC, c.check_id",
            filter.sql("v", "c.created_at")
        );
        self.select(sql, filter).await
    }

    pub async fn rejections(&self, filter: &Filter) -> anyhow::Result<Vec<Rejection>> {
        let sql = format!(
            "SELECT c.check_id, v.repository, v.number AS pull_request, MIN(c.created_at) AS first_at
             FROM {FAILED_ROWS} AND {} GROUP BY c.check_id, v.repository, v.number, c.created_at / {DAY}",
            filter.sql("v", "c.created_at")
        );
        self.select(sql, filter).await
    }

    pub async fn overridden(&self, filter: &Filter) -> anyhow::Result<Vec<Overridden>> {
        let sql = format!(
            "SELECT v.repository, v.number AS pull_request, c.check_id, c.overridden_by, c.override_reason,
                    c.override_url, MIN(c.created_at) AS decided_at
             FROM verdict_checks c JOIN verdicts v ON v.id = c.verdict_id WHERE c.overridden_by IS NOT NULL AND {}
             GROUP BY v.repository, v.number, c.check_id, c.overridden_by, c.override_reason, c.override_url
             ORDER BY decided_at DESC",
            filter.sql("v", "c.created_at")
        );
        self.select(sql, filter).await
    }

    pub async fn times_to_green(&self, filter: &Filter) -> anyhow::Result<Vec<TimeToGreen>> {
        let sql = format!(
            "SELECT repository, number AS pull_request, signed_at, green_at, (green_at - signed_at) / 1000 AS seconds
             FROM (SELECT repository, number, MIN(signed_at) AS signed_at,
                          MIN(CASE WHEN decision = 'pass' THEN created_at END) AS green_at
                   FROM verdicts WHERE signed_at IS NOT NULL GROUP BY repository, number) AS g
             WHERE green_at IS NOT NULL AND {} ORDER BY green_at DESC",
            filter.sql("g", "green_at")
        );
        self.select(sql, filter).await
    }

    /// Compares each of the other gate's verdicts with our pass or rejection of that commit: the one that was current when
    /// it was written, or else the next. If the commit was always pending, it is our last verdict on it.
    pub async fn disagreements(&self, filter: &Filter) -> anyhow::Result<Vec<Disagreement>> {
        let ours =
            "FROM verdicts w WHERE w.repository = o.repository AND w.number = o.number AND w.head_sha = o.head_sha";
        let decided = format!("{ours} AND w.decision IN ('pass', 'rejected')");
        let sql = format!(
            "SELECT o.repository, o.number AS pull_request, o.head_sha, o.written_at, o.decision AS other_verdict,
                    o.url AS other_url, v.id AS verdict_id, v.decision AS verdict, v.summary
             FROM other_verdicts o LEFT JOIN verdicts v ON v.id = COALESCE(
                 (SELECT MAX(w.id) {decided} AND w.created_at < o.written_at + {SAME_SECOND}),
                 (SELECT MIN(w.id) {decided}),
                 (SELECT MAX(w.id) {ours}))
             WHERE COALESCE(v.decision, '') <> o.decision AND {} ORDER BY o.written_at DESC",
            filter.sql("o", "o.written_at")
        );
        self.select(sql, filter).await
    }
}
