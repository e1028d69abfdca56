//! A run's results. A pull request's own code made them, so their size is limited.

use std::io::{Cursor, Read};

use serde::de::DeserializeOwned;
use zip::ZipArchive;

use super::Cause;
use super::cache::ByteCache;
use super::repository::Repository;
use crate::facts::RepoName;
use crate::facts::sweep::Results;
use crate::github;
use crate::policy::ResultFile;

const MAX_ARCHIVE_BYTES: usize = 8 << 20;
const MAX_UNPACKED_BYTES: u64 = 32 << 20;
const MAX_ROWS: usize = 20_000;

/// One kind of artifact, with the contents already read.
pub struct Artifacts<Row> {
    read: ByteCache<(RepoName, u64, String), Results<Row>>,
}

impl<Row: DeserializeOwned + Clone + Send + 'static> Artifacts<Row> {
    pub fn new() -> Self {
        let size = |results: &Results<Row>| if let Results::Rows(rows) = results { 400 * rows.len() } else { 0 };
        Self { read: ByteCache::new(8, size) }
    }

    pub async fn of_run(
        &self,
        repository: Repository<'_>,
        run: u64,
        place: &ResultFile,
    ) -> Result<Results<Row>, Cause> {
        let artifact = match repository.client.artifact(repository.name, run, &place.artifact).await? {
            None => return Ok(Results::Missing),
            Some(artifact) if artifact.expired => return Ok(Results::Expired),
            Some(artifact) => artifact,
        };
        let file = place.file.clone();
        let download = async {
            match repository.client.artifact_archive(repository.name, artifact.id, MAX_ARCHIVE_BYTES).await {
                Ok(archive) => {
                    let unpacked = tokio::task::spawn_blocking(move || unpack(&archive, &file)).await;
                    Ok(unpacked
                        .map_err(|error| Cause::Outage(error.into()))?
                        .map_or_else(Results::Unreadable, Results::Rows))
                }
                Err(github::Error::TooLarge { limit, .. }) => {
                    Ok(Results::Unreadable(format!("it is over {} MiB", limit >> 20)))
                }
                Err(error) if error.status() == Some(410) => Ok(Results::Expired),
                Err(error) => Err(error.into()),
            }
        };
        self.read.get((repository.name.to_owned(), artifact.id, place.file.clone()), download).await
    }
}

fn unpack<Row: DeserializeOwned>(archive: &[u8], file: &str) -> Result<Vec<Row>, String> {
    let mut archive = ZipArchive::new(Cursor::new(archive)).map_err(|_| "it is not a zip archive")?;
    let mut json = Vec::new();
    let entry = archive.by_name(file).map_err(|_| format!("it holds no readable {file}"))?;
    entry.take(MAX_UNPACKED_BYTES + 1).read_to_end(&mut json).map_err(|error| format!("{file} is damaged: {error}"))?;
    if json.len() as u64 > MAX_UNPACKED_BYTES {
        return Err(format!("{file} unpacks to over {} MiB", MAX_UNPACKED_BYTES >> 20));
    }
    let not_rows = |error| format!("{file} is no list of results: {error}");
    // Counting first costs no memory, while a few bytes of JSON make a row of hundreds.
    if serde_json::from_slice::<Vec<serde::de::IgnoredAny>>(&json).map_err(not_rows)?.len() > MAX_ROWS {
        return Err(format!("{file} has over {MAX_ROWS} rows"));
    }
    serde_json::from_slice(&json).map_err(not_rows)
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
