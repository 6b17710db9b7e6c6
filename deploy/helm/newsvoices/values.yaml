# See docs/deployment.md. `image.repository` and `settings.kafka_brokers` have no default.

# The name of a Secret that you make. It needs the keys `db` (a postgresql:// URL) and `token`, and with SASL
# `kafka_username` and `kafka_password`. It may hold `commenter_key` and `proxy`.
secret: newsvoices

# The name of a Secret whose `ca.crt` signed the brokers' certificates. It turns TLS on.
kafkaCaSecret: ""

image:
  repository: ""
  # The chart's appVersion when empty.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Any setting but a secret, in lower case and without the NEWSVOICES_ prefix.
settings:
  kafka_brokers: ""
  kafka_prefix: newsvoices
  kafka_partitions: 12
  kafka_replication: 3
  kafka_tls: false
  kafka_sasl_mechanism: ""
  log_format: json

# These hold for every service, and for the two hooks. A service's own values are merged over them.
defaults:
  # With KEDA, the least number, which may be 0.
  replicas: 1
  # Used with KEDA only, and capped at settings.kafka_partitions.
  maxReplicas: 12
  # Added to the image's tag.
  tagSuffix: ""
  settings: {}
  resources:
    requests: {cpu: 250m, memory: 256Mi}
    limits: {memory: 1Gi}
  strategy: {}
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  runtimeClassName: ""
  # For files that settings name, such as `models` and `sections`.
  volumes: []
  volumeMounts: []

# A stage's memory limit must leave each worker its `worker_megabytes` (2048), on top of its models.
# Then a page that takes more costs one dead letter. With less, the kernel kills the pod at each try.
services:
  crawler:
    resources:
      limits: {memory: 2Gi}
  extractor:
    resources:
      requests: {cpu: 1, memory: 384Mi}
      limits: {memory: 3Gi}
  byline:
    resources:
      requests: {memory: 384Mi}
      limits: {memory: 3Gi}
  tagger:
    resources:
      requests: {cpu: 1, memory: 512Mi}
      limits: {memory: 3Gi}
  aggregator:
    # Writers take turns at the store, so a second adds little.
    maxReplicas: 1
  api:
    resources:
      requests: {memory: 512Mi}
      limits: {memory: 2Gi}

keda:
  enabled: false
  # Waiting events for each replica. The crawler pauses at 2,000 unfinished pages, so lag seldom passes that.
  lagThreshold: 100

monitoring:
  # The first two need the Prometheus Operator. The third is a ConfigMap for Grafana's sidecar.
  serviceMonitor: false
  alerts: false
  dashboard: false
  # Labels by which your Prometheus selects monitors and rules.
  labels: {}

networkPolicy:
  enabled: false
  # NetworkPolicy peers that may read every service's metrics, and those that may reach the dashboard and the API.
  monitors: []
  clients: []
  # NetworkPolicy egress rules for each thing that a service uses. Add `to` to narrow the first two.
  egress:
    kafka:
      - ports: [{port: 9092, endPort: 9098}]
    store:
      - ports: [{port: 5432}]
    web:
      - to:
          - ipBlock:
              cidr: 0.0.0.0/0
              except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
          - ipBlock:
              cidr: 2000::/3
