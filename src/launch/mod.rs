//! What a pull request affects, and what each affected benchmark would run.

mod analysis;
pub mod config;
pub mod effects;
pub mod flags;
mod model;
pub mod script;
mod settings;
pub mod siblings;
pub mod speculation;
pub mod srt;

pub use analysis::{Affected, Analysis, analyse};
pub use model::*;
pub use settings::{Setting, Settings};
