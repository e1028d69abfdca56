//! `signoff-gate demo`: the real server, a SQLite file and the fake GitHub, with a walkthrough played through them.

use std::process::ExitCode;

use anyhow::Context;
use tokio::signal::unix::{SignalKind, signal};

use crate::demo::scenario::Scenario;
use crate::demo::server::Deployment;
use crate::demo::walkthrough;

#[derive(clap::Args)]
pub struct Args {
    /// Leave the server's pages up after the walkthrough, until Ctrl-C
    #[arg(long)]
    keep: bool,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    // Caught from the start, so that the server and its folder are always cleared away.
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let mut stopped = std::pin::pin!(async {
        tokio::select! { _ = interrupt.recv() => (), _ = terminate.recv() => () }
    });

    let scenario = Scenario::new().context("cannot start the fake GitHub")?;
    let deployment = Deployment::new(&scenario.github, std::env::current_exe()?)?;
    let server = deployment.serve(&[])?;
    anstream::println!("The real server, on SQLite, is at {}.", server.url());
    anstream::println!("GitHub is played by a fake GitHub at {}. Nothing leaves this machine.", scenario.github.url());

    // A thread of its own, as the runtime would wait for a blocking task after Ctrl-C.
    let (finish, finished) = tokio::sync::oneshot::channel();
    let played = scenario.clone();
    std::thread::spawn(move || finish.send(walkthrough::play(&played)));
    tokio::select! {
        () = &mut stopped => return Ok(ExitCode::SUCCESS),
        outcome = finished => outcome?.with_context(|| format!("the server's log ends:\n{}\n", deployment.log_tail()))?,
    }

    if args.keep {
        anstream::println!("\nThe history pages are at {}/ until you press Ctrl-C.", server.url());
        stopped.await;
    } else {
        anstream::println!("\nThat is all. Run it with --keep to browse these verdicts on the history pages.");
    }
    Ok(ExitCode::SUCCESS)
}
