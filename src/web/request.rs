//! One request: who asks, and whether for a page or for JSON.

use std::convert::Infallible;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use axum::Json;
use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{ConnectInfo, FromRequestParts, OriginalUri};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};
use serde::Serialize;
use serde_json::json;

use super::access::{self, Access};
use super::{Site, layout};
use crate::store::Store;
use crate::store::history::Filter;

pub struct PageRequest {
    pub store: Store,
    /// The path and query that were asked for.
    pub address: String,
    pub is_authorised: bool,
    pub can_sign_in: bool,
    pub client: IpAddr,
    pub access: Access,
}

/// What a route shows. Its serialisation is the API's answer.
pub trait Page: Serialize {
    fn title(&self) -> String;
    fn body(&self) -> Markup;
}

pub enum PageError {
    /// Also for what is private, so that its existence is not revealed.
    NotFound,
    BadQuery(String),
    WrongToken,
    Throttled,
    Outage(anyhow::Error),
}

impl FromRequestParts<Site> for PageRequest {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, site: &Site) -> Result<Self, Infallible> {
        let OriginalUri(uri) = OriginalUri::from_request_parts(parts, site).await?;
        let client =
            parts.extensions.get().map_or(Ipv4Addr::UNSPECIFIED.into(), |ConnectInfo::<SocketAddr>(peer)| peer.ip());
        let access = access::check(&parts.headers, client, site).await;
        Ok(Self {
            store: site.store.clone(),
            address: uri.path_and_query().map_or("/", |address| address.as_str()).to_owned(),
            client,
            is_authorised: access == Access::Granted,
            can_sign_in: access::has_token(&site.options),
            access,
        })
    }
}

impl PageRequest {
    /// All that this visitor may see.
    pub fn filter(&self) -> Filter {
        Filter { with_private: self.is_authorised, ..Filter::default() }
    }

    fn wants_json(&self) -> bool {
        self.address.starts_with("/api/")
    }

    pub async fn answer<P: Page>(&self, load: impl Future<Output = Result<P, PageError>>) -> Response {
        // A script with a mistyped token would otherwise take the public part for the whole.
        match self.access {
            Access::WrongToken if self.wants_json() => return self.error_response(PageError::WrongToken),
            Access::Throttled => return self.error_response(PageError::Throttled),
            _ => {}
        }
        match load.await {
            Ok(page) if self.wants_json() => Json(page).into_response(),
            Ok(page) => layout::page(self, &page.title(), page.body()).into_response(),
            Err(error) => self.error_response(error),
        }
    }

    pub fn error_response(&self, error: PageError) -> Response {
        let may_be_private = matches!(error, PageError::NotFound) && !self.is_authorised;
        let (status, message) = match error {
            PageError::NotFound if may_be_private => {
                (StatusCode::NOT_FOUND, "This page does not exist, or it is private and needs the token.".to_owned())
            }
            PageError::NotFound => (StatusCode::NOT_FOUND, "This page does not exist.".to_owned()),
            PageError::BadQuery(cause) => (StatusCode::BAD_REQUEST, cause),
            PageError::WrongToken => (StatusCode::UNAUTHORIZED, "Wrong token.".to_owned()),
            PageError::Throttled => {
                (StatusCode::TOO_MANY_REQUESTS, "Too many wrong tokens. Try again in a minute.".to_owned())
            }
            PageError::Outage(error) => {
                tracing::error!(address = self.address, "could not read the history: {error:#}");
                (
                    StatusCode::SERVICE_UNAVAILABLE,
                    "The history could not be read. See the server's log for the cause.".to_owned(),
                )
            }
        };
        if self.wants_json() {
            return (status, Json(json!({ "error": message }))).into_response();
        }
        let title = status.canonical_reason().unwrap_or_default();
        let body = html! {
            section.card.narrow {
                h1 { (title) }
                p { (message) }
                @if may_be_private && self.can_sign_in { a.button.primary href=(layout::sign_in_address(self)) { "Sign in" } }
            }
        };
        (status, layout::page(self, title, body)).into_response()
    }
}

impl From<anyhow::Error> for PageError {
    fn from(error: anyhow::Error) -> Self {
        Self::Outage(error)
    }
}

impl From<PathRejection> for PageError {
    fn from(_: PathRejection) -> Self {
        Self::NotFound
    }
}

impl From<QueryRejection> for PageError {
    fn from(rejection: QueryRejection) -> Self {
        Self::BadQuery(rejection.body_text())
    }
}
