//! Files that would exhaust the analysis are findings, never a pass or a crash.

use signoff_gate::analysis::Analysis;
use signoff_gate::facts::{BlobId, Blobs};
use signoff_gate::gather::local::Checkout;
use signoff_gate::gather::sandbox::{BlobFetch, Limits, Sandbox};

use crate::lint_command::{Repository, SCRIPT, engine_patch};
use crate::support::BINARY;

#[track_caller]
fn assert_rejected(path: &str, text: &str, cause: &str) {
    let repository = Repository::new();
    repository.write(path, text);
    let ran = repository.run(&["lint", "--json"]);
    let verdict = ran.json();
    let row = engine_patch(&verdict);
    assert_eq!((ran.code, row["status"].as_str(), row["evidence"][0]["path"].as_str()), (1, Some("fail"), Some(path)));
    assert!(row["summary"].as_str().unwrap().contains(cause), "{row}");
}

#[test]
fn a_deep_script_fails() {
    assert_rejected(SCRIPT, &format!("{}:\n{}", "if true; then\n".repeat(20_000), "fi\n".repeat(20_000)), "limit");
}

#[test]
fn a_script_that_doubles_its_text_fails() {
    assert_rejected(SCRIPT, &format!("x=ab\n{}", "x=$x$x\n".repeat(60)), "limit");
}

#[test]
fn a_script_that_is_exponential_to_parse_fails() {
    assert_rejected(SCRIPT, &format!("{}true{}\n", "( ".repeat(40), " )".repeat(40)), "limit");
}

#[test]
fn an_alias_bomb_fails() {
    let levels = (1..30).map(|level| format!("k{level}: &k{level} [*k{0}, *k{0}, *k{0}]\n", level - 1));
    assert_rejected("configs/amd-master.yaml", &format!("k0: &k0 x\n{}", levels.collect::<String>()), "YAML");
}

#[test]
fn a_huge_file_fails() {
    assert_rejected(SCRIPT, &"# padding\n".repeat(500_000), "larger than the limit of 4 MiB");
}

/// Analyses a change that adds `text` as a Python file.
async fn analyse(text: &str, limits: Limits, source: Option<&dyn BlobFetch>) -> anyhow::Result<Analysis> {
    let repository = Repository::new();
    repository.write("runners/heavy.py", text);
    let mut checkout = Checkout::open(repository.path())?;
    let mut snapshot = checkout.proposal("main")?;
    let policy = checkout.policy(&snapshot.main, None)?;
    Sandbox::new(BINARY.into())
        .with_limits(limits)
        .analyse(&mut snapshot, &policy, "", source.unwrap_or(&checkout))
        .await
}

#[tokio::test]
async fn running_out_of_time_names_the_file() {
    let slow = "for path in paths: open(path, 'w')\n".repeat(100_000);
    let analysis = analyse(&slow, Limits { cpu_seconds: 1, memory_mib: 1024 }, None).await.unwrap();
    assert_eq!(analysis.problems[0].to_string(), "runners/heavy.py:1: analysis exceeded its limit of 1 s");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn running_out_of_memory_names_the_file() {
    let wide = format!("x = [{}]\n", "a,".repeat(2_000_000));
    let analysis = analyse(&wide, Limits { cpu_seconds: 60, memory_mib: 400 }, None).await.unwrap();
    assert_eq!(
        analysis.problems[0].to_string(),
        "runners/heavy.py:1: analysis exceeded its limit of 400 MiB of memory"
    );
}

#[tokio::test]
async fn an_outage_is_an_error_and_no_finding() {
    struct Down;
    impl BlobFetch for Down {
        fn fetch(&self, _: Vec<BlobId>) -> futures::future::BoxFuture<'_, anyhow::Result<Blobs>> {
            Box::pin(async { anyhow::bail!("GitHub is down") })
        }
    }
    let failure = analyse("pass\n", Limits { cpu_seconds: 10, memory_mib: 1024 }, Some(&Down)).await.unwrap_err();
    assert_eq!(failure.to_string(), "GitHub is down");
}
