//! The servers that a script starts.

use super::rules::{RULES, find_phrase};
use crate::facts::{Files, join_path};
use crate::launch::{Engine, Role, Server, Setting, Settings, flags};
use crate::syntax::paths::file_name;
use crate::syntax::shell::{Step, Trace, Variable, WORKSPACE};
use crate::syntax::{Location, Value, Word, yaml};

/// The engine, where its name starts, and its arguments.
fn command(argv: &[Word]) -> Option<(Engine, usize, &[Word])> {
    let mut phrases =
        RULES.servers.iter().flat_map(|(engine, phrases)| phrases.iter().map(move |phrase| (engine, phrase)));
    phrases.find_map(|(engine, phrase)| find_phrase(argv, phrase).map(|(start, rest)| (*engine, start, rest)))
}

pub fn is_server(argv: &[Word]) -> bool {
    command(argv).is_some()
}

/// What the workflow `gave` every script is left out of the servers' variables.
pub fn of_trace(trace: &Trace, gave: &[Variable], files: Files) -> Vec<Server> {
    let downloads: Vec<_> = trace.steps.iter().filter_map(download).collect();
    let mut servers = Vec::new();
    for step in trace.steps.iter().filter(|step| !step.followed) {
        let Some((engine, start, arguments)) = command(&step.argv) else { continue };
        let (args, unread) = flags::from_command(engine, arguments, |config| config_file(engine, config, step, files));
        let args: Settings = args.iter().map(|setting| by_hub_id(setting, &downloads)).collect();
        let at = step.argv.get(start).map_or(&step.at, |word| &word.at).clone();
        let mut server = Server {
            engine,
            role: role(&args),
            at,
            args,
            env: environment(step, start, gave),
            unread,
            wrappers: wrappers(step, start),
        };
        flags::move_variables(&mut server);
        if !servers.contains(&server) {
            servers.push(server);
        }
    }
    servers
}

/// The folder into which a step downloads a checkpoint, and that checkpoint.
fn download(step: &Step) -> Option<(Value, &str)> {
    let [_, verb, checkpoint, options @ ..] = step.argv.as_slice() else { return None };
    let downloads = RULES.downloaders.iter().any(|name| name == step.program()) && verb.text() == "download";
    let (options, _) = downloads.then(|| flags::from_argv(Engine::Other, options))?;
    Some((options.get("local-dir")?.value.clone(), checkpoint.value.known().filter(|id| !id.starts_with('-'))?))
}

fn by_hub_id(setting: &Setting, downloads: &[(Value, &str)]) -> Setting {
    let downloaded = downloads.iter().find(|(folder, _)| *folder == setting.value);
    downloaded.map_or_else(|| setting.clone(), |(_, id)| Setting::known(&setting.name, *id, setting.at.clone()))
}

/// A path that only some command knows, worked out from the entry's checkpoint, is a copy of that checkpoint.
pub fn name_local_copy(server: &mut Server, checkpoint: Option<&str>) {
    let path = server.args.get("model").filter(|model| model.value.known().is_none());
    let Some((path, checkpoint)) = path.zip(checkpoint) else { return };
    if [checkpoint, &checkpoint.replace('/', "--")].iter().any(|name| path.value.text().contains(name)) {
        server.args.set(Setting::known("model", checkpoint, path.at.clone()));
    }
}

fn environment(step: &Step, start: usize, gave: &[Variable]) -> Settings {
    let is_given = |name: &str, word: &Word| gave.iter().any(|given| given.name == name && given.value == word.value);
    let exported = step.env.iter().filter(|(name, word)| !is_given(name, word));
    let exported = exported.map(|(name, word)| Setting::new(name, word.value.clone(), word.at.clone()));
    // Behind a wrapper that is not known, assignments are still words.
    let in_front = step.argv.iter().take(start).filter_map(|word| {
        let (name, value) = word.text().split_once('=').filter(|(name, _)| flags::is_variable(name))?;
        let value = if word.value.known().is_some() { Value::Known } else { Value::Unknown }(value.to_owned());
        Some(Setting::new(name, value, word.at.clone()))
    });
    exported.chain(in_front).collect()
}

/// The known wrappers, then whatever else stands before the engine's name, apart from Python itself.
fn wrappers(step: &Step, start: usize) -> Vec<Word> {
    let is_plain = |word: &&Word| {
        let program = file_name(word.text().split(' ').next().unwrap_or_default());
        RULES.plain_wrappers.iter().any(|plain| plain == program)
    };
    let known = step.wrappers.iter().map(|wrapper| &wrapper.command).filter(|word| !is_plain(word));
    let is_python = |word: &&Word| ["python", "python3", "-u"].contains(&word.text());
    known.chain(step.argv.iter().take(start).filter(|word| !is_python(word))).cloned().collect()
}

fn role(args: &Settings) -> Role {
    match args.known("disaggregation-mode").or_else(|| args.known("kv-transfer-config.kv_role")) {
        Some("prefill" | "kv_producer") => Role::Prefill,
        Some("decode" | "kv_consumer") => Role::Decode,
        _ => Role::Aggregated,
    }
}

/// The settings of a YAML file that the script wrote, or that the repository holds.
fn config_file(engine: Engine, config: &Setting, step: &Step, files: Files) -> Option<Settings> {
    let Some(written) = step.inputs.iter().find(|input| input.path == config.value.text()) else {
        let path = config.value.known()?;
        let absolute = if path.starts_with('/') { path.to_owned() } else { format!("{}/{path}", step.cwd) };
        let path = join_path("", absolute.strip_prefix(WORKSPACE)?.trim_start_matches('/'))?;
        return Some(flags::from_yaml(engine, &files.yaml(&path).ok()?, &Location::new(path, 1)));
    };
    let map = yaml::parse(&config.at.path, written.text.text()).ok();
    let map = map.filter(|map| map.is_map() || written.text.value.known().is_some())?;
    let place = |setting: &Setting| {
        let text = setting.value.text();
        let has_gap = written.text.value.known().is_none() && (text.contains("${") || text.contains("$("));
        let value = if has_gap { Value::Unknown(text.to_owned()) } else { setting.value.clone() };
        let at = written.lines.get((setting.at.line as usize).saturating_sub(1)).unwrap_or(&written.text.at);
        Setting::new(&setting.name, value, at.clone())
    };
    Some(flags::from_yaml(engine, &map, &config.at.with_line(1)).iter().map(place).collect())
}
