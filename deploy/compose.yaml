# Make ./secrets with logins.py first; see docs/deployment.md.
name: wifix

x-wifix: &wifix
  image: wifix
  pull_policy: never
  restart: unless-stopped
  working_dir: /run/secrets
  depends_on: [broker, redis]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  broker:
    image: eclipse-mosquitto:2.0
    restart: unless-stopped
    command: [mosquitto, -c, /etc/mosquitto.conf]
    working_dir: /mosquitto/data
    ports: ["8883:8883"]
    volumes:
      - ./mosquitto/mosquitto.conf:/etc/mosquitto.conf:ro
      - ./secrets/mosquitto:/run/secrets:ro
      - broker:/mosquitto/data

  redis:
    image: redis:7.2
    restart: unless-stopped
    command: [redis-server, /etc/redis.conf]
    ports: ["127.0.0.1:6380:6380"]
    volumes:
      - ./redis/redis.conf:/etc/redis.conf:ro
      - ./secrets/redis:/run/secrets:ro
      - redis:/data

  # More of them: docker compose up -d --scale worker=4
  worker:
    <<: *wifix
    command: [worker, /data/model.wifix, --layout, /data/site.json, --wait, --metrics, "0.0.0.0:9100"]
    env_file: secrets/worker/env
    expose: ["9100"]
    volumes:
      - ./secrets/worker:/run/secrets:ro
      - site:/data:ro
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9100/healthz')"]
      start_period: 30s

  web:
    <<: *wifix
    command: [serve, /data/model.wifix, --layout, /data/site.json, --folder, /data, --host, 0.0.0.0, --port, "8000"]
    env_file: secrets/web/env
    # Plain HTTP: put a TLS proxy in front before opening it to other hosts.
    ports: ["127.0.0.1:8000:8000"]
    volumes:
      - ./secrets/web:/run/secrets:ro
      - site:/data
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      start_period: 30s

volumes:
  broker:
  redis:
  site:
