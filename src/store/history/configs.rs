//! What merged pull requests did to each config.

use itertools::Itertools;
use serde::Serialize;

use super::{Filter, MERGE_VERDICT, StoredTime};
use crate::store::Store;

row_struct! {
    #[derive(Debug, Serialize)]
    pub struct ConfigSummary {
        pub repository: String,
        pub config: String,
        pub model: String,
        pub hardware: String,
        pub framework: String,
        pub merges: i64,
        pub last_merged_at: Option<StoredTime>,
    }
}

row_struct! {
    /// A merged pull request that affected a config, by the verdict that was current then.
    #[derive(Debug, Serialize)]
    pub struct ConfigMerge {
        pub verdict_id: i64,
        pub pull_request: i64,
        pub title: String,
        pub merged_at: StoredTime,
        pub image: String,
        /// The commit that was judged, and the one that was merged.
        pub head_sha: String,
        pub pull_head_sha: String,
    }
}

row_struct! {
    #[derive(Debug, Serialize)]
    pub struct ChangeRow {
        #[serde(skip)]
        pub verdict_id: i64,
        pub kind: String,
        pub name: String,
        pub role: Option<String>,
        pub old_value: Option<String>,
        pub new_value: Option<String>,
        pub points: Option<String>,
        pub values_at: Option<String>,
    }
}

row_struct! {
    #[derive(Debug, Serialize)]
    pub struct PointRow {
        #[serde(skip)]
        pub verdict_id: i64,
        pub scenario: String,
        pub point: String,
        pub concurrency: Option<i64>,
        pub throughput_per_gpu: Option<f64>,
        pub interactivity: Option<f64>,
        pub latency: Option<f64>,
        pub time_to_first_token: Option<f64>,
    }
}

row_struct! {
    #[derive(Debug, Serialize)]
    pub struct ScoreRow {
        #[serde(skip)]
        pub verdict_id: i64,
        pub task: String,
        pub score: Option<f64>,
        pub samples: Option<i64>,
    }
}

impl Store {
    /// The configs that merged pull requests affected.
    pub async fn merged_configs(&self, filter: &Filter) -> anyhow::Result<Vec<ConfigSummary>> {
        let sql = format!(
            "SELECT p.repository, c.config, MAX(c.model) AS model, MAX(c.hardware) AS hardware,
                    MAX(c.framework) AS framework, COUNT(*) AS merges, MAX(p.merged_at) AS last_merged_at
             FROM pulls p JOIN verdict_configs c ON c.verdict_id = {MERGE_VERDICT}
             WHERE p.state = 'merged' AND {} GROUP BY p.repository, c.config ORDER BY p.repository, c.config",
            filter.sql("p", "")
        );
        self.select(sql, filter).await
    }

    /// A config as the newest verdict that names it has it, whether or not that was merged.
    pub async fn known_config(
        &self,
        filter: &Filter,
        config: &str,
    ) -> anyhow::Result<Option<(String, String, String, String)>> {
        let sql = format!(
            "SELECT v.repository, c.model, c.hardware, c.framework
             FROM verdict_configs c JOIN verdicts v ON v.id = c.verdict_id
             LEFT JOIN pulls p ON p.repository = v.repository AND p.number = v.number
             WHERE c.config = $2 AND {} ORDER BY COALESCE(p.merged_at, 0) DESC, c.verdict_id DESC LIMIT 1",
            filter.sql("v", "")
        );
        Ok(self.search(&sql, filter, vec![config.to_owned()]).await?.pop())
    }

    /// Newest first, without the first `skipped`.
    pub async fn config_merges(&self, filter: &Filter, config: &str, skipped: u32) -> anyhow::Result<Vec<ConfigMerge>> {
        let sql = format!(
            "SELECT v.id AS verdict_id, p.number AS pull_request, p.title, p.merged_at, c.image, v.head_sha,
                    p.head_sha AS pull_head_sha
             FROM verdict_configs c JOIN verdicts v ON v.id = c.verdict_id
             JOIN pulls p ON p.repository = v.repository AND p.number = v.number
             WHERE c.config = $2 AND v.id = {MERGE_VERDICT} AND {}
             ORDER BY p.merged_at DESC, v.id DESC {} OFFSET {skipped}",
            filter.sql("p", ""),
            filter.limit_sql()
        );
        self.search(&sql, filter, vec![config.to_owned()]).await
    }

    /// What these verdicts hold about a config.
    pub async fn config_details(
        &self,
        config: &str,
        verdicts: &[i64],
    ) -> anyhow::Result<(Vec<ChangeRow>, Vec<PointRow>, Vec<ScoreRow>)> {
        let ids = [0].iter().chain(verdicts).join(", ");
        let sql = |table| {
            format!("SELECT * FROM {table} WHERE $1 = '' AND config = $2 AND verdict_id IN ({ids}) ORDER BY ordinal")
        };
        let (all, key) = (Filter::default(), || vec![config.to_owned()]);
        Ok((
            self.search(&sql("verdict_changes"), &all, key()).await?,
            self.search(&sql("verdict_points"), &all, key()).await?,
            self.search(&sql("verdict_scores"), &all, key()).await?,
        ))
    }
}
