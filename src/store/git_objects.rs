//! The cache of blobs, trees and comparisons that all replicas share. It survives a restart.

use std::collections::HashMap;
use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use itertools::Itertools;
use sqlx::AssertSqlSafe;

use super::{Store, now, placeholders};

const DAY: i64 = 86_400_000;
const MAX_UNUSED: i64 = 30 * DAY;
const NAMES_PER_QUERY: usize = 500;
const OBJECTS_PER_INSERT: usize = 50;
/// What a row takes besides its body, roughly.
const ROW_BYTES: usize = 200;

impl Store {
    /// The objects that are found, by name.
    pub async fn git_objects(&self, repository: &str, names: &[String]) -> anyhow::Result<HashMap<String, Vec<u8>>> {
        let mut found = HashMap::new();
        for batch in names.chunks(NAMES_PER_QUERY) {
            let filter = format!("name IN {} AND repository = ${}", placeholders(1, batch.len()), batch.len() + 1);
            let select =
                sqlx::query_as(AssertSqlSafe(format!("SELECT name, used_at, body FROM git_objects WHERE {filter}")));
            let select = batch.iter().fold(select, |select, name| select.bind(name)).bind(repository);
            let rows: Vec<(String, i64, Vec<u8>)> = select.fetch_all(&self.pool).await?;

            // At most once a day, so that reading is not also writing.
            if rows.iter().any(|(_, used_at, _)| *used_at < now() - DAY) {
                let touch =
                    sqlx::query(AssertSqlSafe(format!("UPDATE git_objects SET used_at = {} WHERE {filter}", now())));
                let touch = batch.iter().fold(touch, |touch, name| touch.bind(name)).bind(repository);
                touch.persistent(false).execute(&self.pool).await?;
            }
            for (name, _, packed) in rows {
                let mut body = Vec::new();
                if ZlibDecoder::new(packed.as_slice()).read_to_end(&mut body).is_ok() {
                    found.insert(name, body);
                }
            }
        }
        Ok(found)
    }

    pub async fn save_git_objects(&self, repository: &str, objects: Vec<(String, Vec<u8>)>) -> anyhow::Result<()> {
        // Sorted, so that two writers cannot deadlock.
        let objects = objects.into_iter().sorted_by(|left, right| left.0.cmp(&right.0)).collect_vec();
        for batch in objects.chunks(OBJECTS_PER_INSERT) {
            let mut insert = sqlx::query(AssertSqlSafe(format!(
                "INSERT INTO git_objects (repository, name, used_at, size, body) VALUES {}
                 ON CONFLICT (repository, name) DO UPDATE
                 SET used_at = excluded.used_at, size = excluded.size, body = excluded.body",
                placeholders(batch.len(), 5)
            )));
            for (name, body) in batch {
                let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
                encoder.write_all(body)?;
                let packed = encoder.finish()?;
                let size = i64::try_from(packed.len() + ROW_BYTES)?;
                insert = insert.bind(repository).bind(name).bind(now()).bind(size).bind(packed);
            }
            insert.execute(&self.pool).await?;
        }
        Ok(())
    }

    /// Deletes objects that are unused for a month, and the least recently used ones beyond `max_bytes`.
    pub async fn prune_git_objects(&self, max_bytes: i64) -> anyhow::Result<()> {
        let prune = sqlx::query(
            "DELETE FROM git_objects WHERE used_at < $1 OR used_at <= (
                SELECT MAX(used_at) FROM (
                    SELECT used_at, SUM(size) OVER (ORDER BY used_at DESC) AS total FROM git_objects) AS newest_first
                WHERE total > $2)",
        );
        prune.bind(now() - MAX_UNUSED).bind(max_bytes).execute(&self.pool).await?;
        Ok(())
    }
}
