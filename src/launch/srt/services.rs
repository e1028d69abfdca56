//! A recipe's `services`: processes beside the workers, or in a video recipe the server itself.

use itertools::Itertools;

use super::Recipe;
use super::vocabulary::RULES;
use crate::launch::config::{Entry, SearchSpaceRow};
use crate::launch::{Engine, Role, Server, Setting, flags};
use crate::syntax::yaml::{Data, Node};
use crate::syntax::{Value, Word};

/// Makes each service of the shared block and the recipe's own of that name one, by moving it into the recipe's list.
pub(super) fn merge_by_name(shared: &Node, recipe: &mut Node) {
    let Data::Map(keys) = &mut recipe.data else { return };
    let Some(Data::List(services)) = keys.get_mut("services").map(|list| &mut list.data) else { return };
    for common in shared.get("services").map_or(&[][..], Node::items) {
        match services.iter_mut().find(|own| own.text_at("name") == common.text_at("name")) {
            Some(own) => {
                let top = std::mem::replace(own, common.clone());
                own.overlay(&top);
            }
            None => services.push(common.clone()),
        }
    }
}

impl<'a> Recipe<'a> {
    fn services(&self) -> &'a [Node] {
        self.root.get("services").map_or(&[], Node::items)
    }

    fn video_service(&self) -> Option<&'a Node> {
        self.services().iter().find(|service| service.text_at("name").as_ref() == Some(&RULES.video.service))
    }

    fn command_of(&self, service: &Node) -> Vec<Word> {
        let items = ["command", "args"].into_iter().filter_map(|key| service.get(key)).flat_map(Node::items);
        items.filter_map(|item| self.word(item)).collect()
    }

    /// The engine, and the arguments after the words that start it. `None` if another program is started.
    fn video_command(&self) -> Option<(Engine, Vec<Word>)> {
        let command = self.command_of(self.video_service()?);
        let (wrapper, server) = command.split_at(command.iter().position(|word| word.text() == "--")?);
        let after = |words: &[Word], start: &str| {
            let length = start.split(' ').count();
            words.get(..length)?.iter().map(Word::text).eq(start.split(' ')).then(|| words[length..].to_vec())
        };
        after(wrapper, &RULES.video.wrapper)?;
        let is_python = |word: &Word| word.text().ends_with("/bin/python3") || word.text() == "python3";
        let server = &server[1 + usize::from(server.get(1).is_some_and(is_python))..];
        let mut starts = RULES.video.servers.iter().flat_map(|(engine, all)| all.iter().map(move |one| (*engine, one)));
        starts.find_map(|(engine, start)| Some((engine, after(server, start)?)))
    }

    pub(super) fn video_server(&self, entry: &Entry, row: &SearchSpaceRow) -> Option<Server> {
        let (service, (engine, argv)) = (self.video_service()?, self.video_command()?);
        let gpus = row.fields.known("gpus").unwrap_or("{gpus_per_node}");
        let bind = |word: &Word| {
            let text = word.text().replace("{model_path}", &entry.model).replace("{model_id}", &entry.model);
            Word { value: Value::Known(text.replace("{gpus_per_node}", gpus)), at: word.at.clone() }
        };
        let (args, unread) = flags::from_argv(engine, &argv.iter().map(bind).collect_vec());
        // The workload's own revision is what the launcher would serve anyway.
        let args = args.iter().filter(|setting| setting.value.text() != "{model_revision}").cloned().collect();
        let env = [self.root.get("environment"), service.get("env")].into_iter().flatten();
        let env = env.flat_map(|map| self.leaves(map, &[])).collect();
        let at = self.location(service);
        Some(Server { engine, role: Role::Aggregated, at, args, env, unread, wrappers: Vec::new() })
    }

    /// The command of each service that is not read as the server.
    pub(super) fn service_commands(&self, has_video_server: bool) -> Vec<Vec<Word>> {
        let server = self.video_service().filter(|_| has_video_server);
        let others = self.services().iter().filter(|service| server.is_none_or(|own| !std::ptr::eq(own, *service)));
        others.filter(|service| service.get("command").is_some()).map(|service| self.command_of(service)).collect()
    }

    /// The keys of each service, as `services.<name>.<key>`, apart from what the video server already holds.
    pub(super) fn service_settings(&self, has_video_server: bool) -> Vec<Setting> {
        let of_service = |service: &Node| {
            let name = service.text_at("name").unwrap_or_default();
            let is_server = has_video_server && name == RULES.video.service;
            let mut settings = self.leaves(service, if is_server { &["name", "env"] } else { &["name"] }).collect_vec();
            if let Some(args) = settings.iter_mut().find(|setting| is_server && setting.name == "args") {
                let words = service.get("args").into_iter().flat_map(Node::items).filter_map(Node::scalar);
                args.value = Value::Known(words.take_while(|word| word != "--").join(" "));
            }
            settings.into_iter().map(move |own| Setting { name: format!("services.{name}.{}", own.name), ..own })
        };
        self.services().iter().flat_map(of_service).collect()
    }
}
