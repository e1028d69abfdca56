//! Check 18: every row has exactly one recipe variant for each point, and the two agree.

use itertools::Itertools;

use super::{Case, Finding, Level, Outcome, code, code_list};
use crate::launch::Launch;
use crate::launch::srt::Mismatch;
use crate::syntax::text::counted;

pub fn check(case: &Case) -> Outcome {
    let analysis = &case.analysis;
    let launches = analysis.launches.iter().filter(|launch| launch.target.key.is_some());
    let of_recipes = launches
        .filter(|launch| {
            !launch.orchestration.is_empty() || !launch.mismatches.is_empty() || launch.unresolved.is_some()
        })
        .collect_vec();
    let outcome = match of_recipes.iter().map(|launch| launch.target.concurrencies.len()).sum() {
        0 => Outcome::na("no affected config runs a recipe"),
        points => Outcome::pass(format!(
            "{}, each served by one recipe variant that agrees with its row",
            counted(points, "point")
        )),
    };
    let problems = analysis.problems.iter().chain(
        of_recipes.iter().flat_map(|launch| &launch.problems).filter(|problem| problem.at.path.ends_with(".yaml")),
    );
    let unreadable = problems.map(|problem| Finding::unreadable(Level::Fail, problem));
    outcome.with(unreadable.chain(of_recipes.iter().flat_map(|launch| judge(launch))))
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
