//! Detecting that GitHub's API lags behind its own webhook.

use aws_lc_rs::digest::SHA256;

use crate::facts::sweep::{JobKind, Results, Sweep};
use crate::gather::Gathered;
use crate::github::reads::{Comment, ReviewState};
use crate::store::Hint;

pub fn digest(text: &str) -> String {
    hex::encode(aws_lc_rs::digest::digest(&SHA256, text.as_bytes()))
}

/// Whether what was gathered still shows the state before the event. A late event looks the same, so callers wait
/// only for a while.
pub fn lags(hint: &Hint, gathered: &Gathered) -> bool {
    let (pull, context, comments) = match gathered {
        Gathered::Inactive(pull) => return *hint == Hint::Active || *hint == Hint::HeadLeft(pull.head.clone()),
        Gathered::Ready { pull, context, comments, .. } => (pull, context, comments),
    };
    let comment = |url: &str| comments.iter().find(|comment| comment.html_url == url);
    let run = |id: u64| context.facts.sweeps.judged.as_ref().filter(|sweep| sweep.id == id);
    let is_current = |comment: &Comment| comment.state != Some(ReviewState::Dismissed);
    match hint {
        Hint::HeadLeft(old) => pull.head == *old,
        Hint::Closed => true,
        Hint::Written { url, digest: written } => comment(url).is_none_or(|comment| digest(&comment.body) != *written),
        Hint::Withdrawn(url) => comment(url).is_some_and(is_current),
        Hint::RunStarted(id) => run(*id).is_some_and(|sweep| !sweep.is_running()),
        Hint::RunEnded(id) => match &context.facts.sweeps.judged {
            Some(_) => run(*id).is_some_and(|sweep| sweep.is_running() || lacks_results(sweep)),
            None => context.facts.signoff().is_some(),
        },
        Hint::Active | Hint::Retargeted | Hint::ChangesRequested(_) | Hint::AccessChanged(_) | Hint::Overflow => false,
    }
}

fn lacks_results(sweep: &Sweep) -> bool {
    sweep.is_green() && sweep.ran(JobKind::Eval).next().is_some() && sweep.evals == Results::Missing
}
