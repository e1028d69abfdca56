//! Check 20.

use super::{Case, Outcome};

pub fn check(_case: &Case) -> Outcome {
    Outcome::na("not built yet")
}
