//! The server's settings: environment variables, which override the file that `setup` writes.

use std::collections::HashMap;
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use regex::Regex;
use secrecy::SecretString;
use url::Url;

use crate::github::{App, Client, DEFAULT_API_URL};
use crate::store::{Backend, DEFAULT_DATABASE_URL};

const PATH_VARIABLE: &str = "SIGNOFF_GATE_SETTINGS";
const DEFAULT_LISTEN: &str = "127.0.0.1:8080";
const MAX_PERIOD_SECONDS: u64 = 7 * 24 * 60 * 60;

/// Has no `Debug`, as the database's URL can hold a password.
pub struct Settings {
    pub api_url: String,
    pub app_id: u64,
    pub private_key_path: PathBuf,
    pub webhook_secret: SecretString,
    pub database_url: String,
    pub listen: SocketAddr,
    pub reconcile: Duration,
    pub lease: Duration,
    /// With no `/` at its end.
    pub public_url: Option<String>,
    /// Opens private repositories' pages and the metrics.
    pub token: Option<SecretString>,
}

struct Variables(HashMap<String, String>);

pub fn settings_path() -> PathBuf {
    std::env::var_os(PATH_VARIABLE).filter(|path| !path.is_empty()).map_or("signoff-gate.env".into(), PathBuf::from)
}

/// For commands that need the database and no App.
pub fn database_url() -> anyhow::Result<String> {
    Variables::load()?.database_url()
}

impl Settings {
    pub fn load() -> anyhow::Result<Self> {
        Self::of(Variables::load()?.0)
    }

    pub fn of(variables: HashMap<String, String>) -> anyhow::Result<Self> {
        let variables = Variables(variables);
        let text = |text: &str| Some(text.to_owned());
        let seconds = |name, default| {
            let parse = |text: &str| text.parse().ok().filter(|seconds| (1..=MAX_PERIOD_SECONDS).contains(seconds));
            let seconds = variables.optional(name, &format!("a whole number from 1 to {MAX_PERIOD_SECONDS}"), parse)?;
            anyhow::Ok(Duration::from_secs(seconds.unwrap_or(default)))
        };
        let address = |text: &str| text.to_socket_addrs().ok()?.next();
        let listen = format!("an address and a port, such as {DEFAULT_LISTEN}");
        Ok(Self {
            app_id: variables.required("GITHUB_APP_ID", "the App's id, a number", |text| text.parse().ok())?,
            private_key_path: variables.required("GITHUB_PRIVATE_KEY_PATH", "the path of the App's .pem file", path)?,
            webhook_secret: variables.required("GITHUB_WEBHOOK_SECRET", "the App's webhook secret", text)?.into(),
            api_url: variables.get("GITHUB_API_URL").unwrap_or(DEFAULT_API_URL).to_owned(),
            database_url: variables.database_url()?,
            listen: variables.optional("SIGNOFF_GATE_LISTEN", &listen, address)?.unwrap_or(DEFAULT_LISTEN.parse()?),
            reconcile: seconds("SIGNOFF_GATE_RECONCILE_SECONDS", 300)?,
            lease: seconds("SIGNOFF_GATE_LEASE_SECONDS", 30)?,
            public_url: variables.optional(
                "SIGNOFF_GATE_PUBLIC_URL",
                "a URL such as https://gate.example.com",
                site,
            )?,
            token: variables.get("SIGNOFF_GATE_TOKEN").map(Into::into),
        })
    }

    /// Reads the private key.
    pub fn app(&self) -> anyhow::Result<App> {
        Client::with_token(&self.api_url, None)?;
        let key =
            format!("GITHUB_PRIVATE_KEY_PATH should name the App's .pem file, and is {:?}", self.private_key_path);
        let pem = std::fs::read(&self.private_key_path).with_context(|| key.clone())?;
        App::new(&self.api_url, self.app_id, pem).context(key)
    }
}

/// A key pasted in place of its path must not reach a message.
fn path(text: &str) -> Option<PathBuf> {
    (!text.contains("PRIVATE KEY")).then(|| text.into())
}

fn site(text: &str) -> Option<String> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    let is_plain = url.query().is_none() && url.fragment().is_none() && url.password().is_none();
    is_plain.then(|| url.as_str().trim_end_matches('/').to_owned())
}

impl Variables {
    fn load() -> anyhow::Result<Self> {
        let path = settings_path();
        let mut variables = match std::fs::read_to_string(&path) {
            Ok(text) => parse_file(&text).with_context(|| format!("could not read {}", path.display()))?,
            Err(error) if error.kind() == std::io::ErrorKind::NotFound && !is_set(PATH_VARIABLE) => HashMap::new(),
            Err(error) => bail!("could not read the settings in {} ({PATH_VARIABLE}): {error}", path.display()),
        };
        let environment = std::env::vars_os().filter(|(_, value)| !value.is_empty());
        variables.extend(environment.map(|(name, value)| (name.display().to_string(), value.display().to_string())));
        Ok(Self(variables))
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
    }

    /// The message never quotes the value, which could be a secret in the wrong place.
    fn optional<T>(&self, name: &str, holds: &str, parse: impl Fn(&str) -> Option<T>) -> anyhow::Result<Option<T>> {
        self.get(name).map(|text| parse(text).with_context(|| format!("{name} should hold {holds}"))).transpose()
    }

    fn required<T>(&self, name: &str, holds: &str, parse: impl Fn(&str) -> Option<T>) -> anyhow::Result<T> {
        let missing = || format!("{name} is not set; it should hold {holds}. `signoff-gate setup` makes the App");
        self.optional(name, holds, parse)?.with_context(missing)
    }

    fn database_url(&self) -> anyhow::Result<String> {
        let url = self.get("DATABASE_URL").unwrap_or(DEFAULT_DATABASE_URL);
        Backend::of_url(url).map(|_| url.to_owned())
    }
}

fn is_set(name: &str) -> bool {
    std::env::var_os(name).is_some_and(|value| !value.is_empty())
}

/// The parser would replace `$name` and drop stray quotes and backslashes, which silently shortens a secret. So a
/// line must have a form in which it changes nothing unasked. No message quotes a value.
fn parse_file(text: &str) -> anyhow::Result<HashMap<String, String>> {
    const PLAIN_LINE: &str = r#"(?x) ^\s* (?: \#.* | (?: export\s+ )? [\w.]+ \s*=
        (?: \s* (?: '[^']*' | "(?: [^"\\$] | \\[\\'"$\ n] )*" | [^\s'"\\$\#] [^\s'"\\$]* ) )? (?: \s+\#.* )? )? \s*$"#;
    let (plain_line, name) = (Regex::new(PLAIN_LINE)?, Regex::new(r"^\s*(?:export\s+)?([A-Z]+_[A-Z_]+)\s*=")?);
    let text = text.trim_start_matches('\u{feff}');
    if let Some((number, line)) = (1..).zip(text.lines()).find(|(_, line)| !plain_line.is_match(line)) {
        let name = name.captures(line).map_or("NAME", |found| found.extract::<1>().1[0]);
        bail!(
            "line {number} should be {name}=value. If the value contains a space, a quote, `$`, `#` or `\\`, \
             write {name}='value', in single quotes"
        );
    }
    let variables: Result<_, _> = dotenvy::from_read_iter(text.as_bytes()).collect();
    variables.map_err(|_| anyhow!("each line should be NAME=value"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settings(extra: &str) -> anyhow::Result<Settings> {
        Settings::of(parse_file(&format!(
            "GITHUB_APP_ID=7\nGITHUB_PRIVATE_KEY_PATH=k\nGITHUB_WEBHOOK_SECRET=s\n{extra}"
        ))?)
    }

    #[test]
    fn defaults_are_loopback_and_a_file() {
        let settings = settings("SIGNOFF_GATE_PUBLIC_URL=https://gate.example/\r\n").unwrap();
        assert!(settings.listen.ip().is_loopback());
        assert_eq!((settings.database_url.as_str(), settings.reconcile.as_secs()), (DEFAULT_DATABASE_URL, 300));
        assert_eq!(settings.public_url.as_deref(), Some("https://gate.example"));
    }

    #[test]
    fn a_secret_is_taken_whole_or_refused_by_name() {
        let token = |value: &str| {
            let settings = settings(&format!("SIGNOFF_GATE_TOKEN={value}\r\n")).map_err(|error| error.to_string())?;
            Ok::<_, String>(secrecy::ExposeSecret::expose_secret(&settings.token.unwrap()).to_owned())
        };
        for (written, read) in [("'a$b \\c'", "a$b \\c"), (r#""a\$b""#, "a$b"), ("a#b=", "a#b="), ("ab # was $c", "ab")]
        {
            assert_eq!(token(written).as_deref(), Ok(read));
        }
        for written in ["zz$b", "$zz", "${zz}", r#""zz$b""#, "zz'b'", r"zz\\b", "#zz", "'zz", "'zz'$b"] {
            let message = token(written).unwrap_err();
            assert!(message.contains("SIGNOFF_GATE_TOKEN='value'") && !message.contains("zz"), "{message}");
        }
    }

    #[test]
    fn a_bad_value_is_named_and_not_quoted() {
        for name in ["GITHUB_APP_ID", "DATABASE_URL", "SIGNOFF_GATE_LISTEN", "SIGNOFF_GATE_LEASE_SECONDS"] {
            let message = settings(&format!("{name}=hunter2")).err().unwrap().to_string();
            assert!(message.starts_with(name) && !message.contains("hunter2"), "{message}");
        }
        let message = settings("SIGNOFF_GATE_TOKEN=hunter2 and more").err().unwrap().to_string();
        assert!(message.starts_with("line 4 ") && !message.contains("hunter2"), "{message}");
    }
}
