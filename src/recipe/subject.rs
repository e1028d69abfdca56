//! The servers that need an upstream recipe.

use indexmap::IndexMap;

use super::Deployment;
use crate::launch::{Engine, Launch, Role, Server, Setting, flags};
use crate::policy::Policy;
use crate::syntax::Location;
use crate::syntax::paths::file_name;

/// Launches that serve one checkpoint in one way.
#[derive(Clone)]
pub struct Subject<'a> {
    pub deployment: Deployment<'a>,
    /// The line that names the checkpoint.
    pub at: &'a Location,
    pub servers: Vec<&'a Server>,
    /// Those in which no server was found.
    pub unresolved: Vec<&'a Launch>,
}

pub fn subjects<'a>(launches: &'a [Launch], policy: &Policy) -> Vec<Subject<'a>> {
    let mut subjects = IndexMap::new();
    for launch in launches {
        let target = &launch.target;
        if !policy.scope.multi_node_recipes && (target.multinode || target.framework.contains('-')) {
            continue;
        }
        let declared = Engine::of_framework(&target.framework);
        let servers = launch.servers.iter().map(Some).chain(launch.servers.is_empty().then_some(None));
        for server in servers {
            // Without an entry, the framework is a guess from the script's name.
            let engine = server.filter(|_| target.key.is_none()).map_or(declared, |server| server.engine).base();
            if !matches!(engine, Engine::Vllm | Engine::Sglang) {
                continue;
            }
            let served = server.and_then(|server| server.args.get("model"));
            let deployment = Deployment {
                engine: server
                    .map(|it| it.engine.base())
                    .filter(|it| matches!(it, Engine::Vllm | Engine::Sglang))
                    .unwrap_or(engine),
                checkpoint: checkpoint(served, target.model.as_deref()),
                model_prefix: &target.model_prefix,
                precision: &target.precision,
                hardware: &target.hardware,
                role: server.map_or(Role::Aggregated, |server| server.role),
                multinode: target.multinode,
            };
            let at = served.map_or(&target.at, |setting| &setting.at);
            let blank = || Subject { deployment, at, servers: Vec::new(), unresolved: Vec::new() };
            let subject = subjects.entry(deployment).or_insert_with(blank);
            match server {
                Some(server) => subject.servers.push(server),
                None => subject.unresolved.push(launch),
            }
        }
    }
    subjects.into_values().collect()
}

/// What the server is given, unless that is only a mount point or a copy of what the entry names. Empty if unknown.
fn checkpoint<'a>(served: Option<&'a Setting>, declared: Option<&'a str>) -> &'a str {
    let served = served.map(|setting| setting.value.text()).filter(|path| names_a_checkpoint(path));
    match (served, declared) {
        (Some(served), Some(declared)) if !flags::is_hub_id(served) && is_copy(served, declared) => declared,
        _ => served.or(declared).unwrap_or_default(),
    }
}

fn is_copy(path: &str, checkpoint: &str) -> bool {
    file_name(path).to_lowercase().ends_with(&file_name(checkpoint).to_lowercase())
}

/// `org/model` and `${DIR}/Owl-5-FP8` do; `/model`, `/data/owl5-fp8` and `${MODEL}` do not.
pub(super) fn names_a_checkpoint(path: &str) -> bool {
    let name = file_name(path);
    !name.contains(['$', '}', ')'])
        && (flags::is_hub_id(path) || name.contains('-') && name.contains(char::is_uppercase))
}
