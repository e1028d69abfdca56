//! Bash, parsed and abstractly evaluated. Nothing is ever executed.

mod trace;

pub use trace::{Redirect, Step, Trace};
