//! Readers of file formats. They keep positions and know nothing of InferenceX.

pub mod codeowners;
pub mod javascript;
pub mod markdown;
pub mod python;
pub mod shell;
pub mod yaml;

mod location;
pub mod text;

pub use location::{Location, Problem, Value, Word};
