//! The listener, the workers and the reconciler's clock, from start to a graceful stop.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use axum::Router;
use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::{get, post};
use tokio::net::TcpListener;
use tokio::sync::Mutex;
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;

use super::webhook::{self, WebhookReceiver};
use super::worker::SHUTDOWN_GRACE;
use super::{Service, connections};

const READY_TIMEOUT: Duration = Duration::from_secs(2);
const READY_CACHE: Duration = Duration::from_secs(1);

/// When the database was last tested, and whether it accepted the write.
#[derive(Default)]
pub(super) struct Readiness(Mutex<Option<(Instant, bool)>>);

impl Service {
    /// Serves `pages` beside our own routes until `stop` is cancelled, then finishes what it has begun.
    pub async fn serve(self: Arc<Self>, pages: Router, stop: CancellationToken) -> anyhow::Result<()> {
        let address = self.settings.listen;
        let listener = TcpListener::bind(address).await;
        let listener = listener.with_context(|| format!("could not listen on {address} (SIGNOFF_GATE_LISTEN)"))?;
        tracing::info!(address = %listener.local_addr()?, version = env!("CARGO_PKG_VERSION"), "listening");

        let routes = Router::new()
            .route("/webhook", post(webhook::receive).with_state(WebhookReceiver::start(self.clone())))
            .route("/healthz", get("ok\n"))
            .route("/readyz", get(ready).with_state(self.clone()))
            .merge(pages);
        let http = async {
            tokio::select! {
                () = connections::serve(listener, routes, &stop) => {}
                () = async { stop.cancelled().await; tokio::time::sleep(SHUTDOWN_GRACE).await } => {}
            }
        };
        // Judging and storing a verdict keep a thread busy for a while, and no webhook should queue behind that.
        let workers = tokio::runtime::Builder::new_multi_thread().thread_name("worker").enable_all().build()?;
        let (service, stopping) = (self.clone(), stop.clone());
        let worked = workers.spawn(async move {
            // Without workers the server would go on accepting events, and look healthy.
            let _stops_the_rest = stopping.clone().drop_guard();
            tokio::select! {
                () = service.work(&stopping) => {}
                () = service.backfill() => {}
            }
        });
        let background = stop.run_until_cancelled(async { tokio::join!(self.store.listen(), self.run_reconciler()) });
        let ((), worked, _) = tokio::join!(http, worked, background);
        // This waits for its threads, so that none is still running while the process exits.
        tokio::task::spawn_blocking(move || drop(workers)).await?;
        tracing::info!("stopped");
        Ok(worked?)
    }

    /// Anyone can ask, so the answer is cached briefly.
    pub(super) async fn is_database_writable(&self) -> bool {
        let mut last = self.readiness.0.lock().await;
        if let Some((_, is_writable)) = last.filter(|(at, _)| at.elapsed() < READY_CACHE) {
            return is_writable;
        }
        // In a task of its own, so that the query reaches its own timeout, which replaces silent connections.
        let store = self.store.clone();
        let check = tokio::spawn(async move {
            let log =
                |error: &anyhow::Error| tracing::error!(error = format!("{error:#}"), "cannot write to the database");
            store.check_writable().await.inspect_err(log).is_ok()
        });
        let is_writable = matches!(timeout(READY_TIMEOUT, check).await, Ok(Ok(true)));
        last.insert((Instant::now(), is_writable)).1
    }
}

async fn ready(State(service): State<Arc<Service>>) -> (StatusCode, &'static str) {
    match service.is_database_writable().await {
        true => (StatusCode::OK, "ready\n"),
        false => (StatusCode::SERVICE_UNAVAILABLE, "the database is unavailable, full or read-only; see the log\n"),
    }
}
