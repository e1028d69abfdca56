//! The frame around every page.

use axum::response::Html;
use maud::{DOCTYPE, Markup, html};

use super::components::encoded;
use super::request::PageRequest;

const SECTIONS: [(&str, &str); 4] =
    [("/pulls", "Pull requests"), ("/configs", "Configs"), ("/rejections", "Rejections"), ("/checks", "Checks")];

pub fn page(request: &PageRequest, title: &str, body: Markup) -> Html<String> {
    let is_current = |section: &str| match request.address.as_str() {
        address if address == "/" || address.starts_with("/?") || address.starts_with("/verdicts/") => {
            section == "/pulls"
        }
        address => address.starts_with(section),
    };
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="color-scheme" content="light dark";
                title { (title) " · signoff-gate" }
                link rel="icon" href="/icon.svg";
                link rel="stylesheet" href=(concat!("/style.css?", env!("CARGO_PKG_VERSION")));
            }
            body {
                header.top { div.bar {
                    a.brand href="/" { img src="/icon.svg" alt="" width="22" height="22"; "signoff-gate" }
                    nav {
                        @for (address, name) in SECTIONS {
                            a href=(address) aria-current=[is_current(address).then_some("page")] { (name) }
                        }
                    }
                    @if request.is_authorised {
                        form.session method="post" action="/sign-out" { button { "Sign out" } }
                    } @else if request.can_sign_in && !request.address.starts_with("/sign-in") {
                        a.session.button href=(sign_in_address(request)) { "Sign in" }
                    }
                } }
                main { (body) }
            }
        }
    };
    Html(page.into_string())
}

pub fn sign_in_address(request: &PageRequest) -> String {
    format!("/sign-in?next={}", encoded(&request.address))
}
