//! The library behind the `signoff-gate` binary. It is internal: nothing here is public API.
//!
//! Imports run one way, from the first group of modules to the last. See `docs/architecture.md`.
#![doc(hidden)]

pub mod cli;
pub mod demo;
pub mod install;
pub mod web;

pub mod service;

pub mod gather;
pub mod report;
pub mod store;

pub mod checks;
pub mod github;

pub mod facts;
pub mod launch;
pub mod policy;
pub mod recipe;

pub mod syntax;
