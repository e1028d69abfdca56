//! The key and the settings on disk: private, never overwritten, and never lost once GitHub has issued them.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use tempfile::NamedTempFile;

pub struct Destination {
    pub settings: PathBuf,
    pub key: PathBuf,
}

impl Destination {
    /// Fails now, before there is a key to lose, if either file exists or cannot be written.
    pub fn at(settings: &Path) -> anyhow::Result<Self> {
        let settings = std::path::absolute(settings)?;
        let key = settings.with_extension("pem");
        if key == settings || settings.to_str().is_none() {
            bail!("SIGNOFF_GATE_SETTINGS must be a path in UTF-8 that does not end in .pem, which the key file uses");
        }
        if let Some(taken) = [&settings, &key].into_iter().find(|path| path.symlink_metadata().is_ok()) {
            bail!(
                "{} exists, and setup never overwrites a file. Run `signoff-gate doctor` to check that App, \
                 or set SIGNOFF_GATE_SETTINGS to a new path to create another",
                taken.display()
            );
        }
        let folder = folder_of(&settings);
        private_temp_file(folder, "a test of this folder")
            .with_context(|| format!("cannot write in {}", folder.display()))?;
        Ok(Self { settings, key })
    }
}

/// Writes `text` to `path`, or else under a new name beside it or in the temporary folder. Returns the path used.
pub fn save(path: &Path, text: &str) -> io::Result<PathBuf> {
    let file = private_temp_file(folder_of(path), text).or_else(|_| private_temp_file(&std::env::temp_dir(), text))?;
    match file.persist_noclobber(path) {
        Ok(_) => Ok(path.to_owned()),
        Err(refused) => Ok(refused.file.keep()?.1),
    }
}

/// A file that only its owner can read, which is removed unless it is kept.
fn private_temp_file(folder: &Path, text: &str) -> io::Result<NamedTempFile> {
    let mut file = tempfile::Builder::new().prefix("signoff-gate-").tempfile_in(folder)?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    Ok(file)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// One line of the settings file. Quotes are used only where needed, as `kubectl` would treat them as part of the value.
pub fn assignment(name: &str, value: &str) -> String {
    if value.chars().all(|letter| letter.is_ascii_alphanumeric() || "/:._-+=@%".contains(letter)) {
        return format!("{name}={value}\n");
    }
    let escaped = value.replace('\\', r"\\").replace('"', "\\\"").replace('$', r"\$").replace('\n', r"\n");
    format!("{name}=\"{escaped}\"\n")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::syntax::seeded(512))]

        #[test]
        fn any_value_is_read_back_as_it_was_written(value in "[ -~é感\n]{1,24}") {
            let file = assignment("NAME", &value) + &assignment("NEXT", "1");
            let read: Vec<_> = dotenvy::from_read_iter(file.as_bytes()).map(Result::unwrap).collect();
            prop_assert_eq!(read, [("NAME".to_owned(), value), ("NEXT".to_owned(), "1".to_owned())]);
        }
    }
}
