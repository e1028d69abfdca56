//! What builtins and library functions give and do.

use std::rc::Rc;

use super::calls::Arguments;
use super::expressions::look_up;
use super::interpreter::Interpreter;
use super::value::{SITE_PACKAGES, Value, Values, base_name, join_path, module_file, module_folder, parent};
use super::{Kind, evaluate};
use crate::syntax::text::has_unknown;

const DECODERS: [&str; 10] =
    ["base64", "binascii", "zlib", "marshal", "codecs", "requests", "httpx", "urllib", "bytes", "bytearray"];
/// Their other functions change no file.
const READ_ONLY: [&str; 15] = [
    "os",
    "sys",
    "re",
    "json",
    "ast",
    "hashlib",
    "inspect",
    "logging",
    "importlib",
    "py_compile",
    "filecmp",
    "difflib",
    "shutil",
    "shlex",
    "warnings",
];

impl<'a> Interpreter<'a> {
    pub fn call_library(&mut self, function: &str, given: &Arguments<'a>) -> Values<'a> {
        let (module, name) = function.rsplit_once('.').unwrap_or(("", function));
        let top = module.split('.').next().unwrap_or_default();
        self.module.decodes |= DECODERS.contains(&top) && name != "open" || name == "decompress";
        let modelled = builtin_value(module, name, given).or_else(|| path_value(module, name, given));
        let modelled = modelled.or_else(|| self.reflection(module, name, given));
        let modelled = modelled.or_else(|| self.process(module, name, given));
        if let Some(values) = modelled {
            return values;
        }
        if self.change_files(module, name, given) {
            return Values::unknown("file");
        }
        if !module.is_empty() && !READ_ONLY.contains(&top) || module == "sys.path" {
            let paths =
                given.all().flat_map(Values::texts).filter(|text| text.starts_with(['/', '$']) || text.contains("://"));
            self.record(Kind::Call {
                function: function.to_owned(),
                paths: paths.map(|path| path.to_string()).collect(),
            });
        }
        Values::derived(name, given.all())
    }

    /// Functions that reach modules and attributes by name.
    fn reflection(&mut self, module: &str, name: &str, given: &Arguments<'a>) -> Option<Values<'a>> {
        let first = given.get(0, "name");
        Some(match (module, name) {
            (
                _,
                "import_module" | "__import__" | "find_spec" | "resolve_name" | "distribution" | "get_distribution",
            ) => {
                let names = first.texts();
                self.module.imports.extend(names.iter().map(|name| name.to_string()));
                names.iter().map(Values::name).collect()
            }
            ("", "getattr") => {
                let found: Values =
                    given.get(1, "name").texts().iter().map(|name| self.attribute(&first, name)).collect();
                found.or(given.find(2, "default").unwrap_or_default())
            }
            ("", "setattr" | "delattr") | ("unittest.mock.patch" | "mock.patch", "object") => {
                self.monkey_patch(&first);
                Values::default()
            }
            ("unittest.mock" | "mock", "patch") => {
                self.record_each(&first, Kind::MonkeyPatch);
                Values::unknown(name)
            }
            ("functools", "partial") => {
                let positional = given.positional.iter().skip(1).cloned().collect();
                self.call_values(&first, &Arguments { positional, is_open: true, ..given.clone() })
            }
            ("", "exec" | "eval") => {
                first.texts().iter().for_each(|code| self.execute(code));
                Values::unknown(name)
            }
            _ => return None,
        })
    }

    fn execute(&mut self, code: &Rc<str>) {
        if has_unknown(code) {
            return self.record(Kind::RunUnknown);
        }
        // The text must be shorter than the code around it, or code that builds itself would never end.
        if !self.module.literals.iter().any(|literal| *literal == **code) {
            return self.record(Kind::RunUnknown);
        }
        let inner = evaluate(&crate::syntax::Value::Known(code.to_string()));
        inner.operations.iter().for_each(|operation| self.record(operation.kind.clone()));
        self.module.imports.extend(inner.imports.iter().cloned());
        self.module.decodes |= inner.decodes;
    }

    /// Functions that start a program. Each gives the unknown text that it prints.
    fn process(&mut self, module: &str, name: &str, given: &Arguments<'a>) -> Option<Values<'a>> {
        let first = given.get(0, "args");
        let words = |words: &[&str]| Values::list(words.iter().map(Values::text));
        let command = match (module, name) {
            (
                "subprocess",
                "run" | "call" | "check_call" | "check_output" | "Popen" | "getoutput" | "getstatusoutput",
            )
            | ("os", "system" | "popen")
            | ("asyncio", "create_subprocess_shell")
            | ("pty", "spawn") => first,
            ("asyncio", "create_subprocess_exec") => Values::list(given.positional.iter().cloned()),
            ("os", _) if name.starts_with("execv") || name.starts_with("posix_spawn") => given.get(1, "args"),
            ("os", _) if name.starts_with("execl") => Values::list(given.positional.iter().skip(1).cloned()),
            ("os", _) if name.starts_with("spawn") => given.get(2, "args"),
            (_, "main") if module.split('.').next() == Some("pip") => words(&["pip"]).appended(&first),
            ("runpy", "run_path") => words(&["python3"]).appended(&Values::list([first])),
            ("runpy", "run_module") => {
                for module in first.texts() {
                    self.record(Kind::Call { function: module.to_string(), paths: Vec::new() });
                }
                words(&["python3", "-m"]).appended(&Values::list([first]))
            }
            _ => return None,
        };
        let inner = given.keyword("cwd").map_or(".".into(), |folder| folder.texts().swap_remove(0));
        let folder = join_path(&self.folder, &inner);
        let outer = std::mem::replace(&mut self.folder, folder);
        let printed = command.iter().map(|command| self.start(command)).collect();
        self.folder = outer;
        Some(printed)
    }

    fn start(&mut self, command: &Value<'a>) -> Values<'a> {
        let Value::List(items) = command else {
            let code = Values::from(command.clone());
            self.record_each(&code, Kind::RunShell);
            return code.map_text(|code| format!("$({code})"));
        };
        // Each alternative of each word appears in at least one command.
        let words: Vec<_> = items.iter().map(Values::texts).collect();
        let variant =
            |turn: usize| words.iter().map(|word| word[turn.min(word.len() - 1)].to_string()).collect::<Vec<_>>();
        (0..words.iter().map(Vec::len).max().unwrap_or_default())
            .for_each(|turn| self.record(Kind::Run(variant(turn))));
        Values::text(format!("$({})", variant(0).join(" ")))
    }

    /// False if the function is not one that opens, writes or removes a file.
    fn change_files(&mut self, module: &str, name: &str, given: &Arguments<'a>) -> bool {
        let first = ["file", "filename", "src", "name"].iter().find_map(|name| given.keyword(name));
        let first = first.unwrap_or_else(|| given.get(0, "path"));
        match (module, name) {
            ("os", "open") if given.get(1, "flags") == Values::name("os.O_RDONLY") => {}
            ("os", "open" | "truncate") => self.record_each(&first, Kind::Write),
            (_, "open" | "FileIO" | "ZipFile") => self.open(&first, given.find(1, "mode")),
            ("fileinput", _) if given.find(1, "inplace").is_some_and(|inplace| inplace != Values::text("false")) => {
                let files = given.get(0, "files");
                self.record_each(&if files.is_list() { files.any_item() } else { files }, Kind::Write);
            }
            ("shutil", "copy" | "copy2" | "copyfile" | "copytree" | "move")
            | ("os", "rename" | "renames" | "replace" | "link" | "symlink") => self.copy(&first, &given.get(1, "dst")),
            ("shutil", "unpack_archive") => {
                self.record_each(&given.find(1, "extract_dir").unwrap_or(Values::text(".")), Kind::Write);
            }
            (_, "urlretrieve") => given.find(1, "filename").iter().for_each(|to| self.record_each(to, Kind::Write)),
            ("os", "remove" | "unlink") | ("shutil", "rmtree") => self.record_each(&first, Kind::Remove),
            ("os" | "contextlib", "chdir") => self.folder = join_path(&self.folder, &first.texts()[0]),
            ("pathlib.Path", "write_text" | "write_bytes") => self.record_each(&first, Kind::Write),
            _ => return false,
        }
        true
    }

    /// A mode that cannot be told is a write.
    pub fn open(&mut self, path: &Values<'a>, mode: Option<Values<'a>>) {
        let writes = |mode: &Rc<str>| has_unknown(mode) || mode.split([':', '|']).next().is_some_and(is_write_mode);
        if mode.is_some_and(|mode| mode.texts().iter().any(writes)) {
            self.record_each(path, Kind::Write);
        }
    }

    pub fn copy(&mut self, from: &Values<'a>, to: &Values<'a>) {
        for (from, to) in itertools::iproduct!(from.texts(), to.texts()) {
            self.record(Kind::Copy { from: from.to_string(), to: to.to_string() });
        }
    }
}

fn is_write_mode(mode: &str) -> bool {
    mode.len() <= 3 && mode.contains(['w', 'a', 'x', '+'])
}

fn builtin_value<'a>(module: &str, name: &str, given: &Arguments<'a>) -> Option<Values<'a>> {
    let first = || given.get(0, "value");
    Some(match (module, name) {
        ("", "str" | "int" | "float" | "sorted" | "reversed" | "iter" | "compile" | "vars")
        | ("json", "loads")
        | ("ast", "literal_eval")
        | ("shlex", "quote")
        | ("textwrap", "dedent")
        | ("copy", _) => first(),
        ("", "list" | "tuple" | "set") => given.positional.first().cloned().unwrap_or(Values::list([])),
        ("", "dict") => Values::dict([first().pairs(), given.pairs()].concat()),
        ("", "next" | "min" | "max") => first().any_item().or(given.find(1, "default").unwrap_or_default()),
        ("", "filter") => given.get(1, "items"),
        ("", "enumerate") => Values::list([Values::list([Values::unknown("number"), first().any_item()])]),
        ("", "zip") => Values::list([Values::list(given.positional.iter().map(Values::any_item))]),
        ("shlex", "split") => first(),
        ("os", "getenv") => {
            look_up(&Values::name("os.environ"), &first()).or(given.find(1, "default").unwrap_or_default())
        }
        _ => return None,
    })
}

fn path_value<'a>(module: &str, name: &str, given: &Arguments<'a>) -> Option<Values<'a>> {
    let first = || given.get(0, "path");
    let site = || Values::text(SITE_PACKAGES);
    let of_module = |place: fn(&str) -> String| -> Values<'a> {
        let of = |value: &Value| match value {
            Value::Name(module) => Values::text(place(module)),
            Value::Text(module) if name != "getfile" && name != "getsourcefile" => Values::text(place(module)),
            _ => Values::text(place("${module}")),
        };
        first().iter().map(of).collect()
    };
    Some(match (module, name) {
        ("pathlib", "Path" | "PurePath" | "PosixPath") | ("os.path", "join") => {
            given.positional.iter().fold(Values::text("."), |path, next| path.join_path(next))
        }
        ("os.path", "abspath" | "realpath" | "normpath" | "expanduser" | "expandvars") | ("os", "fspath") => first(),
        ("os.path", "dirname") => first().map_text(parent),
        ("os.path", "basename") => first().map_text(base_name),
        ("os.path", "split") => Values::list([first().map_text(parent), first().map_text(base_name)]),
        ("os", "getcwd") | ("pathlib.Path", "cwd") => Values::text("."),
        ("pathlib.Path", "home") => Values::unknown("HOME"),
        ("os", "listdir") => Values::list([Values::text("*")]),
        ("os", "walk") => {
            let names = Values::list([Values::text("*")]);
            Values::list([Values::list([first(), names.clone(), names])])
        }
        ("glob", "glob" | "iglob") => Values::list([first()]),
        ("tempfile", "mkstemp") => Values::list([Values::text("/tmp/file"), Values::text("/tmp/file")]),
        ("tempfile", _) => Values::text("/tmp/file"),
        ("inspect", "getfile" | "getsourcefile") => of_module(module_file),
        ("importlib.resources" | "importlib_resources", "files") => of_module(module_folder),
        ("pkg_resources", "resource_filename") => of_module(module_folder).join_path(&given.get(1, "name")),
        (_, "locate_file") => site().join_path(&first()),
        ("site", "getsitepackages") => Values::list([site()]),
        ("site", "getusersitepackages") | ("sysconfig", "get_path") | (_, "get_python_lib") => site(),
        ("sysconfig", "get_paths") => Values::dict([Values::list([Values::unknown("name"), site()])]),
        _ => return None,
    })
}
