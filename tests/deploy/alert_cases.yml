# Cases for `promtool test rules`. A series has one value a minute, and a case without exp_alerts expects none.
rule_files: [../../deploy/helm/newsvoices/files/alerts.yml]

tests:
  - name: A replica that restarts once is no fault, and one that stays down is
    interval: 1m
    input_series:
      - series: up{job="newsvoices", component="tagger"}
        values: 1 0 0 1x9 0x20
    alert_rule_test:
      - {alertname: NewsvoicesReplicaDown, eval_time: 2m}
      - {alertname: NewsvoicesReplicaDown, eval_time: 10m}
      - alertname: NewsvoicesReplicaDown
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, component: tagger, job: newsvoices}
            exp_annotations:
              summary: A replica of the tagger does not answer. Read its log.

  - name: The stages may have no replica, and the aggregator may not
    interval: 1m
    input_series:
      - series: up{job="newsvoices", component="crawler"}
        values: 1x40
      - series: up{job="newsvoices", component="api"}
        values: 1x40
      - series: up{job="newsvoices", component="aggregator"}
        values: 1x15 stale
    alert_rule_test:
      - {alertname: NewsvoicesServiceMissing, eval_time: 20m}
      - alertname: NewsvoicesServiceMissing
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical, component: aggregator, job: newsvoices}
            exp_annotations:
              summary: The aggregator has no replica. Start one.

  - name: Four restarts in half an hour
    interval: 1m
    input_series:
      - series: process_start_time_seconds{job="newsvoices", component="byline"}
        values: 1x9 2x4 3x4 4x4 5x4
    alert_rule_test:
      - {alertname: NewsvoicesRestarting, eval_time: 22m}
      - alertname: NewsvoicesRestarting
        eval_time: 27m
        exp_alerts:
          - exp_labels: {severity: warning, component: byline}
            exp_annotations:
              summary: The byline keeps restarting. Read the end of its last log.

  - name: One service that cannot reach the store is enough
    interval: 1m
    input_series:
      - series: newsvoices_dependency_up{job="newsvoices", dependency="store", component="api"}
        values: 1x20
      - series: newsvoices_dependency_up{job="newsvoices", dependency="store", component="aggregator"}
        values: 1x4 0x15
      - series: newsvoices_dependency_up{job="newsvoices", dependency="broker", component="aggregator"}
        values: 1x20
    alert_rule_test:
      - {alertname: NewsvoicesDependencyDown, eval_time: 8m}
      - alertname: NewsvoicesDependencyDown
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: critical, dependency: store}
            exp_annotations:
              summary: The store does not answer. Work is paused until it does.

  - name: A stage with work and no replica has stalled, and a slow or idle one has not
    interval: 1m
    input_series:
      - series: newsvoices_consumer_lag{job="newsvoices", stage="tagger"}
        values: 40x30
      - series: newsvoices_consumer_lag{job="newsvoices", stage="extractor"}
        values: 900x30
      - series: newsvoices_consumer_lag{job="newsvoices", stage="byline"}
        values: 0x30
      - series: newsvoices_outcomes_total{job="newsvoices", stage="extractor", outcome="emitted"}
        values: 0+1x30
    alert_rule_test:
      - {alertname: NewsvoicesStageStalled, eval_time: 14m}
      - alertname: NewsvoicesStageStalled
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: critical, stage: tagger}
            exp_annotations:
              summary: Events wait for the tagger, which finishes none. Check that it runs.

  - name: A stage that runs but finishes nothing has stalled
    interval: 1m
    input_series:
      - series: newsvoices_consumer_lag{job="newsvoices", stage="tagger"}
        values: 40x40
      - series: newsvoices_outcomes_total{job="newsvoices", stage="tagger", outcome="emitted"}
        values: 0+9x10 90x30
    alert_rule_test:
      - {alertname: NewsvoicesStageStalled, eval_time: 20m}
      - alertname: NewsvoicesStageStalled
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: critical, stage: tagger}
            exp_annotations:
              summary: Events wait for the tagger, which finishes none. Check that it runs.

  - name: Lag that several replicas report is counted once
    interval: 1m
    input_series:
      - series: newsvoices_consumer_lag{job="newsvoices", stage="tagger", component="crawler"}
        values: 600x40 1500x40
      - series: newsvoices_consumer_lag{job="newsvoices", stage="tagger", component="tagger"}
        values: 600x40 1500x40
    alert_rule_test:
      - {alertname: NewsvoicesBacklog, eval_time: 40m}
      - {alertname: NewsvoicesBacklog, eval_time: 60m}
      - alertname: NewsvoicesBacklog
        eval_time: 75m
        exp_alerts:
          - exp_labels: {severity: warning, stage: tagger}
            exp_annotations:
              summary: The tagger is not keeping up. Add replicas.

  - name: A long outbox is stuck only when the topics are empty and nothing moves
    interval: 1m
    input_series:
      - series: newsvoices_outbox_pages{job="newsvoices", state="waiting"}
        values: 9000x80
      - series: newsvoices_consumer_lag{job="newsvoices", stage="extractor"}
        values: 70x20 0x60
      - series: newsvoices_outcomes_total{job="newsvoices", stage="aggregator", outcome="stored"}
        values: 0x20 0+50x25 1250x35
    alert_rule_test:
      - {alertname: NewsvoicesOutboxStuck, eval_time: 20m}
      - {alertname: NewsvoicesOutboxStuck, eval_time: 45m}
      - alertname: NewsvoicesOutboxStuck
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Pages wait in the store, and none reaches Kafka. Read the crawler's log.

  - name: A quiet night is no fault, and six quiet hours are
    interval: 1m
    input_series:
      - series: newsvoices_outcomes_total{job="newsvoices", stage="aggregator", outcome="stored"}
        values: 0+1x10 10x300 11x400
    alert_rule_test:
      - {alertname: NewsvoicesNothingStored, eval_time: 5h}
      - {alertname: NewsvoicesNothingStored, eval_time: 11h}
      - alertname: NewsvoicesNothingStored
        eval_time: 11h30m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: No page was stored in six hours. Run `newsvoices feeds list`.

  - name: An installation that never stored a page
    interval: 1m
    alert_rule_test:
      - alertname: NewsvoicesNothingStored
        eval_time: 6h1m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: No page was stored in six hours. Run `newsvoices feeds list`.

  - name: Pages that robots.txt forbids are no failures, and lost names are
    interval: 1m
    input_series:
      - series: newsvoices_fetches_total{job="newsvoices", outcome="ok"}
        values: 0+5x120
      - series: newsvoices_fetches_total{job="newsvoices", outcome="robots_disallowed"}
        values: 0+20x50 1000x70
      - series: newsvoices_fetches_total{job="newsvoices", outcome="dns_failed"}
        values: 0x50 0+20x70
    alert_rule_test:
      - {alertname: NewsvoicesFetchesFailing, eval_time: 50m}
      - alertname: NewsvoicesFetchesFailing
        eval_time: 100m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Most of the crawler's requests fail. Run `newsvoices feeds list`.

  - name: A few failures of a nearly idle crawler are no fault
    interval: 1m
    input_series:
      - series: newsvoices_fetches_total{job="newsvoices", outcome="http_404"}
        values: 0+0.2x60
    alert_rule_test:
      - {alertname: NewsvoicesFetchesFailing, eval_time: 60m}

  - name: Dead letters alert until they are dealt with
    interval: 1m
    input_series:
      - series: newsvoices_dead_letters{job="newsvoices", component="tagger"}
        values: 0x90
      - series: newsvoices_dead_letters{job="newsvoices", component="aggregator"}
        values: 2x70 0x20
    alert_rule_test:
      - {alertname: NewsvoicesDeadLetters, eval_time: 50m}
      - alertname: NewsvoicesDeadLetters
        eval_time: 65m
        exp_alerts:
          - exp_labels: {severity: info}
            exp_annotations:
              summary: Dead letters wait to be replayed or discarded. Run `newsvoices dead-letters list`.
      - {alertname: NewsvoicesDeadLetters, eval_time: 75m}

  - name: Dead letters must be both many and a large share
    interval: 1m
    input_series:
      - series: newsvoices_outcomes_total{job="newsvoices", stage="extractor", outcome="emitted"}
        values: 0+100x60
      - series: newsvoices_outcomes_total{job="newsvoices", stage="extractor", outcome="dead_letter"}
        values: 0+2x30 60+20x30
      - series: newsvoices_outcomes_total{job="newsvoices", stage="tagger", outcome="dead_letter"}
        values: 0x20 3x40
    alert_rule_test:
      - {alertname: NewsvoicesDeadLetterRate, eval_time: 30m}
      - alertname: NewsvoicesDeadLetterRate
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: critical, stage: extractor}
            exp_annotations:
              summary: The extractor refuses over 5% of its input. Run `newsvoices dead-letters list`.

  - name: One model on a CPU and a GPU is one version, and a rollout gets half an hour
    interval: 1m
    input_series:
      - series: newsvoices_model_info{job="newsvoices", model="tagger", version="a", provider="CPUExecutionProvider"}
        values: 1x90
      - series: newsvoices_model_info{job="newsvoices", model="tagger", version="a", provider="CUDAExecutionProvider"}
        values: 1x90
      - series: newsvoices_model_info{job="newsvoices", model="tagger", version="b"}
        values: _x40 1x50
    alert_rule_test:
      - {alertname: NewsvoicesMixedModels, eval_time: 39m}
      - {alertname: NewsvoicesMixedModels, eval_time: 60m}
      - alertname: NewsvoicesMixedModels
        eval_time: 75m
        exp_alerts:
          - exp_labels: {severity: warning, model: tagger}
            exp_annotations:
              summary: Replicas run different versions of the tagger model. Finish the rollout.

  - name: Probes neither raise nor hide the API's errors
    interval: 1m
    input_series:
      - series: newsvoices_request_seconds_count{job="newsvoices", route="healthz", status="200"}
        values: 0+500x60
      - series: newsvoices_request_seconds_count{job="newsvoices", route="readyz", status="503"}
        values: 0+50x60
      - series: newsvoices_request_seconds_count{job="newsvoices", route="indicators", status="200"}
        values: 0+10x60
      - series: newsvoices_request_seconds_count{job="newsvoices", route="indicators", status="500"}
        values: 0x30 0+2x30
    alert_rule_test:
      - {alertname: NewsvoicesApiErrors, eval_time: 30m}
      - alertname: NewsvoicesApiErrors
        eval_time: 55m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The API fails over 5% of its requests. Read its log.
