//! The loopback server that sends the browser to GitHub, and to which GitHub sends it back.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use aws_lc_rs::constant_time::verify_slices_are_equal;
use axum::Router;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::Html;
use axum::routing::get;
use maud::Markup;
use serde::Deserialize;
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use super::{Plan, pages, random_secret};

/// How long the last page has to reach the browser.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(3);

pub type Page = (StatusCode, Markup);

/// The browser is back from GitHub, and waits for a page.
pub struct Callback {
    pub code: String,
    pub browser: oneshot::Sender<Page>,
}

pub struct Listener {
    pub port: u16,
    /// Holds the `state`, so that nobody else on this machine can substitute their own App.
    pub start_url: String,
    pub callbacks: mpsc::Receiver<Callback>,
    shutdown: CancellationToken,
    server: JoinHandle<std::io::Result<()>>,
}

struct Flow {
    state: String,
    start_page: Markup,
    callbacks: mpsc::Sender<Callback>,
}

#[derive(Deserialize)]
struct Parameters {
    #[serde(default)]
    state: String,
    code: Option<String>,
}

impl Listener {
    /// Port 0 is any free one.
    pub async fn open(plan: &Plan, port: u16) -> anyhow::Result<Self> {
        let socket = TcpListener::bind(("127.0.0.1", port)).await;
        let socket = socket.with_context(|| format!("cannot listen on port {port}; choose another with --port"))?;
        let address = socket.local_addr()?;
        let state = random_secret()?;
        let start_url = format!("http://{address}/?state={state}");
        let start_page = pages::start(plan, &state, &format!("http://{address}/created"));

        let (sender, callbacks) = mpsc::channel(1);
        let flow = Arc::new(Flow { state, start_page, callbacks: sender });
        let router = Router::new().route("/", get(handle)).route("/created", get(handle)).with_state(flow);
        let shutdown = CancellationToken::new();
        let server = axum::serve(socket, router).with_graceful_shutdown(shutdown.clone().cancelled_owned());
        Ok(Self { port: address.port(), start_url, callbacks, shutdown, server: tokio::spawn(server.into_future()) })
    }

    pub async fn close(self) {
        self.shutdown.cancel();
        drop(self.callbacks);
        // The terminal shows the same information, so a closed browser is not an error.
        let _ = tokio::time::timeout(SHUTDOWN_TIMEOUT, self.server).await;
    }
}

async fn handle(State(flow): State<Arc<Flow>>, Query(given): Query<Parameters>) -> (StatusCode, Html<String>) {
    let (status, page) = match given.code {
        _ if verify_slices_are_equal(given.state.as_bytes(), flow.state.as_bytes()).is_err() => {
            (StatusCode::FORBIDDEN, pages::wrong_address())
        }
        None => (StatusCode::OK, flow.start_page.clone()),
        Some(code) => flow.forward(code).await.unwrap_or_else(|| (StatusCode::GONE, pages::ended())),
    };
    (status, Html(page.into_string()))
}

impl Flow {
    /// The code is not redeemed here: a handler is cancelled when its browser disconnects, which would lose the key.
    async fn forward(&self, code: String) -> Option<Page> {
        let (browser, page) = oneshot::channel();
        self.callbacks.send(Callback { code, browser }).await.ok()?;
        page.await.ok()
    }
}
