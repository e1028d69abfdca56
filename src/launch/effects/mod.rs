//! What a launch writes, installs and mounts.

use serde::{Deserialize, Serialize};

use super::Launch;
use crate::facts::{Files, Sides};
use crate::policy::Policy;
use crate::syntax::shell::Trace;
use crate::syntax::{Location, yaml};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effect {
    pub at: Location,
}

/// What a pull request adds to helpers, launchers and loose files.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Additions {}

pub fn of_trace(_trace: &Trace, _files: Files, _policy: &Policy) -> Vec<Effect> {
    Vec::new()
}

/// Adds the effects and problems of a resolved srt-slurm recipe, whose servers `launch` already holds.
pub fn add_of_recipe(_launch: &mut Launch, _recipe: &yaml::Node, _files: Files, _policy: &Policy) {}

pub fn additions(_sides: Sides, _launches: &[Launch], _policy: &Policy) -> Additions {
    Additions::default()
}
