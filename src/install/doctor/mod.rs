//! Checks an installation from end to end. It changes nothing on GitHub.

mod app;
mod finding;
mod host;
mod protection;
mod repository;
mod webhook;

pub use finding::Report;

use futures::{StreamExt, stream};

use crate::github::app::Repository;
use crate::github::registration::Registration;
use crate::github::{App, Client};
use crate::service::Settings;
use finding::Finding;

const REPOSITORIES_AT_ONCE: usize = 4;

/// The App, once GitHub has accepted its key.
struct SignedIn {
    app: App,
    registration: Registration,
    /// The App's page of settings.
    settings_url: String,
}

/// Looks at every repository that the App covers, or `only` at one.
pub async fn examine(only: Option<&str>) -> Report {
    let settings = match Settings::load() {
        Ok(settings) => settings,
        Err(error) => return Report::new(vec![host::unloadable(&error)]),
    };
    let (database, on_github) = tokio::join!(host::database(&settings), on_github(&settings, only));
    Report::new([host::privacy(&settings), database].into_iter().chain(on_github).collect())
}

async fn on_github(settings: &Settings, only: Option<&str>) -> Vec<Finding> {
    let signed_in = match app::sign_in(settings).await {
        Ok(signed_in) => signed_in,
        Err(finding) => return vec![finding],
    };
    let mut findings = vec![app::identity(&signed_in), app::permissions(&signed_in), app::events(&signed_in)];
    findings.extend(webhook::examine(&signed_in, settings).await);

    let (installations, mut covered) = app::installations(&signed_in).await;
    findings.extend(installations);
    if let Some(name) = only {
        covered.retain(|(_, repository)| repository.full_name.eq_ignore_ascii_case(name));
        findings.extend(covered.is_empty().then(|| app::not_covered(&signed_in, name)));
    }
    let examine = async |(client, covered): &(Client, Repository)| {
        repository::examine(client, covered, &signed_in.registration).await
    };
    findings.extend(stream::iter(&covered).map(examine).buffered(REPOSITORIES_AT_ONCE).concat().await);
    findings
}
