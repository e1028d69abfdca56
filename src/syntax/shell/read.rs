//! `read` and `mapfile`.

use super::choice::Choice;
use super::fields::{DEFAULT_IFS, Fields, Purpose};
use super::interpreter::{Attempt, Interpreter};
use super::state::Item;
use super::text::{Content, Text, is_unknown_segment};

#[derive(Default)]
struct Request<'r> {
    names: Vec<&'r str>,
    array: Option<&'r str>,
    delimiter: Option<&'r str>,
}

impl<'r> Request<'r> {
    /// `valued` are the letters of the options that take the next word.
    fn new(arguments: &'r [Text], valued: &str) -> Self {
        let mut request = Self::default();
        let mut words = arguments.iter().map(Text::as_str);
        while let Some(word) = words.next() {
            match word.strip_prefix('-').and_then(|letters| letters.chars().next_back()) {
                Some('a') => request.array = words.next(),
                Some('d') => request.delimiter = words.next(),
                Some(letter) if valued.contains(letter) => drop(words.next()),
                Some(_) => {}
                None => request.names.push(word),
            }
        }
        request
    }
}

impl Interpreter<'_> {
    pub fn run_read(&mut self, arguments: &[Text]) -> Attempt<()> {
        let request = Request::new(arguments, "nNptu");
        let names = if request.names.is_empty() { vec!["REPLY"] } else { request.names };
        let input = self.input()?;
        let Some(input) = input.as_ref().filter(|text| !is_unknown(text)) else {
            let label = input.map_or_else(|| "$(read)".to_owned(), |text| text.as_str().trim().to_owned());
            for name in request.array.map_or(names, |array| vec![array]) {
                let segment = self.segments.text(&label, Content::Any);
                self.set_text(name, segment);
            }
            self.set_unknown_status();
            return Ok(());
        };
        let delimiter = request.delimiter.map_or(Some('\n'), |delimiter| delimiter.chars().next());
        let end = delimiter.and_then(|delimiter| Some((input.as_str().find(delimiter)?, delimiter.len_utf8())));
        let (length, skipped) = end.unwrap_or((input.as_str().len(), 0));
        let (line, separators) = (input.slice(0..length), self.separators()?);
        self.spend_bytes(input.as_str().len());
        self.state.input = Choice::Is(Item::text(input.tail(length + skipped)));
        self.set_status(end.is_none().into());
        match request.array {
            Some(array) => {
                let mut fields = Fields::new(Purpose::Words);
                fields.push_split(&line, &separators, self.at);
                self.set_variable(array, Item::list(fields.into_words()));
            }
            None => self.share_out(line, &names, &separators),
        }
        Ok(())
    }

    /// A field to each name, and the rest to the last.
    fn share_out(&mut self, mut line: Text, names: &[&str], separators: &str) {
        let is_blank = |character: char| separators.contains(character) && DEFAULT_IFS.contains(character);
        for (index, name) in names.iter().enumerate() {
            let string = line.as_str();
            let start = string.len() - string.trim_start_matches(is_blank).len();
            let rest = string.trim_matches(is_blank);
            let field = rest.find(|character| separators.contains(character)).filter(|_| index + 1 < names.len());
            let end = start + field.unwrap_or(rest.len());
            self.set_text(name, line.slice(start..end));
            let after = string.get(end..).unwrap_or_default().trim_start_matches(is_blank);
            let after = after.strip_prefix(|character| separators.contains(character)).unwrap_or(after);
            line = line.tail(string.len() - after.len());
        }
    }

    pub fn run_mapfile(&mut self, arguments: &[Text]) -> Attempt<()> {
        let request = Request::new(arguments, "nOsuCc");
        let lines = self.input()?.map(|text| Item::list(text.lines().map(|line| line.without_final_newlines())));
        self.set_variable(request.names.first().unwrap_or(&"MAPFILE"), lines.unwrap_or(Item::Unknown));
        Ok(())
    }
}

/// Whether the next line is all an unknown segment, and so any number of lines.
fn is_unknown(input: &Text) -> bool {
    input.as_str().lines().next().is_some_and(|line| !line.is_empty() && line.chars().all(is_unknown_segment))
}
