//! Resolving recipe links.
