//! What the browser shows during setup.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{Created, Plan};

const STYLE: &str = "
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
main { max-width: 44rem; margin: 2.5rem auto; padding: 0 .5rem }
h1 { line-height: 1.2 }
code, a { overflow-wrap: anywhere }
table { width: 100%; margin: 1.5rem 0; border-collapse: collapse }
th, td { padding: .35rem 1rem .35rem 0; border-bottom: 1px solid #8885; text-align: left; vertical-align: top }
li { margin: .5rem 0 }
button { padding: .6rem 1.2rem; border: 0; border-radius: 6px; background: #1f7a37; color: #fff; font: inherit; cursor: pointer }
.warning { padding: .5rem 1rem; border-left: 4px solid #c98a00; background: #c98a0022; overflow-wrap: anywhere }
";

pub fn start(plan: &Plan, state: &str, redirect_url: &str) -> Markup {
    let body = html! {
        p {
            "This creates a private App on " code { (plan.site) } " for "
            @match &plan.organisation {
                Some(login) => { "the organisation " strong { (login) } "." }
                None => {
                    strong { "your personal account" } ". It can be installed only there: for an organisation's "
                    "repository, run setup again with " code { "--org" } "."
                }
            }
        }
        p { "GitHub will send its events to " code { (plan.webhook_url()) } "." }
        table {
            thead { tr { th { "Permission" } th { "Access" } th { "Needed to" } } }
            tbody {
                @for permission in plan.required_permissions().iter() {
                    tr { td { (permission.label) } td { (permission.access.as_str()) } td { (permission.purpose) } }
                }
            }
        }
        form method="post" action=(plan.form_url(state)) {
            input type="hidden" name="manifest" value=(plan.manifest(redirect_url));
            button { "Continue to GitHub" }
        }
        p { "GitHub asks you to confirm the App's name, then sends you back here. Leave the terminal open until then." }
    };
    page("Create the signoff-gate App", &body)
}

pub fn created(app: &Created) -> Markup {
    let body = html! {
        p {
            "Its settings are in " code { (app.settings.display()) } " and its key is in " code { (app.key.display()) }
            ". Only you can read them."
        }
        @for warning in &app.warnings { p.warning { (warning) } }
        ol {
            li { "Start the server: " code { "signoff-gate serve" } }
            li {
                "To start without writing to GitHub, commit " code { "mode: shadow" } " to the repository as "
                code { ".github/signoff-gate.yml" }
            }
            li { a href=(app.install_url) { "Install the App" } " on the repository" }
            li { "Check the installation: " code { "signoff-gate doctor" } }
        }
    };
    page("The App is created", &body)
}

pub fn failed(reason: &str) -> Markup {
    page("Setup is not finished", &html! { p.warning { (reason) } })
}

pub fn wrong_address() -> Markup {
    let body = html! { p { "Open the whole address that " code { "signoff-gate setup" } " printed in the terminal." } };
    page("This address is not from this run of setup", &body)
}

pub fn ended() -> Markup {
    page("Setup has ended", &html! { p { "The result is in the terminal." } })
}

fn page(title: &str, body: &Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                link rel="icon" href="data:,";
                title { (title) }
                style { (PreEscaped(STYLE)) }
            }
            body { main { h1 { (title) } (body) } }
        }
    }
}
