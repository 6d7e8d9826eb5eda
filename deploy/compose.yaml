# PostgreSQL, two planners of which one leads, and Caddy. docs/containers.md is the guide.
name: planner

x-planner: &planner
  build: ..
  command:
    - serve
    - --host=0.0.0.0
    - --port=7707
    - --url=${PLANNER_ADDRESS:?Set it in .env, such as https://planner.example.org}
    - --log-format=json
  environment:
    PLANNER_DATABASE: postgresql://planner@postgres/planner
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?Set it in .env, such as from openssl rand -hex 24}
  depends_on:
    postgres:
      condition: service_healthy
  init: true
  restart: unless-stopped

services:
  postgres:
    image: docker.io/library/postgres:17
    environment:
      POSTGRES_USER: planner
      POSTGRES_PASSWORD: *password
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which the server that sets up a new database does not listen on.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=planner]
      interval: 2s
      retries: 30
    restart: unless-stopped

  planner-a:
    <<: *planner
    hostname: planner-a
    volumes:
      - home-a:/var/lib/planner
      - backups:/backups
      - ./config.toml:/var/lib/planner/config.toml:ro

  planner-b:
    <<: *planner
    hostname: planner-b
    volumes:
      - home-b:/var/lib/planner
      - backups:/backups
      - ./config.toml:/var/lib/planner/config.toml:ro

  caddy:
    image: docker.io/library/caddy:2
    environment:
      PLANNER_ADDRESS: ${PLANNER_ADDRESS:?Set it in .env, such as https://planner.example.org}
    ports:
      - "80:80"
      - "443:443"
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    restart: unless-stopped

volumes:
  database:
  home-a:
  home-b:
  backups:
  certificates:
