//! A verdict as comment, status, terminal text and JSON.
