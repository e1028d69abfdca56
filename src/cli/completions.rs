//! `signoff-gate completions`: print a shell's completion script.

use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::Shell;

use super::Cli;
use super::output::print_unchanged;

#[derive(clap::Args)]
#[command(after_help = "For example: signoff-gate completions fish > ~/.config/fish/completions/signoff-gate.fish")]
pub struct Args {
    shell: Shell,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    // The generator would offer hidden subcommands too.
    let all = Cli::command();
    let shown = all.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
    let mut command = clap::Command::new(env!("CARGO_PKG_NAME")).version(env!("CARGO_PKG_VERSION")).subcommands(shown);

    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, env!("CARGO_PKG_NAME"), &mut script);
    // For Bash, it escapes a hyphenated name in two different ways, which breaks completion after a subcommand.
    print_unchanged(&String::from_utf8(script)?.replace("signoff__subcmd__gate", "signoff__gate"))?;
    Ok(ExitCode::SUCCESS)
}
