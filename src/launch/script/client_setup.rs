//! What surrounds a client, apart from its flags: its own variables, the server that it talks to, and further runs.

use std::collections::HashMap;

use super::rules::RULES;
use crate::launch::{ClientSetup, Engine, Server, Setting, Settings, flags};
use crate::syntax::paths::without_scheme;
use crate::syntax::shell::{Step, Trace, Variable};
use crate::syntax::text::has_unknown;
use crate::syntax::{Location, Word};

/// One evaluation of a script, in which clients start.
pub struct Scene<'a> {
    pub trace: &'a Trace,
    pub servers: &'a [Server],
    /// The variables that the script starts with.
    pub given: [&'a [Variable]; 2],
    pub library: String,
    /// Its servers are then on nodes whose names and ports cannot be known.
    pub multinode: bool,
}

impl Scene<'_> {
    /// `args` are those of the client that `step` starts.
    pub fn setup(&self, step: &Step, args: &Settings) -> ClientSetup {
        ClientSetup { env: self.own_variables(step), foreign_address: self.foreign_address(args), repeats: false }
    }

    /// Those that a server gets too are judged as the server's, and those of the library are the standard.
    fn own_variables(&self, step: &Step) -> Settings {
        if self.servers.is_empty() {
            return Settings::default();
        }
        let is_shared = |name: &str, word: &Word| {
            self.given.iter().copied().flatten().any(|own| own.name == name && own.value == word.value)
                || self.servers.iter().any(|server| server.env.get(name).is_some_and(|own| own.value == word.value))
        };
        let exports = std::cell::LazyCell::new(|| self.exports());
        let setting = |(name, word): (&str, &Word)| {
            // A value from the master config is set by the line that exports it.
            let at = word.at.path.ends_with(".yaml").then(|| exports.get(name).copied()).flatten().unwrap_or(&word.at);
            (*at.path != *self.library).then(|| Setting::new(name, word.value.clone(), at.clone()))
        };
        step.env.iter().filter(|(name, word)| !is_shared(name, word)).filter_map(setting).collect()
    }

    /// The last line that exports each variable.
    fn exports(&self) -> HashMap<&str, &Location> {
        let steps = self.trace.steps.iter().filter(|step| step.program() == "export");
        let words = steps.flat_map(|step| step.argv.iter().skip(1).map(move |word| (word.text(), &step.at)));
        words.map(|(text, at)| (text.split_once('=').map_or(text, |(name, _)| name), at)).collect()
    }

    fn foreign_address(&self, args: &Settings) -> Option<Word> {
        let (address, at) = address(args)?;
        let (host, port) = host_and_port(&address);
        let is_own = match RULES.own_hosts.iter().any(|own| own == host) && !port.contains('@') {
            true => self.multinode || self.may_listen_on(port),
            // The variables that the orchestrator sets are unknown, or empty.
            false => self.multinode && (has_unknown(host) || host.is_empty()),
        };
        (!is_own).then(|| Word::known(&address, at.clone()))
    }

    /// Whether a server, or a router in front of it, may have this port.
    fn may_listen_on(&self, port: &str) -> bool {
        let listens = |step: &Step| {
            let is_program = !step.followed && !self.trace.routines.contains(step.program());
            is_program && step.argv.iter().any(|word| word.text().ends_with(port)) && {
                let (args, _) = flags::from_argv(Engine::Other, &step.argv[1..]);
                args.get("port").is_some_and(|own| own.value.text() == port) && !super::clients::is_client(step)
            }
        };
        self.servers.is_empty()
            || self.servers.iter().any(|server| server.args.get("port").is_none_or(|own| own.value.text() == port))
            || self.trace.steps.iter().any(listens)
    }
}

/// Where a client sends its requests, without the scheme.
fn address(args: &Settings) -> Option<(String, &Location)> {
    if let Some(url) = RULES.address_flags.iter().find_map(|flag| args.get(flag)) {
        return Some((without_scheme(url.value.text()).to_owned(), url.value_line()));
    }
    let option = args.iter().find_map(|own| Some((own.value.text().split_once(&RULES.address_option)?.1, own)));
    if let Some((rest, options)) = option {
        return Some((without_scheme(rest.split(',').next().unwrap_or(rest)).to_owned(), options.value_line()));
    }
    let [host, port] = ["host", "port"].map(|name| args.get(name));
    let text = |given: Option<&Setting>, default: &str| given.map_or(default, |own| own.value.text()).to_owned();
    Some((format!("{}:{}", text(host, "localhost"), text(port, "")), host.or(port)?.value_line()))
}

/// An unknown segment may hold any character, so a port with one runs to the end.
fn host_and_port(address: &str) -> (&str, &str) {
    let end = address.find([':', '/']).unwrap_or(address.len());
    let port = address[end..].strip_prefix(':').unwrap_or_default();
    let path = port.rfind([')', '}']).unwrap_or(0);
    (&address[..end], port[path..].find('/').map_or(port, |slash| &port[..path + slash]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::Value;

    #[test]
    fn a_multi_node_client_may_take_its_address_from_the_orchestrator() {
        let trace = Trace::default();
        let scene = Scene { trace: &trace, servers: &[], given: [&[], &[]], library: String::new(), multinode: true };
        let is_foreign = |url: &str| {
            let args = [Setting::new("url", Value::Known(url.into()), Location::new("client.sh", 1))];
            scene.foreign_address(&args.into_iter().collect()).is_some()
        };
        assert_eq!(["http://:", "http://${HEAD}:80", "http://far:80"].map(is_foreign), [false, false, true]);
    }
}
