# shorten with its own HTTPS. From the top of a clone:
#   echo SHORTEN_DOMAIN=s.example.com > deploy/.env
#   docker compose -f deploy/compose.yaml up -d --build
name: shorten

services:
  shorten:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    restart: unless-stopped
    # Each flag of `shorten serve` is a variable: --acme-email is SHORTEN_ACME_EMAIL.
    environment:
      SHORTEN_DOMAIN: ${SHORTEN_DOMAIN:?name your domain in deploy/.env}
      SHORTEN_BACKUP_DIR: /data/backups
    ports:
      - "80:80"
      - "443:443"
    volumes:
      - data:/data
    # Open requests get 20 seconds to finish, and Docker would wait only 10.
    stop_grace_period: 30s
    # The server is not root, and needs this for its two ports.
    sysctls:
      net.ipv4.ip_unprivileged_port_start: 0
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  data:
