use super::expect;
use crate::checks::Status::{Fail, Pass, Warn};
use crate::launch::testing::{FIXED, Submission};

const SCRIPT: &str = "inferencex-e2e/benchmarks/multi_node/srt-slurm-recipes/configs/setup.sh";
const GUARDED: &str = "if [[ -n \"${WHEEL:-}\" ]]; then\n  pip install \"$WHEEL\"\nfi\n";
const PATCH: &str = "pip install sglang==0.1";
const WHEEL: &str = "WHEEL: 'https://example.org/sglang-1.0-py3-none-any.whl'";

fn running(env: &str) -> Submission {
    Submission::e2e("sglang", FIXED, "", env).and_recipe("setup_script: setup.sh")
}

fn with_recipe_of(main: Submission, other: Submission) -> Submission {
    main.merged().recipe(&other.recipe)
}

#[test]
fn a_variable_that_switches_a_patch_on_adds_it() {
    let main = running("").on_main(SCRIPT, GUARDED);
    expect(&with_recipe_of(main, running(WHEEL)), "engine-patch", Fail, "installs `sglang`");
}

#[test]
fn another_wheel_is_another_patch_and_the_same_one_is_a_note() {
    let main = running(WHEEL).on_main(SCRIPT, GUARDED);
    expect(&with_recipe_of(main.clone(), running(&WHEEL.replace("1.0", "1.1"))), "engine-patch", Fail, "sglang-1.1");
    expect(&main.merged().and_recipe("name: renamed"), "engine-patch", Pass, "");
}

#[test]
fn a_branch_that_no_role_reaches_is_not_judged() {
    let script = format!("[[ $ROLE == router ]] && {PATCH}\n");
    let new = running("ROLE: worker").on_main(SCRIPT, &script);
    expect(&new, "engine-patch", Pass, "");
    expect(&new, "unverified", Warn, "`ROLE`");
    expect(&new.and_recipe("frontend: {env: {ROLE: router}}"), "engine-patch", Fail, "installs `sglang`");
}

#[test]
fn new_code_that_no_launch_reaches_only_warns() {
    let edited = |code: &str| running("").on_main(SCRIPT, "true\n").merged().changing(SCRIPT, code);
    expect(&edited(&format!("[[ -n $SOME_SWITCH ]] && {PATCH}\n")), "engine-patch", Warn, "installs `sglang`");
    expect(&edited(PATCH), "engine-patch", Fail, "installs `sglang`");
}

#[test]
fn a_variable_from_the_image_or_one_that_is_required_hides_nothing() {
    for guard in ["[[ -n $CUDA_VERSION ]] || exit 0", ": ${FROM_THE_LAUNCHER:?}"] {
        expect(&running("").on_main(SCRIPT, &format!("{guard}\n{PATCH}\n")), "engine-patch", Fail, "");
    }
}

#[test]
fn a_version_in_the_master_config_alone_can_reach_a_patch() {
    let script = "source /infmax-workspace/benchmarks/lib.sh\n[[ $ROUTER_VERSION == 2.* ]] && patch_it\n";
    let files = running("")
        .on_main(SCRIPT, script)
        .on_main("inferencex-e2e/benchmarks/lib.sh", &format!("patch_it() {{ {PATCH}; }}"));
    let master = |version| files.master().replace("  image", &format!("  router: {{version: '{version}'}}\n  image"));
    let bumped = |version| {
        files
            .clone()
            .merged()
            .on_main(&files.master_path(), &master("1.0"))
            .changing(&files.master_path(), &master(version))
    };
    expect(&bumped("1.1"), "engine-patch", Pass, "");
    expect(&bumped("2.0"), "engine-patch", Fail, "installs `sglang`");
}
