//! Queries over stored verdicts.
