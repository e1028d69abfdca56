//! Running git so that it only reads: no hook, filter or monitor of the checkout is ever started.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use itertools::Itertools;

use crate::facts::{Blob, MAX_FILE_BYTES, Revision, Tree};

pub const SYMLINK: &str = "120000";
pub const SUBMODULE: &str = "160000";
const NO_GIT: &str = "could not run git; is it installed?";

#[derive(Clone)]
pub struct Git {
    pub dir: PathBuf,
    /// Settings that override the checkout's own.
    overrides: Vec<(String, &'static str)>,
}

impl Git {
    pub fn new(dir: &Path) -> Self {
        let overrides = [("core.fsmonitor", "false"), ("core.hooksPath", "/dev/null")];
        Self { dir: dir.to_owned(), overrides: overrides.map(|(key, value)| (key.to_owned(), value)).into() }
    }

    /// For commands that read the working tree, which git would pass through the configured filters.
    pub fn without_filters(&self) -> anyhow::Result<Self> {
        let mut git = self.clone();
        for key in self.records(&["config", "--list", "--name-only", "-z"])? {
            if key.starts_with("filter.") {
                let value = if key.ends_with(".required") { "false" } else { "" };
                git.overrides.push((key, value));
            }
        }
        Ok(git)
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.arg("-C").arg(&self.dir).args(args).stdin(Stdio::null());
        command.env("GIT_OPTIONAL_LOCKS", "0").env("GIT_CONFIG_COUNT", self.overrides.len().to_string());
        for (index, (key, value)) in self.overrides.iter().enumerate() {
            command.env(format!("GIT_CONFIG_KEY_{index}"), key).env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        command
    }

    pub fn text(&self, args: &[&str]) -> anyhow::Result<String> {
        let output = self.command(args).output().context(NO_GIT)?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "git {} failed: {}", args.first().unwrap_or(&""), complaint.trim());
        Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').to_owned())
    }

    /// The output of a command that was given `-z`.
    pub fn records(&self, args: &[&str]) -> anyhow::Result<Vec<String>> {
        Ok(self.text(args)?.split_terminator('\0').map(str::to_owned).collect())
    }

    pub fn commit(&self, name: &str) -> anyhow::Result<String> {
        let found = self.text(&["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{commit}}")]);
        found.ok().with_context(|| format!("`{name}` names no commit of this clone"))
    }

    pub fn revision(&self, commit: &str) -> anyhow::Result<Revision> {
        let mut tree = Tree::default();
        for record in self.text(&["ls-tree", "-r", "-z", "--full-tree", commit])?.split_terminator('\0') {
            if let Some((fields, path)) = record.split_once('\t')
                && let Some((mode, _kind, id)) = fields.split(' ').collect_tuple()
            {
                insert(&mut tree, path, mode, id);
            }
        }
        Ok(Revision { commit: commit.into(), tree: Arc::new(tree) })
    }
}

pub fn insert(tree: &mut Tree, path: &str, mode: &str, id: &str) {
    tree.files.insert(path.to_owned(), id.into());
    match mode {
        SYMLINK => tree.symlinks.insert(path.to_owned()),
        SUBMODULE => tree.submodules.insert(path.to_owned()),
        _ => false,
    };
}

/// One `git cat-file --batch` for all reads.
pub struct Objects {
    child: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
}

impl Objects {
    pub fn open(git: &Git) -> anyhow::Result<Self> {
        let mut command = git.command(&["cat-file", "--batch"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().context(NO_GIT)?;
        let (requests, replies) = child.stdin.take().zip(child.stdout.take()).context("git has no pipes")?;
        Ok(Self { child, requests, replies: BufReader::new(replies) })
    }

    pub fn read(&mut self, id: &str) -> anyhow::Result<Blob> {
        self.requests.write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        self.replies.read_line(&mut header)?;
        let Some(size) = header.split_whitespace().nth(2).and_then(|size| size.parse::<u64>().ok()) else {
            bail!("the clone lacks the object {id}; fetch it in full");
        };
        let blob = read_blob((&mut self.replies).take(size))?;
        let unread = size.saturating_sub(MAX_FILE_BYTES as u64 + 1) + "\n".len() as u64;
        std::io::copy(&mut (&mut self.replies).take(unread), &mut std::io::sink())?;
        Ok(blob)
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Reads one byte past the size limit at most.
pub fn read_blob(source: impl Read) -> std::io::Result<Blob> {
    let mut bytes = Vec::new();
    source.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(Blob::from_bytes(&bytes))
}
