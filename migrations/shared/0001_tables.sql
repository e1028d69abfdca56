-- Runs on both SQLite and Postgres. Times are milliseconds since 1970, flags are 0 or 1, and JSON is text.

CREATE TABLE deliveries (
    guid        TEXT PRIMARY KEY,
    event       TEXT NOT NULL,
    received_at BIGINT NOT NULL
);
CREATE INDEX deliveries_by_time ON deliveries (received_at);

-- One row for each thing to look at again, however many events asked for it.
CREATE TABLE jobs (
    name         TEXT PRIMARY KEY,
    subject      TEXT NOT NULL,
    installation BIGINT NOT NULL,
    priority     BIGINT NOT NULL,           -- 0 for an event; the reconciler's requests are higher and wait
    triggered_by TEXT NOT NULL,
    delivery     TEXT,
    hint         TEXT,                      -- what the newest event says that GitHub should now show
    queued_at    BIGINT NOT NULL,           -- of the oldest request that is still unanswered
    run_at       BIGINT NOT NULL,
    generation   BIGINT NOT NULL DEFAULT 0, -- raised by every request
    events       BIGINT NOT NULL DEFAULT 0, -- raised by events alone
    attempts     BIGINT NOT NULL DEFAULT 0,
    lease_token  TEXT,
    lease_until  BIGINT NOT NULL DEFAULT 0,
    doubted_at   BIGINT,                    -- since when a write of unknown fate may still land
    dead         BIGINT NOT NULL DEFAULT 0,
    last_error   TEXT
);
CREATE INDEX jobs_in_turn ON jobs (dead, priority, run_at);

-- Installations that GitHub has throttled or suspended.
CREATE TABLE pauses (
    installation BIGINT PRIMARY KEY,
    resume_at    BIGINT NOT NULL
);

CREATE TABLE repositories (
    name         TEXT PRIMARY KEY,          -- owner/name
    installation BIGINT NOT NULL,
    private      BIGINT NOT NULL DEFAULT 1, -- until GitHub says otherwise
    mode         TEXT,                      -- this and the next are from the last policy that loaded
    status_name  TEXT
);

CREATE TABLE pulls (
    repository          TEXT NOT NULL,
    number              BIGINT NOT NULL,
    title               TEXT NOT NULL,
    author              TEXT NOT NULL,
    head_sha            TEXT NOT NULL,
    base_ref            TEXT NOT NULL,
    state               TEXT NOT NULL,      -- open, draft, closed or merged
    merged_at           BIGINT,
    verdict_id          BIGINT,             -- the newest
    outdated            BIGINT NOT NULL DEFAULT 0, -- whether something is known to have changed since that verdict
    -- What the last finished look saw, so that the reconciler can tell cheaply what has changed since.
    looked_at           BIGINT NOT NULL DEFAULT 0,
    fingerprint         TEXT NOT NULL DEFAULT '',
    main_sha            TEXT NOT NULL DEFAULT '',
    upstream            TEXT NOT NULL DEFAULT '', -- the recipe repositories that it read, between spaces
    expires_at          BIGINT,             -- when the review date next changes
    PRIMARY KEY (repository, number)
);
CREATE INDEX pulls_by_head ON pulls (repository, head_sha);
CREATE INDEX pulls_by_state ON pulls (state, repository, number);

-- Our record of pushes.
CREATE TABLE heads (
    repository TEXT NOT NULL,
    number     BIGINT NOT NULL,
    seen_at    BIGINT NOT NULL,
    sha        TEXT NOT NULL,
    before_sha TEXT,                        -- as the webhook said; null if we read the head ourselves
    PRIMARY KEY (repository, number, seen_at, sha)
);
CREATE INDEX heads_by_sha ON heads (repository, sha);

-- The commit that each review was first seen on. GitHub moves it after a rebase.
CREATE TABLE reviews (
    repository TEXT NOT NULL,
    number     BIGINT NOT NULL,
    review_id  BIGINT NOT NULL,
    sha        TEXT NOT NULL,
    PRIMARY KEY (repository, number, review_id)
);

-- The findings that each `/signoff override` comment was first granted for.
CREATE TABLE overrides (
    repository TEXT NOT NULL,
    number     BIGINT NOT NULL,
    comment_id BIGINT NOT NULL,
    findings   TEXT NOT NULL,
    PRIMARY KEY (repository, number, comment_id)
);

CREATE TABLE merge_groups (
    repository TEXT NOT NULL,
    sha        TEXT NOT NULL,
    parent_sha TEXT NOT NULL,
    number     BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (repository, sha)
);

CREATE TABLE verdicts (
    id           INTEGER PRIMARY KEY,
    repository   TEXT NOT NULL,
    number       BIGINT NOT NULL,
    head_sha     TEXT NOT NULL,
    decision     TEXT NOT NULL,             -- pass, pending, rejected or error
    summary      TEXT NOT NULL,
    signer       TEXT,
    signoff_url  TEXT,
    signed_at    BIGINT,
    signed_sha   TEXT,
    triggered_by TEXT NOT NULL,             -- such as issue_comment.created
    delivery     TEXT,
    mode         TEXT NOT NULL,
    version      TEXT NOT NULL,
    created_at   BIGINT NOT NULL,
    verdict      TEXT NOT NULL,             -- as `check --json` prints it
    inputs       TEXT                       -- the hash in `contents` of its facts and policy; null for an error
);
CREATE INDEX verdicts_by_pull ON verdicts (repository, number, id);
CREATE INDEX verdicts_by_repository ON verdicts (repository, id);
CREATE INDEX verdicts_by_time ON verdicts (created_at);

CREATE TABLE verdict_checks (
    verdict_id      BIGINT NOT NULL,
    check_id        TEXT NOT NULL,
    check_number    BIGINT NOT NULL,
    name            TEXT NOT NULL,
    status          TEXT NOT NULL,          -- pass, fail, warn, na or pending
    summary         TEXT NOT NULL,
    overridden_by   TEXT,
    override_reason TEXT,
    override_url    TEXT,
    created_at      BIGINT NOT NULL,
    PRIMARY KEY (verdict_id, check_id)
);
CREATE INDEX verdict_checks_by_status ON verdict_checks (status, created_at);

-- Pieces of JSON by their SHA-256: file contents and parts of trees are kept once, whichever verdicts read them.
CREATE TABLE contents (
    hash TEXT PRIMARY KEY,
    json TEXT NOT NULL
);

-- The verdict comment that stands on each pull request.
CREATE TABLE comments (
    repository   TEXT NOT NULL,
    number       BIGINT NOT NULL,
    comment_id   BIGINT NOT NULL,
    verdict_id   BIGINT NOT NULL,
    flipped_from BIGINT,                    -- the verdict that this comment superseded
    to_fold      TEXT,                      -- the node ids of superseded comments, between spaces, until they are folded
    PRIMARY KEY (repository, number)
);

-- One writer at a time for each commit's status, and the state that it last wrote.
CREATE TABLE statuses (
    repository TEXT NOT NULL,
    sha        TEXT NOT NULL,
    lock_token TEXT NOT NULL,
    lock_until BIGINT NOT NULL,
    state      TEXT,
    PRIMARY KEY (repository, sha)
);

-- Another gate's verdict comments, as seen in shadow mode.
CREATE TABLE other_verdicts (
    repository TEXT NOT NULL,
    number     BIGINT NOT NULL,
    comment_id BIGINT NOT NULL,
    written_at BIGINT NOT NULL,             -- an edited comment has a row for each version that we saw
    author     TEXT NOT NULL,
    url        TEXT NOT NULL,
    head_sha   TEXT NOT NULL,               -- the commit that it names, or else the head when we first saw it
    decision   TEXT NOT NULL,               -- pass or rejected
    body       TEXT NOT NULL,
    PRIMARY KEY (repository, number, comment_id, written_at)
);

-- Things that are done once for a pull request, such as answering a command.
CREATE TABLE deeds (
    repository TEXT NOT NULL,
    number     BIGINT NOT NULL,
    name       TEXT NOT NULL,
    done_at    BIGINT NOT NULL,
    PRIMARY KEY (repository, number, name)
);

-- How far each periodic task has got.
CREATE TABLE bookmarks (
    name    TEXT PRIMARY KEY,
    reached BIGINT NOT NULL
);
