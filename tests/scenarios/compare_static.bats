#!/usr/bin/env bats
# A fully static program is timed to main, and does not notice.
# bats file_tags=timed

load helpers
load repeat

setup() {
    enter_test_folder
    need cc
    cat >program.c <<'END'
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
static void on_signal(int number) { printf("signal %d\n", number); }
__attribute__((constructor)) static void before(void) {
    usleep(30000);
    if (getenv("FORK") && fork()) { int status; wait(&status); printf("child %d\n", status); }
    if (getenv("SIGNAL")) { signal(SIGTRAP, on_signal); raise(SIGTRAP); }
    if (getenv("EXEC")) execl("/bin/echo", "echo", "replaced", NULL);
}
int main(int count, char **words) {
    char line[256];
    for (FILE *file = fopen("/proc/self/status", "r"); fgets(line, sizeof line, file);)
        if (!strncmp(line, "TracerPid:", 10)) printf("tracer %d\n", atoi(line + 10));
    if (count > 1) usleep(1000 * atoi(words[1]));
    return 0;
}
END
    cc -static program.c -o static 2>/dev/null || skip "there is no static C library"
    if [[ $(cat /proc/sys/kernel/yama/ptrace_scope 2>/dev/null) == [23] ]] ||
        ! grep -q '^TracerPid:.0$' /proc/self/status; then
        skip "ptrace is not to be had"
    fi
}

@test "the time ends at main, whether or not the program is position-independent" {
    cc -static-pie -fPIE program.c -o pie 2>/dev/null || cp static pie
    capture "$FIRSTCALL" compare -f json -n 1 --exec './static 200' --exec './pie 200'
    assert_jq "$output" '.a, .b | .startup_ns > 3e7 and .wall_ns - .startup_ns > 2e8'
}

@test "constructors that the static side has too are not blamed on the dynamic one" {
    cc program.c -o dynamic
    capture "$FIRSTCALL" compare -f json -n 5 --exec ./static --exec ./dynamic
    assert_jq "$output" 'all(.causes[]; .phase != "constructors"), .b.startup_ns > 3e7'
}

@test "a constructor that dwarfs the static side is named" {
    cc -static -x c - -o small <<<'int main(void) { return 0; }'
    capture "$FIRSTCALL" compare -f json -n 9 --exec ./small --exec "$SAMPLES/slow-constructor"
    assert_jq "$output" '.verdict == "slower", (.causes[0] | .phase == "constructors" and
        .a_ns == null and .estimated and (.library | endswith("/libtables.so")))'
}

@test "with no symbol table only the whole run is known, and it cannot be called slower to main" {
    cc -static -s program.c -o stripped
    capture "$FIRSTCALL" compare -f json -n 2 --exec true --exec './stripped 50'
    assert_jq "$output" '.b.startup_ns == null, .b.wait_ns > 8e7, .verdict == "slower"'
    capture "$FIRSTCALL" compare -f json -n 2 --until main --exec true --exec './stripped 50'
    assert_jq "$output" '.b.startup_ns == null, .b.wall_ns > 8e7, .verdict == "unclear"'
}

@test "a long static job can be stopped after start-up" {
    capture timeout 60 "$FIRSTCALL" compare -f json -n 1 -s --patience 1 --exec './static 600000' --exec true
    assert_jq "$output" '.a.startup_ns > 3e7, .a.failed_runs == 0'
}

@test "it behaves as it does alone, whatever its constructors do" {
    local setting
    for setting in PLAIN=1 FORK=1 SIGNAL=1 EXEC=1; do
        capture "$FIRSTCALL" run -q -o "$setting" -- "$setting" ./static
        assert_status 0
        assert_equal "$output" "$(env "$setting" ./static)"
    done
}
