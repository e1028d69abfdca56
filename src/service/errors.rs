//! Why a job failed, in the terms that the retry policy needs.

use crate::github;

pub type JobResult<T = ()> = Result<T, JobError>;

#[derive(Debug, thiserror::Error)]
pub enum JobError {
    /// A read failed, or GitHub rejected a write. Nothing changed on GitHub.
    #[error("{message}")]
    GitHub { error: github::Error, message: String },
    /// A write got no reply, or the job was interrupted. GitHub may have applied the write, or may still apply it.
    #[error("a write may not have completed: {0}")]
    UnconfirmedWrite(String),
    /// The status could not be set to report `cause`. The retry policy follows `report`, which may be a write.
    #[error("{cause}; the status could not be updated either: {report}")]
    Unreported { cause: Box<JobError>, report: Box<JobError> },
    /// The database, the analysis process, or a bug.
    #[error("{0:#}")]
    Internal(anyhow::Error),
}

impl JobError {
    pub fn github(&self) -> Option<&github::Error> {
        match self {
            Self::GitHub { error, .. } => Some(error),
            Self::Unreported { report, .. } => report.github(),
            Self::UnconfirmedWrite(_) | Self::Internal(_) => None,
        }
    }

    /// The HTTP status with which GitHub rejected a request.
    pub fn status(&self) -> Option<u16> {
        self.github()?.status()
    }

    pub fn is_unconfirmed_write(&self) -> bool {
        match self {
            Self::UnconfirmedWrite(_) => true,
            Self::Unreported { cause, report } => cause.is_unconfirmed_write() || report.is_unconfirmed_write(),
            Self::GitHub { .. } | Self::Internal(_) => false,
        }
    }

    /// The message without its context, short enough for a status description.
    pub fn root_cause(&self) -> String {
        match self {
            Self::GitHub { error, .. } => error.to_string(),
            Self::UnconfirmedWrite(message) => message.clone(),
            Self::Unreported { report, .. } => report.root_cause(),
            Self::Internal(error) => error.root_cause().to_string(),
        }
    }

    /// Adds the result of the attempt to show this error in the status.
    pub fn with_report(self, reported: JobResult) -> Self {
        match reported {
            Ok(()) => self,
            Err(report) => Self::Unreported { cause: Box::new(self), report: Box::new(report) },
        }
    }

    /// Classifies the error of a write. Use `?` for reads.
    pub fn from_write(error: github::Error) -> Self {
        match error {
            github::Error::Unavailable(_) => Self::UnconfirmedWrite(error.to_string()),
            rejected => rejected.into(),
        }
    }
}

impl From<github::Error> for JobError {
    fn from(error: github::Error) -> Self {
        Self::GitHub { message: error.to_string(), error }
    }
}

/// Gathering passes GitHub's errors through code that also reads local clones, so they arrive without their type.
impl From<anyhow::Error> for JobError {
    fn from(error: anyhow::Error) -> Self {
        match error.downcast_ref::<github::Error>() {
            Some(inner) => Self::GitHub { error: inner.clone(), message: format!("{error:#}") },
            None => Self::Internal(error),
        }
    }
}
