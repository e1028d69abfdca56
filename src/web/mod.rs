//! Read-only pages about what was decided. Each is also JSON, at the same path under `/api`.

mod access;
mod components;
mod guides;
mod layout;
mod pages;
mod request;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderValue, header};
use axum::response::Response;
use axum::routing::{get, post};
use secrecy::SecretString;

pub use access::authorised;

use crate::store::Store;

/// No script runs, and nothing comes from another host.
const CONTENT_SECURITY_POLICY: &str =
    "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
const MAX_FORM_BYTES: usize = 8 << 10;

#[derive(Clone, Default)]
pub struct Options {
    /// Without one, nothing of a private repository is served.
    pub token: Option<SecretString>,
}

#[derive(Clone)]
struct Site {
    store: Store,
    options: Options,
}

pub fn router(store: Store, options: Options) -> Router {
    let data = Router::new()
        .route("/pulls", get(pages::pulls::show))
        .route("/pulls/{owner}/{name}/{number}", get(pages::timeline::show))
        .route("/verdicts/{id}", get(pages::verdict::show))
        .route("/rejections", get(pages::rejections::show));
    let asset = |kind, text: &'static str| {
        get(async move || ([(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, "max-age=3600")], text))
    };
    Router::new()
        .route("/", get(pages::pulls::show))
        .nest("/api", data.clone())
        .merge(data)
        .route("/checks", get(guides::index))
        .route("/checks/{id}", get(guides::show))
        .route("/sign-in", get(access::form).post(access::sign_in))
        .route("/sign-out", post(access::sign_out))
        .route("/style.css", asset("text/css; charset=utf-8", include_str!("assets/style.css")))
        .route("/icon.svg", asset("image/svg+xml", include_str!("assets/icon.svg")))
        .fallback(async |request: request::PageRequest| request.error_response(request::PageError::NotFound))
        .layer(DefaultBodyLimit::max(MAX_FORM_BYTES))
        .layer(axum::middleware::map_response(add_security_headers))
        .with_state(Site { store, options })
}

async fn add_security_headers(mut response: Response) -> Response {
    let defaults = [
        (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    for (name, value) in defaults {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
