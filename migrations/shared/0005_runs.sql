-- The workflow runs that we have seen for each pull request. GitHub's list of runs can lose one, or show an old state.
CREATE TABLE runs (
    repository TEXT NOT NULL,
    number     BIGINT NOT NULL,
    run_id     BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,             -- the newest that GitHub has shown; 0 if only a webhook named the run
    PRIMARY KEY (repository, number, run_id)
);
