//! Commands that change a source tree: git, and whatever applies a diff.

use super::commands::Command;
use super::harmless::HARMLESS;
use super::installs::package_of_url;
use super::package_paths::{Place, absolute, in_repository};
use super::packages::Package;
use super::reader::{Fetched, Reader};
use super::writes::Origin;
use super::{Action, Effect, Unknown, diff};
use crate::syntax::paths::{file_name, parent};
use crate::syntax::shell::{Step, Trace};

const GIT_VALUED: &str = "C c b branch depth directory o origin j jobs reference work-tree git-dir";

impl Reader<'_> {
    pub fn git(&mut self, arguments: &[&str], step: &Step, trace: &Trace) {
        let command = Command::parse(arguments, GIT_VALUED);
        let folder = self.resolve(command.value("C work-tree").unwrap_or("."), step);
        match command.operands[..] {
            ["clone", url, ref rest @ ..] => {
                let path = absolute(&folder, rest.first().unwrap_or(&file_name(url).trim_end_matches(".git")));
                if Place::of(parent(&path)).is_installed() && self.fetched_at(&path).is_none() {
                    self.write_from(Origin::Outside, &path, &[url], step);
                }
                let revisions = command.values("b branch").into_iter().map(str::to_owned).collect();
                self.fetched.push(Fetched { path, url: url.to_owned(), revisions, edited: false });
            }
            ["remote", "add" | "set-url", _, url] | ["fetch", url, ..] if url.contains("://") => {
                self.fetched.push(Fetched { path: folder, url: url.to_owned(), revisions: Vec::new(), edited: false });
            }
            ["apply" | "am", ref files @ ..] if !command.has("check stat numstat") => {
                let target = absolute(&folder, command.value("directory").unwrap_or("."));
                self.apply(&target, files.first().copied().filter(|file| *file != "-"), step, trace);
            }
            ["submodule" | "stash" | "worktree", "status" | "list" | "show", ..] | ["submodule"] => {}
            [verb, ref revisions @ ..] if !HARMLESS.git_commands.contains(verb) => {
                if let Some(index) = self.fetched_at(&folder) {
                    self.fetched[index].revisions.extend(revisions.iter().map(|name| (*name).to_owned()));
                }
                // A fresh clone under `/opt` is not the image's copy. It counts once it is installed.
                let is_fresh = self.fetched_at(&folder).is_some() && !folder.contains("-workspace/");
                if !is_fresh {
                    self.write(&folder, &command.operands, step);
                }
            }
            _ => {}
        }
    }

    /// Applies the diff in `file`, or on standard input, under `target`.
    pub fn apply(&mut self, target: &str, file: Option<&str>, step: &Step, trace: &Trace) {
        let piped = step.piped_from.and_then(|index| trace.steps.get(index)?.argv.last());
        let file = file.or(step.stdin_file.as_ref().or(piped).map(|word| word.text())).unwrap_or_default();
        let given = step.stdin.as_ref().map(|text| text.text().into());
        let mut read = given.into_iter().chain(self.contents(file, step).map(|(text, _)| text));
        let text = read.find(|text| text.contains("+++ ")).unwrap_or_default();
        let place = Place::of(target);
        if let Some(index) = self.fetched_at(target).filter(|_| !place.is_installed()) {
            self.fetched[index].edited = true;
            return;
        }
        // Where the diff cannot be read, the name of the folder or of the diff may still tell.
        let named =
            || Package::starting(file_name(target).trim_start_matches(['$', '{'])).or_else(|| package_of_url(file));
        let place = match place {
            Place::Package(_) => place,
            _ if text.is_empty() && in_repository(target).is_none() => named().map_or(place, Place::Package),
            place => place,
        };
        let contents = diff::contents(&text).chain(text.is_empty().then_some(file));
        let by_place = place.written(Action::Edit, target, &step.at).map(|effect| effect.with_contents(contents));
        let by_diff = diff::effect(&text, file, Action::Edit, &step.at);
        let by_diff = by_diff.map(|effect| Effect { at: step.at.clone(), ..effect });
        // A diff that cannot be read may change any file under the target.
        let is_unknown =
            text.is_empty() || diff::targets(&text).any(|(path, _)| self.is_unverified_target(&absolute(target, path)));
        let unknown = is_unknown
            .then(|| Effect::unverified(Unknown::Write, target, &step.at).with_contents(diff::contents(&text)));
        self.effects.extend(by_diff.or(by_place).or(unknown));
    }
}
