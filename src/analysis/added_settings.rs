//! The flags and variables that a pull request adds to servers, and whether the repository already uses them.

use std::collections::HashSet;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Analysis;
use super::reading::Reading;
use crate::launch::config::{Entry, SearchSpaceRow};
use crate::launch::{Engine, Launch, Setting, flags};

/// Further names count as new to the repository.
const MAX_SEARCHES: usize = 24;
/// Files that name a setting are evaluated to see that a server gets it.
const MAX_CONFIRMATIONS: usize = 3;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AddedSetting {
    pub engine: Engine,
    pub setting: Setting,
    /// Whether the merge base uses the name with this engine. Looked up only if the setting is not known to be harmless.
    pub used_on_main: bool,
    /// The same for the name with this value.
    pub value_on_main: bool,
}

/// What each server is given, by its own script or recipe and by its launcher.
fn settings(launch: &Launch) -> impl Iterator<Item = (Engine, &Setting)> {
    launch.servers.iter().flat_map(|server| {
        let inherited = launch.launcher_env.iter().filter(|setting| server.env.get(&setting.name).is_none());
        server.settings().chain(inherited).map(|setting| (server.engine, setting))
    })
}

impl Reading<'_> {
    pub fn added_settings(&self, analysis: &Analysis) -> Vec<AddedSetting> {
        let key = |launch: &Launch, setting: &Setting| {
            (launch.name().to_owned(), setting.name.clone(), setting.value.clone())
        };
        let before = &analysis.launches_before;
        let had: HashSet<_> = before.iter().flat_map(|old| settings(old).map(|(_, own)| key(old, own))).collect();
        let added = analysis
            .launches
            .iter()
            .flat_map(|launch| settings(launch).filter(|(_, own)| !had.contains(&key(launch, own))));
        let added =
            added.unique_by(|(engine, setting)| (*engine, &setting.name, &setting.value, &setting.at)).collect_vec();

        let doubtful = added.iter().filter(|(engine, setting)| !flags::is_known_harmless(*engine, setting));
        let doubtful =
            doubtful.unique_by(|(engine, setting)| (*engine, &setting.name)).take(MAX_SEARCHES).collect_vec();
        let users = self.launches_naming(&doubtful);
        let on_main = before.iter().chain(&users).flat_map(settings);
        let on_main = on_main.map(|(engine, own)| ((engine, &own.name), &own.value)).unique().into_group_map();
        let describe = |&(engine, setting): &(Engine, &Setting)| {
            let values = on_main.get(&(engine, &setting.name));
            let value_on_main = values.is_some_and(|values| values.contains(&&setting.value));
            AddedSetting { engine, setting: setting.clone(), used_on_main: values.is_some(), value_on_main }
        };
        added.iter().map(describe).collect()
    }

    /// For each setting, the launches of a few rows of the merge base whose files name it.
    fn launches_naming(&self, settings: &[&(Engine, &Setting)]) -> Vec<Launch> {
        let runs = |entry: &Entry, engine| Engine::of_framework(&entry.framework) == engine;
        let entries =
            self.base.catalog.keys().filter(|_| !settings.is_empty()).filter_map(|key| self.base.catalog.get(key));
        let entries = entries.filter(|entry| settings.iter().any(|(engine, _)| runs(entry, *engine)));
        let rows = entries.flat_map(|entry| entry.rows.iter().map(move |row| (entry, row)));
        let rows = rows.map(|(entry, row)| (entry, row, self.base.rows.start_files(entry, row))).collect_vec();
        let texts = std::cell::LazyCell::new(|| {
            self.sides.base.peek(rows.iter().flat_map(|(.., paths)| paths).unique().map(String::as_str))
        });

        let mut samples: Vec<(&Entry, &SearchSpaceRow)> = Vec::new();
        for (engine, setting) in settings {
            let name = setting.name.rsplit('.').next().unwrap_or_default();
            let spellings = [name.replace('_', "-"), name.replace('-', "_")];
            let own = rows.iter().filter(|(entry, ..)| runs(entry, *engine));
            let naming = self.search(&format!("{engine:?} {setting}"), || {
                let files =
                    texts.iter().filter(|(path, _)| own.clone().any(|(.., paths)| paths.iter().any(|own| own == path)));
                let naming = files.filter_map(|(path, text)| {
                    let line = text.lines().find(|line| {
                        !line.trim_start().starts_with('#') && spellings.iter().any(|own| line.contains(own))
                    })?;
                    Some((!line.contains(setting.value.text()), *path))
                });
                naming.sorted().take(MAX_CONFIRMATIONS).map(|(_, path)| path.to_owned()).collect()
            });
            let user = |path: &String| own.clone().find(|(.., paths)| paths.contains(path));
            samples.extend(naming.iter().filter_map(user).map(|(entry, row, _)| (*entry, *row)));
            let exporting = own.clone().find(|(_, row, _)| row.exports().any(|own| own.name == setting.name));
            samples.extend(exporting.map(|(entry, row, _)| (*entry, *row)));
        }
        let samples = samples.into_iter().unique_by(|(_, row)| &row.at);
        let samples = samples.map(|(entry, row)| Entry { rows: vec![row.clone()], ..entry.clone() }).collect_vec();
        self.base.rows.script_launches(&samples.iter().collect_vec())
    }
}
