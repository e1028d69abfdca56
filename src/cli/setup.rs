//! `signoff-gate setup`: create the GitHub App, and write its settings.

use std::process::ExitCode;

use super::output::print;
use crate::github::DEFAULT_API_URL;
use crate::install::setup::{self, Created, Options, Setup};
use crate::service;

#[derive(clap::Args)]
#[command(
    after_help = "Writes ./signoff-gate.env, or the file that SIGNOFF_GATE_SETTINGS names, and the key beside it. \
                        For GitHub Enterprise, set GITHUB_API_URL."
)]
pub struct Args {
    /// The address at which GitHub will reach `serve`, such as https://gate.example.com
    #[arg(long, value_name = "URL", env = "SIGNOFF_GATE_PUBLIC_URL", value_parser = setup::public_url)]
    public_url: String,
    /// The organisation that owns the repository [default: your personal account]
    #[arg(long, value_name = "LOGIN", value_parser = setup::organisation)]
    org: Option<String>,
    /// The loopback port of the setup page [default: any free one]
    #[arg(long)]
    port: Option<u16>,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let api_url = std::env::var("GITHUB_API_URL").ok().filter(|url| !url.is_empty());
    let setup = Setup::start(Options {
        api_url: api_url.as_deref().unwrap_or(DEFAULT_API_URL),
        public_url: args.public_url,
        organisation: args.org,
        port: args.port.unwrap_or(0),
        settings: &service::settings_path(),
    })
    .await?;
    print(&instructions(&setup))?;

    let app = setup.finish(|error| anstream::eprintln!("warning: {error}")).await?;
    for warning in &app.warnings {
        anstream::eprintln!("warning: {warning}");
    }
    print(&next_steps(&app))?;
    Ok(if app.warnings.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn instructions(setup: &Setup) -> String {
    let (url, port) = (setup.start_url(), setup.port());
    format!(
        "Open this in a browser that is signed in to GitHub:

    {url}

If the browser is on another machine, first run there: ssh -N -L {port}:127.0.0.1:{port} THIS_HOST
Waiting for GitHub. Ctrl-C stops.
"
    )
}

fn next_steps(app: &Created) -> String {
    let Created { id, install_url, .. } = app;
    let (settings, key) = (app.settings.display(), app.key.display());
    format!(
        "
Created App {id}. Only you can read these files; keep a copy of both:

    {settings}
    {key}

Next:
  1. Start the server: signoff-gate serve
  2. To start without writing to GitHub, commit `mode: shadow` to the repository as .github/signoff-gate.yml
  3. Install the App on the repository: {install_url}
  4. Check the installation: signoff-gate doctor
"
    )
}
