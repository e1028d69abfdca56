//! Facts from a local clone.
