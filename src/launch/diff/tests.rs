use super::Part;
use crate::checks::testing::{HERON, MASTER, Repo};

/// Each difference: its concurrencies, part, name, values and line.
fn differences(repo: &Repo) -> Vec<String> {
    let describe = |(points, own): (&super::Points, &super::Difference)| {
        let [before, after] = [&own.before, &own.after].map(|word| word.as_ref().map_or("-", |word| word.text()));
        let line = own.after.as_ref().map_or(0, |word| word.at.line);
        format!("{:?} {:?} {} {before} {after} {line}", points.concurrencies, own.part, own.name)
    };
    repo.context().analysis.diff.differences().map(describe).collect()
}

#[test]
fn each_point_has_its_own_differences_with_their_lines() {
    let repo = Repo::new().setup(HERON, "[ $CONC -gt 4 ] && export NCCL_DEBUG=INFO").replace(HERON, "fp8 &", "auto &");
    assert_eq!(
        differences(&repo),
        [
            "[4] Argument kv-cache-dtype fp8 auto 4",
            "[16, 64] Argument kv-cache-dtype fp8 auto 4",
            "[16, 64] Variable NCCL_DEBUG - INFO 2"
        ]
    );
}

#[test]
fn wrappers_clients_and_writes_are_compared() {
    let parts = |repo: Repo| repo.context().analysis.diff.differences().map(|(_, own)| own.part).collect::<Vec<_>>();
    assert_eq!(parts(Repo::new().replace(HERON, "vllm serve", "numactl -i all vllm serve")), [Part::Wrapper]);
    assert_eq!(parts(Repo::new().replace(HERON, "* 10", "* 20")), [Part::Client]);
    assert_eq!(
        parts(Repo::new().setup(HERON, "sed -i s/a/b/ /usr/lib/python3/dist-packages/vllm/envs.py")),
        [Part::Write]
    );
}

#[test]
fn moving_code_changes_nothing() {
    let with_file = Repo::new().setup(HERON, "export LOG=$(mktemp)").merged();
    let moved = with_file.replace(HERON, "vllm serve $MODEL -tp $TP --kv-cache-dtype fp8 &", "serve &").replace(
        HERON,
        "export LOG",
        "serve() {\n  nohup vllm serve $MODEL --kv-cache-dtype=fp8 --tensor-parallel-size $TP\n}\nexport LOG",
    );
    assert_eq!(differences(&moved), [""; 0]);
}

#[test]
fn points_are_added_and_removed() {
    let analysis = Repo::new().replace(MASTER, "[4, 16, 64]", "[4, 32, 64]").context().analysis;
    let diff = &analysis.diff;
    assert_eq!(
        (&diff.added[0].concurrencies, &diff.removed[0].concurrencies, diff.changed.len()),
        (&vec![32], &vec![16], 0)
    );
}
