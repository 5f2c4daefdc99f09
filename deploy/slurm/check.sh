#!/bin/bash
# Runs linkfold on a one-node Slurm of its own, and compares the results with a local run's.
# Needs root, Debian's slurmctld, slurmd, slurm-client and munge, and `cargo build --release`.
#
#   deploy/slurm/check.sh [STUDY]     # default: HMDAD leave-one-out
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
study=$(realpath "${1:-$here/../../../shared/studies/hmdad_loocv.toml}")
PATH=$(dirname "${LINKFOLD:-$here/../../target/release/linkfold}"):$PATH
work=$(mktemp -d)
cd "$work"
export SLURM_CONF=$work/slurm.conf

clean_up() {
    scancel --me || true
    await "the queue is empty" queue_is_empty
    jobs -p | xargs --no-run-if-empty kill 2>/dev/null || true
    wait
    rm -rf "$work"
}

await() {
    local what=$1 deadline=$((SECONDS + 300))
    shift
    until "$@"; do
        [ $SECONDS -lt $deadline ] || fail "gave up waiting until $what"
        sleep 0.05
    done
}

fail() { echo "FAILED: $1" >&2 && exit 1; }
in_state() { squeue --noheader --array --states="$1" --format=%i; }
has_jobs() { [ "$(in_state "$1" | wc -l)" -ge "$2" ]; }
queue_is_empty() { [ -z "$(squeue --noheader)" ]; }
status_has() { linkfold status --access "$1/access.json" 2>/dev/null | grep -Eq "$2"; }
same_bytes() { cmp "$1/summary.json" "$2/summary.json" && cmp "$1/ranks.tsv" "$2/ranks.tsv"; }

start_slurm() {
    chmod 755 .
    mungekey --keyfile=munge.key
    munged --foreground --socket="$work/munge" --key-file="$work/munge.key" \
        --pid-file="$work/munge.pid" --seed-file="$work/munge.seed" 2>munged.log &
    await "munge listens" test -S munge
    mkdir state spool
    cat >slurm.conf <<END
ClusterName=check
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$work/munge
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=$(hostname -s) NodeAddr=127.0.0.1 CPUs=2
PartitionName=main Nodes=ALL Default=YES
END
    slurmctld -D 2>slurmctld.log &
    slurmd -D 2>slurmd.log &
    await "the node is idle" sh -c 'sinfo --noheader --states=idle --format=%n 2>/dev/null | grep -q .'
}

one_job_is_cancelled() {
    linkfold run "$study" --out cancelled --slurm 2 >/dev/null &
    local run=$!
    await "both workers have joined" status_has cancelled '^2 workers'
    await "a task is done" status_has cancelled '\(running\): [1-9]'
    scancel "$(in_state running | head -n 1)"
    await "one worker is left" status_has cancelled '^1 worker'
    wait $run
    same_bytes local cancelled
    await "no job is left" queue_is_empty
}

# The program holds every fold until the file `go` appears, which outlasts the jobs' minute.
jobs_are_adopted_and_replaced_at_their_time_limit() {
    linkfold init --example held >/dev/null 2>&1
    sed -i '/^\[\[model\]\]/,$d' held/study.toml
    printf '[[model]]\nkind = "external"\nname = "held"\n' >>held/study.toml
    cat >'held program.sh' <<'END'
echo '{"protocol": 1, "version": "1"}' >"$LINKFOLD_FOLDER/program.json"
[ "$LINKFOLD_ACTION" = score ] || exit 0
until [ -e go ]; do sleep 1; done
cp "$LINKFOLD_FOLDER/links.npy" "$LINKFOLD_FOLDER/scores.npy"
END
    local command=(linkfold run held/study.toml --model "held=sh 'held program.sh'") jobs
    "${command[@]}" --out 'held 100%' --slurm 2 -- --time=1 >/dev/null &
    await "both workers have joined" status_has 'held 100%' '^2 workers'
    jobs=$(in_state all)
    kill -9 $!
    wait $! || true
    "${command[@]}" --out 'held 100%' --slurm 2 -- --time=1 >/dev/null &
    await "both workers have joined again" status_has 'held 100%' '^2 workers'
    [ "$(in_state all)" = "$jobs" ] || fail "the resumed run submitted jobs"
    await "both reach their time limit" has_jobs timeout 2
    touch go
    wait $!
    "${command[@]}" --out held/local >/dev/null
    same_bytes held/local 'held 100%'
    await "no job is left" queue_is_empty
}

a_refusal_shows_the_words_of_sbatch() {
    local status=0
    linkfold run "$study" --out refused --slurm 2 -- --partition=absent 2>refusal || status=$?
    [ $status = 2 ] && grep 'invalid partition specified: absent' refusal
}

one_allocation_holds_the_whole_run() {
    sbatch --wait --ntasks=2 "$here/one-allocation.sbatch" "$study" allocated
    same_bytes local allocated
    if sbatch --wait --ntasks=2 "$here/one-allocation.sbatch" "$study" idle --model m=false; then
        fail "a job whose workers cannot start succeeded"
    fi
}

trap clean_up EXIT
start_slurm
linkfold run "$study" --out local >/dev/null
for check in one_job_is_cancelled a_refusal_shows_the_words_of_sbatch \
    one_allocation_holds_the_whole_run jobs_are_adopted_and_replaced_at_their_time_limit; do
    $check
    echo "ok: ${check//_/ }"
done
