//! The replicas and their database, and the faults that hit them.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use itertools::Itertools;
use signoff_gate::demo::scenario::Pull;
use signoff_gate::demo::server::{Deployment, Server};

use crate::common::postgres::Postgres;
use crate::proxy::Proxy;
use crate::{Args, common, huge_change};

const DATABASE_OUTAGE: Duration = Duration::from_secs(5);

pub struct Cluster<'a> {
    deployment: &'a Deployment,
    replicas: Vec<Server>,
    pub postgres: Postgres,
    proxy: Proxy,
    peak_of_killed: f64,
}

impl<'a> Cluster<'a> {
    pub fn start(deployment: &'a Deployment) -> anyhow::Result<Self> {
        let postgres = Postgres::start()?;
        let mut cluster = Self {
            deployment,
            replicas: Vec::new(),
            proxy: Proxy::start(postgres.port())?,
            postgres,
            peak_of_killed: 0.0,
        };
        cluster.add_replica()?;
        cluster.add_replica()?;
        Ok(cluster)
    }

    fn add_replica(&mut self) -> anyhow::Result<()> {
        self.replicas.push(self.deployment.serve(&[
            ("DATABASE_URL", &Postgres::url_on(self.proxy.port)),
            ("SIGNOFF_GATE_RECONCILE_SECONDS", "60"),
            ("SIGNOFF_GATE_LEASE_SECONDS", "5"),
        ])?);
        Ok(())
    }

    /// Kills the older replica at even steps through the events, and crashes Postgres halfway. The failover comes after
    /// the last kill, so that the replicas must recover by themselves.
    pub fn inject_faults(&mut self, args: &Args, played: &AtomicUsize, huge: &Pull) -> anyhow::Result<()> {
        enum Fault {
            Kill,
            Crash,
            Failover,
            HugePush,
        }
        let events = args.events.get();
        let kills = (1..=args.kills).map(|number| (events * number / (args.kills + 1), Fault::Kill));
        let failover = events - events / (args.kills + 1) / 2;
        let pushes = (1..5).map(|number| (events * number / 5, Fault::HugePush));
        for (due, fault) in kills
            .chain(pushes)
            .chain([(events / 2, Fault::Crash), (failover, Fault::Failover)])
            .sorted_by_key(|(due, _)| *due)
        {
            while played.load(Ordering::Relaxed) < due {
                thread::sleep(Duration::from_millis(20));
            }
            match fault {
                Fault::Kill => {
                    eprintln!("event {due}: kill -9");
                    self.peak_of_killed = self.peak_memory();
                    self.replicas.remove(0);
                    self.add_replica()?;
                }
                Fault::HugePush => drop(huge.push(huge_change(due))),
                Fault::Failover => {
                    eprintln!("event {due}: Postgres goes silent");
                    self.proxy.go_silent();
                    thread::sleep(DATABASE_OUTAGE);
                    self.proxy.recover();
                }
                Fault::Crash => {
                    eprintln!("event {due}: Postgres crashes");
                    self.postgres.crash();
                    thread::sleep(DATABASE_OUTAGE);
                    self.postgres.resume()?;
                }
            }
        }
        Ok(())
    }

    pub fn peak_memory(&self) -> f64 {
        let peaks = self.replicas.iter().filter_map(|replica| common::memory(replica.pid(), "VmHWM"));
        peaks.fold(self.peak_of_killed, f64::max)
    }
}
