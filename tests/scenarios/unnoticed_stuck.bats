#!/usr/bin/env bats
# A program that hangs or is killed leaves a recording that shows where.

load helpers
load unnoticed

MODES=("${BY_HAND[@]}")

# shows_stuck MODE WORD: the report names it as where the process was last seen.
shows_stuck() {
    recorded_in "$1" 'only | (.complete | not) and (.last_seen | tostring | contains($word))' \
        --arg word "$2"
}

# hangs_in WORD COMMAND...: shown while the program hangs, and after SIGKILL.
hangs_in() {
    local word=$1 mode tries
    shift
    for mode in "${MODES[@]}"; do
        : >"$FAKE_CUDA_LOG"
        launch "$mode" "$@" >>"$FAKE_CUDA_LOG" 2>&1 3>&- &
        hanging=$!
        for ((tries = 0; tries < 1200; tries++)); do
            ! grep -q hang "$FAKE_CUDA_LOG" || break
            sleep 0.05
        done
        shows_stuck "$mode" "$word"
        teardown
        shows_stuck "$mode" "$word"
    done
}

teardown() {
    [[ ${hanging-} ]] || return 0
    kill -KILL "$hanging"
    wait "$hanging" 2>/dev/null || true
    hanging=
}

@test "a hang in a constructor" {
    build libstuck.so steps.c
    build steps steps.c ./libstuck.so
    ON_LOAD_stuck=hang hangs_in libstuck.so ./steps
}

@test "a hang in a constructor within dlopen" {
    build libstuck.so steps.c
    build steps steps.c
    ON_LOAD_stuck=hang hangs_in libstuck.so ./steps open=./libstuck.so
}

@test "a hang in a CUDA call" {
    FAKE_CUDA_HANG=cuInit hangs_in cuInit "$FAKES/client-13-static" free
}

@test "a hang in MPI_Init" {
    FAKE_CUDA_HANG=MPI_Init hangs_in MPI_Init "$FAKES/client-13" mpi
}

# A writer gets through to a pipe only once dlopen has opened it, and then sends nothing.
@test "a hang in dlopen's reading of a file" {
    local mode
    build steps steps.c
    mkfifo libpipe.so
    for mode in "${MODES[@]}"; do
        launch "$mode" ./steps open=./libpipe.so 3>&- &
        hanging=$!
        exec 8>libpipe.so
        shows_stuck "$mode" libpipe.so
        teardown
        exec 8>&-
    done
}

@test "a constructor that dies of a signal dies of the same one" {
    need_real_cpu "qemu-user adds words of its own"
    local signal mode
    build libfatal.so steps.c
    build steps steps.c
    for signal in 9 11; do
        ON_LOAD_fatal=raise=$signal alike $((128 + signal)) ./steps open=./libfatal.so
        for mode in "${MODES[@]}"; do
            shows_stuck "$mode" libfatal.so
        done
    done
}
