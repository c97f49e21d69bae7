#!/usr/bin/env bats
# A program may forbid system calls, and may give its signal handlers next to no stack.
# bats file_tags=unsanitized

load helpers
load unnoticed

confined() {
    build confined confined.c -Wl,-z,now
    alike 0 ./confined "$@"
}

need_seccomp() {
    need_real_cpu "qemu-user has no seccomp"
}

@test "a program that allows itself only a few system calls runs, and its recording says why it ends" {
    need_seccomp
    local way
    for way in prctl seccomp; do
        confined allow-few "$way"
        assert_equal "$output" "done"
        recorded '[.. | strings] | any(test("seccomp filter forbids"))'
    done
    confined strict
    assert_equal "$output" "done"
}

@test "a program that inherits such a filter runs too" {
    need_seccomp
    confined forbid uname ./confined signal-stack
    assert_matches "$output" 'done$'
}

@test "a filter that punishes none of the shim's calls costs nothing of the recording" {
    need_seccomp
    export FIRSTCALL_SECCOMP=000
    confined forbid perf "$FAKES/client-13" free
    recorded 'process("client-13") | .complete and calls("cudaFree") == 1'
}

# sandboxed CALL [fork] COMMAND...: the filter is installed by a static program, which has no shim.
sandboxed() {
    need_seccomp
    build confined confined.c
    [[ -e sandbox ]] || cc -D_GNU_SOURCE -static "$SOURCES/confined.c" -o sandbox
    alike 0 ./sandbox sandbox "$@"
}

@test "a filter that was there before the shim kills nothing, even one that forbids forking" {
    sandboxed uname ./confined nothing
    assert_equal "$output" "done"
    sandboxed clone ./confined nothing
    assert_equal "$output" "done"
    sandboxed uname fork ./confined nothing
    assert_equal "$output" "done"
    FIRSTCALL_DEBUG=1 observe preload ./sandbox sandbox uname fork ./confined nothing
    assert_contains "$stderr" "confined is not recorded: a seccomp filter forbids"
}

@test "the first process of a sandbox, whose parent is out of sight, does not try its filter" {
    need_seccomp
    unshare -rpf --mount-proc true 2>/dev/null || skip "no pid namespace can be made here"
    sandboxed clone ./confined nothing
    alike 0 unshare -rpf --mount-proc ./sandbox sandbox clone ./confined nothing
    assert_equal "$output" "done"
}

@test "under a harmless filter, as a container's, recording goes on, and the filter is tried once" {
    sandboxed perf fork "$FAKES/client-13" free
    recorded 'process("client-13") | .complete and calls("cudaFree") == 1'
    observe bare ./sandbox sandbox perf fork "$FIRSTCALL" run -q -o out -- printenv FIRSTCALL_SECCOMP
    assert_equal "$output" "$(awk '$1 == "Seccomp_filters:" { n = $2 } END { printf "%03d", n + 1 }' /proc/self/status)"
}

# uncounted NO_NEW_PRIVS CALL: runs a program under a filter, with the status file of a kernel before 5.9, and with
# the shim told that one filter is harmless.
uncounted() {
    printf 'NoNewPrivs:\t%d\nSeccomp:\t2\n' "$1" >status
    # shellcheck disable=SC2016 # for the inner shell
    observe bare unshare -rm sh -c 'mount --bind status /proc/$$/status && exec "$@"' - \
        env LD_PRELOAD="$SHIM" FIRSTCALL_OUT="$PWD/out" FIRSTCALL_SECCOMP=001 ./sandbox sandbox "$2" ./confined nothing
    assert_equal "$status $output" "0 done"
}

@test "where the kernel does not count filters, one that a sandbox may have added is not taken for a known one" {
    sandboxed uname ./confined nothing
    unshare -r true 2>/dev/null || skip "no user namespace can be made here"
    uncounted 1 uname
    refute test -e out
    uncounted 0 perf
    recorded_in out 'only | .complete'
}

@test "a filter that is installed by inline assembly ends the recording, and not the program" {
    need_seccomp
    [[ $(uname -m) == x86_64 ]] || skip "the assembly is x86-64's"
    local how
    for how in 0:libc 0:own 1000000:libc; do
        build inline confined.c -DINLINE_FILTER=${how%:*}
        alike 0 ./inline inline-filter "${how#*:}"
        recorded '[.. | strings] | any(test("in a way that the shim cannot see"))'
    done
}

@test "a handler's waitpid takes no more of a small signal stack than it does alone" {
    audit_only_where_safe
    confined signal-stack
    recorded 'any(.processes[]; .complete)'
}

@test "a thread has at least the stack that it has alone" {
    local mode least usual alone_least alone_usual
    build confined confined.c
    observe bare ./confined thread-stack
    read -r alone_least alone_usual <<<"$output"
    for mode in "${MODES[@]}"; do
        observe "$mode" ./confined thread-stack
        assert_status 0
        read -r least usual <<<"$output"
        ((least >= alone_least && usual >= alone_usual)) ||
            fail "in $mode mode there is $least and $usual, and alone $alone_least and $alone_usual"
    done
}

@test "ld.so has nothing to complain of under a new root that lacks the shim" {
    need_real_cpu
    unshare -r true 2>/dev/null || skip "no user namespace can be made here"
    build confined confined.c
    mkdir root
    ldd /bin/echo | grep -o '/[^ ]*' | xargs cp -L --parents -t root /bin/echo
    alike 0 unshare -r ./confined new-root root /bin/echo ran
    assert_equal "${output//$'\n'/ }" "ran ran done"
}
