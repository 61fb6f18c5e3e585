# A small fleet on one machine; see docs/guides/fleet.md. Temporal has no authentication
# here, so it is on a network that only these containers can reach.
#
#   docker compose up --build --detach
#   docker compose run --rm skeptic backlog -R OWNER/REPO
name: skeptic

x-skeptic: &skeptic
  build: .
  # A name with no value is passed on from the shell or from .env, if it is set there.
  environment:
    TEMPORAL_ADDRESS: temporal:7233
    SKEPTIC_STORE: /store
    SKEPTIC_MODEL:
    SKEPTIC_PANEL:
    SKEPTIC_MODEL_API:
    SKEPTIC_MODEL_CONTEXT:
    SKEPTIC_MODEL_OUTPUT:
    SKEPTIC_MODEL_EFFORT:
    SKEPTIC_MODEL_TIMEOUT:
    OPENAI_API_KEY:
    OPENAI_BASE_URL:
    GH_HOST:
    GH_TOKEN:
    GH_ENTERPRISE_TOKEN:
  networks: [default, temporal]
  depends_on:
    namespace: {condition: service_completed_successfully}

x-admin: &admin
  image: temporalio/admin-tools:1.32.0
  entrypoint: [sh, -ec]
  networks: [temporal]

x-password: &password ${POSTGRES_PASSWORD:-temporal}

services:
  worker:
    <<: *skeptic
    command: [skeptic-worker, --listen, "9464"] # on the container's own loopback, for the health check
    volumes: ["store:/store"]
    deploy: {replicas: 2}
    restart: unless-stopped
    stop_grace_period: 30s # longer than --drain
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:9464/readyz"]
      interval: 10s
      start_period: 30s

  skeptic:
    <<: *skeptic
    profiles: [command] # only for `docker compose run`
    entrypoint: [tini, --, skeptic]
    command: [--help]
    volumes: ["store:/store", "command:/home/skeptic"]

  # Only for `docker compose up ui`. It has no login, so whoever reaches it reads every run.
  ui:
    image: temporalio/ui:2.54.1
    profiles: [ui]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_DISABLE_WRITE_ACTIONS: "true" # so no one can approve a plan there
    networks: [default, temporal]
    ports: ["127.0.0.1:8233:8080"]
    depends_on:
      temporal: {condition: service_healthy}

  # The workers add the search attributes themselves.
  namespace:
    <<: *admin
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    command:
      - |
        for try in $$(seq 60); do
          temporal operator namespace describe --namespace default && exit 0
          temporal operator namespace create --namespace default --retention 720h || true
          sleep 2
        done
        exit 1
    depends_on:
      temporal: {condition: service_healthy}

  temporal:
    image: temporalio/server:1.32.0
    environment:
      DB: postgres12
      DB_PORT: 5432
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: *password
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/dynamic.yaml
    configs: [{source: dynamic, target: /etc/temporal/dynamic.yaml}]
    networks: [temporal]
    restart: unless-stopped
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
      interval: 5s
      retries: 60
    depends_on:
      schema: {condition: service_completed_successfully}

  # Each of these steps does nothing the second time.
  schema:
    <<: *admin
    environment:
      SQL_PLUGIN: postgres12
      SQL_HOST: postgres
      SQL_PORT: 5432
      SQL_USER: temporal
      SQL_PASSWORD: *password
    command:
      - |
        prepare() {
          temporal-sql-tool --database "$$1" create
          temporal-sql-tool --database "$$1" setup-schema -v 0.0
          temporal-sql-tool --database "$$1" update-schema -d "/etc/temporal/schema/postgresql/v12/$$2/versioned"
        }
        prepare temporal temporal
        prepare temporal_visibility visibility
    depends_on:
      postgres: {condition: service_healthy}

  postgres:
    image: postgres:16
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: *password
    networks: [temporal]
    volumes: ["postgres:/var/lib/postgresql/data"]
    restart: unless-stopped
    healthcheck:
      # Over TCP, which is closed while a new database is being made.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, temporal]
      interval: 3s
      retries: 60

networks:
  temporal:
    internal: true
    # With no address on the bridge, the machine's accounts have no route to it.
    driver_opts: {com.docker.network.bridge.inhibit_ipv4: "true"}

configs:
  dynamic:
    content: |
      frontend.enableServerVersionCheck: [{value: false}] # it calls home

volumes:
  postgres:
  store:
  command:
