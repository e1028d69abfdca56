//! An analysis as the child process sends it. Launches repeat each other's settings, so each is sent and kept once.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::Analysis;
use crate::launch::{Setting, Settings};

#[derive(Serialize, Deserialize)]
pub struct PackedAnalysis {
    /// Its launches have no settings.
    analysis: Analysis,
    settings: Vec<Setting>,
    /// The distinct lists, as indexes into `settings`.
    lists: Vec<Vec<usize>>,
    /// An index into `lists` for each of [`places`].
    places: Vec<usize>,
}

impl PackedAnalysis {
    pub fn new(mut analysis: Analysis) -> Self {
        let mut lists = IndexSet::new();
        let places = places(&mut analysis).into_iter().map(|own| lists.insert_full(std::mem::take(own)).0).collect();
        let mut settings = IndexSet::new();
        let lists = lists.iter().map(|list| list.iter().map(|own| settings.insert_full(own.clone()).0).collect());
        Self { lists: lists.collect(), settings: settings.into_iter().collect(), analysis, places }
    }

    /// `None` if an index is out of range.
    pub fn unpack(mut self) -> Option<Analysis> {
        let list = |indexes: &Vec<usize>| indexes.iter().map(|index| self.settings.get(*index).cloned()).collect();
        let lists: Vec<Settings> = self.lists.iter().map(list).collect::<Option<_>>()?;
        for (place, index) in places(&mut self.analysis).into_iter().zip(self.places) {
            *place = lists.get(index)?.clone();
        }
        Some(self.analysis)
    }
}

/// Every list of settings in the launches, always in the same order.
fn places(analysis: &mut Analysis) -> Vec<&mut Settings> {
    let mut all = analysis.indirect.as_deref_mut().map(places).unwrap_or_default();
    for launch in analysis.launches.iter_mut().chain(&mut analysis.launches_before) {
        all.extend(launch.servers.iter_mut().flat_map(|server| [&mut server.args, &mut server.env]));
        let eval_clients = launch.eval.iter_mut().flat_map(|eval| &mut eval.clients);
        all.extend(
            launch.clients.iter_mut().chain(eval_clients).flat_map(|client| [&mut client.args, &mut client.setup.env]),
        );
        all.extend([&mut launch.launcher_env, &mut launch.orchestration]);
    }
    all
}
