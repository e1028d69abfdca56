//! The migrations, compiled in. `sqlx::migrate!` would list them, but its macro crate builds SQLite and aws-lc again.

use sqlx::SqlSafeStr;
use sqlx::migrate::{Migration, MigrationType};

use super::Backend;

macro_rules! files {
    ($($path:literal),* $(,)?) => { &[$(($path, include_str!(concat!("../../migrations/", $path)))),*] };
}

/// Paths under `migrations/`, with their SQL. Databases hold the checksums, so a released file never changes.
const FILES: &[(&str, &str)] = files![
    "shared/0001_tables.sql",
    "postgres/0002_ids_and_notifications.sql",
    "postgres/0003_views.sql",
    "sqlite/0003_views.sql",
    "shared/0004_limits.sql",
    "shared/0005_runs.sql",
    "shared/0007_published_runs.sql",
    "shared/0008_details.sql",
];

pub(super) fn for_backend(backend: Backend) -> Vec<Migration> {
    let own_folder = match backend {
        Backend::Sqlite => "sqlite",
        Backend::Postgres => "postgres",
    };
    let migration = |&(path, sql): &(&str, &'static str)| {
        let (_, name) = path.split_once('/').filter(|(folder, _)| ["shared", own_folder].contains(folder))?;
        let (version, description) = name.strip_suffix(".sql")?.split_once('_')?;
        let description = description.replace('_', " ").into();
        Some(Migration::new(version.parse().ok()?, description, MigrationType::Simple, sql.into_sql_str(), false))
    };
    FILES.iter().filter_map(migration).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_under_migrations_is_applied() {
        let count = |folder: &str| {
            std::fs::read_dir(format!("{}/migrations/{folder}", env!("CARGO_MANIFEST_DIR"))).unwrap().count()
        };
        assert_eq!(for_backend(Backend::Sqlite).len(), count("shared") + count("sqlite"));
        assert_eq!(for_backend(Backend::Postgres).len(), count("shared") + count("postgres"));
    }
}
