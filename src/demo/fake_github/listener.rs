//! What happens to every request: the log, the intercept, the quota, ETags and the delay.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::time::Instant;

use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, Method, Response, Uri};
use axum::serve::ListenerExt;
use percent_encoding::percent_decode_str;

use super::access::Caller;
use super::{LoggedRequest, Reply, Request, Shared, World, lock, routes};

pub(super) fn bind() -> std::io::Result<std::net::TcpListener> {
    let socket = std::net::TcpListener::bind("127.0.0.1:0")?;
    socket.set_nonblocking(true)?;
    Ok(socket)
}

pub(super) async fn serve(socket: std::net::TcpListener, github: Arc<Shared>) -> std::io::Result<()> {
    let socket = tokio::net::TcpListener::from_std(socket)?.tap_io(|stream| drop(stream.set_nodelay(true)));
    axum::serve(socket, axum::Router::new().fallback(receive).with_state(github)).await
}

async fn receive(
    State(github): State<Arc<Shared>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: String,
) -> Response<Body> {
    let arrived = Instant::now();
    let mut request = Request {
        method: method.to_string(),
        path: percent_decode_str(uri.path()).decode_utf8_lossy().into_owned(),
        query: url::form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes()).into_owned().collect(),
        headers,
        body,
        caller: None,
    };
    let reply = tokio::task::spawn_blocking(move || {
        request.caller = lock(&github.world).access.identify(request.header("authorization"));
        let entry = LoggedRequest {
            method: request.method.clone(),
            target: uri.to_string(),
            caller: request.caller,
            is_write: request.is_write(),
            arrived,
            answered: None,
            status: 0,
        };
        github.handle(request, entry)
    });
    let reply = reply.await.unwrap_or_else(|panic| Reply::error(500, &panic.to_string()));
    let response =
        reply.headers.iter().fold(Response::builder(), |response, (name, value)| response.header(name, value));
    response.status(reply.status).body(reply.body.into()).expect("statuses and headers are our own")
}

impl Shared {
    fn handle(self: Arc<Self>, request: Request, entry: LoggedRequest) -> Reply {
        let (arrived, target) = (entry.arrived, entry.target.clone());
        lock(&self.log).push(entry);

        let intercept = lock(&self.intercept).clone();
        let reply = match intercept {
            Some(intercept) => {
                let (github, asked) = (self.clone(), request.clone());
                intercept(&request, Box::new(move || github.answer(&asked)))
            }
            None => self.answer(&request),
        };
        let delay = lock(&self.world).delay;
        std::thread::sleep(delay.saturating_sub(arrived.elapsed()));

        let mut log = lock(&self.log);
        if let Some(entry) = log.iter_mut().rev().find(|entry| entry.arrived == arrived && entry.target == target) {
            (entry.answered, entry.status) = (Some(Instant::now()), reply.status);
        }
        reply
    }

    fn answer(self: &Arc<Self>, request: &Request) -> Reply {
        let (reply, deliveries) = self.change(|world| match request.caller {
            _ if request.header("user-agent").is_none() => Reply::error(403, "A User-Agent header is required"),
            None => Reply::error(401, "Bad credentials"),
            Some(Caller::Installation(id)) if world.access.suspended.contains(&id) => routes::suspended(),
            Some(_) if request.path.starts_with("/storage/") => routes::answer(self, world, request),
            Some(caller) => self.answer_within_quota(world, request, caller),
        });
        for delivery in deliveries {
            self.runtime.spawn(self.clone().send(delivery));
        }
        reply
    }

    fn answer_within_quota(&self, world: &mut World, request: &Request, caller: Caller) -> Reply {
        let resource = if request.path == "/graphql" { "graphql" } else { "core" };
        let reply = if world.access.remaining(caller, resource) == 0 {
            Reply::error(403, "API rate limit exceeded")
        } else {
            revalidated(request, routes::answer(self, world, request))
        };
        if reply.status != 304 && request.path != "/rate_limit" {
            *world.access.used.entry((caller, resource)).or_default() += 1;
        }
        reply
            .with_header("x-ratelimit-resource", resource)
            .with_header("x-ratelimit-limit", world.access.limit(caller))
            .with_header("x-ratelimit-remaining", world.access.remaining(caller, resource))
            .with_header("x-ratelimit-reset", world.access.resets_at.as_second())
    }
}

/// As on GitHub, an ETag is good for one token and ignores the links. A 304 has none, which is the harder case.
fn revalidated(request: &Request, reply: Reply) -> Reply {
    if request.method != "GET" || reply.status != 200 {
        return reply;
    }
    let mut hasher = DefaultHasher::new();
    (request.header("authorization"), &reply.body).hash(&mut hasher);
    let etag = format!("W/\"{:016x}\"", hasher.finish());
    let is_known = request.header("if-none-match") == Some(&etag);
    if is_known { Reply::bytes(304, "") } else { reply }.with_header("etag", etag)
}
