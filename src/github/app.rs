//! Typed endpoints.
