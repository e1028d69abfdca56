//! How the App is registered and installed, and what a branch requires: what `setup` and `doctor` ask.

use std::collections::{BTreeMap, BTreeSet};

use secrecy::SecretString;
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::json;
use url::Url;

use super::app::DeliveryAttempt;
use super::{Client, Error, Method, encode};

/// The App's own record.
#[derive(Debug, Deserialize)]
pub struct Registration {
    pub id: u64,
    pub slug: String,
    pub html_url: String,
    pub owner: Owner,
    #[serde(flatten)]
    pub grant: Grant,
}

/// A user or an organisation. An enterprise has neither field.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Owner {
    pub login: String,
    #[serde(rename = "type")]
    kind: String,
}

/// What an App asks for, or what an installation has accepted.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Grant {
    /// `read`, `write` or `admin`, by the permission's name.
    pub permissions: BTreeMap<String, String>,
    pub events: BTreeSet<String>,
}

/// What GitHub hands over, once, for a new App. Only the id and the key are required, so that no odd field loses them.
#[derive(Deserialize)]
pub struct Issued {
    pub id: u64,
    #[serde(deserialize_with = "secret")]
    pub pem: SecretString,
    pub webhook_secret: Option<String>,
    pub html_url: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct WebhookConfig {
    pub url: Option<String>,
    /// Masked, and absent if there is none.
    pub secret: Option<String>,
}

/// A status that a branch requires before a merge.
#[derive(Debug, Deserialize)]
pub struct RequiredStatus {
    pub context: String,
    /// The App that must have set it. Classic protection also writes -1 for anyone.
    #[serde(alias = "integration_id")]
    app_id: Option<i64>,
}

impl Owner {
    pub fn is_user(&self) -> bool {
        self.kind == "User"
    }
}

impl RequiredStatus {
    pub fn app(&self) -> Option<u64> {
        self.app_id?.try_into().ok()
    }
}

fn secret<'de, D: Deserializer<'de>>(deserializer: D) -> Result<SecretString, D::Error> {
    String::deserialize(deserializer).map(SecretString::from)
}

impl Client {
    /// The site that belongs to this API: `api.github.com` and `api.NAME.ghe.com` lose their first label, and
    /// Enterprise Server its path.
    pub fn site(&self) -> Result<String, Error> {
        let api: Url = self.host().url("/")?;
        let origin = api.origin().ascii_serialization();
        Ok(if api.path() == "/" { origin.replacen("://api.", "://", 1) } else { origin })
    }

    /// Trades the code from the manifest flow for the new App's credentials. A code works once.
    pub async fn convert_manifest(&self, code: &str) -> Result<Issued, Error> {
        self.write(Method::POST, &format!("/app-manifests/{}/conversions", encode(code)), &json!({})).await
    }

    pub async fn registration(&self) -> Result<Registration, Error> {
        self.get("/app").await
    }

    /// `None` if the App has no webhook.
    pub async fn webhook_config(&self) -> Result<Option<WebhookConfig>, Error> {
        self.get_optional("/app/hook/config").await
    }

    pub async fn set_webhook_secret(&self, secret: &str) -> Result<(), Error> {
        self.write::<IgnoredAny>(Method::PATCH, "/app/hook/config", &json!({"secret": secret})).await.map(drop)
    }

    pub async fn newest_attempt(&self) -> Result<Option<DeliveryAttempt>, Error> {
        Ok(self.get::<Vec<DeliveryAttempt>>("/app/hook/deliveries?per_page=1").await?.into_iter().next())
    }

    /// What the active rulesets of the repository and of its organisation require.
    pub async fn required_by_rulesets(&self, repository: &str, branch: &str) -> Result<Vec<RequiredStatus>, Error> {
        #[derive(Deserialize)]
        struct Rule {
            parameters: Option<Parameters>,
        }
        #[derive(Deserialize)]
        struct Parameters {
            #[serde(default)]
            required_status_checks: Vec<RequiredStatus>,
        }
        let rules: Vec<Rule> =
            self.list(&format!("/repos/{repository}/rules/branches/{}", encode(branch)), None).await?;
        Ok(rules.into_iter().filter_map(|rule| rule.parameters).flat_map(|rule| rule.required_status_checks).collect())
    }

    /// What classic protection requires, or `None` if GitHub leaves that out. It is read from the branch, as
    /// `/protection` needs the Administration permission.
    pub async fn required_by_protection(
        &self,
        repository: &str,
        branch: &str,
    ) -> Result<Option<Vec<RequiredStatus>>, Error> {
        #[derive(Deserialize)]
        struct Branch {
            protected: bool,
            protection: Option<Protection>,
        }
        #[derive(Deserialize)]
        struct Protection {
            required_status_checks: Option<Required>,
        }
        #[derive(Deserialize)]
        struct Required {
            enforcement_level: Option<String>,
            checks: Option<Vec<RequiredStatus>>,
        }
        let branch: Branch = self.get(&format!("/repos/{repository}/branches/{}", encode(branch))).await?;
        let is_on = |required: &Required| required.enforcement_level.as_deref() != Some("off");
        Ok(match branch.protection {
            _ if !branch.protected => Some(Vec::new()),
            Some(rules) => rules.required_status_checks.filter(is_on).map_or(Some(Vec::new()), |rule| rule.checks),
            None => None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_host_has_its_site() {
        for (api, site) in [
            ("https://api.github.com", "https://github.com"),
            ("https://api.tenant.ghe.com/", "https://tenant.ghe.com"),
            ("https://git.example:8443/api/v3", "https://git.example:8443"),
            ("https://api.example/api/v3/", "https://api.example"),
        ] {
            assert_eq!(Client::with_token(api, None).unwrap().site().unwrap(), site);
        }
    }
}
