-- The parts of each verdict's JSON, as rows. The server fills them in for verdicts that an earlier release stored.
ALTER TABLE verdicts ADD COLUMN has_details BIGINT NOT NULL DEFAULT 0;
CREATE INDEX verdicts_without_details ON verdicts (id) WHERE has_details = 0;

CREATE TABLE verdict_findings (
    verdict_id BIGINT NOT NULL,
    ordinal    BIGINT NOT NULL,
    check_id   TEXT NOT NULL,
    level      TEXT NOT NULL,
    message    TEXT NOT NULL,
    fix        TEXT,
    path       TEXT,
    line       BIGINT,
    PRIMARY KEY (verdict_id, ordinal)
);

CREATE TABLE verdict_exceptions (
    verdict_id BIGINT NOT NULL,
    ordinal    BIGINT NOT NULL,
    check_id   TEXT NOT NULL,
    config     TEXT,
    setting    TEXT,
    last_day   TEXT,
    reason     TEXT NOT NULL,
    PRIMARY KEY (verdict_id, ordinal)
);

CREATE TABLE verdict_configs (
    verdict_id   BIGINT NOT NULL,
    ordinal      BIGINT NOT NULL,
    config       TEXT NOT NULL,
    model        TEXT NOT NULL,
    model_prefix TEXT NOT NULL,
    precision    TEXT NOT NULL,
    hardware     TEXT NOT NULL,
    framework    TEXT NOT NULL,
    image        TEXT NOT NULL,
    indirect     BIGINT NOT NULL,
    PRIMARY KEY (verdict_id, ordinal)
);
CREATE INDEX verdict_configs_by_config ON verdict_configs (config, verdict_id);

-- One row for each config that has the change.
CREATE TABLE verdict_changes (
    verdict_id BIGINT NOT NULL,
    ordinal    BIGINT NOT NULL,
    config     TEXT NOT NULL,
    kind       TEXT NOT NULL,
    name       TEXT NOT NULL,
    role       TEXT,
    old_value  TEXT,
    new_value  TEXT,
    points     TEXT,
    values_at  TEXT,
    important  BIGINT NOT NULL,
    PRIMARY KEY (verdict_id, ordinal)
);

CREATE TABLE verdict_points (
    verdict_id          BIGINT NOT NULL,
    ordinal             BIGINT NOT NULL,
    config              TEXT NOT NULL,
    run_id              BIGINT,
    scenario            TEXT NOT NULL,
    point               TEXT NOT NULL,
    concurrency         BIGINT,
    throughput_per_gpu  DOUBLE PRECISION,
    interactivity       DOUBLE PRECISION,
    latency             DOUBLE PRECISION,
    time_to_first_token DOUBLE PRECISION,
    PRIMARY KEY (verdict_id, ordinal)
);

CREATE TABLE verdict_scores (
    verdict_id     BIGINT NOT NULL,
    ordinal        BIGINT NOT NULL,
    config         TEXT NOT NULL,
    run_id         BIGINT,
    task           TEXT NOT NULL,
    concurrency    BIGINT,
    score          DOUBLE PRECISION,
    standard_error DOUBLE PRECISION,
    samples        BIGINT,
    PRIMARY KEY (verdict_id, ordinal)
);

-- The views that operators query. Their columns are promised: add to them, never rename or remove.

CREATE VIEW finding_history AS
SELECT h.verdict_id, h.repository, h.pull_request, h.verdict, h.decided_at, h.merged_at, h.at_merge,
       f.check_id, f.level, f.message, f.fix, f.path, f.line
FROM verdict_findings f
JOIN verdict_history h ON h.verdict_id = f.verdict_id;

CREATE VIEW exception_history AS
SELECT h.verdict_id, h.repository, h.pull_request, h.verdict, h.decided_at, h.merged_at, h.at_merge,
       e.check_id, e.config AS config_pattern, e.setting, e.last_day, e.reason
FROM verdict_exceptions e
JOIN verdict_history h ON h.verdict_id = e.verdict_id;

CREATE VIEW config_history AS
SELECT h.verdict_id, h.repository, h.pull_request, h.verdict, h.decided_at, h.merged_at, h.at_merge,
       c.config, c.model, c.model_prefix, c.precision, c.hardware, c.framework, c.image, c.indirect = 1 AS indirect
FROM verdict_configs c
JOIN verdict_history h ON h.verdict_id = c.verdict_id;

CREATE VIEW change_history AS
SELECT h.verdict_id, h.repository, h.pull_request, h.verdict, h.decided_at, h.merged_at, h.at_merge,
       c.config, c.kind, c.name, c.role, c.old_value, c.new_value, c.points, c.values_at, c.important = 1 AS important
FROM verdict_changes c
JOIN verdict_history h ON h.verdict_id = c.verdict_id;

CREATE VIEW benchmark_history AS
SELECT h.verdict_id, h.repository, h.pull_request, h.verdict, h.decided_at, h.merged_at, h.at_merge,
       p.config, p.run_id, p.scenario, p.point, p.concurrency,
       p.throughput_per_gpu, p.interactivity, p.latency, p.time_to_first_token
FROM verdict_points p
JOIN verdict_history h ON h.verdict_id = p.verdict_id;

CREATE VIEW eval_history AS
SELECT h.verdict_id, h.repository, h.pull_request, h.verdict, h.decided_at, h.merged_at, h.at_merge,
       s.config, s.run_id, s.task, s.concurrency, s.score, s.standard_error, s.samples
FROM verdict_scores s
JOIN verdict_history h ON h.verdict_id = s.verdict_id;
