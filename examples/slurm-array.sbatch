#!/bin/sh
# From the project, on a file system that the nodes share:
#
#   job=$(BENCHMARK_AGENTS=codex sbatch --parsable --wait slurm-array.sbatch)
#   npx qa-bench merge results/slurm-"$job"-*
#
# A task that is requeued resumes its shard.
#SBATCH --job-name=qa-bench
#SBATCH --array=1-4
#SBATCH --cpus-per-task=2
#SBATCH --requeue
#SBATCH --open-mode=append

export BENCHMARK_RUN_ID="slurm-$SLURM_ARRAY_JOB_ID-$SLURM_ARRAY_TASK_ID"
exec node_modules/.bin/vitest run evals --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT"
