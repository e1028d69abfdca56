//! The App as its settings page shows it, and what a branch requires.

use serde_json::{Value, json};

use super::access::{APP_SLUG, WEBHOOK_SECRET};
use super::render;
use crate::install::permissions::RequiredPermissions;

pub struct Registration {
    /// The organisation that owns the App; `None` is a personal account.
    pub organisation: Option<String>,
    /// Its `permissions` and `events`.
    pub grant: Value,
    /// What the installations have accepted, if they lag behind.
    pub accepted: Option<Value>,
    /// If none was registered, the first receiver is used.
    pub webhook_url: Option<String>,
    pub webhook_secret: Option<String>,
    /// Whether an App made from a manifest is given a webhook secret.
    pub issues_secret: bool,
    /// The manifest flow's code, until it is used.
    pub code: Option<String>,
}

/// The statuses that the default branch requires, each with the App that must set it.
#[derive(Default)]
pub struct Protection {
    pub ruleset: Vec<(String, Option<u64>)>,
    pub classic: Vec<(String, Option<u64>)>,
}

impl Default for Registration {
    fn default() -> Self {
        let required = RequiredPermissions::ORGANISATION;
        Self {
            organisation: Some("example-org".to_owned()),
            grant: json!({"permissions": required.permissions(), "events": required.events()}),
            accepted: None,
            webhook_url: None,
            webhook_secret: Some(WEBHOOK_SECRET.to_owned()),
            issues_secret: true,
            code: None,
        }
    }
}

impl Registration {
    /// The reply to `GET /app`.
    pub(super) fn show(&self, site: &str) -> Value {
        let owner = match &self.organisation {
            Some(login) => json!({"login": login, "type": "Organization"}),
            None => render::user("app-owner"),
        };
        let app = render::merged(render::app(), json!({"html_url": format!("{site}/apps/{APP_SLUG}"), "owner": owner}));
        render::merged(app, self.grant.clone())
    }

    pub(super) fn accepted(&self) -> Value {
        self.accepted.as_ref().unwrap_or(&self.grant).clone()
    }
}
