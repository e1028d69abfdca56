//! The only code that talks to GitHub.
//!
//! [`Client`] is the transport: credentials, retries, rate limits, ETags and pages. The public modules add typed
//! endpoints to it. Requests go through `reqwest`. `octocrab` is used for one thing only: it signs the App's JWT.

pub mod app;
pub mod check_runs;
pub mod reads;
pub mod registration;
pub mod upstream;
pub mod writes;

mod budget;
mod cache;
mod call;
mod client;
mod credentials;
mod error;
mod graphql;
mod host;
mod limits;
mod pacing;
mod pagination;
mod pull_ref;
mod transport;

pub use client::{App, Client, Stats};
pub use error::Error;
pub use host::DEFAULT_API_URL;
pub use limits::Quota;
pub use pull_ref::PullRef;
pub use reqwest::Method;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// Makes `text` safe as one segment of a path or one value of a query.
pub fn encode(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
    utf8_percent_encode(text, RESERVED).to_string()
}
