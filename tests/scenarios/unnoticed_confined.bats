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

@test "under a harmless filter, as a container's, recording goes on, and the filter is tried once" {
    sandboxed perf fork "$FAKES/client-13" free
    recorded 'process("client-13") | .complete and calls("cudaFree") == 1'
    observe bare ./sandbox sandbox perf fork "$FIRSTCALL" run -q -o out -- printenv FIRSTCALL_SECCOMP
    assert_equal "$output" "$(awk '$1 == "Seccomp_filters:" { n = $2 } END { printf "%03d", n + 1 }' /proc/self/status)"
}

@test "a filter that is installed by inline assembly ends the recording, and not the program" {
    need_seccomp
    [[ $(uname -m) == x86_64 ]] || skip "the assembly is x86-64's"
    build inline confined.c -DINLINE_FILTER
    alike 0 ./inline inline-filter
    recorded '[.. | strings] | any(test("in a way that the shim cannot see"))'
}

@test "a handler's waitpid takes no more of a small signal stack than it does alone" {
    audit_only_where_safe
    confined signal-stack
    recorded 'any(.processes[]; .complete)'
}
