-- The results that a merged pull request published, where we read them from GitHub and not from a verdict of our own.
CREATE TABLE published_runs (
    repository TEXT NOT NULL,
    number     BIGINT NOT NULL,
    results    TEXT NOT NULL,
    PRIMARY KEY (repository, number)
);
