//! One call, from request to usable reply: the only layer that retries.

use std::time::Duration;

use futures::future::BoxFuture;
use reqwest::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, HeaderValue, IF_NONE_MATCH, LOCATION};
use reqwest::{Method, StatusCode};
use serde::Deserialize;
use serde::de::IgnoredAny;
use tokio::time::{Instant, sleep};
use url::Url;

use super::budget::Budget;
use super::call::{Call, Reply, RequestKind};
use super::client::Outcome;
use super::credentials::{Caller, Credentials};
use super::limits::{self, Resource};
use super::{Client, Error, graphql};

/// The next version drops `merge_commit_sha`.
const API_VERSION: &str = "2022-11-28";
const MAX_ERROR_BYTES: usize = 64 << 10;
const MAX_REDIRECTS: usize = 5;

const ATTEMPTS: u32 = 6;
const FIRST_BACKOFF: Duration = Duration::from_millis(40);
/// Five of these, doubling, outlast the seconds for which GitHub may refuse a new token.
const FIRST_TOKEN_BACKOFF: Duration = Duration::from_millis(200);
/// No attempt starts later than this after the first, which bounds a call to a silent host at about 25 s.
const RETRY_DEADLINE: Duration = Duration::from_secs(15);

/// A failed attempt, by whether another is safe.
enum AttemptError {
    /// The request never left, or was turned away unread.
    Unsent(Error),
    /// GitHub refused an installation's token, which the next attempt may replace.
    Token(Error),
    Sent(Error),
}

impl Client {
    /// Boxed, because minting a token is itself a call, and so that callers' futures stay small.
    pub(super) fn send<'a>(&'a self, call: &'a Call<'_>) -> BoxFuture<'a, Result<Reply, Error>> {
        Box::pin(async move {
            let (started, is_read) = (Instant::now(), call.kind == RequestKind::Read);
            let mut failures = 0;
            loop {
                let backoff = |first: Duration| first.mul_f64(f64::from(1 << failures) * (0.8 + 0.4 * fastrand::f64()));
                let (error, wait) = match self.attempt(call).await {
                    Ok(reply) => return Ok(reply),
                    Err(AttemptError::Unsent(error @ Error::RateLimited { wait })) if is_read => (error, wait),
                    Err(AttemptError::Unsent(error @ Error::Unavailable(_))) => (error, backoff(FIRST_BACKOFF)),
                    Err(AttemptError::Sent(error @ Error::Unavailable(_))) if is_read => {
                        (error, backoff(FIRST_BACKOFF))
                    }
                    Err(AttemptError::Token(error)) => (error, backoff(FIRST_TOKEN_BACKOFF)),
                    Err(AttemptError::Unsent(error) | AttemptError::Sent(error)) => return Err(error),
                };
                failures += 1;
                if failures == ATTEMPTS || started.elapsed() + wait > RETRY_DEADLINE {
                    return Err(error);
                }
                tracing::debug!(%error, ?wait, "trying again");
                sleep(wait).await;
            }
        })
    }

    async fn attempt(&self, call: &Call<'_>) -> Result<Reply, AttemptError> {
        let (authorization, token) = match &self.identity.credentials {
            Credentials::Anonymous => (None, None),
            Credentials::Token(header) => (Some(header.clone()), None),
            Credentials::App(key) => (Some(key.authorization().map_err(AttemptError::Unsent)?), None),
            Credentials::Installation(installation) => {
                let token = installation.token().await.map_err(AttemptError::Unsent)?;
                (Some(token.authorization.clone()), Some(token))
            }
        };
        let _slot = self.identity.limits.admit(call, token.is_some()).await.map_err(AttemptError::Unsent)?;
        let budget = self.budget.as_ref().filter(|_| matches!(call.resource, Resource::Rest));
        if let Some(budget) = budget {
            budget.reserve(call.kind == RequestKind::Write).map_err(AttemptError::Unsent)?;
        }

        let result = self.follow(call, authorization).await.and_then(|reply| self.interpret(call, reply));
        let outcome = match &result {
            Ok(reply) if reply.status == StatusCode::NOT_MODIFIED => Outcome::NotModified,
            Ok(_) => Outcome::Ok,
            Err(Error::RateLimited { .. } | Error::CommentsPaused { .. }) => Outcome::RateLimited,
            Err(Error::Unavailable(_)) => Outcome::Failed,
            Err(_) => Outcome::Refused,
        };
        self.shared.counters.count(outcome);
        // An outage must not use up the budget, or it would be reported as a pull request that is too large.
        if let Some(budget) = budget.filter(|_| !matches!(outcome, Outcome::Ok | Outcome::Refused)) {
            budget.refund();
        }
        match (result, token) {
            (Ok(reply), token) => {
                token.inspect(|token| token.note_accepted());
                self.identity.limits.reset_backoff(call);
                Ok(reply)
            }
            (Err(error), Some(token)) if error.status() == Some(401) => {
                token.note_refused();
                Err(AttemptError::Token(error))
            }
            (Err(error @ Error::RateLimited { .. }), _) => Err(AttemptError::Unsent(error)),
            (Err(error), _) => Err(AttemptError::Sent(error)),
        }
    }

    /// Sends the request and follows its redirects.
    async fn follow(&self, call: &Call<'_>, authorization: Option<HeaderValue>) -> Result<Reply, Error> {
        let mut url = call.url.clone();
        for _ in 0..=MAX_REDIRECTS {
            let is_api = self.host().owns(&url);
            let mut request = self.host().connections(&url)?.request(call.method.clone(), url.clone());
            if is_api {
                request = request.header(ACCEPT, call.accept).header("X-GitHub-Api-Version", API_VERSION);
                let optional = [(AUTHORIZATION, authorization.clone()), (IF_NONE_MATCH, call.etag.clone())];
                request =
                    request.headers(optional.into_iter().filter_map(|(name, value)| Some((name, value?))).collect());
            }
            if let Some(body) = &call.body {
                request = request.header(CONTENT_TYPE, "application/json").body(body.clone());
            } else if call.method != Method::GET {
                request = request.header(reqwest::header::CONTENT_LENGTH, 0);
            }
            let response = request.send().await.map_err(|error| call.network_error(error))?;
            let status = response.status();
            if is_api {
                self.identity.limits.observe(call.resource, response.headers());
            }
            if status.is_redirection() && status != StatusCode::NOT_MODIFIED {
                url = self.redirect_target(call, &url, &response)?;
            } else if is_api || status.is_success() || matches!(status.as_u16(), 404 | 410) {
                return read(call, response, self.budget.as_ref()).await;
            } else {
                // A signed address lasts a minute; the next attempt gets a new one.
                return Err(call.unavailable(format!("the storage host answered {status}")));
            }
        }
        Err(call.unavailable("too many redirects"))
    }

    fn redirect_target(&self, call: &Call<'_>, from: &Url, response: &reqwest::Response) -> Result<Url, Error> {
        let location = response.headers().get(LOCATION).and_then(|location| from.join(location.to_str().ok()?).ok());
        location
            .filter(|to| to.scheme() == "https" || to.scheme() == from.scheme())
            .filter(|to| call.method == Method::GET || self.host().owns(to))
            .ok_or_else(|| call.unavailable("redirected to an address that is not followed"))
    }

    /// Turns a reply that is no success into its error.
    fn interpret(&self, call: &Call<'_>, reply: Reply) -> Result<Reply, Error> {
        let throttled = || self.identity.limits.throttle(call, &reply.headers);
        match reply.status.as_u16() {
            304 if call.etag.is_some() => Ok(reply),
            200..300 => {
                if call.expects_json {
                    call.parse::<IgnoredAny>(&reply.body)?;
                }
                if matches!(call.resource, Resource::GraphQl) {
                    graphql::check(call, &reply.body, throttled)?;
                }
                Ok(reply)
            }
            status @ 400..500 if status != 408 => {
                let reason = reason(&reply);
                let says = |words| status == 403 && reason.to_lowercase().contains(words);
                let is_rate = status == 429 || (status == 403 && limits::is_announced(&reply.headers));
                let is_rate = is_rate || (status == 422 && reason.contains("submitted too quickly"));
                Err(match self.identity.credentials.caller() {
                    _ if is_rate || says("rate limit") || says("abuse detection") => throttled(),
                    Caller::Installation(installation) if says("suspended") => Error::Suspended { installation },
                    _ => call.refused(status, &reason),
                })
            }
            _ if reply.headers.contains_key(reqwest::header::RETRY_AFTER) && call.kind == RequestKind::Read => {
                Err(throttled())
            }
            _ => Err(call.unavailable(reply.status)),
        }
    }
}

/// Reads a body, stopping as soon as it passes its cap.
async fn read(call: &Call<'_>, mut response: reqwest::Response, budget: Option<&Budget>) -> Result<Reply, Error> {
    let status = response.status();
    let too_large = || Error::TooLarge { request: call.name(), limit: call.max_bytes };
    if status.is_success() && response.content_length().is_some_and(|length| length > call.max_bytes as u64) {
        return Err(too_large());
    }
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|error| call.network_error(error))? {
        if let Some(budget) = budget.filter(|_| call.expects_json && call.kind == RequestKind::Read) {
            budget.add_json(chunk.len())?;
        }
        match body.len() + chunk.len() {
            length if status.is_success() && length > call.max_bytes => return Err(too_large()),
            length if !status.is_success() && length > MAX_ERROR_BYTES => break,
            _ => body.extend_from_slice(&chunk),
        }
    }
    body.shrink_to_fit();
    Ok(Reply { status, headers: std::mem::take(response.headers_mut()), body: body.into() })
}

/// GitHub's message for a rejected request, with the permission that it requires.
fn reason(reply: &Reply) -> String {
    #[derive(Deserialize)]
    struct Refusal {
        message: String,
        errors: Option<serde_json::Value>,
    }
    let words = match serde_json::from_slice(&reply.body) {
        Ok(Refusal { message, errors: Some(errors) }) => format!("{message} {errors}"),
        Ok(Refusal { message, errors: None }) => message,
        Err(_) => reply.status.canonical_reason().unwrap_or("no reason given").to_owned(),
    };
    let words: String = words.chars().filter(|letter| !letter.is_control()).take(300).collect();
    match reply.headers.get("x-accepted-github-permissions").and_then(|needed| needed.to_str().ok()) {
        Some(needed) if reply.status == StatusCode::FORBIDDEN => format!("{words} (it needs the permission {needed})"),
        _ => words,
    }
}
