//! What people do on GitHub. Each action changes the fake GitHub, and returns once its webhook has been answered.
//!
//! An action on something that is not there is a bug in the caller, and panics.

mod conversation;
mod pull;
mod repo;
mod sweep;

pub use pull::Pull;
pub use repo::{Layout, Repo};

use super::fake_github::FakeGitHub;
use super::fake_github::git::Edits;
use super::fixtures;

pub const HOME: &str = "example-org/inference-bench";
pub const RECIPES: &str = "vllm-project/recipes";
pub const INSTALLATION: u64 = 501;

/// Opens the pull requests; has write access, and owns nothing.
pub const AUTHOR: &str = "pr-author";
/// Owns the AMD master config, which the submission changes.
pub const OWNER: &str = "amd-owner";
pub const OTHER_OWNER: &str = "nvidia-owner";
/// An admin, and the one member of `@example-org/core`.
pub const ADMIN: &str = "core-maintainer";
pub const OUTSIDER: &str = "passer-by";

/// The upstream pull request that adds the submitted model's recipe.
pub const RIGHT_RECIPE: &str = "https://github.com/vllm-project/recipes/pull/2";
/// A merged one for another model.
pub const WRONG_RECIPE: &str = "https://github.com/vllm-project/recipes/pull/1";

/// The fake GitHub with the bundled repositories. Clones act on the same one.
#[derive(Clone)]
pub struct Scenario {
    pub github: FakeGitHub,
    /// Where the App is installed.
    pub home: Repo,
    pub recipes: Repo,
    /// The pull request at [`RIGHT_RECIPE`].
    pub recipe_pull: Pull,
}

impl Scenario {
    pub fn new() -> anyhow::Result<Self> {
        Self::in_layout(Layout::Flat)
    }

    pub fn in_layout(layout: Layout) -> anyhow::Result<Self> {
        let scenario = Self::start(layout)?;
        scenario.recipe_pull.merge();
        Ok(scenario)
    }

    pub fn with_recipe_unmerged() -> anyhow::Result<Self> {
        Self::start(Layout::Flat)
    }

    fn start(layout: Layout) -> anyhow::Result<Self> {
        let github = FakeGitHub::start()?;
        let home = Repo::benchmarks_in_layout(&github, HOME, INSTALLATION, layout);
        let recipes = Repo::create(&github, RECIPES, None, edits(fixtures::RECIPES));
        recipes.open("Add Heron", edits([fixtures::HERON_RECIPE])).merge();
        let recipe_pull = recipes.open("Add Kestrel", edits([fixtures::KESTREL_RECIPE]));
        Ok(Self { github, home, recipes, recipe_pull })
    }
}

/// Edits that write each `(path, text)`.
pub fn edits(files: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>) -> Edits {
    files.into_iter().map(|(path, text)| (path.into(), Some(text.into()))).collect()
}
