# promtool test rules alerts.test.yml
rule_files: [alerts.yml]
tests:
  - name: one healthy replica is enough
    interval: 1m
    input_series:
      - {series: 'up{job="signoff-gate", instance="a"}', values: 1x40}
      - {series: 'up{job="signoff-gate", instance="b"}', values: 0x40}
      - {series: 'signoff_gate_queue_age_seconds{job="signoff-gate", instance="a"}', values: 2x40}
      - {series: 'signoff_gate_database_writable{job="signoff-gate", instance="a"}', values: 1x40}
      - {series: 'signoff_gate_queue_depth{state="dead"}', values: 0x40}
      - {series: 'signoff_gate_webhooks_total{code="202"}', values: 0+10x40}
      - {series: 'signoff_gate_webhooks_total{code="401"}', values: 0+1x40}
      - {series: 'signoff_gate_event_to_status_seconds_bucket{le="0.8"}', values: 0+10x40}
      - {series: 'signoff_gate_event_to_status_seconds_bucket{le="+Inf"}', values: 0+10x40}
      - {series: 'signoff_gate_github_calls_total{outcome="ok"}', values: 0+10x40}
      - {series: 'signoff_gate_github_calls_total{outcome="failed"}', values: 0+1x40}
      - {series: 'signoff_gate_github_quota_remaining{installation="1"}', values: 4000x40}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 40m, exp_samples: []}

  - name: a server that was never scraped is down
    interval: 1m
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="SignoffGateDown"}', value: 1}

  - name: each other fault fires its alert
    interval: 1m
    input_series:
      - {series: 'up{job="signoff-gate", instance="a"}', values: 1x40}
      - {series: 'up{job="signoff-gate", instance="b"}', values: 1x40}
      - {series: 'signoff_gate_queue_age_seconds{job="signoff-gate", instance="a"}', values: 0+60x40}
      - {series: 'signoff_gate_database_writable{job="signoff-gate", instance="a"}', values: 0x40}
      - {series: 'signoff_gate_queue_depth{state="dead"}', values: 1x40}
      - {series: 'signoff_gate_webhooks_total{code="401"}', values: 0+1x40}
      - {series: 'signoff_gate_event_to_status_seconds_bucket{le="25.6"}', values: 0+5x40}
      - {series: 'signoff_gate_event_to_status_seconds_bucket{le="51.2"}', values: 0+10x40}
      - {series: 'signoff_gate_event_to_status_seconds_bucket{le="+Inf"}', values: 0+10x40}
      - {series: 'signoff_gate_github_calls_total{outcome="failed"}', values: 0+1x40}
      - {series: 'signoff_gate_github_quota_remaining{installation="1"}', values: 100x40}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="SignoffGateDatabaseDown"}', value: 1}
          - {labels: '{alertname="SignoffGateDatabaseNotWritable"}', value: 1}
          - {labels: '{alertname="SignoffGateQueueStuck"}', value: 1}
          - {labels: '{alertname="SignoffGateDeadJobs"}', value: 1}
          - {labels: '{alertname="SignoffGateRefusesWebhooks"}', value: 1}
          - {labels: '{alertname="SignoffGateSlow"}', value: 1}
          - {labels: '{alertname="SignoffGateGitHubFailing"}', value: 1}
          - {labels: '{alertname="SignoffGateQuotaLow"}', value: 1}
