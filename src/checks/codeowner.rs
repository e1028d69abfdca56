//! Check 0.

use super::{Case, Outcome};

pub fn check(_case: &Case) -> Outcome {
    Outcome::na("not built yet")
}
