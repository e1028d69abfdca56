//! Requests that a launch sends to its own servers. An engine's API can change its settings while it runs.

use super::Unknown;
use super::commands::Command;
use super::harmless::HARMLESS;
use super::reader::Reader;
use crate::syntax::Location;
use crate::syntax::paths::without_scheme;

const SENDS_BODY: &str = "d data data-raw data-binary json F form post-data post-file";

impl Reader<'_> {
    /// A command line of `curl` or `wget`.
    pub fn request_command(&mut self, command: &Command, at: &Location) {
        let method = command.value("X request method");
        if command.has(SENDS_BODY) || method.is_some_and(|method| !["GET", "HEAD"].contains(&method)) {
            command.operands.iter().for_each(|url| self.request(url, at));
        }
    }

    /// A request that may change something.
    pub fn request(&mut self, url: &str, at: &Location) {
        let patterns = &HARMLESS.patterns;
        if patterns.own_server.is_match(url) && !patterns.endpoint.is_match(url) {
            let address = without_scheme(url);
            self.unverified(Unknown::Request, address.find('/').map_or(address, |slash| &address[slash..]), at);
        }
    }
}
