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
    confined forbid perf "$FAKES/client-13" free
    recorded 'process("client-13") | .complete and calls("cudaFree") == 1'
}

@test "a handler's waitpid takes no more of a small signal stack than it does alone" {
    audit_only_where_safe
    confined signal-stack
    recorded 'any(.processes[]; .complete)'
}
