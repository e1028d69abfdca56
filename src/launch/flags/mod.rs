//! The many spellings of an engine's flags, brought to one. The spellings themselves are in `checks/flags.yml`.

mod dialect;
mod json;
mod meaning;
mod read;
#[cfg(test)]
mod tests;

pub use meaning::{class, implied, is_default, is_hub_id, is_parallel_kind, same_checkpoint, same_value};
pub use read::{from_argv, from_yaml};

use super::Engine;
use dialect::Dialect;

/// The name of the setting that a flag gives, with or without its dashes. A variable keeps its name.
pub fn canonical(engine: Engine, typed: &str) -> String {
    if is_variable(typed) {
        return typed.to_owned();
    }
    let dialect = Dialect::of(engine);
    dialect.alias(&dialect.name(typed).dotted()).to_owned()
}

/// Whether a setting's name is that of an environment variable.
pub fn is_variable(name: &str) -> bool {
    !name.starts_with('-') && !name.contains(char::is_lowercase)
}
