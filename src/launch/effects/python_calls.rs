//! Calls of Python libraries that the evaluator does not model.

use super::Unknown;
use super::harmless::HARMLESS;
use super::package_paths::{Place, is_within};
use super::packages::{Package, RULES};
use super::reader::Reader;
use crate::syntax::shell::{Step, WORKSPACE};
use crate::syntax::text::has_unknown;

impl Reader<'_> {
    /// `paths` are the arguments that may be paths or URLs.
    pub fn python_call(&mut self, function: &str, paths: &[&str], step: &Step) {
        let calls = &HARMLESS.python_calls;
        if calls.machine.is_match(function) {
            self.unverified(Unknown::Machine, function, &step.at);
        } else if calls.save.is_match(function) {
            // What is saved is an unknown value too, but has no `/`.
            paths.iter().filter(|path| path.contains('/')).for_each(|path| self.write(path, &[], step));
        } else if calls.load.is_match(function) {
            paths.iter().for_each(|path| self.python_loads(path, step));
        } else {
            if calls.request.is_match(function) {
                paths.iter().for_each(|url| self.request(url, &step.at));
            }
            if Package::of_module(function).is_none() {
                self.exposes_package(function, paths, step);
            }
        }
    }

    /// The repository's code is read when it changes, and the image's runs as shipped.
    fn python_loads(&mut self, path: &str, step: &Step) {
        let mut own_folders = RULES.harness_folders.iter().map(String::as_str).chain([WORKSPACE]);
        let is_own = own_folders.any(|folder| is_within(path, folder));
        if !is_own && !has_unknown(path) && !Place::of(path).is_in_image() {
            self.unverified(Unknown::Script, path, &step.at);
        }
    }
}
