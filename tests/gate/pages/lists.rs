//! The filters and totals of the list of pull requests, on both databases.

use serde_json::{Value, json};
use signoff_gate::checks::Verdict;
use signoff_gate::store::Store;
use sqlx::AssertSqlSafe;

use super::{TOKEN, api, get};
use crate::support::{Gate, postgres};

/// Number 1 is green. 2 is rejected, and 3 was on 5 January 1970, a week later. 4 has a new head, and only a webhook has told us of
/// 5's. The green of 6 was withdrawn. 7 was merged green, 8 at a commit that was never judged, and 9 was closed.
const STORY: &str = "
INSERT INTO repositories (name, installation) VALUES ('lab/a', 1);
WITH data (number, title, author, head, state, merged) AS (VALUES
    (1, 'Add Heron, 100% faster', 'Ana', 'a', 'open', NULL), (2, 'Tune heron_fp8', 'bo', 'b', 'open', NULL),
    (3, 'Tune Ibis 2', 'bo', 'c', 'open', NULL), (4, '', 'cy', 'new', 'open', NULL), (5, '', 'cy', 'e', 'open', NULL),
    (6, '', 'cy', 'f', 'open', NULL), (7, '', 'cy', 'g', 'merged', 99), (8, '', 'cy', 'new', 'merged', 99),
    (9, '', 'cy', 'i', 'closed', NULL))
INSERT INTO pulls (repository, number, title, author, head_sha, base_ref, state, merged_at, verdict_id)
SELECT 'lab/a', number, title, author, head, 'main', state, merged, number FROM data;
WITH data (id, number, head, decision) AS (VALUES
    (-3, 3, 'c', 'rejected'), (1, 1, 'a', 'pass'), (2, 2, 'b', 'rejected'), (3, 3, 'c', 'pending'), (4, 4, 'd', 'pass'),
    (5, 5, 'e', 'pass'), (6, 6, 'f', 'pass'), (7, 7, 'g', 'pass'), (8, 8, 'h', 'pass'), (9, 9, 'i', 'rejected'))
INSERT INTO verdicts (id, repository, number, head_sha, decision, summary, triggered_by, mode, version, created_at, verdict)
SELECT id, 'lab/a', number, head, decision, '', 'push', 'enforce', '0', 0, 'JSON' FROM data;
WITH data (id, name, status, day) AS (VALUES
    (-3, 'image', 'fail', 4), (1, 'results', 'warn', 0), (1, 'image', 'pass', 0), (2, 'image', 'fail', 0))
INSERT INTO verdict_checks (verdict_id, check_id, check_number, name, status, summary, created_at)
SELECT id, name, 0, name, status, '', day * 86400000 FROM data;
INSERT INTO heads VALUES ('lab/a', 5, 50, 'new', 'e');
INSERT INTO statuses VALUES ('lab/a', 'a', '', 0, 'success'), ('lab/a', 'f', '', 0, 'pending')";

#[tokio::test]
async fn on_sqlite() {
    let gate = Gate::new();
    filters_narrow_the_list(&gate, &gate.deployment.sqlite_url()).await;
}

#[tokio::test]
async fn on_postgres() {
    let Some(postgres) = postgres() else { return };
    filters_narrow_the_list(&Gate::new(), &postgres.url()).await;
}

async fn filters_narrow_the_list(gate: &Gate, database: &str) {
    let store = Store::open(database).await.unwrap();
    let server = gate.serve_with(&[("SIGNOFF_GATE_TOKEN", TOKEN), ("DATABASE_URL", database)]);
    // The first pass would retire the made-up repository.
    gate.wait_until("the first pass", || {
        gate.github.requests().iter().any(|it| it.target.contains("/hook/deliveries"))
    });
    let story = STORY.replace("JSON", &json!(Verdict::error("lab/a", Some(1), "", "")).to_string());
    sqlx::raw_sql(AssertSqlSafe(story)).execute(store.pool()).await.unwrap();

    let expect = |query: &str, numbers: &[u64]| {
        let page = api(gate, &server, &format!("/pulls?{query}"));
        let listed: Value =
            page["pull_requests"].as_array().unwrap().iter().map(|it| it["pull_request"].clone()).collect();
        assert_eq!((listed, &page["total"]), (json!(numbers), &json!(numbers.len())), "{query}");
    };
    for (query, numbers) in [
        ("state=&verdict=&check=&q=", &[6, 5, 4, 3, 2, 1][..]),
        ("verdict=pass", &[1]),
        ("verdict=pending", &[6, 5, 4, 3]),
        ("verdict=pass&state=all", &[7, 1]),
        ("state=merged", &[8, 7]),
        ("state=closed&verdict=rejected", &[9]),
        ("check=image", &[2]),
        ("check=24", &[1]),
        ("q=HERON", &[2, 1]),
        ("q=heron+%40bo", &[2]),
        ("q=ana", &[1]),
        ("q=%232", &[2]),
        ("q=2", &[3, 2]),
        ("q=%25", &[1]),
        ("q=_", &[2]),
        ("q=!+%5C+%00+'+OR+1=1+--", &[]),
    ] {
        expect(query, numbers);
    }
    let page = api(gate, &server, "/pulls?verdict=pass");
    assert_eq!(page["by_verdict"], json!({"pass": 1, "pending": 4, "rejected": 1}));
    assert_eq!(page["by_state"], json!({"merged": 1, "open": 1}));

    let html = |path: &str| get(gate, &server, path, Some(TOKEN)).1;
    let rejections = html("/rejections?until=1970-01-05");
    let links: Vec<_> = rejections.split("href=\"/pulls?").skip(1).collect();
    assert_eq!(links.len(), 6);
    for link in links {
        let (query, rest) = link.split_once("\">").unwrap();
        let total = api(gate, &server, &format!("/pulls?{}", query.replace("&amp;", "&")))["total"].to_string();
        assert_eq!(total, rest.split('<').next().unwrap(), "{query}");
    }
    expect("rejected_from=1970-01-05&rejected_to=1970-01-05", &[3]);

    for (number, words) in
        [(4, "head has moved"), (5, "head has moved"), (6, "not green"), (8, "commit was never judged")]
    {
        for page in [html(&format!("/pulls/lab/a/{number}")), html(&format!("/pulls?state=all&q=%23{number}"))] {
            assert!(page.contains(words) && !page.contains("badge pass"), "{page}");
        }
    }
    assert!(html("/pulls/lab/a/7").contains("badge pass"));

    for query in ["verdict=green", "state=x", "check=99", "rejected_to=soon", "after=x", "state=open&state=all"] {
        let (status, body) = get(gate, &server, &format!("/api/pulls?{query}"), Some(TOKEN));
        let name = query.split('=').next().unwrap();
        assert!(status == 400 && body.contains(&format!("filter \\\"{name}\\\"")), "{query}: {body}");
    }
}
