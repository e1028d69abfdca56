//! Changes that alter what a result means, and that the new changelog entries are silent about.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Deserialize;

use super::RULES;
use crate::analysis::Analysis;
use crate::checks::{Finding, code, code_list};
use crate::launch::config::Entry;
use crate::launch::speculation::Speculation;
use crate::launch::{Affected, Launch, Server, flags};
use crate::policy::Pattern;
use crate::syntax::Location;
use crate::syntax::paths::file_name;

const UNSET: &str = "the default";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Topic {
    name: String,
    #[serde(default)]
    fields: Vec<String>,
    #[serde(default)]
    settings: Vec<String>,
    #[serde(default)]
    speculation: bool,
    words: Pattern,
}

/// Each value, with a line that gives it.
type Values<'a> = BTreeMap<String, &'a Location>;

pub(super) fn findings(analysis: &Analysis) -> Vec<Finding> {
    let pairs = analysis.entries.iter().cartesian_product(&RULES.must_mention);
    pairs.filter_map(|(affected, topic)| omission(affected, topic, analysis)).collect()
}

fn omission(Affected { entry, before, .. }: &Affected, topic: &Topic, analysis: &Analysis) -> Option<Finding> {
    let (before, item) = (before.as_ref()?, analysis.changelog.selecting(&entry.key).next()?);
    let of_fields = [before, entry].map(|entry| topic.of_entry(entry));
    let of_servers = [&analysis.launches_before, &analysis.launches].map(|launches| topic.of_servers(launches, entry));
    let (old, new) = [of_fields, of_servers].into_iter().find_map(|[old, mut new]| {
        // A role or a row may go without what the others have.
        let is_dropped_by_all = new.len() == 1;
        new.retain(|value, _| !old.contains_key(value) && (value != UNSET || is_dropped_by_all));
        (!old.is_empty() && !new.is_empty()).then_some((old, new))
    })?;

    // The names of configs and images are full of precisions and methods, and say nothing of a change.
    let descriptions = analysis.changelog.selecting(&entry.key).map(|item| &item.content["description"]).join(" ");
    let names = [&entry.key, &entry.image, &before.image];
    let said = names.iter().fold(descriptions, |text, name| text.replace(*name, " ")).to_lowercase();
    let is_named = |value: &String| value != UNSET && said.contains(file_name(value));
    if topic.words.is_match(&said) || new.keys().any(is_named) {
        return None;
    }
    let list = |values: &Values| if values.keys().eq([UNSET]) { UNSET.to_owned() } else { code_list(values.keys()) };
    let (key, name, from, to) = (code(&entry.key), &topic.name, list(&old), list(&new));
    let finding =
        Finding::warn(format!("{key} changes its {name} from {from} to {to}, and its changelog entry does not say so"));
    Some(
        new.into_values()
            .fold(finding.at(item.line_of("description")), Finding::at)
            .fix("Add it to the `description`."),
    )
}

impl Topic {
    fn of_entry<'a>(&self, entry: &'a Entry) -> Values<'a> {
        let fields = self.fields.iter().filter_map(|name| entry.fields.get(name));
        fields.map(|field| (field.value.text().to_lowercase(), &field.at)).collect()
    }

    fn of_servers<'a>(&self, launches: &'a [Launch], entry: &Entry) -> Values<'a> {
        let servers = launches.iter().filter(|launch| launch.name() == entry.key).flat_map(|launch| &launch.servers);
        servers.filter_map(|server| self.of_server(server)).collect()
    }

    /// `None` where it cannot be read.
    fn of_server<'a>(&self, server: &'a Server) -> Option<(String, &'a Location)> {
        let given = match Speculation::of(server).filter(|_| self.speculation) {
            Some(speculation) => Some((speculation.method?, &speculation.switch.at)),
            None => match server.first_of(&self.settings) {
                Some(own) if flags::is_default(server.engine, &own.name, own.value.known()?) => None,
                Some(own) => Some((flags::comparable_as(server.engine, &own.name, own.value.text()), &own.at)),
                None => None,
            },
        };
        given.or_else(|| server.unread.is_empty().then(|| (UNSET.to_owned(), &server.at)))
    }
}
