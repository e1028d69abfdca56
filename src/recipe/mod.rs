//! Upstream recipes, read into the same settings as our launches. Their places and vocabulary are in
//! `checks/recipes.yml`.

mod commands;
mod compare;
mod cookbook;
mod guide;
mod hardware;
mod layers;
pub mod links;
mod model;
pub mod repository;
mod rules;
mod subject;
mod vllm;

use serde::{Deserialize, Serialize};

pub use compare::{Difference, UpstreamMatch, differences, is_needed_to_run, launcher, with_checkpoint};
pub use hardware::is_amd;
pub use model::{Deployment, Evidence, Recipe};
pub use repository::RecipeRepo;
pub use subject::{Subject, subjects};

use crate::facts::Files;
use crate::launch::Engine;
use crate::syntax::Location;

/// The recipes that a verdict compares with.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Library {
    pub recipes: Vec<Recipe>,
}

impl Library {
    pub fn at(&self, commit: &str, paths: &[String]) -> Vec<&Recipe> {
        self.recipes.iter().filter(|recipe| recipe.commit == commit && paths.contains(&recipe.path)).collect()
    }
}

/// Reads the recipes at `paths` of an upstream repository. The cookbook's code is run only if `is_published`: if the
/// files are those of the default branch.
pub fn read(files: Files, paths: &[String], is_published: bool) -> Library {
    files.prefetch(paths);
    Library { recipes: paths.iter().map(|path| read_one(files, path, is_published)).collect() }
}

fn read_one(files: Files, path: &str, is_published: bool) -> Recipe {
    let mut recipe = Recipe::new(path);
    let read = if recipe.engine == Engine::Sglang {
        cookbook::read(files, &mut recipe, is_published);
        Ok(())
    } else if recipe.is_legacy() {
        let guide = |text: &str| guide::read(Engine::Vllm, text, &Location::new(path, 1), Vec::new());
        files.read(path).map(|text| recipe.documented = guide(&text))
    } else {
        files.yaml(path).and_then(|root| vllm::read(&root, &mut recipe))
    };
    recipe.problems.extend(read.err());
    recipe
}
