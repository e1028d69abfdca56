//! Building `Facts`: all the reading that a verdict needs, in as few dependent rounds as it allows.

pub mod local;
pub mod memo;
pub mod sandbox;
pub mod upstream;

mod artifacts;
mod dating;
mod failure;
mod gatherer;
mod inquiry;
mod own_change;
mod repository;
mod rules;
mod signoffs;
mod sweeps;
mod voices;

pub use failure::{Cause, Failure};
pub use gatherer::{Gathered, Gatherer, Options, rederive};
use inquiry::Inquiry;
