# Copy deploy/example.env to .env, fill it in, and run `docker compose up -d`.
# docs/deployment.md says more.
name: skysift

x-skysift: &skysift
  build: .
  restart: unless-stopped
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: &logging
    driver: local  # it rotates
  environment:
    DATABASE_URL: postgres://skysift@postgres:5432/skysift
    # Outside the address, where some characters would need escaping.
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?copy deploy/example.env to .env and set it there}
    REDIS_URL: redis://redis:6379/0
    SKYSIFT_URL: ${SKYSIFT_URL:-}
    SKYSIFT_HOSTS: ${SKYSIFT_HOSTS:-}
    SKYSIFT_PROXIES: ${SKYSIFT_PROXIES:-}
    SKYSIFT_WATCH_ROOTS: /originals
    SKYSIFT_STALL_SECONDS: ${SKYSIFT_STALL_SECONDS:-300}
    SKYSIFT_DEAD_SECONDS: ${SKYSIFT_DEAD_SECONDS:-25}
    SKYSIFT_WEIGHTS: ${SKYSIFT_WEIGHTS:-}
    SKYSIFT_LOG_FORMAT: ${SKYSIFT_LOG_FORMAT:-json}
    SKYSIFT_LOG_LEVEL: ${SKYSIFT_LOG_LEVEL:-WARNING}
  volumes:
    - home:/data
    - backups:/backups
    - weights:/home/skysift/.cache
    - type: bind
      source: ${SKYSIFT_ORIGINALS:?name the folder of the cameras' files in .env}
      target: /originals
      read_only: true
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

x-worker: &worker
  cpu_shares: 128  # of 1024: people who label come before screening
  <<: *skysift
  healthcheck:
    test: [CMD, skysift, doctor, database, broker]
    interval: 60s
    timeout: 30s
    start_period: 60s

services:
  web:
    <<: *skysift
    command: skysift serve --no-worker --host 0.0.0.0 --port 8000
    ports: ["${SKYSIFT_LISTEN:-127.0.0.1:8000}:8000"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - from http.client import HTTPConnection as To; web = To('127.0.0.1:8000'); web.request('GET', '/healthz'); exit(web.getresponse().status != 200)
      interval: 15s
      timeout: 15s
      start_period: 60s

  worker:
    <<: *worker
    # It runs the models too, unless .env switches the GPU's worker on.
    command: skysift worker ${COMPOSE_PROFILES:+--queue cpu}

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    command: skysift worker --queue gpu
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

  postgres:
    image: postgres:17
    restart: unless-stopped
    logging: *logging
    command: postgres -c max_connections=300  # a running job holds up to three
    shm_size: 256mb
    environment:
      POSTGRES_USER: skysift
      POSTGRES_PASSWORD: *password
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      # By TCP: while it first sets itself up, it answers on its socket only.
      test: [CMD, pg_isready, -h, 127.0.0.1, -p, "5432", -U, skysift]
      interval: 5s
      start_period: 60s

  redis:
    image: redis:7
    restart: unless-stopped
    logging: *logging
    command: [redis-server, --port, "6379", --save, ""]  # jobs are kept in PostgreSQL
    healthcheck:
      test: [CMD, redis-cli, -e, -p, "6379", ping]
      interval: 5s

volumes:
  home:
  backups:
  weights:
  database:
