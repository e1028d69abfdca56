//! Programs. What a few plain ones print is worked out; what the rest print is an unknown segment.

use super::interpreter::{Attempt, Interpreter};
use super::redirect::Io;
use super::state::Item;
use super::text::{Content, Text, has_unknown_segment};
use super::wrappers::program;
use super::{calculator, filters, limits};
use crate::syntax::paths::file_name;

/// They print nothing that a script would use.
const SILENT: [&str; 12] =
    ["mkdir", "rm", "cp", "mv", "ln", "touch", "chmod", "chown", "sleep", "kill", "wait", "sync"];

/// Stops just past the limit on words.
pub fn sequence(first: i64, step: i64, last: i64) -> impl Iterator<Item = i64> {
    let numbers = std::iter::successors(Some(first), move |number| number.checked_add(step));
    numbers.take_while(move |number| if step > 0 { *number <= last } else { *number >= last }).take(limits::WORDS + 1)
}

impl Interpreter<'_> {
    pub fn run_program_named(&mut self, argv: &[Text], io: &Io) -> Attempt<()> {
        let Some((name, arguments)) = argv.split_first() else { return Ok(()) };
        let mut step = self.step(argv, io)?;
        self.change_files(program(name), arguments)?;
        let worked_out = if self.output_matters(io) { self.work_out(program(name), arguments)? } else { None };
        let printed = match &worked_out {
            Some(text) => text.clone(),
            None if !self.output_matters(io) || SILENT.contains(&program(name)) => Text::default(),
            None => {
                let input = self.read(&self.state.input)?;
                self.unknown_output(argv, input.last_text())
            }
        };
        step.redirects = self.redirects(io, &printed);
        self.print(io, &printed)?;
        self.record(step);
        if worked_out.is_some() {
            self.set_status(0)
        } else {
            self.set_unknown_status()
        }
        Ok(())
    }

    /// An unknown segment that tells which command made it, and from what.
    pub fn unknown_output(&mut self, argv: &[Text], input: Option<&Text>) -> Text {
        let command = Text::join(argv, " ", self.at);
        let input = input.map(|text| self.segments.render(text.as_str().trim_end())).unwrap_or_default();
        let label = match input.strip_prefix("$(").and_then(|piped| piped.strip_suffix(')')) {
            Some(piped) => format!("$({piped} | {})", command.as_str()),
            None if input.is_empty() => format!("$({})", command.as_str()),
            None => format!("$({} <<< {input})", command.as_str()),
        };
        Text::new(String::from(self.segments.open(&label, Content::Any)), self.at)
    }

    /// Keeps track of the files that the script wrote and may yet run or hand to a server.
    fn change_files(&mut self, name: &str, arguments: &[Text]) -> Attempt<()> {
        let words: Vec<&str> = arguments.iter().map(Text::as_str).collect();
        let paths: Vec<&str> = words.iter().copied().filter(|word| !word.starts_with('-')).collect();
        match (name, paths.as_slice()) {
            ("tee", _) => {
                let Some(text) = self.input()? else { return Ok(()) };
                let append = words.contains(&"-a") || words.contains(&"--append");
                paths.iter().try_for_each(|path| self.write_file(path, &text, append))
            }
            ("cp" | "mv", [from, to]) if !to.ends_with(['/', '.']) => match self.file(from)? {
                Item::Absent if self.written(to)? == Item::Absent => Ok(()),
                Item::Absent => self.set_file(to, Item::Unknown),
                file => self.set_file(to, file),
            },
            ("sed", [script, path]) if words.contains(&"-i") => {
                let Item::Text(text) = self.written(path)? else { return Ok(()) };
                let edited = filters::substitute(script, words.contains(&"-E"), &text);
                self.set_file(path, edited.map_or(Item::Unknown, Item::text))
            }
            _ => Ok(()),
        }
    }

    fn work_out(&mut self, name: &str, arguments: &[Text]) -> Attempt<Option<Text>> {
        let words: Vec<&str> = arguments.iter().map(Text::as_str).collect();
        let operands: Vec<&str> = words.iter().copied().filter(|word| !word.starts_with('-')).collect();
        let line = match (name, operands.as_slice()) {
            ("cat", []) | ("tee", _) => return self.input(),
            ("cat", paths) => {
                let texts = paths.iter().map(|path| self.file_text(path)).collect::<Attempt<Option<Vec<_>>>>()?;
                return Ok(texts.map(|texts| Text::join(&texts, "", self.at)));
            }
            ("seq", _) => return Ok(seq(&words).map(|text| Text::new(text, self.at))),
            ("pwd", _) => Some(self.directory()?),
            ("realpath" | "readlink", [path]) => Some(self.absolute(path)?),
            ("dirname", [path]) => dirname(path),
            ("basename", [path, suffix @ ..]) => basename(path, suffix.first().unwrap_or(&"")),
            // Any name serves, as long as no other file has it.
            ("mktemp", _) => {
                let (index, _) = self.temporary_files.insert_full((self.at, self.callers.last().cloned()));
                Some(format!("/tmp/tmp.{index}"))
            }
            ("expr" | "python" | "python3" | "awk" | "bc", _) => {
                let input = if name == "bc" || name == "awk" { self.input()? } else { None };
                calculator::run(name, &words, input.as_ref().map(Text::as_str))
            }
            _ if filters::NAMES.contains(&name) => {
                let input = self.input()?.filter(|input| self.spend(input.as_str().len() / limits::BYTES_PER_UNIT));
                return Ok(input.and_then(|input| filters::run(name, &words, &input)));
            }
            _ => None,
        };
        let origin = arguments.iter().find(|_| name.ends_with("name")).and_then(|path| path.origin(0));
        Ok(line.map(|line| Text::new(line + "\n", origin.unwrap_or(self.at))))
    }
}

fn seq(words: &[&str]) -> Option<String> {
    let (separator, numbers) = match words {
        ["-s", separator, numbers @ ..] => (*separator, numbers),
        [option, numbers @ ..] if option.starts_with("-s") => (option.get(2..)?, numbers),
        numbers => ("\n", numbers),
    };
    let (first, step, last) = match numbers.iter().map(|word| word.parse().ok()).collect::<Option<Vec<i64>>>()?[..] {
        [last] => (1, 1, last),
        [first, last] => (first, 1, last),
        [first, step, last] if step != 0 => (first, step, last),
        _ => return None,
    };
    let numbers: Vec<String> = sequence(first, step, last).map(|number| number.to_string()).collect();
    let fits = numbers.len() <= limits::WORDS && numbers.len() * separator.len() <= limits::TEXT_BYTES;
    fits.then(|| if numbers.is_empty() { String::new() } else { numbers.join(separator) + "\n" })
}

fn dirname(path: &str) -> Option<String> {
    let (folder, name) = path.trim_end_matches('/').rsplit_once('/').unwrap_or((".", path));
    (!has_unknown_segment(name)).then(|| if folder.is_empty() { "/" } else { folder }.to_owned())
}

fn basename(path: &str, suffix: &str) -> Option<String> {
    let name = Some(file_name(path)).filter(|name| !has_unknown_segment(name))?;
    Some(name.strip_suffix(suffix).filter(|stem| !stem.is_empty()).unwrap_or(name).to_owned())
}
