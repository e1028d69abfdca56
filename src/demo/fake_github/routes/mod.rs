//! The API. To add an endpoint, write a handler and list it in its file's `ROUTES`.

mod actions;
mod app;
mod check_runs;
mod comments;
mod git;
mod people;
mod permissions;
mod pulls;
mod registration;
mod statuses;

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::{Value, json};

use super::access::Caller;
use super::git::Commit;
use super::model::{PullRequest, Repository};
use super::{Reply, Request, Shared, World};

/// A method and a path. `~` is a repository, `{name}` one segment and `{*name}` several. The first match wins.
type Route = (&'static str, fn(&mut Call<'_>) -> Handled);
/// `Err` holds an error reply.
type Handled = Result<Reply, Reply>;

const TABLES: [&[Route]; 9] = [
    app::ROUTES,
    registration::ROUTES,
    people::ROUTES,
    pulls::ROUTES,
    comments::ROUTES,
    statuses::ROUTES,
    check_runs::ROUTES,
    actions::ROUTES,
    git::ROUTES,
];

pub(super) fn answer(github: &Shared, world: &mut World, request: &Request) -> Reply {
    static PATTERNS: LazyLock<Vec<(Regex, Route)>> =
        LazyLock::new(|| TABLES.concat().into_iter().map(|route| (pattern(route.0), route)).collect());

    let line = format!("{} {}", request.method, request.path);
    let Some((pattern, (_, handler))) = PATTERNS.iter().find(|(pattern, _)| pattern.is_match(&line)) else {
        return Reply::error(404, &format!("Not Found: the fake GitHub has no route for {line}"));
    };
    let parameters = pattern.captures(&line).expect("it has just matched");
    let mut call = Call { github, world, request, parameters, index: 0 };
    call.authorise()
        .and_then(|()| permissions::enforce(&call))
        .and_then(|()| handler(&mut call))
        .unwrap_or_else(|error| error)
}

pub(super) fn suspended() -> Reply {
    Reply::error(403, "This installation has been suspended")
}

fn pattern(route: &str) -> Regex {
    let segments = route.split('/').map(|segment| match segment.strip_prefix('{').and_then(|s| s.strip_suffix('}')) {
        Some(name) => name.strip_prefix('*').map_or(format!("(?<{name}>[^/]+)"), |name| format!("(?<{name}>.*)")),
        None => segment.replace('~', r"/(?:repos/(?<repository>[^/]+/[^/]+)|repositories/(?<repository_id>\d+))"),
    });
    Regex::new(&format!("^{}$", segments.collect::<Vec<_>>().join("/"))).expect("routes are valid patterns")
}

struct Call<'a> {
    github: &'a Shared,
    world: &'a mut World,
    request: &'a Request,
    parameters: Captures<'a>,
    /// Of the repository that the path names.
    index: usize,
}

impl<'a> Call<'a> {
    /// Finds the repository, and refuses a caller who may not do this there.
    fn authorise(&mut self) -> Result<(), Reply> {
        let (caller, path) = (self.request.caller, &self.request.path);
        let is_for_app = path == "/app" || path.starts_with("/app/") || path.ends_with("/installation");
        if is_for_app != (caller == Some(Caller::App)) {
            return Err(Reply::error(401, "Bad credentials"));
        }
        let (name, id) = (self.parameter("repository"), self.parameter("repository_id"));
        if name.is_empty() && id.is_empty() {
            return Ok(());
        }
        let is_named = |known: &Repository| known.name.eq_ignore_ascii_case(name) || id.parse() == Ok(known.id);
        self.index = found(self.world.repositories.iter().position(is_named))?;
        let is_installed = self.repository().installation.map(Caller::Installation) == caller;
        if self.repository().is_private && !is_installed && !matches!(caller, Some(Caller::User | Caller::App)) {
            return Err(Reply::not_found());
        }
        if self.request.is_write() && !is_installed {
            return Err(Reply::error(403, "Resource not accessible by integration"));
        }
        Ok(())
    }

    fn signed_in(&self) -> Result<(), Reply> {
        match self.request.caller {
            Some(Caller::Anonymous) => Err(Reply::error(401, "Requires authentication")),
            _ => Ok(()),
        }
    }

    fn parameter(&self, name: &str) -> &'a str {
        self.parameters.name(name).map_or("", |found| found.as_str())
    }

    fn number(&self, name: &str) -> Result<u64, Reply> {
        found(self.parameter(name).parse().ok())
    }

    fn query(&self, name: &str) -> Option<&'a str> {
        self.request.query.get(name).map(String::as_str)
    }

    /// Whether the query's filter `name`, if it has one, lets `value` through.
    fn allows(&self, name: &str, value: &str) -> bool {
        self.query(name).is_none_or(|wanted| wanted == value)
    }

    fn accepts(&self, media: &str) -> bool {
        self.request.header("accept").is_some_and(|accept| accept.contains(&format!(".{media}")))
    }

    fn repository(&self) -> &Repository {
        &self.world.repositories[self.index]
    }

    fn repository_mut(&mut self) -> &mut Repository {
        &mut self.world.repositories[self.index]
    }

    fn pull(&self) -> Result<&PullRequest, Reply> {
        found(self.repository().pulls.get(&self.number("number")?))
    }

    fn commit(&self, name: &str) -> Result<&Commit, Reply> {
        found(self.repository().resolve(name))
    }

    fn page_size(&self) -> usize {
        self.query("per_page").and_then(|size| size.parse().ok()).unwrap_or(30).clamp(1, 100)
    }

    /// The address of this request with one parameter changed, in the form that GitHub's links have.
    fn link(&self, relation: &str, name: &str, value: impl ToString) -> String {
        let path = match self.parameter("repository") {
            "" => self.request.path.clone(),
            named => {
                let by_id = format!("/repositories/{}", self.repository().id);
                self.request.path.replacen(&format!("/repos/{named}"), &by_id, 1)
            }
        };
        let mut query = self.request.query.clone();
        query.insert(name.to_owned(), value.to_string());
        let query = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(query).finish();
        format!("<{}{path}?{query}>; rel=\"{relation}\"", self.github.url)
    }

    /// The page of `items` that the query asks for, as an array.
    fn page<T>(&self, items: impl IntoIterator<Item = T>, show: impl Fn(T) -> Value) -> Handled {
        self.page_within(items, show, |shown, _| shown)
    }

    /// As [`Self::page`], under `key` and beside the total.
    fn counted_page<T>(&self, key: &str, items: impl IntoIterator<Item = T>, show: impl Fn(T) -> Value) -> Handled {
        self.page_within(items, show, |shown, total| json!({"total_count": total, key: shown}))
    }

    fn page_within<T>(
        &self,
        items: impl IntoIterator<Item = T>,
        show: impl Fn(T) -> Value,
        wrap: impl FnOnce(Value, usize) -> Value,
    ) -> Handled {
        let items: Vec<T> = items.into_iter().collect();
        let (total, size) = (items.len(), self.page_size());
        let number: usize = self.query("page").and_then(|number| number.parse().ok()).unwrap_or(1).max(1);
        let shown = items.into_iter().skip((number - 1).saturating_mul(size)).take(size).map(show).collect();
        let (reply, last) = (Reply::json(200, &wrap(shown, total)), total.div_ceil(size));
        if number >= last {
            return Ok(reply);
        }
        let links = [self.link("next", "page", number + 1), self.link("last", "page", last)];
        Ok(reply.with_header("link", links.join(", ")))
    }
}

fn found<T>(thing: Option<T>) -> Result<T, Reply> {
    thing.ok_or_else(Reply::not_found)
}

fn ok(body: Value) -> Handled {
    Ok(Reply::json(200, &body))
}

fn invalid(reason: &str) -> Reply {
    Reply::json(422, &json!({"message": "Validation Failed", "errors": [{"message": reason}]}))
}
