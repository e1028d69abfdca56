//! Building `Facts`: all the I/O that a verdict needs, in as few dependent rounds as possible.

pub mod cache;
pub mod local;
pub mod owners;
pub mod sandbox;
pub mod upstream;

mod artifacts;
mod baselines;
mod comments;
mod context;
mod failure;
mod fallback_policy;
mod gatherer;
mod head_timeline;
mod interdiff;
mod published_run;
mod recompute;
mod repository;
mod rounds;
mod rules;
mod runs;
mod signoffs;
mod since_signoff;
mod sweeps;

pub use baselines::{KeptRun, ResultStore};
use context::GatherContext;
pub use failure::{Cause, Failure};
pub use gatherer::{Gathered, Gatherer, Options};
pub use recompute::recompute;
pub use repository::ObjectStore;
