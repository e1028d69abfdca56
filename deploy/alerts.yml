# Prometheus rules. They expect each replica to be scraped under the job name signoff-gate; see docs/install.md.
groups:
  - name: signoff-gate
    rules:
      - alert: SignoffGateDown
        expr: absent(up{job="signoff-gate"} == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica answers. Statuses stay as they are, green ones included.
          action: Read the server's log. If it runs, check that Prometheus sends SIGNOFF_GATE_TOKEN.

      # The queue's figures are left out while the database is down.
      - alert: SignoffGateDatabaseDown
        expr: up{job="signoff-gate"} == 1 unless on (job, instance) signoff_gate_queue_age_seconds
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot reach its database."
          action: Bring the database back. Refused webhooks are then redelivered.

      - alert: SignoffGateDatabaseNotWritable
        expr: min_over_time(signoff_gate_database_writable[2m]) == 0 and on (job, instance) signoff_gate_queue_age_seconds
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} can read its database, but cannot write to it."
          action: Free some disk space, or point DATABASE_URL at the primary. `signoff-gate doctor` shows the error.

      - alert: SignoffGateQueueStuck
        expr: max(signoff_gate_queue_age_seconds) > 900
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: A job has waited {{ $value | humanizeDuration }}.
          action: Run `signoff-gate queue` to see which, and why.

      - alert: SignoffGateDeadJobs
        expr: max(signoff_gate_queue_depth{state="dead"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Jobs that have used up their attempts: {{ $value }}."
          action: Run `signoff-gate queue` for the cause, then `signoff-gate queue --retry`.

      # A share, since anyone can post a bad signature.
      - alert: SignoffGateRefusesWebhooks
        expr: |
          sum(rate(signoff_gate_webhooks_total{code!~"2.."}[15m])) / sum(rate(signoff_gate_webhooks_total[15m])) > 0.5
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: Most webhooks are refused.
          action: Run `signoff-gate doctor`. The usual cause is a webhook secret that differs from GitHub's.

      - alert: SignoffGateSlow
        expr: histogram_quantile(0.9, sum by (le) (rate(signoff_gate_event_to_status_seconds_bucket[15m]))) > 30
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: A tenth of statuses come more than 30 s after their event.
          action: Look at the queue's depth and at GitHub's failures and quota.

      - alert: SignoffGateGitHubFailing
        expr: |
          sum(rate(signoff_gate_github_calls_total{outcome=~"failed|rate_limited"}[10m]))
            / sum(rate(signoff_gate_github_calls_total[10m])) > 0.25
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Over a quarter of the calls to GitHub fail or are throttled.
          action: Check GitHub's status and the server's network. Jobs are retried meanwhile.

      - alert: SignoffGateQuotaLow
        expr: min by (installation) (signoff_gate_github_quota_remaining) < 500
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Installation {{ $labels.installation }} has {{ $value }} calls left in this hour.
          action: Raise SIGNOFF_GATE_RECONCILE_SECONDS, or install the App on fewer repositories.
