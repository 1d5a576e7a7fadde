# For development: the default secrets below are public, and the ports are published on loopback only.
#
# Compose fills ${...} from the shell and from .env. That file is written for `npm start`, so only the
# published ports and the secrets are taken from it, never an address used inside a container.
name: convoy-ledger

x-ledger-environment: &ledger-environment
  DATABASE_URL: postgres://ledger:${POSTGRES_PASSWORD:-development-only}@postgres:5432/ledger
  KAFKA_BROKERS: kafka:19092
  # DEVELOPMENT ONLY. Set API_KEYS (name:role:secret) to replace it.
  API_KEYS: ${API_KEYS:-development:admin:development-only-not-a-secret}

services:
  kafka:
    image: apache/kafka:4.1.1
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_LISTENERS: INTERNAL://:19092,EXTERNAL://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: INTERNAL://kafka:19092,EXTERNAL://127.0.0.1:${LOCAL_KAFKA_PORT:-9092}
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INTERNAL:PLAINTEXT,EXTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: 'false'
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      # A lone broker has no replica to lean on: what it acknowledges must be on disk.
      KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: 1
      KAFKA_OFFSETS_TOPIC_NUM_PARTITIONS: 3
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_NUM_PARTITIONS: 3
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    ports:
      - 127.0.0.1:${LOCAL_KAFKA_PORT:-9092}:9092
    volumes:
      - kafka:/var/lib/kafka/data
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, 'kafka:19092', --list]
      interval: 15s
      timeout: 30s
      start_period: 60s
    stop_grace_period: 60s
    restart: unless-stopped

  postgres:
    image: postgres:17
    command: postgres -c max_connections=200 -c shared_buffers=512MB -c max_wal_size=8GB -c checkpoint_timeout=15min -c jit=off
    environment:
      POSTGRES_USER: ledger
      POSTGRES_DB: ledger
      # DEVELOPMENT ONLY. Read once, when the volume is created. It also goes into a URL, so keep it URL-safe.
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-development-only}
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale=C
    shm_size: 256mb
    ports:
      - 127.0.0.1:${LOCAL_POSTGRES_PORT:-54329}:5432
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the image's first-run server answers on its socket and then shuts down.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=ledger]
      interval: 3s
      start_period: 60s
    stop_grace_period: 60s
    restart: unless-stopped

  # Only a cache of webhook repeats: it keeps nothing on disk, and may forget at any time.
  redis:
    image: valkey/valkey:8
    command: [valkey-server, --save, '', --maxmemory, 256mb, --maxmemory-policy, allkeys-lru]
    healthcheck:
      test: [CMD, valkey-cli, ping]
      interval: 3s
    restart: unless-stopped

  topics:
    build: .
    command: node dist/main.js topics create --replication 1 --min-insync-replicas 1
    environment: *ledger-environment
    healthcheck:
      disable: true
    depends_on:
      kafka: { condition: service_healthy }

  ledger:
    build: .
    command: node dist/main.js serve
    init: true
    environment:
      <<: *ledger-environment
      REDIS_URL: redis://redis:6379
      # To take webhooks, mount a sources file and name it in WEBHOOK_SOURCES_FILE, add its secrets,
      # and set ROLES: api,ledger,webhook-receiver,webhook-store
      HOST: 0.0.0.0
      PORT: 3000
    ports:
      - 127.0.0.1:${PORT:-3000}:3000
    # Its health check, on /health/ready, is in the Dockerfile.
    depends_on:
      kafka: { condition: service_healthy }
      postgres: { condition: service_healthy }
      topics: { condition: service_completed_successfully }
    stop_grace_period: 60s
    restart: unless-stopped

volumes:
  kafka:
  postgres:
