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

use super::{Plan, fresh_secret, pages};

/// How long the last page has to reach the browser.
const LAST_PAGE: Duration = Duration::from_secs(3);

pub type Page = (StatusCode, Markup);

/// The browser is back from GitHub, and waits for a page.
pub struct Arrival {
    pub code: String,
    pub browser: oneshot::Sender<Page>,
}

pub struct Listener {
    pub port: u16,
    /// Holds the `state`, so that nobody else on this machine can slip in an App of their own.
    pub start_url: String,
    pub arrivals: mpsc::Receiver<Arrival>,
    closing: CancellationToken,
    server: JoinHandle<std::io::Result<()>>,
}

struct Flow {
    state: String,
    start_page: Markup,
    arrivals: mpsc::Sender<Arrival>,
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
        let state = fresh_secret()?;
        let start_url = format!("http://{address}/?state={state}");
        let start_page = pages::start(plan, &state, &format!("http://{address}/created"));

        let (sender, arrivals) = mpsc::channel(1);
        let flow = Arc::new(Flow { state, start_page, arrivals: sender });
        let router = Router::new().route("/", get(visit)).route("/created", get(visit)).with_state(flow);
        let closing = CancellationToken::new();
        let server = axum::serve(socket, router).with_graceful_shutdown(closing.clone().cancelled_owned());
        Ok(Self { port: address.port(), start_url, arrivals, closing, server: tokio::spawn(server.into_future()) })
    }

    pub async fn close(self) {
        self.closing.cancel();
        drop(self.arrivals);
        // The terminal says all that the page does, so a browser that has gone is no error.
        let _ = tokio::time::timeout(LAST_PAGE, self.server).await;
    }
}

async fn visit(State(flow): State<Arc<Flow>>, Query(given): Query<Parameters>) -> (StatusCode, Html<String>) {
    let (status, page) = match given.code {
        _ if verify_slices_are_equal(given.state.as_bytes(), flow.state.as_bytes()).is_err() => {
            (StatusCode::FORBIDDEN, pages::wrong_address())
        }
        None => (StatusCode::OK, flow.start_page.clone()),
        Some(code) => flow.hand_over(code).await.unwrap_or_else(|| (StatusCode::GONE, pages::ended())),
    };
    (status, Html(page.into_string()))
}

impl Flow {
    /// The code is not redeemed here: a handler is cancelled when its browser hangs up, which would drop the key.
    async fn hand_over(&self, code: String) -> Option<Page> {
        let (browser, page) = oneshot::channel();
        self.arrivals.send(Arrival { code, browser }).await.ok()?;
        page.await.ok()
    }
}
