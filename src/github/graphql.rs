//! GraphQL, which reports its failures inside a reply of status 200.

use reqwest::Method;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

use super::call::{Call, RequestKind};
use super::limits::Resource;
use super::{Client, Error};

impl Client {
    /// Runs a query and returns its `data`, in which a node that no longer exists is null.
    pub async fn graphql<T: DeserializeOwned>(&self, query: &str, variables: Value) -> Result<T, Error> {
        self.run_graphql(query, variables, RequestKind::Read).await
    }

    /// Runs a mutation of a comment, with the care of [`Self::write`]. A node that no longer exists is refused with 404.
    pub async fn mutate(&self, query: &str, variables: Value) -> Result<(), Error> {
        self.run_graphql::<IgnoredAny>(query, variables, RequestKind::Comment).await.map(drop)
    }

    async fn run_graphql<T: DeserializeOwned>(
        &self,
        query: &str,
        variables: Value,
        kind: RequestKind,
    ) -> Result<T, Error> {
        #[derive(Deserialize)]
        struct Answer<T> {
            data: T,
        }
        let body = json!({"query": query, "variables": variables});
        let call = Call::with_json(Method::POST, self.host().graphql_url(), &body, kind)?;
        let call = Call { resource: Resource::GraphQl, ..call };
        Ok(call.parse::<Answer<T>>(&self.send(&call).await?.body)?.data)
    }
}

/// Finds the failure in a reply, if it has one.
pub(super) fn check(call: &Call<'_>, body: &[u8], throttled: impl Fn() -> Error) -> Result<(), Error> {
    #[derive(Deserialize)]
    struct Answer {
        data: Option<IgnoredAny>,
        errors: Option<Vec<Failure>>,
    }
    #[derive(Deserialize)]
    struct Failure {
        r#type: Option<String>,
        #[serde(default)]
        message: String,
    }
    let answer: Answer = call.parse(body)?;
    for Failure { r#type, message } in answer.errors.into_iter().flatten() {
        return Err(match r#type.as_deref() {
            Some("NOT_FOUND") if answer.data.is_some() && call.kind == RequestKind::Read => continue,
            Some("NOT_FOUND") => call.refused(404, &message),
            Some("FORBIDDEN" | "INSUFFICIENT_SCOPES") => call.refused(403, &message),
            Some("UNPROCESSABLE") => call.refused(422, &message),
            Some("RATE_LIMITED" | "RATE_LIMIT") => throttled(),
            _ => call.unavailable(message),
        });
    }
    Ok(())
}
