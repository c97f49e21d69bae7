#!/usr/bin/env bats
# Calls to CUDA arrive as they were made, however the program is linked and whatever its stack.
# bats file_tags=unsanitized

load helpers
load unnoticed

@test "probes for CUDA and MPI find nothing where neither is loaded" {
    build probe probe.c
    alike 0 ./probe
    assert_equal "$output" $'weak: 0 0 0\ndlsym: 0 0 0'
    recorded 'only | .complete and calls("dlsym") == 3'
}

# linked FLAG...: CUDA calls are seen, and a function's address behaves, in a program built so.
linked() {
    build probe probe.c "${RUNTIME[@]}" "$@"
    alike 0 ./probe
    assert_matches "$output" 'equal: [01] 1'
    recorded 'only | calls("cudaFree") == 2 and calls("cuInit") == 1'
}

@test "a hooked function keeps one address, which dladdr places" {
    linked
    assert_contains "$output" "dladdr: cudaFree in $FAKES/libcudart.so.13"
}

@test "linked with -z now" {
    linked -Wl,-z,now,-z,relro
}

@test "run with LD_BIND_NOW" {
    LD_BIND_NOW=1 linked
}

@test "compiled with -fno-plt" {
    linked -fno-plt -Wl,-z,now
}

@test "not position-independent" {
    linked -fno-pie -no-pie
}

@test "linked with RELR" {
    build relr probe.c -Wl,-z,pack-relative-relocs,--fatal-warnings 2>/dev/null &&
        observe bare ./relr && ((status == 0)) || skip "this linker or glibc has no RELR"
    linked -Wl,-z,pack-relative-relocs
}

@test "two runtimes in one process keep apart" {
    build steps steps.c
    alike 0 ./steps open="$FAKES/libcudart.so.13" call=cudaFree find=cudaFree \
        open="$FAKES/libcudart.so.10.1" call=cudaFree find=cudaFree
    assert_matches "$output" 'is in [^ ]*so.13.*is in [^ ]*so.10.1'
    recorded 'only | calls("cudaFree") == 2 and calls("cuInit") == 2'
}

# The driver checks a launch's eleven arguments, and the trace has each call's exact symbol.
@test "each call reaches the same symbol, per-thread streams included" {
    local client mode steps=(device=0 malloc to-device per-thread launch:3 pinned sync to-host)
    for client in 13 10 13-static 10-static driver; do
        for mode in bare "${MODES[@]}"; do
            [[ $client != driver || ${steps[0]} == init ]] || steps=(init "${steps[@]}")
            FAKE_CUDA_TRACE=$PWD/$client.$mode observe "$mode" "$FAKES/client-$client" "${steps[@]}"
            assert_status 0
            # What the shim asks for itself.
            grep -vE 'GetVersion|DeviceGet|CtxGet|LoadingMode' "$client.$mode" >"calls.$mode"
            cmp calls.bare "calls.$mode"
        done
        grep -q _ptds calls.bare
        recorded 'only | calls("cuLaunchKernel") == 3 and calls("cuMemcpyHtoD") == 2'
    done
}

@test "the shim does not initialise CUDA, and passes errors on" {
    FAKE_CUDA_TRACE=$PWD/trace alike 0 "$FAKES/client-kernels"
    [[ ! -s trace ]]
    FAKE_CUDA_ERROR=cuInit=100 alike 1 "$FAKES/client-13" free
    assert_contains "$stderr" "status 100"
}

@test "arguments on the stack, floating point and large results arrive whole" {
    build libarguments.so arguments.c
    build arguments arguments.c ./libarguments.so
    alike 0 ./arguments
    assert_contains "$output" "$(seq -s ' ' 18) 0.5"$'\n-1 -2 5 7 0.75'
    recorded 'only | calls("cudaMemcpy2DAsync") == 2 and calls("cuMemHostAlloc") == 0'
}

@test "a program can patch its own GOT" {
    local binding
    for binding in lazy now; do
        build patcher patcher.c "${RUNTIME[@]}" "-Wl,-z,$binding"
        alike 0 ./patcher
        assert_equal "$output" $'patched: 42\nrestored: 0'
        recorded 'only | calls("cuInit") == 1'
    done
}

# in_threads CASE [ARGUMENT]
in_threads() {
    build threads threads.c "${RUNTIME[@]}"
    alike 0 ./threads "$@"
}

@test "64 threads race for the first call" {
    FAKE_CUDA_FIRST_DELAY=cuInit=20 in_threads race 64
    recorded 'only | calls("cudaFree") == 64 and calls("cudaGetDevice") == 128000 and
        calls("cuInit") == 1'
}

@test "more threads than the shim can follow run on" {
    need_real_cpu "too slow under emulation"
    in_threads race 1100
    recorded 'only | .complete and calls("cudaFree") >= 1000'
}

@test "threads that come and go are all counted" {
    need_real_cpu "too slow under emulation"
    in_threads come-and-go 1100
    recorded 'only | calls("cudaFree") == 1100'
}

@test "a thread with the smallest stack can make a call" {
    in_threads smallest-stack
    recorded 'only | calls("cudaDeviceSynchronize") == 1'
}

@test "a signal handler on its own stack can make a call" {
    in_threads interrupted
    recorded 'only | .complete and calls("cudaRuntimeGetVersion") > 1000'
}

@test "a coroutine's stack can end at a guard page" {
    in_threads coroutines
    recorded 'only | calls("cudaDeviceSynchronize") == 16'
}

@test "a handler that jumps out of the shim ends the recording, and not the program" {
    build threads threads.c "${RUNTIME[@]}"
    observe preload ./threads leave-lock-held
    assert_equal "$status $output" "0 done"
    assert_equal "$stderr" "firstcall: the recording in $PWD/preload is cut short: a thread was stuck while writing it"
}

planted_costs_in() {
    local mode=$1 figures
    FAKE_CUDA_FIRST_DELAY=cuInit=200 observe "$mode" ./steps open=libcudart.so.13 call=cudaFree
    recorded_in "$mode" 'only.complete'
    read -r -a figures < <("$JQ" -r '.processes[0] | [(.libraries[] |
        select(.path | endswith("/libslow.so")).init_ns),
        (.calls[] | select(.name == "cuInit").first_ns)] | @tsv' "$mode.json")
    assert_within "${figures[0]}" "$(planted_ns nap)" "the constructor in $mode mode"
    assert_within "${figures[1]}" "$(planted_ns cuInit)" "cuInit in $mode mode"
}

@test "planted costs are measured" {
    build libslow.so nap.c
    build steps steps.c "$SOURCES/../wait/queue_log.c" ./libslow.so "${RUNTIME[@]}"
    patiently planted_costs_in preload
    patiently planted_costs_in audit
}
