//! Package managers and build tools: what they are asked to install, and into which environment.

use super::commands::Command;
use super::environments::conda_path;
use super::installs::package_of_url;
use super::programs::program_name;
use super::reader::Reader;
use super::writes::Origin;
use super::{Level, Unknown};
use crate::syntax::paths::{file_name, parent};
use crate::syntax::shell::{Step, Trace};

pub const PIP_VALUED: &str = "r requirement c constraint i index-url extra-index-url index default-index f find-links t \
    target python p prefix root cache-dir C config-settings timeout retries trusted-host index-strategy only-binary \
    no-binary root-user-action progress-bar torch-backend upgrade-strategy link-mode python-version prerelease \
    reinstall-package upgrade-package P w wheel-dir d dest";
const UV_RUN_VALUED: &str = "with from python p project directory extra group index index-url env-file";
const APT_REPLACES: &str = "only-upgrade upgrade reinstall allow-change-held-packages allow-downgrades";
const CONDA_VALUED: &str = "n name p prefix c channel r root-prefix";

impl Reader<'_> {
    /// Whether `words` are those of an installer.
    pub fn installer(&mut self, words: &[&str], step: &Step, trace: &Trace) -> bool {
        let program = program_name(words[0]);
        let is_pip = |word: &&str| {
            file_name(word).trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.') == "pip"
                || word.to_lowercase().contains("pip}")
        };
        let may_run_pip = program.starts_with(['$', '-']) || program.starts_with("python") || program == "uv";
        let pip = words.iter().take(if may_run_pip { 5 } else { 1 }).position(is_pip);
        match (program, &words[1..], pip) {
            (_, _, Some(start)) => self.pip_command(words[0], &words[start + 1..], step),
            (_, ["-m", "venv" | "virtualenv", rest @ ..], _)
            | ("virtualenv", rest, _)
            | (_, ["venv", rest @ ..], _) => {
                let folder = Command::parse(rest, "p python prompt").operands.first().copied().unwrap_or(".venv");
                self.environments.create(self.resolve(folder, step));
            }
            ("uv", ["tool", "run", rest @ ..] | ["run", rest @ ..], _) | ("uvx", rest, _) => {
                let inner = self.uv_extras(rest, step, false);
                let is_script = inner.first().is_some_and(|word| word.ends_with(".py"));
                self.command(&[if is_script { &["python3"][..] } else { &[] }, inner].concat(), step, trace);
            }
            ("uv", ["tool", "install", rest @ ..], _) | ("pipx", ["install", rest @ ..], _) => {
                self.install_tool(rest, step)
            }
            ("uv", ["python" | "cache" | "--version" | "self", ..], _) => {}
            ("conda" | "mamba" | "micromamba", arguments, _) => return self.conda(arguments, step, trace),
            ("apt" | "apt-get" | "dnf" | "yum" | "apk", arguments, _) => {
                let command = Command::parse(arguments, "o t");
                let verb: &[_] = if command.has(APT_REPLACES) { &["install", "-U"] } else { &["install"] };
                match command.operands[..] {
                    ["install" | "add", ref packages @ ..] => self.pip(&[verb, packages].concat(), step),
                    ["update" | "clean" | "list" | "show" | "autoremove" | "makecache", ..] => {}
                    _ => return false,
                }
            }
            _ => return self.source_install(program, words, step),
        }
        true
    }

    fn pip_command(&mut self, program: &str, arguments: &[&str], step: &Step) {
        let command = Command::parse(arguments, PIP_VALUED);
        if let Some(folder) = command.value("t target prefix root") {
            self.environments.create(self.resolve(folder, step));
        }
        let is_uv = program_name(program) == "uv";
        let environment = match command.value("t target prefix root").or(command.value("p python")) {
            Some(path) => self.environments.holding(&self.resolve(path, step)),
            None if command.has("system") => None,
            None if is_uv => {
                self.environment_of("python", step).or_else(|| self.environments.holding(&self.resolve(".venv", step)))
            }
            None => self.environment_of(program, step),
        };
        self.within_environment(environment, |reader| reader.pip(arguments, step));
    }

    /// Reads the options of `uv run`, and gives the command after them.
    pub fn uv_extras<'w>(&mut self, arguments: &'w [&'w str], step: &Step, is_server: bool) -> &'w [&'w str] {
        let inner = Command::parse(arguments, UV_RUN_VALUED).operands.first().copied();
        let start =
            arguments.iter().position(|word| Some(word.as_ptr()) == inner.map(str::as_ptr)).unwrap_or(arguments.len());
        let extras = Command::parse(&arguments[..start], UV_RUN_VALUED).values("with from");
        if is_server {
            self.pip(&[&["install"], &extras[..]].concat(), step);
        }
        &arguments[start..]
    }

    /// A tool gets an environment of its own, but its commands go on the `PATH`.
    fn install_tool(&mut self, arguments: &[&str], step: &Step) {
        let start = self.effects.len();
        self.pip(&[&["install"], arguments].concat(), step);
        for effect in self.effects.split_off(start).iter().filter(|effect| effect.level == Level::Fail) {
            self.unverified(Unknown::Install, &effect.subject, &effect.at);
        }
    }

    fn conda(&mut self, arguments: &[&str], step: &Step, trace: &Trace) -> bool {
        let command = Command::parse(arguments, CONDA_VALUED);
        let named = command.value("n name p prefix").map(conda_path);
        match command.operands[..] {
            ["activate", name] => self.environments.conda = Some(conda_path(name)),
            ["deactivate"] => self.environments.conda = None,
            [verb @ ("install" | "create" | "update" | "upgrade"), ref packages @ ..] => {
                named.iter().filter(|_| verb == "create").for_each(|path| self.environments.create(path.clone()));
                let environment =
                    named.or(self.environments.conda.clone()).and_then(|path| self.environments.holding(&path));
                let packages = packages.iter().filter_map(|package| package.rsplit("::").next());
                let words: Vec<_> =
                    ["install"].into_iter().chain(verb.starts_with("up").then_some("-U")).chain(packages).collect();
                self.within_environment(environment, |reader| reader.pip(&words, step));
            }
            ["run", program, ..] => {
                let outer = std::mem::replace(&mut self.environments.conda, named);
                let start = arguments.iter().position(|word| word.as_ptr() == program.as_ptr()).unwrap_or_default();
                self.command(&arguments[start..], step, trace);
                self.environments.conda = outer;
            }
            ["info" | "list" | "shell" | "shell.bash" | "clean", ..] | ["env", "list"] | [] => {}
            _ => return false,
        }
        true
    }

    /// `setup.py install`, `make install` and the like.
    fn source_install(&mut self, program: &str, words: &[&str], step: &Step) -> bool {
        let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(word));
        let (folder, environment) = match (words.iter().take(3).find(|word| file_name(word) == "setup.py"), program) {
            (Some(setup), _) if has(&["install", "develop", "--inplace"]) => {
                (parent(setup), self.environment_of(words[0], step))
            }
            (_, "make" | "ninja" | "cmake" | "maturin") if has(&["install", "--install", "develop"]) => {
                (build_folder(words), None)
            }
            _ => return false,
        };
        let folder = self.resolve(folder, step);
        self.within_environment(environment, |reader| {
            if !reader.install_from(&folder, &step.at) {
                reader.install_unknown(&folder, step);
            }
        });
        true
    }

    /// A compiler or a build tool that installs nothing.
    pub fn build(&mut self, arguments: &[&str], step: &Step) {
        let folder = self.resolve(build_folder(arguments), step);
        let command = Command::parse(arguments, "o");
        if let Some(output) = command.value("o") {
            let is_own = command.operands.iter().any(|source| self.is_own(&self.resolve(source, step)));
            self.write_from(if is_own { Origin::Own } else { Origin::Outside }, output, arguments, step);
        }
        let is_settled = match self.fetched_at(&folder) {
            Some(index) => package_of_url(&self.fetched[index].url).is_some_and(|package| package.is_tooling()),
            // The image's own checkout runs as it is built.
            None => self.install_from(&folder, &step.at),
        };
        if !is_settled {
            self.unverified(Unknown::Build, &folder, &step.at);
        }
    }
}

fn build_folder<'w>(words: &[&'w str]) -> &'w str {
    words.windows(2).find(|pair| matches!(pair[0], "-C" | "--install" | "--build")).map_or(".", |pair| pair[1])
}
