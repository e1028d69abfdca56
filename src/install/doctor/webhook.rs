//! The webhook: its URL, whether `serve` answers there, and the result of the last delivery.

use std::time::Duration;

use aws_lc_rs::hmac;
use secrecy::ExposeSecret;

use super::SignedIn;
use super::finding::{Finding, Topic};
use crate::github::registration::WebhookConfig;
use crate::service::Settings;

const WEBHOOK: Topic = Topic::new("webhook");
const SERVER: Topic = Topic::new("server");
const DELIVERY: Topic = Topic::new("delivery");

/// As long as GitHub waits.
const TIMEOUT: Duration = Duration::from_secs(10);

pub async fn check(signed_in: &SignedIn, settings: &Settings) -> Vec<Finding> {
    let page = &signed_in.settings_url;
    let expected = settings.public_url.as_ref().map(|url| format!("{url}/webhook"));
    let set_url = format!("set the webhook's URL to {} at {page}", expected.as_deref().unwrap_or("<server>/webhook"));
    let (url, has_secret) = match signed_in.app.client().webhook_config().await {
        Ok(Some(WebhookConfig { url: Some(url), secret })) if !url.is_empty() => (url, secret.is_some()),
        Ok(_) => return vec![WEBHOOK.fail("the App has no webhook", set_url)],
        Err(error) => return vec![WEBHOOK.request_failed(&error)],
    };
    let address = if !has_secret {
        WEBHOOK.fail("GitHub has no secret to sign events with, so `serve` refuses them", copy_secret(page))
    } else if expected.is_some_and(|expected| expected != url) {
        let fix = format!("unless both lead to the server, {set_url}");
        WEBHOOK.warn(format!("GitHub sends events to {url}, which is not under SIGNOFF_GATE_PUBLIC_URL"), fix)
    } else {
        WEBHOOK.pass(format!("GitHub sends events to {url}"))
    };
    let (server, delivery) = tokio::join!(server(&url, settings), delivery(signed_in));
    vec![address, server, delivery]
}

fn copy_secret(page: &str) -> String {
    format!("set the webhook's secret to the value of GITHUB_WEBHOOK_SECRET at {page}")
}

/// Only a rejected signature is a certain failure: a firewall may allow GitHub and block this machine.
async fn server(url: &str, settings: &Settings) -> Finding {
    let reach = "start `signoff-gate serve` behind that address; ignore this if only GitHub may reach it";
    match ping(url, settings.webhook_secret.expose_secret()).await {
        Ok(200..300) => SERVER.pass("accepts a signed ping from this machine"),
        Ok(401) => SERVER.fail(
            "refuses a ping signed with GITHUB_WEBHOOK_SECRET",
            "restart `signoff-gate serve` with these settings, and make sure that no proxy asks for a login at /webhook",
        ),
        Ok(status) => SERVER.warn(format!("{url} answers a signed ping with {status}"), reach),
        Err(error) => SERVER.warn(format!("{url} cannot be reached from here: {}", error.root_cause()), reach),
    }
}

async fn ping(url: &str, secret: &str) -> anyhow::Result<u16> {
    let body = "{}";
    let signature = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes()), body.as_bytes());
    let http = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).timeout(TIMEOUT).build()?;
    let request = http
        .post(url)
        .header("content-type", "application/json")
        .header("x-github-event", "ping")
        .header("x-github-delivery", format!("doctor-{:x}", fastrand::u64(..)))
        .header("x-hub-signature-256", format!("sha256={}", hex::encode(signature)));
    Ok(request.body(body).send().await?.status().as_u16())
}

async fn delivery(SignedIn { app, settings_url, .. }: &SignedIn) -> Finding {
    let log = format!("{settings_url}/advanced");
    let attempt = match app.client().newest_attempt().await {
        Ok(Some(attempt)) => attempt,
        Ok(None) => {
            let fix = "comment on a pull request, then run doctor again";
            return DELIVERY.warn("GitHub has sent no recent event, so delivery to the server is untested", fix);
        }
        Err(error) => return DELIVERY.warn(format!("could not be checked: {error}"), format!("look at {log}")),
    };
    let newest = format!("GitHub's newest event ({}, {})", attempt.event, attempt.delivered_at);
    let again = format!("then redeliver it at {log}");
    let reach = format!("make sure that `serve` is running and that GitHub can reach it, {again}");
    match attempt.status_code.unwrap_or(0) {
        200..300 => DELIVERY.pass(format!("{newest} was accepted")),
        401 => DELIVERY
            .fail(format!("{newest} was refused for its signature"), format!("{}, {again}", copy_secret(settings_url))),
        0 => DELIVERY.fail(format!("{newest} got no answer"), reach),
        code => DELIVERY.fail(format!("{newest} was answered with {code}"), reach),
    }
}
