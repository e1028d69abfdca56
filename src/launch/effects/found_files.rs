//! `find` and `xargs`, which run a command on each file that they are given.

use super::commands::texts;
use super::reader::Reader;
use crate::syntax::shell::{Step, Trace};

impl Reader<'_> {
    pub fn run_on_listed(&mut self, arguments: &[&str], step: &Step, trace: &Trace) {
        let inner = arguments.iter().skip_while(|word| word.starts_with(['-', '{']) || word.parse::<u32>().is_ok());
        let source = step.piped_from.and_then(|index| trace.steps.get(index));
        let listed = source.map(|source| listed_files(&texts(&source.argv))).unwrap_or_default();
        let known = step.stdin.iter().filter_map(|text| text.value.known()).flat_map(str::split_whitespace);
        let (inner, listed): (Vec<_>, Vec<_>) =
            (inner.copied().collect(), listed.iter().map(String::as_str).chain(known).collect());
        if inner.contains(&"{}") {
            listed.iter().for_each(|found| self.run_on(&inner, found, step, trace));
        } else if !inner.is_empty() {
            self.command(&[inner, listed].concat(), step, trace);
        }
    }

    pub fn run_on_found(&mut self, arguments: &[&str], step: &Step, trace: &Trace) {
        for (start, action) in arguments.iter().enumerate() {
            let (search, rest) = (&arguments[..start], arguments[start + 1..].iter().copied());
            let inner = match *action {
                "-exec" | "-execdir" | "-ok" | "-okdir" => {
                    rest.take_while(|word| !matches!(*word, ";" | "+")).collect()
                }
                "-delete" => vec!["rm", "{}"],
                _ => continue,
            };
            for found in listed_files(&[&["find"], search].concat()) {
                self.run_on(&inner, &found, step, trace);
            }
        }
    }

    fn run_on(&mut self, words: &[&str], file: &str, step: &Step, trace: &Trace) {
        self.command(
            &words.iter().map(|word| if *word == "{}" { file } else { *word }).collect::<Vec<_>>(),
            step,
            trace,
        );
    }
}

/// Paths that stand for what `find`, `grep -l` or `ls` prints.
fn listed_files(words: &[&str]) -> Vec<String> {
    let operands = words.iter().skip(1);
    if words.first() != Some(&"find") {
        return operands.filter(|word| word.contains('/')).map(|word| (*word).to_owned()).collect();
    }
    let filter = words.windows(2).find(|pair| matches!(pair[0], "-name" | "-iname" | "-path"));
    let name = filter.map_or("*", |pair| pair[1]);
    let folders = operands.take_while(|word| !word.starts_with('-'));
    // A search of the whole machine is known only by what it asks for.
    let path = |folder: &&str| if *folder == "/" { format!("$({})", words.join(" ")) } else { (*folder).to_owned() };
    folders.map(|folder| format!("{}/{name}", path(folder))).collect()
}
