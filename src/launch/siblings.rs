//! What comparable launches have that an affected one lacks.

use serde::{Deserialize, Serialize};

use super::Launch;
use super::config::Entry;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Survey {}

/// `read` gives the launches of some entries, fetching their files in one round.
pub fn survey(_affected: &[Launch], _catalog: &[&Entry], _read: &dyn Fn(&[&Entry]) -> Vec<Launch>) -> Survey {
    Survey::default()
}
