//! The manifest flow, the App's settings, and branch rules.

use serde_json::{Value, json};
use url::Url;

use super::{Call, Handled, Route, found, invalid, ok};
use crate::demo::fake_github::access::private_key_pem;
use crate::demo::fake_github::model::new_id;
use crate::demo::fake_github::{Reply, render};

pub const ROUTES: &[Route] = &[
    ("POST /settings/apps/new", register),
    ("POST /organizations/{organisation}/settings/apps/new", register),
    ("POST /app-manifests/{code}/conversions", convert),
    ("GET /app", |call| ok(call.world.registration.show(&call.github.url))),
    ("GET /app/hook/config", webhook),
    ("PATCH /app/hook/config", set_webhook_secret),
    ("GET ~/rules/branches/{branch}", rulesets),
    ("GET ~/branches/{*branch}", branch),
];

/// GitHub shows a form in between. This answers as if it had been confirmed.
fn register(call: &mut Call<'_>) -> Handled {
    let field = url::form_urlencoded::parse(call.request.body.as_bytes()).find(|(name, _)| name == "manifest");
    let manifest: Value = field.and_then(|(_, text)| serde_json::from_str(&text).ok()).unwrap_or_default();
    let address = |value: &Value| {
        let url = value.as_str().and_then(|text| Url::parse(text).ok());
        url.ok_or_else(|| invalid("url, redirect_url and hook_attributes.url must be addresses"))
    };
    address(&manifest["url"])?;
    let (webhook, mut back) = (address(&manifest["hook_attributes"]["url"])?, address(&manifest["redirect_url"])?);
    let code = format!("{:x}", new_id());
    back.query_pairs_mut().append_pair("code", &code).extend_pairs(call.query("state").map(|state| ("state", state)));

    let organisation = Some(call.parameter("organisation")).filter(|login| !login.is_empty());
    let app = &mut call.world.registration;
    app.organisation = organisation.map(str::to_owned);
    app.grant = json!({"permissions": manifest["default_permissions"], "events": manifest["default_events"]});
    app.webhook_url = Some(webhook.into());
    app.webhook_secret = app.issues_secret.then(|| format!("issued-{}", new_id()));
    app.code = Some(code);
    Ok(Reply::bytes(302, "").with_header("location", back))
}

fn convert(call: &mut Call<'_>) -> Handled {
    let given = call.parameter("code");
    let app = &mut call.world.registration;
    found(app.code.take_if(|code| code == given))?;
    let credentials = json!({"pem": private_key_pem(), "webhook_secret": app.webhook_secret});
    Ok(Reply::json(201, &render::merged(app.show(&call.github.url), credentials)))
}

fn webhook(call: &mut Call<'_>) -> Handled {
    let app = &call.world.registration;
    let url = found(app.webhook_url.as_ref().or(call.world.receivers.first()))?;
    ok(json!({"url": url, "content_type": "json", "secret": app.webhook_secret.as_ref().map(|_| "********")}))
}

fn set_webhook_secret(call: &mut Call<'_>) -> Handled {
    call.world.registration.webhook_secret = call.request.json()["secret"].as_str().map(str::to_owned);
    webhook(call)
}

fn rulesets(call: &mut Call<'_>) -> Handled {
    let rules = call.repository().protection.ruleset.iter().map(|(context, app)| {
        let required = json!([{"context": context, "integration_id": app}]);
        json!({"type": "required_status_checks", "parameters": {"required_status_checks": required}})
    });
    call.page(rules.chain([json!({"type": "deletion"})]), |rule| rule)
}

fn branch(call: &mut Call<'_>) -> Handled {
    let (name, classic) = (call.parameter("branch"), &call.repository().protection.classic);
    let required = json!({
        "enforcement_level": if classic.is_empty() { "off" } else { "everyone" },
        "checks": classic.iter().map(|(context, app)| json!({"context": context, "app_id": app})).collect::<Value>(),
    });
    ok(json!({
        "name": name,
        "commit": render::commit(call.commit(name)?),
        "protected": !classic.is_empty(),
        "protection": {"required_status_checks": required},
    }))
}
