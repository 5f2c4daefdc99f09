#!/usr/bin/env bash
# Renders the manifests and validates them against Kubernetes' schemas. Then it runs each pod as a
# Docker container, with the pod's arguments, mounts, user and limits, and submits the example
# through a forwarded port. The report must have the bytes of a local run.
# Needs Docker, kubectl, kubernetes-validate (from PyPI), jq, curl and dist/linkfold, but no cluster.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../docker/checking.sh"

remove_containers() {
    docker rm --force --volumes "$name-coordinator" "$name-worker"
    docker volume ls --quiet --filter "name=^$name-" | xargs docker volume rm
    docker network rm "$name"
}

# pod COMPONENT FILTER and service FILTER: what a jq filter picks from the rendered spec.
pod() { jq --raw-output ".spec.template.spec | select(.containers[0].name == \"$1\") | $2" manifests.json; }
service() { jq --raw-output "select(.kind == \"Service\") | $1" manifests.json; }

# Where this machine reaches the coordinator's port of a name.
forwarded() {
    docker port "$name-coordinator" "$(pod coordinator ".containers[0].ports[] | select(.name == \"$1\").containerPort")"
}

# Makes a pod's volume as the kubelet does: it belongs to root and to the pod's fsGroup, and a
# Secret's holds the files that the pod asks for.
make_volume() {
    local component=$1 volume=$2 contents=$1-$2 file helper
    local secret=".volumes[] | select(.name == \"$volume\").secret // empty"
    mkdir --mode=2775 "$contents"
    for file in $(pod "$component" "$secret | .items // [{key: (\"access.json\", \"access.key\")}] | .[].key"); do
        install --mode="$(printf %o "$(pod "$component" "$secret | .defaultMode")")" "secret/$file" "$contents"
    done
    helper=$(docker create --volume "$name-$contents:/$contents" "$name")
    tar --create --numeric-owner --owner=0 --group="$(pod "$component" .securityContext.fsGroup)" "$contents" |
        docker cp - "$helper:/" >/dev/null
    docker rm "$helper" >/dev/null
}

# start COMPONENT DOCKER_FLAG...
start() {
    local component=$1 volume flags args
    shift
    for volume in $(pod "$component" '.containers[0].volumeMounts[].name'); do
        make_volume "$component" "$volume"
    done
    mapfile -t args < <(pod "$component" '.containers[0].args[]')
    mapfile -t flags < <(pod "$component" '
        (.securityContext | "--user=\(.runAsUser):\(.runAsGroup)", "--group-add=\(.fsGroup)"),
        "--stop-timeout=\(.terminationGracePeriodSeconds // 30)",
        (.containers[0] |
            (.resources.limits | "--cpus=\(.cpu)", "--memory=\(.memory)B"),
            (.securityContext |
                "--read-only=\(.readOnlyRootFilesystem)", "--cap-drop=\(.capabilities.drop[])",
                "--security-opt=no-new-privileges=\(.allowPrivilegeEscalation | not)"),
            "--publish=127.0.0.1::\(.ports[]?.containerPort)",
            (.volumeMounts[] | "--mount=source='"$name-$component"'-\(.name),target=\(.mountPath)"
                + ",readonly=\(.readOnly // false),volume-nocopy"))')
    docker run --detach --name "$name-$component" --network "$name" "$@" "${flags[@]}" "$name" "${args[@]}" >/dev/null
}

kubectl kustomize "$root/deploy/kubernetes" >manifests.yaml
kubernetes-validate --strict manifests.yaml
# A patch that changes nothing is kubectl's way from YAML to JSON without a cluster.
kubectl patch --local --filename manifests.yaml --type merge --patch '{}' --output json >manifests.json

linkfold access --out secret --advertise "$(service '"\(.metadata.name):\(.spec.ports[0].port)"')" >/dev/null
docker network create "$name" >/dev/null
start worker
start coordinator --network-alias "$(service .metadata.name)"

for probe in startupProbe readinessProbe livenessProbe; do
    read -r port path < <(pod coordinator ".containers[0].$probe.httpGet | \"\(.port) \(.path)\"")
    await "the $probe passes" curl --silent --fail --output /dev/null "http://$(forwarded "$port")$path"
done
expect_key_in_first_only "$name-coordinator" "$name-worker"

linkfold access --out secret --advertise "$(forwarded "$(service '.spec.ports[0].targetPort')")" >/dev/null
run=$(linkfold submit study.toml --access secret/access.json)
timeout 600 "$root/dist/linkfold" watch "$run" --access secret/access.json
linkfold report "$run" --access secret/access.json --out results >/dev/null
expect_bytes_of_local_run results

for component in worker coordinator; do
    docker stop "$name-$component" >/dev/null
    (($(docker wait "$name-$component") < 128)) || fail "the $component outlasted its grace period"
    say "the $component stops on SIGTERM"
done
