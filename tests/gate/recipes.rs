//! Check 3 and `signoff-gate recipe`, against the fake GitHub.

use serde_json::Value;
use signoff_gate::demo::fake_github::Reply;
use signoff_gate::demo::scenario::{OWNER, Pull, RECIPES, RIGHT_RECIPE, Repo, Scenario, WRONG_RECIPE, edits};

use crate::support::Gate;

const KESTREL: &str = "models/example-lab/Kestrel-120B.yaml";
const SCRIPT: &str = "benchmarks/single_node/fixed_seq_len/kestrel_fp8_mi355x.sh";

/// The status and summary of `recipe --json`.
fn compare(gate: &Gate, pull: &Pull, link: &str) -> String {
    let outcome = gate.run(&["recipe", &pull.name(), link, "--json"]).json();
    format!("{}: {}", outcome["status"].as_str().unwrap(), outcome["summary"].as_str().unwrap())
}

fn row(report: &Value) -> &Value {
    report["checks"].as_array().unwrap().iter().find(|row| row["id"] == "recipe").unwrap()
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in: {text}");
}

#[test]
fn every_form_of_link_leads_to_the_recipe_on_main() {
    let gate = Gate::new();
    let (pull, earlier) = (gate.home.open_submission(), gate.recipes.tip());
    let guide = "```bash\nVLLM_ROCM_USE_AITER=1 vllm serve example-lab/Kestrel-120B-FP8 --kv-cache-dtype fp8\n```\n";
    let tip = gate.recipes.land("Add a guide", edits([("Example/Kestrel.md", guide)]));
    for link in [
        "vllm-project/recipes#2",
        "https://recipes.vllm.ai/EXAMPLE-lab/kestrel-120b?hardware=mi355x",
        "https://recipes.vllm.ai/example-lab/Kestrel-120B-FP8",
        "https://docs.vllm.ai/projects/recipes/en/latest/Example/Kestrel.html",
        &format!("https://github.com/{RECIPES}/blob/main/{KESTREL}#L3"),
        &format!("https://raw.githubusercontent.com/{RECIPES}/{earlier}/{KESTREL}"),
    ] {
        let outcome = compare(&gate, &pull, link);
        assert!(outcome.starts_with("pass") && outcome.contains(&tip[..7]), "{link}: {outcome}");
    }
}

#[test]
fn each_bad_link_has_its_own_message() {
    let gate = Gate::new();
    let pull = gate.home.open_submission();
    gate.recipes.open("Reword the front page", edits([("README.md", "Recipes\n")])).merge();
    let abandoned = gate.recipes.open("Try a flag", edits([(KESTREL, "model: { model_id: x/y }\n")]));
    abandoned.close();
    let cases = [
        (WRONG_RECIPE, "is the recipe of another model"),
        ("vllm-project/recipes#3", "is merged, but changes no recipe"),
        ("vllm-project/recipes#4", "was closed without being merged"),
        ("vllm-project/recipes#99", "is a dead link"),
        ("https://recipes.vllm.ai/example-lab/Osprey", "is a dead link"),
        ("https://github.com/vendor/recipes/pull/2", "is in a fork"),
        (&format!("https://github.com/{RECIPES}/blob/{}/{KESTREL}", abandoned.head()), "is not merged into main"),
        (&format!("https://github.com/{RECIPES}/blob/main/taxonomy.yaml"), "does not lead to a model's recipe"),
        ("vllm-project/vllm#2", "it would be in vllm-project/recipes, unlike `vllm-project/vllm#2`"),
    ];
    for (link, message) in cases {
        let outcome = compare(&gate, &pull, link);
        assert!(outcome.starts_with("fail") && outcome.contains(message), "{link}: {outcome}");
    }
    let ran = gate.run(&["recipe", &pull.name(), "https://example.invalid/recipe"]);
    assert_eq!(ran.code, 2);
    assert_has(&ran.stderr, "is not a link to a recipe");
}

#[test]
fn an_open_pull_request_fails_and_says_whether_its_merge_will_do() {
    let gate = Gate::on(Scenario::with_recipe_unmerged().unwrap());
    let pull = gate.home.open_submission();
    let printed = || gate.run(&["recipe", &pull.name(), RIGHT_RECIPE]);
    assert_eq!(printed().code, 1);
    assert_has(&printed().stdout, "is not merged yet");
    assert_has(&printed().stdout, "its merge will be enough");
    pull.push_replacing(SCRIPT, "--max-num-seqs 512", "--moe-backend triton");
    assert_has(&printed().stdout, "does not document `--moe-backend triton`");
}

#[test]
fn a_link_elsewhere_in_the_thread_is_only_a_hint() {
    let gate = Gate::new();
    let pull = gate.home.open_submission();
    pull.say(OWNER, RIGHT_RECIPE);
    pull.sign_linking("It is upstream already.");
    let report = gate.check(&pull);
    assert_eq!(row(&report)["status"], "fail");
    let advice = row(&report)["findings"][0]["fix"].as_str().unwrap();
    assert_has(advice, "The thread also links `vllm-project/recipes#2`");
    assert_has(advice, &format!("The recipe for this model is `{KESTREL}`"));
}

#[test]
fn an_outage_is_an_error_only_where_a_recipe_is_needed() {
    let gate = Gate::new();
    let (pull, docs) = (gate.home.open_submission(), gate.home.open("Reword", edits([("README.md", "Hello\n")])));
    pull.sign();
    docs.sign();
    gate.github
        .intercept(|request, answer| if request.path.contains(RECIPES) { Reply::bad_gateway() } else { answer() });
    assert_eq!(gate.check(&pull)["verdict"], "error");
    assert_eq!(row(&gate.check(&docs))["status"], "na");
}

#[test]
fn a_refused_token_falls_back_to_anonymous_reads() {
    let gate = Gate::new();
    let pull = gate.home.open_submission();
    pull.sign();
    gate.github.intercept(|request, answer| {
        match request.path.contains(RECIPES) && request.header("authorization").is_some() {
            true => Reply::error(403, "The organization has an IP allow list enabled"),
            false => answer(),
        }
    });
    assert_eq!(row(&gate.check(&pull))["status"], "pass");
}

#[test]
fn the_usual_case_takes_five_calls() {
    let gate = Gate::new();
    let pull = gate.home.open_submission();
    pull.sign();
    gate.github.take_requests();
    assert_eq!(row(&gate.check(&pull))["status"], "pass");
    assert_eq!(gate.github.requests().iter().filter(|request| request.target.contains(RECIPES)).count(), 5);
}

#[test]
fn a_second_look_is_free_and_the_verdict_can_be_derived_offline() {
    let gate = Gate::new();
    let pull = gate.home.open_submission();
    pull.prepare();
    let signoff = pull.sign();
    let server = gate.serve();
    gate.expect_status(&pull, "success");
    gate.settle();
    gate.github.take_requests();
    pull.edit(signoff, OWNER, &pull.checklist(&format!("As before: {RIGHT_RECIPE}")));
    let upstream = || gate.github.requests().into_iter().filter(|request| request.target.contains(RECIPES));
    gate.wait_until("a second look upstream", || upstream().count() >= 3);
    gate.settle();
    assert!(upstream().all(|request| request.status == 304));

    drop(server);
    gate.github.intercept(|_, _| Reply::bad_gateway());
    let verified = gate.run(&["verify", "1"]);
    assert_eq!(verified.code, 0, "{verified:?}");
}

#[test]
fn the_cookbook_is_found_at_either_root_by_page_redirect_or_snippet() {
    let cells = r#"export const config = { cells: [{ match: { hw: "mi355x" },
        flags: ["--model-path example-lab/Kestrel-120B-FP8"] }] };"#;
    let page =
        "import { config } from '/src/snippets/configs/kestrel.jsx';\n\nAdd `--kv-cache-dtype fp8` to save memory.\n";
    let redirects = r#"{"redirects": [{"source": "/cookbook/llm/Kestrel", "destination": "/cookbook/autoregressive/Lab/Kestrel"}]}"#;
    for root in ["docs", "docs_new"] {
        let gate = Gate::new();
        let files = [
            (format!("{root}/cookbook/autoregressive/Lab/Kestrel.mdx"), page),
            (format!("{root}/docs.json"), redirects),
        ];
        let sglang = Repo::create(&gate.github, "sgl-project/sglang", None, edits(files));
        sglang.open("Add cells", edits([(format!("{root}/src/snippets/configs/kestrel.jsx"), cells)])).merge();
        let pull = gate.home.open_submission();
        pull.push_replacing(SCRIPT, "vllm serve", "python3 -m sglang.launch_server --model-path");
        let entry = "model-prefix: kestrel\n  runner: mi355x\n  precision: fp8\n  framework: ";
        pull.push_replacing("configs/amd-master.yaml", &format!("{entry}vllm"), &format!("{entry}sglang"));
        for link in [
            "sgl-project/sglang#1",
            "https://docs.sglang.io/cookbook/autoregressive/Lab/Kestrel#hw=mi355x",
            "https://cookbook.sglang.io/docs/llm/Kestrel",
        ] {
            assert_has(&compare(&gate, &pull, link), "pass: every major setting");
        }
        assert_has(&compare(&gate, &pull, RIGHT_RECIPE), "fail: no link leads to the upstream SGLang recipe");
    }
}
