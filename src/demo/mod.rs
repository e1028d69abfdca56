//! A GitHub stand-in, and what it takes to run the real binary against it. `signoff-gate demo`, the tests, the soak
//! and the benchmark all use it. Everything is on loopback, and every call here blocks.

pub mod fixtures;
pub mod hub;
pub mod postgres;
pub mod scene;
pub mod server;
pub mod story;

use std::time::{Duration, Instant};

/// Polls until `found` gives something, for at most `patience`.
pub fn wait_for<T>(what: &str, patience: Duration, mut found: impl FnMut() -> Option<T>) -> anyhow::Result<T> {
    let started = Instant::now();
    loop {
        if let Some(value) = found() {
            return Ok(value);
        }
        anyhow::ensure!(started.elapsed() < patience, "waited {patience:?} for {what}");
        std::thread::sleep((started.elapsed() / 20).clamp(Duration::from_millis(2), Duration::from_millis(50)));
    }
}

/// A loopback port that was free a moment ago.
pub fn free_port() -> std::io::Result<u16> {
    Ok(std::net::TcpListener::bind("127.0.0.1:0")?.local_addr()?.port())
}
