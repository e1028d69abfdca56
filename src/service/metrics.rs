//! What `/metrics` shows.

use std::sync::atomic::AtomicI64;
use std::time::Duration;

use axum::http::StatusCode;
use jiff::Timestamp;
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use tokio::time::timeout;

use super::Service;
use crate::checks::Verdict;
use crate::store::JobState;

/// Well below the ten seconds after which Prometheus gives up on a scrape.
const QUEUE_TIMEOUT: Duration = Duration::from_secs(6);

type Labelled<M> = Family<Vec<(&'static str, String)>, M>;

pub struct Metrics {
    webhooks: Labelled<Counter>,
    verdicts: Labelled<Counter>,
    checks: Labelled<Counter>,
    latency: Histogram,
}

impl Default for Metrics {
    fn default() -> Self {
        Self {
            webhooks: Family::default(),
            verdicts: Family::default(),
            checks: Family::default(),
            latency: Histogram::new(exponential_buckets(0.025, 2.0, 15)),
        }
    }
}

impl Metrics {
    pub fn count_webhook(&self, answer: StatusCode) {
        self.webhooks.get_or_create(&label("code", answer.as_str())).inc();
    }

    pub fn count_verdict(&self, verdict: &Verdict) {
        self.verdicts.get_or_create(&label("verdict", verdict.decision.as_str())).inc();
        for row in &verdict.checks {
            self.checks.get_or_create(&[label("check", &row.id), label("status", row.status.as_str())].concat()).inc();
        }
    }

    pub fn observe_status(&self, event_at: Timestamp) {
        self.latency.observe(Timestamp::now().duration_since(event_at).as_secs_f64());
    }
}

fn label(name: &'static str, value: impl ToString) -> Vec<(&'static str, String)> {
    vec![(name, value.to_string())]
}

impl Service {
    /// In the OpenMetrics text format. The queue's figures are left out while the database is down.
    pub async fn metrics(&self) -> String {
        let mut registry = Registry::with_prefix("signoff_gate");
        let own = &self.metrics;
        registry.register("webhooks", "Webhooks, by our answer", own.webhooks.clone());
        registry.register("verdicts", "New verdicts", own.verdicts.clone());
        registry.register("checks", "Rows of new verdicts", own.checks.clone());
        registry.register(
            "event_to_status_seconds",
            "From a webhook to the status that it changed",
            own.latency.clone(),
        );

        let (stats, calls, quotas) = (self.app.stats(), Labelled::<Counter>::default(), Labelled::<Gauge>::default());
        for (outcome, count) in stats.calls {
            calls.get_or_create(&label("outcome", outcome)).inc_by(count);
        }
        for (installation, quota) in stats.quotas {
            quotas.get_or_create(&label("installation", installation)).set(quota.remaining.cast_signed());
        }
        registry.register("github_calls", "Requests to GitHub", calls);
        registry.register("github_quota_remaining", "Calls left in this hour", quotas);

        let (is_writable, jobs) =
            futures::join!(self.is_database_writable(), timeout(QUEUE_TIMEOUT, self.store.jobs()));
        let writable = Gauge::<i64, AtomicI64>::default();
        writable.set(is_writable.into());
        registry.register("database_writable", "1 if the database accepts writes", writable);

        if let Ok(Ok(jobs)) = jobs {
            let (depth, age) = (Labelled::<Gauge>::default(), Gauge::<i64, AtomicI64>::default());
            for state in JobState::ALL {
                depth
                    .get_or_create(&label("state", state.as_str()))
                    .inc_by(jobs.iter().map(|job| i64::from(job.state == state)).sum());
            }
            let oldest = jobs.iter().find(|job| !matches!(job.state, JobState::Dead | JobState::Delayed));
            age.set(oldest.map_or(0, |job| Timestamp::now().duration_since(job.queued_at).as_secs()));
            registry.register("queue_depth", "Jobs of all replicas", depth);
            registry.register("queue_age_seconds", "How long the oldest live job has waited", age);
        }
        let mut text = String::new();
        encode(&mut text, &registry).map(|()| text).unwrap_or_default()
    }
}
