//! The GitHub client over real HTTP.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures::future::try_join_all;
use jiff::Timestamp;
use serde_json::{Value, json};
use signoff_gate::demo::fake_github::access::{APP_ID, Caller, USER_TOKEN, private_key_pem};
use signoff_gate::demo::fake_github::{LoggedRequest, Reply};
use signoff_gate::demo::scenario::{AUTHOR, HOME, INSTALLATION, Pull, Repo, Scenario};
use signoff_gate::github::{App, Client, Error, Method};

const REPOSITORY: &str = "/repos/example-org/inference-bench";
const COMMENTS: &str = "/repos/example-org/inference-bench/issues/1/comments";

struct Setup {
    scenario: Scenario,
    pull: Pull,
    app: App,
    client: Client,
}

impl Setup {
    fn new() -> Self {
        let scenario = Scenario::new().unwrap();
        let app = App::new(scenario.github.url(), APP_ID, private_key_pem()).unwrap();
        Self { pull: scenario.home.open_submission(), client: app.installation(INSTALLATION), app, scenario }
    }

    /// Answers the first `count` requests of an installation with `reply`, without applying them.
    fn fail_first(&self, count: usize, reply: Reply) {
        let seen = AtomicUsize::new(0);
        self.scenario.github.intercept(move |request, answer| {
            let is_hit = request.caller != Some(Caller::App) && seen.fetch_add(1, Ordering::Relaxed) < count;
            if is_hit { reply.clone() } else { answer() }
        });
    }

    /// The requests since the last call, apart from those that mint tokens.
    fn requests(&self) -> Vec<LoggedRequest> {
        self.scenario.github.take_requests().into_iter().filter(|request| request.caller != Some(Caller::App)).collect()
    }

    fn statuses(&self) -> Vec<u16> {
        self.requests().iter().map(|request| request.status).collect()
    }

    fn tokens(&self) -> usize {
        self.scenario.github.world().access.tokens.len()
    }

    fn add_comments(&self, count: usize) {
        for _ in 0..count {
            self.pull.say(AUTHOR, "a remark");
        }
    }

    async fn read(&self) -> Result<Value, Error> {
        self.client.get(REPOSITORY).await
    }

    async fn comment(&self) -> Result<Value, Error> {
        self.client.write(Method::POST, COMMENTS, &json!({"body": "hello"})).await
    }

    async fn comments(&self) -> Result<usize, Error> {
        Ok(self.client.list::<Value>(COMMENTS, None).await?.len())
    }
}

#[tokio::test]
async fn a_read_outlasts_failures_and_a_cut_off_body() {
    let setup = Setup::new();
    setup.fail_first(3, Reply::bad_gateway());
    assert_eq!(setup.read().await.unwrap()["full_name"], HOME);
    assert_eq!(setup.statuses(), [502, 502, 502, 200]);

    setup.fail_first(1, Reply::bytes(200, r#"{"full_na"#));
    assert_eq!(setup.read().await.unwrap()["full_name"], HOME);
    assert!(setup.app.stats().calls.contains(&("failed", 4)));
}

#[tokio::test]
async fn an_outage_ends_in_an_error_that_names_the_request() {
    let setup = Setup::new();
    setup.fail_first(usize::MAX, Reply::bad_gateway());
    let error = setup.read().await.unwrap_err();
    assert_eq!(error.to_string(), format!("GitHub is unavailable: GET {REPOSITORY}: 502 Bad Gateway"));
    assert_eq!(setup.statuses().len(), 6);
}

#[tokio::test]
async fn a_write_whose_reply_is_lost_is_not_repeated() {
    let setup = Setup::new();
    setup
        .scenario
        .github
        .intercept(|request, answer| Some(answer()).filter(|_| !request.is_write()).unwrap_or(Reply::bad_gateway()));
    assert!(matches!(setup.comment().await, Err(Error::Unavailable(_))));
    assert_eq!(setup.pull.bot_comments().len(), 1);
}

#[tokio::test]
async fn a_refusal_is_not_retried_and_names_the_permission() {
    let setup = Setup::new();
    let refusal = Reply::error(403, "Resource not accessible by integration");
    setup.fail_first(1, refusal.with_header("X-Accepted-GitHub-Permissions", "contents=read"));
    let error = setup.read().await.unwrap_err();
    assert_eq!(error.status(), Some(403));
    assert!(error.to_string().ends_with("(it needs the permission contents=read)"), "{error}");
    assert_eq!(setup.client.get_optional::<Value>("/repos/no/such").await, Ok(None));
    assert_eq!(setup.statuses(), [403, 404]);
}

#[tokio::test]
async fn requests_share_one_token_and_replace_a_revoked_one() {
    let setup = Setup::new();
    try_join_all((0..20).map(|_| setup.read())).await.unwrap();
    assert_eq!(setup.tokens(), 1);

    setup.scenario.github.world().access.tokens.clear();
    setup.comment().await.unwrap();
    assert_eq!((setup.tokens(), setup.pull.bot_comments().len()), (1, 1));
}

#[tokio::test]
async fn a_token_is_renewed_before_it_expires() {
    let setup = Setup::new();
    setup.scenario.github.intercept(|request, answer| match request.caller {
        Some(Caller::App) => answer().with_json_changed(|token| token["expires_at"] = json!(Timestamp::now())),
        _ => answer(),
    });
    setup.read().await.unwrap();
    tokio::time::sleep(Duration::from_secs(2)).await;
    setup.read().await.unwrap();
    assert_eq!((setup.tokens(), setup.statuses()), (2, vec![200, 200]));
}

#[tokio::test]
async fn a_new_token_that_is_refused_at_first_is_kept() {
    let setup = Setup::new();
    setup.fail_first(2, Reply::error(401, "Bad credentials"));
    setup.read().await.unwrap();
    assert_eq!((setup.tokens(), setup.statuses()), (1, vec![401, 401, 200]));
}

#[tokio::test]
async fn suspended_and_removed_installations_are_not_mistaken_for_missing_things() {
    let setup = Setup::new();
    setup.read().await.unwrap();
    setup.scenario.github.world().access.suspended.insert(INSTALLATION);
    assert_eq!(setup.read().await, Err(Error::Suspended { installation: INSTALLATION }));
    let removed = setup.app.installation(9).get_optional::<Value>(REPOSITORY).await;
    assert_eq!(removed, Err(Error::Suspended { installation: 9 }));
}

#[tokio::test]
async fn wrong_app_settings_are_named() {
    let setup = Setup::new();
    let error = App::new(setup.scenario.github.url(), APP_ID, "not a key").err().unwrap();
    assert!(error.to_string().contains("RSA private key"), "{error}");
    let stranger = App::new(setup.scenario.github.url(), APP_ID + 1, private_key_pem()).unwrap();
    let error = stranger.installation(INSTALLATION).get::<Value>(REPOSITORY).await.unwrap_err();
    assert!(error.to_string().contains("check GITHUB_APP_ID"), "{error}");
}

#[tokio::test]
async fn a_short_pause_is_waited_out() {
    let setup = Setup::new();
    setup.fail_first(1, Reply::secondary_limit(1));
    setup.read().await.unwrap();
    let [refused, next] = &setup.requests()[..] else { panic!("expected two requests") };
    assert!(next.arrived - refused.arrived >= Duration::from_secs(1));
}

#[tokio::test]
async fn a_long_pause_holds_back_its_installation_and_no_other() {
    for refusal in [Reply::secondary_limit(600), Reply::error(429, "Too many requests")] {
        let setup = Setup::new();
        Repo::benchmarks(&setup.scenario.github, "other-org/bench", 502);
        setup.fail_first(1, refusal);
        assert!(matches!(setup.read().await, Err(Error::RateLimited { wait }) if wait.as_secs() >= 50));
        assert!(matches!(setup.read().await, Err(Error::RateLimited { .. })));
        assert!(matches!(setup.comment().await, Err(Error::RateLimited { .. })));
        assert_eq!(setup.requests().len(), 1);
        setup.app.installation(502).get::<Value>("/repos/other-org/bench").await.unwrap();
    }
}

#[tokio::test]
async fn the_last_of_the_quota_is_kept_for_writes() {
    let setup = Setup::new();
    setup.scenario.github.world().access.used.insert((Caller::Installation(INSTALLATION), "core"), 4899);
    setup.read().await.unwrap();
    assert!(matches!(setup.read().await, Err(Error::RateLimited { wait }) if wait.as_secs() > 3000));
    setup.comment().await.unwrap();
    assert_eq!(setup.statuses(), [200, 201]);
    assert_eq!(setup.app.stats().quotas[0].1.remaining, 99);
}

#[tokio::test]
async fn etags_are_kept_apart_by_caller_and_media_type() {
    let setup = Setup::new();
    let path = format!("{REPOSITORY}/commits/main");
    for _ in 0..2 {
        assert_eq!(setup.client.get::<Value>(&path).await.unwrap()["sha"], setup.scenario.home.tip());
        assert_eq!(setup.client.raw(&path, "application/vnd.github.sha", 40).await.unwrap(), setup.scenario.home.tip());
        setup.client.anonymous().get::<Value>(&path).await.unwrap();
    }
    assert_eq!(setup.statuses(), [200, 200, 200, 304, 304, 304]);
}

#[tokio::test]
async fn a_new_page_behind_an_unchanged_full_one_is_found() {
    let setup = Setup::new();
    setup.add_comments(100);
    assert_eq!((setup.comments().await, setup.statuses()), (Ok(100), vec![200]));
    setup.add_comments(150);
    assert_eq!(setup.comments().await, Ok(250));
    setup.requests();
    assert_eq!((setup.comments().await, setup.statuses()), (Ok(250), vec![304; 3]));

    setup.pull.with(|pull| pull.comments.truncate(7));
    assert_eq!(setup.comments().await, Ok(7));
}

#[tokio::test]
async fn a_counted_list_is_whole_when_revalidated() {
    let setup = Setup::new();
    setup.scenario.github.world().quirks.max_jobs_per_page = 100;
    let run = setup.pull.sweep_with(|run| run.jobs = vec![run.jobs[0].clone(); 200]);
    let path = format!("{REPOSITORY}/actions/runs/{run}/jobs");
    for expected in [200, 304] {
        assert_eq!(setup.client.list::<Value>(&path, Some("jobs")).await.unwrap().len(), 200);
        assert_eq!(setup.statuses(), [expected; 2]);
    }
}

#[tokio::test]
async fn the_total_count_ends_a_list_whose_links_name_no_last_page() {
    let setup = Setup::new();
    let run = setup.pull.sweep_with(|run| run.jobs = vec![run.jobs[0].clone(); 100]);
    let later_pages = std::sync::Arc::new(AtomicUsize::new(0));
    let next = format!("<{}/next?page=2>; rel=\"next\"", setup.scenario.github.url());
    let asked = later_pages.clone();
    setup.scenario.github.intercept(move |request, answer| match request.query.get("page") {
        None if request.path.ends_with("/jobs") => {
            let first = json!({"total_count": 100, "jobs": vec![json!({"name": "a"}); 30]});
            Reply::json(200, &first).with_header("link", next.clone())
        }
        None => answer(),
        Some(_) => {
            asked.fetch_add(1, Ordering::Relaxed);
            Reply::json(200, &json!({"total_count": 100, "jobs": []}))
        }
    });
    setup.client.jobs(&HOME.into(), run).await.unwrap();
    // Page 2 links no further, so pages 3 and 4 were asked for only because of the count.
    assert_eq!(later_pages.load(Ordering::Relaxed), 3);
}

#[tokio::test]
async fn cursors_are_followed_as_far_as_wanted() {
    let setup = Setup::new();
    setup.add_comments(250);
    let app = setup.app.client();
    assert_eq!(app.list::<Value>("/app/hook/deliveries", None).await.unwrap().len(), 251);
    let is_comment = |delivery: &Value| delivery["event"] == "issue_comment";
    assert_eq!(app.list_while("/app/hook/deliveries", None, is_comment).await.unwrap().len(), 250);
}

#[tokio::test]
async fn a_list_is_never_cut_short_in_silence() {
    let (setup, elsewhere) = (Setup::new(), Scenario::new().unwrap());
    setup.add_comments(101);
    setup
        .scenario
        .github
        .intercept(|request, answer| if request.query.contains_key("page") { Reply::not_found() } else { answer() });
    assert_eq!(setup.comments().await.unwrap_err().status(), Some(404));

    let link_to =
        |host: &str| Reply::json(200, &json!([1])).with_header("Link", format!("<{host}/x?page=2>; rel=\"next\""));
    setup.fail_first(usize::MAX, link_to(elsewhere.github.url()));
    assert!(setup.comments().await.unwrap_err().to_string().contains("another host"));
    assert!(elsewhere.github.requests().is_empty());

    setup.fail_first(usize::MAX, link_to(setup.scenario.github.url()));
    assert!(matches!(setup.comments().await, Err(Error::TooManyPages { limit: 100, .. })));
}

#[tokio::test]
async fn a_download_takes_no_token_to_storage_and_obeys_its_cap() {
    let setup = Setup::new();
    let mut id = 0;
    setup.pull.sweep_with(|run| (id, run.artifacts[0].archive) = (run.artifacts[0].id, vec![7; 5000]));
    let path = format!("{REPOSITORY}/actions/artifacts/{id}/zip");
    assert_eq!(setup.client.download(&path, 5000).await.unwrap().len(), 5000);
    assert_eq!(setup.requests()[1].caller, Some(Caller::Anonymous));
    assert!(matches!(setup.client.download(&path, 4999).await, Err(Error::TooLarge { limit: 4999, .. })));
}

#[tokio::test]
async fn a_renamed_repository_is_followed_with_the_token() {
    let setup = Setup::new();
    setup.fail_first(1, Reply::bytes(301, "").with_header("Location", REPOSITORY));
    let client = Client::with_token(setup.scenario.github.url(), Some(USER_TOKEN)).unwrap();
    assert_eq!(client.get::<Value>("/repos/old/name").await.unwrap()["full_name"], HOME);
    assert_eq!(setup.requests()[1].caller, Some(Caller::User));
}

#[tokio::test]
async fn graphql_tolerates_a_deleted_node_only_in_a_query() {
    let setup = Setup::new();
    let known = setup.pull.comment(setup.pull.say(AUTHOR, "hello")).node_id();
    let query = "query($ids: [ID!]!) { nodes(ids: $ids) { id } }";
    let data: Value = setup.client.graphql(query, json!({"ids": [known, "C_1"]})).await.unwrap();
    assert_eq!((&data["nodes"][0]["body"], &data["nodes"][1]), (&json!("hello"), &Value::Null));

    let error = setup.client.mutate("mutation { minimizeComment }", json!({"id": "C_1"})).await.unwrap_err();
    assert_eq!(error.status(), Some(404));

    setup.fail_first(1, Reply::json(200, &json!({"errors": [{"type": "RATE_LIMITED", "message": "slow down"}]})));
    assert!(matches!(setup.client.graphql::<Value>(query, json!({})).await, Err(Error::RateLimited { .. })));
}

#[tokio::test]
async fn a_refusal_names_the_permission_that_the_installation_lacks() {
    let setup = Setup::new();
    setup.scenario.github.world().registration.grant["permissions"]["pull_requests"] = "read".into();
    let pull = signoff_gate::github::PullRef { repository: HOME.to_owned(), number: 1 };
    assert!(setup.client.conversation_comments(&pull).await.is_ok());
    let refusal = setup.client.post_comment(&pull, "Hello").await.map(drop).unwrap_err();
    assert!(refusal.to_string().contains("it needs the permission pull_requests=write"), "{refusal}");
}
