//! Programs that usually only read, in the uses in which they write a file or run a command.

use super::Unknown;
use super::commands::Command;
use super::harmless::HARMLESS;
use super::reader::Reader;
use crate::syntax::shell::Step;

impl Reader<'_> {
    /// False if it only reads.
    pub fn edit_in_place(&mut self, program: &str, arguments: &[&str], step: &Step) -> bool {
        // In `-i.bak` and `-pi.orig` the letters after the dot are no options.
        let plain = arguments.iter().map(|word| match word.split_once('.') {
            Some((option, _)) if option.starts_with('-') && option.ends_with('i') => option,
            _ => word,
        });
        let valued = if program.ends_with("awk") { "f v F i" } else { "e expression f file" };
        let mut command = Command::parse(&plain.collect::<Vec<_>>(), valued);
        if !command.has("i in-place inplace") || command.operands.is_empty() {
            return false;
        }
        let mut scripts = command.values("e expression f file");
        if scripts.is_empty() {
            scripts.push(command.operands.remove(0));
        }
        let patterns = &HARMLESS.patterns;
        let only_schedules = scripts.iter().all(|script| patterns.scheduling_edit.is_match(script));
        for target in command.operands.iter().filter(|target| !(only_schedules && patterns.recipe.is_match(target))) {
            self.write(target, &scripts, step);
            if patterns.measurements.is_match(target) {
                self.unverified(Unknown::Write, target, &step.at);
            }
        }
        true
    }

    /// The uses that `checks/harmless.yml` lists under `side-effects`.
    pub fn side_effects(&mut self, program: &str, arguments: &[&str], step: &Step) {
        let Some(pattern) = HARMLESS.side_effects.get(program) else { return };
        let line = arguments.join(" ");
        for found in pattern.captures_iter(&line) {
            match found.iter().skip(1).flatten().next().map(|file| file.as_str()) {
                Some("/dev/stdout" | "/dev/stderr" | "/dev/null") => {}
                Some(file) => self.write(file, &[&line], step),
                None => self.unknown_program(program, arguments, step),
            }
        }
    }
}
