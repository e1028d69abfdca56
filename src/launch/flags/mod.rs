//! Engine settings: their spellings, defaults and classes. The data is the catalog in `checks/settings/`.

pub(super) mod catalog;
mod class;
mod json;
mod meaning;
mod read;
mod spelling;
#[cfg(test)]
mod tests;

pub use class::{
    AcceptanceChange, Class, Precision, Removal, WorkloadChange, classify, classify_any_engine, is_known_harmless,
    nearest,
};
pub use meaning::{
    class, comparable_as, image_defaults, implied, is_default, is_hub_id, is_left_to_frontend, is_off,
    is_parallel_kind, same_checkpoint, same_value,
};
pub use read::{from_argv, from_command, from_yaml, move_variables};

use super::Engine;
use catalog::Catalog;

/// The name of the setting that a flag gives, with or without its dashes. A variable keeps its name.
pub fn canonical(engine: Engine, typed: &str) -> String {
    if is_variable(typed) {
        return typed.to_owned();
    }
    let catalog = Catalog::of(engine);
    catalog.alias(&catalog.name(typed).dotted()).to_owned()
}

/// Whether a setting's name is that of an environment variable.
pub fn is_variable(name: &str) -> bool {
    !name.starts_with('-') && !name.contains(char::is_lowercase)
}

/// Whether the engine's `model` may be the name of a built-in profile, such as `glm5`, and not a checkpoint.
pub fn has_model_profiles(engine: Engine) -> bool {
    catalog::Catalog::of(engine).model_is_profile
}
