//! Finding changes whose webhook was lost. A pass is a tree of jobs: the App, its installations, their repositories.
//!
//! A full evaluation costs about a dozen calls after a new token has invalidated the ETags. So a pass compares
//! a few cheap lists with the stored fingerprints, and evaluates only what differs, plus a few others in rotation.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use itertools::Itertools;
use jiff::Timestamp;
use tokio::time::MissedTickBehavior;

use super::errors::JobResult;
use super::fingerprint::{ownership_digest, pull_fingerprint};
use super::retry::Progress;
use super::{JobContext, Service};
use crate::checks::Decision;
use crate::github::reads::PullInfo;
use crate::github::upstream::Public;
use crate::github::{self, PullRef};
use crate::store::{Hint, MainVersion, Priority, Request, Subject, TrackedPull};

/// How many unchanged pull requests of a repository each pass evaluates. Green ones get all but one slot.
const REVISITS: usize = 4;

impl Service {
    /// Queues one pass.
    pub async fn reconcile(&self) -> anyhow::Result<()> {
        self.store.enqueue(&[Request::new(Subject::App, 0, Priority::Green, "reconcile")]).await
    }

    /// A pass at the start, and then one for each period, whichever replica comes first.
    pub(super) async fn run_reconciler(&self) {
        let mut clock = tokio::time::interval(self.settings.reconcile);
        clock.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut gap = Duration::ZERO;
        loop {
            clock.tick().await;
            let pass = async {
                if self.store.claim_periodic_task("reconcile", gap).await? { self.reconcile().await } else { Ok(()) }
            };
            if let Err(error) = pass.await {
                tracing::error!(error = format!("{error:#}"), "could not start the reconciler");
                clock.reset_after(Duration::from_secs(1));
            }
            gap = self.settings.reconcile.mul_f64(0.9);
        }
    }
}

impl JobContext<'_> {
    pub(super) async fn reconcile_app(self) -> JobResult {
        let installations = self.client.installations().await?;
        let ids = installations.iter().map(|installation| installation.id).collect_vec();
        self.store.keep_jobs_of(&ids).await?;
        self.stop_tracking_repositories(|_, installation| !ids.contains(&installation)).await?;

        let mut requests = Vec::new();
        for installation in installations.iter().filter(|installation| installation.suspended_at.is_none()) {
            if self.job.request.priority == Priority::Event {
                // The event may be the end of a suspension.
                self.store.pause(installation.id, Duration::ZERO).await?;
            }
            let request = self.job.request.about(Subject::Installation { all: false });
            requests.push(Request { installation: installation.id, ..request });
        }
        self.store.enqueue(&requests).await?;
        self.store.revive(None, 1).await?;
        self.store.prune().await?;
        self.service.bot_login().await?;
        self.redeliver().await
    }

    pub(super) async fn reconcile_installation(self, all: bool) -> JobResult {
        let (listed, own) = (self.client.installed_repositories().await?, self.job.request.installation);
        let names: BTreeSet<_> = listed.iter().map(|repository| repository.full_name.as_str()).collect();
        self.stop_tracking_repositories(|name, installation| installation == own && !names.contains(name)).await?;

        let mut requests = Vec::new();
        for repository in &listed {
            self.store.set_private(&repository.full_name, repository.private.unwrap_or(true)).await?;
            if repository.archived != Some(true) {
                let request = self.job.request.about(Subject::Repository { name: repository.full_name.clone(), all });
                requests.push(Request { revocations: self.job.request.revocations.clone(), ..request });
            }
        }
        Ok(self.store.enqueue(&requests).await?)
    }

    /// Those that were deleted, renamed or taken from the App. Their verdicts are kept, as private.
    async fn stop_tracking_repositories(self, is_gone: impl Fn(&str, u64) -> bool) -> JobResult {
        for (name, installation) in self.store.known_repositories().await? {
            if is_gone(&name, installation) {
                self.store.set_private(&name, true).await?;
                self.store.stop_tracking(&name, None).await?;
            }
        }
        Ok(())
    }

    pub(super) async fn reconcile_repository(self, repository: &str, all: bool) -> JobResult<Progress> {
        let known = self.store.unclosed_pulls(repository).await?;
        let listed = match self.client.open_pulls(repository).await {
            Err(error) if error.status() == Some(404) => return Ok(Progress::Done),
            listed => listed?,
        };
        let listed: BTreeMap<u64, PullInfo> = listed.into_iter().map(|info| (info.number, info)).collect();
        let is_event = self.job.request.priority == Priority::Event;
        let request = |number, is_green, trigger: &str| Request {
            priority: if is_green { Priority::Green } else { Priority::Background },
            trigger: if is_event { self.job.request.trigger.clone() } else { format!("reconcile.{trigger}") },
            revocations: if is_green { self.job.request.revocations.clone() } else { Vec::new() },
            ..self.request_for(repository, number)
        };

        // All are recorded before any is judged, as some may share a head.
        let (numbers, mut requests): (BTreeSet<_>, _) = (known.iter().map(|known| known.number).collect(), Vec::new());
        for info in listed.values().filter(|info| !numbers.contains(&info.number)) {
            let pull = PullRef { repository: repository.to_owned(), number: info.number };
            self.store.save_pull(self.job.request.installation, &pull, info).await?;
            requests.push(request(info.number, false, "found"));
        }

        let is_judged = known.iter().any(|known| known.is_active);
        let (tip, ownership) = if is_judged { self.read_main(repository).await? } else { Default::default() };
        let moved = self.moved_upstream(repository, &known).await?;
        let has_main_changed = |seen: &MainVersion| match seen {
            MainVersion::Unknown => true,
            MainVersion::Commit(commit) => *commit != tip,
            MainVersion::Ownership(digest) => *digest != ownership,
        };
        let has_access_changed =
            self.job.request.revocations.iter().any(|hint| matches!(hint, Hint::AccessChanged(_) | Hint::Overflow));
        let mut unchanged = Vec::new();
        for known in &known {
            let fingerprint = &known.fingerprint;
            let reason = match listed.get(&known.number) {
                None => "closed",
                Some(info) if pull_fingerprint(info) != fingerprint.pull => "changed",
                Some(_) if !known.is_active => continue,
                Some(_) if all || has_main_changed(&fingerprint.main) => "main",
                Some(_) if has_access_changed && fingerprint.depends_on_access => "access",
                Some(_) if fingerprint.upstream.iter().any(|name| moved.contains_key(name.as_str())) => "recipe",
                Some(_) if fingerprint.expires_at.is_some_and(|end| end <= Timestamp::now()) => "date",
                Some(_) => {
                    unchanged.push(known);
                    continue;
                }
            };
            requests.push(request(known.number, is_green(known), reason));
        }
        if !is_event {
            requests.extend(next_to_revisit(unchanged).map(|known| request(known.number, is_green(known), "revisit")));
        }
        self.store.enqueue(&requests).await?;

        for (upstream, tip) in moved {
            self.store.set_checkpoint(&format!("{repository} reads {upstream}"), tip).await?;
        }
        Ok(if self.job.request.hint == Some(Hint::HeadLeft(tip)) { Progress::Lagging } else { Progress::Done })
    }

    /// The tip of main, and its [`ownership_digest`].
    async fn read_main(self, repository: &str) -> Result<(String, String), github::Error> {
        let tip = self.client.default_tip(repository).await?;
        let digest = async {
            let tree = self.client.whole_tree(&repository.into(), &tip.as_str().into()).await;
            tree.map(|tree| ownership_digest(&tree.unwrap_or_default()))
        };
        let ownership = self.service.ownership.get([repository.to_owned(), tip.clone()], digest).await?;
        Ok((tip, ownership))
    }

    /// The recipe repositories whose main has moved since the last pass, each with a number for its tip.
    async fn moved_upstream<'k>(self, home: &str, known: &'k [TrackedPull]) -> JobResult<BTreeMap<&'k str, i64>> {
        let names: BTreeSet<_> = known.iter().flat_map(|known| &known.fingerprint.upstream).collect();
        let mut moved = BTreeMap::new();
        for repository in names {
            // One that has gone or refuses us has moved too.
            let tip = match (Public { client: self.client, repository }).main().await {
                Ok(tip) => tip.and_then(|sha| i64::from_str_radix(sha.get(..15)?, 16).ok()).unwrap_or_default(),
                Err(github::Error::Refused { .. }) => 0,
                Err(error) => {
                    tracing::warn!(%error, upstream = repository, "could not tell whether a recipe has changed");
                    continue;
                }
            };
            if self.store.checkpoint(&format!("{home} reads {repository}")).await? != Some(tip) {
                moved.insert(repository.as_str(), tip);
            }
        }
        Ok(moved)
    }
}

fn is_green(known: &TrackedPull) -> bool {
    matches!(known.verdict, Some((_, Decision::Pass)))
}

/// Picks from a list that is sorted with the least recently evaluated first.
fn next_to_revisit(unchanged: Vec<&TrackedPull>) -> impl Iterator<Item = &TrackedPull> {
    let (green, others): (Vec<_>, Vec<_>) = unchanged.into_iter().partition(|known| is_green(known));
    green.into_iter().take(REVISITS - usize::from(!others.is_empty())).chain(others).take(REVISITS)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn turn(decisions: &[Decision]) -> Vec<u64> {
        let known = |(number, decision): (u64, &Decision)| TrackedPull {
            number,
            author: String::new(),
            head: String::new(),
            is_active: true,
            verdict: Some((1, *decision)),
            is_outdated: false,
            fingerprint: Default::default(),
        };
        let pulls = (0..).zip(decisions).map(known).collect_vec();
        next_to_revisit(pulls.iter().collect()).map(|known| known.number).collect()
    }

    #[test]
    fn greens_come_first_and_never_starve_the_others() {
        use Decision::{Pass, Pending};
        assert_eq!(turn(&[Pending, Pending, Pass, Pass, Pass, Pass]), [2, 3, 4, 0]);
        assert_eq!(turn(&[Pass; 5]), [0, 1, 2, 3]);
    }
}
