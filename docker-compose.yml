# The five services on Kafka and PostgreSQL, with the dashboard. See docs/deployment.md.
# .env holds the two secrets, POSTGRES_PASSWORD and NEWSVOICES_TOKEN, and any other setting.
name: newsvoices

x-container: &container
  restart: unless-stopped
  networks: [backend]
  logging: {driver: local}
  security_opt: ["no-new-privileges:true"]

x-environment: &environment
  NEWSVOICES_HOST: 0.0.0.0
  NEWSVOICES_PORT: 8000
  NEWSVOICES_KAFKA_BROKERS: kafka:9092
  # All of .env reaches each container, except these secrets. Those that need one get it back below.
  POSTGRES_PASSWORD: ""
  NEWSVOICES_COMMENTER_KEY: ""
  NEWSVOICES_PROXY: ""
  NEWSVOICES_TOKEN: ""

x-store-environment: &store-environment
  <<: *environment
  NEWSVOICES_DB: postgresql://newsvoices@postgres/newsvoices
  # Outside the URL, a password may hold any character.
  PGPASSWORD: &password ${POSTGRES_PASSWORD:?set it in .env, as docs/deployment.md shows}

x-newsvoices: &newsvoices
  <<: *container
  build: {context: ., dockerfile: deploy/Dockerfile, target: cpu}
  env_file: [{path: .env, required: false}]
  environment: *environment
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]

x-service: &service
  <<: *newsvoices
  stop_grace_period: 30s
  depends_on:
    migrate: {condition: service_completed_successfully}
    topics: {condition: service_completed_successfully}
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - >-
        import http.client; server = http.client.HTTPConnection("127.0.0.1", 8000);
        server.request("GET", "/readyz"); raise SystemExit(server.getresponse().status != 200)
    interval: 15s
    timeout: 10s
    start_period: 2m

services:
  kafka:
    <<: *container
    image: apache/kafka:4.3.1
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: ["kafka:/var/lib/kafka/data"]
    stop_grace_period: 1m
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "localhost:9092", --list]
      interval: 1m
      timeout: 30s
      start_period: 2m
      start_interval: 3s

  postgres:
    <<: *container
    image: postgres:18
    environment:
      POSTGRES_USER: newsvoices
      POSTGRES_PASSWORD: *password
    volumes: ["postgres:/var/lib/postgresql"]
    shm_size: 256mb
    stop_grace_period: 1m
    healthcheck:
      # Over TCP, since the server that sets up a new volume listens only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, newsvoices]
      interval: 10s
      start_period: 1m

  migrate:
    <<: *newsvoices
    command: [migrate]
    environment: *store-environment
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  topics:
    <<: *newsvoices
    command: [topics]
    restart: "no"
    depends_on:
      kafka: {condition: service_healthy}

  crawler:
    <<: *service
    command: [service, crawler]
    environment:
      <<: *store-environment
      NEWSVOICES_PROXY: ${NEWSVOICES_PROXY:-}
      # Named here so that deploy/compose/demo.env can set them.
      NEWSVOICES_ALLOW_PRIVATE: ${NEWSVOICES_ALLOW_PRIVATE:-}
      NEWSVOICES_HOST_DELAY: ${NEWSVOICES_HOST_DELAY:-}
    networks: [backend, outside]

  extractor:
    <<: *service
    command: [service, extractor]

  byline:
    <<: *service
    command: [service, byline]
    environment:
      <<: *environment
      NEWSVOICES_COMMENTER_KEY: ${NEWSVOICES_COMMENTER_KEY:-}

  tagger:
    <<: *service
    command: [service, tagger]

  aggregator:
    <<: *service
    command: [service, aggregator]
    environment: *store-environment

  api:
    <<: *service
    command: [serve]
    environment:
      <<: *store-environment
      NEWSVOICES_TOKEN: ${NEWSVOICES_TOKEN:?set it in .env, as docs/deployment.md shows}
    networks: [backend, outside]
    ports: ["127.0.0.1:${NEWSVOICES_PORT:-8000}:8000"]

  tagger-gpu:
    <<: *service
    profiles: [gpu]
    build: {context: ., dockerfile: deploy/Dockerfile, target: gpu}
    command: [service, tagger]
    environment:
      <<: *environment
      NEWSVOICES_DEVICE: cuda
      NEWSVOICES_WORKERS: ${GPU_WORKERS:-8}
    networks:
      backend: {aliases: [tagger]}
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

  outlets:
    <<: *newsvoices
    profiles: [demo]
    entrypoint: [sh, -ec]
    command:
      - |
        if [ "${COMPOSE_PROJECT_NAME}" != newsvoices-demo ]; then
          echo "Invented outlets need a store of their own; add --env-file .env --env-file deploy/compose/demo.env" >&2
          exit 2
        fi
        newsvoices demo --outlets-only --host outlets > /tmp/feeds.tsv &
        until [ -s /tmp/feeds.tsv ]; do kill -0 $$!; sleep 1; done
        newsvoices feeds add /tmp/feeds.tsv
        wait $$!
    environment: *store-environment
    restart: "no"
    depends_on:
      migrate: {condition: service_completed_successfully}

  prometheus:
    <<: *container
    profiles: [monitoring]
    image: prom/prometheus:v3.12.0
    volumes:
      - ./deploy/compose/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./deploy/helm/newsvoices/files/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus
    networks: [backend, outside]
    ports: ["127.0.0.1:9090:9090"]
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:9090/-/ready"]
      start_period: 1m

  grafana:
    <<: *container
    profiles: [monitoring]
    image: grafana/grafana:13.3.1
    # It has no account, and so no password: it shows one dashboard, of metrics that name nobody.
    environment:
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/newsvoices.json
    volumes:
      - ./deploy/compose/grafana-datasources.yml:/etc/grafana/provisioning/datasources/newsvoices.yml:ro
      - ./deploy/compose/grafana-dashboards.yml:/etc/grafana/provisioning/dashboards/newsvoices.yml:ro
      - ./deploy/helm/newsvoices/files/dashboard.json:/etc/grafana/dashboards/newsvoices.json:ro
    networks: [outside]
    ports: ["127.0.0.1:3000:3000"]
    depends_on: [prometheus]
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:3000/api/health"]
      start_period: 1m

networks:
  # What parses strangers' pages has no way out of this one.
  backend: {internal: true}
  outside: {}

volumes:
  kafka: {}
  postgres: {}
  prometheus: {}
