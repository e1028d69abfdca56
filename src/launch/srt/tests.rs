use proptest::prelude::*;
use serde_json::{Value as Json, json};

use super::variants::select;
use crate::launch::testing::{AGENTIC, FIXED, Submission};
use crate::launch::{Engine, Launch, Role};
use crate::syntax::yaml::testing::{map, seeded};
use crate::syntax::yaml::{Node, parse};

const BUNDLE: &str = "\
base:
  engine: sglang
  roles:
    agg:
      args: {tp-size: 1, page-size: 16, log-level: info}
override_wide:
  roles: {agg: {args: {tp-size: 2, log-level: null}}}
zip_override_narrow:
  roles: {agg: {args: {page-size: [32, 64], stream-interval: [5], chunked-prefill-size: 9}}}
  benchmark: {env: {CONC: [4, 8]}}
";

fn node(json: &Json) -> Node {
    parse("r.yaml", &json.to_string()).unwrap()
}

fn flags(launch: &Launch) -> Vec<String> {
    launch.servers[0].args.iter().skip(1).map(ToString::to_string).collect()
}

#[test]
fn each_single_node_point_takes_the_variant_that_fits() {
    let rows = "{tp: 1, conc-list: [8], srt-recipe: r.yaml}, {tp: 2, conc-list: [4, 8], srt-recipe: r.yaml}";
    let launches = Submission::e2e("sglang", FIXED, "", "").recipe(BUNDLE).rows(rows).analysis().launches;
    assert_eq!(
        flags(&launches[0]),
        ["tensor-parallel-size=1", "page-size=64", "log-level=info", "stream-interval=5", "chunked-prefill-size=9"]
    );
    assert_eq!(flags(&launches[1]), ["tensor-parallel-size=2", "page-size=16"]);
    assert_eq!((launches.len(), &launches[1].target.concurrencies), (2, &vec![4, 8]));
    assert_eq!(launches[0].servers[0].args.known("model"), Some("lab/Model-One"));
    assert!(launches.iter().all(|launch| launch.mismatches.is_empty()));
}

#[test]
fn selectors_pick_blocks_and_steps() {
    let picked = |selector| match select(&parse("r.yaml", BUNDLE).unwrap(), None, selector) {
        Ok(variants) => variants.into_iter().map(|variant| variant.name).collect::<Vec<_>>().join(" "),
        Err((line, why)) => format!("{line}: {why}"),
    };
    assert_eq!(picked(None), "override_wide zip_override_narrow[0] zip_override_narrow[1]");
    assert_eq!(picked(Some("base")), "base");
    assert_eq!(picked(Some("zip_override_narrow[1]")), "zip_override_narrow[1]");
    assert_eq!(picked(Some("zip_override_narrow[2]")), "8: zip_override_narrow has 2 steps, counted from 0");
    assert_eq!(picked(Some("override_wid")), "6: the recipe has no such block; the nearest is override_wide");
}

#[test]
fn the_lists_of_a_zip_have_one_length() {
    let uneven = node(&json!({"base": {}, "zip_override_a": {"x": [1, 2], "y": {"z": [1, 2, 3]}}}));
    assert_eq!(select(&uneven, None, None).unwrap_err().1, "x has 2 items, but zip_override_a has 3 steps");
}

#[test]
fn the_shared_block_lies_under_the_recipe_and_keeps_its_lines() {
    let path = "inferencex-e2e/configs/srt-recipes/agentic.yaml";
    let block = "# shared\nroles: {agg: {env: {A: shared, B: shared}}}\n";
    let launch = Submission::e2e("vllm", AGENTIC, "", "B: own").on_main(path, block).analysis().launches.remove(0);
    let env = &launch.servers[0].env;
    assert_eq!((env.known("A"), env.known("B")), (Some("shared"), Some("own")));
    assert_eq!(env.get("A").unwrap().at.to_string(), format!("{path}:2"));
    assert_eq!(Some(&*env.get("B").unwrap().at.path), launch.source.as_deref());
}

#[test]
fn the_agentic_block_may_be_split_by_the_number_of_nodes() {
    let split = ["single", "multi"].iter().fold(Submission::e2e("vllm", AGENTIC, "", ""), |all, nodes| {
        all.on_main(
            &format!("inferencex-e2e/configs/srt-recipes/agentic-{nodes}.yaml"),
            &format!("environment: {{A: {nodes}}}"),
        )
    });
    assert_eq!(split.analysis().launches[0].servers[0].env.known("A"), Some("single"));
}

#[test]
fn the_first_schema_gives_each_role_its_flags_and_variables() {
    let submission =
        Submission::flat("trtllm", FIXED, "speculative_config: {decoding_type: MTP, max_draft_len: 3}", "A: 1");
    let launch = submission.and_recipe("environment: {B: 2}").analysis().launches.remove(0);
    let roles: Vec<_> =
        launch.servers.iter().map(|server| (server.engine, server.role, server.env.iter().count())).collect();
    assert_eq!(roles, [(Engine::Trtllm, Role::Prefill, 1), (Engine::Trtllm, Role::Decode, 2)]);
    assert_eq!(launch.speculation().unwrap().tokens(), Some(3));
}

#[test]
fn a_recipe_of_another_repository_is_unresolved_unless_the_launcher_copies_it_from_this_one() {
    let renamed = Submission::flat("vllm", FIXED, "", "").exporting("CONFIG_FILE=recipes/other/r.yaml");
    let external = renamed.analysis().launches.remove(0);
    assert!(external.source.is_none() && external.unresolved.is_some() && external.problems.is_empty());

    let copy =
        "FROM=\"$GITHUB_WORKSPACE/benchmarks/multi_node/srt-slurm-recipes\"\ncp -rT \"$FROM/m1\" \\\n  recipes/other\n";
    let copied = renamed.clone().on_main("runners/launch_gb200-nv.sh", copy).analysis().launches.remove(0);
    assert_eq!(copied.source, Some(renamed.recipe_path()));
}

#[test]
fn a_broken_recipe_is_a_problem_at_its_line() {
    let launch = Submission::e2e("vllm", FIXED, "", "").and_recipe("a: b: c").analysis().launches.remove(0);
    assert_eq!(launch.problems[0].at.line, 5);
}

/// srt-slurm's merge, on plain data.
fn merged(base: &Json, top: &Json) -> Json {
    let (Json::Object(base), Json::Object(top)) = (base, top) else { return top.clone() };
    let kept = base.iter().filter(|(key, _)| !top.contains_key(*key)).map(|(key, value)| (key.clone(), value.clone()));
    let set = top.iter().filter(|(_, value)| !value.is_null());
    kept.chain(set.map(|(key, value)| (key.clone(), merged(base.get(key).unwrap_or(&Json::Null), value)))).collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn an_override_is_merged_over_the_base(base in map(), top in map()) {
        let variants = select(&node(&json!({"base": base, "override_a": top})), None, None).unwrap();
        prop_assert_eq!(variants[0].root.to_json(), merged(&base, &top));
    }

    #[test]
    fn a_zip_step_is_the_override_of_its_items(base in map(), items in prop::collection::vec(map(), 1..4), same in map()) {
        let zip = json!({"base": base, "zip_override_a": {"a": items, "b": {"c": [same]}, "d": 1}});
        let variants = select(&node(&zip), None, None).unwrap();
        prop_assert_eq!(variants.len(), items.len());
        for (variant, item) in variants.iter().zip(&items) {
            prop_assert_eq!(variant.root.to_json(), merged(&base, &json!({"a": item, "b": {"c": same}, "d": 1})));
        }
    }

    #[test]
    fn any_data_is_read_without_a_panic(backend in map(), role in map(), block in map()) {
        let recipe = json!({"base": {"backend": {"vllm_config": backend}, "roles": {"agg": {"args": role}}}, "zip_override_a": block});
        let analysis = Submission::e2e("vllm", FIXED, "", "").recipe(&recipe.to_string()).analysis();
        prop_assert!(!analysis.launches.is_empty());
    }
}
