//! Repositories, their pull requests and their merge groups, as we last saw them.

use jiff::Timestamp;
use sqlx::any::AnyRow;
use sqlx::{AssertSqlSafe, Row};

use super::verdicts::parse_mode;
use super::{MergeGroup, Store, now, storable, time};
use crate::checks::Decision;
use crate::github::PullRef;
use crate::github::reads::PullInfo;
use crate::policy::{Mode, Policy};

/// For this many milliseconds after a webhook has hidden a repository, the API cannot make it public again.
const VISIBILITY_LAG: i64 = 600_000;

/// The part of a policy that says what may be written. It is kept for when the policy cannot be read.
#[derive(Clone, Debug, PartialEq)]
pub struct PublishConfig {
    pub mode: Mode,
    pub status_name: String,
}

impl From<&Policy> for PublishConfig {
    fn from(policy: &Policy) -> Self {
        Self { mode: policy.mode, status_name: policy.status_name.clone() }
    }
}

/// What a finished evaluation saw, so that the reconciler can tell cheaply what has changed since.
#[derive(Clone, Debug, Default)]
pub struct EvaluationFingerprint {
    /// The fields that the list of open pull requests shows.
    pub pull: String,
    pub main: MainVersion,
    /// The recipe repositories that the verdict read.
    pub upstream: Vec<String>,
    /// When the review date changes, if that matters.
    pub expires_at: Option<Timestamp>,
    /// Whether a change of someone's permission or team can change the verdict.
    pub depends_on_access: bool,
}

/// The part of the default branch that an evaluation depended on.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum MainVersion {
    /// Not evaluated yet, or a draft.
    #[default]
    Unknown,
    /// Any new commit can change the verdict.
    Commit(String),
    /// Only the files that decide who must sign off can change the verdict. This is their SHA-256 digest.
    Ownership(String),
}

/// The column `main_sha` holds all three. A commit id has 40 hex digits and a digest has 64.
impl MainVersion {
    fn from_column(text: String) -> Self {
        match text.len() {
            0 => Self::Unknown,
            64 => Self::Ownership(text),
            _ => Self::Commit(text),
        }
    }

    fn to_column(&self) -> &str {
        match self {
            Self::Unknown => "",
            Self::Commit(text) | Self::Ownership(text) => text,
        }
    }
}

#[derive(Clone, Debug)]
pub struct TrackedPull {
    pub number: u64,
    pub author: String,
    pub head: String,
    pub is_active: bool,
    /// The newest verdict and its id, if that is about `head`.
    pub verdict: Option<(i64, Decision)>,
    /// Whether something is known to have changed since that verdict.
    pub is_outdated: bool,
    pub fingerprint: EvaluationFingerprint,
}

impl Store {
    /// Also records the pull request's repository, so that its privacy is known before any verdict is stored.
    pub async fn save_pull(&self, installation: u64, pull: &PullRef, info: &PullInfo) -> anyhow::Result<()> {
        // Neither statement writes if nothing has changed, which is the usual case.
        let repository = sqlx::query(
            "INSERT INTO repositories (name, installation, private) SELECT $1, $2, $3
             WHERE NOT EXISTS (SELECT 1 FROM repositories WHERE name = $1 AND installation = $2 AND private = $3)
             ON CONFLICT (name) DO UPDATE
             SET installation = $2, private = CASE WHEN repositories.hidden_at > $4 THEN 1 ELSE $3 END",
        );
        let repository = repository.bind(&pull.repository).bind(installation.cast_signed());
        repository.bind(i64::from(info.private)).bind(now() - VISIBILITY_LAG).execute(&self.pool).await?;

        let state = match info {
            PullInfo { merged_at: Some(_), .. } => "merged",
            PullInfo { open: false, .. } => "closed",
            PullInfo { draft: true, .. } => "draft",
            _ => "open",
        };
        sqlx::query(
            "INSERT INTO pulls (repository, number, title, author, head_sha, base_ref, state, merged_at)
             SELECT $1, $2, $3, $4, $5, $6, $7, $8 WHERE NOT EXISTS (SELECT 1 FROM pulls WHERE
                (repository, number, title, author, head_sha, base_ref, state) = ($1, $2, $3, $4, $5, $6, $7))
             ON CONFLICT (repository, number) DO UPDATE
             SET title = $3, author = $4, head_sha = $5, base_ref = $6, state = $7, merged_at = $8",
        )
        .bind(&pull.repository)
        .bind(pull.number.cast_signed())
        .bind(storable(&info.title))
        .bind(storable(&info.author))
        .bind(&info.head)
        .bind(storable(&info.base_ref))
        .bind(state)
        .bind(info.merged_at.map(Timestamp::as_millisecond))
        .execute(&self.pool)
        .await?;
        Ok(())
    }

    pub async fn save_fingerprint(&self, pull: &PullRef, fingerprint: &EvaluationFingerprint) -> anyhow::Result<()> {
        sqlx::query(
            "UPDATE pulls SET looked_at = $3, fingerprint = $4, main_sha = $5, upstream = $6, expires_at = $7,
                depends_on_access = $8
             WHERE repository = $1 AND number = $2",
        )
        .bind(&pull.repository)
        .bind(pull.number.cast_signed())
        .bind(now())
        .bind(storable(&fingerprint.pull))
        .bind(fingerprint.main.to_column())
        .bind(fingerprint.upstream.join(" "))
        .bind(fingerprint.expires_at.map(Timestamp::as_millisecond))
        .bind(i64::from(fingerprint.depends_on_access))
        .execute(&self.pool)
        .await?;
        Ok(())
    }

    pub async fn set_outdated(&self, pull: &PullRef, outdated: bool) -> anyhow::Result<()> {
        let update =
            sqlx::query("UPDATE pulls SET outdated = $3 WHERE repository = $1 AND number = $2 AND outdated <> $3");
        let update = update.bind(&pull.repository).bind(pull.number.cast_signed()).bind(i64::from(outdated));
        update.execute(&self.pool).await?;
        Ok(())
    }

    pub async fn tracked_pull(&self, pull: &PullRef) -> anyhow::Result<Option<TrackedPull>> {
        let select = sqlx::query(select_pulls("p.number = $2")).bind(&pull.repository).bind(pull.number.cast_signed());
        select.fetch_optional(&self.pool).await?.as_ref().map(read_pull).transpose()
    }

    /// Drafts included, the least recently evaluated first.
    pub async fn unclosed_pulls(&self, repository: &str) -> anyhow::Result<Vec<TrackedPull>> {
        let select = sqlx::query(select_pulls("p.state IN ('open', 'draft') ORDER BY p.looked_at")).bind(repository);
        select.fetch_all(&self.pool).await?.iter().map(read_pull).collect()
    }

    /// The open pull requests, other than drafts, whose head is `sha`.
    pub async fn pulls_headed_by(&self, repository: &str, sha: &str) -> anyhow::Result<Vec<TrackedPull>> {
        let select = sqlx::query(select_pulls("p.head_sha = $2 AND p.state = 'open' ORDER BY p.number"));
        select.bind(repository).bind(sha).fetch_all(&self.pool).await?.iter().map(read_pull).collect()
    }

    /// Every repository that we have seen a pull request of, with its installation.
    pub async fn known_repositories(&self) -> anyhow::Result<Vec<(String, u64)>> {
        let select = sqlx::query_as::<_, (String, i64)>("SELECT name, installation FROM repositories");
        Ok(select.fetch_all(&self.pool).await?.into_iter().map(|(name, id)| (name, id.cast_unsigned())).collect())
    }

    /// Stops watching a pull request that GitHub no longer shows us, or with `None` a whole repository's.
    pub async fn stop_tracking(&self, repository: &str, number: Option<u64>) -> anyhow::Result<()> {
        let stop_tracking = sqlx::query(
            "UPDATE pulls SET state = 'closed'
             WHERE repository = $1 AND number = COALESCE($2, number) AND state IN ('open', 'draft')",
        );
        stop_tracking.bind(repository).bind(number.map(u64::cast_signed)).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn set_private(&self, repository: &str, private: bool) -> anyhow::Result<()> {
        let update = sqlx::query(
            "UPDATE repositories SET private = $2 WHERE name = $1 AND private <> $2 AND ($2 = 1 OR hidden_at <= $3)",
        );
        update.bind(repository).bind(i64::from(private)).bind(now() - VISIBILITY_LAG).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn publish_config(&self, repository: &str) -> anyhow::Result<Option<PublishConfig>> {
        let select = sqlx::query_as("SELECT mode, status_name FROM repositories WHERE name = $1 AND mode IS NOT NULL");
        let Some((mode, status_name)) = select.bind(repository).fetch_optional(&self.pool).await? else {
            return Ok(None);
        };
        Ok(Some(PublishConfig { mode: parse_mode(mode)?, status_name }))
    }

    pub async fn save_publish_config(&self, repository: &str, config: &PublishConfig) -> anyhow::Result<()> {
        let update = sqlx::query(
            "UPDATE repositories SET mode = $2, status_name = $3
             WHERE name = $1 AND (mode IS NULL OR mode <> $2 OR status_name <> $3)",
        );
        let update = update.bind(repository).bind(config.mode.as_str()).bind(storable(&config.status_name));
        update.execute(&self.pool).await?;
        Ok(())
    }

    pub async fn save_merge_group(&self, group: &MergeGroup) -> anyhow::Result<()> {
        let insert = sqlx::query(
            "INSERT INTO merge_groups (repository, sha, parent_sha, number, created_at) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT DO NOTHING",
        );
        let insert = insert.bind(&group.pull.repository).bind(&group.sha).bind(&group.parent);
        insert.bind(group.pull.number.cast_signed()).bind(now()).execute(&self.pool).await?;
        Ok(())
    }

    /// The groups whose pull requests are still open.
    pub async fn merge_groups(&self, repository: &str) -> anyhow::Result<Vec<MergeGroup>> {
        let select = sqlx::query_as(
            "SELECT number, sha, parent_sha FROM merge_groups LEFT JOIN pulls USING (repository, number)
             WHERE repository = $1 AND COALESCE(state, 'open') = 'open'",
        );
        let group = |(number, sha, parent): (i64, _, _)| MergeGroup {
            pull: PullRef { repository: repository.to_owned(), number: number.cast_unsigned() },
            sha,
            parent,
        };
        Ok(select.bind(repository).fetch_all(&self.pool).await?.into_iter().map(group).collect())
    }
}

fn select_pulls(condition: &'static str) -> AssertSqlSafe<String> {
    AssertSqlSafe(format!(
        "SELECT p.number, p.author, p.head_sha, p.state, p.fingerprint, p.main_sha, p.upstream, p.expires_at,
            p.depends_on_access, p.outdated, v.id, v.decision
         FROM pulls p LEFT JOIN verdicts v ON v.id = p.verdict_id AND v.head_sha = p.head_sha
         WHERE p.repository = $1 AND {condition}"
    ))
}

fn read_pull(row: &AnyRow) -> anyhow::Result<TrackedPull> {
    let decision = row.try_get::<Option<String>, _>("decision")?.map(|name| serde_json::from_value(name.into()));
    Ok(TrackedPull {
        number: row.try_get::<i64, _>("number")?.cast_unsigned(),
        author: row.try_get("author")?,
        head: row.try_get("head_sha")?,
        is_active: row.try_get::<String, _>("state")? == "open",
        verdict: row.try_get::<Option<i64>, _>("id")?.zip(decision.transpose()?),
        is_outdated: row.try_get::<i64, _>("outdated")? == 1,
        fingerprint: EvaluationFingerprint {
            pull: row.try_get("fingerprint")?,
            main: MainVersion::from_column(row.try_get("main_sha")?),
            upstream: row.try_get::<String, _>("upstream")?.split_whitespace().map(str::to_owned).collect(),
            expires_at: row.try_get::<Option<i64>, _>("expires_at")?.map(time),
            depends_on_access: row.try_get::<i64, _>("depends_on_access")? == 1,
        },
    })
}
