//! Generated data that brings the bundled repository to the size of InferenceX.

use signoff_gate::demo::fixtures::{CHANGELOG, MASTER, SUBMITTED_ENTRY, SUBMITTED_SCRIPT};
use signoff_gate::demo::scenario::{Repo, edits};

pub const FILES: usize = 1300;
const MASTER_BYTES: usize = 330_000;
const CHANGELOG_LINES: usize = 6400;
const LIBRARY_BYTES: usize = 89_000;
const LIBRARY: &str = "benchmarks/benchmark_lib.sh";

/// Lands a master config, a changelog and a helper library of real size, in a tree of about `files` files.
pub fn grow(repo: &Repo, files: usize) {
    let mut tree = Vec::new();
    let mut master = repo.file(MASTER);
    while master.len() < MASTER_BYTES {
        let model = format!("model{}", tree.len());
        master += &entry(&model);
        let script = format!("{SUBMITTED_SCRIPT}echo finished {model}\n");
        tree.push((format!("benchmarks/single_node/fixed_seq_len/{model}_fp8_mi355x.sh"), script));
    }
    let models = tree.len();
    tree.extend((models..files).map(|n| (format!("utils/group{}/tool_{n}.py", n / 25), format!("print({n})\n"))));

    let changes = (0..CHANGELOG_LINES / 8).map(|n| changelog_entry(n, n % models));
    let mut library = repo.file(LIBRARY);
    while library.len() < LIBRARY_BYTES {
        library += &helper(library.len());
    }
    let grown =
        [(MASTER, master), (CHANGELOG, repo.file(CHANGELOG) + &changes.collect::<String>()), (LIBRARY, library)];
    tree.extend(grown.map(|(path, text)| (path.to_owned(), text)));
    repo.land("Grow to real size", edits(tree));
}

/// About 1.6 KB, as a real entry is.
fn entry(model: &str) -> String {
    let rows = (1..=20)
        .map(|n| format!("          - {{ tp: {}, ep: 1, conc-start: {n}, conc-end: {} }}\n", 1 << (n % 4), n * 8));
    SUBMITTED_ENTRY.replace("kestrel", model).replace("Kestrel", model) + &rows.collect::<String>()
}

fn changelog_entry(number: usize, model: usize) -> String {
    format!(
        r#"
- config-keys:
    - model{model}-fp8-mi355x-vllm
  description:
    - "Move to a newer image, which brings faster attention kernels for long prompts (change {number})"
    - "Raise the batch limit, as the larger cache now leaves room for it at every concurrency"
    - "Drop the points that were never on the frontier"
  pr-link: https://github.com/example-org/old-bench/pull/{number}
"#
    )
}

fn helper(number: usize) -> String {
    format!(
        r#"
# Copies the logs of one stage to where the workflow collects them.
collect_logs_{number}() {{
    local source="${{1:-/workspace}}" target="$source/logs_{number}"
    mkdir -p "$target"
    for file in "$source"/*.log; do
        if [[ -s "$file" ]]; then
            tail -n 200 "$file" > "$target/$(basename "$file")"
        fi
    done
}}
"#
    )
}
