//! Read-only pages about what was decided. Each is also JSON, at the same path under `/api`.

mod access;
mod components;
mod guides;
mod layout;
mod limits;
mod pages;
mod request;

use std::sync::Arc;

use axum::Router;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use futures::future::BoxFuture;
use secrecy::SecretString;

use self::access::Access;
use self::limits::{PageThread, Throttle};
use self::request::PageRequest;
use crate::store::Store;

/// No script runs, and nothing comes from another host.
const CONTENT_SECURITY_POLICY: &str =
    "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

#[derive(Clone, Default)]
pub struct Options {
    /// Without one, nothing of a private repository is served.
    pub token: Option<SecretString>,
}

#[derive(Clone)]
struct Site {
    store: Store,
    options: Options,
    throttle: Arc<Throttle>,
}

/// The pages, and `/metrics`, which shares their token.
pub fn router(
    store: &Store,
    options: Options,
    metrics: impl Fn() -> BoxFuture<'static, String> + Clone + Send + Sync + 'static,
) -> std::io::Result<Router> {
    let data = Router::new()
        .route("/pulls", get(pages::pulls::show))
        .route("/pulls/{owner}/{name}/{number}", get(pages::timeline::show))
        .route("/verdicts/{id}", get(pages::verdict::show))
        .route("/configs", get(pages::configs::show))
        .route("/configs/{owner}/{name}/{*config}", get(pages::config::show))
        .route("/rejections", get(pages::rejections::show));
    let asset = |kind, text: &'static str| {
        get(async move || ([(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, "max-age=3600")], text))
    };
    let router = Router::new()
        .route("/", get(pages::pulls::show))
        .nest("/api", data.clone())
        .merge(data)
        .route("/checks", get(guides::index))
        .route("/checks/{id}", get(guides::show))
        .route("/sign-in", get(access::form).post(access::sign_in))
        .route("/sign-out", post(access::sign_out))
        .fallback(async |request: PageRequest| request.error_response(request::PageError::NotFound))
        .layer(axum::middleware::from_fn_with_state(PageThread::start()?, limits::run_on_page_thread))
        // The routes below do not wait behind the pages.
        .route("/metrics", get(move |request: PageRequest| show_metrics(request, metrics())))
        .route("/style.css", asset("text/css; charset=utf-8", include_str!("assets/style.css")))
        .route("/icon.svg", asset("image/svg+xml", include_str!("assets/icon.svg")))
        .layer(axum::middleware::map_response(add_security_headers));
    Ok(router.with_state(Site { store: store.for_pages(), options, throttle: Arc::default() }))
}

async fn show_metrics(request: PageRequest, metrics: BoxFuture<'static, String>) -> Response {
    let advice = "the metrics need SIGNOFF_GATE_TOKEN, set on the server and sent as a bearer token\n";
    match request.access {
        Access::Granted => ([(header::CONTENT_TYPE, OPEN_METRICS)], metrics.await).into_response(),
        Access::Throttled => (StatusCode::TOO_MANY_REQUESTS, "too many wrong tokens; wait a minute\n").into_response(),
        Access::Anonymous | Access::WrongToken => {
            (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], advice).into_response()
        }
    }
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
