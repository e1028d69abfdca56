//! Commands that run the command in their arguments.

use super::text::Text;
use crate::syntax::paths::file_name;

const SHELLS: [&str; 4] = ["bash", "sh", "dash", "zsh"];

/// The command inside a wrapper.
#[derive(Default)]
pub struct Wrapped {
    pub argv: Vec<Text>,
    /// `NAME=value`.
    pub variables: Vec<Text>,
    pub unset: Vec<Text>,
    /// How many words of the command line are the wrapper's own.
    pub own_words: usize,
    pub image: Option<Text>,
    /// Whether the wrapper matters itself, for its mounts and its image.
    pub is_step: bool,
}

struct Syntax {
    /// Its options that take the next word, between spaces.
    valued: &'static str,
    /// How many words are between its options and the command.
    operands: usize,
    is_step: bool,
}

const SLURM_OPTIONS: &str = "-n -N -c -p -t -w -x -o -e -J -A -G -D --ntasks --nodes --partition --time --nodelist \
    --exclude --output --error --job-name --account --jobid --gres --mpi --export --chdir --container-image \
    --container-mounts --container-name --container-workdir --cpus-per-task --ntasks-per-node";
const CONTAINER_OPTIONS: &str = "-e -v -w -p -u -m -h -l --env --volume --workdir --publish --user --name --network \
    --net --ipc --pid --gpus --device --mount --ulimit --shm-size --cap-add --security-opt --group-add --runtime \
    --entrypoint --env-file --label --hostname --memory --cpus --add-host --tmpfs --platform --pull";

fn wrapper(name: &str) -> Option<Syntax> {
    let (valued, operands, is_step) = match name {
        "command" | "builtin" | "nohup" | "setsid" | "time" | "unbuffer" | "busybox" => ("", 0, false),
        "exec" => ("-a", 0, false),
        "env" => ("-u --unset -C --chdir", 0, false),
        "sudo" => ("-u -g", 0, false),
        "nice" | "ionice" => ("-n -c", 0, false),
        "stdbuf" => ("-i -o -e", 0, false),
        "numactl" => ("-N -m -C -i --cpunodebind --membind --interleave", 0, false),
        "timeout" => ("-s -k --signal --kill-after", 1, false),
        "taskset" => ("", 1, false),
        "flock" => ("-w -E", 1, false),
        "mpirun" | "mpiexec" => ("-n -np -x -H --host --hostfile --bind-to --map-by", 0, false),
        "srun" | "sbatch" => (SLURM_OPTIONS, 0, true),
        "docker" | "podman" => (CONTAINER_OPTIONS, 1, true),
        "enroot" => ("-e -m -c --env --mount --conf", 1, true),
        _ => return None,
    };
    Some(Syntax { valued, operands, is_step })
}

pub fn program(word: &Text) -> &str {
    file_name(word.as_str())
}

pub fn unwrap(argv: &[Text]) -> Option<Wrapped> {
    let (name, mut rest) = argv.split_first().map(|(name, rest)| (program(name), rest))?;
    if name == "su" {
        return through_shell(rest.get(rest.iter().position(is_command_option)?..)?);
    }
    let wrapper = wrapper(name)?;
    let is_container = wrapper.is_step && wrapper.operands > 0;
    if is_container {
        rest = rest.split_first().filter(|(verb, _)| matches!(verb.as_str(), "run" | "exec" | "start"))?.1;
    }
    let mut wrapped = Wrapped { is_step: wrapper.is_step, ..Wrapped::default() };
    while let [word, after @ ..] = rest {
        let text = word.as_str();
        // A word that is all unknown, with more to follow, stands for options.
        let is_unknown_segment = wrapper.operands == 0
            && !after.is_empty()
            && text.chars().all(super::text::is_unknown_segment)
            && wrapper.is_step;
        if !text.starts_with('-') && !is_unknown_segment {
            if !text.contains('=') || wrapper.is_step {
                break;
            }
            wrapped.variables.push(word.clone());
        }
        rest = after;
        let (option, value) = match text.split_once('=') {
            Some((option, _)) => (option, word.tail(option.len() + 1)),
            None if wrapper.valued.split_whitespace().any(|valued| valued == text) => {
                (text, rest.split_off_first()?.clone())
            }
            None => continue,
        };
        match (name, option) {
            ("env", "-u" | "--unset") => wrapped.unset.push(value),
            ("srun" | "sbatch", "--export") => {
                wrapped
                    .variables
                    .extend(value.as_str().split(',').filter(|item| item.contains('=')).map(|item| value.derive(item)));
            }
            (_, "--container-image") => wrapped.image = Some(value),
            ("mpirun" | "mpiexec", "-x") => wrapped.variables.push(value),
            (_, "-e" | "--env") if is_container => wrapped.variables.push(value),
            (_, "--entrypoint") if !value.as_str().is_empty() => wrapped.argv.push(value),
            _ => {}
        }
    }
    let command = rest.get(wrapper.operands..)?;
    if name == "flock" && command.first().is_some_and(is_command_option) {
        return through_shell(command);
    }
    wrapped.own_words = argv.len() - command.len();
    if is_container && argv.get(1).is_some_and(|verb| verb.as_str() == "run") {
        wrapped.image = rest.first().cloned();
    }
    wrapped.argv.extend(command.iter().cloned());
    (!wrapped.argv.is_empty()).then_some(wrapped)
}

fn is_command_option(word: &Text) -> bool {
    matches!(word.as_str(), "-c" | "--command")
}

/// `words` are `-c` and the code.
fn through_shell(words: &[Text]) -> Option<Wrapped> {
    let code = words.get(1)?;
    Some(Wrapped { argv: vec![code.derive("sh"), code.derive("-c"), code.clone()], own_words: 1, ..Wrapped::default() })
}

/// For a shell: whether it has `-c`, and the words after its options. With `-s` they name no script.
pub fn shell_operands(argv: &[Text]) -> Option<(bool, &[Text])> {
    let mut rest = argv.split_first().filter(|(name, _)| SHELLS.contains(&program(name)))?.1;
    let mut letters = String::new();
    while let [option, after @ ..] = rest
        && let Some(flags) = option.as_str().strip_prefix(['-', '+']).filter(|flags| !flags.is_empty())
    {
        let is_short = !flags.starts_with('-');
        letters.extend(is_short.then_some(flags));
        rest = if is_short && flags.ends_with(['o', 'O']) { after.get(1..)? } else { after };
    }
    // `-n` only checks the syntax.
    (!letters.contains('n')).then_some((letters.contains('c'), if letters.contains('s') { &[] } else { rest }))
}
