//! The order in which a pull request is read. Independent requests run concurrently.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, OnceLock};

use futures::future::BoxFuture;
use futures::{FutureExt, TryFutureExt, join, try_join};
use itertools::Itertools;
use jiff::Timestamp;
use tokio::sync::oneshot;

use super::context::GatherContext;
use super::gatherer::{Gatherer, Options};
use super::repository::Repository;
use super::runs::{BranchRuns, linked_runs};
use super::{Cause, baselines, comments, rules, signoffs, sweeps, upstream};
use crate::analysis::Analysis;
use crate::checks::CheckContext;
use crate::facts::checklist::Checklist;
use crate::facts::sweep::Sweeps;
use crate::facts::{CommitSha, Facts, Snapshot};
use crate::github::PullRef;
use crate::github::reads::{Comment, Permission, PullInfo};
use crate::policy::{Policy, Profile};

/// Comments are read under this policy while the real one is being fetched, which saves two round trips.
static LIKELY_POLICY: LazyLock<Policy> = LazyLock::new(|| Policy::builtin(Profile::E2e));

/// The results of the first round of requests.
pub struct InitialReads<'a> {
    pub repository: Repository<'a>,
    pub pull: &'a PullRef,
    pub info: &'a PullInfo,
    pub comments: &'a [Comment],
    pub tip: &'a CommitSha,
    pub options: &'a Options,
    pub seen_runs: &'a OnceLock<BTreeMap<u64, Timestamp>>,
}

impl Gatherer {
    pub(super) async fn context(
        &self,
        initial: &InitialReads<'_>,
        policy: &OnceLock<Arc<Policy>>,
    ) -> Result<CheckContext, Cause> {
        let thread = initial.comments.iter().filter(|comment| comment.person().is_some());
        let thread = thread.map(|comment| comment.body.as_str()).collect_vec();
        let resolve = |detail, analysis: BoxFuture<'static, _>| {
            self.resolver.resolve(initial.repository.client, &self.sandbox, detail, &thread, analysis)
        };
        // The newest checklist is nearly always the one judged, so its links are followed before that is known.
        let likely = thread.iter().rev().find_map(|body| {
            Some(upstream::linking_text(body, &Checklist::parse(body, &LIKELY_POLICY.signoff.opening)?.detail))
        });
        let (analysed, analysis) = oneshot::channel();
        let guess = resolve(likely.as_deref(), analysis.map(Result::ok).boxed()).map(Ok);
        let ((mut facts, policy, analysis), guess) = try_join!(self.facts(initial, policy, analysed).boxed(), guess)?;

        let detail = facts.signoff().map(|signoff| upstream::linking_text(&signoff.body, &signoff.detail));
        let known = std::future::ready(Some((analysis.clone(), policy.clone()))).boxed();
        let (upstream, recipes) = if detail == likely { guess? } else { resolve(detail.as_deref(), known).await? };
        facts.upstream = upstream;
        Ok(CheckContext { facts, policy, analysis, recipes })
    }

    async fn facts(
        &self,
        initial: &InitialReads<'_>,
        known_policy: &OnceLock<Arc<Policy>>,
        analysed: oneshot::Sender<(Arc<Analysis>, Arc<Policy>)>,
    ) -> Result<(Facts, Arc<Policy>, Arc<Analysis>), Cause> {
        let InitialReads { repository, pull, info, comments, tip, options, seen_runs } = *initial;
        let rules = async {
            let rules = self
                .rules
                .get((repository.name.clone(), tip.clone()), rules::read(repository, tip).map_ok(Arc::new))
                .await?;
            let usable = rules.clone().or_fallback(repository, options.last_publishing.as_ref()).await;
            known_policy.get_or_init(|| usable.as_ref().unwrap_or(&rules).policy.clone());
            usable
        };
        let head = CommitSha::from(info.head.as_str());
        let others = async {
            try_join!(
                repository.branch(tip, &head),
                repository.client.branch_runs(repository.name, info).err_into(),
                comments::read(repository.client, repository.name, comments, &LIKELY_POLICY).err_into(),
                self.runs.list_early(repository, pull.number).map(Ok),
            )
        };
        // The policy says whether a failure may be published, so it is awaited whatever else fails.
        let (rules, others) = join!(rules, others.boxed());
        let (rules, (branch, runs, mut authored, artifacts)) = (rules?, others?);
        if !comments::finds_all(&LIKELY_POLICY, &rules.policy) {
            authored = comments::read(repository.client, repository.name, comments, &rules.policy).await?;
        }

        let (reuse, ignored_reuse) = comments::reuse(&authored, &rules.policy.reuse, &LIKELY_POLICY.reuse);
        let by_writers = authored.iter().filter(|authored| authored.permission >= Permission::Write);
        let mentioned = by_writers.flat_map(|authored| linked_runs(&authored.body)).collect();
        let runs = BranchRuns::complete(repository, info, runs, &options.history.runs, mentioned).await?;
        seen_runs.get_or_init(|| runs.to_remember(&rules.policy));

        let changes = branch.base.tree.changes_to(&branch.head.tree, &branch.comparison.renames);
        rules.require_usable_for(&changes)?;
        let snapshot = Snapshot {
            main: rules.main.clone(),
            base: branch.base,
            head: branch.head,
            changes,
            blobs: rules.blobs.clone(),
            searches: Default::default(),
        };
        let (policy, commits) = (&*rules.policy, &branch.comparison.commits);
        let context = GatherContext {
            gatherer: self,
            repository,
            pull,
            rules: &rules,
            policy,
            snapshot: &snapshot,
            commits,
            runs: &runs.runs,
            artifacts: &artifacts,
            has_results: Default::default(),
        };
        context.require_current_layout()?;

        let is_swept = policy.profile != Profile::Generic && context.touches_benchmarks();
        let rest = async {
            try_join!(
                context
                    .analysis(&info.description)
                    .inspect_ok(|cached| drop(analysed.send((cached.analysis.clone(), rules.policy.clone()))))
                    .boxed(),
                signoffs::read(&context, &options.history, comments, &authored).boxed(),
                async { if is_swept { sweeps::read(&context, reuse.as_ref()).await } else { Ok(Sweeps::default()) } }
                    .boxed(),
            )
        };
        let has_rows =
            |(_, _, sweeps): &(_, _, Sweeps)| sweeps.judged.iter().any(|it| !it.benchmarks.rows().is_empty());
        let ((cached, mut signed, mut sweeps), mut baselines) =
            baselines::read_beside(&context, rest.boxed(), has_rows).boxed().await?;

        // Only the analysis shows that a launch reads a file outside the usual folders.
        if !is_swept && cached.analysis.affects_benchmarks() {
            sweeps = sweeps::read(&context, reuse.as_ref()).await?;
        }
        baselines.keep_models(&cached.analysis.entries.iter().map(|it| it.entry.model_prefix.as_str()).collect_vec());
        sweeps.baselines = baselines;
        sweeps.has_deleted_runs = runs.has_deleted;
        if let Some(signoff) = signed.signoffs.first() {
            sweeps.bad_links = sweeps::bad_links(&context, &signoff.body, sweeps.judged.as_ref().map(|sweep| sweep.id));
        }
        if let Some(sweep) = &mut sweeps.judged {
            let is_code = |path: &mut String| cached.analysis.code_files.contains(path);
            sweep.stale_files.extend(sweep.changed_docs.extract_if(.., is_code));
            sweep.other_images = sweeps::other_images(&context, &sweep.commit, &cached.analysis).await?;
        }

        if let Some(invalid) = &mut signed.invalid_signoff {
            context.add_changes_since(invalid, &cached.analysis).boxed().await;
        }

        let date = options.as_of.unwrap_or_else(|| policy.today());
        let facts = Facts {
            repository_url: info.repository_url.clone(),
            description: info.description.clone(),
            signoffs: signed.signoffs,
            invalid_signoff: signed.invalid_signoff,
            memberships: signed.memberships,
            overrides: signed.overrides,
            invalid_owners: signed.invalid_owners,
            ignored_overrides: signed.ignored_overrides,
            labels: Some(info.labels.clone()),
            from_fork: info.from_fork,
            reuse,
            ignored_reuse,
            sweeps,
            lost_rules: cached.lost_rules,
            ..Facts::local(
                &info.repository,
                Some(pull.number),
                date,
                Snapshot { blobs: cached.blobs, searches: cached.analysis.searches.clone(), ..snapshot },
            )
        };
        Ok((facts, rules.policy.clone(), cached.analysis))
    }
}
