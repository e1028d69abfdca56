//! A CODEOWNER's checklist.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Signoff {
    pub author: String,
    pub url: String,
    /// All that follows the last checklist item.
    pub detail: String,
}
