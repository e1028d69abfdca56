//! The App's key, what it asks for, and where it is installed.

use itertools::Itertools;

use super::SignedIn;
use super::finding::{Finding, Topic};
use crate::github::Client;
use crate::github::app::{Installation, Repository};
use crate::install::apps_url;
use crate::install::permissions::{RequiredPermissions, allows_check_runs, unused_permissions};
use crate::service::Settings;
use crate::syntax::text::counted;

const KEY: Topic = Topic::new("key");
const PERMISSIONS: Topic = Topic::new("permissions");
const EVENTS: Topic = Topic::new("events");
const INSTALLATION: &str = "installation";
const WITHOUT_CHECKS: &str = "Checks (write), so authors see no findings on the diff; all else works";

pub async fn sign_in(settings: &Settings) -> Result<SignedIn, Finding> {
    let new_key = "generate a private key on the App's settings page and point GITHUB_PRIVATE_KEY_PATH at it";
    let app = settings.app().map_err(|error| KEY.fail(format!("{error:#}"), new_key))?;
    let registration = app.client().registration().await.map_err(|error| match error.status() {
        Some(401 | 404) => KEY.fail(
            format!("the key was not accepted for App {}: {error}", settings.app_id),
            format!("check GITHUB_APP_ID, GITHUB_API_URL and this machine's clock; if those are right, {new_key}"),
        ),
        _ => KEY.request_failed(&error),
    })?;
    let site = app.client().site().map_err(|error| KEY.request_failed(&error))?;
    let organisation = Some(&registration.owner).filter(|owner| !owner.is_user()).map(|owner| owner.login.as_str());
    let settings_url = format!("{}/{}", apps_url(&site, organisation), registration.slug);
    Ok(SignedIn { app, registration, settings_url })
}

pub fn identity(SignedIn { registration, .. }: &SignedIn) -> Finding {
    KEY.pass(format!("signs in as {} (App {})", registration.slug, registration.id))
}

pub fn permissions(SignedIn { registration, settings_url, .. }: &SignedIn) -> Finding {
    let missing = RequiredPermissions::of(&registration.owner).missing_permissions(&registration.grant).join(", ");
    let unused = unused_permissions(&registration.grant).join(", ");
    if !missing.is_empty() {
        let fix = format!("add it at {settings_url}/permissions, then accept the change on each installation");
        PERMISSIONS.fail(format!("the App lacks {missing}"), fix)
    } else if !unused.is_empty() {
        let fix = format!("lower or remove it at {settings_url}/permissions");
        PERMISSIONS.warn(format!("the App has more than the gate uses: {unused}"), fix)
    } else if !allows_check_runs(&registration.grant) {
        let fix = format!("add it at {settings_url}/permissions, then accept the change on each installation");
        PERMISSIONS.warn(format!("the App lacks {WITHOUT_CHECKS}"), fix)
    } else {
        PERMISSIONS.pass("the App has every permission that the gate needs, and no more")
    }
}

pub fn events(SignedIn { registration, settings_url, .. }: &SignedIn) -> Finding {
    match RequiredPermissions::of(&registration.owner).missing_events(&registration.grant).as_slice() {
        [] => EVENTS.pass("subscribed to every event that the gate handles"),
        missing => EVENTS.fail(
            format!("the App is not subscribed to {}", missing.join(", ")),
            format!("select it under \"Subscribe to events\" at {settings_url}/permissions"),
        ),
    }
}

/// A finding for each installation, and the repositories that they cover.
pub async fn installations(signed_in: &SignedIn) -> (Vec<Finding>, Vec<(Client, Repository)>) {
    let topic = Topic::new(INSTALLATION);
    let installations = match signed_in.app.client().installations().await {
        Ok(installations) if !installations.is_empty() => installations,
        Ok(_) => return (vec![topic.fail("the App is not installed anywhere", install_advice(signed_in))], Vec::new()),
        Err(error) => return (vec![topic.request_failed(&error)], Vec::new()),
    };
    let (mut findings, mut covered) = (Vec::new(), Vec::new());
    for installation in installations {
        let client = signed_in.app.installation(installation.id);
        let (finding, repositories) = check_installation(signed_in, &client, &installation).await;
        findings.push(finding);
        covered.extend(repositories.into_iter().map(|repository| (client.clone(), repository)));
    }
    (findings, covered)
}

pub fn not_covered(signed_in: &SignedIn, repository: &str) -> Finding {
    Topic::of(INSTALLATION, repository)
        .fail("no working installation covers this repository", install_advice(signed_in))
}

fn install_advice(signed_in: &SignedIn) -> String {
    format!("install the App on the repository at {}/installations/new", signed_in.registration.html_url)
}

async fn check_installation(
    signed_in: &SignedIn,
    client: &Client,
    installation: &Installation,
) -> (Finding, Vec<Repository>) {
    let account = installation.account.as_ref().unwrap_or(&signed_in.registration.owner);
    let (topic, page) = (Topic::of(INSTALLATION, &account.login), &installation.html_url);
    if installation.suspended_at.is_some() {
        return (topic.fail("suspended", format!("unsuspend it at {page}")), Vec::new());
    }
    let repositories = match client.installed_repositories().await {
        Ok(all) => all.into_iter().filter(|repository| repository.archived != Some(true)).collect_vec(),
        Err(error) => return (topic.request_failed(&error), Vec::new()),
    };
    let required = RequiredPermissions::of(account);
    let events = required.missing_events(&installation.grant).into_iter().map(|event| format!("the {event} event"));
    let missing = required.missing_permissions(&installation.grant).into_iter().chain(events).join(", ");
    let finding = if !missing.is_empty() {
        let fix = format!("once {}/permissions requests it, accept the request at {page}", signed_in.settings_url);
        topic.fail(format!("has not granted {missing}"), fix)
    } else if repositories.is_empty() {
        topic.fail("covers no repository", format!("select one at {page}"))
    } else if allows_check_runs(&signed_in.registration.grant) && !allows_check_runs(&installation.grant) {
        topic.warn(format!("has not granted {WITHOUT_CHECKS}"), format!("accept the request at {page}"))
    } else {
        topic.pass(format!("covers {}", counted(repositories.len(), "repository")))
    };
    (finding, repositories)
}
