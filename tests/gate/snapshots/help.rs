//! Every `--help`. Subcommands are found from the help itself, so a new one needs no change here.

use std::process::Command;

use itertools::Itertools;

use super::assert_snapshot;
use crate::support::{BINARY, CommandOutput};

fn assert_help(path: &[&str]) {
    let output = CommandOutput::of(Command::new(BINARY).env_clear().args(path).arg("--help"));
    assert_eq!(output.code, 0, "{output:?}");
    assert_snapshot(&["help"].iter().chain(path).join("_"), &output.stdout);

    let listed =
        output.stdout.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    // The continuation of a wrapped description is indented further, and gives an empty name.
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    for name in names.filter(|name| !["", "help"].contains(name)) {
        assert_help(&[path, &[name]].concat());
    }
}

#[test]
fn every_command() {
    assert_help(&[]);
}
