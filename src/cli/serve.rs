//! `signoff-gate serve`.

use std::io::{IsTerminal, stderr};
use std::process::ExitCode;
use std::sync::Arc;

use axum::Router;
use axum::http::header::{CONTENT_TYPE, WWW_AUTHENTICATE};
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use axum::routing::get;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;
use tracing_subscriber::EnvFilter;

use crate::gather::sandbox::Sandbox;
use crate::service::{Service, Settings};
use crate::web;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

#[derive(clap::Args)]
#[command(after_help = "Settings come from the file that `setup` writes. Environment variables override them.\n\
    GITHUB_APP_ID, GITHUB_PRIVATE_KEY_PATH and GITHUB_WEBHOOK_SECRET are required; see docs/configuration.md.")]
pub struct Args {}

pub async fn run(_args: Args) -> anyhow::Result<ExitCode> {
    let settings = Settings::load()?;
    start_logging();
    let service = Service::open(settings, Sandbox::of_current_exe()?).await?;
    let pages = pages(&service);
    service.serve(pages, stop_on_signal()?).await?;
    Ok(ExitCode::SUCCESS)
}

/// The history pages and the metrics, which share a token.
fn pages(service: &Arc<Service>) -> Router {
    let options = web::Options { token: service.settings.token.clone() };
    let (pages, service) = (web::router(service.store.clone(), options.clone()), service.clone());
    let metrics = async move |headers: HeaderMap| {
        if web::authorised(&headers, &options) {
            return ([(CONTENT_TYPE, OPEN_METRICS)], service.metrics().await).into_response();
        }
        let advice = "the metrics need SIGNOFF_GATE_TOKEN, set on the server and sent as a bearer token\n";
        (StatusCode::UNAUTHORIZED, [(WWW_AUTHENTICATE, "Bearer")], advice).into_response()
    };
    pages.route("/metrics", get(metrics))
}

/// Text for a person at a terminal, and JSON for anything else.
fn start_logging() {
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new("warn,signoff_gate=info"));
    let logs = tracing_subscriber::fmt().with_env_filter(filter).with_writer(stderr).with_target(false);
    if stderr().is_terminal() {
        logs.init()
    } else {
        logs.json().flatten_event(true).with_span_list(false).init()
    }
    std::panic::set_hook(Box::new(|panic| tracing::error!(%panic, "panicked")));
}

fn stop_on_signal() -> std::io::Result<CancellationToken> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let stop = CancellationToken::new();
    let stopper = stop.clone();
    tokio::spawn(async move {
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
        tracing::info!("stopping");
        stopper.cancel();
    });
    Ok(stop)
}
