//! Which commit was the head at a given moment, by GitHub's clock and ours. Commit dates are the author's to choose.

use std::collections::BTreeSet;

use jiff::Timestamp;

use crate::facts::{CommitSha, HeadObservation, InvalidReason, PullHistory};

/// Every observation of a head, oldest first.
pub struct HeadTimeline(Vec<HeadObservation>);

impl HeadTimeline {
    /// `runs` were created on the head of their moment. Our record may lag, and a review may name a commit that was
    /// already replaced, so neither may bring back a commit that something else shows to be older.
    pub fn new(runs: Vec<HeadObservation>, history: &PullHistory, reviews: Vec<HeadObservation>) -> Self {
        let mut all = runs;
        let mut recorded = BTreeSet::new();
        for seen in &history.heads {
            let returned = !recorded.insert(&seen.commit);
            if returned || !all.iter().any(|other| other.commit == seen.commit && other.at <= seen.at) {
                all.push(seen.clone());
            }
        }
        for seen in reviews {
            if all.iter().all(|other| other.commit != seen.commit) {
                all.push(seen);
            }
        }
        all.sort_by_key(|seen| seen.at);
        Self(all)
    }

    /// GitHub's clock counts seconds, so a push in the same second is taken to have come later.
    pub fn at(&self, moment: Timestamp) -> Option<&HeadObservation> {
        self.0.iter().rev().find(|seen| seen.at < moment)
    }

    /// The head at `moment` when the server has no record of it. A force-push can hide a commit that started no run.
    pub fn unrecorded_at(
        &self,
        moment: Timestamp,
        force_pushes: &[HeadObservation],
    ) -> Result<CommitSha, InvalidReason> {
        if force_pushes.iter().any(|push| push.at >= moment) {
            return Err(InvalidReason::ForcePushed);
        }
        let newest = force_pushes.iter().chain(self.at(moment)).max_by_key(|seen| seen.at);
        newest.map(|seen| seen.commit.clone()).filter(|commit| !commit.is_empty()).ok_or(InvalidReason::Undated)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn second(count: i64) -> Timestamp {
        Timestamp::from_second(count).unwrap()
    }

    fn seen(observations: &[(&str, i64)]) -> Vec<HeadObservation> {
        observations.iter().map(|(commit, at)| HeadObservation { commit: (*commit).into(), at: second(*at) }).collect()
    }

    fn head_at(heads: &HeadTimeline, moment: i64) -> Option<&str> {
        heads.at(second(moment)).map(|seen| &*seen.commit)
    }

    #[test]
    fn a_push_in_the_same_second_was_not_signed() {
        let heads = HeadTimeline::new(seen(&[("b", 20), ("a", 10)]), &PullHistory::default(), Vec::new());
        assert_eq!([10, 20, 21].map(|moment| head_at(&heads, moment)), [None, Some("a"), Some("b")]);
    }

    #[test]
    fn a_late_webhook_or_a_stale_review_restores_no_old_head() {
        let history = PullHistory { heads: seen(&[("a", 30)]), ..PullHistory::default() };
        let heads = HeadTimeline::new(seen(&[("a", 10), ("b", 20)]), &history, seen(&[("a", 35)]));
        assert_eq!(head_at(&heads, 40), Some("b"));
    }

    #[test]
    fn our_record_shows_a_return_to_an_earlier_commit() {
        let history = PullHistory { heads: seen(&[("a", 11), ("b", 21), ("a", 30)]), ..PullHistory::default() };
        assert_eq!(head_at(&HeadTimeline::new(seen(&[("a", 10), ("b", 20)]), &history, Vec::new()), 40), Some("a"));
    }

    #[test]
    fn force_pushes_date_what_follows_and_void_what_precedes() {
        let heads = HeadTimeline::new(seen(&[("a", 10)]), &PullHistory::default(), Vec::new());
        assert_eq!(heads.unrecorded_at(second(30), &seen(&[("b", 20)])), Ok("b".into()));
        assert_eq!(heads.unrecorded_at(second(15), &seen(&[("b", 20)])), Err(InvalidReason::ForcePushed));
        assert_eq!(heads.unrecorded_at(second(5), &[]), Err(InvalidReason::Undated));
    }
}
