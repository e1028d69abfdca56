//! Check 18: every row has exactly one recipe variant for each point, and the two agree.

use itertools::Itertools;

use super::{CheckContext, Finding, Level, Outcome, code, code_list};
use crate::launch::srt::Mismatch;
use crate::launch::{Launch, Setting};
use crate::syntax::text::counted;

pub fn check(context: &CheckContext) -> Outcome {
    let analysis = &context.analysis;
    let is_recipe = |path: &str| path.ends_with(".yaml") || path.ends_with(".yml");
    let of_recipes =
        analysis.launches.iter().filter(|launch| launch.source.as_deref().is_none_or(is_recipe)).collect_vec();
    let outcome = match of_recipes.iter().map(|launch| launch.target.concurrencies.len()).sum() {
        0 => Outcome::na("no affected config runs a recipe"),
        points => Outcome::pass(format!(
            "{}, each served by one recipe variant that agrees with its row",
            counted(points, "point")
        )),
    };
    let problems = analysis
        .problems
        .iter()
        .chain(of_recipes.iter().flat_map(|launch| &launch.problems).filter(|problem| is_recipe(&problem.at.path)));
    let unreadable = problems.map(|problem| Finding::unreadable(Level::Fail, problem));
    let images = of_recipes.iter().flat_map(|launch| other_images(context, launch));
    outcome.with(unreadable.chain(of_recipes.iter().flat_map(|launch| judge(launch))).chain(images))
}

/// Checks 2 and 6 go by the master config's image. A name without a tag is a cluster's alias for that image.
fn other_images(context: &CheckContext, launch: &Launch) -> Vec<Finding> {
    let mut entries = context.analysis.entries.iter().map(|affected| &affected.entry);
    let Some(entry) = entries.find(|entry| Some(&entry.key) == launch.target.key.as_ref()) else { return Vec::new() };
    let is_other = |setting: &&Setting| {
        let image = setting.value.text();
        matches!(setting.name.split('.').collect_vec()[..], ["model", "container"] | ["roles", _, "container"])
            && image.contains(':')
            && image.replace('#', "/") != entry.image.replace('#', "/")
    };
    let finding = |setting: &Setting| {
        let (name, image) = (code(launch.name()), code(&entry.image));
        Finding::warn(format!("{name} has the image {image} in the master config, but {} in its recipe", code(setting)))
            .at(&setting.at)
            .fix("Remove it from the recipe, or confirm that this image may be benchmarked too.")
    };
    launch.orchestration.iter().filter(is_other).map(finding).collect()
}

fn judge(launch: &Launch) -> Vec<Finding> {
    let name = code(launch.name());
    match &launch.unresolved {
        Some(problem) if launch.mismatches.is_empty() && launch.problems.is_empty() => {
            let message = format!("{name} cannot be compared with what it runs: {}", code(&problem.message));
            vec![Finding::warn(message).at(&problem.at).fix("Name a recipe that has a role, with `srt-recipe`.")]
        }
        _ => launch.mismatches.iter().map(|mismatch| describe(&name, mismatch)).collect(),
    }
}

fn describe(name: &str, mismatch: &Mismatch) -> Finding {
    match mismatch {
        Mismatch::NoFile(named) => {
            Finding::fail(format!("{name} names the recipe {}, which does not exist", code(named.text())))
                .at(&named.at)
                .fix("Add the file, or correct `srt-recipe` and `srt-recipe-dir`.")
        }
        Mismatch::NoVariant { named, why } => {
            Finding::fail(format!("{name} names {}, which selects nothing: {}", code(named.text()), code(&why.message)))
                .at(&named.at)
                .at(&why.at)
                .fix("Correct the selector or the recipe's block.")
        }
        Mismatch::Served { named, concurrency, by } => {
            let point =
                concurrency.map_or_else(|| "a multi-node row".to_owned(), |number| format!("concurrency {number}"));
            let (found, fix) = match by.len() {
                0 => (
                    "no variant".to_owned(),
                    "Add a variant with this `CONC` and `KV_OFFLOADING`, or remove the point.",
                ),
                count => (
                    format!("{count} variants ({})", code_list(by)),
                    "Select one in the row, or label each with its own `CONC`.",
                ),
            };
            Finding::fail(format!("{name} has {found} in {} for {point}, and needs exactly one", code(named.text())))
                .at(&named.at)
                .fix(fix)
        }
        Mismatch::Differs { master, recipe } => Finding::fail(format!(
            "{name} has {} in the master config, but {} in its recipe",
            code(master),
            code(recipe)
        ))
        .at(&master.at)
        .at(&recipe.at)
        .fix("Make them agree: results are labelled, and divided among GPUs, by the master config."),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::Status;
    use crate::launch::testing::{FIXED, Submission};

    const LABELLED: &str = "base: {roles: {agg: {}}}\noverride_a: {benchmark: {env: {CONC: 4}}}\noverride_b: {benchmark: {env: {CONC: 4}}}\n";
    const DISAGGREGATED: &str =
        "roles:\n  prefill: {workers: 2, args: {tensor_parallel_size: 4}}\n  decode: {workers: 1}\n";

    const DEP4: &str = "data-parallel-size: 4, enable-expert-parallel: true";
    const ONE_RANK: &str = "tp: 1, ep: 4, dp-attn: true";

    fn judge(submission: Submission) -> Outcome {
        check(&submission.read(CheckContext::of_files))
    }

    fn single(framework: &'static str, args: &str, row: &str) -> Submission {
        Submission::e2e(framework, FIXED, args, "").rows(&format!("{{conc-list: [4], srt-recipe: r.yaml, {row}}}"))
    }

    fn multi(workers: &str) -> Submission {
        Submission { multinode: true, ..single("dynamo-trt", "", workers).recipe(DISAGGREGATED) }
    }

    #[test]
    fn each_engine_states_its_sizes_its_own_way() {
        let row = "tp: 8, ep: 8, dp-attn: true";
        for submission in [
            single("vllm", "tensor-parallel-size: 2, data-parallel-size: 4, enable-expert-parallel: true", row),
            single("sglang", "tp-size: 8, ep-size: 8, enable-dp-attention: true", row),
            single("sglang", "tp-size: 8, dp-size: 8, enable-dp-attention: true, moe-a2a-backend: deepep", row),
            single("sglang", "tp-size: 8, attn-cp-size: 8", "tp: 1, pcp-size: 8"),
            Submission {
                multinode: true,
                ..single("vllm", DEP4, &format!("worker: {{{ONE_RANK}, gpus-per-worker: 4}}"))
            },
            single("trt", "tensor_parallel_size: 8, moe_expert_parallel_size: 8, enable_attention_dp: true", row),
            multi("prefill: {num-worker: 2, tp: 4}, decode: {num-worker: 1, tp: 1}"),
            single("vllm", "", "srt-recipe: 'r.yaml:override_b'").recipe(LABELLED),
        ] {
            let outcome = judge(submission);
            assert_eq!(outcome.status, Status::Pass, "{outcome:?}");
        }
    }

    #[test]
    fn an_image_of_the_recipes_own_warns() {
        let status =
            |role| judge(single("vllm", "", "").recipe(&format!("roles: {{agg: {{container: '{role}'}}}}"))).status;
        assert_eq!(
            ["vendor/engine:v1", "alias", "vendor/fork:v1"].map(status),
            [Status::Pass, Status::Pass, Status::Warn]
        );
    }

    #[test]
    fn each_disagreement_is_named() {
        for (submission, cause) in [
            (single("sglang", "tp-size: 8", "tp: 4"), "`tp=4` in the master config, but `tensor-parallel-size=8`"),
            (single("sglang", "tp-size: 4, dp-size: 2", "tp: 4"), "but `tensor-parallel-size × data-parallel-size=8`"),
            (
                Submission { multinode: true, ..single("vllm", DEP4, &format!("worker: {{{ONE_RANK}}}")) },
                "`worker.tp=1`",
            ),
            (single("vllm", "", "ep: 8"), "`ep=8` in the master config, but `enable-expert-parallel=false`"),
            (single("vllm", "data-parallel-size: 2", "tp: 2"), "`dp-attn=false` in the master config"),
            (
                single("vllm", "", "").and_recipe("engine: sglang"),
                "`framework=vllm` in the master config, but `engine=sglang`",
            ),
            (multi("prefill: {num-worker: 1, tp: 4}, decode: {num-worker: 1}"), "but `roles.prefill.workers=2`"),
            (multi("prefill: {num-worker: 2, tp: 4}"), "`decode.num-worker=0`"),
            (multi("").recipe(LABELLED), "2 variants (`override_a`, `override_b`) in `r.yaml` for a multi-node row"),
            (
                single("vllm", "", "").recipe(LABELLED),
                "2 variants (`override_a`, `override_b`) in `r.yaml` for concurrency 4",
            ),
            (single("vllm", "", "conc-list: [8]").recipe(LABELLED), "no variant in `r.yaml` for concurrency 8"),
            (single("vllm", "", "srt-recipe: 'r.yaml:override_c'").recipe(LABELLED), "which selects nothing"),
            (single("vllm", "", "srt-recipe: other.yaml"), "`other.yaml`, which does not exist"),
            (single("vllm", "", "eval-srt-recipe: twin.yaml"), "`twin.yaml`, which does not exist"),
            (single("vllm", "", "").and_recipe("a: b: c"), "not valid YAML"),
        ] {
            let outcome = judge(submission);
            assert!(outcome.status == Status::Fail && outcome.summary.contains(cause), "{cause}: {outcome:?}");
        }
    }
}
