//! Readers of file formats. They keep positions and know nothing of InferenceX.

pub mod blocks;
pub mod codeowners;
pub mod comments;
pub mod javascript;
pub mod markdown;
pub mod python;
pub mod shell;
pub mod yaml;

mod location;
pub mod paths;
pub mod text;

pub use location::{Location, Problem, Value, Word};

/// The settings of every property test: the same cases on each run, and no files left behind.
#[cfg(test)]
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
