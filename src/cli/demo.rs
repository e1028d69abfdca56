//! `signoff-gate demo`: the real server, a SQLite file and the fake GitHub, with a scripted walkthrough.

use std::process::ExitCode;

use anyhow::Context;
use tokio::signal::unix::{SignalKind, signal};

use crate::demo::scenario::Scenario;
use crate::demo::server::Deployment;
use crate::demo::walkthrough;

#[derive(clap::Args)]
pub struct Args {
    /// Keep the server running after the walkthrough, until Ctrl-C
    #[arg(long)]
    keep: bool,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    // Caught from the start, so that the server and its folder are always cleaned up.
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let mut stopped = std::pin::pin!(async {
        tokio::select! { _ = interrupt.recv() => (), _ = terminate.recv() => () }
    });

    let scenario = Scenario::new().context("cannot start the fake GitHub")?;
    let deployment = Deployment::new(&scenario.github, std::env::current_exe()?)?;
    let server = deployment.serve(&[])?;
    anstream::println!("The server is running on SQLite at {}.", server.url());
    anstream::println!("A fake GitHub is running at {}. Nothing leaves this machine.", scenario.github.url());

    // A separate thread, because the runtime would wait for a blocking task after Ctrl-C.
    let (finish, finished) = tokio::sync::oneshot::channel();
    let for_thread = scenario.clone();
    std::thread::spawn(move || finish.send(walkthrough::run(&for_thread)));
    tokio::select! {
        () = &mut stopped => return Ok(ExitCode::SUCCESS),
        outcome = finished => outcome?.with_context(|| format!("end of the server's log:\n{}\n", deployment.log_tail()))?,
    }

    if args.keep {
        anstream::println!("\nThe history pages are at {}/ until you press Ctrl-C.", server.url());
        stopped.await;
    } else {
        anstream::println!("\nDone. Run the demo with --keep to browse these verdicts on the history pages.");
    }
    Ok(ExitCode::SUCCESS)
}
