//! The checks' rows, in the format that InferenceX's reviewers know. No cause and no fix is said twice.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use crate::checks::{CheckResult, Finding, Level, Status, Verdict, code};
use crate::report::markdown::{link, message, sources};

pub struct Rows<'a> {
    verdict: &'a Verdict,
    public_url: Option<&'a str>,
    /// Each message that was shown, and where.
    said: HashMap<&'a str, String>,
    fixes: HashSet<&'a str>,
    /// The lines that were left out.
    pub rest: Vec<String>,
}

pub fn check_name(row: &CheckResult, public_url: Option<&str>) -> String {
    let page = |site: &str| format!("{}/checks/{}", site.trim_end_matches('/'), row.id);
    public_url.map_or_else(|| row.name.clone(), |site| link(&row.name, &page(site)))
}

impl<'a> Rows<'a> {
    /// `lead` is the finding that the comment opens with.
    pub fn new(verdict: &'a Verdict, public_url: Option<&'a str>, lead: Option<&'a Finding>) -> Self {
        let said = lead.map(|finding| (finding.message.as_str(), "see above".to_owned())).into_iter().collect();
        let fixes = lead.and_then(|finding| finding.fix.as_deref()).into_iter().collect();
        Self { verdict, public_url, said, fixes, rest: Vec::new() }
    }

    /// The failures, then what waits, then the warnings, with at most `limit` findings each.
    pub fn open(&mut self, limit: usize) -> String {
        let rows = self.verdict.checks.iter().filter(|row| row.status >= Status::Warn);
        let rows = rows.sorted_by_key(|row| std::cmp::Reverse(row.status));
        rows.map(|row| self.open_row(row, limit)).join("\n").trim_end().to_owned()
    }

    pub fn settled(&self) -> Vec<String> {
        let rows = self.verdict.rows(Status::Pass).chain(self.verdict.rows(Status::Na));
        rows.map(|row| format!("{} — {}", self.title(row), message(&row.summary))).collect()
    }

    /// What main already has and the policy has silenced. Neither changes a status.
    pub fn accepted(&self) -> (Vec<String>, Vec<String>) {
        let (mut inherited, mut silenced) = (Vec::new(), Vec::new());
        for (row, finding) in self.verdict.checks.iter().flat_map(|row| row.findings.iter().map(move |own| (row, own)))
        {
            let line = |text| format!("- Check {}: {}{}", row.number, message(text), sources(finding, self.verdict));
            inherited.extend(finding.inherited().map(line));
            silenced.extend(
                (finding.level == Level::Note && !finding.exceptions.is_empty()).then(|| line(&finding.message)),
            );
        }
        (inherited, silenced)
    }

    fn title(&self, row: &CheckResult) -> String {
        let icon = match row.status {
            Status::Na => "➖",
            Status::Pass => "✅",
            Status::Warn => "⚠️",
            Status::Pending => "⏳",
            Status::Fail => "❌",
        };
        format!("{icon} Check {} ({}): {}", row.number, check_name(row, self.public_url), row.status.label())
    }

    fn open_row(&mut self, row: &'a CheckResult, limit: usize) -> String {
        let is_open = |finding: &&Finding| finding.level > Level::Note;
        let mut lines = row.findings.iter().filter(is_open).map(|finding| self.finding(finding, row)).collect_vec();
        let hidden = lines.split_off(limit.min(lines.len()));
        if let Some(last) = lines.last_mut().filter(|_| !hidden.is_empty()) {
            *last += &format!(" _{} more below._", hidden.len());
        }
        self.rest.extend(hidden.into_iter().map(|line| format!("- Check {}: {line}", row.number)));
        // A note that links a page says why something, such as an override, does not help with the failure.
        let is_remark = |own: &&Finding| !is_open(own) && own.inherited().is_none() && own.exceptions.is_empty();
        let remarks =
            row.findings.iter().filter(is_remark).filter(|own| row.status == Status::Fail && !own.links.is_empty());
        lines.extend(remarks.take(2).map(|own| message(&own.message) + &sources(own, self.verdict)));
        lines.extend(row.overridden.iter().map(|granted| {
            format!("{} by {}: {}", link("Overridden", &granted.url), code(&granted.by), code(&granted.reason))
        }));

        let mut lines = lines.into_iter();
        let first = format!("{} — {}", self.title(row), lines.next().unwrap_or_else(|| message(&row.summary)));
        // The blank line ends the list, which would otherwise include the next row.
        if lines.len() == 0 { first } else { format!("{first}\n- {}\n", lines.join("\n- ")) }
    }

    fn finding(&mut self, finding: &'a Finding, row: &CheckResult) -> String {
        let text = self.said.get(finding.message.as_str()).cloned().unwrap_or_else(|| message(&finding.message));
        let earlier = self.said.insert(&finding.message, format!("the same as Check {}", row.number));
        let is_repeated = earlier.is_some_and(|place| place.starts_with("the same"));
        let links = if is_repeated { String::new() } else { sources(finding, self.verdict) };
        // An override has settled what to do about a former failure.
        let is_overridden =
            row.overridden.is_some() && self.verdict.overrides.values().flatten().contains(&finding.message);
        let fix = finding.fix.as_deref().filter(|fix| !is_overridden && self.fixes.insert(fix));
        format!("{text}{links}{}", fix.map(|fix| format!(". **Fix:** {}", message(fix))).unwrap_or_default())
    }
}
