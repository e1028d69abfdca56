//! `signoff-gate serve`.

use std::io::{IsTerminal, stderr};
use std::process::ExitCode;
use std::sync::Arc;

use axum::Router;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;
use tracing_subscriber::EnvFilter;

use crate::gather::sandbox::Sandbox;
use crate::service::{Service, Settings};
use crate::web;

#[derive(clap::Args)]
#[command(after_help = "Settings come from the file that `setup` writes. Environment variables override them.\n\
    GITHUB_APP_ID, GITHUB_PRIVATE_KEY_PATH and GITHUB_WEBHOOK_SECRET are required; see docs/configuration.md.")]
pub struct Args {}

pub async fn run(_args: Args) -> anyhow::Result<ExitCode> {
    let settings = Settings::load()?;
    start_logging();
    let service = Service::open(settings, Sandbox::of_current_exe()?).await?;
    let pages = pages(&service)?;
    service.serve(pages, stop_on_signal()?).await?;
    Ok(ExitCode::SUCCESS)
}

/// The history pages and the metrics, which share a token.
fn pages(service: &Arc<Service>) -> std::io::Result<Router> {
    let (options, measured) = (web::Options { token: service.settings.token.clone() }, service.clone());
    web::router(&service.store, options, move || {
        let service = measured.clone();
        Box::pin(async move { service.metrics().await })
    })
}

/// Text for a person at a terminal, and JSON for anything else.
fn start_logging() {
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new("warn,signoff_gate=info"));
    let logs = tracing_subscriber::fmt().with_env_filter(filter).with_writer(stderr).with_target(false);
    // On a full disk, reporting that a line could not be logged would itself fail, and panic.
    let logs = logs.log_internal_errors(false);
    if stderr().is_terminal() {
        logs.init()
    } else {
        logs.json().flatten_event(true).with_span_list(false).init()
    }
    std::panic::set_hook(Box::new(|panic| tracing::error!(%panic, "panicked")));
}

fn stop_on_signal() -> std::io::Result<CancellationToken> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    // Handled, so that a limit on file size is reported like a full disk and does not kill the server.
    drop(signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))?);
    let stop = CancellationToken::new();
    let stopper = stop.clone();
    tokio::spawn(async move {
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
        tracing::info!("stopping");
        stopper.cancel();
    });
    Ok(stop)
}
