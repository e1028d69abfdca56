//! What a running job has access to, and the database steps that several kinds of job share.

use itertools::Itertools;
use tracing::Span;

use super::Service;
use super::errors::JobResult;
use crate::checks::{CheckContext, Verdict};
use crate::gather::Options;
use crate::github::reads::PullInfo;
use crate::github::{Client, PullRef};
use crate::policy::Mode;
use crate::store::{Job, MergeGroup, NewVerdict, Request, Store, Subject, TrackedPull};

/// One run of a job, with its installation's client.
#[derive(Clone, Copy)]
pub struct JobContext<'a> {
    pub service: &'a Service,
    pub store: &'a Store,
    pub client: &'a Client,
    pub job: &'a Job,
}

impl JobContext<'_> {
    pub async fn gather_options(self, pull: &PullRef) -> JobResult<Options> {
        let (history, config) =
            futures::try_join!(self.store.pull_history(pull), self.store.publish_config(&pull.repository))?;
        let last_publishing = config.map(|config| (config.mode, config.status_name));
        Ok(Options { history, last_publishing, skip_inactive: true, ..Options::default() })
    }

    /// Records the pull request, and queues those that it no longer shares a commit with.
    pub async fn track_pull(self, pull: &PullRef, known: Option<&TrackedPull>, info: &PullInfo) -> JobResult {
        Span::current().record("commit", &info.head);
        self.store.save_pull(self.job.request.installation, pull, info).await?;
        let has_left = |known: &&TrackedPull| known.is_active && (known.head != info.head || info.draft || !info.open);
        let Some(known) = known.filter(has_left) else { return Ok(()) };
        let others = self.store.pulls_headed_by(&pull.repository, &known.head).await?;
        self.enqueue_pulls(&pull.repository, others.iter().map(|other| other.number)).await
    }

    /// Stores a verdict, and returns its id.
    pub async fn save(self, verdict: &Verdict, context: Option<&CheckContext>, mode: Mode) -> JobResult<i64> {
        let request = &self.job.request;
        let inputs = context.map(|context| (&context.facts, &*context.policy));
        let new =
            NewVerdict { verdict, inputs, mode, trigger: &request.trigger, delivery: request.delivery.as_deref() };
        if let Some(id) = self.store.same_as_newest(&new).await? {
            return Ok(id);
        }
        let id = self.store.save_verdict(&new).await?;
        self.service.metrics.count_verdict(verdict);
        tracing::info!(id, verdict = verdict.decision.as_str(), trigger = request.trigger, "stored a verdict");
        Ok(id)
    }

    /// Queues pull requests for the same reason as this job.
    pub async fn enqueue_pulls(self, repository: &str, numbers: impl IntoIterator<Item = u64>) -> JobResult {
        Ok(self
            .store
            .enqueue(&numbers.into_iter().map(|number| self.request_for(repository, number)).collect_vec())
            .await?)
    }

    pub fn request_for(self, repository: &str, number: u64) -> Request {
        self.job.request.about(Subject::Pull(PullRef { repository: repository.to_owned(), number }))
    }

    /// A queued pull request's verdict is also that of the groups behind it.
    pub async fn enqueue_merge_groups(self, pull: &PullRef) -> JobResult {
        let groups = self.merge_queue_of(pull).await?.into_iter();
        let requests = groups.map(|group| self.job.request.about(Subject::MergeGroup(group))).collect_vec();
        if requests.is_empty() { Ok(()) } else { Ok(self.store.enqueue(&requests).await?) }
    }

    /// Every group of the repository, if this pull request is in one.
    pub async fn merge_queue_of(self, pull: &PullRef) -> JobResult<Vec<MergeGroup>> {
        let groups = self.store.merge_groups(&pull.repository).await?;
        Ok(if groups.iter().any(|group| group.pull == *pull) { groups } else { Vec::new() })
    }
}
