//! Requests and replies, as routes, intercepts and the log see them.

use std::collections::BTreeMap;
use std::time::Instant;

use axum::http::HeaderMap;
use serde_json::{Value, json};

use super::access::Caller;

#[derive(Debug, Clone)]
pub struct Request {
    pub method: String,
    /// Decoded, and without the query.
    pub path: String,
    pub query: BTreeMap<String, String>,
    pub headers: HeaderMap,
    pub body: String,
    /// `None` for bad credentials.
    pub caller: Option<Caller>,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// Null if the body is not JSON.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_default()
    }

    /// Whether it would change a repository. Minting a token and a GraphQL query would not.
    pub fn is_write(&self) -> bool {
        match self.path.as_str() {
            "/graphql" => self.json()["query"].as_str().is_some_and(|query| query.trim().starts_with("mutation")),
            path => self.method != "GET" && !path.starts_with("/app/"),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Reply {
    pub status: u16,
    /// Names are in lower case.
    pub headers: BTreeMap<String, String>,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn bytes(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status, headers: BTreeMap::new(), body: body.into() }
    }

    pub fn json(status: u16, body: &Value) -> Self {
        Self::bytes(status, body.to_string()).with_header("content-type", "application/json; charset=utf-8")
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::json(status, &json!({"message": message, "status": status.to_string()}))
    }

    pub fn not_found() -> Self {
        Self::error(404, "Not Found")
    }

    /// What a proxy in front of GitHub says, whether or not the request was applied.
    pub fn bad_gateway() -> Self {
        Self::bytes(502, "<html><h1>Bad Gateway</h1></html>").with_header("content-type", "text/html")
    }

    pub fn secondary_limit(seconds: u64) -> Self {
        Self::error(403, "You have exceeded a secondary rate limit.").with_header("retry-after", seconds)
    }

    pub fn with_header(mut self, name: &str, value: impl ToString) -> Self {
        self.headers.insert(name.to_lowercase(), value.to_string());
        self
    }

    /// Changes a JSON body, and drops the ETag that no longer fits it. A 304 is left as it is.
    pub fn with_json_changed(mut self, change: impl FnOnce(&mut Value)) -> Self {
        if let Ok(mut body) = serde_json::from_slice(&self.body) {
            change(&mut body);
            self.body = body.to_string().into();
            self.headers.remove("etag");
        }
        self
    }
}

#[derive(Debug, Clone)]
pub struct LoggedRequest {
    pub method: String,
    /// The path and query, as they were sent.
    pub target: String,
    pub caller: Option<Caller>,
    pub is_write: bool,
    pub arrived: Instant,
    /// `None`, with a status of 0, until the reply leaves.
    pub answered: Option<Instant>,
    pub status: u16,
}

impl LoggedRequest {
    /// Whether it counts against an installation's or a user's rate limit, REST or GraphQL.
    pub fn is_charged(&self) -> bool {
        self.status != 304 && matches!(self.caller, Some(Caller::User | Caller::Installation(_)))
    }
}
