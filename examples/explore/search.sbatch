#!/bin/sh
# Runs one piece of a split search for each task of a Slurm job array:
#   sbatch --array=0-63 search.sbatch FOLDER PROGRAM [-- ARGUMENTS]
#SBATCH --cpus-per-task=1
#SBATCH --requeue
folder=$1
shift
seriatim explore --jobs "$SLURM_CPUS_PER_TASK" --piece "$folder/$SLURM_ARRAY_TASK_ID.work" "$@"
# A piece alone never holds, so only an error means that the task has failed.
[ $? != 2 ]
