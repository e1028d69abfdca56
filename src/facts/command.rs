//! The commands that people type in comments.

use itertools::Itertools;

use crate::policy::ReuseSettings;
use crate::syntax::markdown::{Line, spoken_lines};
use crate::syntax::text::without_bom;

const PREFIX: &str = "/signoff";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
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

    /// Each `/signoff` line of a comment, outside quotes and code.
    pub fn parse_all(body: &str) -> Vec<Self> {
        if !body.to_lowercase().contains(PREFIX) {
            return Vec::new();
        }
        let body = without_bom(body);
        let mut lines = spoken_lines(body);
        lines.retain(|line| split_word(line.text).0.eq_ignore_ascii_case(PREFIX));
        let command = |(index, line): (usize, &Line)| {
            let next_start = lines.get(index + 1).map(|next| body[..next.end].trim_end().len() - next.text.len());
            Self::parse(split_word(line.text).1, &body[line.end..next_start.unwrap_or(body.len())])
        };
        lines.iter().enumerate().map(command).unique().collect()
    }

    /// `below` is the text between this command's line and the next command.
    fn parse(words: &str, below: &str) -> Self {
        let (name, rest) = split_word(words);
        match name.to_lowercase().as_str() {
            "recheck" => Self::Recheck,
            "explain" => Self::Explain,
            "template" => Self::Template,
            "recipe" => Self::Recipe { link: rest.to_owned() },
            "override" => {
                let rest = rest.strip_prefix("Check ").or(rest.strip_prefix("check ")).unwrap_or(rest);
                let (check, reason) = split_word(rest);
                let reason = if reason.is_empty() { below.trim() } else { reason };
                Self::Override { check: check.trim_matches(['`', ':', ',']).to_lowercase(), reason: reason.to_owned() }
            }
            "help" | "" => Self::Help,
            _ => Self::Unknown(name.to_owned()),
        }
    }
}

fn split_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
    (word, rest.trim())
}

/// The last reuse command of a comment, with the run that it pins. InferenceX's merge tooling reads these lines
/// too, code fences included, so we read them as it does.
pub fn reuse_command(body: &str, settings: &ReuseSettings) -> Option<Option<u64>> {
    let lines = body.lines().map(str::trim).filter(|line| !line.is_empty()).collect_vec();
    lines.iter().enumerate().rev().find_map(|(index, line)| {
        let (name, id) = split_word(line);
        let pins = name == settings.command || settings.pin_commands.iter().any(|command| command == name);
        let below = lines.get(index + 1).filter(|_| settings.id_on_next_line).and_then(|line| run_id(line));
        match (id, below) {
            _ if !pins => None,
            ("", Some(id)) => Some(Some(id)),
            ("", None) => (name == settings.command).then_some(None),
            _ => run_id(id).map(Some),
        }
    })
}

/// Python's `\d` and `int` also accept the full-width digits of a Chinese keyboard.
fn run_id(text: &str) -> Option<u64> {
    let digit = |letter: char| {
        ['0', '０'].into_iter().find_map(|zero| (letter as u64).checked_sub(zero as u64).filter(|it| *it < 10))
    };
    // An id too long for any run still pins, and is then not found.
    text.chars().try_fold(0_u64, |id, letter| Some(id.saturating_mul(10).saturating_add(digit(letter)?)))
}

/// The last line that starts like a reuse command, whether or not it is a valid one.
pub fn attempted_reuse<'a>(body: &'a str, settings: &ReuseSettings) -> Option<&'a str> {
    body.lines().rev().map(str::trim).find(|line| {
        let line = line.trim_start_matches(['`', '*', '_', '\u{feff}', '\u{200b}']).to_lowercase();
        let mut rests = settings
            .pin_commands
            .iter()
            .chain([&settings.command])
            .filter_map(|name| line.strip_prefix(&name.to_lowercase()));
        rests.any(|rest| !rest.starts_with(|next: char| next.is_ascii_alphabetic() || next == '/'))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::{Policy, Profile};

    fn flat(body: &str) -> Option<Option<u64>> {
        reuse_command(body, &Policy::builtin(Profile::Flat).reuse)
    }

    fn e2e(body: &str) -> Option<Option<u64>> {
        reuse_command(body, &Policy::builtin(Profile::E2e).reuse)
    }

    fn overriding(check: &str, reason: &str) -> Command {
        Command::Override { check: check.into(), reason: reason.into() }
    }

    #[test]
    fn a_reuse_command_is_a_whole_line() {
        assert_eq!(flat("Fine.\r\n /reuse-sweep-run 12 \r\nThanks"), Some(Some(12)));
        assert_eq!(flat("/reuse-sweep-run\u{3000}１２"), Some(Some(12)));
        assert_eq!([flat("post /reuse-sweep-run"), flat("/reuse-sweep-run soon"), flat("/use 3")], [None; 3]);
        assert_eq!([e2e("/use 3"), e2e("/use")], [Some(Some(3)), None]);
    }

    #[test]
    fn only_flat_reads_an_id_on_the_next_line() {
        let body = "/reuse-sweep-run 1\n/reuse-sweep-run\r\n\r\n 2 \r\nThanks";
        assert_eq!([flat(body), e2e(body)], [Some(Some(2)), Some(None)]);
        assert_eq!(flat("/reuse-sweep-run\n2 runs were green"), Some(None));
    }

    #[test]
    fn a_mistyped_reuse_command_is_an_attempt_and_a_mention_is_not() {
        let settings = Policy::builtin(Profile::E2e).reuse;
        for line in ["/reuse-sweep-run #12", "`/reuse-sweep-run`", "/Reuse-Sweep-Run", "/use", "/reuse-sweep-run12"] {
            assert_eq!((attempted_reuse(line, &settings), e2e(line)), (Some(line), None));
        }
        assert_eq!(attempted_reuse("Please post /reuse-sweep-run\n/users/me\n> /use 3", &settings), None);
    }

    #[test]
    fn signoff_commands_are_outside_quotes_and_code() {
        assert_eq!(Command::parse_all("/signoff override Check 9: agreed"), [overriding("9", "agreed")]);
        assert_eq!(Command::parse_all("Hello\n\n/Signoff Explain\n"), [Command::Explain]);
        assert_eq!(Command::parse_all("/signoff aprove"), [Command::Unknown("aprove".into())]);
        assert_eq!(Command::parse_all("> /signoff recheck\n\ntry `/signoff help`\n/signoffs"), []);
    }

    #[test]
    fn every_line_is_a_command_and_a_reason_ends_at_the_next() {
        let body = "\u{feff}/signoff override recipe\r\n指南在审核中\r\n /signoff override 9 \r\n/signoff help\r\n/signoff help";
        assert_eq!(
            Command::parse_all(body),
            [overriding("recipe", "指南在审核中"), overriding("9", ""), Command::Help]
        );
    }
}
