# The gate and its Postgres. Run `signoff-gate setup` in this folder first; see docs/install.md.
name: signoff-gate

services:
  gate:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    env_file: signoff-gate.env
    environment:
      GITHUB_PRIVATE_KEY_PATH: /run/secrets/key
      DATABASE_URL: postgres://gate:${POSTGRES_PASSWORD:?set it in deploy/.env, in letters and digits}@postgres/gate
    secrets: [key]
    # Loopback only: put a proxy that speaks HTTPS in front.
    ports: ["127.0.0.1:8080:8080"]
    depends_on:
      postgres:
        condition: service_healthy
    restart: unless-stopped
    stop_grace_period: 45s
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  postgres:
    image: postgres:17-trixie
    environment:
      POSTGRES_USER: gate
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which stays closed while the first start sets the database up.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=gate]
      interval: 5s
      retries: 12
    restart: unless-stopped

secrets:
  key:
    # Mounted with its owner and mode, so the image's user must own it: sudo chown 65532 signoff-gate.pem
    file: signoff-gate.pem

volumes:
  postgres:
