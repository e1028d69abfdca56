//! A fake GitHub, and helpers that run the real binary against it. `signoff-gate demo`, the tests, the soak
//! and the benchmark all use it. Everything is on loopback, and every call here blocks.

pub mod fake_github;
pub mod fixtures;
pub mod scenario;
pub mod server;
pub mod walkthrough;

use std::io::ErrorKind;
use std::net::TcpListener;
use std::ops::Range;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

/// Below the ephemeral range, where any connection could take the port while a server starts.
const PORTS: Range<u16> = 12_000..32_000;

/// Polls until `found` returns a value, for at most `timeout`.
pub fn wait_for<T>(what: &str, timeout: Duration, mut found: impl FnMut() -> Option<T>) -> anyhow::Result<T> {
    let started = Instant::now();
    loop {
        if let Some(value) = found() {
            return Ok(value);
        }
        anyhow::ensure!(started.elapsed() < timeout, "waited {timeout:?} for {what}");
        std::thread::sleep((started.elapsed() / 20).clamp(Duration::from_millis(2), Duration::from_millis(50)));
    }
}

/// A loopback port that was free a moment ago, and that this process has not been given recently.
pub fn free_port() -> std::io::Result<u16> {
    static NEXT: LazyLock<AtomicUsize> = LazyLock::new(|| fastrand::usize(..PORTS.len()).into());
    let mut ports = PORTS.map(|_| PORTS.start + (NEXT.fetch_add(1, Ordering::Relaxed) % PORTS.len()) as u16);
    ports.find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).ok_or(ErrorKind::AddrNotAvailable.into())
}
