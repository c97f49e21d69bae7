#!/usr/bin/env bats
# With LD_PRELOAD alone: where a program began, which starts FIRSTCALL_MIN_MS keeps, and how a site's
# variables are read.
# bats file_tags=sleeps

load helpers
load unnoticed

CLIENT=$FAKES/client-13

# kept MIN COMMAND...: prints how many files it leaves in ./preload.
kept() {
    FIRSTCALL_MIN_MS=$1 observe preload "${@:2}"
    assert_status 0 && find . -path './preload/*' -name '*.fcr' | wc -l
}

# phase_is DIRECTORY PHASE COMPARISON: for the last program there.
phase_is() {
    recorded_in "$1" '[process("steps").startup.phases[] | select(.phase == $phase).wall_ns] | add // 0 | . '"$3" \
        --arg phase "$2"
}

need_loader_clock() {
    [[ $(uname -m) != aarch64 ]] || skip "ld.so does not time itself on this CPU"
}

@test "a loader that waits for storage is timed and kept, whatever the process ran before" {
    need_loader_clock
    build lease lease.c
    build libslow.so steps.c
    build steps steps.c "$PWD/libslow.so"
    capture ./lease libslow.so bash -c 'sleep 1; LD_PRELOAD=$0 FIRSTCALL_OUT=out FIRSTCALL_MIN_MS=500 exec ./steps' "$SHIM"
    ((status != 77)) || skip "this file system has no leases"
    phase_is out loader '> 5.8e8'
    recorded_in out 'process("steps").startup_ns < 1.5e9'
}

@test "what a launcher does before its exec is not blamed on the loader" {
    build steps steps.c
    mkfifo never
    assert_equal "$(kept 500 bash -c 'read -t 0.8 <>never; exec ./steps')" 2
    phase_is preload loader '< 4e8'
    recorded_in preload '.wait.shares[0] | .owner == "bash" and .ns > 7.5e8'
    need_loader_clock
    bash -c 'read -t 0.8 <>never; LD_PRELOAD=$0 FIRSTCALL_OUT=alone exec ./steps' "$SHIM"
    phase_is alone loader '< 4e8'
    phase_is alone exec '> 7.5e8'
}

@test "a start that goes on after its first GPU work is kept" {
    echo '#include <unistd.h>
        int cudaMemcpy(void *, const void *, size_t, int);
        __attribute__((constructor)) static void slow(void) { int a, b = 0; cudaMemcpy(&a, &b, 4, 1); usleep(600000); }' |
        "$CC" -shared -fPIC -xc - -xnone "${RUNTIME[@]}" -o libearly.so
    assert_equal "$(OTHER_PRELOAD=./libearly.so kept 500 "$CLIENT")" 1
    assert_equal "$(FAKE_CUDA_DELAY=cublasCreate=600 kept 500 "$CLIENT" to-device handle)" 1
    assert_equal "$(FAKE_CUDA_DELAY=MPI_Init=100 kept 500 "$CLIENT" sleep=600 mpi)" 1
}

@test "a start that pauses before its kernels run is kept" {
    assert_equal "$(kept 1s "$CLIENT" to-device launch:50 sleep=1200 launch:500)" 1
}

@test "set-up work long after the start does not make it slow" {
    assert_equal "$(FAKE_CUDA_DELAY=cuLaunchKernel=1 kept 1s "$CLIENT" to-device launch:1500 handle)" 0
    assert_equal "$(kept 1s "$CLIENT" sleep=1200 dlopen="$FAKES/libkernels.so")" 0
}

@test "a Python that imports slowly is kept, and one that computes is not" {
    local python
    python=$(python3 -c 'import sys; print(sys.executable)') || skip "python3 is not installed"
    echo 'import time; time.sleep(1.1)' >slow.py
    assert_equal "$(kept 1s "$python" -S -c 'import slow')" 1
    recorded_in preload '.wait.total_ns > 1.1e9'
    assert_equal "$(kept 1s "$python" -S -c 'import os, time; time.sleep(1.1)')" 0
}

@test "a time or a share is read as people type it" {
    assert_equal "$(kept 20s "$CLIENT" sleep=50 launch) $(kept 20,000 "$CLIENT" sleep=50 launch)" "0 0"
    assert_equal "$(kept '0.02 s' "$CLIENT" sleep=50 launch)" 1
    local share job
    for share in 4 25% 1/4 0.25; do
        for job in {1..40}; do
            SLURM_JOB_ID=$job LD_PRELOAD=$SHIM FIRSTCALL_TREE=tree FIRSTCALL_SAMPLE=$share /bin/true
        done
    done
    assert_equal "$(find tree -name '*.fcr' -printf '%h\n' | sort | uniq -c | awk '{ print $1 }' | sort -u)" 4
    (($(find tree -mindepth 2 -type d | wc -l) < 20))
}

@test "the shim, run and doctor each name a value that cannot be read" {
    local hint="FIRSTCALL_MIN_MS takes a time such as 500, 500ms or 2s, so 'soon' is ignored."
    export FIRSTCALL_MIN_MS=soon
    observe preload "$CLIENT"
    assert_equal "$stderr" "firstcall: $hint"
    recorded_in preload 'any(only.notes[]; . == $hint)' --arg hint "$hint"
    observe run "$CLIENT"
    assert_equal "$stderr" "firstcall: $hint"
    FIRSTCALL_SAMPLE=200% FIRSTCALL_RANKS=some FIRSTCALL_MINMS=5 capture "$FIRSTCALL" doctor --format json
    assert_jq "$output" '.checks[] | select(.id == "settings") | .status == "limited" and (.detail |
        contains($hint) and contains("200%") and contains("some") and contains("did you mean FIRSTCALL_MIN_MS?"))' \
        --arg hint "$hint"
}
