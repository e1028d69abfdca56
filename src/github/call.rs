//! A request to GitHub and its reply, and the errors that name it.

use bytes::Bytes;
use reqwest::header::{HeaderMap, HeaderValue};
use reqwest::{Method, StatusCode};
use serde::Serialize;
use serde::de::DeserializeOwned;
use url::Url;

use super::Error;
use super::limits::Resource;

const MAX_JSON_BYTES: usize = 32 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RequestKind {
    Read,
    Write,
    /// A write to a comment or a reaction.
    Comment,
}

#[derive(Clone)]
pub(super) struct Call<'a> {
    pub method: Method,
    pub url: Url,
    pub accept: &'a str,
    pub body: Option<Bytes>,
    pub kind: RequestKind,
    pub resource: Resource,
    pub max_bytes: usize,
    pub expects_json: bool,
    pub etag: Option<HeaderValue>,
}

pub(super) struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Call<'_> {
    pub fn get(url: Url) -> Self {
        Self {
            method: Method::GET,
            url,
            accept: "application/vnd.github+json",
            body: None,
            kind: RequestKind::Read,
            resource: Resource::Rest,
            max_bytes: MAX_JSON_BYTES,
            expects_json: true,
            etag: None,
        }
    }

    pub fn with_json(method: Method, url: Url, body: &impl Serialize, kind: RequestKind) -> Result<Self, Error> {
        let body = serde_json::to_vec(body)
            .map_err(|error| Error::Invalid(format!("could not serialise the request: {error}")))?;
        Ok(Self { method, body: Some(body.into()), kind, ..Self::get(url) })
    }

    /// How errors name the request.
    pub fn name(&self) -> String {
        format!("{} {}", self.method, self.url.path())
    }

    pub fn parse<T: DeserializeOwned>(&self, body: &[u8]) -> Result<T, Error> {
        serde_json::from_slice(if body.is_empty() { b"null" } else { body }).map_err(|error| self.unexpected(&error))
    }

    pub fn unexpected(&self, error: &serde_json::Error) -> Error {
        self.unavailable(format!("unexpected reply ({error})"))
    }

    pub fn unavailable(&self, cause: impl std::fmt::Display) -> Error {
        Error::Unavailable(format!("{}: {cause}", self.name()))
    }

    pub fn refused(&self, status: u16, reason: &str) -> Error {
        Error::Refused { status, message: format!("{}: {reason}", self.name()) }
    }

    pub fn network_error(&self, error: reqwest::Error) -> Error {
        self.unavailable(format!("{:#}", anyhow::Error::new(error.without_url())))
    }
}
