//! What a replay found: totals for each check, and the findings.

use std::collections::BTreeMap;
use std::fmt;

use anstyle::{AnsiColor, Style};
use jiff::Timestamp;
use serde::Serialize;

use crate::checks::{CheckResult, Decision, Level, Status, Verdict};
use crate::report::plain;
use crate::syntax::text::{counted, short_sha, shorten};

const COLUMNS: [Status; 4] = [Status::Fail, Status::Warn, Status::Pass, Status::Na];
const BOLD: Style = Style::new().bold();

#[derive(Serialize)]
pub struct Replayed {
    pub commit: String,
    pub merged_at: Timestamp,
    pub subject: String,
    #[serde(flatten)]
    pub verdict: Verdict,
    /// The verdict under `--policy`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proposed: Option<Verdict>,
}

/// Commits by check id and status.
type Totals = BTreeMap<String, BTreeMap<Status, usize>>;

#[derive(Serialize)]
pub struct Summary {
    totals: Totals,
    #[serde(skip_serializing_if = "Option::is_none")]
    proposed_totals: Option<Totals>,
    commits: Vec<Replayed>,
}

impl Summary {
    pub fn of(commits: Vec<Replayed>) -> Self {
        let mut proposed = commits.iter().filter_map(|commit| commit.proposed.as_ref()).peekable();
        let proposed_totals = proposed.peek().is_some().then(|| totals(proposed));
        Self { totals: totals(commits.iter().map(|commit| &commit.verdict)), proposed_totals, commits }
    }

    fn table(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{BOLD}{:24}", "Check")?;
        COLUMNS.iter().try_for_each(|status| write!(f, "{:>12}", status.as_str()))?;
        writeln!(f, "{BOLD:#}")?;
        for check in crate::policy::CHECKS {
            let count =
                |totals: &Totals, status| Some(totals.get(check.id.as_str())?.get(&status).copied().unwrap_or(0));
            let pairs = COLUMNS.map(|status| {
                (count(&self.totals, status), self.proposed_totals.as_ref().and_then(|totals| count(totals, status)))
            });
            if pairs.iter().all(|pair| *pair == (None, None)) {
                continue;
            }
            write!(f, "{:>2} {:21}", check.number, check.id.as_str())?;
            for (was, would) in pairs.map(|(was, would)| (was.unwrap_or(0), would)) {
                match would.filter(|would| *would != was) {
                    Some(would) => write!(f, "{:>12}", format!("{was} → {would}"))?,
                    None => write!(f, "{was:>12}")?,
                }
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

fn totals<'a>(verdicts: impl Iterator<Item = &'a Verdict>) -> Totals {
    let mut totals = Totals::new();
    for row in verdicts.flat_map(|verdict| &verdict.checks) {
        *totals.entry(row.id.clone()).or_default().entry(row.status).or_default() += 1;
    }
    totals
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shown = 0;
        for commit in &self.commits {
            let lines = commit.lines();
            if !lines.is_empty() {
                shown += 1;
                let (day, subject) = (commit.merged_at.strftime("%F"), shorten(&commit.subject, 100));
                let subject = plain(&subject);
                writeln!(f, "{BOLD}{} {day}{BOLD:#} {subject}\n{}\n", short_sha(&commit.commit), lines.join("\n"))?;
            }
        }
        self.table(f)?;
        let decided = |decision| self.commits.iter().filter(|commit| commit.verdict.decision == decision).count();
        let (all, rejected) = (counted(self.commits.len(), "commit"), decided(Decision::Rejected));
        writeln!(f, "\n{all}: {rejected} rejected, {} not judged.", decided(Decision::Error))?;
        if self.proposed_totals.is_some() {
            writeln!(f, "The proposed policy changes the findings of {}.", counted(shown, "commit"))?;
        }
        Ok(())
    }
}

impl Replayed {
    /// Its failures and warnings; under a proposed policy, only those that it adds or removes.
    fn lines(&self) -> Vec<String> {
        let own = findings(&self.verdict);
        let Some(proposed) = self.proposed.as_ref().map(findings) else {
            return own.iter().map(|line| format!("  {line}")).collect();
        };
        let gone = own.iter().filter(|line| !proposed.contains(line)).map(|line| format!("- {line}"));
        let new = proposed.iter().filter(|line| !own.contains(line)).map(|line| format!("+ {line}"));
        gone.chain(new).collect()
    }
}

fn findings(verdict: &Verdict) -> Vec<String> {
    if verdict.decision == Decision::Error {
        return vec![format!("not judged: {}", verdict.summary)];
    }
    verdict.checks.iter().flat_map(row_findings).collect()
}

fn row_findings(row: &CheckResult) -> impl Iterator<Item = String> {
    row.findings.iter().filter(|finding| finding.level > Level::Note).map(|finding| {
        let (word, colour) =
            if finding.level == Level::Fail { ("fail", AnsiColor::Red) } else { ("warn", AnsiColor::Yellow) };
        let style = colour.on_default();
        let place = finding.evidence.first().map(|at| format!(" ({at})")).unwrap_or_default();
        format!("{style}{word}{style:#} {}: {}{}", row.id, finding.message, plain(&place))
    })
}
