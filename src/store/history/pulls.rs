//! Pull requests with the verdict that holds for each: one of them, or a filtered list with its totals.

use std::collections::BTreeMap;

use serde::Serialize;
use sqlx::any::AnyRow;
use sqlx::{AssertSqlSafe, FromRow};

use super::{Filter, MERGE_VERDICT, StoredTime};
use crate::store::{Store, storable};

/// Why a pull request's last verdict no longer holds. A push is known from its webhook before it is evaluated.
const OUTDATED: &str = "CASE
    WHEN v.head_sha NOT IN (p.head_sha, '') OR (p.state IN ('open', 'draft') AND EXISTS (
        SELECT 1 FROM heads h WHERE h.repository = p.repository AND h.number = p.number
        AND h.seen_at > p.looked_at - 1000 AND h.before_sha = v.head_sha)) THEN 'head_moved'
    WHEN v.decision = 'pass' AND v.mode = 'enforce' AND EXISTS (
        SELECT 1 FROM statuses s WHERE s.repository = p.repository AND s.sha = v.head_sha AND s.state <> 'success')
        THEN 'withdrawn' END";

row_struct! {
    #[derive(Clone, Debug, Serialize)]
    pub struct Pull {
        pub repository: String,
        pub pull_request: i64,
        pub title: String,
        pub author: String,
        pub state: String,
        pub head_sha: String,
        pub merged_at: Option<StoredTime>,
        /// The newest.
        pub verdict_id: Option<i64>,
        /// The newest, or the one that was current at the merge.
        #[serde(skip)]
        pub last_verdict_id: Option<i64>,
        /// Why that one does not hold: `head_moved` or `withdrawn`.
        pub outdated: Option<String>,
        /// What holds for the head. Without a verdict that is `pending` while it is open, and `none` otherwise.
        pub verdict: String,
    }
}

/// Which pull requests to list. Each field that is set narrows it.
#[derive(Clone, Debug, Default)]
pub struct PullSearch {
    pub state: Option<String>,
    pub verdict: Option<String>,
    /// A check that fails or warns; with `rejected`, one that failed in a rejection.
    pub check: Option<String>,
    pub config: Option<String>,
    /// Each is the number, or part of the author or of the title.
    pub words: Vec<String>,
    /// Whether to list those that were rejected between the filter's times, whatever became of them.
    pub rejected: bool,
}

impl Store {
    /// The first pull request that the filter lets through.
    pub async fn known_pull(&self, filter: &Filter) -> anyhow::Result<Option<Pull>> {
        Ok(self.search(&format!("SELECT * FROM {}", pulls(filter)), filter, Vec::new()).await?.into_iter().next())
    }

    /// By repository and then newest first, starting after the given repository and number.
    pub async fn pull_page(
        &self,
        filter: &Filter,
        search: &PullSearch,
        after: (&str, i64),
    ) -> anyhow::Result<Vec<Pull>> {
        let (selected, texts) = search.sql(filter, vec![after.0.to_owned()]);
        let sql = format!(
            "SELECT * FROM {} WHERE {selected} AND p.repository >= $2 AND (p.repository > $2 OR p.pull_request < {})
             ORDER BY p.repository, p.pull_request DESC {}",
            pulls(filter),
            after.1,
            filter.limit_sql()
        );
        self.search(&sql, filter, texts).await
    }

    /// How many the search finds with each verdict, and in each state. Each leaves its own condition out.
    pub async fn pull_totals(
        &self,
        filter: &Filter,
        search: &PullSearch,
    ) -> anyhow::Result<[BTreeMap<String, i64>; 2]> {
        let count = async |column: &str, search: PullSearch| {
            let (selected, texts) = search.sql(filter, Vec::new());
            let sql = format!("SELECT p.{column}, COUNT(*) FROM {} WHERE {selected} GROUP BY 1", pulls(filter));
            anyhow::Ok(self.search::<(String, i64)>(&sql, filter, texts).await?.into_iter().collect())
        };
        let by_verdict = count("verdict", PullSearch { verdict: None, ..search.clone() }).await?;
        Ok([by_verdict, count("state", PullSearch { state: None, ..search.clone() }).await?])
    }

    /// `texts` are bound from `$2` on.
    pub(super) async fn search<T>(&self, sql: &str, filter: &Filter, texts: Vec<String>) -> anyhow::Result<Vec<T>>
    where
        T: for<'row> FromRow<'row, AnyRow> + Send + Unpin,
    {
        let select = sqlx::query_as(AssertSqlSafe(sql)).bind(filter.repository_name());
        let select = texts.iter().fold(select, |select, text| select.bind(storable(text)));
        Ok(select.persistent(false).fetch_all(&self.pool).await?)
    }
}

/// A table `p` of [`Pull`] rows.
fn pulls(filter: &Filter) -> String {
    format!(
        "(SELECT p.repository, p.number AS pull_request, p.title, p.author, p.state, p.head_sha, p.merged_at,
                 p.verdict_id, v.id AS last_verdict_id, {OUTDATED} AS outdated,
                 CASE WHEN v.id IS NOT NULL AND {OUTDATED} IS NULL THEN v.decision
                      WHEN p.state = 'open' THEN 'pending' ELSE 'none' END AS verdict
          FROM pulls p LEFT JOIN verdicts v
          ON v.id = CASE WHEN p.merged_at IS NULL THEN p.verdict_id ELSE {MERGE_VERDICT} END WHERE {}) AS p",
        filter.sql("p", "")
    )
}

impl PullSearch {
    /// A condition on [`pulls`], and `texts` with those that it binds.
    fn sql(&self, filter: &Filter, mut texts: Vec<String>) -> (String, Vec<String>) {
        let mut bind = |text: &str| {
            texts.push(text.to_owned());
            format!("${}", texts.len() + 1)
        };
        let mut conditions = vec!["1 = 1".to_owned()];
        conditions.extend(self.state.iter().map(|state| format!("p.state = {}", bind(state))));
        conditions.extend(self.verdict.iter().map(|verdict| format!("p.verdict = {}", bind(verdict))));
        conditions.extend(self.config.iter().map(|config| {
            let config = bind(config);
            format!("EXISTS (SELECT 1 FROM verdict_configs c WHERE c.verdict_id = p.last_verdict_id AND c.config = {config})")
        }));
        let of_check = self.check.as_ref().map(|check| format!("AND c.check_id = {}", bind(check)));
        if self.rejected {
            conditions.push(format!(
                "(p.repository, p.pull_request) IN (SELECT v.repository, v.number FROM {} AND {} {})",
                super::reports::FAILED_ROWS,
                filter.sql("v", "c.created_at"),
                of_check.unwrap_or_default()
            ));
        } else if let Some(of_check) = of_check {
            conditions.push(format!(
                "EXISTS (SELECT 1 FROM verdict_checks c
                         WHERE c.verdict_id = p.last_verdict_id AND c.status IN ('fail', 'warn') {of_check})"
            ));
        }
        for word in &self.words {
            let number = word.trim_start_matches('#').parse::<i64>().unwrap_or(-1);
            let pattern =
                word.strip_prefix('@').unwrap_or(word).replace('!', "!!").replace('%', "!%").replace('_', "!_");
            let like = format!("LIKE LOWER({}) ESCAPE '!'", bind(&format!("%{pattern}%")));
            conditions.push(format!("(p.pull_request = {number} OR LOWER(p.author) {like} OR LOWER(p.title) {like})"));
        }
        (conditions.join(" AND "), texts)
    }
}
