//! One look at a pull request: gather, judge, store and publish.

use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};
use tracing::Span;

use super::conversation::Conversation;
use super::publish::Publication;
use super::worker::{Progress, pause_asked_by};
use super::{Task, lag};
use crate::checks::{self, Case, Decision, Verdict};
use crate::facts::Record;
use crate::facts::upstream::State;
use crate::gather::{Cause, Failure, Gathered, Options};
use crate::github::PullRef;
use crate::github::reads::{Comment, CommentKind, PullInfo};
use crate::policy::{Mode, Policy, Profile};
use crate::store::{Hint, KnownPull, Look, NewVerdict, Outlet, Priority, Seen, Subject};

/// The failures in a row after which the status says so. A blip must not stop a merge.
const PATIENCE: u32 = 3;
/// The same when nothing is known to have changed and GitHub merely does not answer.
const IDLE_PATIENCE: u32 = 7;

/// What changes in the list of pull requests when one of them needs another look.
pub fn fingerprint(info: &PullInfo) -> String {
    format!("{} {} {} {}", info.head, info.base_ref, info.draft, info.updated_at.unwrap_or_default())
}

impl Task<'_> {
    pub(super) async fn evaluate(self, pull: &PullRef) -> anyhow::Result<Progress> {
        let (record, known) = futures::try_join!(self.store.record(pull), self.store.last_seen(pull))?;
        let (hint, known) = (self.job.request.hint.as_ref(), known.as_ref());
        if hint == Some(&Hint::Retargeted) {
            self.withdraw(pull, known, "The base branch changed; checking again").await?;
        }

        let options = Options { as_of: None, record, skip_inactive: true };
        let gathered = match self.service.gatherer.gather(self.client, pull, &options).await {
            Ok(gathered) => gathered,
            Err(failure) => return self.cope(pull, known, failure).await.map(|()| Progress::Done),
        };
        let (Gathered::Inactive(info) | Gathered::Ready { pull: info, .. }) = &gathered;
        if info.repository != pull.repository {
            return self.follow_rename(pull, info).await.map(|()| Progress::Done);
        }
        let lags = hint.is_some_and(|hint| lag::lags(hint, &gathered));
        self.remember(pull, known, info).await?;
        if options.record.heads.last().is_none_or(|last| last.commit != info.head)
            && !(lags && matches!(hint, Some(Hint::HeadLeft(_))))
        {
            self.store.note(pull, Seen::Head { sha: info.head.clone(), before: None, at: Timestamp::now() }).await?;
        }

        match &gathered {
            Gathered::Inactive(info) => self.leave_alone(pull, info).await?,
            Gathered::Ready { pull: info, case, comments } => {
                let verdict = checks::judge(case);
                if lags && matches!(hint, Some(Hint::Withdrawn(_))) && self.concerns_signoff(&verdict) {
                    self.withdraw(pull, known, "The sign-off was withdrawn").await?;
                    return Ok(Progress::Lagging);
                }
                self.note_first_sightings(pull, &options.record, &verdict, comments).await?;
                self.answer(pull, info, case, &verdict, comments).await?;
            }
        }
        self.wake_merge_groups(pull).await?;
        Ok(if lags { Progress::Lagging } else { Progress::Done })
    }

    async fn answer(
        self,
        pull: &PullRef,
        info: &PullInfo,
        case: &Case,
        verdict: &Verdict,
        comments: &[Comment],
    ) -> anyhow::Result<()> {
        let outlet = Outlet::from(&*case.policy);
        self.store.save_outlet(&pull.repository, &outlet).await?;
        let publication = Publication { task: self, pull, info, outlet: &outlet, verdict, case: Some(case), comments };
        if !publication.publish().await? {
            return Ok(());
        }
        if outlet.mode == Mode::Shadow {
            self.record_other_gate(pull, info, comments).await?;
        } else {
            let Task { client, store, service, .. } = self;
            let (gatherer, app_id) = (&service.gatherer, service.settings.app_id);
            Conversation { client, store, gatherer, app_id, pull, info, case, verdict, comments }.respond().await?;
        }
        self.store.save_look(pull, &look(info, case)).await
    }

    /// Records the pull request, and wakes those that it no longer shares a commit with.
    async fn remember(self, pull: &PullRef, known: Option<&KnownPull>, info: &PullInfo) -> anyhow::Result<()> {
        Span::current().record("commit", &info.head);
        self.store.save_pull(self.job.request.installation, pull, info).await?;
        let has_left = |known: &&KnownPull| known.is_active && (known.head != info.head || info.draft || !info.open);
        let Some(known) = known.filter(has_left) else { return Ok(()) };
        let others = self.store.pulls_headed_by(&pull.repository, &known.head).await?;
        self.wake(&pull.repository, others.iter().map(|other| other.number)).await
    }

    async fn note_first_sightings(
        self,
        pull: &PullRef,
        record: &Record,
        verdict: &Verdict,
        comments: &[Comment],
    ) -> anyhow::Result<()> {
        let reviews =
            comments.iter().filter(|it| it.kind == CommentKind::Review && !record.reviews.contains_key(&it.id));
        let reviews = reviews.filter_map(|review| Some(Seen::Review { id: review.id, sha: review.commit.clone()? }));
        let overrides = verdict.granted_overrides().filter(|(comment, _)| !record.overrides.contains_key(comment));
        for seen in
            reviews.chain(overrides.map(|(comment, findings)| Seen::Override { comment, findings })).collect_vec()
        {
            self.store.note(pull, seen).await?;
        }
        Ok(())
    }

    /// A draft or a closed pull request. The green of an abandoned one would pass to the next on its commit.
    async fn leave_alone(self, pull: &PullRef, info: &PullInfo) -> anyhow::Result<()> {
        let is_abandoned = !info.open && info.merged_at.is_none();
        if is_abandoned && self.store.pulls_headed_by(&pull.repository, &info.head).await?.is_empty() {
            let why = format!("#{} was closed without a merge", pull.number);
            self.overrule(&pull.repository, &info.head, Decision::Pending, &why).await?;
        }
        self.store.save_look(pull, &Look { fingerprint: fingerprint(info), ..Look::default() }).await
    }

    async fn follow_rename(self, pull: &PullRef, info: &PullInfo) -> anyhow::Result<()> {
        self.store.retire(&pull.repository, Some(pull.number)).await?;
        self.wake(&info.repository, [pull.number]).await
    }

    /// Facts could not be had.
    async fn cope(self, pull: &PullRef, known: Option<&KnownPull>, failure: Failure) -> anyhow::Result<()> {
        if let Some(info) = &failure.pull {
            self.remember(pull, known, info).await?;
        }
        if let Some(policy) = &failure.policy {
            self.store.save_outlet(&pull.repository, &Outlet::from(&**policy)).await?;
        }
        let refusal = failure.cause.status();
        let error = match (failure.cause, &failure.pull) {
            (Cause::Blocked(why), Some(info)) => return self.block(pull, info, why).await,
            (Cause::Blocked(why), None) => anyhow::Error::msg(why),
            (Cause::Outage(error), _) => error,
        };
        let is_idle = self.job.request.priority != Priority::Event && refusal.is_none();
        let is_lasting = self.job.attempts >= if is_idle { IDLE_PATIENCE } else { PATIENCE };
        if is_lasting && failure.pull.is_none() && refusal == Some(404) && self.job.attempts >= IDLE_PATIENCE {
            tracing::warn!("GitHub no longer shows this pull request");
            return self.store.retire(&pull.repository, Some(pull.number)).await;
        }
        let told = if is_lasting && pause_asked_by(&error).is_none() {
            self.report_outage(pull, &error).await
        } else {
            self.withdraw_if_signoff_changed(pull, known).await
        };
        Err(match told {
            Ok(()) => error,
            // The second error stays on top, as it may be a write of unknown fate.
            Err(second) => second.context(format!("{error:#}; and the status could not say so")),
        })
    }

    /// Someone must change the repository or the pull request, so there is nothing to retry.
    async fn block(self, pull: &PullRef, info: &PullInfo, why: String) -> anyhow::Result<()> {
        let repository = &pull.repository;
        let outlet = self.store.outlet(repository).await?;
        let outlet = outlet.unwrap_or_else(|| Outlet::from(&Policy::builtin(Profile::Generic)));
        let verdict = Verdict::error(repository, Some(pull.number), &info.head, why);
        let comments = self.client.conversation_comments(pull).await?;
        let publication =
            Publication { task: self, pull, info, outlet: &outlet, verdict: &verdict, case: None, comments: &comments };
        if publication.publish().await? {
            self.store.save_look(pull, &Look { fingerprint: fingerprint(info), ..Look::default() }).await?;
        }
        Ok(())
    }

    async fn report_outage(self, pull: &PullRef, error: &anyhow::Error) -> anyhow::Result<()> {
        let Some(known) = self.store.last_seen(pull).await?.filter(|known| known.is_active) else { return Ok(()) };
        let why = format!("Could not gather the facts, and will try again: {}", checks::code(format!("{error:#}")));
        let verdict = Verdict::error(&pull.repository, Some(pull.number), &known.head, why);
        if known.verdict.is_none_or(|(_, decision)| decision != Decision::Error) {
            let mode = self.store.outlet(&pull.repository).await?.map_or(Mode::Enforce, |outlet| outlet.mode);
            self.save(&verdict, None, mode).await?;
        }
        self.overrule(&pull.repository, &known.head, Decision::Error, &crate::report::status_description(&verdict))
            .await
    }

    /// Writes may still go through when reads do not, as they have a share of the quota to themselves.
    async fn withdraw_if_signoff_changed(self, pull: &PullRef, known: Option<&KnownPull>) -> anyhow::Result<()> {
        let Some((id, Decision::Pass)) = known.and_then(|known| known.verdict) else { return Ok(()) };
        if self.store.verdict(id).await?.is_some_and(|stored| self.concerns_signoff(&stored.verdict)) {
            self.withdraw(pull, known, "The sign-off has changed; checking again").await?;
        }
        Ok(())
    }

    /// Whether the event deleted, dismissed or edited the sign-off of this verdict.
    fn concerns_signoff(self, verdict: &Verdict) -> bool {
        let url = match &self.job.request.hint {
            Some(Hint::Withdrawn(url)) => url,
            Some(Hint::Written { url, .. }) if self.job.request.trigger.ends_with(".edited") => url,
            _ => return false,
        };
        verdict.signoff.as_ref().is_some_and(|signoff| signoff.url == *url)
    }

    /// Takes back the green that this pull request has earned.
    async fn withdraw(self, pull: &PullRef, known: Option<&KnownPull>, why: &str) -> anyhow::Result<()> {
        let Some(known) = known.filter(|known| known.is_active) else { return Ok(()) };
        self.overrule(&pull.repository, &known.head, Decision::Pending, why).await
    }

    /// Stores a verdict, and returns its id.
    pub(super) async fn save(self, verdict: &Verdict, case: Option<&Case>, mode: Mode) -> anyhow::Result<i64> {
        let request = &self.job.request;
        let inputs = case.map(|case| (&case.facts, &*case.policy));
        let new =
            NewVerdict { verdict, inputs, mode, trigger: &request.trigger, delivery: request.delivery.as_deref() };
        if let Some(id) = self.store.same_as_newest(&new).await? {
            return Ok(id);
        }
        let id = self.store.save_verdict(&new).await?;
        self.service.metrics.count_verdict(verdict);
        tracing::info!(id, verdict = verdict.decision.as_str(), trigger = request.trigger, "judged");
        Ok(id)
    }

    /// Queues pull requests for the same reason as this job.
    pub(super) async fn wake(self, repository: &str, numbers: impl IntoIterator<Item = u64>) -> anyhow::Result<()> {
        let pull = |number| Subject::Pull(PullRef { repository: repository.to_owned(), number });
        self.store.enqueue(&numbers.into_iter().map(|number| self.job.request.about(pull(number))).collect_vec()).await
    }

    /// A run of a fork's pull request names none, so runs are matched by our own record of heads.
    pub(super) async fn find_pulls(self, repository: &str, sha: &str, branch: &str) -> anyhow::Result<()> {
        let mut numbers = self.store.pulls_that_had(repository, sha).await?;
        if numbers.is_empty() {
            let open = self.client.open_pulls(repository).await?.into_iter();
            numbers = open.filter(|pull| pull.head == sha || pull.head_ref == branch).map(|pull| pull.number).collect();
        }
        self.wake(repository, numbers).await
    }
}

fn look(info: &PullInfo, case: &Case) -> Look {
    let facts = &case.facts;
    let followed = facts.upstream.links.iter().filter(|link| !matches!(link.state, State::Fork | State::Foreign));
    Look {
        fingerprint: fingerprint(info),
        main_sha: facts.snapshot.main.commit.clone(),
        upstream: followed.map(|link| link.repository.clone()).unique().collect(),
        // Without a sign-off the status is the same on any date.
        expires_at: facts.signoff().and_then(|_| end_of_day(case)),
    }
}

/// When the review date ends in the policy's time zone. Every zone's midnight is on a quarter of an hour.
fn end_of_day(case: &Case) -> Option<Timestamp> {
    const QUARTER: i64 = 15 * 60;
    let start = Timestamp::from_second(Timestamp::now().as_second() / QUARTER * QUARTER).ok()?;
    start
        .series(SignedDuration::from_secs(QUARTER).try_into().ok()?)
        .find(|moment| case.policy.date_of(*moment) > case.facts.date)
}
