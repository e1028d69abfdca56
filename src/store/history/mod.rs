//! Reading what was decided, for `history` and the pages.

/// Declares a struct and implements `FromRow` for it. sqlx's derive macro would build the database drivers twice.
macro_rules! row_struct {
    ($(#[$meta:meta])* pub struct $name:ident { $($(#[$field_meta:meta])* pub $field:ident: $type:ty,)* }) => {
        $(#[$meta])*
        pub struct $name { $($(#[$field_meta])* pub $field: $type,)* }

        impl sqlx::FromRow<'_, sqlx::any::AnyRow> for $name {
            fn from_row(row: &sqlx::any::AnyRow) -> sqlx::Result<Self> {
                Ok(Self { $($field: sqlx::Row::try_get(row, stringify!($field))?,)* })
            }
        }
    };
}

mod configs;
mod pulls;
mod reports;

use std::fmt;

use jiff::Timestamp;
use serde::{Serialize, Serializer};
use sqlx::any::{AnyRow, AnyTypeInfo, AnyValueRef};
use sqlx::error::BoxDynError;
use sqlx::{Any, Decode, FromRow};

use super::{Store, storable, time};
pub use configs::{ChangeRow, ConfigMerge, ConfigSummary, PointRow, ScoreRow};
pub use pulls::{Pull, PullSearch};
pub use reports::{Cause, Disagreement, Merge, Overridden, Rejection, TimeToGreen};

/// Which rows to read. The default is all that is public.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub repository: Option<String>,
    pub pull_request: Option<i64>,
    pub with_private: bool,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    pub limit: Option<u32>,
}

/// A time as the tables hold it. It is shown to the minute, and serialised as RFC 3339.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StoredTime(i64);

impl sqlx::Type<Any> for StoredTime {
    fn type_info() -> AnyTypeInfo {
        <i64 as sqlx::Type<Any>>::type_info()
    }

    fn compatible(info: &AnyTypeInfo) -> bool {
        <i64 as sqlx::Type<Any>>::compatible(info)
    }
}

impl<'row> Decode<'row, Any> for StoredTime {
    fn decode(value: AnyValueRef<'row>) -> Result<Self, BoxDynError> {
        <i64 as Decode<Any>>::decode(value).map(Self)
    }
}

row_struct! {
    #[derive(Clone, Debug, Serialize)]
    pub struct VerdictRow {
        pub verdict_id: i64,
        pub repository: String,
        pub pull_request: i64,
        pub head_sha: String,
        pub verdict: String,
        pub summary: String,
        pub signer: Option<String>,
        pub triggered_by: String,
        pub mode: String,
        pub decided_at: StoredTime,
        /// As `check --json` prints it.
        #[serde(skip)]
        pub json: String,
    }
}

/// The verdict that was current when the pull request `p` was merged. GitHub gives that time in whole seconds.
const MERGE_VERDICT: &str = "(SELECT MAX(w.id) FROM verdicts w
    WHERE w.repository = p.repository AND w.number = p.number AND w.created_at < p.merged_at + 1000)";
const VERDICT_COLUMNS: &str = "v.id AS verdict_id, v.repository, v.number AS pull_request, v.head_sha,
    v.decision AS verdict, v.summary, v.signer, v.triggered_by, v.mode, v.created_at AS decided_at, v.verdict AS json";

impl Store {
    /// Newest first, starting below the id `before`.
    pub async fn list_verdicts(&self, filter: &Filter, before: Option<i64>) -> anyhow::Result<Vec<VerdictRow>> {
        let (selected, before) = (filter.sql("v", "v.created_at"), before.unwrap_or(i64::MAX));
        let sql =
            format!("SELECT {VERDICT_COLUMNS} FROM verdicts v WHERE {selected} AND v.id < {before} ORDER BY v.id DESC");
        self.select(sql, filter).await
    }

    /// Those of `ids` that the filter lets through, in no order.
    pub async fn verdicts_by_id(&self, filter: &Filter, ids: &[i64]) -> anyhow::Result<Vec<VerdictRow>> {
        let ids: String = ids.iter().map(|id| format!(", {id}")).collect();
        let selected = filter.sql("v", "v.created_at");
        self.select(format!("SELECT {VERDICT_COLUMNS} FROM verdicts v WHERE {selected} AND v.id IN (0{ids})"), filter)
            .await
    }

    async fn select<T>(&self, sql: String, filter: &Filter) -> anyhow::Result<Vec<T>>
    where
        T: for<'row> FromRow<'row, AnyRow> + Send + Unpin,
    {
        self.search(&format!("{sql} {}", filter.limit_sql()), filter, Vec::new()).await
    }
}

impl Filter {
    /// A condition on `table`, and on the column `time` if one is named. Only numbers are written into it: the
    /// repository's name, typed in any case, is `$1`.
    fn sql(&self, table: &str, time: &str) -> String {
        let named = format!("{table}.repository = (SELECT MAX(name) FROM repositories WHERE LOWER(name) = LOWER($1))");
        let public =
            format!("EXISTS (SELECT 1 FROM repositories r WHERE r.name = {table}.repository AND r.private = 0)");
        let bound = |limit: Option<Timestamp>, sign| {
            limit.filter(|_| !time.is_empty()).map(|limit| format!("{time} {sign} {}", limit.as_millisecond()))
        };
        let conditions = [
            Some(if self.repository.is_some() { named } else { "$1 = ''".to_owned() }),
            self.pull_request.map(|number| format!("{table}.number = {number}")),
            (!self.with_private).then_some(public),
            bound(self.since, ">="),
            bound(self.until, "<"),
        ];
        conditions.into_iter().flatten().collect::<Vec<_>>().join(" AND ")
    }

    fn repository_name(&self) -> String {
        storable(self.repository.as_deref().unwrap_or_default())
    }

    fn limit_sql(&self) -> String {
        self.limit.map(|limit| format!("LIMIT {limit}")).unwrap_or_default()
    }
}

impl StoredTime {
    pub fn timestamp(self) -> Timestamp {
        time(self.0)
    }
}

impl fmt::Display for StoredTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.timestamp().strftime("%Y-%m-%d %H:%M UTC"))
    }
}

impl Serialize for StoredTime {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.timestamp().serialize(serializer)
    }
}
