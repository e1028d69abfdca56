//! Building `Facts`: all the reading that a verdict needs.

pub mod local;
pub mod sandbox;
pub mod upstream;
