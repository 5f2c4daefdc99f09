#!/usr/bin/env bash
# Runs the example on the Compose cluster with three workers. One is killed, one is cut off the
# network until its lease lapses, and the coordinator is killed and started again. The report must
# have the bytes of a local run.
# Needs Docker, Compose, jq and dist/linkfold. COMPOSE stands in for `docker compose`.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/checking.sh"

read -ra compose_command <<<"${COMPOSE:-docker compose}"
network=${name}_default

# The workers get so little CPU at first that the run outlasts the faults.
compose() {
    LINKFOLD_IMAGE=$name LINKFOLD_WORKER_CPUS=0.05 "${compose_command[@]}" \
        --project-name "$name" --file "$root/deploy/docker/compose.yaml" "$@"
}

remove_containers() { compose down --volumes --timeout 0; }

client() {
    docker run --rm --network "$network" --user "$(id -u):$(id -g)" --volume "$PWD:/work" \
        --workdir /work "$name" "$@" --access access.json
}

# Whether the coordinator's status passes a jq test.
holds() { client status --json 2>/dev/null | jq --exit-status "$1" >/dev/null; }

# A jq test of the worker in a container, whose host name begins the worker's name.
worker() { echo "any(.workers[]; (.name | startswith(\"${1:0:12}\")) and ${2:-true})"; }

expect_unfinished() {
    local open
    open=$(client status --json | jq '.runs[0] | .tasks - .done')
    ((open > 0)) || fail "the run ended too early to meet the fault"
    say "  $open tasks are still to do"
}

sed -i 's/^k = 5$/&\nrepeats = 4/' study.toml
compose up --detach --no-build --scale worker=3
coordinator=$(compose ps --quiet coordinator)
mapfile -t workers < <(compose ps --quiet worker)
killed=${workers[0]} cut_off=${workers[1]} untouched=${workers[2]}
docker cp "$coordinator:/access/access.json" . >/dev/null
await "three workers have joined" holds '.workers | length == 3'
expect_key_in_first_only "$coordinator" "$untouched"

run=$(client submit study.toml)
await "results are coming in" holds '.runs[0].done > 0'

await "the first worker is computing" holds "$(worker "$killed" '.busy > 0')"
docker kill "$killed" >/dev/null
await "it was killed, and the coordinator has noticed" holds "$(worker "$killed") | not"
expect_unfinished

await "the second worker is computing" holds "$(worker "$cut_off" '.busy > 0')"
docker network disconnect "$network" "$cut_off"
await "it was cut off, and its lease has lapsed" holds "$(worker "$cut_off") | not"
docker network connect "$network" "$cut_off"
await "it is back on the network, and computing" holds "$(worker "$cut_off" '.busy > 0')"
expect_unfinished

docker kill "$coordinator" >/dev/null
docker start "$coordinator" >/dev/null
await "the coordinator was killed and started, and has kept its results" holds '.runs[0].reused > 0'
await "both workers have found it again" holds '.workers | length == 2'
expect_unfinished

docker update --cpus 1 "$cut_off" "$untouched" >/dev/null
client watch "$run"
client report "$run" --out results >/dev/null
expect_bytes_of_local_run results
