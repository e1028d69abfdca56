//! Why a call failed. No message holds a token, a key or a signed URL.

use std::time::Duration;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// GitHub understood and said no (4xx). A refused write was not applied.
    #[error("GitHub answered {status} to {message}")]
    Refused { status: u16, message: String },
    /// Nothing was applied, and nothing may be sent for `wait`.
    #[error("GitHub's rate limit is reached; it resets in {} s", wait.as_secs_f64().ceil())]
    RateLimited { wait: Duration },
    /// No comment may be written for `wait`. All other requests may still be sent.
    #[error("GitHub's limit on comments is reached; it resets in {} s", wait.as_secs_f64().ceil())]
    CommentsPaused { wait: Duration },
    #[error("it needs more than {0}")]
    OverBudget(String),
    #[error("the reply to {request} is larger than {limit} bytes")]
    TooLarge { request: String, limit: usize },
    #[error("the reply to {request} has more than {limit} pages")]
    TooManyPages { request: String, limit: usize },
    /// No usable reply came. A write may have been applied, or may still be.
    #[error("GitHub is unavailable: {0}")]
    Unavailable(String),
    #[error("installation {installation} of the App is suspended or removed")]
    Suspended { installation: u64 },
    /// A setting or an argument is wrong; nothing was sent.
    #[error("{0}")]
    Invalid(String),
}

impl Error {
    /// The status with which GitHub refused the request.
    pub fn status(&self) -> Option<u16> {
        match self {
            Self::Refused { status, .. } => Some(*status),
            _ => None,
        }
    }
}
