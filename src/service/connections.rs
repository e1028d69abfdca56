//! Accepting HTTP connections, with limits that keep silent or slow clients from locking out webhooks.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

const MAX_CONNECTIONS: usize = 1024;
/// macOS refuses more than this, even if its hard limit is higher.
const WANTED_DESCRIPTORS: u64 = 10_240;
const MAX_HEADER_BYTES: usize = 32 << 10;

const FIRST_HEADERS_TIMEOUT: Duration = Duration::from_secs(10);
/// From the end of the headers to the start of the response.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);
/// To send a response and receive the next headers. It is longer than the 60 s for which proxies reuse a connection.
const IDLE_TIMEOUT: Duration = Duration::from_secs(75);

/// When a connection last made progress, and the time that it has for its next step.
type Activity = (Instant, Duration);

/// Serves until `stop` is cancelled and the requests in progress are answered.
pub async fn serve(listener: TcpListener, routes: Router, stop: &CancellationToken) {
    // The other half is for the database, GitHub and the analysis processes.
    let capacity = MAX_CONNECTIONS.min(usize::try_from(raise_descriptor_limit() / 2).unwrap_or(MAX_CONNECTIONS));
    let (mut tasks, mut open) = (JoinSet::new(), HashMap::<_, (AbortHandle, watch::Receiver<Activity>)>::new());
    while let Some(accepted) = stop.run_until_cancelled(listener.accept()).await {
        let (stream, peer) = match accepted {
            Ok(accepted) => accepted,
            Err(error) => {
                tracing::warn!(%error, "could not accept a connection");
                sleep(Duration::from_millis(100)).await;
                continue;
            }
        };
        // Refusing the new connection would let silent ones keep webhooks out, so the stalest one is closed instead.
        while tasks.len() >= capacity {
            let ended = match tasks.try_join_next_with_id() {
                Some(ended) => Some(ended),
                None => {
                    open.values().min_by_key(|(_, activity)| activity.borrow().0).inspect(|(task, _)| task.abort());
                    tasks.join_next_with_id().await
                }
            };
            ended.map(|ended| open.remove(&ended.map_or_else(|error| error.id(), |(id, ())| id)));
        }
        let (activity, watched) = watch::channel((Instant::now(), FIRST_HEADERS_TIMEOUT));
        let task = tasks.spawn(serve_connection(stream, peer, routes.clone(), activity, stop.clone()));
        open.insert(task.id(), (task, watched));
    }
    drop(listener);
    while tasks.join_next().await.is_some() {}
}

async fn serve_connection(
    stream: TcpStream,
    peer: SocketAddr,
    routes: Router,
    activity: watch::Sender<Activity>,
    stop: CancellationToken,
) {
    stream.set_nodelay(true).unwrap_or_default();
    let (routes, mut watched) = (TowerToHyperService::new(routes), activity.subscribe());
    let service = service_fn(|mut request: hyper::Request<hyper::body::Incoming>| {
        activity.send_replace((Instant::now(), REQUEST_TIMEOUT));
        request.extensions_mut().insert(ConnectInfo(peer));
        let (response, activity) = (routes.call(request), activity.clone());
        async move {
            let response = response.await;
            activity.send_replace((Instant::now(), IDLE_TIMEOUT));
            response
        }
    });
    let connection =
        http1::Builder::new().max_buf_size(MAX_HEADER_BYTES).serve_connection(TokioIo::new(stream), service);
    let (mut connection, mut is_stopping) = (std::pin::pin!(connection), false);
    loop {
        let (since, timeout) = *watched.borrow_and_update();
        tokio::select! {
            _ = connection.as_mut() => return,
            () = sleep_until(since + timeout) => return,
            _ = watched.changed() => {}
            () = stop.cancelled(), if !is_stopping => {
                connection.as_mut().graceful_shutdown();
                is_stopping = true;
            }
        }
    }
}

/// Returns the limit that is then in force.
fn raise_descriptor_limit() -> u64 {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let (current, wanted) = (current.unwrap_or(u64::MAX), WANTED_DESCRIPTORS.min(maximum.unwrap_or(u64::MAX)));
    let is_raised = current < wanted && setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), maximum }).is_ok();
    if is_raised { wanted } else { current }
}
