//! What the upstream recipe repositories say about the links in a sign-off.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Upstream {}
