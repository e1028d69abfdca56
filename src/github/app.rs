//! The App, where it is installed, and its webhook deliveries.

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::reads::PullInfo;
use super::registration::{Grant, Owner};
use super::{Client, Error, Method};

#[derive(Debug, Deserialize)]
pub struct Installation {
    pub id: u64,
    pub suspended_at: Option<Timestamp>,
    pub account: Option<Owner>,
    /// The page where its owner accepts new permissions and picks repositories.
    #[serde(default)]
    pub html_url: String,
    #[serde(flatten)]
    pub grant: Grant,
}

#[derive(Debug, Deserialize)]
pub struct Repository {
    pub full_name: String,
    pub private: Option<bool>,
    pub archived: Option<bool>,
    #[serde(default)]
    pub html_url: String,
    #[serde(default)]
    pub default_branch: String,
}

/// One attempt to deliver a webhook. A redelivery has a new `id` and the same `guid`.
#[derive(Debug, Deserialize)]
pub struct DeliveryAttempt {
    pub id: u64,
    pub guid: String,
    pub event: String,
    pub delivered_at: Timestamp,
    /// Zero if we could not be reached.
    pub status_code: Option<u16>,
}

impl Client {
    /// The login under which the App writes.
    pub async fn bot_login(&self) -> Result<String, Error> {
        #[derive(Deserialize)]
        struct Reply {
            slug: String,
        }
        Ok(format!("{}[bot]", self.get::<Reply>("/app").await?.slug))
    }

    pub async fn installations(&self) -> Result<Vec<Installation>, Error> {
        self.list("/app/installations", None).await
    }

    pub async fn installed_repositories(&self) -> Result<Vec<Repository>, Error> {
        self.list("/installation/repositories", Some("repositories")).await
    }

    /// Oldest first, so that a new pull request changes only the last page.
    pub async fn open_pulls(&self, repository: &str) -> Result<Vec<PullInfo>, Error> {
        self.list(&format!("/repos/{repository}/pulls?state=open&sort=created&direction=asc"), None).await
    }

    /// Newest first, and no more than `limit`. GitHub's own filter for failures can miss a refused connection.
    pub async fn attempts_since(&self, since: Timestamp, limit: usize) -> Result<Vec<DeliveryAttempt>, Error> {
        let mut count = 0;
        let wanted = |attempt: &DeliveryAttempt| {
            count += 1;
            attempt.delivered_at >= since && count <= limit
        };
        self.list_while("/app/hook/deliveries", None, wanted).await
    }

    pub async fn redeliver(&self, attempt: u64) -> Result<(), Error> {
        let path = format!("/app/hook/deliveries/{attempt}/attempts");
        self.write::<IgnoredAny>(Method::POST, &path, &json!({})).await.map(drop)
    }
}
