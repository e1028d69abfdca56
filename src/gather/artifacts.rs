//! A run's results. A pull request's own code made them, so their size is limited.

use std::io::{Cursor, Read};

use futures::{StreamExt, TryStreamExt, stream};
use itertools::Itertools;
use serde::de::DeserializeOwned;
use zip::ZipArchive;

use super::Cause;
use super::cache::ByteCache;
use super::repository::Repository;
use crate::facts::RepoName;
use crate::facts::sweep::Results;
use crate::github;
use crate::github::reads::Artifact;
use crate::policy::ResultFile;
use crate::syntax::text::wildcard_match;

const MAX_ARCHIVE_BYTES: usize = 8 << 20;
const MAX_UNPACKED_BYTES: usize = 32 << 20;
const MAX_ROWS: usize = 20_000;
const MAX_SINGLE_RESULT_BYTES: usize = 1 << 20;
/// Two lanes of the largest matrix that GitHub allows.
const MAX_SINGLE_RESULTS: usize = 512;
const CONCURRENT_DOWNLOADS: usize = 32;

/// The contents of one kind of artifact, each read once.
pub struct Artifacts<Row> {
    read: ByteCache<(RepoName, u64, Option<String>), Results<Row>>,
}

impl<Row: DeserializeOwned + Clone + Send + 'static> Artifacts<Row> {
    pub fn new() -> Self {
        let size = |results: &Results<Row>| match results {
            Results::Rows(rows) => (size_of::<Row>() + 200) * rows.len(),
            _ => 0,
        };
        Self { read: ByteCache::new(8, size) }
    }

    /// The list of rows at `place`, among the artifacts of a run.
    pub async fn list(
        &self,
        repository: Repository<'_>,
        listed: &[Artifact],
        place: &ResultFile,
    ) -> Result<Results<Row>, Cause> {
        match listed.iter().find(|artifact| artifact.name == place.artifact) {
            Some(artifact) => self.read(repository, artifact, Some(place.file.clone())).await,
            None => Ok(Results::Missing),
        }
    }

    /// The rows of the artifacts that each hold one. An unreadable one counts as a point without a result.
    pub async fn singles(
        &self,
        repository: Repository<'_>,
        listed: &[Artifact],
        pattern: &str,
    ) -> Result<Vec<Row>, Cause> {
        let named = listed.iter().filter(|artifact| wildcard_match(pattern, &artifact.name)).take(MAX_SINGLE_RESULTS);
        let reads = named.map(|artifact| self.read(repository, artifact, None)).collect_vec();
        let results: Vec<_> = stream::iter(reads).buffered(CONCURRENT_DOWNLOADS).try_collect().await?;
        Ok(results
            .into_iter()
            .flat_map(|results| if let Results::Rows(rows) = results { rows } else { Vec::new() })
            .collect())
    }

    async fn read(
        &self,
        repository: Repository<'_>,
        artifact: &Artifact,
        file: Option<String>,
    ) -> Result<Results<Row>, Cause> {
        if artifact.expired {
            return Ok(Results::Expired);
        }
        let key = (repository.name.clone(), artifact.id, file.clone());
        let max_bytes = if file.is_some() { MAX_ARCHIVE_BYTES } else { MAX_SINGLE_RESULT_BYTES };
        let download = async {
            match repository.client.artifact_archive(repository.name, artifact.id, max_bytes).await {
                Ok(archive) => {
                    let unpack = move || file.map_or_else(|| unpack_single(&archive), |file| unpack(&archive, &file));
                    let unpacked =
                        tokio::task::spawn_blocking(unpack).await.map_err(|error| Cause::Outage(error.into()))?;
                    Ok(unpacked.map_or_else(Results::Unreadable, Results::Rows))
                }
                Err(github::Error::TooLarge { limit, .. }) => {
                    Ok(Results::Unreadable(format!("it is over {} MiB", limit >> 20)))
                }
                Err(error) if error.status() == Some(410) => Ok(Results::Expired),
                Err(error) => Err(error.into()),
            }
        };
        self.read.get(key, download).await
    }
}

/// The contents of `file`, or of the first JSON file.
fn extract(archive: &[u8], file: Option<&str>, max_bytes: usize) -> Result<Vec<u8>, String> {
    let mut archive = ZipArchive::new(Cursor::new(archive)).map_err(|_| "it is not a zip archive")?;
    let first = || Some(archive.file_names().flatten().find(|name| name.ends_with(".json"))?.into_owned());
    let file = file.map(str::to_owned).or_else(first).ok_or("it holds no JSON file")?;
    let mut json = Vec::new();
    let entry = archive.by_name(&file).map_err(|_| format!("it holds no readable {file}"))?;
    entry.take(max_bytes as u64 + 1).read_to_end(&mut json).map_err(|error| format!("{file} is damaged: {error}"))?;
    if json.len() > max_bytes { Err(format!("{file} unpacks to over {} MiB", max_bytes >> 20)) } else { Ok(json) }
}

fn unpack<Row: DeserializeOwned>(archive: &[u8], file: &str) -> Result<Vec<Row>, String> {
    let json = extract(archive, Some(file), MAX_UNPACKED_BYTES)?;
    let not_rows = |error| format!("{file} is not a list of results: {error}");
    // Counting first costs no memory, while a few bytes of JSON make a row of hundreds.
    if serde_json::from_slice::<Vec<serde::de::IgnoredAny>>(&json).map_err(not_rows)?.len() > MAX_ROWS {
        return Err(format!("{file} has over {MAX_ROWS} rows"));
    }
    serde_json::from_slice(&json).map_err(not_rows)
}

fn unpack_single<Row: DeserializeOwned>(archive: &[u8]) -> Result<Vec<Row>, String> {
    let json = extract(archive, None, MAX_SINGLE_RESULT_BYTES)?;
    serde_json::from_slice(&json).map(|row| vec![row]).map_err(|error| format!("it is not a result: {error}"))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use zip::write::{SimpleFileOptions, ZipWriter};

    use super::*;
    use crate::facts::sweep::EvalRow;

    fn unpacked(name: &str, contents: &[u8]) -> Result<Vec<EvalRow>, String> {
        let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
        writer.start_file(name, SimpleFileOptions::default()).unwrap();
        writer.write_all(contents).unwrap();
        unpack(writer.finish().unwrap().get_ref(), "rows.json")
    }

    #[test]
    fn rows_keep_their_scores_and_drop_what_we_do_not_use() {
        assert_eq!(unpacked("rows.json", br#"[{"score": 0.95, "source": []}]"#).unwrap()[0].score, Some(0.95));
    }

    #[test]
    fn each_refusal_names_its_cause() {
        assert_eq!(unpack::<EvalRow>(b"<html>", "rows.json").unwrap_err(), "it is not a zip archive");
        assert_eq!(unpacked("other.json", b"[]").unwrap_err(), "it holds no readable rows.json");
        assert_eq!(unpacked("rows.json", &vec![b' '; 33 << 20]).unwrap_err(), "rows.json unpacks to over 32 MiB");
        let many = format!("[{}{{}}]", "{},".repeat(MAX_ROWS));
        assert_eq!(unpacked("rows.json", many.as_bytes()).unwrap_err(), "rows.json has over 20000 rows");
    }
}
