#!/usr/bin/env bats
# A recording survives what it can, and otherwise says why it did not.
# bats file_tags=unsanitized

load helpers
load unnoticed
load dump

CLIENT=$FAKES/client-13

setup() {
    enter_test_folder
    need_real_cpu
}

# mishap CASE [ARGUMENT]...
mishap() {
    build mishaps mishaps.c "${RUNTIME[@]}"
    alike 0 ./mishaps "$@"
}

need_local_disk() {
    [[ $(stat -f -c %T .) =~ ^(ext|xfs|btrfs|tmpfs|overlay|zfs) ]] ||
        skip "on a file server the recording stays open"
}

# on_small_disk SIZE SCRIPT: runs it with a tmpfs on ./small, and $0 as firstcall.
on_small_disk() {
    need_mounts
    capture unshare -rm sh -c "mount -t tmpfs -o size=$1 none small && $2" "$FIRSTCALL"
}

@test "the program has no descriptor but its own" {
    need_local_disk
    mishap list
    recorded 'only | .complete and calls("cudaFree") == 1'
}

@test "a script may redirect any descriptor" {
    ulimit -n 216
    alike 0 bash -c 'for n in 3 10 {195..205} 215; do
        eval "exec $n>out; /bin/true; echo \$((n * 1001)) >&$n; exec $n>&-"; cat out; done'
    assert_contains "$output" 200200
    dumped 'all(.damage == null) and program("bash").facts.exit_status == "0"'
}

# A file system whose kind cannot be read counts as one.
@test "on a file server the file is opened once, except by bash" {
    need strace
    strace -o /dev/null true || skip "strace cannot trace here"
    on_small_disk 1m 'for command in "'"$CLIENT"' free" "bash -c :"; do
        strace -o trace -e inject=fstatfs:error=EIO -E LD_PRELOAD='"$SHIM"' -E FIRSTCALL_OUT=small $command >/dev/null
        grep -c "\.fcr" trace; done'
    assert_matches "$output" $'^1\n[2-9]$'
}

@test "a program that runs out of descriptors for a while loses nothing" {
    mishap run-out
    recorded 'only | .complete and calls("cudaDeviceSynchronize") == 1'
}

@test "a program that changes its root loses nothing" {
    ((UID == 0)) || skip "only root can change its root"
    mkdir jail
    build mishaps mishaps.c "${RUNTIME[@]}"
    LD_LIBRARY_PATH=$FAKES OTHER_PRELOAD=libcuda.so.1 mishap chroot jail
    recorded 'only | .complete and calls("cudaDeviceSynchronize") == 1'
}

@test "every child that is forked beside a busy thread has a whole file" {
    mishap fork
    dumped 'map(select(.forked and .damage == null and .facts.exit_status == "0")) | length == 100'
}

@test "an exit from a handler that interrupted the shim is given as the reason" {
    build mishaps mishaps.c "${RUNTIME[@]}"
    observe preload ./mishaps exit-within
    assert_status 29
    assert_contains "$stderr" "cut short: it exited from a signal handler"
}

@test "pinned buffers do not use up the room for kernels" {
    mishap pin
    dumped 'all(.warnings == [])'
}

@test "a full disk is named in the recording, and leads the report" {
    # Straight below the root, so that no courier keeps the rest.
    on_small_disk 8k 'mount --bind small /mnt && "$0" run -q -o /mnt/r -- '"$CLIENT"' sleep=1:300 free && "$0" report /mnt/r'
    assert_status 0
    assert_matches "$(xargs <<<"${output//\'/}")" '^done The recording .*cut short: no space left on device'
    assert_lacks "$output" "did not finish"
}

@test "a spool that is full, or fills up, costs nothing" {
    on_small_disk 8k 'LD_PRELOAD='"$SHIM"' FIRSTCALL_SPOOL=small FIRSTCALL_OUT=filled '"$CLIENT"' free sleep=1:300 handle:20 &&
        ! cat /dev/zero >small/fill 2>/dev/null &&
        LD_PRELOAD='"$SHIM"' FIRSTCALL_SPOOL=small FIRSTCALL_OUT=full '"$CLIENT"' free sleep=1:300 handle:20 &&
        "$0" run -q -o launched --spool small -- '"$CLIENT"' free sleep=1:300 handle:20 && ls small'
    assert_equal "$status $(xargs <<<"$output")" "0 done done done fill"
    assert_equal "$stderr" "firstcall: recording with no spool: cannot write to small: No space left on device"
    local mode
    for mode in filled full launched; do
        recorded_in $mode 'only | .complete and calls("cublasCreate") == 20'
    done
}

@test "the report of a killed run leads to its spool" {
    capture "$FIRSTCALL" run -q -o out --spool spool -- sh -c 'until [ -e out/*.fcr ]; do :; done; kill -9 $PPID $$'
    assert_status 137
    capture "$FIRSTCALL" report out
    assert_contains "$(xargs <<<"${output//\'/}")" "in the spool, $(echo "$PWD"/spool/*),"
    assert_lacks "$output" "could not enter"
    assert_lacks "$output" "did not run"
}

@test "a child that a script starts without the shim is named" {
    observe preload bash -c 'export LD_PRELOAD=; "$0" free; true' "$CLIENT"
    recorded_in preload 'any(process("bash").notes[]; test("^client-13 went unrecorded.*LD_PRELOAD"))'
}

@test "FIRSTCALL_DEBUG logs why a process is recorded or not" {
    FIRSTCALL_DEBUG=1 FIRSTCALL_EXCLUDE='client*' observe preload "$CLIENT"
    assert_matches "$stderr" '^firstcall\[[0-9]+\]: .*client-13 is not recorded: .*FIRSTCALL_EXCLUDE$'
    FIRSTCALL_DEBUG=./log FIRSTCALL_MIN_MS=1min observe preload "$CLIENT"
    FIRSTCALL_DEBUG=./log observe audit "$CLIENT"
    assert_equal "$stderr" ""
    assert_contains "$(cat log)" "not kept: start-up was over before FIRSTCALL_MIN_MS"
    assert_contains "$(cat log)" "auditing, recording in $PWD/audit/"
}
