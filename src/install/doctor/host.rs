//! What is on this machine: the settings and the database.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use itertools::Itertools;

use super::finding::{Finding, Topic};
use crate::service::{self, Settings};
use crate::store::{Backend, Store};

const SETTINGS: Topic = Topic::new("settings");
const DATABASE: Topic = Topic::new("database");

pub fn invalid_settings(error: &anyhow::Error) -> Finding {
    let fix = "run doctor where `serve` runs, or point SIGNOFF_GATE_SETTINGS at its settings; \
               `signoff-gate setup` creates the App and writes them";
    SETTINGS.fail(format!("{error:#}"), fix)
}

/// A group may read the secrets, as that is how Kubernetes and systemd pass them to a service.
pub fn file_permissions(settings: &Settings) -> Finding {
    let file = service::settings_path();
    let is_public = |path: &&Path| path.metadata().is_ok_and(|found| found.permissions().mode() & 0o006 != 0);
    let public =
        [file.as_path(), &settings.private_key_path].into_iter().filter(is_public).map(Path::display).join(" ");
    if !public.is_empty() {
        SETTINGS.warn(format!("every user of this machine can read {public}"), format!("chmod 600 {public}"))
    } else if file.exists() {
        SETTINGS.pass(format!("read from {} and the environment", file.display()))
    } else {
        SETTINGS.pass("read from the environment")
    }
}

pub async fn database(settings: &Settings) -> Finding {
    let store = match Store::open_existing(&settings.database_url).await {
        Ok(store) => store,
        Err(error) => {
            let fix = "start `signoff-gate serve`, which creates the tables; if it has run, give doctor the same DATABASE_URL";
            return DATABASE.fail(format!("{error}: {}", error.root_cause()), fix);
        }
    };
    match (store.check_free_space().await, store.backend()) {
        (Err(error), _) => DATABASE.fail(
            format!("cannot write to the database: {}", error.root_cause()),
            "free some disk space, or point DATABASE_URL at a server that accepts writes",
        ),
        (Ok(()), Backend::Sqlite) => DATABASE.pass("SQLite, which supports one replica only"),
        (Ok(()), Backend::Postgres) => DATABASE.pass("Postgres"),
    }
}
