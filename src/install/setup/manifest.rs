//! The App to be created, and the manifest that describes it to GitHub.

use serde_json::{Value, json};
use url::Url;

use crate::github::encode;
use crate::install::permissions::RequiredPermissions;

/// GitHub's limit.
const MAX_NAME_LEN: usize = 34;

pub struct Plan {
    /// Where GitHub reaches `serve`, without a final `/`.
    pub public_url: String,
    /// `None` is the account of whoever is signed in.
    pub organisation: Option<String>,
    /// The GitHub site, such as `https://github.com`.
    pub site: String,
}

impl Plan {
    pub fn required_permissions(&self) -> RequiredPermissions {
        if self.organisation.is_some() { RequiredPermissions::ORGANISATION } else { RequiredPermissions::PERSON }
    }

    pub fn webhook_url(&self) -> String {
        format!("{}/webhook", self.public_url)
    }

    /// The page that lists the account's Apps.
    pub fn apps_url(&self) -> String {
        crate::install::apps_url(&self.site, self.organisation.as_deref())
    }

    pub fn form_url(&self, state: &str) -> String {
        format!("{}/new?state={}", self.apps_url(), encode(state))
    }

    pub fn manifest(&self, redirect_url: &str) -> Value {
        json!({
            "name": self.suggested_name(),
            "description": "Verifies CODEOWNER sign-offs on pull requests.",
            "url": self.public_url,
            "public": false,
            "hook_attributes": {"url": self.webhook_url(), "active": true},
            "redirect_url": redirect_url,
            "default_permissions": self.required_permissions().permissions(),
            "default_events": self.required_permissions().events(),
        })
    }

    /// Names are unique across a site. GitHub's form lets the admin change this one.
    fn suggested_name(&self) -> String {
        let suffix = self.organisation.as_ref().map(|login| format!("-{login}")).unwrap_or_default();
        let name: String = format!("signoff-gate{suffix}").chars().take(MAX_NAME_LEN).collect();
        name.trim_end_matches('-').to_owned()
    }
}

/// Accepts the server's address or the webhook's.
pub fn public_url(typed: &str) -> Result<String, String> {
    let is_bare = |url: &Url| url.username().is_empty() && url.password().is_none() && url.query().is_none();
    let url = Url::parse(typed.trim())
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https") && url.fragment().is_none() && is_bare(url))
        .ok_or("expected an address such as https://gate.example.com, with no credentials or query")?;
    let path = url.path().trim_end_matches('/');
    Ok(url.origin().ascii_serialization() + path.strip_suffix("/webhook").unwrap_or(path))
}

pub fn organisation(typed: &str) -> Result<String, String> {
    let login = typed.trim().trim_start_matches('@');
    let is_login =
        !login.is_empty() && login.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter));
    if is_login { Ok(login.to_owned()) } else { Err("expected the organisation's login, such as example-org".into()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_accepted_as_people_paste_it() {
        for typed in ["https://gate.example", " HTTPS://Gate.Example:443/\r\n", "https://gate.example/webhook/"] {
            assert_eq!(public_url(typed).unwrap(), "https://gate.example", "{typed:?}");
        }
        assert_eq!(public_url("http://webhook/gate/").unwrap(), "http://webhook/gate");
        assert_eq!(public_url("http://webhook").unwrap(), "http://webhook");
        for typed in ["", "gate.example", "gate.example:8080", "https://me:pw@gate.example", "https://gate.example?a"] {
            assert!(public_url(typed).is_err(), "{typed:?}");
        }
    }

    #[test]
    fn an_organisation_is_a_login() {
        assert_eq!(organisation(" @Example-Org ").unwrap(), "Example-Org");
        for typed in ["", "Example Org", "example-org/repo", ".."] {
            assert!(organisation(typed).is_err(), "{typed:?}");
        }
    }

    #[test]
    fn a_long_login_is_cut_to_a_name_that_github_accepts() {
        let organisation = Some("twenty-letters-login-and-more".to_owned());
        let plan = Plan { public_url: String::new(), organisation, site: String::new() };
        assert_eq!(plan.suggested_name(), "signoff-gate-twenty-letters-login");
    }
}
