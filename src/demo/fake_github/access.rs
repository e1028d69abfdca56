//! The App's credentials, authentication and rate limits.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use aws_lc_rs::encoding::{AsDer, Pkcs8V1Der};
use aws_lc_rs::rsa::{KeyPair, KeySize};
use aws_lc_rs::signature::KeyPair as _;
use jiff::Timestamp;
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use serde::Deserialize;

pub const APP_ID: u64 = 1001;
pub const APP_SLUG: &str = "signoff-gate";
pub const BOT: &str = "signoff-gate[bot]";
pub const USER_TOKEN: &str = "fake-user-token";
pub const WEBHOOK_SECRET: &str = "fake-webhook-secret";

const HOUR: Duration = Duration::from_secs(3600);
const ANONYMOUS_QUOTA: u64 = 60;

static KEY: LazyLock<KeyPair> = LazyLock::new(|| KeyPair::generate(KeySize::Rsa2048).expect("RSA is built in"));

/// The App's private key, generated once for each process.
pub fn private_key_pem() -> String {
    let der: Pkcs8V1Der<'_> = KEY.as_der().expect("a generated key can be written");
    pem::encode(&pem::Pem::new("PRIVATE KEY", der.as_ref()))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Caller {
    Anonymous,
    User,
    App,
    Installation(u64),
}

pub struct Access {
    /// Installation tokens, each with its installation and its expiry. Clearing it revokes them.
    pub tokens: HashMap<String, (u64, Instant)>,
    pub token_life: Duration,
    pub suspended: BTreeSet<u64>,
    /// Calls allowed to each caller until `resets_at`.
    pub quota: u64,
    pub resets_at: Timestamp,
    /// By caller and by resource, which is `core` or `graphql`.
    pub used: HashMap<(Caller, &'static str), u64>,
}

impl Default for Access {
    fn default() -> Self {
        Self {
            tokens: HashMap::new(),
            token_life: HOUR,
            suspended: BTreeSet::new(),
            quota: 5000,
            resets_at: Timestamp::now() + HOUR,
            used: HashMap::new(),
        }
    }
}

impl Access {
    /// `None` for credentials that are wrong or have expired.
    pub(super) fn identify(&self, authorization: Option<&str>) -> Option<Caller> {
        let Some(token) = authorization.and_then(|header| header.rsplit(' ').next()) else {
            return Some(Caller::Anonymous);
        };
        match self.tokens.get(token) {
            Some((installation, end)) => (Instant::now() < *end).then_some(Caller::Installation(*installation)),
            None if token == USER_TOKEN => Some(Caller::User),
            None => is_app_jwt(token).then_some(Caller::App),
        }
    }

    pub(super) fn limit(&self, caller: Caller) -> u64 {
        if caller == Caller::Anonymous { ANONYMOUS_QUOTA } else { self.quota }
    }

    pub(super) fn remaining(&mut self, caller: Caller, resource: &'static str) -> u64 {
        if Timestamp::now().as_second() >= self.resets_at.as_second() {
            self.used.clear();
            self.resets_at = Timestamp::now() + HOUR;
        }
        self.limit(caller).saturating_sub(self.used.get(&(caller, resource)).copied().unwrap_or(0))
    }
}

fn is_app_jwt(token: &str) -> bool {
    #[derive(Clone, Deserialize)]
    struct Claims {
        iss: serde_json::Value,
        exp: i64,
    }
    let key = DecodingKey::from_rsa_der(KEY.public_key().as_ref());
    jsonwebtoken::decode::<Claims>(token, &key, &Validation::new(Algorithm::RS256)).is_ok_and(|token| {
        let Claims { iss, exp } = token.claims;
        iss.to_string().trim_matches('"') == APP_ID.to_string() && exp <= Timestamp::now().as_second() + 600
    })
}
