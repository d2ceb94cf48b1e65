groups:
  - name: tributary
    rules:
      - alert: TributaryDeadLettersWaiting
        expr: max by (job) (tributary_dead_letters_oldest_seconds) > 3600
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "A dead letter has been open for over an hour."
      - alert: TributaryStepFailing
        expr: sum by (job, step) (rate(tributary_step_dead_letters_total[5m])) > 0.05 * sum by (job, step) (rate(tributary_step_records_total{event="in"}[5m]))
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: "Over 5% of the records of {{ $labels.step }} are dead letters."
      - alert: TributaryOutage
        expr: max by (job, step) (tributary_step_outage_seconds) > 120
        for: 0m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.step }} has been sitting out an outage for two minutes."
      - alert: TributaryTableBehind
        expr: min_over_time(tributary_table_lag[5m]) > 0 and delta(tributary_table_lag[5m]) >= 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The table {{ $labels.table }} is behind its topic and not catching up, so joins see old rows."
      - alert: TributaryRecordsEvicted
        expr: sum by (job, step) (increase(tributary_step_records_total{event="evicted"}[10m])) > 0
        for: 0m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.step }} has given up waiting records early, as max-waiting was reached."
      - alert: TributaryDeployUnfinished
        expr: sum by (job) (tributary_standby) > 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "Instances have been standing by for half an hour."
      - alert: TributaryTopicMisread
        expr: sum by (job, topic, reason) (increase(tributary_topic_warnings_total[30m])) > 0
        for: 0m
        labels:
          severity: warning
        annotations:
          summary: "The topic {{ $labels.topic }} has records that look wrong: {{ $labels.reason }}."
      - alert: TributaryGroupsHeld
        expr: sum by (job, step) (tributary_step_held_groups) > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "The aggregate {{ $labels.step }} holds groups whose changes fail."
      - alert: TributaryTopicWrong
        expr: max by (job, topic) (tributary_topic_wrong) > 0
        for: 0m
        labels:
          severity: critical
        annotations:
          summary: "The topic {{ $labels.topic }} no longer matches its database, and must be captured anew."
      - alert: TributaryResponsesRefused
        expr: sum by (job, outcome) (increase(tributary_responses_total{outcome!~"delivered|no-address"}[10m])) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "Responses are not being delivered: {{ $labels.outcome }}."
