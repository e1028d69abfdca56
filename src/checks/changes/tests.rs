use super::launch_changes;
use crate::checks::testing::{HERON, LIBRARY, MASTER, Repo};
use crate::facts::changes::{ChangeKind, LaunchChanges};

fn of(repo: &Repo) -> LaunchChanges {
    let context = repo.context();
    launch_changes(&context.analysis, &context.policy)
}

fn told(repo: &Repo) -> Vec<String> {
    let line = |change: crate::facts::changes::LaunchChange| {
        let [before, after, points] = [change.before, change.after, change.points].map(|it| it.unwrap_or("-".into()));
        format!("{}: {} {before} > {after} @ {points}", change.configs.join(","), change.name)
    };
    of(repo).changes.into_iter().map(line).collect()
}

#[test]
fn important_changes_come_first_and_new_settings_are_marked() {
    let repo = Repo::new()
        .replace(HERON, "--kv-cache-dtype fp8", "--max-num-seqs 8 --kv-cache-dtype auto --turbo")
        .replace(MASTER, "vllm/engine:v1", "vllm/engine:v2");
    let expected = [
        "heron: image vllm/engine:v1 > vllm/engine:v2 @ -",
        "heron: --turbo - > true @ -",
        "heron: --kv-cache-dtype fp8 > auto @ -",
        "heron: --max-num-seqs - > 8 @ -",
    ];
    assert_eq!(told(&repo), expected);
    let marks: Vec<_> = of(&repo).changes.iter().map(|own| (own.important, own.new_to_repository)).collect();
    assert_eq!(marks, [(true, false), (true, true), (true, false), (false, false)]);
}

#[test]
fn a_change_names_its_points_and_the_rows_that_stay() {
    let rows = "tp: 4, conc-list: [4, 16, 64]}\n      - {tp: 8, ep: 8, dp-attn: true, conc-list: [128]";
    let repo = Repo::new().replace(MASTER, "tp: 4, conc-list: [4, 16, 64]", rows).merged();
    let repo = repo.setup(HERON, "if [ $TP = 4 ]; then export NCCL_MIN_NCHANNELS=8; fi").replace(
        MASTER,
        "[4, 16, 64]",
        "[4, 14, 64]",
    );
    assert_eq!(told(&repo), ["heron: points TP4 c16 > TP4 c14 @ -", "heron: NCCL_MIN_NCHANNELS - > 8 @ TP4"]);
    assert_eq!(of(&repo).configs[0].unchanged_rows.as_deref(), Some("DEP8"));
}

#[test]
fn a_value_that_follows_the_point_is_told_once() {
    let changes = of(&Repo::new().replace(HERON, "fp8 &", "fp8 --max-num-seqs $CONC &")).changes;
    assert_eq!(changes.len(), 1);
    assert_eq!((changes[0].after.as_deref(), changes[0].values_at.as_deref()), (Some("4"), Some("TP4 c4")));
}

#[test]
fn shared_code_is_told_once_for_all_its_configs() {
    let repo = Repo::new().replace(LIBRARY, "--ignore-eos", "--ignore-eos --seed 1");
    assert_eq!(told(&repo), ["heron,ibis: --seed - > 1 @ -"]);
    assert!(of(&repo).configs.iter().all(|config| config.indirect));
}

#[test]
fn removed_points_are_told_though_they_affect_nothing() {
    assert_eq!(told(&Repo::new().replace(MASTER, "[4, 16, 64]", "[4]")), ["heron: points TP4 c16, c64 > - @ -"]);
}

#[test]
fn settings_are_compared_when_every_point_is_replaced() {
    let repo = Repo::new().replace(MASTER, "tp: 4", "tp: 2").replace(HERON, "--kv-cache-dtype fp8", "--block-size 32");
    let told = told(&repo);
    assert!(told.contains(&"heron: --kv-cache-dtype fp8 > - @ -".to_owned()), "{told:#?}");
    assert!(told.contains(&"heron: --block-size - > 32 @ -".to_owned()), "{told:#?}");
}

#[test]
fn a_renamed_config_is_removed_and_added() {
    let changes = of(&Repo::new().replace(MASTER, "heron:", "egret:")).changes;
    let whole = changes.iter().filter(|change| change.kind == ChangeKind::Config);
    let whole: Vec<_> = whole.map(|change| (change.configs[0].as_str(), change.after.as_deref())).collect();
    assert_eq!(whole, [("egret", Some("lab/heron-7b with vllm on b200")), ("heron", None)]);
}

#[test]
fn what_is_stored_is_bounded() {
    let flags: String = (0..300).map(|index| format!(" --flag-{index} 1")).collect();
    let stored = of(&Repo::new().replace(HERON, "fp8 &", &format!("fp8{flags} &"))).bounded();
    assert_eq!((stored.changes.len(), stored.omitted_changes), (200, 100));
}

#[test]
fn rows_that_share_a_point_are_each_compared_with_themselves() {
    let rows = "tp: 4, conc-list: [4, 16]}\n      - {tp: 4, conc-list: [16, 64]";
    let repo = Repo::new().replace(MASTER, "tp: 4, conc-list: [4, 16, 64]", rows).merged();
    assert_eq!(told(&repo.replace(LIBRARY, "--ignore-eos", "--ignore-eos --seed 1")), ["heron,ibis: --seed - > 1 @ -"]);
}
