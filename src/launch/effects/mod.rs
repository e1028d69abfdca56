//! What a launch does to the engine and to the model, and which of that a pull request adds.
//!
//! Readers turn shell, Python, YAML and patches into [`Effect`]s. The rulings are in `checks/engine-patch.yml` and
//! `checks/architecture.yml`.

mod checkouts;
mod commands;
mod computation;
mod containers;
mod diff;
mod formats;
mod hiding;
mod installs;
mod model;
mod novelty;
mod places;
mod python;
mod reader;
mod recipe;
mod stack;
mod survey;
mod writes;

pub use computation::{claims_to_restate, has_sparse_attention, published_size};
pub use model::{Action, Concern, Effect, Ruling};
pub use novelty::{Traced, trace};
pub use reader::of_trace;
pub use recipe::add_of_recipe;
pub use survey::{Additions, additions, read_changes};
