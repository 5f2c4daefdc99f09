# A lasting coordinator and its workers on one machine. See docs/deployment.md.
#   docker compose up --detach --scale worker=3

x-linkfold: &linkfold
  image: ${LINKFOLD_IMAGE:-linkfold}
  pull_policy: never
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-lasting: &lasting
  restart: unless-stopped
  depends_on:
    access: { condition: service_completed_successfully }

services:
  # Makes the credentials at the first start, and keeps them at later ones.
  access:
    <<: *linkfold
    build:
      context: ../..
      dockerfile: deploy/docker/Dockerfile
    command: access --out /access --advertise coordinator:7070
    network_mode: none
    volumes:
      - access:/access

  coordinator:
    <<: [*linkfold, *lasting]
    command: coordinator --state /state --listen 0.0.0.0:7070 --access /access/access.json
    volumes:
      - access:/access:ro
      - state:/state

  worker:
    <<: [*linkfold, *lasting]
    command: worker --access /access/access.json
    # A worker runs as many folds at once as it has cores. 0 is all of the machine's.
    cpus: ${LINKFOLD_WORKER_CPUS:-0}
    volumes:
      - access:/access:ro
      # Hides the coordinator's private key.
      - /dev/null:/access/access.key:ro
    # Folds go to external models through temporary files.
    tmpfs: [/tmp]

volumes:
  access:
  state:
