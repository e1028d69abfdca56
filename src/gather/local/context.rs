//! A case from a local clone alone, for `lint` and `replay`.

use std::sync::{Arc, LazyLock};

use anyhow::ensure;
use itertools::Itertools;
use jiff::civil::Date;
use regex::Regex;

use super::Checkout;
use crate::checks::CheckContext;
use crate::facts::{Facts, Files, Revision, Snapshot};
use crate::gather::sandbox::{BlobFetch, Sandbox};
use crate::policy::{self, POLICY_PATHS, Policy};

/// How many of the changelog's newest links vote on the repository's name.
const RECENT_LINKS: usize = 15;

static PULL_LINK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"https://github\.com/([A-Za-z0-9_.-]+/[A-Za-z0-9_.-]+)/pull/").expect("valid"));

impl Checkout {
    /// The policy of `main`, or the one that it would have with a `proposed` file, given by its name and text.
    pub fn policy(&self, main: &Revision, proposed: Option<(&str, &str)>) -> anyhow::Result<Policy> {
        let files = Files { tree: &main.tree, source: self };
        let policy = match proposed {
            Some((name, text)) => policy::load_with(files, name, text)?,
            None => policy::load(files)?,
        };
        ensure!(policy.has_layout(&main.tree), "there is no master config; set `profile` or `paths.configs`");
        Ok(policy)
    }

    pub async fn context(
        &self,
        mut snapshot: Snapshot,
        policy: Arc<Policy>,
        number: Option<u64>,
        date: Date,
        sandbox: &Sandbox,
    ) -> anyhow::Result<CheckContext> {
        let sides = snapshot.sides_from(self);
        let paths = &policy.paths;
        let mut wanted = sides.main.ids([&paths.models, &paths.checklist, &paths.changelog]);
        wanted.extend(sides.main.ids(POLICY_PATHS));
        wanted.extend(sides.base.ids(sides.changes.iter().map(|change| change.old_path())));
        wanted.extend(sides.head.ids(sides.changes.iter().map(|change| &change.path)));
        snapshot.blobs = self.fetch(wanted.into_iter().unique().collect()).await?;
        let analysis = sandbox.analyse(&mut snapshot, &policy, "", self).await?;
        let repository = linked_repository(snapshot.sides().main, &policy).unwrap_or_else(|| self.remote_name());
        let facts = Facts::local(&repository, number, date, snapshot);
        Ok(CheckContext { facts, policy, analysis: analysis.into(), recipes: Arc::default() })
    }

    /// `owner/name` of the remote, or else the folder's name.
    pub(super) fn remote_name(&self) -> String {
        let url = |remote| self.git.text(&["config", "--get", &format!("remote.{remote}.url")]).ok();
        let place = url("upstream").or_else(|| url("origin")).unwrap_or_else(|| self.git.dir.display().to_string());
        let parts = place.trim_end_matches('/').trim_end_matches(".git").rsplit(['/', ':']).take(2).collect_vec();
        parts.into_iter().rev().join("/")
    }
}

/// The repository that the changelog links to. A remote may be a fork, or have been renamed since.
fn linked_repository(main: Files, policy: &Policy) -> Option<String> {
    let changelog = main.read(&policy.paths.changelog).ok()?;
    let links = changelog.lines().rev().filter(|line| line.contains("pr-link"));
    let names = links.filter_map(|line| Some(PULL_LINK.captures(line)?.get(1)?.as_str())).take(RECENT_LINKS);
    names.counts().into_iter().max_by_key(|(name, count)| (*count, *name)).map(|(name, _)| name.to_owned())
}
