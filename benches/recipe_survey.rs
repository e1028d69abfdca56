//! Reads every recipe in a clone of an upstream repository, and compares each single-node config of a benchmark
//! repository with the page for its model. `docs/recipes.md` has the figures.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use clap::Parser;
use itertools::Itertools;
use signoff_gate::analysis::Analysis;
use signoff_gate::checks::{self, CheckContext, Level};
use signoff_gate::facts::upstream::{Address, Link, State, Upstream};
use signoff_gate::facts::{Facts, Files, Snapshot};
use signoff_gate::gather::local::Checkout;
use signoff_gate::launch::config::Catalog;
use signoff_gate::launch::{Engine, launches_of};
use signoff_gate::recipe::{self, Library, RecipeRepo};

#[derive(Parser)]
struct Args {
    /// The upstream repository, such as vllm-project/recipes
    repository: String,
    /// A clone of it
    recipes: PathBuf,
    /// A clone of the benchmark repository
    benchmarks: PathBuf,
    /// The commit of the benchmark repository
    #[arg(long, default_value = "HEAD")]
    commit: String,
    /// `cargo bench` passes this flag to every bench target.
    #[arg(long = "bench", hide = true)]
    _bench: bool,
}

fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    let repository = RecipeRepo::named(&args.repository).context("checks/recipes.yml lists no such repository")?;
    let clone = Checkout::open(&args.recipes)?;
    let revision = clone.revision(&clone.commit("HEAD")?)?;
    let mut tree = Arc::unwrap_or_clone(revision.tree);
    tree.files.retain(|path, _| repository.is_recipe(path));
    let mut library =
        recipe::read(Files { tree: &tree, source: &clone }, &tree.files.keys().cloned().collect_vec(), true);
    for recipe in &mut library.recipes {
        (recipe.repository, recipe.commit) = (repository.name.clone(), revision.commit.to_string());
    }
    describe(&library);

    let benchmarks = Checkout::open(&args.benchmarks)?;
    let head = benchmarks.revision(&benchmarks.commit(&args.commit)?)?;
    let policy = Arc::new(benchmarks.policy(&head, None)?);
    let files = Files { tree: &head.tree, source: &benchmarks };
    let catalog = Catalog::load(files, &policy);
    let mut tally = BTreeMap::new();
    for entry in
        catalog.entries().filter(|it| !it.multinode && Engine::of_framework(&it.framework) == repository.engine)
    {
        let pages = repository.closest_pages(&tree, &entry.model);
        let pages = pages.iter().flat_map(|page| library.recipes.iter().find(|recipe| recipe.path == *page));
        let Some(page) = pages.into_iter().find(|page| page.is_about(&entry.model)) else {
            println!("no page {} ({})", entry.key, entry.model);
            *tally.entry("no page").or_insert(0) += 1;
            continue;
        };
        let link = Link {
            address: Address { label: page.path.clone(), url: String::new() },
            repository: repository.name.clone(),
            state: State::Published { commit: revision.commit.to_string(), paths: vec![page.path.clone()] },
        };
        let context = CheckContext {
            facts: Facts::local("", None, policy.today(), Snapshot::default()),
            analysis: Arc::new(Analysis { launches: launches_of(&[entry], files, &policy), ..Analysis::default() }),
            policy: policy.clone(),
            recipes: Arc::default(),
        };
        let outcome =
            checks::recipe::compare(&context, &Upstream { links: vec![link], ..Upstream::default() }, &library);
        println!("{} {}", outcome.status.label(), entry.key);
        for finding in outcome.findings.iter().filter(|finding| finding.level > Level::Note) {
            println!("  {}", finding.message);
            for row in finding.table.iter().flat_map(|table| &table.rows) {
                println!("    {}", row.iter().map(|cell| &cell.text).join(" | "));
            }
        }
        *tally.entry(outcome.status.label()).or_insert(0) += 1;
    }
    println!("configs: {tally:?}");
    Ok(())
}

fn describe(library: &Library) {
    library.recipes.iter().flat_map(|recipe| &recipe.problems).for_each(|problem| println!("unreadable {problem}"));
    let kinds = library.recipes.iter().into_group_map_by(|recipe| recipe.path.rsplit('.').next());
    for (extension, recipes) in kinds.into_iter().sorted_by_key(|(extension, _)| *extension) {
        let count = |holds: fn(&recipe::Recipe) -> bool| recipes.iter().filter(|recipe| holds(recipe)).count();
        println!(
            ".{}: {} files, {} load, {} give a command for a checkpoint, {} compute commands",
            extension.unwrap_or_default(),
            recipes.len(),
            count(|recipe| recipe.problems.is_empty()),
            count(|recipe| recipe.has_command()),
            count(|recipe| recipe.computes()),
        );
        let silent = recipes.iter().filter(|recipe| !recipe.has_command() && !recipe.computes());
        println!("  neither: {}", silent.map(|recipe| &recipe.path).join(" "));
    }
}
