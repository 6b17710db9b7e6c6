global:
  scrape_interval: 15s
  evaluation_interval: 1m

rule_files: [alerts.yml]

scrape_configs:
  - job_name: newsvoices
    # A service's name resolves to all of its replicas.
    dns_sd_configs:
      - names: [crawler, extractor, byline, tagger, aggregator, api]
        type: A
        port: 8000
    relabel_configs:
      - source_labels: [__meta_dns_name]
        target_label: component
