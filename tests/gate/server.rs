//! `serve`: intake, the comment's life, and what operators see.

use serde_json::{Value, json};
use signoff_gate::demo::fake_github::access::WEBHOOK_SECRET;
use signoff_gate::demo::fake_github::signature;
use signoff_gate::demo::scenario::{OWNER, Pull, RIGHT_RECIPE, WRONG_RECIPE, edits};
use signoff_gate::demo::server::Server;

use crate::faults::{
    EVERY_SECOND, change_script, idle, is_new_comment, nudge, on_first, serve_until, signed, unsigned,
};
use crate::support::{CommandOutput, Gate, postgres};

fn post(gate: &Gate, server: &Server, event: &str, body: Vec<u8>, secret: &str) -> u16 {
    let request = gate.github.http().post(server.webhook_url()).header("x-hub-signature-256", signature(secret, &body));
    server.send(request.header("x-github-event", event).header("x-github-delivery", "one").body(body)).unwrap().0
}

/// The kinds of the writes since the last call, in order.
fn writes(gate: &Gate) -> Vec<&'static str> {
    let kind = |target: &str| ["statuses", "comments", "graphql"].into_iter().find(|kind| target.contains(kind));
    gate.github.take_requests().iter().filter(|request| request.is_write).filter_map(|it| kind(&it.target)).collect()
}

fn hidden(pull: &Pull) -> Vec<bool> {
    pull.verdicts().iter().map(|comment| comment.is_minimized).collect()
}

#[test]
fn a_missing_or_malformed_setting_stops_the_start_and_is_named() {
    let gate = Gate::new();
    for (name, value) in [
        ("GITHUB_APP_ID", ""),
        ("GITHUB_PRIVATE_KEY_PATH", "no-such.pem"),
        ("GITHUB_API_URL", "not a url"),
        ("DATABASE_URL", "sqlite://no/such/folder/gate.db"),
        ("SIGNOFF_GATE_RECONCILE_SECONDS", "0"),
    ] {
        let ran = CommandOutput::of(gate.deployment.command().arg("serve").env(name, value));
        assert!(ran.code == 2 && ran.stderr.contains(name), "{name}: {ran:?}");
    }
}

#[test]
fn the_webhook_route_refuses_what_is_unsigned_or_too_large_and_takes_a_form() {
    let (gate, pull, _) = signed();
    let server = serve_until(&gate, &pull, "success");
    let event = json!({"installation": {"id": 501}, "repository": {"full_name": gate.home.name()},
        "pull_request": {"number": 1}});
    let form = url::form_urlencoded::Serializer::new(String::new()).append_pair("payload", &event.to_string()).finish();
    gate.github.take_requests();

    assert_eq!(post(&gate, &server, "pull_request", event.to_string().into(), "another secret"), 401);
    assert_eq!(server.send(gate.github.http().post(server.webhook_url()).body("{}")).unwrap().0, 401);
    assert_eq!(post(&gate, &server, "pull_request", vec![b' '; (25 << 20) + 1], WEBHOOK_SECRET), 413);
    assert_eq!(post(&gate, &server, "pull_request", b"<html>".into(), WEBHOOK_SECRET), 400);
    assert_eq!(post(&gate, &server, "star", event.to_string().into(), WEBHOOK_SECRET), 200);
    idle(&gate);
    assert!(gate.github.requests().is_empty());

    assert_eq!(post(&gate, &server, "pull_request", form.into(), WEBHOOK_SECRET), 202);
    gate.wait_until("an evaluation", || !gate.github.requests().is_empty());
}

#[test]
fn the_comment_is_edited_flipped_outdated_and_posted_again() {
    let (gate, pull) = unsigned();
    let _server = serve_until(&gate, &pull, "pending");
    assert_eq!(writes(&gate), ["statuses"]);

    let signoff = pull.sign_linking(WRONG_RECIPE);
    idle(&gate);
    assert_eq!(writes(&gate), ["statuses", "comments"]);

    pull.edit(signoff, OWNER, &pull.checklist(RIGHT_RECIPE));
    idle(&gate);
    assert_eq!((writes(&gate)[0], hidden(&pull)), ("comments", vec![true, false]));
    assert!(pull.verdicts()[1].body.contains("Check 3 went from FAIL"));

    let merged = pull.merge_main();
    idle(&gate);
    assert_eq!((writes(&gate), pull.states()), (vec!["comments", "statuses"], vec!["success".to_owned()]));
    let current = pull.verdicts().remove(1);
    assert!(current.body.contains(&merged));

    pull.delete(current.id);
    idle(&gate);
    assert!(!writes(&gate).contains(&"statuses"));
    assert_eq!(pull.verdicts()[1].body, current.body);

    change_script(&pull);
    idle(&gate);
    assert_eq!((writes(&gate), hidden(&pull)), (vec!["statuses", "comments"], vec![true, false]));
    assert!(pull.verdicts()[1].body.contains("no longer current"));
}

#[test]
fn an_unchanged_pull_request_costs_two_calls_and_no_write() {
    let (gate, pull, _) = signed();
    let _server = serve_until(&gate, &pull, "success");
    for _ in 0..2 {
        gate.github.take_requests();
        nudge(&pull);
        idle(&gate);
    }
    let requests = gate.github.requests();
    assert!(requests.iter().filter(|request| request.is_charged()).count() <= 2, "{requests:?}");
    assert!(!requests.is_empty() && writes(&gate).is_empty());
    assert_eq!(gate.run(&["verify", "2"]).code, 2, "an unchanged verdict was stored again");
}

#[test]
fn a_push_to_main_queues_an_unsigned_pull_request_only_if_it_changes_who_signs() {
    let (gate, pull) = unsigned();
    let _server = serve_until(&gate, &pull, "pending");
    let is_queued_by = |path: &str| {
        gate.github.take_requests();
        gate.home.land("Add a line", edits([(path, gate.home.file(path) + "# More.\n")]));
        idle(&gate);
        gate.github.requests().iter().any(|request| request.target.ends_with("/pulls/1"))
    };
    assert_eq!(["README.md", ".github/CODEOWNERS"].map(is_queued_by), [false, true]);
}

#[test]
fn drafts_are_left_alone_and_a_change_to_docs_passes_in_silence() {
    let gate = Gate::new();
    let draft = gate.home.open_with("Not yet", gate.home.submission(), |pull| pull.is_draft = true);
    let docs = gate.home.open("Reword the README", edits([("README.md", "Other words.\n")]));
    let _server = serve_until(&gate, &docs, "success");
    assert_eq!(writes(&gate), ["statuses"]);
    draft.update("ready_for_review", |pull| pull.is_draft = false);
    gate.expect_status(&draft, "pending");
}

#[test]
fn sigterm_lets_a_running_job_finish() {
    let (gate, pull, _) = signed();
    let (arrive, arrived) = std::sync::mpsc::channel();
    on_first(&gate, is_new_comment, move |answer| {
        arrive.send(()).unwrap();
        std::thread::sleep(std::time::Duration::from_millis(500));
        answer()
    });
    let server = gate.serve();
    arrived.recv().unwrap();
    assert!(server.stop().unwrap().success());
    assert_eq!(pull.states(), ["success"]);
}

#[test]
fn replicas_that_start_together_on_postgres_write_once() {
    let Some(postgres) = postgres() else { return };
    let (gate, pull) = unsigned();
    let url = postgres.url();
    let start = || gate.serve_with(&[("DATABASE_URL", &url), EVERY_SECOND]);
    let servers = std::thread::scope(|scope| [scope.spawn(start), scope.spawn(start)].map(|it| it.join().unwrap()));
    gate.expect_status(&pull, "pending");
    pull.sign();
    (0..20).for_each(|_| nudge(&pull));
    gate.expect_status(&pull, "success");
    for server in servers {
        let exit = server.stop().unwrap();
        assert!(exit.success(), "{exit}: {}", gate.deployment.log_tail());
    }
    assert_eq!((pull.states(), pull.verdicts().len()), (vec!["pending".to_owned(), "success".to_owned()], 1));
}

#[test]
fn operators_get_a_link_metrics_and_logs_without_secrets() {
    let (gate, pull) = unsigned();
    let server =
        gate.serve_with(&[("SIGNOFF_GATE_TOKEN", "operator"), ("SIGNOFF_GATE_PUBLIC_URL", "https://gate.example/")]);
    gate.expect_status(&pull, "pending");
    pull.sign();
    assert_eq!(gate.expect_status(&pull, "success").target_url.unwrap(), "https://gate.example/verdicts/2");
    idle(&gate);

    assert_eq!(server.get("/metrics").unwrap().0, 401);
    let metrics =
        server.send(gate.github.http().get(format!("{}/metrics", server.url())).bearer_auth("operator")).unwrap().1;
    for sample in [
        "signoff_gate_queue_depth{state=\"dead\"} 0",
        "signoff_gate_event_to_status_seconds_count 1",
        "signoff_gate_checks_total{check=\"sweep\",status=\"pass\"} 2",
        "signoff_gate_github_quota_remaining{installation=\"501\"} 4",
    ] {
        assert!(metrics.contains(sample), "{sample} is not in {metrics}");
    }

    let log = gate.deployment.log();
    let line: Value = serde_json::from_str(log.lines().rfind(|line| line.contains("set the status")).unwrap()).unwrap();
    let signing = gate.github.world().deliveries[0].guid.clone();
    let fields = ["delivery", "repository", "pull", "commit"].map(|field| line["span"][field].clone());
    assert_eq!(fields, [json!(signing), json!(gate.home.name()), json!(1), json!(pull.head())]);
    assert!(
        gate.github.world().access.tokens.keys().all(|token| !log.contains(token)) && !log.contains(WEBHOOK_SECRET)
    );
}
