//! The configs that merged pull requests affected.

use axum::response::Response;
use maud::{Markup, html};
use serde::Serialize;

use crate::store::history::{ConfigSummary, Filter};
use crate::web::components::config_address;
use crate::web::request::{Page, PageRequest};

const MAX_CONFIGS: u32 = 2000;

#[derive(Serialize)]
struct Configs {
    configs: Vec<ConfigSummary>,
}

pub async fn show(request: PageRequest) -> Response {
    let filter = Filter { limit: Some(MAX_CONFIGS), ..request.filter() };
    request.answer(async { Ok(Configs { configs: request.store.merged_configs(&filter).await? }) }).await
}

impl Page for Configs {
    fn title(&self) -> String {
        "Configs".to_owned()
    }

    fn body(&self) -> Markup {
        html! {
            h1 { "Configs" }
            p.lead { "Those that a merged pull request affected, each with its results over time." }
            @for configs in self.configs.chunk_by(|left, right| left.repository == right.repository) {
                @if let Some(first) = configs.first() { h2 { (first.repository) span.count { (configs.len()) } } }
                ul.card.rows { @for own in configs { li {
                    h3 { a href=(config_address(&own.repository, &own.config)) { bdi { (own.config) } } }
                    p.meta {
                        span { bdi { (own.model) } } span { bdi { (own.hardware) } } span { bdi { (own.framework) } }
                        span {
                            (own.merges) " merged"
                            @if let Some(last) = own.last_merged_at { ", last on " (last.timestamp().strftime("%-d %b %Y")) }
                        }
                    }
                } } }
            }
            @if self.configs.is_empty() { p.card.empty { "No merged pull request has affected a config yet." } }
            @if self.configs.len() == MAX_CONFIGS as usize { p.meta.foot { "These are the first " (MAX_CONFIGS) "." } }
        }
    }
}
