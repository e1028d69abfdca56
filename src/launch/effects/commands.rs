//! The options and operands of a command line.

use crate::syntax::Word;

pub struct Command<'a> {
    options: Vec<(&'a str, Option<&'a str>)>,
    pub operands: Vec<&'a str>,
}

pub fn texts(words: &[Word]) -> Vec<&str> {
    words.iter().map(Word::text).collect()
}

impl<'a> Command<'a> {
    /// `valued` lists, between spaces, the options that take a value. Short ones may be bundled, as in `-sLo file`.
    pub fn parse(arguments: &[&'a str], valued: &str) -> Self {
        let takes_value = |name: &str| valued.split(' ').any(|option| option == name);
        let mut command = Self { options: Vec::new(), operands: Vec::new() };
        let mut words = arguments.iter().copied();
        while let Some(word) = words.next() {
            if let Some(long) = word.strip_prefix("--") {
                let (name, attached) = long.split_once('=').map_or((long, None), |(name, value)| (name, Some(value)));
                command.options.push((name, attached.or_else(|| takes_value(name).then(|| words.next())?)));
            } else if let Some(letters) = word.strip_prefix('-').filter(|letters| !letters.is_empty()) {
                for (start, letter) in letters.char_indices() {
                    let (name, rest) = letters[start..].split_at(letter.len_utf8());
                    if takes_value(name) {
                        command.options.push((name, if rest.is_empty() { words.next() } else { Some(rest) }));
                        break;
                    }
                    command.options.push((name, None));
                }
            } else {
                command.operands.push(word);
            }
        }
        command
    }

    /// `names` are spellings of an option, without dashes, between spaces.
    pub fn has(&self, names: &str) -> bool {
        self.options.iter().any(|(name, _)| names.split(' ').any(|wanted| wanted == *name))
    }

    pub fn values(&self, names: &str) -> Vec<&'a str> {
        let given = self.options.iter().filter(|(name, _)| names.split(' ').any(|wanted| wanted == *name));
        given.filter_map(|(_, value)| *value).collect()
    }

    pub fn value(&self, names: &str) -> Option<&'a str> {
        self.values(names).pop()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_bundled_attached_or_apart() {
        let command = Command::parse(&["-sLo", "a", "url", "-ob", "--output=c", "--output", "d", "-"], "o output");
        assert_eq!((command.values("o output"), command.has("L")), (vec!["a", "b", "c", "d"], true));
        assert_eq!(command.operands, ["url", "-"]);
    }
}
