use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc;

use regex::Regex;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;
use signoff_gate::demo::fake_github::Reply;
use signoff_gate::demo::fake_github::access::private_key_pem;
use tempfile::TempDir;

use crate::support::{BINARY, CommandOutput, Gate};

const SETTINGS: &str = "signoff-gate.env";
const KEY: &str = "signoff-gate.pem";

/// Someone with an empty folder, a browser and no settings.
struct Admin {
    gate: Gate,
    folder: TempDir,
    /// Where their server will listen.
    address: String,
}

/// A command that is killed when the test ends.
struct Running(Child);

struct Waiting {
    process: Running,
    stdout: BufReader<ChildStdout>,
    start_url: String,
}

struct Page {
    status: u16,
    location: String,
    text: String,
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Admin {
    fn new() -> Self {
        let address = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        let folder = tempfile::Builder::new().prefix("the admin's $folder ").tempdir().unwrap();
        Self { gate: Gate::new(), folder, address }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn command(&self, subcommand: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.arg(subcommand).current_dir(self.folder.path()).env_clear().stdin(Stdio::null());
        command
    }

    fn setup(&self) -> Command {
        let mut command = self.command("setup");
        command
            .env("GITHUB_API_URL", self.gate.github.url())
            .args(["--public-url", &format!("http://{}/", self.address)]);
        command
    }

    fn start(&self, arguments: &[&str]) -> Waiting {
        let mut process = self.setup().args(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut stdout = BufReader::new(process.stdout.take().unwrap());
        let line = stdout.by_ref().lines().map(Result::unwrap).find(|line| line.contains("http://127.0.0.1:"));
        Waiting { process: Running(process), stdout, start_url: line.unwrap().trim().to_owned() }
    }

    /// Gets a page, or posts a manifest to it.
    fn visit(&self, url: &str, manifest: Option<&str>) -> Page {
        let browser = reqwest::Client::builder().no_proxy().tls_certs_only([]).user_agent("browser");
        let browser = browser.redirect(reqwest::redirect::Policy::none()).build().unwrap();
        let request = manifest.map_or(browser.get(url), |manifest| browser.post(url).form(&[("manifest", manifest)]));
        self.gate.github.block_on(async move {
            let response = request.send().await.unwrap();
            let location = response.headers().get("location").map_or("", |to| to.to_str().unwrap()).to_owned();
            Page { status: response.status().as_u16(), location, text: response.text().await.unwrap() }
        })
    }

    /// Submits the first page's form, and gives the address to which GitHub sends the browser back.
    fn create_app(&self, setup: &Waiting) -> String {
        let page = self.visit(&setup.start_url, None).text;
        let form = Regex::new(r#"action="([^"]+)".* value="([^"]+)""#).unwrap().captures(&page).unwrap();
        self.visit(&form[1], Some(&form[2].replace("&quot;", "\""))).location
    }

    fn complete_setup(&self, arguments: &[&str]) -> CommandOutput {
        let setup = self.start(arguments);
        assert_eq!(self.visit(&self.create_app(&setup), None).status, 200);
        setup.end()
    }

    fn settings(&self, path: &Path) -> BTreeMap<String, String> {
        dotenvy::from_path_iter(self.folder.path().join(path)).unwrap().map(Result::unwrap).collect()
    }

    fn files(&self) -> Vec<PathBuf> {
        let mut files: Vec<_> = fs::read_dir(self.folder.path()).unwrap().map(|entry| entry.unwrap().path()).collect();
        files.sort();
        files
    }
}

impl Waiting {
    fn end(mut self) -> CommandOutput {
        let stdout = std::io::read_to_string(self.stdout).unwrap();
        let stderr = std::io::read_to_string(self.process.0.stderr.take().unwrap()).unwrap();
        CommandOutput { code: self.process.0.wait().unwrap().code().unwrap_or(-1), stdout, stderr }
    }
}

fn is_private(path: &Path) -> bool {
    fs::metadata(path).unwrap().permissions().mode() & 0o777 == 0o600
}

#[test]
fn from_nothing_to_a_first_verdict() {
    let admin = Admin::new();
    let output = admin.complete_setup(&["--org", "example-org"]);
    assert!(output.code == 0 && output.stdout.contains("/apps/signoff-gate/installations/new"), "{output:?}");
    assert_eq!(admin.files(), [admin.path(SETTINGS), admin.path(KEY)]);
    assert!(admin.files().iter().all(|path| is_private(path)));

    let settings = admin.settings(SETTINGS.as_ref());
    assert_eq!(settings["SIGNOFF_GATE_TOKEN"].len(), 40);
    for secret in [&settings["SIGNOFF_GATE_TOKEN"], &settings["GITHUB_WEBHOOK_SECRET"], "PRIVATE KEY"] {
        assert!(!output.stdout.contains(secret) && !output.stderr.contains(secret), "{output:?}");
    }

    let gate = &admin.gate;
    assert_eq!(gate.github.world().registration.organisation.as_deref(), Some("example-org"));
    let pull = gate.home.open_submission();
    pull.prepare();
    gate.github.world().is_live = true;
    let mut serve = admin.command("serve");
    serve.env("SIGNOFF_GATE_LISTEN", &admin.address).stdout(Stdio::null()).stderr(Stdio::null());
    let _server = Running(serve.spawn().unwrap());
    gate.expect_status(&pull, "pending");

    let webhook = gate.github.world().registration.webhook_url.clone().unwrap();
    gate.github.world().receivers.push(webhook);
    pull.sign();
    let status = gate.expect_status(&pull, "success");
    assert!(status.target_url.unwrap().starts_with(&format!("http://{}/verdicts/", admin.address)));

    super::doctor::require_from_us(gate);
    let doctor = CommandOutput::of(&mut admin.command("doctor"));
    assert!(doctor.code == 0 && doctor.stdout.ends_with("0 failures, 0 warnings\n"), "{}", doctor.stdout);
}

#[test]
fn a_personal_app_asks_for_nothing_of_an_organisation() {
    let admin = Admin::new();
    assert_eq!(admin.complete_setup(&[]).code, 0);
    let app = &admin.gate.github.world().registration;
    assert_eq!(app.organisation, None);
    let least = json!({
        "actions": "read", "contents": "read", "issues": "read", "merge_queues": "read", "metadata": "read",
        "pull_requests": "write", "statuses": "write", "checks": "write",
    });
    assert_eq!(app.grant["permissions"], least);
    assert!(!app.grant["events"].to_string().contains("member"));
}

#[test]
fn only_the_printed_address_opens_the_flow() {
    let admin = Admin::new();
    let setup = admin.start(&[]);
    let back = admin.create_app(&setup);
    let (bare, state) = setup.start_url.split_once("?state=").unwrap();
    for url in [bare.to_owned(), back.replace(state, "stale"), back.replace(&format!("&state={state}"), "")] {
        let page = admin.visit(&url, None);
        assert!(page.status == 403 && !page.text.contains(state), "{url}");
    }
    assert!(admin.files().is_empty());
    assert_eq!(admin.visit(&back, None).status, 200);
    assert_eq!(setup.end().code, 0);
}

#[test]
fn a_missing_webhook_secret_is_made_and_registered() {
    let admin = Admin::new();
    admin.gate.github.world().registration.issues_secret = false;
    assert_eq!(admin.complete_setup(&[]).code, 0);
    let secret = admin.settings(SETTINGS.as_ref()).remove("GITHUB_WEBHOOK_SECRET");
    assert_eq!(secret.as_ref().map(String::len), Some(40));
    assert_eq!(admin.gate.github.world().registration.webhook_secret, secret);
}

#[test]
fn the_key_is_kept_when_the_secret_cannot_be_registered() {
    let admin = Admin::new();
    admin.gate.github.world().registration.issues_secret = false;
    admin
        .gate
        .github
        .intercept(|request, answer| if request.method == "PATCH" { Reply::bad_gateway() } else { answer() });
    let output = admin.complete_setup(&[]);
    assert!(output.code == 1 && output.stderr.contains("Copy GITHUB_WEBHOOK_SECRET"), "{output:?}");
    assert_eq!(fs::read_to_string(admin.path(KEY)).unwrap(), private_key_pem());
}

#[test]
fn a_failed_exchange_is_retried_by_reloading() {
    let admin = Admin::new();
    let setup = admin.start(&[]);
    let back = admin.create_app(&setup);
    assert!(admin.visit(&back.replace("code=", "code=spent"), None).text.contains("A code works once"));
    admin.gate.github.intercept(|_, _| Reply::bad_gateway());
    assert!(admin.visit(&back, None).text.contains("Reload the page"));
    admin.gate.github.stop_intercepting();
    assert_eq!(admin.visit(&back, None).status, 200);
    assert_eq!(setup.end().code, 0);
}

#[test]
fn the_key_survives_a_closed_browser_and_an_interrupt() {
    let admin = Admin::new();
    let setup = admin.start(&[]);
    let back = url::Url::parse(&admin.create_app(&setup)).unwrap();
    let (asked, is_asked) = mpsc::channel();
    let (resume, may_resume) = mpsc::channel();
    let may_resume = std::sync::Mutex::new(may_resume);
    admin.gate.github.intercept(move |_, answer| {
        asked.send(()).unwrap();
        let () = may_resume.lock().unwrap().recv().unwrap();
        answer()
    });

    let mut browser = std::net::TcpStream::connect(back.authority()).unwrap();
    let request = format!("GET {} HTTP/1.1\r\nHost: setup\r\n\r\n", &back[url::Position::BeforePath..]);
    std::io::Write::write_all(&mut browser, request.as_bytes()).unwrap();
    is_asked.recv().unwrap();
    drop(browser);
    kill_process(Pid::from_child(&setup.process.0), Signal::INT).unwrap();
    resume.send(()).unwrap();

    assert_eq!(setup.end().code, 0);
    assert_eq!(fs::read_to_string(admin.path(KEY)).unwrap(), private_key_pem());
}

#[test]
fn an_interrupt_before_github_answers_leaves_nothing() {
    let admin = Admin::new();
    let setup = admin.start(&[]);
    kill_process(Pid::from_child(&setup.process.0), Signal::INT).unwrap();
    let output = setup.end();
    assert!(output.code == 2 && output.stderr.contains("nothing written"), "{output:?}");
    assert!(admin.files().is_empty());
}

#[test]
fn existing_files_stop_it_before_an_app_is_made() {
    for name in [SETTINGS, KEY] {
        let admin = Admin::new();
        fs::write(admin.path(name), "mine").unwrap();
        let output = CommandOutput::of(&mut admin.setup());
        assert!(output.code == 2 && output.stderr.contains(&format!("{name} exists")), "{output:?}");
        assert_eq!(fs::read_to_string(admin.path(name)).unwrap(), "mine");
    }
    let admin = Admin::new();
    let output = CommandOutput::of(admin.setup().env("SIGNOFF_GATE_SETTINGS", "missing/gate.env"));
    assert!(output.code == 2 && output.stderr.contains("cannot write in"), "{output:?}");
}

#[test]
fn files_that_appear_meanwhile_are_not_overwritten_and_the_key_is_kept() {
    let admin = Admin::new();
    let setup = admin.start(&[]);
    for name in [SETTINGS, KEY] {
        fs::write(admin.path(name), "mine").unwrap();
    }
    admin.visit(&admin.create_app(&setup), None);
    let output = setup.end();
    assert_eq!(output.code, 1, "{output:?}");

    let text = |path: &PathBuf| fs::read_to_string(path).unwrap();
    let (untouched, new): (Vec<_>, Vec<_>) = admin.files().into_iter().partition(|path| text(path) == "mine");
    assert_eq!(untouched, [admin.path(SETTINGS), admin.path(KEY)]);
    assert!(new.iter().all(|path| is_private(path) && output.stderr.contains(path.to_str().unwrap())), "{output:?}");
    let settings = new.iter().find(|path| text(path).contains("GITHUB_APP_ID")).unwrap();
    assert_eq!(text(&admin.settings(settings)["GITHUB_PRIVATE_KEY_PATH"].clone().into()), private_key_pem());
}
