-- Set by an event that may revoke a sign-off, and cleared when the job completes.
ALTER TABLE jobs ADD COLUMN may_revoke BIGINT NOT NULL DEFAULT 0;
UPDATE jobs SET may_revoke = 1
WHERE triggered_by LIKE '%.deleted' OR triggered_by LIKE '%.dismissed' OR triggered_by LIKE '%.edited';
