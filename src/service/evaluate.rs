//! One evaluation of a pull request: gather, judge, store and publish.

use std::time::Duration;

use itertools::Itertools;
use jiff::Timestamp;
use tokio::time::timeout;

use super::conversation::{self, Conversation};
use super::errors::JobResult;
use super::publish::Publication;
use super::retry::Progress;
use super::withdraw::revokes;
use super::{JobContext, fingerprint, lag};
use crate::checks::{self, CheckContext, Decision, Verdict};
use crate::facts::PullHistory;
use crate::gather::{Gathered, Options};
use crate::github::PullRef;
use crate::github::reads::{Comment, CommentKind, PullInfo};
use crate::policy::Mode;
use crate::store::{Hint, MainVersion, Observation, PublishConfig, Request};

/// Charged calls to GitHub. The last few are left for status writes, which are never refused.
const MAX_CALLS: u32 = 195;
/// If reading takes longer, a green that an event may have revoked is withdrawn first.
const MAX_REVOCATION_DELAY: Duration = Duration::from_secs(5);

impl JobContext<'_> {
    pub(super) async fn evaluate(self, pull: &PullRef) -> JobResult<Progress> {
        let options = self.gather_options(pull).await?;
        let client = &self.client.with_call_limit(MAX_CALLS);
        let metered = JobContext { client, ..self };
        let result = match metered.enforce_hourly_budget(pull, &options.history).await {
            Ok(None) => metered.gather_and_publish(pull, &options).await,
            Ok(Some(wait)) => Ok(Progress::Postponed(wait)),
            Err(error) => Err(error),
        };
        let recorded = metered.record_usage(pull, options.downloads.downloaded_bytes()).await;
        result.and_then(|progress| recorded.map(|()| progress))
    }

    async fn gather_and_publish(self, pull: &PullRef, options: &Options) -> JobResult<Progress> {
        let known = self.store.tracked_pull(pull).await?;
        let (hints, known) = (self.job.request.hints(), known.as_ref());
        if hints.contains(&&Hint::Retargeted) {
            self.withdraw(pull, known, "The base branch changed; checking again").await?;
        }

        let mut gather = self.service.gatherer.gather(self.client, pull, options);
        let gathered = match timeout(MAX_REVOCATION_DELAY, &mut gather).await {
            Ok(gathered) => gathered,
            Err(_) => {
                let (gathered, withdrawn) = futures::join!(gather, self.withdraw_if_revoked(pull));
                withdrawn.map(|()| gathered)?
            }
        };
        let mut gathered = match gathered {
            Ok(gathered) => gathered,
            Err(failure) => return self.handle_gather_failure(pull, known, failure).await.map(|()| Progress::Done),
        };
        if let Gathered::Ready { comments, .. } = &mut gathered {
            self.service.mark_own_comments(comments).await?;
        }
        let (Gathered::Inactive(info) | Gathered::Ready { pull: info, .. }) = &gathered;
        if info.repository != pull.repository {
            return self.follow_rename(pull, info).await.map(|()| Progress::Done);
        }
        let unconfirmed = hints.into_iter().filter(|hint| lag::lags(hint, &gathered)).collect_vec();
        self.track_pull(pull, known, info).await?;
        if options.history.heads.last().is_none_or(|last| last.commit != info.head)
            && !unconfirmed.iter().any(|hint| matches!(hint, Hint::HeadLeft(_)))
        {
            self.store
                .record_observation(
                    pull,
                    Observation::Head { sha: info.head.clone(), before: None, at: Timestamp::now() },
                )
                .await?;
        }

        match &gathered {
            Gathered::Inactive(info) => self.handle_inactive(pull, info).await?,
            Gathered::Ready { pull: info, context, comments, runs } => {
                for (&id, &updated_at) in
                    runs.iter().filter(|(id, at)| options.history.runs.get(id) < Some(at)).collect_vec()
                {
                    self.store.record_observation(pull, Observation::Run { id, updated_at }).await?;
                }
                let verdict = checks::judge(context);
                if unconfirmed.iter().any(|hint| matches!(hint, Hint::Withdrawn(_)) && revokes(hint, &context.facts)) {
                    self.withdraw(pull, known, "The sign-off or an override was withdrawn").await?;
                    return Ok(Progress::Lagging);
                }
                self.record_first_observations(pull, &options.history, &verdict, comments).await?;
                self.publish_and_reply(pull, info, context, &verdict, comments).await?;
            }
        }
        self.enqueue_merge_groups(pull).await?;
        Ok(if unconfirmed.is_empty() { Progress::Done } else { Progress::Lagging })
    }

    async fn publish_and_reply(
        self,
        pull: &PullRef,
        info: &PullInfo,
        context: &CheckContext,
        verdict: &Verdict,
        comments: &[Comment],
    ) -> JobResult {
        let config = PublishConfig::from(&*context.policy);
        self.store.save_publish_config(&pull.repository, &config).await?;
        let publication =
            Publication { worker: self, pull, info, config: &config, verdict, context: Some(context), comments };
        if !publication.publish().await? {
            return Ok(());
        }
        if config.mode == Mode::Shadow {
            self.record_other_gate(pull, info, comments).await?;
        } else {
            let conversation = Conversation::new(publication, context);
            futures::join!(conversation.respond(), publication.check_run()).0?;
        }
        Ok(self.store.save_fingerprint(pull, &fingerprint::of_verdict(info, context, verdict)).await?)
    }

    async fn record_first_observations(
        self,
        pull: &PullRef,
        history: &PullHistory,
        verdict: &Verdict,
        comments: &[Comment],
    ) -> JobResult {
        let reviews =
            comments.iter().filter(|it| it.kind == CommentKind::Review && !history.reviews.contains_key(&it.id));
        let reviews = reviews
            .filter_map(|review| Some(Observation::Review { id: review.id, sha: review.commit.as_ref()?.to_string() }));
        let overrides = verdict.granted_overrides().filter(|(comment, _)| !history.overrides.contains_key(comment));
        for seen in reviews
            .chain(overrides.map(|(comment, findings)| Observation::Override { comment, findings }))
            .collect_vec()
        {
            self.store.record_observation(pull, seen).await?;
        }
        Ok(())
    }

    /// A draft or a closed pull request. The green of an abandoned one would pass to the next on its commit.
    async fn handle_inactive(self, pull: &PullRef, info: &PullInfo) -> JobResult {
        let is_abandoned = !info.open && info.merged_at.is_none();
        if is_abandoned && self.store.pulls_headed_by(&pull.repository, &info.head).await?.is_empty() {
            let why = format!("#{} was closed without a merge", pull.number);
            self.force_status(&pull.repository, &info.head, Decision::Pending, &why).await?;
        }
        if matches!(self.job.request.hint, Some(Hint::Written { .. })) {
            conversation::explain_inactive(self, pull, info).await?;
        }
        Ok(self.store.save_fingerprint(pull, &fingerprint::without_facts(info, MainVersion::Unknown)).await?)
    }

    async fn follow_rename(self, pull: &PullRef, info: &PullInfo) -> JobResult {
        self.store.stop_tracking(&pull.repository, Some(pull.number)).await?;
        self.enqueue_pulls(&info.repository, [pull.number]).await
    }

    /// A run of a fork's pull request names none, so runs are matched by our own record of heads.
    pub(super) async fn find_pulls(self, repository: &str, sha: &str, branch: &str) -> JobResult {
        let mut numbers = self.store.pulls_with_head_ever(repository, sha).await?;
        if numbers.is_empty() {
            let open = self.client.open_pulls(repository).await?.into_iter();
            numbers = open.filter(|pull| pull.head == sha || pull.head_ref == branch).map(|pull| pull.number).collect();
        }
        if let Some(Hint::RunStarted(id) | Hint::RunEnded(id)) = self.job.request.hint {
            for &number in &numbers {
                let pull = PullRef { repository: repository.to_owned(), number };
                self.store
                    .record_observation(&pull, Observation::Run { id, updated_at: Timestamp::UNIX_EPOCH })
                    .await?;
            }
        }
        let request = |number| Request { hint: self.job.request.hint.clone(), ..self.request_for(repository, number) };
        Ok(self.store.enqueue(&numbers.into_iter().map(request).collect_vec()).await?)
    }
}
