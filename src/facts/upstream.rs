//! What the upstream recipe repositories say about the links in a sign-off.

use serde::{Deserialize, Serialize};

use super::{Blobs, Tree};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Upstream {
    /// The links of the sign-off.
    pub links: Vec<Link>,
    /// Recipes that only other comments link.
    pub elsewhere: Vec<Address>,
    #[serde(rename = "readings")]
    pub sources: Vec<RecipeSource>,
    /// The contents of every file in `sources`.
    pub blobs: Blobs,
}

/// A link, written again by us from the parts that we understood.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Address {
    pub label: String,
    pub url: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Link {
    pub address: Address,
    /// `owner/name`.
    pub repository: String,
    pub state: State,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// These recipes, as they are on main.
    Published { commit: String, paths: Vec<String> },
    /// A pull request that is still open, with the recipes that it changes, as they are at its head.
    Open { commit: String, paths: Vec<String> },
    /// A pull request that was closed without a merge.
    Closed,
    /// A merged pull request that changes no recipe.
    ChangesNoRecipe,
    /// A file or page that is no recipe.
    NotARecipe,
    /// Its recipes have since left main.
    Removed,
    /// GitHub knows no such thing.
    Dead,
    /// A branch or commit that main does not contain.
    Unmerged,
    /// A copy of a recipe repository.
    Fork,
    /// Some other repository.
    Foreign,
}

/// A recipe that was read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RecipeSource {
    pub repository: String,
    pub commit: String,
    /// Whether the commit was the tip of main.
    pub published: bool,
    pub path: String,
    /// That file, and what it imports.
    pub tree: Tree,
}
