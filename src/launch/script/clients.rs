//! The benchmark and eval clients that a script runs, with the arguments that really reach them.

use itertools::Itertools;

use super::client_setup::Scene;
use super::rules::{Phrase, RULES, find_phrase};
use crate::launch::{Client, Engine, Setting, Settings, flags};
use crate::policy::Policy;
use crate::syntax::paths::normalize;
use crate::syntax::shell::{Step, Trace, WORKSPACE};
use crate::syntax::text::is_named;
use crate::syntax::{Location, Value, Word};

/// How the value of a flag that follows the concurrency is written: `concurrency`, or `10 × concurrency`.
pub const CONCURRENCY: &str = "concurrency";

/// The clients whose results count, and the warm-ups. `concurrencies` are those that the job is meant to run.
pub fn of_trace(scene: &Scene, concurrencies: &[u64], policy: &Policy) -> (Vec<Client>, Vec<Client>) {
    let trace = scene.trace;
    let calls = trace.steps.iter().filter(|step| step.program() == RULES.client_wrapper).collect_vec();
    let mut clients = Vec::new();
    let runs = started(scene, &RULES.clients).collect_vec();
    for (step, mut client) in runs.iter().cloned() {
        client.setup.repeats = repeats(step, &client, &runs, trace);
        if let Some(call) = calls.iter().rfind(|call| is_inside(step, call)) {
            client = Client { at: call.at.clone(), args: in_wrapper_names(&client.args, call), ..client };
        }
        if let Some(file) = foreign_file(step, policy) {
            client.args.set(Setting::new("program", file.value.clone(), file.at.clone()));
        }
        clients.push(client);
    }
    // Without the library, all that is known is what the wrapper is given.
    clients.extend(calls.iter().filter(|call| !call.followed).map(|call| read(&call.at, &call.argv[1..])));

    let has_result = clients.iter().any(is_recorded);
    let (mut counted, mut warmups) = (Vec::new(), Vec::new());
    for client in clients {
        let group = if has_result && !is_recorded(&client) { &mut warmups } else { &mut counted };
        let client = Client { args: for_any_concurrency(&client.args, concurrencies), ..client };
        if !group.contains(&client) {
            group.push(client);
        }
    }
    (counted, warmups)
}

/// Whether a loop, or another line, runs a client for the same result.
fn repeats(step: &Step, client: &Client, runs: &[(&Step, Client)], trace: &Trace) -> bool {
    let result = |client: &Client| {
        let names = RULES.result_flags.iter().chain(&RULES.per_concurrency);
        names.map(|name| client.args.get(name).map(|own| own.value.clone())).collect_vec()
    };
    let in_earlier_turn = step.earlier_turn.and_then(|index| trace.steps.get(index));
    // Two lines that are not certain may be the branches of one `if`.
    let follows = |other: &Step| {
        in_earlier_turn.is_some_and(|earlier| std::ptr::eq(earlier, other))
            || (step.certain || other.certain) && (&other.at, &other.callers) != (&step.at, &step.callers)
    };
    runs.iter().any(|(other, its)| follows(other) && result(its) == result(client))
}

/// Whether a step starts a client of the benchmark.
pub fn is_client(step: &Step) -> bool {
    RULES.clients.iter().any(|phrase| find_phrase(&step.argv, phrase).is_some())
}

/// The calls of the wrapper in which no client starts.
pub fn refused(trace: &Trace) -> Vec<Location> {
    let calls = trace.steps.iter().filter(|step| step.followed && step.program() == RULES.client_wrapper);
    let starts = |call: &Step| trace.steps.iter().any(|step| is_inside(step, call) && is_client(step));
    calls.filter(|call| !starts(call)).map(|call| call.at.clone()).dedup().collect()
}

pub fn of_eval_trace(scene: &Scene) -> Vec<Client> {
    let client = |(step, client): (&Step, Client)| {
        // Lists of options, such as the address and the concurrency, differ for each job.
        let is_kept = |setting: &&Setting| !setting.value.text().contains('=') && !is_bookkeeping(setting);
        let at = step.callers.first().unwrap_or(&step.at).clone();
        Client { at, args: client.args.iter().filter(is_kept).cloned().collect(), ..client }
    };
    started(scene, &RULES.eval_clients).map(client).dedup().collect()
}

fn started<'t>(scene: &'t Scene, phrases: &'static [Phrase]) -> impl Iterator<Item = (&'t Step, Client)> {
    let client = |step: &'t Step| {
        let (phrase, arguments) =
            phrases.iter().find_map(|phrase| Some((phrase, find_phrase(&step.argv, phrase)?.1)))?;
        let client = read(&step.at, arguments);
        Some((step, Client { program: Some(phrase.text.clone()), setup: scene.setup(step, &client.args), ..client }))
    };
    // An installer only names a client, as in `pip install lm-eval`.
    let is_run = |step: &&Step| !step.followed && step.argv.iter().all(|word| word.text() != "install");
    scene.trace.steps.iter().filter(is_run).filter_map(client)
}

impl Client {
    /// Whether it is the replay of agentic traces.
    pub fn is_replay(&self) -> bool {
        self.program.as_ref() == Some(&RULES.replay_client)
    }
}

/// The client's file, if it is not the repository's own client.
fn foreign_file<'s>(step: &'s Step, policy: &Policy) -> Option<&'s Word> {
    let file = step.argv.iter().find(|word| RULES.clients.iter().any(|own| is_named(word.text(), &own.text)))?;
    let path =
        if file.text().starts_with('/') { file.text().to_owned() } else { format!("{}/{}", step.cwd, file.text()) };
    let path = normalize(&path, |_| false).0;
    let is_own = |prefix: &String| path.starts_with(&format!("{WORKSPACE}/{prefix}"));
    (!policy.paths.clients.iter().any(is_own)).then_some(file)
}

fn is_inside(step: &Step, call: &Step) -> bool {
    step.callers.starts_with(&call.callers) && step.callers.get(call.callers.len()) == Some(&call.at)
}

/// Flags keep the names and the lines with which the script gave them to the wrapper.
fn in_wrapper_names(passed: &Settings, call: &Step) -> Settings {
    let (given, _) = flags::from_argv(Engine::Other, &call.argv[1..]);
    let rename = |setting: &Setting| {
        let name = RULES.wrapper_names.get(&setting.name).unwrap_or(&setting.name);
        let same = given.get(name).filter(|given| given.value == setting.value);
        Setting { name: name.clone(), ..same.unwrap_or(setting).clone() }
    };
    given.get("port").cloned().into_iter().chain(passed.iter().map(rename)).collect()
}

fn is_recorded(client: &Client) -> bool {
    let mut names = RULES.result_flags.iter().filter_map(|flag| client.args.get(flag));
    client.is_replay() || names.any(|name| name.value.text().trim_end_matches(".json").ends_with(&RULES.result_name))
}

fn is_bookkeeping(setting: &Setting) -> bool {
    RULES.client_bookkeeping.contains(&setting.name)
}

fn read(at: &Location, arguments: &[Word]) -> Client {
    let (args, mut unread) = flags::from_argv(Engine::Other, arguments);
    // An unknown word after a switch is no value, and may be any flag.
    let switches = RULES.client_switches.iter().filter_map(|name| args.get(name));
    let hidden = switches.filter(|given| given.value.known().is_none());
    unread.extend(hidden.map(|given| Word { value: given.value.clone(), at: given.at.clone() }));

    let has_flag =
        RULES.chat_flags.iter().any(|flag| args.get(flag).is_some_and(|given| given.switch() != Some(false)));
    let chosen = || RULES.chat_values.iter().filter_map(|(name, values)| Some((&args.get(name)?.value, values)));
    let chats = has_flag || chosen().any(|(value, values)| values.iter().any(|chat| chat == value.text()));
    let hides_flags = !unread.is_empty() || chosen().any(|(value, _)| value.known().is_none());
    Client { unread, ..Client::new(at.clone(), args, (chats || !hides_flags).then_some(chats)) }
}

/// Writes `40` as `10 × concurrency`, so that the points of a row which differ in nothing else share a launch.
/// The numbers stay unless the client's concurrency is one of `concurrencies`, and all are multiples of it.
fn for_any_concurrency(args: &Settings, concurrencies: &[u64]) -> Settings {
    let numbers = || RULES.per_concurrency.iter().filter_map(|name| args.number(name));
    let unit = numbers().next().filter(|unit| *unit > 0 && concurrencies.contains(unit));
    let unit = unit.filter(|unit| numbers().all(|number| number % unit == 0));
    let general = |setting: &Setting| {
        let number = args.number(&setting.name).filter(|_| RULES.per_concurrency.contains(&setting.name));
        let value = match number.zip(unit) {
            Some((number, unit)) if number == unit => CONCURRENCY.to_owned(),
            Some((number, unit)) => format!("{} × {CONCURRENCY}", number / unit),
            None => return setting.clone(),
        };
        Setting { value: Value::Known(value), ..setting.clone() }
    };
    args.iter().filter(|setting| !is_bookkeeping(setting)).map(general).collect()
}
