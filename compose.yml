# Hawk with PostgreSQL and a small Dask cluster:
#   HAWK_PASSWORD=... docker compose up --build --scale worker=4
x-hawk: &hawk
  build: .
  image: hawk-wps
  init: true
  restart: unless-stopped

services:
  web:
    <<: *hawk
    command:
      - hawk
      - start
      - --bind-host=0.0.0.0
      - --database=postgresql://hawk@database/hawk
      - --scheduler=tcp://scheduler:8786
      - --parallelprocesses=4  # as many as there are workers
    environment:
      PGPASSWORD: ${HAWK_PASSWORD:?Set HAWK_PASSWORD}
    ports: ["127.0.0.1:5000:5000"]
    volumes: ["state:/data"]
    depends_on:
      database: { condition: service_healthy }

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: hawk
      POSTGRES_PASSWORD: ${HAWK_PASSWORD:?Set HAWK_PASSWORD}
    volumes: ["jobs:/var/lib/postgresql/data"]
    healthcheck:
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=hawk"]
      interval: 5s

  # Whoever reaches the scheduler can run code on the workers, so its port is not published.
  scheduler:
    <<: *hawk
    command: ["dask", "scheduler", "--no-dashboard"]
    healthcheck: { disable: true }

  worker:
    <<: *hawk
    command: ["dask", "worker", "tcp://scheduler:8786", "--no-dashboard", "--nthreads=1"]
    healthcheck: { disable: true }

volumes:
  state:
  jobs:
