//! Checks an installation from end to end. It changes nothing on GitHub.

mod app;
mod finding;
mod host;
mod owners;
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

const CONCURRENT_REPOSITORIES: usize = 4;

/// The App, once GitHub has accepted its key.
struct SignedIn {
    app: App,
    registration: Registration,
    /// The App's settings page.
    settings_url: String,
}

/// Checks every repository that the App is installed on, or `only` one.
pub async fn diagnose(only: Option<&str>) -> Report {
    let settings = match Settings::load() {
        Ok(settings) => settings,
        Err(error) => return Report::new(vec![host::invalid_settings(&error)]),
    };
    let (database, on_github) = tokio::join!(host::database(&settings), on_github(&settings, only));
    Report::new([host::file_permissions(&settings), database].into_iter().chain(on_github).collect())
}

async fn on_github(settings: &Settings, only: Option<&str>) -> Vec<Finding> {
    let signed_in = match app::sign_in(settings).await {
        Ok(signed_in) => signed_in,
        Err(finding) => return vec![finding],
    };
    let mut findings = vec![app::identity(&signed_in), app::permissions(&signed_in), app::events(&signed_in)];
    findings.extend(webhook::check(&signed_in, settings).await);

    let (installations, mut covered) = app::installations(&signed_in).await;
    findings.extend(installations);
    if let Some(name) = only {
        covered.retain(|(_, repository)| repository.full_name.eq_ignore_ascii_case(name));
        findings.extend(covered.is_empty().then(|| app::not_covered(&signed_in, name)));
    }
    let check = async |(client, covered): &(Client, Repository)| {
        repository::check(client, covered, &signed_in.registration).await
    };
    findings.extend(stream::iter(&covered).map(check).buffered(CONCURRENT_REPOSITORIES).concat().await);
    findings
}
