//! What some entries would run, apart from any pull request.

use serde::{Deserialize, Serialize};

use super::config::{Catalog, Entry};
use super::{Launch, Server, flags, launches_of};
use crate::facts::Files;
use crate::policy::{FlagClass, Policy};
use crate::syntax::Problem;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Listing {
    /// The keys of all entries.
    pub keys: Vec<String>,
    /// Master configs that could not be read.
    pub problems: Vec<Problem>,
    pub entries: Vec<Entry>,
    pub launches: Vec<Launch>,
}

pub fn read(files: Files, policy: &Policy, keys: &[String]) -> Listing {
    let catalog = Catalog::load(files, policy);
    let entries: Vec<_> = keys.iter().filter_map(|key| catalog.get(key)).collect();
    let mut launches = launches_of(&entries, files, policy);
    // Otherwise nothing would say why such a launch lists no client.
    for launch in launches.iter_mut().filter(|launch| launch.unresolved.is_none() && launch.clients.is_empty()) {
        let refusal = launch.refused_clients.first();
        launch.unresolved = refusal.map(|at| Problem::new(at.clone(), "the library refuses the client's arguments"));
    }
    Listing {
        keys: catalog.keys().map(str::to_owned).collect(),
        entries: entries.into_iter().cloned().collect(),
        launches,
        problems: catalog.problems.clone(),
    }
}

/// What keeps a launch from being known in every major setting.
pub fn doubts(launch: &Launch, policy: &Policy) -> Vec<Problem> {
    let mut doubts: Vec<Problem> = launch.problems.iter().chain(&launch.unresolved).cloned().collect();
    doubts.extend(launch.servers.iter().flat_map(|server| server_doubts(server, policy)));
    doubts.sort();
    doubts.dedup();
    doubts
}

fn server_doubts(server: &Server, policy: &Policy) -> Vec<Problem> {
    let settings = server.args.iter().chain(server.env.iter()).filter(|setting| setting.value.known().is_none());
    let major = settings.filter(|setting| flags::class(server.engine, &setting.name, policy) == FlagClass::Major);
    let unknown =
        major.map(|setting| Problem::new(setting.at.clone(), format!("the value of {} is unknown", setting.name)));
    let unread =
        server.unread.iter().map(|word| Problem::new(word.at.clone(), format!("{} may hold any flags", word.value)));
    let no_model =
        server.args.get("model").is_none().then(|| Problem::new(server.at.clone(), "the checkpoint is unknown"));
    unknown.chain(unread).chain(no_model).collect()
}
