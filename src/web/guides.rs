//! The checks' pages of the manual, to which a verdict's rows link.

use axum::extract::Path;
use axum::response::{IntoResponse, Response};
use maud::{PreEscaped, html};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::layout;
use super::request::{PageError, PageRequest};
use crate::policy::CHECKS;
use crate::report::guides::guide;

pub async fn index(request: PageRequest) -> Response {
    let body = html! {
        h1 { "Checks" }
        p.lead { "What each check requires, why, and how to fix a failure." }
        ul.card.index {
            @for check in CHECKS {
                li { a href={ "/checks/" (check.id.as_str()) } { span.number { (check.number) } (check.name) code { (check.id.as_str()) } } }
            }
        }
    };
    layout::page(&request, "Checks", body).into_response()
}

pub async fn show(request: PageRequest, Path(id): Path<String>) -> Response {
    match CHECKS.iter().find(|check| check.id.as_str() == id) {
        Some(check) => {
            layout::page(&request, check.name, html! { article.card.prose { (PreEscaped(rendered(check.page))) } })
                .into_response()
        }
        _ => request.error_response(PageError::NotFound),
    }
}

/// Links to other checks are kept. The rest of the manual is not served, so links to it become text.
fn rendered(markdown: &str) -> String {
    let mut is_linked = false;
    let events = Parser::new_ext(markdown, Options::ENABLE_TABLES).filter_map(|event| match event {
        Event::Start(Tag::Link { link_type, dest_url, title, id }) => {
            let check = dest_url.split_once(".md").map(|(id, _)| id).filter(|id| guide(id).is_some());
            let address = check.map(|id| format!("/checks/{id}").into());
            let address = address.or_else(|| dest_url.starts_with("https://").then_some(dest_url));
            is_linked = address.is_some();
            address.map(|dest_url| Event::Start(Tag::Link { link_type, dest_url, title, id }))
        }
        Event::End(TagEnd::Link) => is_linked.then_some(event),
        Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
        other => Some(other),
    });
    let mut page = String::new();
    pulldown_cmark::html::push_html(&mut page, events);
    page
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_lead_only_to_what_is_served() {
        let page = rendered("[a](image.md#limits) [b](../policy.md) <N>");
        assert_eq!(page, "<p><a href=\"/checks/image\">a</a> b &lt;N&gt;</p>\n");
    }
}
