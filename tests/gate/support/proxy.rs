//! A TCP proxy on loopback that can go silent, as a database does in a failover.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

pub struct Proxy {
    pub port: u16,
    state: Arc<State>,
}

#[derive(Default)]
struct State {
    /// Only the connections that were opened in the current epoch carry data.
    epoch: AtomicU32,
    is_down: AtomicBool,
    is_dropped: AtomicBool,
    /// Kept open, so that neither side learns anything.
    silenced: Mutex<Vec<TcpStream>>,
}

impl Proxy {
    pub fn start(target_port: u16) -> io::Result<Self> {
        let (listener, state) = (TcpListener::bind("127.0.0.1:0")?, Arc::<State>::default());
        let proxy = Self { port: listener.local_addr()?.port(), state: state.clone() };
        thread::spawn(move || {
            for client in listener.incoming().flatten().take_while(|_| !state.is_dropped.load(Ordering::SeqCst)) {
                // If the target refuses, the client is disconnected.
                connect(&state, client, target_port).ok();
            }
        });
        Ok(proxy)
    }

    /// Existing connections stay open and never carry data again. New ones do the same, until [`Self::recover`].
    pub fn go_silent(&self) {
        self.state.is_down.store(true, Ordering::SeqCst);
        self.state.epoch.fetch_add(1, Ordering::SeqCst);
    }

    pub fn recover(&self) {
        self.state.epoch.fetch_add(1, Ordering::SeqCst);
        self.state.is_down.store(false, Ordering::SeqCst);
    }
}

fn connect(state: &Arc<State>, client: TcpStream, target_port: u16) -> io::Result<()> {
    let (server, epoch) = (TcpStream::connect(("127.0.0.1", target_port))?, state.epoch.load(Ordering::SeqCst));
    for (mut from, mut to) in [(client.try_clone()?, server.try_clone()?), (server, client)] {
        let state = state.clone();
        to.set_nodelay(true)?;
        thread::spawn(move || {
            let mut buffer = [0; 16 << 10];
            loop {
                let length = from.read(&mut buffer).unwrap_or(0);
                if state.is_down.load(Ordering::SeqCst) || state.epoch.load(Ordering::SeqCst) != epoch {
                    return state.silenced.lock().expect("no holder panics").extend([from, to]);
                }
                if length == 0 || to.write_all(&buffer[..length]).is_err() {
                    return to.shutdown(Shutdown::Both).unwrap_or_default();
                }
            }
        });
    }
    Ok(())
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.state.is_dropped.store(true, Ordering::SeqCst);
        // Wakes the listener, which then ends.
        TcpStream::connect(("127.0.0.1", self.port)).ok();
    }
}
