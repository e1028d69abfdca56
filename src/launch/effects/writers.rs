//! Commands that write files.

use super::Unknown;
use super::commands::{Command, texts};
use super::opaque_code::downloaded;
use super::package_paths::{Place, absolute};
use super::reader::{Fetched, Reader};
use super::writes::Origin;
use crate::syntax::paths::{file_name, parent};
use crate::syntax::shell::{Step, Trace, WORKSPACE};

const CURL_VALUED: &str = "o output output-dir H header X request d data data-raw data-binary json F form u m max-time \
    retry retry-delay connect-timeout w A proto";

impl Reader<'_> {
    pub fn redirects(&mut self, step: &Step) {
        for redirect in &step.redirects {
            let (target, words) = (redirect.target.text(), texts(&step.argv));
            match (&redirect.text, &words[..]) {
                _ if target.starts_with("/dev/") && !target.starts_with("/dev/shm") => continue,
                _ if matches!(step.program(), "curl" | "wget") => self.download(target, &words, step),
                (None, ["cat", source]) if file_name(target).contains('.') => self.copy(source, target, step),
                (Some(text), _) => self.write_text(target, text.text(), step),
                (None, _) => self.write(target, &words, step),
            }
            // A script that is written here runs somewhere else. Its unknown segments may well not parse.
            if let Some(text) = redirect.text.as_ref().filter(|_| target.ends_with(".sh")) {
                self.script(text.text(), &text.at);
            }
        }
    }

    /// False if the command is none of these.
    pub fn writer(&mut self, program: &str, arguments: &[&str], step: &Step, trace: &Trace) -> bool {
        let parse = |valued| Command::parse(arguments, valued);
        match program {
            "sed" | "perl" | "awk" | "gawk" | "yq" => return self.edit_in_place(program, arguments, step),
            "cp" | "mv" | "ln" | "install" | "rsync" | "scp" => {
                self.copy_command(program, &parse("t target-directory m mode exclude"), step);
            }
            "rm" | "unlink" => parse("").operands.iter().for_each(|target| self.remove(target, step)),
            "tee" | "ed" | "ex" | "truncate" | "sponge" | "patchelf" => {
                let text = step.stdin.as_ref().map_or(program, |text| text.text());
                let valued = if program == "truncate" { "s size" } else { "c" };
                parse(valued).operands.iter().for_each(|target| self.write_text(target, text, step));
            }
            "dd" => {
                arguments.iter().filter_map(|word| word.strip_prefix("of=")).for_each(|to| self.write(to, &[], step))
            }
            "curl" | "wget" => self.download_command(program, arguments, step),
            "tar" | "unzip" => self.unpack(program, arguments, step, trace),
            "patch" => {
                let command = parse("d directory i input p strip F fuzz o r z B");
                let folder = self.resolve(command.value("d directory").unwrap_or("."), step);
                let target = absolute(&folder, command.operands.first().unwrap_or(&"."));
                if !command.has("dry-run") {
                    self.apply(&target, command.value("i input").or(command.operands.get(1).copied()), step, trace);
                }
            }
            "git" => self.git(arguments, step, trace),
            "gh" if arguments.starts_with(&["pr", "checkout"]) => self.git(&arguments[1..], step, trace),
            "hf" | "huggingface-cli" => {
                let folders = parse("local-dir").values("local-dir");
                let in_image = |folder: &&str| Place::of(&self.resolve(folder, step)).is_in_image();
                let folders: Vec<_> = folders.into_iter().filter(in_image).collect();
                folders.iter().for_each(|folder| self.write_from(Origin::Outside, folder, arguments, step));
            }
            "mount" => {
                let [source, target] = parse("o options t types").operands[..] else { return false };
                self.mount(&format!("{source}:{}", self.resolve(target, step)), &step.at);
            }
            "docker" | "podman" => match parse("").operands[..] {
                ["cp", source, target] => {
                    self.copy(source, target.split_once(':').map_or(target, |(_, path)| path), step)
                }
                ["build" | "buildx" | "commit", ..] => self.unverified(Unknown::Build, program, &step.at),
                _ => {}
            },
            "find" => self.run_on_found(arguments, step, trace),
            "xargs" => self.run_on_listed(arguments, step, trace),
            _ => return false,
        }
        true
    }

    fn download_command(&mut self, program: &str, arguments: &[&str], step: &Step) {
        let (valued, output) = match program {
            "curl" => (CURL_VALUED, "o output"),
            _ => ("O output-document P directory-prefix", "O output-document"),
        };
        let command = Command::parse(arguments, valued);
        self.request_command(&command, &step.at);
        let (named, folder) = (command.values(output), command.value("output-dir P directory-prefix").unwrap_or("."));
        let keeps_name = named.is_empty() && (program == "wget" || command.has("O remote-name"));
        let remote = command.operands.iter().filter(|_| keeps_name).map(|url| file_name(url));
        for target in named.into_iter().chain(remote).filter(|target| !matches!(*target, "-" | "/dev/null")) {
            self.download(&absolute(&self.resolve(folder, step), target), &command.operands, step);
        }
    }

    fn unpack(&mut self, program: &str, arguments: &[&str], step: &Step, trace: &Trace) {
        // `tar xzf a.tgz` is `tar -xzf a.tgz`.
        let mode =
            arguments.first().filter(|mode| program == "tar" && !mode.starts_with('-')).map(|mode| format!("-{mode}"));
        let words: Vec<_> =
            mode.as_deref().into_iter().chain(arguments.iter().copied().skip(usize::from(mode.is_some()))).collect();
        let command = Command::parse(&words, "C directory d f file");
        if program == "tar" && !command.has("x extract") {
            return;
        }
        let (folder, archive) = (
            command.value("C directory d").unwrap_or("."),
            command.value("f file").or(command.operands.first().copied()),
        );
        self.write_from(Origin::Outside, folder, archive.as_slice(), step);
        let piped =
            step.piped_from.and_then(|index| trace.steps.get(index)).map(|source| texts(&source.argv).join(" "));
        let saved = archive.and_then(|archive| self.fetched_at(&self.resolve(archive, step)));
        let url = piped.as_deref().and_then(downloaded).or(saved.map(|index| self.fetched[index].url.as_str()));
        let path = self.resolve(folder, step);
        if let Some(url) = url.filter(|_| path != WORKSPACE && path != "/tmp" && !Place::of(&path).is_in_image()) {
            self.fetched.push(Fetched { path, url: url.to_owned(), revisions: Vec::new(), edited: false });
        }
    }

    fn copy_command(&mut self, program: &str, command: &Command, step: &Step) {
        let mut sources = command.operands.clone();
        let Some(target) = command.value("t target-directory").or_else(|| sources.pop()) else { return };
        for source in sources {
            self.copy(source, target, step);
            let link = self.resolve(target, step);
            // An engine takes a folder that is named like a hub id in place of the hub's checkpoint.
            let is_served = self.checkpoints.iter().any(|model| self.resolve(model, step) == link);
            if is_served && !source.contains(file_name(&link)) && !self.is_own(&self.resolve(source, step)) {
                self.unverified(Unknown::Write, &link, &step.at);
            }
            let linked = absolute(parent(&link), source);
            if program == "ln" && Place::of(&linked).is_installed() && !Place::of(&link).is_installed() {
                self.links.extend((link != WORKSPACE && link != "/tmp").then_some((link, linked)));
            }
        }
    }
}
