//! The token: as a bearer header, or traded in a form for a cookie that expires and does not hold it.

use std::net::IpAddr;
use std::time::Instant;

use aws_lc_rs::hmac;
use axum::Form;
use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use jiff::Timestamp;
use maud::html;
use secrecy::ExposeSecret;
use serde::Deserialize;

use super::request::{PageError, PageRequest};
use super::{Options, Site, layout};

const COOKIE: &str = "signoff_gate_session";
const SESSION_SECONDS: i64 = 7 * 24 * 3600;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct SignIn {
    token: String,
    /// The page to return to.
    next: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Private repositories and the metrics. With no token configured, nobody gets this.
    Granted,
    Anonymous,
    WrongToken,
    /// Too many wrong tokens came from this address, so this one was not looked at.
    Throttled,
}

/// A cookie with a valid signature.
#[derive(Debug)]
struct Session<'a> {
    id: &'a str,
    expires_at: Timestamp,
}

pub async fn check(headers: &HeaderMap, client: IpAddr, site: &Site) -> Access {
    if let Some(typed) = bearer(headers) {
        return try_token(typed, client, site);
    }
    let Some(session) = valid_session(headers, &site.options) else {
        return if headers.contains_key(header::AUTHORIZATION) { Access::WrongToken } else { Access::Anonymous };
    };
    match site.store.has_session_ended(session.id).await {
        Ok(false) => Access::Granted,
        Ok(true) | Err(_) => Access::Anonymous,
    }
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, typed) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(typed)
}

fn try_token(typed: &str, client: IpAddr, site: &Site) -> Access {
    match site.throttle.attempt(client, Instant::now(), || is_token(typed, &site.options)) {
        Some(true) => Access::Granted,
        Some(false) => Access::WrongToken,
        None => Access::Throttled,
    }
}

pub fn has_token(options: &Options) -> bool {
    key(options).is_some()
}

fn key(options: &Options) -> Option<hmac::Key> {
    let token = options.token.as_ref()?.expose_secret().trim();
    (!token.is_empty()).then(|| hmac::Key::new(hmac::HMAC_SHA256, token.as_bytes()))
}

/// Signatures are compared in constant time, and are of one length whatever was typed.
fn is_token(typed: &str, options: &Options) -> bool {
    let (Some(key), Some(token)) = (key(options), &options.token) else { return false };
    let expected = hmac::sign(&key, token.expose_secret().trim().as_bytes());
    hmac::verify(&key, typed.trim().as_bytes(), expected.as_ref()).is_ok()
}

fn valid_session<'a>(headers: &'a HeaderMap, options: &Options) -> Option<Session<'a>> {
    let lines = headers.get_all(header::COOKIE).iter().filter_map(|value| value.to_str().ok());
    let cookies = lines.flat_map(|line| line.split(';'));
    let mut ours = cookies.filter_map(|cookie| cookie.trim().strip_prefix(COOKIE)?.strip_prefix('='));
    ours.find_map(|cookie| verify_cookie(cookie, options, Timestamp::now()))
}

/// The expiry time and a random number, signed with the token.
fn new_cookie(key: &hmac::Key, now: Timestamp) -> String {
    let id = format!("{}-{:x}", now.as_second() + SESSION_SECONDS, fastrand::u64(..));
    format!("{id}.{}", hex::encode(hmac::sign(key, id.as_bytes())))
}

fn verify_cookie<'a>(cookie: &'a str, options: &Options, now: Timestamp) -> Option<Session<'a>> {
    let (id, signature) = cookie.split_once('.')?;
    hmac::verify(&key(options)?, id.as_bytes(), &hex::decode(signature).ok()?).ok()?;
    let expires_at = Timestamp::from_second(id.split('-').next()?.parse().ok()?).ok()?;
    (now < expires_at).then_some(Session { id, expires_at })
}

pub async fn form(request: PageRequest, Query(params): Query<SignIn>) -> Response {
    form_page(&request, StatusCode::OK, &params.next)
}

pub async fn sign_in(
    request: PageRequest,
    State(site): State<Site>,
    headers: HeaderMap,
    Form(form): Form<SignIn>,
) -> Response {
    match (try_token(&form.token, request.client, &site), key(&site.options)) {
        (Access::Granted, Some(key)) => {
            redirect(&headers, &new_cookie(&key, Timestamp::now()), SESSION_SECONDS, &form.next)
        }
        (Access::Throttled, _) => request.error_response(PageError::Throttled),
        _ => form_page(&request, StatusCode::FORBIDDEN, &form.next),
    }
}

/// Also invalidates any copy of the cookie, on every replica.
pub async fn sign_out(request: PageRequest, State(site): State<Site>, headers: HeaderMap) -> Response {
    if let Some(session) = valid_session(&headers, &site.options)
        && let Err(error) = site.store.end_session(session.id, session.expires_at).await
    {
        return request.error_response(error.into());
    }
    redirect(&headers, "", 0, "/")
}

fn redirect(headers: &HeaderMap, session: &str, seconds: i64, next: &str) -> Response {
    let is_https = headers.get(header::ORIGIN).is_some_and(|origin| origin.as_bytes().starts_with(b"https:"));
    // Lax, so that the link of a commit status opens signed in.
    let flags = if is_https { "HttpOnly; SameSite=Lax; Secure" } else { "HttpOnly; SameSite=Lax" };
    let cookie = format!("{COOKIE}={session}; Path=/; Max-Age={seconds}; {flags}");
    ([(header::SET_COOKIE, cookie)], Redirect::to(local_path(next))).into_response()
}

/// `next`, unless a browser could read it as another host.
fn local_path(next: &str) -> &str {
    let is_plain = next.chars().all(|letter| letter.is_ascii_graphic() && letter != '\\');
    if is_plain && next.starts_with('/') && !next.starts_with("//") { next } else { "/" }
}

fn form_page(request: &PageRequest, status: StatusCode, next: &str) -> Response {
    let body = html! {
        section.card.narrow {
            h1 { "Sign in" }
            @if request.can_sign_in {
                p.muted { "Private repositories and the metrics need this server's token." }
                @if status != StatusCode::OK { p.notice.fail role="alert" { "Wrong token." } }
                form method="post" action="/sign-in" {
                    input type="hidden" name="next" value=(local_path(next));
                    label for="token" { "Token" }
                    input #token type="password" name="token" autocomplete="current-password" required autofocus;
                    button.primary { "Sign in" }
                }
            } @else {
                p { "This server has no token, so it shows no private repository. Its operator can set " code { "SIGNOFF_GATE_TOKEN" } "." }
            }
        }
    };
    (status, layout::page(request, "Sign in", body)).into_response()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn options(token: &str) -> Options {
        Options { token: Some(token.into()) }
    }

    fn authorised(headers: &HeaderMap, options: &Options) -> bool {
        bearer(headers).is_some_and(|typed| is_token(typed, options))
    }

    fn bearing(value: &str) -> HeaderMap {
        HeaderMap::from_iter([(header::AUTHORIZATION, value.parse().unwrap())])
    }

    #[test]
    fn only_the_whole_token_is_accepted() {
        let tried = ["Bearer sesame", "bearer sesame", "Bearer sesam", "Bearer sesame1", "Basic sesame", "Bearer "];
        let accepted = tried.map(|value| authorised(&bearing(value), &options("sesame")));
        assert_eq!(accepted, [true, true, false, false, false, false]);
    }

    #[test]
    fn no_token_or_an_empty_one_admits_nobody() {
        assert!(!authorised(&bearing("Bearer "), &options(" ")));
        assert!(!authorised(&bearing("Bearer x"), &Options::default()));
    }

    #[test]
    fn a_session_ends_with_its_time_or_its_token() {
        let (options, at) = (options("sesame"), |second| Timestamp::from_second(second).unwrap());
        let is_valid_session = |cookie: &str, options: &Options, now| verify_cookie(cookie, options, now).is_some();
        let session = new_cookie(&key(&options).unwrap(), at(0));
        assert!(is_valid_session(&session, &options, at(SESSION_SECONDS - 1)));
        assert!(!is_valid_session(&session, &options, at(SESSION_SECONDS)));
        assert!(!is_valid_session(&format!("9{session}"), &options, at(0)));
        assert!(!is_valid_session(&session, &self::options("changed"), at(0)));
    }

    #[test]
    fn signing_in_returns_only_to_our_own_pages() {
        assert_eq!(local_path("/verdicts/3?a=b"), "/verdicts/3?a=b");
        assert_eq!(["//other.test", "/\\other.test", "https://other.test", "/\t/x", ""].map(local_path), ["/"; 5]);
    }
}
