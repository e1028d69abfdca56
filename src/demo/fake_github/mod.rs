//! A stateful GitHub, in memory, served over real HTTP.
//!
//! [`World`] is its state, `routes` is its API, and [`FakeGitHub`] is the running server. User actions are in
//! [`super::scenario`].

pub mod access;
pub mod git;
pub mod model;
pub mod registration;
pub mod render;

mod listener;
mod message;
mod routes;
mod webhooks;

pub use message::{LoggedRequest, Reply, Request};
pub use model::World;
pub use webhooks::{Delivery, signature};

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::runtime::{Handle, Runtime};

/// Applies a request and gives GitHub's reply. It may be called later, on another thread, or not at all.
pub type Answer = Box<dyn FnOnce() -> Reply + Send>;
type Intercept = Arc<dyn Fn(&Request, Answer) -> Reply + Send + Sync>;

/// It runs on threads of its own until the last clone is dropped.
#[derive(Clone)]
pub struct FakeGitHub {
    shared: Arc<Shared>,
    _threads: Arc<Threads>,
}

struct Shared {
    url: String,
    /// Another origin, to which artifacts redirect.
    storage_url: String,
    world: Mutex<World>,
    log: Mutex<Vec<LoggedRequest>>,
    intercept: Mutex<Option<Intercept>>,
    runtime: Handle,
    http: reqwest::Client,
}

struct Threads(Option<Runtime>);

impl Drop for Threads {
    fn drop(&mut self) {
        // A plain drop would wait for slow intercepts, and panics inside another runtime.
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}

impl FakeGitHub {
    pub fn start() -> anyhow::Result<Self> {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
        let (api, storage) = (listener::bind()?, listener::bind()?);
        let shared = Arc::new(Shared {
            url: format!("http://{}", api.local_addr()?),
            storage_url: format!("http://{}", storage.local_addr()?),
            world: Mutex::default(),
            log: Mutex::default(),
            intercept: Mutex::default(),
            runtime: runtime.handle().clone(),
            http: reqwest::Client::builder().no_proxy().tls_certs_only([]).build()?,
        });
        for socket in [api, storage] {
            runtime.spawn(listener::serve(socket, shared.clone()));
        }
        Ok(Self { shared, _threads: Arc::new(Threads(Some(runtime))) })
    }

    /// The value for `GITHUB_API_URL`.
    pub fn url(&self) -> &str {
        &self.shared.url
    }

    /// The state, to read or to change without a webhook. No request is answered while it is held.
    pub fn world(&self) -> MutexGuard<'_, World> {
        lock(&self.shared.world)
    }

    /// Changes the state, then sends the webhooks that the change emitted and waits for their answers.
    pub fn act<T>(&self, change: impl FnOnce(&mut World) -> T) -> T {
        let (result, deliveries) = self.shared.change(change);
        for delivery in deliveries {
            self.block_on(self.shared.clone().send(delivery));
        }
        result
    }

    /// Puts `intercept` in front of every request, in place of any earlier one. It has a thread to itself, so it may
    /// sleep or act on the scenario, and it runs to its end even if the caller disconnects.
    pub fn intercept(&self, intercept: impl Fn(&Request, Answer) -> Reply + Send + Sync + 'static) {
        *lock(&self.shared.intercept) = Some(Arc::new(intercept));
    }

    pub fn stop_intercepting(&self) {
        *lock(&self.shared.intercept) = None;
    }

    /// Every request so far, in order of arrival.
    pub fn requests(&self) -> Vec<LoggedRequest> {
        lock(&self.shared.log).clone()
    }

    /// As [`Self::requests`], and forgets them.
    pub fn take_requests(&self) -> Vec<LoggedRequest> {
        std::mem::take(&mut lock(&self.shared.log))
    }

    /// How long it is since a request last arrived or was answered, if one has.
    pub fn idle_time(&self) -> Option<std::time::Duration> {
        let log = lock(&self.shared.log);
        let recent = log.iter().rev().take(200).map(|request| request.answered.unwrap_or_else(std::time::Instant::now));
        recent.max().map(|moment| moment.elapsed())
    }

    /// An HTTP client for loopback, to be used through [`Self::block_on`].
    pub fn http(&self) -> reqwest::Client {
        self.shared.http.clone()
    }

    /// Runs `work` on the fake GitHub's threads, which makes it safe to call from inside another runtime too.
    pub fn block_on<T: Send + 'static>(&self, work: impl Future<Output = T> + Send + 'static) -> T {
        let (sender, receiver) = std::sync::mpsc::channel();
        self.shared.runtime.spawn(async move { sender.send(work.await) });
        receiver.recv().expect("the fake GitHub runs for as long as a FakeGitHub exists")
    }
}

impl Shared {
    fn change<T>(&self, change: impl FnOnce(&mut World) -> T) -> (T, Vec<Delivery>) {
        let mut world = lock(&self.world);
        (change(&mut world), std::mem::take(&mut world.outbox))
    }
}

/// A failed assertion in one thread must not hide behind a poisoned lock in another.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
