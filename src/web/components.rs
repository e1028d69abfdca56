//! Small pieces that several pages show.

use jiff::Timestamp;
use maud::{Markup, html};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::checks::{Excepted, Override, Status};
use crate::report::{Span, spans};
use crate::store::history::Pull;
use crate::syntax::text::short_sha;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_');

/// A path or the value of a query, encoded for a URL.
pub fn encoded(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED).to_string()
}

pub fn pull_address(repository: &str, number: i64) -> String {
    format!("/pulls/{}/{number}", encoded(repository))
}

pub fn config_address(repository: &str, config: &str) -> String {
    format!("/configs/{}/{}", encoded(repository), encoded(config).replace('/', "%2F"))
}

/// A check's message, with its code spans.
pub fn message(text: &str) -> Markup {
    html! {
        @for span in spans(text) {
            @match span {
                Span::Text(words) => (words),
                Span::Code(quoted) => code { (quoted) },
            }
        }
    }
}

/// A link to another site. Anything but a web address stays text.
pub fn external_link(url: &str, label: Markup) -> Markup {
    html! {
        @if url.starts_with("https://") || url.starts_with("http://") { a href=(url) { (label) } } @else { (label) }
    }
}

pub fn commit(repository_url: &str, sha: &str) -> Markup {
    external_link(&format!("{repository_url}/commit/{}", encoded(sha)), html! { code { (short_sha(sha)) } })
}

/// A verdict, or the state of a pull request, by its name.
pub fn badge(name: &str) -> Markup {
    let tone = match name {
        "pass" => "pass",
        "rejected" => "fail",
        "pending" => "pending",
        "error" => "warn",
        "merged" => "merged",
        _ => "na",
    };
    html! { span.badge.(tone) { (name) } }
}

/// What holds for a pull request's head.
pub fn pull_badge(pull: &Pull) -> Markup {
    match (pull.verdict.as_str(), pull.outdated.as_deref()) {
        ("none", Some("withdrawn")) => badge("withdrawn"),
        ("none", _) => badge("not judged"),
        (verdict, _) => badge(verdict),
    }
}

/// Whether a verdict holds for its pull request's head, or held at the merge.
pub fn is_current(pull: &Pull, verdict_id: i64) -> bool {
    pull.last_verdict_id == Some(verdict_id) && pull.outdated.is_none()
}

/// The name to show for a verdict. A pass that no longer holds must not look like one that does.
pub fn shown_verdict(verdict: &str, is_current: bool) -> &str {
    if verdict == "pass" && !is_current { "outdated" } else { verdict }
}

/// Why no verdict holds for a pull request's head.
pub fn outdated_notice(pull: &Pull) -> &'static str {
    match (pull.state.as_str(), pull.outdated.as_deref()) {
        ("merged", Some("withdrawn")) => "It was merged while the status of its commit was not green.",
        ("merged", _) => "The merged commit was never judged.",
        (_, Some("withdrawn")) => "The status of its commit is not green, although the last verdict was.",
        ("open", Some(_)) => "The head has moved, and the new commit is not judged yet.",
        ("open", None) => "It is not judged yet.",
        ("draft", _) => "Drafts are not judged.",
        _ => "Its last commit was never judged.",
    }
}

pub fn override_note(granted: &Override) -> Markup {
    html! { (external_link(&granted.url, html! { "Overridden" })) " by " bdi { (granted.by) } ": " bdi { (granted.reason) } }
}

pub fn exception_note(exception: &Excepted) -> Markup {
    html! {
        (external_link(&exception.url, html! { "Excepted by the policy" }))
        @if let Some(day) = exception.until { " until " (day) } ": " bdi { (exception.reason) }
    }
}

/// A check's status as a sign, which tells it without colour too.
pub fn mark(status: Status) -> Markup {
    let outline = match status {
        Status::Pass => "M4.5 8.3l2.4 2.4 4.6-5",
        Status::Fail => "M5.3 5.3l5.4 5.4m0-5.4l-5.4 5.4",
        Status::Warn => "M8 4.3v4.4m0 2.9v.1",
        Status::Pending => "M8 4.5V8l2.3 1.6",
        Status::Na => "M5 8h6",
    };
    html! {
        svg.mark.(status.as_str()) viewBox="0 0 16 16" role="img" aria-label=(status.label()) {
            circle cx="8" cy="8" r="8" {}
            path d=(outline) {}
        }
    }
}

pub fn time(at: Timestamp) -> Markup {
    html! { time datetime=(at) { (at.strftime("%-d %b %Y, %H:%M:%S UTC")) } }
}

/// The links under a list that has more than one page.
pub fn pager(back: Option<(&str, String)>, on: Option<(&str, String)>) -> Markup {
    html! {
        nav.pager aria-label="Pages" {
            @if let Some((label, address)) = back { a.button href=(address) { "← " (label) } }
            @if let Some((label, address)) = on { a.button.on href=(address) { (label) " →" } }
        }
    }
}
