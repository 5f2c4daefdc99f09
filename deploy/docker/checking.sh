# shellcheck shell=bash
# What the checks of Compose and Kubernetes share. Sourcing it builds the image $name from
# dist/linkfold, and moves to a temporary folder that holds the example. The check defines
# remove_containers, which is called at its exit.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
name=linkfold-check-$$

say() { echo "[${SECONDS}s] $*"; }

fail() {
    echo "failed: $*" >&2
    exit 1
}

linkfold() { "$root/dist/linkfold" "$@"; }

# await WHAT COMMAND...: repeats the command until it succeeds.
await() {
    local what=$1 deadline=$((SECONDS + 180))
    shift
    until "$@"; do
        ((SECONDS < deadline)) || fail "waited in vain until $what"
        sleep 0.5
    done
    say "$what"
}

# expect_key_in_first_only COORDINATOR WORKER, which are containers.
expect_key_in_first_only() {
    docker cp "$1:/access" - >coordinator.tar
    docker cp "$2:/access" - >worker.tar
    [ "$(grep --files-with-matches 'PRIVATE KEY' coordinator.tar worker.tar)" = coordinator.tar ] ||
        fail "the private key should be with the coordinator, and with it alone"
    say "the private key is with the coordinator alone"
}

# Compares the report in a folder with that of study.toml run on this machine alone.
expect_bytes_of_local_run() {
    LINKFOLD_LOG=warn linkfold run study.toml --out local >/dev/null
    diff --recursive --brief --exclude='access.*' --exclude='store.sqlite*' --exclude=timings.json \
        local "$1" || fail "the report differs from a local run's"
    say "the report has the bytes of a local run"
}

clean_up() {
    set +e
    remove_containers >/dev/null 2>&1
    docker rmi "$name" >/dev/null
    rm -rf "$folder"
}

[ -x "$root/dist/linkfold" ] || fail "there is no dist/linkfold; deploy/docker/build-static.sh makes it"
docker build --quiet --file "$root/deploy/docker/Dockerfile" --target prebuilt --tag "$name" "$root" >/dev/null
folder=$(mktemp -d)
trap clean_up EXIT
cd "$folder" || exit
linkfold init --example . 2>/dev/null
