//! What a launch does to the engine and to the model, and which of that a pull request adds.
//!
//! Readers turn shell, Python, YAML and patches into [`Effect`]s. The levels are in `checks/engine-patch.yml` and
//! `checks/settings/`.

mod changed_files;
mod checkouts;
mod commands;
mod containers;
mod diff;
mod environments;
mod formats;
mod found_files;
mod harmless;
mod installers;
mod installs;
mod loaded_code;
mod model;
mod model_overrides;
mod opaque_code;
mod package_paths;
mod packages;
mod plugins;
mod programs;
mod python;
mod python_calls;
mod python_effects;
mod reader;
mod recipe;
mod requests;
mod setup_script;
mod text_tools;
mod writers;
mod writes;

pub use changed_files::{Additions, additions, read_changes};
pub use model::{Action, Concern, Effect, Unknown};
pub use model_overrides::{of_launch as of_settings, size_key};
pub use reader::of_trace;
pub use recipe::{add_of_recipe, add_of_row};
pub use setup_script::is_read_with_variables;

use crate::policy::Level;
