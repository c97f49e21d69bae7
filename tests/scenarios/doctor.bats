#!/usr/bin/env bats
# `firstcall doctor`, on nodes that are healthy and on ones that are broken in each way it knows.
# bats file_tags=timed

load helpers
load unnoticed

# examine STATUS [ARGUMENT]...
examine() {
    capture "$FIRSTCALL" doctor --format json "${@:2}"
    assert_status "$1"
    assert_equal "$stderr" ""
}

# check ID STATUS WORDS
check() {
    assert_jq "$output" '.checks[] | select(.id == $id) | .status == $status and (.detail | test($words))' \
        --arg id "$1" --arg status "$2" --arg words "$3"
}

@test "a healthy node passes, with the driver's planted cost, and nothing is left behind" {
    mkdir temporary here
    TMPDIR=$PWD/temporary LD_LIBRARY_PATH=$FAKES FAKE_CUDA_TRACE=$PWD/trace FAKE_CUDA_DEVICES=2 \
        FAKE_CUDA_DELAY=cuInit=300 examine 0 here/new/run
    assert_jq "$output" '[.checks[].id] == ["shim", "preload", "audit", "cuda", "sampling", "directory", "clock", "causes"] and
        .schema == 1 and (.glibc | startswith("2.")) and .default_mode != null'
    assert_jq "$output" '.checks[1].detail | test("a constructor of .* was timed at")'
    check cuda ok 'timed at [3-9][0-9][0-9] ms; 2 GPUs .*sm_90.*CUDA 13.0'
    check directory ok here/new/run
    refute grep Ctx trace
    assert_equal "$(find temporary here -mindepth 1)" ""
}

@test "a site's choice of what to record does not keep the self-test out" {
    FIRSTCALL_MIN_MS=5000 FIRSTCALL_EXCLUDE=sh examine 0
    assert_jq "$output" '.checks[1].detail | contains("was timed at")'
}

@test "the text leads with the verdict" {
    LD_LIBRARY_PATH=$FAKES FAKE_CUDA_ERROR=cuInit=100 capture "$FIRSTCALL" doctor
    assert_status 0
    assert_matches "$output" '^firstcall works on .*, with limits: [a-z, ]*cuda.*cuInit fails with error 100'
}

@test "a driver that does not load, and a directory that cannot be written, are limits" {
    touch libcuda.so.1
    LD_LIBRARY_PATH=$PWD examine 0 /proc/absent
    check cuda limited 'no CUDA driver .*too short'
    check directory limited 'cannot hold a recording'
}

@test "a node that refuses perf is a limit, with what is lost" {
    need strace
    strace -o /dev/null true || skip "strace cannot trace here"
    # The leak checker cannot run under strace.
    ASAN_OPTIONS=${ASAN_OPTIONS-}:detect_leaks=0 capture strace -f -o /dev/null -e trace=perf_event_open \
        -e inject=perf_event_open:error=EACCES "$FIRSTCALL" doctor --format json
    assert_status 0
    check sampling limited 'perf was refused, so time in native code has no function'
}

@test "a shim that is missing, is something else or records nothing is a failure" {
    FIRSTCALL_SHIM=absent examine 1
    check shim failed 'No such file'
    FIRSTCALL_SHIM=$FAKES/libmpi.so.40 examine 1
    check shim failed "not firstcall's shim"
    build libfirstcall.so binding.c -Wl,-soname,libfirstcall.so
    FIRSTCALL_SHIM=libfirstcall.so examine 1
    check preload failed 'recorded nothing'
    assert_jq "$output" '.status == "failed" and .default_mode == null and .glibc == null'
}

@test "a driver that crashes is a failure that says where" {
    build libcuda.so.1.so steps.c
    mv libcuda.so.1.so libcuda.so.1
    ulimit -c 0
    ON_LOAD_cuda=raise=11 LD_LIBRARY_PATH=$PWD examine 1
    check cuda failed 'signal 11 .* in the constructors of libcuda.so.1'
}

@test "bad usage is refused" {
    capture "$FIRSTCALL" doctor one two
    assert_status 2
    assert_contains "$stderr" "at most one directory"
}
