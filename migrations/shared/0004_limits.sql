-- The events that may revoke a green status, one JSON value a line. They stay until the job completes.
ALTER TABLE jobs ADD COLUMN revocations TEXT NOT NULL DEFAULT '';
-- Whether the job has yet to act on them. If so, it runs even while its installation is paused.
ALTER TABLE jobs ADD COLUMN may_revoke BIGINT NOT NULL DEFAULT 0;
UPDATE jobs SET may_revoke = 1
WHERE triggered_by LIKE '%.deleted' OR triggered_by LIKE '%.dismissed' OR triggered_by LIKE '%.edited';

-- When a webhook last said that the repository became private. For a while this overrides the API, which can lag.
ALTER TABLE repositories ADD COLUMN hidden_at BIGINT NOT NULL DEFAULT 0;

-- Whether a change of someone's access can change the newest verdict.
ALTER TABLE pulls ADD COLUMN depends_on_access BIGINT NOT NULL DEFAULT 1;

-- What each pull request has used in the hour that began at `started_at`.
CREATE TABLE pull_usage (
    repository TEXT NOT NULL,
    number     BIGINT NOT NULL,
    started_at BIGINT NOT NULL,
    calls      BIGINT NOT NULL,
    bytes      BIGINT NOT NULL,
    PRIMARY KEY (repository, number)
);

-- A cache of blobs, trees and comparisons, compressed with zlib. Any row can be deleted at any time.
CREATE TABLE git_objects (
    repository TEXT NOT NULL,
    name       TEXT NOT NULL,
    used_at    BIGINT NOT NULL,
    size       BIGINT NOT NULL,
    body       BYTEA NOT NULL,
    PRIMARY KEY (repository, name)
);
CREATE INDEX git_objects_by_use ON git_objects (used_at, size);

-- Sessions whose user has signed out, until their cookie expires.
CREATE TABLE ended_sessions (
    id         TEXT PRIMARY KEY,
    expires_at BIGINT NOT NULL
);
