//! A verdict as GitHub Actions workflow commands, which show findings on the diff.

use super::message::{plain, printable};
use crate::checks::{CheckResult, Finding, Level, Verdict};

pub fn annotations(verdict: &Verdict) -> String {
    let findings = verdict.checks.iter().flat_map(|row| row.findings.iter().map(move |finding| (row, finding)));
    findings.filter_map(|(row, finding)| annotation(row, finding)).collect()
}

fn annotation(row: &CheckResult, finding: &Finding) -> Option<String> {
    let command = match finding.level {
        Level::Fail => "error",
        Level::Warn | Level::Pending => "warning",
        Level::Note => return None,
    };
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| printable(&data(text)).replace(':', "%3A").replace(',', "%2C");
    let place =
        finding.evidence.first().map(|at| format!("file={},line={},", property(&at.path), at.line)).unwrap_or_default();
    let fix = finding.fix.as_ref().map(|fix| format!("\nFix: {}", plain(fix))).unwrap_or_default();
    let title = property(&format!("Check {} ({})", row.number, row.name));
    Some(format!("::{command} {place}title={title}::{}\n", data(&(plain(&finding.message) + &fix))))
}
