//! The replay of agentic traces that the library starts: for a recipe's client command, and by default.

use super::evaluate::Script;
use super::rules::RULES;
use super::{ScriptReader, clients, variables};
use crate::launch::config::{Entry, SearchSpaceRow};
use crate::launch::{Client, Launch, Setting, flags};
use crate::syntax::Location;
use crate::syntax::shell::{self, WORKSPACE};

impl ScriptReader<'_> {
    /// Adds to a recipe's client the arguments that its `command` gives to the replay.
    pub fn add_replay(&self, launch: &mut Launch, entry: &Entry, row: &SearchSpaceRow) {
        let first = launch.target.concurrencies.get(..1).unwrap_or_default();
        for client in &mut launch.clients {
            let Some(command) = client.args.get("command") else { continue };
            let mut script = Script { concurrencies: first, ..self.script(String::new(), entry, row) };
            let exported = launch.launcher_env.iter().chain(client.args.iter());
            let exported = exported.filter(|setting| flags::is_variable(&setting.name));
            script.chosen.extend(exported.map(|setting| variables::of_setting(&setting.name, setting)));
            let Some(replay) = script.replay(command.value.text(), &command.at) else { continue };
            replay.args.iter().for_each(|setting| client.args.set(Setting::clone(setting)));
            (client.program, client.unread, client.setup) = (replay.program, replay.unread, replay.setup);
        }
    }

    /// The replay that a row gets if its script, recipe and launcher ask for nothing special.
    pub fn standard_replay(&self, entry: &Entry, row: &SearchSpaceRow) -> Option<Client> {
        let library = self.library();
        let script = Script { chosen: Vec::new(), concurrencies: &[1], ..self.script(String::new(), entry, row) };
        let code = format!("source {WORKSPACE}/{library}; {}", RULES.standard_replay);
        script.replay(&code, &Location::new(&*entry.at.path, entry.at.line))
    }
}

impl Script<'_> {
    fn replay(mut self, code: &str, at: &Location) -> Option<Client> {
        self.chosen.extend(variables::of_concurrencies(self.concurrencies, true));
        let trace = shell::evaluate_text(code, at, &self.reader.files, &self.options());
        clients::of_trace(&self.scene(&trace, &[]), self.concurrencies, self.reader.policy)
            .0
            .into_iter()
            .find(Client::is_replay)
    }
}
