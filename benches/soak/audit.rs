//! What must hold once the faults have stopped. Each function returns the violations that it finds.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde_json::Value;
use signoff_gate::demo::fake_github::access::BOT;
use signoff_gate::demo::fake_github::{Delivery, FakeGitHub};
use signoff_gate::demo::scenario::Pull;
use signoff_gate::demo::server::Deployment;
use sqlx::Connection;

use crate::actor::Actor;

/// Events that were answered with 2xx and are not in the database.
pub fn lost_events(github: &FakeGitHub, database: &str) -> anyhow::Result<Vec<String>> {
    let stored = BTreeSet::from_iter(select(github, database, "SELECT guid FROM deliveries")?);
    let world = github.world();
    let lost =
        world.deliveries.iter().filter(|delivery| delivery.is_acknowledged() && !stored.contains(&delivery.guid));
    Ok(lost.filter(|delivery| !is_own_event(delivery)).map(|lost| format!("{} {}", lost.event, lost.guid)).collect())
}

/// Jobs that wait, run or are dead. The reconciler's own pass may start at any moment, and is left out.
pub fn jobs_left(github: &FakeGitHub, database: &str) -> anyhow::Result<Vec<String>> {
    select(github, database, "SELECT name FROM jobs WHERE triggered_by NOT LIKE 'reconcile%' OR dead = 1")
}

fn select(github: &FakeGitHub, database: &str, query: &'static str) -> anyhow::Result<Vec<String>> {
    let database = database.to_owned();
    Ok(github.block_on(async move {
        let mut connection = sqlx::PgConnection::connect(&database).await?;
        sqlx::query_scalar(query).fetch_all(&mut connection).await
    })?)
}

/// The gate drops the events of its own comments by design.
pub fn is_own_event(delivery: &Delivery) -> bool {
    serde_json::from_slice::<Value>(&delivery.payload).is_ok_and(|payload| payload["sender"]["login"] == BOT)
}

/// A `success` or `failure` that was never right for its commit.
pub fn unjustified_statuses(actor: &Actor) -> Vec<String> {
    let of_commit = |(commit, valid_states): (&String, &BTreeSet<&str>)| {
        let is_verdict = |state: &str| matches!(state, "success" | "failure");
        (actor.pull.repo.statuses(commit).into_iter())
            .filter(|status| is_verdict(&status.state) && !valid_states.contains(status.state.as_str()))
            .map(|status| format!("#{} {commit:.7}: {} ({})", actor.pull.number, status.state, status.description))
            .collect_vec()
    };
    actor.valid_states.iter().flat_map(of_commit).collect()
}

/// A head whose status is not the one that it should have.
pub fn wrong_final_status(actor: &Actor) -> Option<String> {
    let found = actor.pull.status().map(|status| (status.state, status.description));
    let is_right = found.as_ref().is_some_and(|(state, _)| state == actor.expected());
    (!is_right).then(|| format!("#{}: {found:?}, expected {}", actor.pull.number, actor.expected()))
}

/// A head whose status is not what a fresh `check` says.
pub fn disagreement_with_check(deployment: &Deployment, actor: &Actor) -> Option<String> {
    let exit =
        deployment.command().args(["check", &actor.pull.name()]).output().ok().and_then(|output| output.status.code());
    let fresh = match exit {
        Some(0) => "success",
        Some(1) => "failure",
        Some(3) => "pending",
        _ => "error",
    };
    let shown = actor.pull.states().pop().unwrap_or_default();
    (shown != fresh).then(|| format!("#{}: the status is {shown}, and `check` says {fresh}", actor.pull.number))
}

/// More than one verdict left visible, or the same verdict posted twice in a row.
pub fn duplicate_comment(actor: &Actor) -> Option<String> {
    let verdicts = actor.pull.verdicts();
    let visible = verdicts.iter().filter(|comment| !comment.is_minimized).count();
    let repeats =
        verdicts.iter().map(|comment| was_pass(&comment.body)).tuple_windows().filter(|(a, b)| a == b).count();
    (visible > 1 || repeats > 0).then(|| format!("#{}: {visible} visible, {repeats} repeated", actor.pull.number))
}

/// A verdict whose comment is missing, says otherwise, or is about another commit.
pub fn wrong_final_comment(actor: &Actor) -> Option<String> {
    let expected = Some(actor.expected()).filter(|state| *state != "pending")?;
    let is_right = actor.pull.verdicts().pop().is_some_and(|newest| {
        !newest.is_minimized
            && is_pass(&newest.body) == (expected == "success")
            && newest.body.contains(&actor.pull.head())
    });
    (!is_right).then(|| format!("#{}: no visible comment for {expected} on the head", actor.pull.number))
}

pub fn not_refused(huge: &Pull) -> Option<String> {
    let description = huge.status().map(|status| status.description).unwrap_or_default();
    (!description.contains("too large")).then(|| format!("#{}: {description:?}", huge.number))
}

fn is_pass(comment: &str) -> bool {
    comment.contains("Verdict: PASS")
}

/// A comment that is no longer current has lost its heading.
fn was_pass(comment: &str) -> bool {
    is_pass(comment) || comment.contains("Nothing had failed")
}
