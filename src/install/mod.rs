//! Creating the App, and checking an installation of it.

pub mod doctor;
pub mod permissions;
pub mod setup;

/// The page that lists the Apps of an organisation, or of whoever is signed in.
fn apps_url(site: &str, organisation: Option<&str>) -> String {
    let account = organisation.map(|login| format!("/organizations/{login}")).unwrap_or_default();
    format!("{site}{account}/settings/apps")
}
