# docs/deployment.md says what each alert means. Every selector names the job, which the chart replaces with its own.
groups:
  - name: newsvoices
    rules:
      - alert: NewsvoicesReplicaDown
        expr: up{job="newsvoices"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A replica of the {{ $labels.component }} does not answer. Read its log."

      # The three stages may be scaled to zero while they have no work. NewsvoicesStageStalled watches them.
      - alert: NewsvoicesServiceMissing
        expr: |
          absent(up{job="newsvoices", component="crawler"})
          or absent(up{job="newsvoices", component="aggregator"})
          or absent(up{job="newsvoices", component="api"})
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "The {{ $labels.component }} has no replica. Start one."

      - alert: NewsvoicesRestarting
        expr: max by (component) (changes(process_start_time_seconds{job="newsvoices"}[30m])) > 3
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.component }} keeps restarting. Read the end of its last log."

      - alert: NewsvoicesDependencyDown
        expr: min by (dependency) (newsvoices_dependency_up{job="newsvoices"}) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The {{ $labels.dependency }} does not answer. Work is paused until it does."

      - alert: NewsvoicesStageStalled
        expr: |
          max by (stage) (newsvoices_consumer_lag{job="newsvoices"}) > 0
          unless sum by (stage) (rate(newsvoices_outcomes_total{job="newsvoices"}[5m])) > 0
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: "Events wait for the {{ $labels.stage }}, which finishes none. Check that it runs."

      # The crawler pauses at 2,000 unfinished pages, so a higher threshold might never be reached.
      - alert: NewsvoicesBacklog
        expr: max by (stage) (newsvoices_consumer_lag{job="newsvoices"}) > 1000
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.stage }} is not keeping up. Add replicas."

      - alert: NewsvoicesOutboxStuck
        expr: |
          max(newsvoices_outbox_pages{job="newsvoices", state="waiting"}) > 0
          unless max(newsvoices_consumer_lag{job="newsvoices"}) > 0
          unless sum(rate(newsvoices_outcomes_total{job="newsvoices"}[5m])) > 0
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: "Pages wait in the store, and none reaches Kafka. Read the crawler's log."

      - alert: NewsvoicesNothingStored
        expr: absent(sum(rate(newsvoices_outcomes_total{job="newsvoices", stage="aggregator"}[10m])) > 0)
        for: 6h
        labels: {severity: warning}
        annotations:
          summary: "No page was stored in six hours. Run `newsvoices feeds list`."

      - alert: NewsvoicesFetchesFailing
        expr: |
          (
            sum(increase(newsvoices_fetches_total{job="newsvoices", outcome!~"ok|redirect|robots_disallowed|not_html"}[30m]))
            > 20
          ) / sum(increase(newsvoices_fetches_total{job="newsvoices"}[30m])) > 0.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Most of the crawler's requests fail. Run `newsvoices feeds list`."

      - alert: NewsvoicesDeadLetters
        expr: max(newsvoices_dead_letters{job="newsvoices"}) > 0
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "Dead letters wait to be replayed or discarded. Run `newsvoices dead-letters list`."

      - alert: NewsvoicesDeadLetterRate
        expr: |
          (sum by (stage) (increase(newsvoices_outcomes_total{job="newsvoices", outcome="dead_letter"}[15m])) > 10)
          / sum by (stage) (increase(newsvoices_outcomes_total{job="newsvoices"}[15m])) > 0.05
        labels: {severity: critical}
        annotations:
          summary: "The {{ $labels.stage }} refuses over 5% of its input. Run `newsvoices dead-letters list`."

      - alert: NewsvoicesMixedModels
        expr: count by (model) (count by (model, version) (newsvoices_model_info{job="newsvoices"})) > 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Replicas run different versions of the {{ $labels.model }} model. Finish the rollout."

      - alert: NewsvoicesApiErrors
        expr: |
          sum(rate(newsvoices_request_seconds_count{job="newsvoices", route!~"healthz|readyz|metrics", status=~"5.."}[10m]))
          / sum(rate(newsvoices_request_seconds_count{job="newsvoices", route!~"healthz|readyz|metrics"}[10m])) > 0.05
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The API fails over 5% of its requests. Read its log."
