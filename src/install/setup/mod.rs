//! GitHub's manifest flow: the browser posts a manifest, and comes back with a code that is exchanged for the App's credentials.

mod files;
mod listener;
mod manifest;
mod pages;

pub use manifest::{organisation, public_url};

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use axum::http::StatusCode;
use secrecy::ExposeSecret;
use tokio::signal::unix::{Signal, SignalKind, signal};

use crate::github::registration::Issued;
use crate::github::{self, App, Client};
use files::{Destination, assignment, save};
use listener::{Callback, Listener};
use manifest::Plan;

pub struct Options<'a> {
    pub api_url: &'a str,
    pub public_url: String,
    pub organisation: Option<String>,
    pub port: u16,
    /// The file to write. The key goes beside it.
    pub settings: &'a Path,
}

/// A setup that waits for the browser. Every local step that can fail has already succeeded.
pub struct Setup {
    api_url: String,
    client: Client,
    plan: Plan,
    destination: Destination,
    listener: Listener,
    /// Caught, so that Ctrl-C cannot stop the process between receiving the key and saving it.
    interrupt: Signal,
    page_token: String,
    fallback_webhook_secret: String,
}

pub struct Created {
    pub id: u64,
    pub install_url: String,
    pub settings: PathBuf,
    pub key: PathBuf,
    /// What the admin must fix manually.
    pub warnings: Vec<String>,
}

impl Setup {
    pub async fn start(options: Options<'_>) -> anyhow::Result<Self> {
        let client = Client::with_token(options.api_url, None)?;
        let plan = Plan { public_url: options.public_url, organisation: options.organisation, site: client.site()? };
        Ok(Self {
            api_url: options.api_url.trim().to_owned(),
            destination: Destination::at(options.settings)?,
            listener: Listener::open(&plan, options.port).await?,
            interrupt: signal(SignalKind::interrupt())?,
            page_token: random_secret()?,
            fallback_webhook_secret: random_secret()?,
            client,
            plan,
        })
    }

    pub fn start_url(&self) -> &str {
        &self.listener.start_url
    }

    pub fn port(&self) -> u16 {
        self.listener.port
    }

    /// Waits until an App is created and saved. `on_error` is called for each failed attempt.
    pub async fn finish(mut self, on_error: impl Fn(&str)) -> anyhow::Result<Created> {
        loop {
            let Callback { code, browser } = self.next_callback().await?;
            let issued = match self.client.convert_manifest(&code).await {
                Ok(issued) => issued,
                Err(error) => {
                    let advice = self.explain(&error);
                    on_error(&advice);
                    let _ = browser.send((StatusCode::BAD_GATEWAY, pages::failed(&advice)));
                    continue;
                }
            };
            let created = self.save_credentials(&issued).await;
            if let Ok(app) = &created {
                let _ = browser.send((StatusCode::OK, pages::created(app)));
            } else {
                drop(browser);
            }
            self.listener.close().await;
            return created;
        }
    }

    async fn next_callback(&mut self) -> anyhow::Result<Callback> {
        tokio::select! {
            Some(callback) = self.listener.callbacks.recv() => Ok(callback),
            _ = self.interrupt.recv() => bail!(
                "stopped, with nothing written. If GitHub had created the App, delete it at {}",
                self.plan.apps_url()
            ),
        }
    }

    fn explain(&self, error: &github::Error) -> String {
        let fix = match error.status() {
            Some(404) => format!(
                "A code works once, for an hour. Delete the App at {}, and start again from {}",
                self.plan.apps_url(),
                self.start_url()
            ),
            _ => "Reload the page in the browser to try again".to_owned(),
        };
        format!("GitHub did not return the App's key ({error}). {fix}")
    }

    /// Saves the credentials before anything else can fail.
    async fn save_credentials(&self, issued: &Issued) -> anyhow::Result<Created> {
        let pem = issued.pem.expose_secret();
        let issued_secret = issued.webhook_secret.as_deref().filter(|secret| !secret.is_empty());
        let secret = issued_secret.unwrap_or(&self.fallback_webhook_secret);
        let settings_with = |key: &Path| self.settings_text(issued.id, key, secret);

        let wanted = &self.destination;
        let saved = save(&wanted.key, pem).and_then(|key| Ok((save(&wanted.settings, &settings_with(&key))?, key)));
        let (settings, key) = saved.map_err(|error| {
            anyhow!(
                "the App is created, but no file could be written ({error}). GitHub shows its key only once, \
                 so save these two files manually:\n\n{}\n{pem}",
                settings_with(&wanted.key)
            )
        })?;

        let misplaced = [(&wanted.settings, &settings), (&wanted.key, &key)].into_iter().filter(|(to, at)| to != at);
        let mut warnings: Vec<_> = misplaced
            .map(|(to, at)| {
                format!("{} already exists or is not writable, so its contents are in {}", to.display(), at.display())
            })
            .collect();
        if issued_secret.is_none()
            && let Err(error) = self.register_secret(issued, secret).await
        {
            warnings.push(format!(
                "GitHub issued no webhook secret and did not accept ours ({error}). Copy GITHUB_WEBHOOK_SECRET from {} \
                 into the App's settings, under {}",
                settings.display(),
                self.plan.apps_url()
            ));
        }
        let install_url =
            issued.html_url.as_ref().map_or(self.plan.apps_url(), |app| format!("{app}/installations/new"));
        Ok(Created { id: issued.id, install_url, settings, key, warnings })
    }

    async fn register_secret(&self, issued: &Issued, secret: &str) -> Result<(), github::Error> {
        App::new(&self.api_url, issued.id, issued.pem.expose_secret())?.client().set_webhook_secret(secret).await
    }

    fn settings_text(&self, app_id: u64, key: &Path, webhook_secret: &str) -> String {
        [
            "# Read by signoff-gate. A variable in the environment overrides the same one here.\n".to_owned(),
            assignment("GITHUB_API_URL", &self.api_url),
            assignment("GITHUB_APP_ID", &app_id.to_string()),
            assignment("GITHUB_PRIVATE_KEY_PATH", &key.to_string_lossy()),
            assignment("GITHUB_WEBHOOK_SECRET", webhook_secret),
            assignment("SIGNOFF_GATE_PUBLIC_URL", &self.plan.public_url),
            assignment("SIGNOFF_GATE_TOKEN", &self.page_token),
        ]
        .concat()
    }
}

fn random_secret() -> anyhow::Result<String> {
    let mut bytes = [0; 20];
    aws_lc_rs::rand::fill(&mut bytes).context("the system gave no random bytes")?;
    Ok(hex::encode(bytes))
}
