//! Lists that come in pages.

use std::fmt;
use std::marker::PhantomData;

use futures::future::try_join_all;
use reqwest::StatusCode;
use reqwest::header::{HeaderMap, LINK};
use serde::de::{self, DeserializeOwned, DeserializeSeed, IgnoredAny};
use url::Url;

use super::call::Call;
use super::{Client, Error};

const PAGE_SIZE: usize = 100;
const MAX_PAGES: usize = 100;

struct Page<T> {
    items: Vec<T>,
    next: Option<Url>,
    last: Option<Url>,
    /// The length of the whole list, where the reply gives it.
    total: Option<usize>,
    /// The ETag covers the body and not the links, so a 304 does not show that no page was added.
    is_revalidated: bool,
}

impl Client {
    /// Reads every page of a list, each revalidated by its ETag. `wrapper` is the key under which the items are, if
    /// the reply is an object. The pages that were cached, or that the first announces, are read at once.
    pub async fn list<T: DeserializeOwned>(&self, path: &str, wrapper: Option<&str>) -> Result<Vec<T>, Error> {
        let first = self.first_page(path)?;
        let size = parameter(&first, "per_page").map_or(PAGE_SIZE, |size| size.min(PAGE_SIZE));
        // A wrapper holds the total, so its ETag changes when a page is added.
        let may_hide_more = |length: usize| wrapper.is_none() && length >= size;

        let (mut items, mut read) = (Vec::new(), 0);
        let mut wanted = self.pages_expected(&first, may_hide_more);
        while read < wanted {
            if wanted.saturating_mul(size) > MAX_PAGES * PAGE_SIZE {
                return Err(too_many_pages(&first));
            }
            let pages = (read + 1..=wanted).map(|number| self.page::<T>(numbered(&first, number), wrapper));
            for page in try_join_all(pages).await? {
                read += 1;
                let has_more = page.next.is_some() || (page.is_revalidated && may_hide_more(page.items.len()));
                items.extend(page.items);
                if !has_more {
                    return Ok(items);
                }
                if let Some(cursor) = page.next.filter(|next| parameter(next, "page").is_none()) {
                    items.extend(self.follow_links(cursor, wrapper, |_| true).await?);
                    return Ok(items);
                }
                let last =
                    page.last.and_then(|last| parameter(&last, "page")).or(page.total.map(|all| all.div_ceil(size)));
                wanted = wanted.max(read + 1).max(last.unwrap_or(0));
            }
        }
        Ok(items)
    }

    /// Reads a list that is newest first page by page, up to the first item that `wanted` refuses.
    pub async fn list_while<T: DeserializeOwned>(
        &self,
        path: &str,
        wrapper: Option<&str>,
        wanted: impl FnMut(&T) -> bool,
    ) -> Result<Vec<T>, Error> {
        self.follow_links(self.first_page(path)?, wrapper, wanted).await
    }

    async fn follow_links<T: DeserializeOwned>(
        &self,
        first: Url,
        wrapper: Option<&str>,
        mut wanted: impl FnMut(&T) -> bool,
    ) -> Result<Vec<T>, Error> {
        let (mut items, mut url) = (Vec::new(), first.clone());
        for _ in 0..MAX_PAGES {
            let page = self.page::<T>(url, wrapper).await?;
            let length_if_all_wanted = items.len() + page.items.len();
            items.extend(page.items.into_iter().take_while(&mut wanted));
            match page.next {
                Some(next) if items.len() == length_if_all_wanted => url = next,
                _ => return Ok(items),
            }
        }
        Err(too_many_pages(&first))
    }

    fn first_page(&self, path: &str) -> Result<Url, Error> {
        let mut url = self.host().url(path)?;
        if parameter(&url, "per_page").is_none() {
            url.query_pairs_mut().append_pair("per_page", &PAGE_SIZE.to_string());
        }
        Ok(url)
    }

    /// How many pages the cache suggests, counting the probe past a full last one.
    fn pages_expected(&self, first: &Url, may_hide_more: impl Fn(usize) -> bool) -> usize {
        let cached = |number| self.cached_body(&Call::get(numbered(first, number)));
        let Some((count, last)) = (1..MAX_PAGES).map_while(|number| Some((number, cached(number)?))).last() else {
            return 1;
        };
        let length = serde_json::from_slice::<Vec<IgnoredAny>>(&last).map_or(0, |items| items.len());
        count + usize::from(may_hide_more(length))
    }

    async fn page<T: DeserializeOwned>(&self, url: Url, wrapper: Option<&str>) -> Result<Page<T>, Error> {
        let call = Call::get(url);
        let reply = self.revalidate(&call).await?;
        let is_revalidated = reply.status == StatusCode::NOT_MODIFIED;
        let (items, total) = match wrapper {
            None => (call.parse(&reply.body)?, None),
            Some(key) => Wrapped { key, items: PhantomData }
                .deserialize(&mut serde_json::Deserializer::from_slice(&reply.body))
                .map_err(|error| call.unexpected(&error))?,
        };
        let next = link(&reply.headers, "next");
        if next.as_ref().is_some_and(|next| !self.host().owns(next)) {
            return Err(call.unavailable("its next page is on another host"));
        }
        Ok(Page { items, total, next, last: link(&reply.headers, "last"), is_revalidated })
    }
}

fn too_many_pages(first: &Url) -> Error {
    Error::TooManyPages { request: Call::get(first.clone()).name(), limit: MAX_PAGES }
}

fn parameter(url: &Url, name: &str) -> Option<usize> {
    url.query_pairs().find(|(key, _)| key == name)?.1.parse().ok()
}

/// Our own address for a page, not GitHub's `/repositories/{id}` form, so that it is known before any link is.
fn numbered(list: &Url, number: usize) -> Url {
    let mut url = list.clone();
    if number > 1 {
        let others = list.query_pairs().filter(|(key, _)| key != "page");
        url.query_pairs_mut().clear().extend_pairs(others).append_pair("page", &number.to_string());
    }
    url
}

fn link(headers: &HeaderMap, relation: &str) -> Option<Url> {
    headers.get(LINK)?.to_str().ok()?.split('<').find_map(|link| {
        let (target, parameters) = link.split_once('>')?;
        parameters.contains(&format!("rel=\"{relation}\"")).then(|| Url::parse(target).ok())?
    })
}

/// Reads the items under `key` and their total, without building the rest.
struct Wrapped<'a, T> {
    key: &'a str,
    items: PhantomData<T>,
}

impl<'de, T: DeserializeOwned> DeserializeSeed<'de> for Wrapped<'_, T> {
    type Value = (Vec<T>, Option<usize>);

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de, T: DeserializeOwned> de::Visitor<'de> for Wrapped<'_, T> {
    type Value = (Vec<T>, Option<usize>);

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "an object with `{}`", self.key)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut fields: A) -> Result<Self::Value, A::Error> {
        let (mut items, mut total) = (None, None);
        while let Some(name) = fields.next_key::<String>()? {
            if name == self.key {
                items = Some(fields.next_value()?);
            } else if name == "total_count" {
                total = fields.next_value()?;
            } else {
                fields.next_value::<IgnoredAny>()?;
            }
        }
        items.map(|items| (items, total)).ok_or_else(|| de::Error::custom(format!("missing field `{}`", self.key)))
    }
}
