//! The benchmark clients that a script runs, and whether they use the chat template.

use super::rules::{RULES, find_phrase};
use crate::launch::{Client, Engine, Setting, Settings, flags};
use crate::syntax::shell::{Step, Trace};
use crate::syntax::{Location, Value, Word};

pub fn of_trace(trace: &Trace) -> Vec<Client> {
    let mut clients: Vec<Client> = Vec::new();
    let mut calls: Vec<&Location> = Vec::new();
    for step in &trace.steps {
        let Some(arguments) = arguments(step) else { continue };
        // The program inside the library's function is the same client again.
        if step.callers.iter().any(|caller| calls.contains(&caller)) {
            continue;
        }
        calls.push(&step.at);
        let mut client = read(&step.at, arguments);
        if RULES.chat_clients.iter().any(|name| name == step.program()) {
            client.chat_template = Some(true);
        }
        if !clients.contains(&client) {
            clients.push(client);
        }
    }
    clients
}

fn arguments(step: &Step) -> Option<&[Word]> {
    let mut found = RULES.clients.iter().filter_map(|phrase| find_phrase(&step.argv, phrase));
    found.find(|(start, _)| *start == 0 || !step.followed).map(|(_, arguments)| arguments)
}

fn read(at: &Location, arguments: &[Word]) -> Client {
    let (args, unread) = flags::from_argv(Engine::Other, arguments);
    let has_flag =
        RULES.chat_flags.iter().any(|flag| args.get(flag).is_some_and(|given| given.switch() != Some(false)));
    let chosen = || RULES.chat_values.iter().filter_map(|(name, values)| Some((&args.get(name)?.value, values)));
    let chats = has_flag || chosen().any(|(value, values)| values.iter().any(|chat| chat == value.text()));
    // An unknown word after a switch is no value, and may be any flag.
    let hides_flags = !unread.is_empty()
        || chosen().any(|(value, _)| value.known().is_none())
        || RULES.client_switches.iter().any(|name| args.get(name).is_some_and(|given| given.value.known().is_none()));
    Client { at: at.clone(), args: for_any_concurrency(&args), chat_template: (chats || !hides_flags).then_some(chats) }
}

/// Writes `40` as `10 × concurrency`, so that the points of a row which differ in nothing else share a launch.
fn for_any_concurrency(args: &Settings) -> Settings {
    let concurrency = RULES.per_concurrency.iter().find_map(|name| args.number(name)).filter(|number| *number > 0);
    let general = |setting: &Setting| {
        let number = args.number(&setting.name).filter(|_| RULES.per_concurrency.contains(&setting.name));
        let value = match number.zip(concurrency) {
            Some((number, concurrency)) if number == concurrency => "concurrency".to_owned(),
            Some((number, concurrency)) if number % concurrency == 0 => {
                format!("{} × concurrency", number / concurrency)
            }
            _ => return setting.clone(),
        };
        Setting { value: Value::Known(value), ..setting.clone() }
    };
    args.iter().filter(|setting| !RULES.client_bookkeeping.contains(&setting.name)).map(general).collect()
}
