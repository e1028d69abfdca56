//! One variant of a recipe, read into servers and a client.
//!
//! The first schema keeps a role's flags in `backend.<engine>_config.<role>`; the second in `roles.<role>.args`.

use super::vocabulary::RULES;
use crate::launch::config::{Entry, SearchSpaceRow};
use crate::launch::{Client, Engine, Role, Scenario, Server, Setting, Settings, flags};
use crate::policy::Policy;
use crate::syntax::yaml::Node;
use crate::syntax::{Location, Word};

/// Where srt-slurm mounts a checkpoint that is on the cluster.
pub const MODEL_MOUNT: &str = "/model";
/// Keys that name a run or list its points, and so do not change what one point runs.
const LABELS: [&str; 4] = ["name", "concurrencies", "CONC", "CONC_LIST"];

pub struct Recipe<'a> {
    pub root: &'a Node,
    pub file: &'a Location,
}

/// The parts of a recipe that describe one role.
struct Worker<'a> {
    role: Role,
    node: &'a Node,
    engine: Option<Engine>,
    args: Option<&'a Node>,
    extra_args: Option<&'a Node>,
    env: Option<&'a Node>,
}

/// `None` for a role that we do not know. Check 23 reports it.
fn role_named(name: &str) -> Option<Role> {
    match name {
        "agg" | "aggregated" => Some(Role::Aggregated),
        "prefill" => Some(Role::Prefill),
        "decode" => Some(Role::Decode),
        _ => None,
    }
}

fn key_of(role: Role) -> &'static str {
    match role {
        Role::Aggregated => "agg",
        Role::Prefill => "prefill",
        Role::Decode => "decode",
    }
}

impl Recipe<'_> {
    pub fn location(&self, node: &Node) -> Location {
        node.location(self.file)
    }

    pub(super) fn word(&self, node: &Node) -> Option<Word> {
        Some(Word::known(node.scalar()?, self.location(node)))
    }

    pub fn setting(&self, path: &str) -> Option<Setting> {
        let node = self.root.at(path)?;
        Some(Setting::known(path, node.scalar()?, self.location(node)))
    }

    /// The setting that names the engine of every role without one of its own.
    pub fn engine(&self) -> Option<Setting> {
        ["engine", "engine.type", "backend.type"].into_iter().find_map(|path| self.setting(path))
    }

    /// A count such as `workers`, under the name that either schema gives it.
    pub fn count(&self, role: Role, what: &str) -> Option<Setting> {
        self.of_role(role, what).or_else(|| self.setting(&format!("resources.{}_{what}", key_of(role))))
    }

    pub fn of_role(&self, role: Role, key: &str) -> Option<Setting> {
        self.setting(&format!("roles.{}.{key}", key_of(role)))
    }

    pub fn gpus_per_node(&self, entry: &Entry) -> Option<u64> {
        let given = self.root.at("resources.gpus_per_node").and_then(Node::as_u64);
        given.or_else(|| RULES.gpus_per_node.get(&entry.hardware).copied())
    }

    /// Whether prefill and decode workers may share the nodes of both roles.
    pub fn colocates(&self) -> bool {
        let switch = |block| self.setting(&format!("{block}.allow_prefill_decode_colocation"))?.switch();
        ["engine", "backend"].into_iter().find_map(switch).unwrap_or(false)
    }

    pub fn servers(&self, entry: &Entry, row: &SearchSpaceRow) -> Vec<Server> {
        if row.scenario == Scenario::Video {
            return self.video_server(entry, row).into_iter().collect();
        }
        let engine = Engine::of_framework(self.engine().as_ref().map_or(&entry.framework, |named| named.value.text()));
        self.workers().into_iter().map(|worker| self.server(&worker, worker.engine.unwrap_or(engine), entry)).collect()
    }

    fn workers(&self) -> Vec<Worker<'_>> {
        let mut workers = Vec::new();
        for (name, node) in self.root.get("roles").into_iter().flat_map(Node::entries).filter(|(_, node)| node.is_map())
        {
            let engine =
                node.text_at("engine").or_else(|| node.text_at("engine.type")).as_deref().map(Engine::of_framework);
            let [args, extra_args, env] = ["args", "extra_args", "env"].map(|key| node.get(key));
            workers.extend(role_named(name).map(|role| Worker { role, node, engine, args, extra_args, env }));
        }
        let Some(backend) = self.root.get("backend") else { return workers };
        for (key, config) in backend.entries() {
            let engine =
                key.strip_suffix("_config").map(Engine::of_framework).filter(|engine| *engine != Engine::Other);
            for (name, node) in config.entries().filter(|(_, node)| engine.is_some() && node.is_map()) {
                let [extra_args, env] = ["extra_args", "environment"].map(|key| backend.get(&format!("{name}_{key}")));
                let role = role_named(name).unwrap_or(Role::Prefill);
                workers.push(Worker { role, node, engine, args: Some(node), extra_args, env });
            }
        }
        workers
    }

    fn server(&self, worker: &Worker, engine: Engine, entry: &Entry) -> Server {
        let word = |item| self.word(item);
        let extra: Vec<_> = worker.extra_args.map(Node::items).unwrap_or_default().iter().filter_map(word).collect();
        let (extra, unread) = flags::from_argv(engine, &extra);
        // A name without a `/` is the launcher's alias for a folder.
        let model = entry.fields.get("model").map(|own| match own.value.text().contains('/') {
            true => own.clone(),
            false => Setting::known("model", MODEL_MOUNT, own.at.clone()),
        });
        let own = worker.args.map(|args| flags::from_yaml(engine, args, self.file)).unwrap_or_default();
        // srt-slurm serves the mounted checkpoint, whatever path the role gives.
        let is_mounted = |setting: &Setting| setting.value.text().trim_end_matches('/') == MODEL_MOUNT;
        let own = own.iter().filter(|setting| setting.name != "model" || model.is_none() || is_mounted(setting));
        let store_env = self.root.at("backend.mooncake_kv_store.env");
        let env = [store_env, worker.env, self.root.get("environment")].into_iter().flatten();
        let mut server = Server {
            engine,
            role: worker.role,
            at: self.location(worker.node),
            args: model.iter().chain(own).chain(extra.iter()).cloned().collect(),
            env: env.flat_map(|map| self.leaves(map, &[])).collect(),
            unread,
            wrappers: Vec::new(),
        };
        flags::move_variables(&mut server);
        server
    }

    /// The client's settings are the keys of `benchmark`, and its variables under their own names.
    pub fn client(&self, scenario: Scenario, policy: &Policy) -> Client {
        let benchmark = self.root.get("benchmark").unwrap_or(self.root);
        let unprefixed =
            |setting: Setting| Setting { name: setting.name.trim_start_matches("env.").to_owned(), ..setting };
        let args: Settings =
            self.root.get("benchmark").into_iter().flat_map(|map| self.leaves(map, &LABELS)).map(unprefixed).collect();
        let command = args.known("command");
        let program = command.and_then(|command| command.split_whitespace().rfind(|word| !word.starts_with("--")));
        let is_shared =
            program.is_some_and(|program| policy.srt_recipes.clients.iter().any(|name| program.ends_with(name)));
        // The single-node client picks its backend by itself.
        let picks_backend = is_shared && program.is_some_and(|program| program.contains("single_node/"));
        let chats = !picks_backend && args.known("CLIENT_BACKEND") == Some("openai-chat");
        let is_replay = scenario == Scenario::Agentic && args.known("type") != Some("sa-bench");
        let switch = args.get("USE_CHAT_TEMPLATE").or(args.get("use_chat_template"));
        let chat_template = match switch {
            _ if is_replay || chats => Some(true),
            Some(switch) => switch.switch(),
            None => (is_shared || (command.is_none() && policy.launcher.sets_chat_template)).then_some(true),
        };
        Client::new(switch.map_or_else(|| self.location(benchmark), |switch| switch.at.clone()), args, chat_template)
    }

    pub fn orchestration(&self) -> impl Iterator<Item = Setting> {
        let is_elsewhere = |setting: &Setting| match setting.name.split('.').collect::<Vec<_>>()[..] {
            ["name" | "services"] | ["benchmark" | "environment", ..] => true,
            ["roles", name, "args" | "env" | "extra_args", ..] => role_named(name).is_some(),
            ["backend", key, ..] if key.ends_with("_environment") => true,
            ["backend", key, ..] => key.ends_with("_config") && Engine::of_framework(key) != Engine::Other,
            _ => false,
        };
        self.leaves(self.root, &[]).filter(move |setting| !is_elsewhere(setting))
    }

    pub(super) fn leaves(&self, map: &Node, skip: &[&str]) -> impl Iterator<Item = Setting> {
        map.leaves(skip).into_iter().map(|(name, leaf)| Setting::known(name, leaf.to_text(), self.location(leaf)))
    }
}
