//! `diff`, `audit`, and Check 3 from a clone of the recipes, on real git repositories.

use serde_json::Value;
use signoff_gate::demo::fixtures::{self, BENCHMARKS, KESTREL_RECIPE, SCRIPT, SUBMITTED_ENTRY, SUBMITTED_SCRIPT};

use crate::lint_command::Repository;

const POLICY: &str = ".github/signoff-gate.yml";

/// Main has Kestrel, whose server also gets `flags`.
fn with_kestrel(flags: &str) -> Repository {
    let repository = Repository::with_files(&BENCHMARKS);
    let master = BENCHMARKS.iter().find(|(path, _)| *path == fixtures::MASTER).unwrap().1;
    repository.write(fixtures::MASTER, &format!("{master}{SUBMITTED_ENTRY}"));
    give(&repository, flags);
    repository.commit("Add Kestrel (#1)", "2026-07-01");
    repository
}

fn give(repository: &Repository, flags: &str) {
    repository.write(SCRIPT, &SUBMITTED_SCRIPT.replace("--max-num-seqs 512", flags));
}

fn row(verdict: &Value, id: &str) -> (String, String) {
    let row = verdict["checks"].as_array().unwrap().iter().find(|row| row["id"] == id).unwrap();
    (row["status"].as_str().unwrap().to_owned(), row["summary"].as_str().unwrap().to_owned())
}

#[test]
fn diff_prints_what_lint_has_under_changes() {
    let repository = with_kestrel("--max-num-seqs 512");
    assert_eq!(repository.run(&["diff"]).stdout, "No launch differs.\n");
    give(&repository, "--max-num-seqs 64 --load-format dummy");
    let printed = repository.run(&["diff"]);
    let expected = format!(
        "kestrel-fp8-mi355x-vllm\n  adds --load-format dummy — new to this repository  {SCRIPT}:13\n  \
         --max-num-seqs: 512 → 64  {SCRIPT}:13\n"
    );
    assert_eq!((printed.code, printed.stdout), (0, expected));
    let [diff, lint] = ["diff", "lint"].map(|command| repository.run(&[command, "--json"]).json());
    assert_eq!((&diff["changes"], diff["changes"][1]["after"].as_str()), (&lint["changes"], Some("64")));
    assert!(repository.run(&["diff", "--base", "nowhere"]).stderr.contains("`nowhere` names no commit"));
}

#[test]
fn lint_quotes_a_line_once() {
    let repository = with_kestrel("--max-num-seqs 512");
    give(&repository, "--load-format dummy --turbo");
    let printed = repository.run(&["lint"]).stdout;
    assert!(printed.contains("random weights") && printed.contains("`--turbo` is not"), "{printed}");
    assert_eq!(printed.matches("--load-format dummy --turbo").count(), 1, "{printed}");
}

#[test]
fn launch_takes_a_revision_and_a_concurrency() {
    let repository = with_kestrel("--max-num-seqs $((CONC * 2))");
    give(&repository, "--max-num-seqs 7");
    let launch = |options: &[&str]| repository.run(&[&["launch", "kestrel-fp8-mi355x-vllm"], options].concat());
    assert!(launch(&[]).stdout.contains("--max-num-seqs 7 "));
    let all = launch(&["--rev", "main"]).stdout;
    assert!(all.contains("--max-num-seqs (c4: 8; c8: 16;") && all.matches("--kv-cache-dtype").count() == 1, "{all}");
    assert!(launch(&["--rev", "main", "--conc", "8"]).stdout.contains("--max-num-seqs 16 "));
    assert!(launch(&["--conc", "5"]).stderr.contains("it has 4, 8, 16, 32, 64"));
}

#[test]
fn a_clone_of_the_recipes_runs_check_3_as_of_the_day() {
    let (repository, recipes) = (with_kestrel("--moe-backend triton"), Repository::with_files(&[KESTREL_RECIPE]));
    recipes.write(KESTREL_RECIPE.0, &KESTREL_RECIPE.1.replace("--max-num-seqs 512", "--moe-backend triton"));
    recipes.commit("Document the backend", "2026-07-10");
    let clone = recipes.path().to_str().unwrap();
    let run = |command: &[&str]| repository.run(&[command, &["--json", "--recipes", clone]].concat()).json();

    assert_eq!(row(&run(&["replay", "--branch", "main"])["commits"][0], "recipe").0, "fail");
    assert_eq!(run(&["replay", "--branch", "main~1"])["commits"], serde_json::json!([]));
    give(&repository, "--moe-backend triton --max-num-seqs 8");
    let (status, summary) = row(&run(&["lint"]), "recipe");
    assert!(status == "pass" && summary.contains("`--moe-backend triton`"), "{summary}");
    let (status, summary) = row(&run(&["lint", "--as-of", "2026-07-09"]), "recipe");
    assert!(status == "fail" && summary.ends_with("main has this too"), "{summary}");

    let wrong = repository.run(&["lint", "--recipes", "."]);
    assert!(wrong.code == 2 && wrong.stderr.contains("has no recipes"), "{wrong:?}");
}

#[test]
fn the_block_that_audit_prints_excuses_today_and_nothing_new() {
    let (repository, recipes) =
        (with_kestrel("--load-format dummy --moe-backend triton"), Repository::with_files(&[KESTREL_RECIPE]));
    let clone = recipes.path().to_str().unwrap();
    let run = |command: &[&str]| repository.run(&[command, &["--recipes", clone, "--as-of", "2026-08-01"]].concat());
    let found = run(&["audit", "--json"]);
    assert_eq!(
        (found.code, &*row(&found.json(), "architecture").0, &*row(&found.json(), "recipe").0),
        (1, "fail", "fail")
    );

    let block = run(&["audit", "--exceptions"]).stdout;
    repository.write(POLICY, &block);
    repository.commit("Accept what main has", "2026-07-02");
    assert_eq!((run(&["audit"]).code, run(&["audit", "--exceptions"]).stdout), (0, block));

    give(&repository, "--load-format dummy --moe-backend triton --linear-backend emulation");
    let (status, summary) = row(&run(&["lint", "--json"]).json(), "recipe");
    assert!(status == "fail" && summary.contains("--linear-backend") && !summary.contains("triton"), "{summary}");

    give(&repository, "--moe-backend triton");
    let (status, summary) = row(&run(&["audit", "--json"]).json(), "policy-file");
    assert!(status == "warn" && summary.ends_with("for `architecture` matches nothing"), "{summary}");
}
