#!/usr/bin/env bash
#SBATCH --job-name=smartscan
#SBATCH --requeue
#SBATCH --open-mode=append
# usage: sbatch --array=0-7 shards.sbatch FOLDER 8 --seed N SCAN_OPTION...
# One shard for each task. Every node must see FOLDER, so that a requeued task can continue on any.
set -euo pipefail

folder=$1 shards=$2
shift 2
name=$folder/shard-$SLURM_ARRAY_TASK_ID
mkdir -p "$folder"
exec smartscan -q --shards "$shards" --shard "$SLURM_ARRAY_TASK_ID" \
    --state "$name.state" -o "$name.csv" -m "$name.json" "$@"
