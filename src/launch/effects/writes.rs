//! Commands that write files.

use super::commands::{Command, texts};
use super::package_paths::{Place, absolute, file_name};
use super::packages::RULES;
use super::reader::{Fetched, Reader};
use super::{Action, Effect, Level, model_overrides};
use crate::syntax::shell::{Step, Trace};
use crate::syntax::text::shorten;

const CURL_VALUED: &str = "o output output-dir H header X d u m max-time retry retry-delay connect-timeout w A proto";

impl Reader<'_> {
    pub fn redirects(&mut self, step: &Step) {
        for redirect in &step.redirects {
            let (target, words) = (redirect.target.text(), texts(&step.argv));
            let text = redirect.text.as_ref();
            match text {
                Some(text) => self.write(target, &[text.text()], step),
                None => self.write(target, &words, step),
            }
            if matches!(step.program(), "curl" | "wget") {
                self.download(target, &words, step);
            }
            match text {
                Some(text) if RULES.patterns.hook.is_match(target) => self.hook(text.text(), target, &step.at),
                // A script that is written here runs somewhere else. Its gaps may well not parse.
                Some(text) if target.ends_with(".sh") => drop(self.script(text.text(), &text.at)),
                Some(text) if model_overrides::is_model_config(target) => {
                    self.effects.extend(model_overrides::of_config_edit(text.text(), &step.at));
                }
                _ => {}
            }
        }
    }

    pub fn writer(&mut self, program: &str, arguments: &[&str], step: &Step, trace: &Trace) {
        let parse = |valued| Command::parse(arguments, valued);
        match program {
            "sed" | "perl" | "awk" | "gawk" => self.edit_in_place(program, arguments, step),
            "cp" | "mv" | "ln" | "install" | "rsync" | "scp" => {
                self.copy(&parse("t target-directory m mode exclude"), step)
            }
            "tee" | "ed" | "ex" | "rm" | "truncate" | "sponge" | "patchelf" => {
                let text = step.stdin.as_ref().map_or(program, |text| text.text());
                for target in parse("s c").operands {
                    self.write(target, &[text], step);
                    if RULES.patterns.hook.is_match(target) {
                        self.hook(text, target, &step.at);
                    }
                }
            }
            "dd" => {
                arguments.iter().filter_map(|word| word.strip_prefix("of=")).for_each(|to| self.write(to, &[], step))
            }
            "curl" | "wget" => {
                let valued = if program == "curl" { CURL_VALUED } else { "O output-document P directory-prefix" };
                let command = parse(valued);
                let named = command.values(if program == "curl" { "o output" } else { "O output-document" });
                let folder = command.value("output-dir P directory-prefix").unwrap_or(".");
                let keeps_name = named.is_empty() && (program == "wget" || command.has("O remote-name"));
                let remote = command.operands.iter().filter(|_| keeps_name).map(|url| file_name(url));
                for target in named.into_iter().chain(remote).filter(|target| *target != "-") {
                    let target = absolute(&absolute(step.cwd.text(), folder), target);
                    self.write(&target, &command.operands, step);
                    self.download(&target, &command.operands, step);
                }
            }
            "tar" | "unzip" => {
                let command = parse("C directory d f file");
                let old_style = arguments.first().is_some_and(|mode| mode.starts_with('x'));
                if program == "unzip" || command.has("x extract") || old_style {
                    self.write(command.value("C directory d").unwrap_or("."), &command.values("f file"), step);
                }
            }
            "patch" => {
                let command = parse("d directory i input p strip F fuzz o r z B");
                let folder = absolute(step.cwd.text(), command.value("d directory").unwrap_or("."));
                let target = absolute(&folder, command.operands.first().unwrap_or(&"."));
                if !command.has("dry-run") {
                    self.apply(&target, command.value("i input").or(command.operands.get(1).copied()), step, trace);
                }
            }
            "git" => self.git(arguments, step, trace),
            "gh" if arguments.starts_with(&["pr", "checkout"]) => self.git(&arguments[1..], step, trace),
            "hf" | "huggingface-cli" => {
                parse("local-dir").values("local-dir").iter().for_each(|folder| self.write(folder, arguments, step));
            }
            "mount" => {
                if let [_, target] = parse("o options t types").operands[..] {
                    let target = absolute(step.cwd.text(), target);
                    self.effects.extend(Place::of(&target).written(Action::Mount, &target, &step.at));
                }
            }
            "find" => self.run_on_found(arguments, step, trace),
            "xargs" => {
                let inner =
                    arguments.iter().skip_while(|word| word.starts_with(['-', '{']) || word.parse::<u32>().is_ok());
                let source = step.piped_from.and_then(|index| trace.steps.get(index));
                let listed = source.map(|source| listed_files(&texts(&source.argv))).unwrap_or_default();
                let known = step.stdin.iter().filter_map(|text| text.value.known()).flat_map(str::split_whitespace);
                let words: Vec<_> = inner.copied().chain(listed.iter().map(String::as_str)).chain(known).collect();
                self.command(&words, step, trace);
            }
            _ if RULES.readers.iter().any(|reader| reader == program) => {}
            _ => self.unknown_program(program, arguments, step),
        }
    }

    /// No list of writers is complete, so any other program that is given a package's code may change it.
    fn unknown_program(&mut self, program: &str, arguments: &[&str], step: &Step) {
        for word in arguments.iter().filter(|word| word.contains(['/', '.']) && !word.contains("://")) {
            // As in `--out=PATH` and `-oPATH`.
            let start = word.find(['/', '$']).filter(|_| word.starts_with('-')).unwrap_or(0);
            let path = absolute(step.cwd.text(), &word[start..]);
            let is_folder = word[start..].starts_with(['/', '$']) && !file_name(&path).contains('.');
            if is_folder || RULES.patterns.code.is_match(&path) {
                let given = Place::of(&path).written(Action::Expose, &path, &step.at);
                let given = given.filter(|effect| effect.level == Level::Fail);
                let doubt = |effect| Effect { level: Level::Warn, detail: shorten(program, 40), ..effect };
                self.effects.extend(given.map(doubt));
            }
        }
    }

    /// `contents` is what tells this write from another to the same file.
    pub fn write(&mut self, target: &str, contents: &[&str], step: &Step) {
        let path = absolute(step.cwd.text(), target);
        if let Some(index) = self.fetched_at(&path).filter(|_| RULES.patterns.code.is_match(&path)) {
            self.fetched[index].edited = true;
        }
        let effect = Place::of(&path).written(Action::Edit, &path, &step.at);
        self.effects.extend(effect.map(|effect| effect.with_contents(contents.iter().flat_map(|text| text.lines()))));
        self.written.push(path);
    }

    fn download(&mut self, target: &str, words: &[&str], step: &Step) {
        let url = words.iter().find(|word| word.contains("://")).or(words.last()).copied().unwrap_or_default();
        let path = absolute(step.cwd.text(), target);
        self.fetched.push(Fetched { path, url: url.to_owned(), revisions: Vec::new(), edited: false });
    }

    fn edit_in_place(&mut self, program: &str, arguments: &[&str], step: &Step) {
        // In `-i.bak` and `-pi.orig` the letters after the dot are no options.
        let plain = arguments.iter().map(|word| match word.split_once('.') {
            Some((option, _)) if option.starts_with('-') && option.ends_with('i') => option,
            _ => word,
        });
        let valued = if program.ends_with("awk") { "f v F i" } else { "e expression f file" };
        let mut command = Command::parse(&plain.collect::<Vec<_>>(), valued);
        if !command.has("i in-place") || command.operands.is_empty() {
            return;
        }
        let mut scripts = command.values("e expression f file");
        if scripts.is_empty() {
            scripts.push(command.operands.remove(0));
        }
        command.operands.iter().for_each(|target| self.write(target, &scripts, step));
    }

    fn copy(&mut self, command: &Command, step: &Step) {
        let mut sources = command.operands.clone();
        let Some(target) = command.value("t target-directory").or_else(|| sources.pop()) else { return };
        let is_folder = !file_name(target).trim_start_matches('.').contains('.') || target.ends_with([')', '/']);
        for source in sources {
            let name = file_name(source);
            let inside = is_folder && !name.contains(['*', '$', ')']);
            let path = if inside { format!("{target}/{name}") } else { target.to_owned() };
            let is_hook = RULES.patterns.hook.is_match(&path);
            let matters = is_hook || !matches!(Place::of(&absolute(step.cwd.text(), &path)), Place::Elsewhere);
            let copied = matters.then(|| self.contents(source, step)).flatten();
            self.write(&path, &[copied.as_ref().map_or(name, |(text, _)| text)], step);
            if let Some((text, _)) = copied.filter(|_| is_hook) {
                self.hook(&text, &path, &step.at);
            }
        }
    }

    fn run_on_found(&mut self, arguments: &[&str], step: &Step, trace: &Trace) {
        let Some(start) = arguments.iter().position(|word| matches!(*word, "-exec" | "-execdir")) else { return };
        let (search, inner) = arguments.split_at(start);
        for found in listed_files(&[&["find"], search].concat()) {
            let words = inner.iter().skip(1).take_while(|word| !matches!(**word, ";" | "+"));
            self.command(
                &words.map(|word| if *word == "{}" { &found } else { *word }).collect::<Vec<_>>(),
                step,
                trace,
            );
        }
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
