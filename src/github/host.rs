//! Where the API is, and the connections to it.

use std::sync::OnceLock;
use std::time::Duration;

use url::Url;

use super::Error;

pub const DEFAULT_API_URL: &str = "https://api.github.com";

/// GitHub itself gives up on a request after ten seconds.
const READ_TIMEOUT: Duration = Duration::from_secs(10);
const TRANSFER_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) struct Host {
    api: Url,
    /// Trusts no certificate, as loading the system's takes longer than a whole check on loopback.
    plain_loopback: OnceLock<Result<reqwest::Client, Error>>,
    general: OnceLock<Result<reqwest::Client, Error>>,
}

impl Host {
    pub fn new(api_url: &str) -> Result<Self, Error> {
        let is_bare = |url: &Url| url.username().is_empty() && url.password().is_none() && url.query().is_none();
        let api = Url::parse(api_url.trim())
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https") && url.fragment().is_none() && is_bare(url))
            .ok_or_else(|| {
                Error::Invalid(format!(
                    "GITHUB_API_URL must be an http or https address with no credentials or query, \
                     such as {DEFAULT_API_URL} or https://HOST/api/v3"
                ))
            })?;
        Ok(Self { api, plain_loopback: OnceLock::new(), general: OnceLock::new() })
    }

    /// The address of `path`, which starts with `/` and may have a query.
    pub fn url(&self, path: &str) -> Result<Url, Error> {
        // A parser would resolve `..`, and so let a name from a pull request pick another endpoint.
        let is_step = |segment: &str| matches!(segment.to_ascii_lowercase().replace("%2e", ".").as_str(), "." | "..");
        let has_dot_segment = path.split('?').next().unwrap_or_default().split(['/', '\\']).any(is_step);
        Url::parse(&format!("{}{path}", self.api.as_str().trim_end_matches('/')))
            .ok()
            .filter(|_| path.starts_with('/') && !has_dot_segment)
            .ok_or_else(|| Error::Invalid(format!("{path:?} is not a path of GitHub's API")))
    }

    /// Enterprise Server has REST under `/api/v3` and GraphQL at `/api/graphql`.
    pub fn graphql_url(&self) -> Url {
        let prefix = self.api.path().trim_end_matches('/');
        let mut url = self.api.clone();
        url.set_path(&format!("{}/graphql", prefix.strip_suffix("/v3").unwrap_or(prefix)));
        url
    }

    /// Whether credentials may be sent to `url`.
    pub fn owns(&self, url: &Url) -> bool {
        url.origin() == self.api.origin()
    }

    pub fn connections(&self, url: &Url) -> Result<&reqwest::Client, Error> {
        let pool = if is_loopback(url) && url.scheme() == "http" {
            self.plain_loopback.get_or_init(|| connect(|builder| builder.no_proxy().tls_certs_only([])))
        } else if is_loopback(&self.api) && self.api.scheme() == "https" {
            self.general.get_or_init(|| connect(reqwest::ClientBuilder::no_proxy))
        } else {
            self.general.get_or_init(|| connect(|builder| builder))
        };
        pool.as_ref().map_err(Error::clone)
    }
}

fn connect(adjust: fn(reqwest::ClientBuilder) -> reqwest::ClientBuilder) -> Result<reqwest::Client, Error> {
    adjust(reqwest::Client::builder())
        .user_agent(concat!("signoff-gate/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(READ_TIMEOUT)
        .read_timeout(READ_TIMEOUT)
        .timeout(TRANSFER_TIMEOUT)
        .build()
        .map_err(|error| Error::Invalid(format!("cannot set up HTTPS: {:#}", anyhow::Error::new(error))))
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(url::Host::Domain(name)) => name == "localhost",
        Some(url::Host::Ipv4(address)) => address.is_loopback(),
        Some(url::Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn enterprise_prefixes_are_kept() {
        let server = Host::new("https://git.example/api/v3/").unwrap();
        assert_eq!(server.url("/app?x=1").unwrap().as_str(), "https://git.example/api/v3/app?x=1");
        assert_eq!(server.graphql_url().as_str(), "https://git.example/api/graphql");
        assert_eq!(Host::new(DEFAULT_API_URL).unwrap().graphql_url().as_str(), "https://api.github.com/graphql");
    }

    #[test]
    fn a_path_cannot_leave_its_endpoint() {
        let host = Host::new(DEFAULT_API_URL).unwrap();
        for path in [".example/x", "@example/x", "/repos/a/../../app", "/repos/a/%2E%2e/app"] {
            assert!(host.url(path).is_err(), "{path}");
        }
        assert!(host.url("/repos/a/b/compare/x...y?path=../z").is_ok());
    }

    #[test]
    fn a_bad_address_is_named_without_its_password() {
        for address in ["", "api.github.com", "ftp://git.example", "https://me:hunter2@git.example"] {
            let message = Host::new(address).err().unwrap().to_string();
            assert!(message.contains("GITHUB_API_URL") && !message.contains("hunter2"), "{message}");
        }
    }
}
