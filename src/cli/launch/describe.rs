//! The launches of one entry as text: what all points share is printed once, and then what each row adds.

use anstyle::Style;
use indexmap::IndexMap;
use itertools::Itertools;

use super::{BOLD, DIM, LaunchReport, VALUE_COLUMNS, WARNING, printable};
use crate::checks::{row_names, scenario_name};
use crate::launch::config::Entry;
use crate::launch::{Launch, Setting, flags};
use crate::syntax::Location;

/// Of a value that differs from point to point. `--conc` prints it whole.
const MAX_VARYING_CHARS: usize = 14;

/// A server, a client or the recipe's other keys.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Part(String);

type Items<'a> = IndexMap<(Part, &'a str), Vec<&'a Setting>>;

struct Printer<'a> {
    text: String,
    /// The file whose lines are given without its path.
    source: Option<&'a str>,
}

pub fn describe(entry: &Entry, reports: &[LaunchReport]) -> String {
    let source = reports.iter().map(|report| report.launch.source.as_deref()).all_equal_value().ok().flatten();
    let mut printer = Printer { text: String::new(), source: None };
    let about = format!("{}: {} with {} on {}", entry.key, entry.model, entry.framework, entry.hardware);
    printer.line(0, BOLD, &about, &entry.at.to_string());
    printer.line(2, Style::new(), &format!("image {}", entry.image), &entry.line_of("image").to_string());
    for image in reports.iter().flat_map(|report| &report.launch.substitutes.images).unique_by(|word| word.text()) {
        printer.line(2, WARNING, &format!("the launcher starts {}", image.value), &image.at.to_string());
    }

    let items = reports.iter().map(|report| items(&report.launch)).collect_vec();
    let shared = common(&items.iter().collect_vec());
    printer.line(0, BOLD, "\nAll points", source.unwrap_or_default());
    printer.source = source;
    printer.items(&shared);

    let names = row_names(&entry.rows.iter().collect_vec());
    for (row, name) in entry.rows.iter().zip(names) {
        let is_own = |launch: &Launch| (&launch.target.at, launch.target.scenario) == (&row.at, row.scenario);
        let own = reports.iter().zip(&items).filter(|(report, _)| is_own(&report.launch)).collect_vec();
        let Some((first, _)) = own.first() else { continue };
        let points = own.iter().flat_map(|(report, _)| &report.launch.target.concurrencies).sorted().dedup().join(" ");
        let scenario = scenario_name(row.scenario);
        let name = name.strip_prefix(&scenario).unwrap_or(&name).trim();
        printer.line(0, BOLD, &format!("\n{scenario} {name}, concurrency {points}"), &row.at.to_string());
        if source.is_none() {
            printer.source = first.launch.source.as_deref();
            printer.source.inspect(|path| printer.line(2, DIM, path, ""));
        }
        let mut of_row = common(&own.iter().map(|(_, items)| *items).collect_vec());
        let varying = own.iter().flat_map(|(_, items)| items.keys()).filter(|key| !of_row.contains_key(*key));
        let varying = varying.unique().collect_vec();
        of_row.retain(|key, _| !shared.contains_key(key));
        for part in of_row.keys().chain(varying.iter().copied()).map(|(part, _)| part).unique() {
            printer.line(2, BOLD, &part.0, "");
            of_row
                .iter()
                .filter(|(key, _)| key.0 == *part)
                .flat_map(|(_, own)| own)
                .for_each(|own| printer.setting(part, own));
            varying.iter().filter(|key| key.0 == *part).for_each(|key| printer.varying(key, &own));
        }
        for problem in own.iter().flat_map(|(report, _)| &report.problems).unique() {
            printer.line(2, WARNING, &problem.message, &printer.place(&problem.at));
        }
    }
    printer.text
}

fn items(launch: &Launch) -> Items<'_> {
    let servers = launch.servers.iter().map(|server| {
        let name = format!("{} server, {:?}", server.engine, server.role).to_lowercase();
        (name, server.env.iter().chain(server.args.iter()).collect_vec())
    });
    let clients = launch.clients.iter().map(|client| {
        let prompts = client
            .chat_template
            .map_or("chat template unknown", |chat| if chat { "chat template" } else { "raw prompts" });
        (format!("client, {prompts}"), client.args.iter().chain(client.setup.env.iter()).collect_vec())
    });
    let is_count = |setting: &&Setting| ["workers", "nodes", "gpus"].iter().any(|word| setting.name.contains(word));
    let workers = (Part::WORKERS.to_owned(), launch.orchestration.iter().filter(is_count).collect_vec());
    let mut items = Items::new();
    for (part, settings) in [workers].into_iter().chain(servers).chain(clients) {
        for setting in settings {
            // Undecided branches give one server several values.
            let values = items.entry((Part(part.clone()), &setting.name)).or_default();
            values.extend(values.iter().all(|own| own.value != setting.value).then_some(setting));
        }
    }
    items
}

/// What has the same values in all.
fn common<'a>(all: &[&Items<'a>]) -> Items<'a> {
    let mut common = all.first().map(|first| Items::clone(first)).unwrap_or_default();
    let is_same =
        |ours: &[&Setting], theirs: &[&Setting]| ours.iter().map(|it| &it.value).eq(theirs.iter().map(|it| &it.value));
    common.retain(|key, ours| all.iter().all(|other| other.get(key).is_some_and(|theirs| is_same(ours, theirs))));
    common
}

/// Lists that grow with the concurrency differ at their end.
fn ending(value: &str) -> String {
    let start = value.char_indices().rev().nth(MAX_VARYING_CHARS - 1).map_or(0, |(start, _)| start);
    format!("{}{}", if start > 0 { "…" } else { "" }, &value[start..])
}

impl Part {
    const WORKERS: &str = "workers";

    fn typed(&self, name: &str) -> String {
        if self.0 == Self::WORKERS || flags::is_variable(name) { name.to_owned() } else { format!("--{name}") }
    }
}

impl Printer<'_> {
    fn items(&mut self, items: &Items) {
        for part in items.keys().map(|(part, _)| part).unique() {
            self.line(2, BOLD, &part.0, "");
            items
                .iter()
                .filter(|(key, _)| key.0 == *part)
                .flat_map(|(_, own)| own)
                .for_each(|own| self.setting(part, own));
        }
    }

    fn setting(&mut self, part: &Part, setting: &Setting) {
        let name = part.typed(&setting.name);
        let text = match setting.value.text() {
            value if !name.starts_with('-') => format!("{name}={value}"),
            "true" => name,
            value => format!("{name} {value}"),
        };
        let from = setting.value_at.as_ref().map(|at| format!(", from {}", self.place(at))).unwrap_or_default();
        let origin = self.place(&setting.at) + &from;
        match setting.value.known() {
            Some(_) => self.line(4, Style::new(), &text, &origin),
            None => self.line(4, WARNING, &format!("{text} (unknown)"), &origin),
        }
    }

    /// One line with the value at each concurrency.
    fn varying(&mut self, key: &(Part, &str), launches: &[(&LaunchReport, &Items)]) {
        let mut values = IndexMap::<_, Vec<u64>>::new();
        for (report, items) in launches {
            let value = items.get(key).map_or("unset".to_owned(), |own| own.iter().map(|it| &it.value).join(" or "));
            values.entry(value).or_default().extend(&report.launch.target.concurrencies);
        }
        let at = launches.iter().find_map(|(_, items)| items.get(key)?.first()).map(|setting| self.place(&setting.at));
        let is_concurrency = values.iter().all(|(value, points)| points.iter().all(|own| own.to_string() == *value));
        let mut pairs = values.iter().map(|(value, points)| format!("c{}: {}", points.iter().join(","), ending(value)));
        let text = if is_concurrency { "<concurrency>".to_owned() } else { format!("({})", pairs.join("; ")) };
        self.line(4, Style::new(), &format!("{} {text}", key.0.typed(key.1)), &at.unwrap_or_default());
    }

    fn place(&self, at: &Location) -> String {
        if self.source == Some(&at.path) { format!("line {}", at.line) } else { at.to_string() }
    }

    /// A leading line break in `content` becomes an empty line.
    fn line(&mut self, indent: usize, style: Style, content: &str, at: &str) {
        let (gap, content) = content.strip_prefix('\n').map_or(("", content), |content| ("\n", content));
        let (width, content) = (VALUE_COLUMNS - indent, printable(content));
        self.text += &match at {
            "" => format!("{gap}{:indent$}{style}{content}{style:#}\n", ""),
            _ => format!("{gap}{:indent$}{style}{content:<width$}{style:#} {DIM}{}{DIM:#}\n", "", printable(at)),
        };
    }
}
