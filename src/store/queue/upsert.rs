//! What a new request does to a job. This is one SQL statement, so that a burst of webhooks costs one round trip.
//!
//! | State      | After an event                  | After a request of the reconciler |
//! |------------|---------------------------------|-----------------------------------|
//! | Waiting    | Waiting                         | Waiting                           |
//! | Running    | Running; runs again afterwards  | Running; runs again afterwards    |
//! | Delayed    | Waiting; attempts reset         | Waiting                           |
//! | Retrying   | Waiting                         | Retrying                          |
//! | Paused     | Paused                          | Paused                            |
//! | Dead       | Waiting; attempts reset         | Retrying; one attempt left        |

use std::collections::BTreeMap;

use sqlx::{AnyConnection, AssertSqlSafe};

use super::{MAX_ATTEMPTS, MAX_REVOCATIONS_LEN};
use crate::store::{Hint, Request, now, placeholders, storable, to_json};

const JOBS_PER_INSERT: usize = 64;

// `jobs` is the stored job, and `excluded` is the new request, whose `run_at` is now.
const IS_EVENT: &str = "excluded.priority = 0";
const IS_MORE_URGENT: &str = "excluded.priority < jobs.priority";
const IS_LESS_URGENT: &str = "excluded.priority > jobs.priority";
const IS_DELAYED: &str = "(jobs.last_error IS NULL AND jobs.run_at > excluded.run_at)";
const IS_IN_BACKOFF: &str = "(jobs.last_error IS NOT NULL AND jobs.run_at > excluded.run_at)";
const IS_DEAD: &str = "jobs.dead = 1";

/// Adds jobs, or requests another run of those that exist.
pub async fn upsert<'a>(
    connection: &mut AnyConnection,
    requests: impl IntoIterator<Item = &'a Request>,
) -> sqlx::Result<()> {
    for batch in Vec::from_iter(merge(requests)).chunks(JOBS_PER_INSERT) {
        let mut insert = sqlx::query(AssertSqlSafe(statement(batch.len())));
        for (name, request) in batch {
            insert = insert
                .bind(name)
                .bind(to_json(&request.subject)?)
                .bind(request.installation.cast_signed())
                .bind(request.priority as i64)
                .bind(storable(&request.trigger))
                .bind(request.delivery.clone())
                .bind(request.hint.as_ref().map(to_json).transpose()?)
                .bind(i64::from(!request.revocations.is_empty()))
                .bind(lines(&request.revocations)?)
                .bind(now())
                .bind(now());
        }
        insert.execute(&mut *connection).await?;
    }
    Ok(())
}

/// One request for each job, because a statement may not update a row twice. Sorted, so that writers cannot deadlock.
fn merge<'a>(requests: impl IntoIterator<Item = &'a Request>) -> BTreeMap<String, Request> {
    let mut merged = BTreeMap::<_, Request>::new();
    for request in requests {
        let (name, mut request) = (storable(&request.to_string()), request.clone());
        if let Some(earlier) = merged.remove(&name) {
            request.revocations.splice(..0, earlier.revocations);
            request.hint = request.hint.or(earlier.hint);
        }
        merged.insert(name, request);
    }
    merged
}

fn lines(hints: &[Hint]) -> sqlx::Result<String> {
    hints.iter().map(|hint| Ok(to_json(hint)? + "\n")).collect()
}

fn statement(rows: usize) -> String {
    let most_urgent =
        |column| format!("{column} = CASE WHEN {IS_LESS_URGENT} THEN jobs.{column} ELSE excluded.{column} END");
    format!(
        "INSERT INTO jobs
            (name, subject, installation, priority, triggered_by, delivery, hint, may_revoke, revocations, queued_at, run_at)
         VALUES {} ON CONFLICT (name) DO UPDATE SET {},
            installation = excluded.installation,
            hint = COALESCE(excluded.hint, jobs.hint),
            may_revoke = jobs.may_revoke | excluded.may_revoke,
            revocations = CASE WHEN LENGTH(jobs.revocations) > {MAX_REVOCATIONS_LEN} THEN jobs.revocations
                ELSE REPLACE(jobs.revocations, excluded.revocations, '') || excluded.revocations END,
            generation = jobs.generation + 1,
            events = jobs.events + CASE WHEN {IS_EVENT} THEN 1 ELSE 0 END,
            queued_at = CASE WHEN {IS_MORE_URGENT} THEN excluded.queued_at ELSE jobs.queued_at END,
            run_at = CASE WHEN {IS_DELAYED} OR {IS_IN_BACKOFF} AND {IS_EVENT} THEN excluded.run_at ELSE jobs.run_at END,
            attempts = CASE WHEN {IS_EVENT} AND ({IS_DELAYED} OR {IS_DEAD}) THEN 0
                            WHEN {IS_DEAD} THEN {MAX_ATTEMPTS} - 1
                            ELSE jobs.attempts END,
            last_error = CASE WHEN {IS_EVENT} THEN NULL ELSE jobs.last_error END,
            dead = 0",
        placeholders(rows, 11),
        ["priority", "triggered_by", "delivery"].map(most_urgent).join(", "),
    )
}
