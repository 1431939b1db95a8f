# ASSIZE_TOKEN=a-long-secret docker compose --file infra/compose.yaml up --build
name: assize

x-assize: &assize
  image: assize
  build:
    context: ..
    dockerfile: infra/Dockerfile
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-queue-is-up: &queue-is-up
  queue:
    condition: service_healthy

services:
  queue:
    image: valkey/valkey:8-alpine
    # The runner adds lost jobs again, so the queue needs no disk.
    command: [valkey-server, --save, "", --maxmemory-policy, noeviction]
    healthcheck:
      test: [CMD, valkey-cli, ping]
      interval: 2s
      retries: 15

  worker:
    <<: *assize
    command: [worker, "${BENCHMARK:-react}", --queue, "redis://queue:6379"]
    depends_on: *queue-is-up
    restart: unless-stopped
    deploy:
      replicas: ${WORKERS:-3}

  runner:
    <<: *assize
    command: [
      run,
      "${BENCHMARK:-react}",
      --seeds,
      "5",
      --queue,
      "redis://queue:6379",
      --store,
      /store,
    ]
    depends_on: *queue-is-up
    volumes: ["store:/store"]

  status:
    <<: *assize
    command: [status, --store, /store]
    depends_on:
      runner:
        condition: service_completed_successfully
    volumes: ["store:/store:ro"]

  dashboard:
    <<: *assize
    command: [serve, --host, 0.0.0.0, --port, "8000", --store, /store]
    environment:
      ASSIZE_TOKEN: ${ASSIZE_TOKEN:?The dashboard needs a token}
    ports: ["127.0.0.1:8000:8000"]
    restart: unless-stopped
    volumes: ["store:/store"]

volumes:
  store:
