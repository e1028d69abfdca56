//! The listener, the workers and the reconciler's clock, from start to a graceful stop.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use axum::Router;
use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use tokio::net::TcpListener;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::Service;
use super::webhook::{self, WebhookReceiver};
use super::worker::SHUTDOWN_GRACE;

const READY_TIMEOUT: Duration = Duration::from_secs(2);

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
        let listener = listener.tap_io(|connection| connection.set_nodelay(true).unwrap_or_default());
        let http = axum::serve(listener, routes).with_graceful_shutdown(stop.clone().cancelled_owned());
        let http = async {
            tokio::select! {
                served = http.into_future() => served,
                () = async { stop.cancelled().await; tokio::time::sleep(SHUTDOWN_GRACE).await } => Ok(()),
            }
        };
        // Judging and storing a verdict keep a thread busy for a while, and no webhook should queue behind that.
        let workers = tokio::runtime::Builder::new_multi_thread().thread_name("worker").enable_all().build()?;
        let (service, stopping) = (self.clone(), stop.clone());
        let worked = workers.spawn(async move {
            // Without workers the server would go on accepting events, and look healthy.
            let _stops_the_rest = stopping.clone().drop_guard();
            service.work(&stopping).await;
        });
        let background = stop.run_until_cancelled(async { tokio::join!(self.store.listen(), self.run_reconciler()) });
        let (served, worked, _) = tokio::join!(http, worked, background);
        // This waits for its threads, so that none is still running while the process exits.
        tokio::task::spawn_blocking(move || drop(workers)).await?;
        tracing::info!("stopped");
        worked?;
        Ok(served?)
    }
}

async fn ready(State(service): State<Arc<Service>>) -> (StatusCode, &'static str) {
    match timeout(READY_TIMEOUT, service.store.ping()).await {
        Ok(Ok(())) => (StatusCode::OK, "ready\n"),
        _ => (StatusCode::SERVICE_UNAVAILABLE, "the database is unavailable\n"),
    }
}
