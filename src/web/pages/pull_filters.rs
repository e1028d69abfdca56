//! The query of the list of pull requests, and the form that sets it.

use std::collections::BTreeMap;

use itertools::Itertools;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use maud::{Markup, html};

use crate::policy::{CHECKS, Check};
use crate::store::history::PullSearch;
use crate::syntax::text::shorten;
use crate::web::components::encoded;
use crate::web::request::PageError;

const STATES: [&str; 5] = ["open", "draft", "merged", "closed", "all"];
const VERDICTS: [&str; 5] = ["pass", "pending", "rejected", "error", "none"];
const NAMES: [&str; 7] = ["state", "verdict", "check", "q", "config", "rejected_from", "rejected_to"];
const MAX_WORDS: usize = 20;
const MAX_VALUE_LEN: usize = 300;

/// The filters that are set. An empty value, as a form sends it, sets nothing.
pub struct Filters {
    values: BTreeMap<&'static str, String>,
    pub search: PullSearch,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
}

impl Filters {
    pub fn parse(query: &[(String, String)]) -> Result<Self, PageError> {
        let mut values = BTreeMap::new();
        for (name, value) in query.iter().map(|(name, value)| (name, value.trim())).filter(|(_, it)| !it.is_empty()) {
            let Some(name) = NAMES.into_iter().find(|known| known == name) else { continue };
            if value.chars().count() > MAX_VALUE_LEN {
                return Err(bad(name, value, &format!("at most {MAX_VALUE_LEN} characters")));
            }
            if values.insert(name, value.to_owned()).is_some() {
                return Err(PageError::BadQuery(format!("The filter \"{name}\" is given twice.")));
            }
        }
        let one_of = |name: &str, allowed: &[&str]| match values.get(name) {
            Some(value) if !allowed.contains(&&*value.to_lowercase()) => {
                Err(bad(name, value, &format!("one of {}", allowed.join(", "))))
            }
            value => Ok(value.map(|value| value.to_lowercase())),
        };
        let check = values.get("check").map(|name| {
            let check =
                Check::named(&name.to_lowercase()).ok_or_else(|| bad("check", name, "the id or number of a check"));
            check.map(|check| check.id.as_str().to_owned())
        });
        let time = |name: &str, day: fn(Date) -> Option<Date>| {
            let parse = |value: &str| TimeZone::UTC.to_timestamp(day(value.parse().ok()?)?.into()).ok();
            values
                .get(name)
                .map(|value| parse(value).ok_or_else(|| bad(name, value, "a date such as 2026-08-01")))
                .transpose()
        };
        let (since, until) = (time("rejected_from", Some)?, time("rejected_to", |day| day.tomorrow().ok())?);
        let words = values.get("q").into_iter().flat_map(|words| words.split_whitespace()).map(str::to_owned);
        let search = PullSearch {
            state: Some(one_of("state", &STATES)?.unwrap_or("open".to_owned())).filter(|state| state != "all"),
            verdict: one_of("verdict", &VERDICTS)?,
            check: check.transpose()?,
            config: values.get("config").cloned(),
            words: words.collect(),
            rejected: since.or(until).is_some(),
        };
        if search.words.len() > MAX_WORDS {
            return Err(bad("q", &search.words.join(" "), &format!("at most {MAX_WORDS} words")));
        }
        Ok(Self { values, search, since, until })
    }

    pub fn state(&self) -> &str {
        self.search.state.as_deref().unwrap_or("all")
    }

    pub fn is_narrowed(&self) -> bool {
        self.values.keys().any(|name| *name != "state")
    }

    /// The address of this list with some values replaced. An empty one is left out.
    pub fn address(&self, replaced: &[(&str, &str)]) -> String {
        let kept = self.values.iter().filter(|(name, _)| replaced.iter().all(|(other, _)| other != *name));
        let pairs = kept.map(|(name, value)| (*name, value.as_str())).chain(replaced.iter().copied());
        let query =
            pairs.filter(|(_, value)| !value.is_empty()).map(|(name, value)| format!("{name}={}", encoded(value)));
        format!("/pulls?{}", query.format("&")).trim_end_matches('?').to_owned()
    }

    pub fn form(&self, by_verdict: &BTreeMap<String, i64>, by_state: &BTreeMap<String, i64>) -> Markup {
        let count = |totals: &BTreeMap<String, i64>, name: &str| match name {
            "all" | "" => totals.values().sum(),
            _ => totals.get(name).copied().unwrap_or(0),
        };
        let verdict = self.search.verdict.as_deref().unwrap_or_default();
        let is_shown =
            |name: &&str| !["error", "none"].contains(name) || *name == verdict || count(by_verdict, name) > 0;
        let label = |name| match name {
            "" => "any verdict",
            "none" => "no verdict",
            name => name,
        };
        html! {
            nav.tabs aria-label="State" {
                @for state in STATES {
                    a href=(self.address(&[("state", state)])) aria-current=[(state == self.state()).then_some("page")] {
                        (state) span.count { (count(by_state, state)) }
                    }
                }
            }
            form.search action="/pulls" role="search" {
                input type="search" name="q" value=[self.values.get("q")] maxlength=(MAX_VALUE_LEN)
                    placeholder="Number, author or title" aria-label="Number, author or words of the title";
                select name="check" aria-label="A check that fails or warns" {
                    option value="" { "Any check" }
                    @for check in CHECKS {
                        @let id = check.id.as_str();
                        option value=(id) selected[self.search.check.as_deref() == Some(id)] { (check.number) " " (check.name) }
                    }
                }
                @for (name, value) in self.values.iter().filter(|(name, _)| !["q", "check"].contains(name)) {
                    input type="hidden" name=(name) value=(value);
                }
                button.primary { "Search" }
            }
            nav.chips aria-label="Verdict" {
                @for name in [""].into_iter().chain(VERDICTS).filter(is_shown) {
                    a href=(self.address(&[("verdict", name)])) data-verdict=(name) aria-current=[(name == verdict).then_some("page")] {
                        strong { (count(by_verdict, name)) } " " (label(name))
                    }
                }
            }
            (self.extras())
        }
    }

    /// The filters that only links from other pages set.
    fn extras(&self) -> Markup {
        html! {
            @if self.search.rejected {
                p.notice {
                    "Rejected" @if self.search.check.is_some() { " by this check" }
                    @if let Some(day) = self.values.get("rejected_from") { " from " (day) }
                    @if let Some(day) = self.values.get("rejected_to") { " to " (day) }
                    ", whatever their verdict is now. "
                    a href=(self.address(&[("rejected_from", ""), ("rejected_to", "")])) { "Remove this filter" }
                }
            }
            @if let Some(config) = &self.search.config {
                p.notice { "Those that affect " code { (config) } ". " a href=(self.address(&[("config", "")])) { "Remove this filter" } }
            }
        }
    }
}

pub fn bad(name: &str, value: &str, expected: &str) -> PageError {
    PageError::BadQuery(format!("The filter \"{name}\" cannot be \"{}\": expected {expected}.", shorten(value, 60)))
}
