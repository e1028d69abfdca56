//! The pages and their API, served by the real binary.

mod browser;
mod lists;
mod timeline;

use serde_json::{Value, json};
use signoff_gate::checks::Verdict;
use signoff_gate::demo::fixtures::SCRIPT;
use signoff_gate::demo::scenario::{ADMIN, HOME, Pull};
use signoff_gate::demo::server::Server;
use signoff_gate::policy::Mode;
use signoff_gate::store::{NewVerdict, Store};

use crate::support::{Gate, postgres};
use browser::Browser;

const TOKEN: &str = "open-sesame-open-sesame-open-sesame";
const CONFIG: &str = "kestrel-fp8-mi355x-vllm";
const HOSTILE: &str =
    r#""></a></pre><img src=x onerror=alert(1)><script>alert(2)</script><a href=javascript:alert(3)>"#;

fn get(gate: &Gate, server: &Server, path: &str, token: Option<&str>) -> (u16, String) {
    let request = gate.github.http().get(format!("{}{path}", server.url()));
    server.send(token.into_iter().fold(request, |request, token| request.bearer_auth(token))).unwrap()
}

fn api(gate: &Gate, server: &Server, path: &str) -> Value {
    serde_json::from_str(&get(gate, server, &format!("/api{path}"), Some(TOKEN)).1).unwrap()
}

/// A private pull request whose title and script hold markup, and whose launch its recipe does not document.
fn hostile_submission(gate: &Gate) -> Pull {
    gate.home.with(|repository| repository.is_private = true);
    let pull = gate.home.open(&format!("{HOSTILE}{}", "W".repeat(150)), gate.home.submission());
    pull.push_replacing(SCRIPT, "vllm serve", &format!("# {HOSTILE}\nvllm serve --moe-backend '<img/src=x>'"));
    pull.prepare();
    pull.sign();
    pull
}

#[test]
fn a_browser_shows_every_page_and_hostile_text_stays_text() {
    let Some(mut browser) = Browser::start() else { return };
    let gate = Gate::new();
    let pull = hostile_submission(&gate);
    let server = gate.serve_with(&[("SIGNOFF_GATE_TOKEN", TOKEN)]);
    let rejected = gate.expect_status(&pull, "failure").target_url.unwrap();
    pull.say(ADMIN, &format!("/signoff override recipe {HOSTILE}"));
    let passed = gate.expect_status(&pull, "success").target_url.unwrap();

    browser.open(&rejected);
    assert_eq!(browser.text("h1"), "Not Found");
    browser.click("main a.button");
    for (typed, heading) in [("a guess", "Sign in"), (TOKEN, HOSTILE)] {
        browser.type_into("#token", typed);
        browser.click("main button");
        assert!(browser.text("h1").starts_with(heading), "after typing {typed}");
    }
    assert!(browser.text("#recipe .cited").contains("--moe-backend") && browser.text("#recipe pre").contains(HOSTILE));
    assert!(browser.text("#recipe mark").contains("--moe-backend"));
    assert!(browser.text("#recipe td").contains("<img/src=x>"));
    assert_eq!(browser.text("#evals .value strong"), "0.962");
    browser.open(&passed);
    assert!(browser.text("#recipe .notice").contains(HOSTILE));
    browser.click(".crumbs a");
    assert!(browser.text(".changes").contains("upstream recipe"));
    assert!(browser.text(".changes .notice").contains(HOSTILE));
    browser.open(server.url());
    browser.type_into(".search input", HOSTILE);
    browser.click(".search button");
    assert_eq!(browser.evaluate("document.querySelector('.search input').value"), HOSTILE);
    assert!(browser.text(".pull h3").starts_with(HOSTILE));
    pull.merge();
    crate::faults::idle(&gate);

    let own = |path: &str| format!("{}{path}", server.url());
    let timeline = format!("/pulls/{HOME}/{}", pull.number);
    let (config, search) = (format!("/configs/{HOME}/{CONFIG}"), "/pulls?state=all&config=<img/src=x>&q=\"><script>");
    let others =
        ["/pulls?state=all", search, &timeline, "/configs", &config, "/rejections", "/checks", "/checks/image"]
            .map(own);
    for url in others.iter().chain([&rejected, &passed]) {
        browser.open(url);
        expect_sound_page(&mut browser, url, server.url());
    }

    browser.click("header button");
    assert!(!browser.text("main").contains(HOME), "signing out hides what is private");
}

fn expect_sound_page(browser: &mut Browser, url: &str, origin: &str) {
    assert_eq!(browser.seen("Log.entryAdded", "/entry/text"), [""; 0], "{url}");
    let requested = browser.seen("Network.requestWillBeSent", "/request/url");
    assert!(!requested.is_empty() && requested.iter().all(|address| address.starts_with(origin)), "{requested:?}");
    let injected = r#"document.querySelectorAll('script, main img, [onerror], [href^="javascript"]').length"#;
    assert_eq!(browser.evaluate(injected), 0, "{url}");

    let backgrounds = [(1200, "light"), (360, "dark")].map(|(width, scheme)| {
        browser.pretend(width, scheme);
        let overflow = browser.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth");
        assert_eq!(overflow, 0, "{url} is wider than {width} pixels");
        browser.evaluate("getComputedStyle(document.body).backgroundColor")
    });
    assert_ne!(backgrounds[0], backgrounds[1], "{url}");
}

#[test]
fn a_private_repository_needs_the_token_and_is_not_served_without_one() {
    let gate = Gate::new();
    let pull = hostile_submission(&gate);
    let server = gate.serve_with(&[("SIGNOFF_GATE_TOKEN", TOKEN)]);
    gate.expect_status(&pull, "failure");

    let open = &api(&gate, &server, "/pulls")["pull_requests"][0];
    assert_eq!([&open["newest"]["verdict"], &open["blockers"][0]["id"]], ["rejected", "recipe"]);
    assert_eq!(api(&gate, &server, "/rejections")["checks"][0]["total"], 1);
    let pages = [
        format!("/verdicts/{}", open["verdict_id"]),
        format!("/pulls/{HOME}/{}", pull.number),
        format!("/configs/{HOME}/{CONFIG}"),
    ];
    assert_eq!(api(&gate, &server, &pages[2])["hardware"], "mi355x");
    assert_eq!(api(&gate, &server, &pages[0])["scores"][0]["score"], 0.962);
    assert_eq!(get(&gate, &server, "/api/pulls", Some("a guess")).0, 401);

    let expect_hidden = |server: &Server, token| {
        for path in pages.iter().flat_map(|page| [page.clone(), format!("/api{page}")]) {
            let (status, body) = get(&gate, server, &path, token);
            assert!([401, 404].contains(&status) && !body.contains("WWW"), "{path}: {status}");
        }
        for path in ["/", "/api/pulls", "/rejections", "/api/rejections"] {
            let body = get(&gate, server, path, token).1;
            assert!(!body.contains(HOME) && !body.contains("/checks/recipe"), "{path}: {body}");
        }
        for (path, count) in [("/api/pulls?state=all", "/total"), ("/api/rejections", "/all/total")] {
            let answer: Value = serde_json::from_str(&get(&gate, server, path, token).1).unwrap();
            assert!(answer.pointer(count).is_none_or(|count| count == 0), "{answer}");
        }
    };
    expect_hidden(&server, None);
    drop(server);
    expect_hidden(&gate.serve(), Some(TOKEN));
}

#[tokio::test]
async fn paging_on_sqlite() {
    let gate = Gate::new();
    long_lists_are_paged_without_gaps_or_repeats(&gate, &gate.deployment.sqlite_url()).await;
}

#[tokio::test]
async fn paging_on_postgres() {
    let Some(postgres) = postgres() else { return };
    long_lists_are_paged_without_gaps_or_repeats(&Gate::new(), &postgres.url()).await;
}

async fn long_lists_are_paged_without_gaps_or_repeats(gate: &Gate, database: &str) {
    let store = Store::open(database).await.unwrap();
    let server = gate.serve_with(&[("SIGNOFF_GATE_TOKEN", TOKEN), ("DATABASE_URL", database)]);
    // The first pass would retire the made-up repositories.
    gate.wait_until("the first pass", || {
        gate.github.requests().iter().any(|it| it.target.contains("/hook/deliveries"))
    });
    let many = "INSERT INTO repositories (name, installation) VALUES ('lab/a', 1), ('lab/b', 1);
        WITH RECURSIVE counted (number) AS (SELECT 1 UNION ALL SELECT number + 1 FROM counted WHERE number < 60)
        INSERT INTO pulls (repository, number, title, author, head_sha, base_ref, state)
        SELECT name, number, '', '', '', '', 'open' FROM repositories, counted WHERE name LIKE 'lab/%'";
    sqlx::raw_sql(many).execute(store.pool()).await.unwrap();
    for attempt in 1..=60 {
        let verdict = &Verdict::error("lab/a", Some(1), "", attempt.to_string());
        let new = NewVerdict { verdict, inputs: None, mode: Mode::Enforce, trigger: "push", delivery: None };
        store.save_verdict(&new).await.unwrap();
    }

    let walk = |path: &str, cursor: &str, list: &str, field: &str| {
        let next = |page: &Value| {
            let place = page["next"].to_string().replace('"', "").replace('#', "%23");
            (!page["next"].is_null()).then(|| api(gate, &server, &format!("{path}?{cursor}={place}")))
        };
        let pages: Vec<_> = std::iter::successors(Some(api(gate, &server, path)), next).collect();
        let rows = pages.iter().flat_map(|page| page[list].as_array().unwrap());
        (pages.len(), rows.map(|row| row[field].clone()).collect::<Value>())
    };
    let descending: Vec<_> = (1..=60).rev().collect();
    assert_eq!(walk("/pulls", "after", "pull_requests", "pull_request"), (3, json!(descending.repeat(2))));
    assert_eq!(walk("/pulls/lab/a/1", "before", "verdicts", "verdict_id"), (3, json!(descending)));

    assert_eq!(api(gate, &server, "/rejections")["all"]["total"], 0);
    assert_eq!(get(gate, &server, "/verdicts/60", Some(TOKEN)).0, 200);
    assert_eq!(get(gate, &server, "/verdicts/60", None).0, 404);

    let statuses = ["/api/pulls?after=x", "/api/rejections?until=soon", "/api/verdicts/x", "/verdicts/61", "/checks/x"]
        .map(|path| get(gate, &server, path, Some(TOKEN)).0);
    assert_eq!(statuses, [400, 400, 404, 404, 404]);
}
