#!/bin/bash
# The coordinator and its workers inside one allocation, for sites that forbid services on login
# nodes. Each Slurm task is a worker. Submit it again, or let Slurm requeue it, to resume.
#
#   sbatch --ntasks=4 --cpus-per-task=16 one-allocation.sbatch STUDY OUT [WORKER_FLAG...]
#
#SBATCH --job-name=linkfold
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail
study=$1 out=$2
shift 2

# The file of an earlier, finished run would tell the workers that no work remains.
rm -f "$out/access.json"
linkfold run "$study" --out "$out" --jobs 0 --listen 0.0.0.0:0 &
run=$!
# srun ends with its last worker. If they failed, the run would wait until the time limit.
srun --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" --kill-on-bad-exit=0 --wait=0 \
    linkfold worker --access "$out/access.json" "$@" || kill "$run" &
wait "$run"
