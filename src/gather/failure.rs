//! Why the data for a verdict could not be fetched.

use std::sync::Arc;

use crate::github;
use crate::github::reads::PullInfo;
use crate::policy::Policy;

#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct Failure {
    /// As far as they were read.
    pub pull: Option<Box<PullInfo>>,
    pub policy: Option<Arc<Policy>>,
    pub cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub enum Cause {
    /// Trying again may help. It may hold a [`github::Error`].
    #[error("{0:#}")]
    Outage(anyhow::Error),
    /// Someone must change the repository or the pull request.
    #[error("{0}")]
    Blocked(String),
}

impl Cause {
    /// For code that takes any error. Converting it back gives the same cause.
    pub fn into_anyhow(self) -> anyhow::Error {
        match self {
            Self::Outage(error) => error,
            blocked => anyhow::Error::new(blocked),
        }
    }

    /// The status with which GitHub refused a request.
    pub fn status(&self) -> Option<u16> {
        let Self::Outage(error) = self else { return None };
        error.downcast_ref().and_then(github::Error::status)
    }
}

impl From<github::Error> for Cause {
    fn from(error: github::Error) -> Self {
        match error {
            github::Error::TooManyPages { .. } | github::Error::TooLarge { .. } | github::Error::OverBudget(_) => {
                Self::Blocked(format!("The pull request is too large to verify: {error}"))
            }
            _ => Self::Outage(error.into()),
        }
    }
}

impl From<anyhow::Error> for Cause {
    fn from(error: anyhow::Error) -> Self {
        match error.downcast_ref() {
            Some(limit @ github::Error::OverBudget(_)) => limit.clone().into(),
            _ => error.downcast().unwrap_or_else(Self::Outage),
        }
    }
}
