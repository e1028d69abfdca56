//! Server commands in documentation. These are not scripts: they hold placeholders, prompts, bare flags and typos
//! that a shell would refuse, so they are split leniently and nothing is evaluated.

use std::sync::LazyLock;

use regex::{Captures, NoExpand, Regex};

use super::rules::launchers;
use crate::launch::{Engine, Setting, Settings, flags};
use crate::syntax::{Location, Value, Word};

const UNKNOWN: &str = "${placeholder}";

static PLACEHOLDERS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"<[A-Za-z][^<>\n]{0,60}>|\{\{[A-Z0-9_]+\}\}|\[[A-Za-z][A-Za-z _.-]*\]|\.\.\.|…|`#[^`\n]*`")
        .expect("the pattern is valid")
});

/// `--tp {2 or 4}`, which is neither JSON nor a variable.
static BRACED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"([ =])\{[A-Za-z0-9][A-Za-z0-9 _|-]*\}").expect("the pattern is valid"));

static VARIABLES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\$(?:\{([A-Za-z0-9_]+)(?::?[-=]([^}]*))?\}|([A-Za-z0-9_]+))").expect("the pattern is valid")
});

/// The flags and variables of each server command in `text`, and last the variables that no command follows.
pub(super) fn read(engine: Engine, text: &str, at: &Location) -> Vec<Vec<Setting>> {
    let (mut found, mut exported, mut unused) = (Vec::new(), Settings::default(), Vec::new());
    for command in split(text, at) {
        let words: Vec<_> = command.iter().map(|word| expand(word, &exported)).collect();
        if let Some(start) = first_argument(engine, &words) {
            let (before, arguments) = words.split_at(start);
            let env: Settings = exported.iter().cloned().chain(before.iter().filter_map(assignment)).collect();
            found.push(flags::from_argv(engine, arguments).0.iter().chain(env.iter()).cloned().collect());
            unused.clear();
        } else if words.iter().all(is_preamble) {
            for setting in words.iter().filter_map(assignment) {
                unused.push(setting.clone());
                exported.set(setting);
            }
        } else if let Some([_, script]) = words.array_windows().find(|[flag, _]| matches!(flag.text(), "-c" | "-lc")) {
            let outer: Vec<_> = words.iter().filter_map(assignment).collect();
            found.extend(
                read(engine, script.text(), &script.at).into_iter().map(|inner| [outer.clone(), inner].concat()),
            );
        }
    }
    found.extend((!unused.is_empty()).then_some(unused));
    found
}

/// Every flag and assignment in a fragment of text, whatever surrounds it.
pub(super) fn mentions(engine: Engine, text: &str, at: &Location) -> Vec<Setting> {
    let words = split(text, at).concat();
    let words: Vec<_> = words.iter().map(|word| expand(word, &Settings::default())).collect();
    let flags =
        words.chunk_by(|_, next| !next.text().starts_with("--")).filter_map(|flag| flag.get(..2).or(Some(flag)));
    let flags = flags.filter(|flag| flag.first().is_some_and(|word| word.text().starts_with('-')));
    let flags = flags.flat_map(|flag| flags::from_argv(engine, flag).0.iter().cloned().collect::<Vec<_>>());
    flags.chain(words.iter().filter_map(assignment)).collect()
}

/// Where the server's own arguments start: after its launcher, after its Docker image, or at once for bare flags.
fn first_argument(engine: Engine, words: &[Word]) -> Option<usize> {
    let texts: Vec<_> = words.iter().map(Word::text).collect();
    let after = |launcher: &String| {
        let launcher: Vec<_> = launcher.split(' ').collect();
        Some(texts.windows(launcher.len()).position(|window| window == launcher)? + launcher.len())
    };
    let after_image = || {
        let is_image = |[before, word]: &[&str; 2]| {
            word.contains("vllm-openai") && !word.contains([' ', '=']) && !word.contains(":/") && *before != "--name"
        };
        let start = texts.array_windows().position(is_image)? + 2;
        let runs_a_server = engine == Engine::Vllm && texts.contains(&"run") && !texts.contains(&"-c");
        runs_a_server.then(|| start + usize::from(texts.get(start) == Some(&"serve")))
    };
    let bare = words.iter().position(|word| !is_preamble(word)).filter(|start| texts[*start].starts_with('-'));
    launchers(engine).iter().find_map(after).or_else(after_image).or(bare)
}

fn is_preamble(word: &Word) -> bool {
    matches!(word.text(), "export" | "env" | "$" | UNKNOWN)
        || !word.text().starts_with('-') && assignment(word).is_some()
}

pub(super) fn assignment(word: &Word) -> Option<Setting> {
    let (name, text) = word.text().trim_start_matches("--env=").split_once('=')?;
    let is_name = !name.is_empty() && name.chars().all(|letter| matches!(letter, 'A'..='Z' | '0'..='9' | '_'));
    is_name.then(|| Setting::new(name, value(text.to_owned()), word.at.clone()))
}

pub(super) fn value(text: String) -> Value {
    if text.contains("${") || text.contains("$(") { Value::Unknown(text) } else { Value::Known(text) }
}

fn expand(word: &Word, variables: &Settings) -> Word {
    let text = VARIABLES.replace_all(word.text(), |found: &Captures| {
        let name = found.get(1).or(found.get(3)).map_or("", |name| name.as_str());
        let known = variables.known(name).or(found.get(2).map(|default| default.as_str()));
        known.map_or_else(|| format!("${{{name}}}"), str::to_owned)
    });
    Word { value: value(text.into_owned()), at: word.at.clone() }
}

/// Words by command. A line that opens with a flag continues the command above, even if its backslash is missing.
fn split(text: &str, at: &Location) -> Vec<Vec<Word>> {
    let text = PLACEHOLDERS.replace_all(text, NoExpand(UNKNOWN));
    let text = BRACED.replace_all(&text, |found: &Captures| format!("{}{UNKNOWN}", &found[1]));
    let mut splitter = Splitter { commands: Vec::new(), word: None, ended: true, at: at.clone() };
    let (mut letters, mut quote) = (text.chars().peekable(), None);
    while let Some(letter) = letters.next() {
        match (letter, quote) {
            (_, Some(open)) if letter == open => quote = None,
            ('\\', None | Some('"')) => match letters.next_if(|next| !next.is_whitespace()) {
                Some(escaped) => splitter.text().push(escaped),
                None => {
                    while letters.next_if(|next| matches!(next, ' ' | '\t' | '\r')).is_some() {}
                    splitter.at.line += u32::from(letters.next_if_eq(&'\n').is_some());
                    if quote.is_none() {
                        splitter.end_word();
                    }
                }
            },
            ('"' | '\'', None) => {
                splitter.text();
                quote = Some(letter);
            }
            ('#', None) if splitter.word.is_none() => while letters.next_if(|next| *next != '\n').is_some() {},
            ('\n' | ';' | '|' | '&' | '>', None) => {
                splitter.word.take_if(|(text, _)| letter == '>' && text == "2");
                splitter.end_word();
                splitter.ended = true;
            }
            (_, None) if letter.is_whitespace() => splitter.end_word(),
            _ => splitter.text().push(letter),
        }
        splitter.at.line += u32::from(letter == '\n');
    }
    splitter.end_word();
    splitter.commands
}

struct Splitter {
    commands: Vec<Vec<Word>>,
    word: Option<(String, Location)>,
    ended: bool,
    at: Location,
}

impl Splitter {
    fn text(&mut self) -> &mut String {
        &mut self.word.get_or_insert_with(|| (String::new(), self.at.clone())).0
    }

    fn end_word(&mut self) {
        let Some((text, at)) = self.word.take() else { return };
        let word = Word::known(text, at);
        let has_program = |command: &[Word]| command.first().is_some_and(|first| !first.text().starts_with('-'));
        match self.commands.last_mut() {
            Some(command) if !self.ended || word.text().starts_with('-') && has_program(command) => command.push(word),
            _ => self.commands.push(vec![word]),
        }
        self.ended = false;
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use proptest::prelude::*;

    use super::*;

    fn shown(engine: Engine, text: &str) -> Vec<String> {
        let show = |setting: &Setting| format!("{}={}@{}", setting.name, setting.value, setting.at.line);
        read(engine, text, &Location::new("guide.md", 1)).iter().map(|found| found.iter().map(show).join(" ")).collect()
    }

    #[test]
    fn typos_and_placeholders_are_tolerated() {
        let text = "export M=org/Owl A=${A:-1} # why\n$ B=2 vllm serve $M \\ # note\n  -tp <gpu count>\n  -q fp8 2>&1 | tee log";
        let expected =
            "model=org/Owl@2 tensor-parallel-size=${placeholder}@3 quantization=fp8@4 M=org/Owl@1 A=1@1 B=2@2";
        assert_eq!(shown(Engine::Vllm, text), [expected]);
    }

    #[test]
    fn docker_commands_need_no_launcher() {
        let text = "docker run -e A=1 --name vllm-openai vllm/vllm-openai:v1 org/Owl -q fp8";
        assert_eq!(shown(Engine::Vllm, text), ["model=org/Owl@1 quantization=fp8@1 A=1@1"]);
        let nested = "docker run -e A=1 image bash -c 'sglang serve --model org/Owl'";
        assert_eq!(shown(Engine::Sglang, nested), ["A=1@1 model=org/Owl@1"]);
    }

    #[test]
    fn clients_are_not_servers() {
        assert!(shown(Engine::Vllm, "vllm bench serve \\\n  --model org/Owl\n  --quantization fp8").is_empty());
    }

    proptest! {
        #![proptest_config(crate::syntax::seeded(256))]

        #[test]
        fn settings_stay_on_the_lines_of_the_text(text in r#"(vllm serve |--a |A=|-c |[ \n\\"'#$é{}<>;]){0,30}"#) {
            let lines = text.split('\n').count() as u32;
            for setting in read(Engine::Vllm, &text, &Location::new("guide.md", 1)).concat() {
                prop_assert!((1..=lines).contains(&setting.at.line));
            }
        }
    }
}
