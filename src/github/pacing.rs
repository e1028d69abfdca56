//! Staying under GitHub's secondary rate limits, which no reply header reports.
//!
//! GitHub allows 900 points a minute for each endpoint (a read costs 1 and a write 5), and 80 new items a minute and
//! 500 an hour. It does not say whether a status is such an item, so background work assumes that it is.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use itertools::Itertools;
use reqwest::Method;
use tokio::time::Instant;

use super::Error;
use super::call::{Call, RequestKind};

const MINUTE: Duration = Duration::from_secs(60);
const HOUR: Duration = Duration::from_secs(3600);
const WRITE_POINTS: usize = 5;

const MAX_POINTS_PER_MINUTE: usize = 850;
const MAX_COMMENTS_PER_MINUTE: usize = 75;
const MAX_COMMENTS_PER_HOUR: usize = 480;
/// Background jobs start only below these limits, which leaves the rest to events.
const BACKGROUND_POINTS_PER_MINUTE: usize = 450;
const BACKGROUND_ITEMS_PER_MINUTE: usize = 65;
const BACKGROUND_COMMENTS_PER_HOUR: usize = 350;

/// The path segments that identify an endpoint. All others are names and ids.
const ENDPOINT_WORDS: &str = "artifacts blobs check-runs collaborators comments commits compare graphql issues jobs memberships \
                              pulls reactions ref reviews runs statuses timeline trees zip zipball";

/// The times of recent requests, oldest first.
#[derive(Default)]
struct Window(VecDeque<Instant>);

#[derive(Default)]
pub(super) struct Pacer {
    /// One entry for each point.
    points: HashMap<String, Window>,
    comments: Window,
    /// New comments and statuses.
    items: Window,
}

impl Window {
    fn record(&mut self, count: usize, keep: Duration, now: Instant) {
        self.0.drain(..self.0.partition_point(|time| *time + keep <= now));
        self.0.extend(std::iter::repeat_n(now, count));
    }

    /// How long until the last `period` has fewer than `limit` entries.
    fn wait(&self, limit: usize, period: Duration, now: Instant) -> Duration {
        let oldest = self.0.len().checked_sub(limit).and_then(|index| self.0.get(index));
        oldest.map_or(Duration::ZERO, |time| (*time + period).saturating_duration_since(now))
    }
}

impl Pacer {
    /// Records the call and returns zero, or returns how long it must wait. A status never waits, as it may withdraw
    /// a green. A comment fails instead of waiting, because its job holds the lock on the status.
    pub fn admit(&mut self, call: &Call<'_>, now: Instant) -> Result<Duration, Error> {
        let is_new = call.kind != RequestKind::Read && call.method == Method::POST;
        let points = self.points.entry(endpoint(call)).or_default();
        let mut wait = points.wait(MAX_POINTS_PER_MINUTE, MINUTE, now);
        match call.kind {
            RequestKind::Read if !wait.is_zero() => return Ok(wait),
            RequestKind::Read | RequestKind::Write => {}
            RequestKind::Comment => {
                if is_new {
                    wait = wait.max(self.comments.wait(MAX_COMMENTS_PER_MINUTE, MINUTE, now));
                    wait = wait.max(self.comments.wait(MAX_COMMENTS_PER_HOUR, HOUR, now));
                }
                if !wait.is_zero() {
                    return Err(Error::CommentsPaused { wait });
                }
                self.comments.record(is_new.into(), HOUR, now);
            }
        }
        points.record(if call.kind == RequestKind::Read { 1 } else { WRITE_POINTS }, MINUTE, now);
        self.items.record(is_new.into(), MINUTE, now);
        Ok(Duration::ZERO)
    }

    /// How long a background job should wait before it starts.
    pub fn background_delay(&self, now: Instant) -> Duration {
        let points = self.points.values().map(|points| points.wait(BACKGROUND_POINTS_PER_MINUTE, MINUTE, now));
        let items = self.items.wait(BACKGROUND_ITEMS_PER_MINUTE, MINUTE, now);
        points.fold(items, Duration::max).max(self.comments.wait(BACKGROUND_COMMENTS_PER_HOUR, HOUR, now))
    }
}

fn endpoint(call: &Call<'_>) -> String {
    let is_word = |segment: &&str| ENDPOINT_WORDS.split(' ').contains(segment);
    format!("{} {}", call.method, call.url.path().split('/').filter(is_word).join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn call(kind: RequestKind, path: &str) -> Call<'static> {
        let method = if kind == RequestKind::Read { Method::GET } else { Method::POST };
        Call { method, kind, ..Call::get(format!("http://127.0.0.1/repos/a/b/{path}").parse().unwrap()) }
    }

    #[test]
    fn reads_of_one_endpoint_delay_background_work_first_and_never_another_endpoint() {
        let (mut pacer, now) = (Pacer::default(), Instant::now());
        for number in 0..MAX_POINTS_PER_MINUTE {
            assert_eq!(pacer.background_delay(now).is_zero(), number < BACKGROUND_POINTS_PER_MINUTE);
            assert_eq!(pacer.admit(&call(RequestKind::Read, &format!("pulls/{number}")), now), Ok(Duration::ZERO));
        }
        assert_eq!(pacer.admit(&call(RequestKind::Read, "pulls/1"), now + MINUTE / 4), Ok(MINUTE * 3 / 4));
        assert_eq!(pacer.admit(&call(RequestKind::Read, "pulls/1/reviews"), now), Ok(Duration::ZERO));
        assert_eq!(pacer.admit(&call(RequestKind::Read, "pulls/1"), now + MINUTE), Ok(Duration::ZERO));
    }

    #[test]
    fn comments_stop_at_the_limits_of_the_minute_and_the_hour_and_statuses_do_not() {
        let (mut pacer, start) = (Pacer::default(), Instant::now());
        let (comment, status) =
            (call(RequestKind::Comment, "issues/1/comments"), call(RequestKind::Write, "statuses/a"));
        let mut posted = |minute| (0..200).filter(|_| pacer.admit(&comment, start + MINUTE * minute).is_ok()).count();
        assert_eq!([0, 1, 2, 3, 4, 5, 6, 7, 60].map(&mut posted), [75, 75, 75, 75, 75, 75, 30, 0, 75]);
        assert!((0..500).all(|_| pacer.admit(&status, start + HOUR) == Ok(Duration::ZERO)));
    }
}
