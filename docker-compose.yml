# See docs/deployment.md. The three settings without a default go in a file named .env beside this one.
name: intentloom

x-app: &app
  build: .
  init: true
  restart: unless-stopped
  environment:
    INTENTLOOM_URL: ${INTENTLOOM_URL:?the address that people type, such as https://intents.example.org}
    INTENTLOOM_SECRET_KEY: ${INTENTLOOM_SECRET_KEY:?make one with openssl rand -hex 32}
    DATABASE_URL: postgresql://intentloom:${POSTGRES_PASSWORD:?make one with openssl rand -hex 32}@postgres/intentloom
    REDIS_URL: redis://redis:6379/0
  volumes:
    - models:/models
    - backups:/backups

x-worker: &worker
  <<: *app
  cpu_shares: 64 # of 1024: on a busy host, answers come first
  depends_on:
    web: { condition: service_healthy } # it migrates the database
    redis: { condition: service_healthy }
  healthcheck:
    test: [CMD, intentloom, worker, --check]
    interval: 60s
    timeout: 20s
    start_period: 30s

services:
  web:
    <<: *app
    command: [intentloom, serve, --host, 0.0.0.0, --port, "8000"]
    ports: ["127.0.0.1:${INTENTLOOM_PORT:-8000}:8000"]
    depends_on:
      postgres: { condition: service_healthy }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s
      timeout: 10s
      start_period: 60s

  refit-worker:
    <<: *worker
    command: [intentloom, worker, --queue, quick]
    scale: ${REFIT_WORKERS:-1}

  long-worker:
    <<: *worker
    command: [intentloom, worker, --queue, long]
    scale: ${LONG_WORKERS:-1}

  postgres:
    image: postgres:17
    shm_size: 256m # for parallel queries; Docker gives 64
    restart: unless-stopped
    environment:
      POSTGRES_USER: intentloom
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?make one with openssl rand -hex 32}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, intentloom]
      interval: 5s

  # Redis holds nothing that matters: jobs live in PostgreSQL, and are sent again.
  redis:
    image: redis:7
    restart: unless-stopped
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  postgres:
  redis:
  models:
  backups:
