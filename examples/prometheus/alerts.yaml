# Example rules for Prometheus. docs/monitoring.md says what to do about each.
# They assume one ledger, scraped as the job convoy-ledger. Fit the thresholds to your traffic.
# Every instance reports the same gauges for the whole group, so rules take their max; counters are summed.
groups:
  - name: convoy-ledger
    rules:
      - alert: LedgerInstanceDown
        expr: up{job="convoy-ledger"} == 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.instance }} cannot be scraped.'

      # A gauge that cannot be read is left out, which would silence the rules below.
      - alert: LedgerUnreachable
        expr: absent(convoy_ledger_lag)
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: No instance reaches both Kafka and PostgreSQL.

      - alert: LedgerStalled
        expr: |
          max by (topic) (convoy_ledger_lag) > 0
            unless sum by (topic) (rate(convoy_ledger_batch_records_count[5m])) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.topic }} has unread records, and no instance is reading them.'

      - alert: LedgerBehind
        expr: max by (topic) (convoy_ledger_lag) > 100000
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.topic }} has {{ $value | humanize }} unread offsets.'

      - alert: LedgerBatchesSlow
        expr: |
          sum by (topic) (rate(convoy_ledger_batch_seconds_sum[5m]))
            / sum by (topic) (rate(convoy_ledger_batch_seconds_count[5m])) > 2
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: 'A batch of {{ $labels.topic }} takes {{ $value | humanizeDuration }} on average.'

      # A loss stays on record for ever, so this fires for a day after each new one.
      - alert: LedgerOffsetsLost
        expr: |
          max by (topic) (convoy_ledger_lost_offsets) > 0
            unless max by (topic) (convoy_ledger_lost_offsets) == max by (topic) (convoy_ledger_lost_offsets offset 1d)
        labels: { severity: critical }
        annotations:
          summary: 'Kafka deleted records of {{ $labels.topic }} before they were read.'

      - alert: LedgerGapOld
        expr: max(convoy_ledger_oldest_gap_seconds) > 300
        labels: { severity: critical }
        annotations:
          summary: 'An account has waited {{ $value | humanizeDuration }} for a missing event.'

      - alert: LedgerRecordsQuarantined
        expr: max by (topic) (convoy_ledger_quarantined_records) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: '{{ $value }} records of {{ $labels.topic }} wait in the quarantine.'

      - alert: LedgerRecordsMiskeyed
        expr: sum(rate(convoy_ledger_miskeyed_records_total[5m])) > 0
        for: 30m
        labels: { severity: info }
        annotations:
          summary: A producer does not key its records by account.

      - alert: LedgerOutboxStuck
        expr: |
          max(convoy_ledger_outbox_rows) > 0
            unless max(convoy_ledger_outbox_rows) < max(convoy_ledger_outbox_rows offset 10m)
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: The outbox has not shrunk for 10 minutes.

      - alert: LedgerHttpErrors
        expr: |
          sum(rate(convoy_ledger_http_request_seconds_count{route=~"/v1/.*", status=~"5.."}[5m]))
            / sum(rate(convoy_ledger_http_request_seconds_count{route=~"/v1/.*"}[5m])) > 0.01
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: '{{ $value | humanizePercentage }} of API requests fail.'

      - alert: LedgerWebhooksTurnedAway
        expr: |
          sum by (source) (rate(convoy_ledger_webhook_requests_total{result=~"refused|unavailable"}[15m]))
            / sum by (source) (rate(convoy_ledger_webhook_requests_total[15m])) > 0.1
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: '{{ $value | humanizePercentage }} of the requests from {{ $labels.source }} are turned away.'

      - alert: LedgerWebhooksFailed
        expr: sum(increase(convoy_ledger_webhook_deliveries_total{ending="failed"}[1h])) > 0
        labels: { severity: warning }
        annotations:
          summary: A delivery could not be mapped, so its payment is not posted.

      - alert: LedgerRiskDecisionsWaiting
        expr: max(convoy_ledger_risk_oldest_wait_seconds) > 60
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: 'A risk event has waited {{ $value | humanizeDuration }} for its decision.'
