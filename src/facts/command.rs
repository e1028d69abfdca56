//! The commands that people type in comments.

use crate::policy::ReuseSettings;
use crate::syntax::markdown::spoken_lines;

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Recheck,
    Explain,
    Template,
    Recipe { link: String },
    Override { check: String, reason: String },
    Help,
    Unknown(String),
}

impl Command {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Recheck => "recheck",
            Self::Explain => "explain",
            Self::Template => "template",
            Self::Recipe { .. } => "recipe",
            Self::Override { .. } => "override",
            Self::Help => "help",
            Self::Unknown(_) => "unknown",
        }
    }

    /// The first `/signoff` line of a comment, outside quotes and code.
    pub fn parse(body: &str) -> Option<Self> {
        if !body.contains("/signoff") {
            return None;
        }
        let lines = spoken_lines(body);
        let line = lines.iter().find(|line| split_word(line.text).0 == "/signoff")?;
        let (name, rest) = split_word(split_word(line.text).1);
        Some(match name.to_lowercase().as_str() {
            "recheck" => Self::Recheck,
            "explain" => Self::Explain,
            "template" => Self::Template,
            "recipe" => Self::Recipe { link: rest.to_owned() },
            "override" => {
                let rest = rest.strip_prefix("Check ").or(rest.strip_prefix("check ")).unwrap_or(rest);
                let (check, reason) = split_word(rest);
                // A reason may start on the next line.
                let reason = if reason.is_empty() { body[line.end..].trim() } else { reason };
                Self::Override { check: check.trim_matches(['`', ':', ',']).to_lowercase(), reason: reason.to_owned() }
            }
            "help" | "" => Self::Help,
            _ => Self::Unknown(name.to_owned()),
        })
    }
}

fn split_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
    (word, rest.trim())
}

/// The last reuse command of a comment, with the run that it pins. InferenceX's merge tooling reads these lines
/// too, code fences included, so we read them as it does.
pub fn reuse_command(body: &str, settings: &ReuseSettings) -> Option<Option<u64>> {
    body.lines().rev().find_map(|line| {
        let (name, id) = split_word(line);
        let pins = name == settings.command || settings.pin_commands.iter().any(|command| command == name);
        match id {
            "" => (name == settings.command).then_some(None),
            // An id too long for any run still pins, and is then not found.
            _ => (pins && id.bytes().all(|byte| byte.is_ascii_digit())).then(|| Some(id.parse().unwrap_or(u64::MAX))),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::{Policy, Profile};

    #[test]
    fn a_reuse_command_is_a_whole_line() {
        let flat = |body| reuse_command(body, &Policy::builtin(Profile::Flat).reuse);
        let e2e = |body| reuse_command(body, &Policy::builtin(Profile::E2e).reuse);
        assert_eq!(flat("Fine.\r\n /reuse-sweep-run 12 \r\nThanks"), Some(Some(12)));
        assert_eq!(flat("/reuse-sweep-run 1\n/reuse-sweep-run\n2"), Some(None));
        assert_eq!([flat("post /reuse-sweep-run"), flat("/reuse-sweep-run soon"), flat("/use 3")], [None; 3]);
        assert_eq!([e2e("/use 3"), e2e("/use")], [Some(Some(3)), None]);
    }

    #[test]
    fn signoff_commands_are_outside_quotes_and_code() {
        let granted = Command::Override { check: "9".into(), reason: "agreed with the maintainers".into() };
        assert_eq!(Command::parse("/signoff override Check 9: agreed with the maintainers"), Some(granted));
        assert_eq!(Command::parse("Hello\n\n/signoff Explain\n"), Some(Command::Explain));
        assert_eq!(Command::parse("/signoff aprove"), Some(Command::Unknown("aprove".into())));
        assert_eq!(Command::parse("> /signoff recheck\n\ntry `/signoff help`\n/signoffs"), None);
    }
}
