# Recordings that give every kind of output, for the tests of the formats.
# shellcheck shell=bash

# record_rank DIR JOB SIZE RANK STEP...: one rank of a job, as if srun had started it.
record_rank() {
    env LD_PRELOAD="$SHIM" LD_AUDIT="$SHIM" FIRSTCALL_OUT="$1" SLURM_JOB_ID="$2" SLURM_STEP_ID=0 \
        SLURM_NTASKS="$3" SLURM_PROCID="$4" SLURM_LOCALID="$4" "$FAKES/client-13" "${@:5}" >/dev/null 3>&-
}

# record_tree: tree/small is a sound job of 2 ranks. In tree/odd, of 6, rank 3 is slowed by a library
# that only it loads, rank 4 is stuck in cuInit and rank 5 is missing.
record_tree() {
    local rank
    for rank in 0 1; do
        record_rank tree/small 7 2 $rank free launch handle
    done
    for rank in 0 1 2; do
        record_rank tree/odd 8 6 $rank free launch handle
    done
    FAKE_CUDA_FIRST_DELAY=plugin=800 record_rank tree/odd 8 6 3 "dlopen=$FAKES/mca_fake.so" free launch
    FAKE_CUDA_HANG=cuInit FAKE_CUDA_LOG=$PWD/hang.log record_rank tree/odd 8 6 4 free &
    until [[ -s hang.log ]]; do sleep 0.05; done
    kill -KILL "$("$FIRSTCALL" report -f json tree/odd | "$JQ" '.job.ranks.pid[4]')"
    wait $! || true
}

# slow_when_eager COMMAND...: a variable cures the fakes of what this plants.
slow_when_eager() {
    FAKE_CUDA_DELAY=eager=60,cuLibraryLoadData=30 CUDA_MODULE_LOADING=EAGER "$@"
}
