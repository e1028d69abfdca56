//! The library behind the `signoff-gate` binary. It has no public API: what is `pub` is so only for this package's own
//! binary, tests and benchmarks, and may change in any release.
//!
//! Imports run one way, from the first group of modules to the last. See `docs/architecture.md`.
#![doc(hidden)]

pub mod cli;

pub mod demo;

mod install;
mod web;

mod service;

pub mod gather;
pub mod report;
pub mod store;

pub mod checks;
pub mod github;

pub mod recipe;

pub mod analysis;

pub mod launch;

pub mod facts;

pub mod policy;

mod snapshot;

mod syntax;
