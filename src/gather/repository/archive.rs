//! Reading many files of a commit from one zip archive.

use std::io::{Cursor, Read};
use std::sync::Arc;

use aws_lc_rs::digest::{Context, SHA1_FOR_LEGACY_USE_ONLY};
use bytes::Bytes;
use tokio::sync::OnceCell;
use zip::ZipArchive;

use super::{Listing, Repository};
use crate::facts::BlobId;
use crate::github;

const MAX_ARCHIVE_BYTES: usize = 16 << 20;

type Zip = ZipArchive<Cursor<Bytes>>;

/// Downloaded when its first file is read, and dropped with the evaluation.
pub(super) struct Archive {
    pub listing: Arc<Listing>,
    /// The zip and the one folder that contains its files. `None` if it is unusable.
    zip: OnceCell<Result<Option<(Zip, String)>, github::Error>>,
}

impl Archive {
    pub fn new(listing: Arc<Listing>) -> Self {
        Self { listing, zip: OnceCell::new() }
    }

    /// `None` unless the archive has exactly this blob. `.gitattributes` can drop or rewrite a file in it.
    pub async fn read(
        &self,
        repository: &Repository<'_>,
        path: &str,
        id: &BlobId,
        size: usize,
    ) -> Result<Option<Vec<u8>>, github::Error> {
        let zip = self.zip.get_or_init(|| self.download(repository)).await.as_ref().map_err(Clone::clone)?;
        let Some((zip, folder)) = zip else { return Ok(None) };
        let (mut zip, mut bytes) = (zip.clone(), Vec::with_capacity(size));
        let Ok(file) = zip.by_name(&format!("{folder}/{path}")) else { return Ok(None) };
        let is_read = file.take(size as u64 + 1).read_to_end(&mut bytes).is_ok();
        Ok((is_read && blob_id(&bytes) == *id).then_some(bytes))
    }

    async fn download(&self, repository: &Repository<'_>) -> Result<Option<(Zip, String)>, github::Error> {
        match repository.client.zipball(repository.name, &self.listing.commit, MAX_ARCHIVE_BYTES).await {
            Ok(bytes) => Ok(open(bytes)),
            Err(github::Error::Refused { .. } | github::Error::TooLarge { .. }) => Ok(None),
            Err(error) => Err(error),
        }
    }
}

fn open(bytes: Bytes) -> Option<(Zip, String)> {
    let mut zip = ZipArchive::new(Cursor::new(bytes)).ok()?;
    let folder = zip.by_index_raw(0).ok()?.name_raw().split(|byte| *byte == b'/').next()?.to_vec();
    Some((zip, String::from_utf8(folder).ok()?))
}

fn blob_id(bytes: &[u8]) -> String {
    let mut hash = Context::new(&SHA1_FOR_LEGACY_USE_ONLY);
    hash.update(format!("blob {}\0", bytes.len()).as_bytes());
    hash.update(bytes);
    hex::encode(hash.finish())
}
