-- The views that operators query. Their columns are promised: add to them, never rename or remove.

CREATE VIEW verdict_history AS
SELECT v.id AS verdict_id,
       v.repository,
       v.number AS pull_request,
       p.title,
       p.author,
       p.state AS pull_state,
       p.head_sha AS pull_head_sha,
       strftime('%Y-%m-%d %H:%M:%f', p.merged_at / 1000.0, 'unixepoch') AS merged_at,
       v.head_sha,
       v.decision AS verdict,
       v.summary,
       v.signer,
       v.signoff_url,
       strftime('%Y-%m-%d %H:%M:%f', v.signed_at / 1000.0, 'unixepoch') AS signed_at,
       v.triggered_by,
       v.mode,
       strftime('%Y-%m-%d %H:%M:%f', v.created_at / 1000.0, 'unixepoch') AS decided_at,
       -- GitHub gives the time of a merge in whole seconds.
       COALESCE(v.id = (SELECT MAX(w.id) FROM verdicts w
                        WHERE w.repository = v.repository AND w.number = v.number
                          AND w.created_at < p.merged_at + 1000), FALSE) AS at_merge
FROM verdicts v
LEFT JOIN pulls p ON p.repository = v.repository AND p.number = v.number;

CREATE VIEW check_history AS
SELECT v.id AS verdict_id,
       v.repository,
       v.number AS pull_request,
       v.head_sha,
       v.decision AS verdict,
       strftime('%Y-%m-%d %H:%M:%f', v.created_at / 1000.0, 'unixepoch') AS decided_at,
       c.check_id,
       c.check_number,
       c.name AS check_name,
       c.status,
       c.summary,
       c.overridden_by,
       c.override_reason,
       c.override_url
FROM verdict_checks c
JOIN verdicts v ON v.id = c.verdict_id;

CREATE INDEX pulls_newest_first ON pulls (state, repository, number DESC);
CREATE INDEX pulls_by_merge ON pulls (merged_at);
CREATE INDEX verdict_checks_overridden ON verdict_checks (created_at) WHERE overridden_by IS NOT NULL;
