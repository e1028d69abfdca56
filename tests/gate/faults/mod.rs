//! The faults of the README in this folder, by their numbers there.

mod broken_policy;
mod budgets;
mod evidence;
mod github_quirks;
mod load;
mod races;
mod recovery;
mod refusals;
mod revocations;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, mpsc};

use serde_json::json;
use signoff_gate::demo::fake_github::{Answer, Reply, Request};
use signoff_gate::demo::fixtures::SCRIPT;
use signoff_gate::demo::scenario::{AUTHOR, Pull};
use signoff_gate::demo::server::Server;

use crate::support::Gate;

pub const EVERY_SECOND: (&str, &str) = ("SIGNOFF_GATE_RECONCILE_SECONDS", "1");

/// The submission, lacking only its sign-off. Nothing of it is left to redeliver.
pub fn unsigned() -> (Gate, Pull) {
    let gate = Gate::new();
    let pull = gate.home.open_submission();
    pull.prepare();
    gate.github.world().deliveries.clear();
    (gate, pull)
}

/// The submission and the id of its sign-off, which no server has seen yet.
pub fn signed() -> (Gate, Pull, u64) {
    let (gate, pull) = unsigned();
    let signoff = silently(&gate, || pull.sign());
    (gate, pull, signoff)
}

/// Starts a server, and waits until it has given the pull request `state` and has nothing more to do.
#[track_caller]
pub fn serve_until(gate: &Gate, pull: &Pull, state: &str) -> Server {
    let server = gate.serve();
    gate.expect_status(pull, state);
    idle(gate);
    server
}

/// Waits until the queue is empty.
#[track_caller]
pub fn idle(gate: &Gate) {
    gate.wait_until("an empty queue", || gate.is_queue_empty());
}

/// Acts with no webhook, and nothing to redeliver.
pub fn silently<T>(gate: &Gate, act: impl FnOnce() -> T) -> T {
    gate.github.world().drops_events = true;
    let result = act();
    gate.github.world().drops_events = false;
    result
}

/// An event that only requests a new evaluation.
pub fn nudge(pull: &Pull) {
    pull.repo.emit("pull_request", AUTHOR, json!({"action": "labeled", "pull_request": {"number": pull.number}}));
}

/// A push that needs a new sign-off.
pub fn change_script(pull: &Pull) -> String {
    pull.push_replacing(SCRIPT, "--max-num-seqs 512", "--max-num-seqs 256")
}

/// Hands the first request that `matches` to `fault`, and answers all others.
pub fn on_first(
    gate: &Gate,
    matches: impl Fn(&Request) -> bool + Send + Sync + 'static,
    fault: impl Fn(Answer) -> Reply + Send + Sync + 'static,
) {
    let fired = AtomicBool::new(false);
    gate.github.intercept(move |request, answer| {
        if matches(request) && !fired.swap(true, Ordering::SeqCst) { fault(answer) } else { answer() }
    });
}

/// Answers every request whose path has `part` with `reply`.
pub fn refuse(gate: &Gate, part: &'static str, reply: Reply) {
    gate.github.intercept(move |request, answer| if request.path.contains(part) { reply.clone() } else { answer() });
}

/// Answers the first request that `matches` with a 502, and hands it over to be applied later.
pub fn hold_first(gate: &Gate, matches: fn(&Request) -> bool) -> mpsc::Receiver<Answer> {
    let (hold, held) = mpsc::channel();
    on_first(gate, matches, move |answer| {
        hold.send(answer).unwrap();
        Reply::bad_gateway()
    });
    held
}

/// Applies the first new comment and keeps back the reply. Returns the news of that, and what releases it when dropped.
pub fn stall_first_comment(gate: &Gate) -> (mpsc::Receiver<()>, mpsc::Sender<()>) {
    let ((arrive, arrived), (release, released)) = (mpsc::channel(), mpsc::channel());
    let released = Mutex::new(released);
    on_first(gate, is_new_comment, move |answer| {
        let reply = answer();
        arrive.send(()).unwrap();
        released.lock().unwrap().recv().ok();
        reply
    });
    (arrived, release)
}

pub fn is_new_comment(request: &Request) -> bool {
    request.method == "POST" && request.path.ends_with("/comments")
}

pub fn is_green_status(request: &Request) -> bool {
    request.path.contains("/statuses/") && request.json()["state"] == "success"
}

#[track_caller]
pub fn assert_never_green(pull: &Pull) {
    assert!(!pull.states().iter().any(|state| state == "success"), "{:?}", pull.states());
}
