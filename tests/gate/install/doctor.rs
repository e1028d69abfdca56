use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};
use signoff_gate::demo::fake_github::Reply;
use signoff_gate::demo::fake_github::access::APP_ID;
use signoff_gate::demo::fake_github::registration::Protection;
use signoff_gate::demo::scenario::{HOME, INSTALLATION, edits};

use crate::support::{CommandOutput, Gate, postgres};

const STATUS: &str = "codeowner-signoff-verify";
const POLICY: &str = ".github/signoff-gate.yml";
const ANOTHER_APP: u64 = 15368;

struct DoctorReport(Value);

fn doctor(gate: &Gate) -> DoctorReport {
    doctor_with(gate, &[])
}

fn doctor_with(gate: &Gate, variables: &[(&str, &str)]) -> DoctorReport {
    let output =
        CommandOutput::of(gate.deployment.command().args(["doctor", "--json"]).envs(variables.iter().copied()));
    let report = output.json();
    assert_eq!(output.code, i32::from(report["ok"] != true), "{output:?}");
    DoctorReport(report)
}

impl DoctorReport {
    /// Asserts a check's status, that its summary or fix has `words`, and that every warning and failure has a fix.
    #[track_caller]
    fn expect(&self, id: &str, status: &str, words: &str) -> &Self {
        let check = self.0["checks"].as_array().unwrap().iter().find(|check| check["id"] == id);
        let check = check.unwrap_or_else(|| panic!("no {id} in {:#}", self.0));
        assert!(check["status"] == status && check.to_string().contains(words), "{check:#}");
        assert_eq!(check["fix"].is_string(), matches!(status, "warn" | "fail"), "{check:#}");
        assert!(status != "fail" || self.0["ok"] == false);
        self
    }
}

fn protect(gate: &Gate, ruleset: &[(&str, Option<u64>)], classic: &[(&str, Option<u64>)]) {
    let owned = |rules: &[(&str, Option<u64>)]| rules.iter().map(|(name, app)| (name.to_string(), *app)).collect();
    gate.home
        .with(|repository| repository.protection = Protection { ruleset: owned(ruleset), classic: owned(classic) });
}

pub fn require_from_us(gate: &Gate) {
    protect(gate, &[(STATUS, Some(APP_ID))], &[]);
}

#[test]
fn the_status_must_be_required_from_this_app_only() {
    let gate = Gate::new();
    let (ours, anyones, anothers) = ((STATUS, Some(APP_ID)), (STATUS, None), (STATUS, Some(ANOTHER_APP)));
    let cases: [(&[_], &[_], _, _); 8] = [
        (&[], &[], "fail", "no rule on main requires"),
        (&[("build", Some(APP_ID))], &[], "fail", "no rule on main requires"),
        (&[anyones], &[], "fail", "anyone with write access can set it"),
        (&[], &[anyones], "fail", "anyone with write access can set it"),
        (&[ours], &[anothers], "fail", "from another App, 15368"),
        (&[ours], &[], "pass", "a ruleset on main"),
        (&[anyones], &[ours], "pass", "classic protection on main"),
        (&[("Codeowner-Signoff-Verify", Some(APP_ID))], &[], "pass", "this App only"),
    ];
    for (ruleset, classic, status, words) in cases {
        protect(&gate, ruleset, classic);
        doctor(&gate).expect("protection", status, words);
    }
    gate.home.land("Rename the status", edits([(POLICY, "status-name: gate\n")]));
    doctor(&gate).expect("protection", "fail", "no rule on main requires `gate`");
}

#[test]
fn only_enforce_mode_should_be_required() {
    let gate = Gate::new();
    for (mode, if_required) in [("shadow", "fail"), ("advisory", "warn")] {
        gate.home.land("Set the mode", edits([(POLICY, format!("mode: {mode}\n"))]));
        protect(&gate, &[(STATUS, Some(ANOTHER_APP))], &[]);
        doctor(&gate).expect("policy", "pass", mode).expect("protection", "na", mode);
        require_from_us(&gate);
        doctor(&gate).expect("protection", if_required, mode);
    }
}

#[test]
fn rules_that_github_hides_are_neither_a_pass_nor_a_failure() {
    let gate = Gate::new();
    gate.github.intercept(|request, answer| match request.path.contains("/rules/") {
        true => Reply::error(403, "Upgrade to enable this feature"),
        false => answer(),
    });
    doctor(&gate).expect("protection", "warn", "Upgrade to enable this feature");
    protect(&gate, &[], &[(STATUS, Some(APP_ID))]);
    doctor(&gate).expect("protection", "pass", "classic protection");

    gate.github.intercept(|_, answer| {
        answer().with_json_changed(|body| drop(body.as_object_mut().map(|fields| fields.remove("protection"))))
    });
    doctor(&gate).expect("protection", "warn", "does not show classic protection");
}

#[test]
fn permissions_and_events_are_compared_with_what_the_gate_needs() {
    let gate = Gate::new();
    let needed = gate.github.world().registration.grant.clone();
    doctor(&gate).expect("permissions", "pass", "no more").expect("events", "pass", "subscribed");

    gate.github.world().registration.grant["permissions"]["contents"] = json!("write");
    doctor(&gate).expect("permissions", "warn", "contents (write)");

    let mut without_checks = needed.clone();
    without_checks["permissions"].as_object_mut().unwrap().remove("checks");
    gate.github.world().registration.grant = without_checks.clone();
    doctor(&gate).expect("permissions", "warn", "lacks Checks (write)").expect("installation", "pass", "covers");
    gate.github.world().registration.grant = needed.clone();
    gate.github.world().registration.accepted = Some(without_checks);
    doctor(&gate).expect("installation", "warn", "not granted Checks (write)");
    gate.github.world().registration.accepted = None;

    let mut less = needed.clone();
    less["permissions"]["statuses"] = json!("read");
    less["events"].as_array_mut().unwrap().retain(|event| event != "issue_comment");
    gate.github.world().registration.grant = less.clone();
    doctor(&gate).expect("permissions", "fail", "lacks Commit statuses (write)").expect(
        "events",
        "fail",
        "not subscribed to issue_comment",
    );

    gate.github.world().registration.grant = needed;
    gate.github.world().registration.accepted = Some(less);
    doctor(&gate).expect("permissions", "pass", "").expect("installation", "fail", "not granted Commit statuses");
}

#[test]
fn an_app_must_be_installed_and_not_suspended() {
    let gate = Gate::new();
    doctor(&gate).expect("installation", "pass", "covers 1 repository");
    assert!(gate.run(&["doctor", &HOME.to_uppercase()]).stdout.contains("enforce mode, flat profile"));
    let other = gate.run(&["doctor", "example-org/other"]).stdout;
    assert!(other.contains("example-org/other: no working installation") && !other.contains(HOME), "{other}");

    gate.github.world().access.suspended.insert(INSTALLATION);
    doctor(&gate).expect("installation", "fail", "suspended");
    gate.home.with(|repository| repository.installation = None);
    doctor(&gate).expect("installation", "fail", "/installations/new");
}

#[test]
fn wrong_settings_are_named() {
    let gate = Gate::new();
    doctor_with(&gate, &[("GITHUB_APP_ID", "")]).expect("settings", "fail", "GITHUB_APP_ID");
    doctor_with(&gate, &[("GITHUB_APP_ID", "7")]).expect("key", "fail", "not accepted for App 7");

    let key = gate.deployment.folder().join("app.pem");
    fs::set_permissions(&key, fs::Permissions::from_mode(0o644)).unwrap();
    doctor(&gate).expect("settings", "warn", "chmod 600");
    fs::write(&key, "no key").unwrap();
    doctor(&gate).expect("key", "fail", "not an RSA private key");
}

#[test]
fn the_policy_is_read_from_the_default_branch() {
    let gate = Gate::new();
    gate.home.land("Mistype", edits([(POLICY, "mode: shadow\ntime-zon: UTC\n")]));
    doctor(&gate).expect("policy", "fail", "signoff-gate.yml:2").expect("policy", "fail", "time-zone");
    gate.home.land("Point elsewhere", edits([(POLICY, "profile: e2e\n")]));
    doctor(&gate).expect("policy", "fail", "no master config");
}

#[test]
fn the_webhook_is_followed_from_github_to_the_server() {
    let gate = Gate::new();
    doctor(&gate).expect("webhook", "fail", "no webhook");

    let server = gate.serve();
    gate.github.world().registration.webhook_url = Some(server.webhook_url());
    let pull = gate.home.open_submission();
    gate.expect_status(&pull, "pending");
    crate::faults::idle(&gate);
    gate.github.take_requests();
    doctor(&gate).expect("webhook", "pass", "").expect("server", "pass", "").expect("delivery", "pass", "accepted");
    assert!(gate.github.requests().iter().all(|request| request.method == "GET" || request.target.ends_with("tokens")));

    doctor_with(&gate, &[("GITHUB_WEBHOOK_SECRET", "another")]).expect("server", "fail", "refuses a ping");
    doctor_with(&gate, &[("SIGNOFF_GATE_PUBLIC_URL", &format!("{}/gate", server.url()))]).expect(
        "webhook",
        "warn",
        "/gate/webhook",
    );

    gate.github.world().registration.webhook_secret = None;
    pull.close();
    doctor(&gate).expect("webhook", "fail", "no secret").expect("delivery", "fail", "refused for its signature");

    drop(server);
    pull.reopen();
    doctor(&gate).expect("server", "warn", "cannot be reached").expect("delivery", "fail", "no answer");
}

#[test]
fn the_database_is_checked_and_never_created() {
    let gate = Gate::new();
    doctor(&gate).expect("database", "fail", "creates the tables");
    assert!(!gate.deployment.folder().join("gate.db").exists());
    drop(gate.serve());
    doctor(&gate).expect("database", "pass", "SQLite");

    let Some(postgres) = postgres() else { return };
    let url = postgres.url();
    let database = [("DATABASE_URL", url.as_str())];
    doctor_with(&gate, &database).expect("database", "fail", "no tables");
    drop(gate.serve_with(&database));
    doctor_with(&gate, &database).expect("database", "pass", "Postgres");
}

#[test]
fn invalid_owners_and_lines_are_named() {
    let gate = Gate::new();
    doctor(&gate).expect("owners", "pass", "none is invalid");
    gate.home.land(
        "Move the team",
        edits([(".github/CODEOWNERS", "* @elsewhere/core @example-org/gone @left\n!x @amd-owner\n")]),
    );
    let report = doctor(&gate);
    for words in
        ["@elsewhere/core is a team of another", "@example-org/gone is a team that", "@left does not", "line 2"]
    {
        report.expect("owners", "warn", words);
    }
    gate.home.land(
        "List it",
        edits([(".github/CODEOWNERS", "* @elsewhere/core\n"), (POLICY, "teams: {elsewhere/core: amd-owner}\n")]),
    );
    doctor(&gate).expect("owners", "pass", "1 owner");
}
