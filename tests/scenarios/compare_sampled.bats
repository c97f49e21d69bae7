#!/usr/bin/env bats
# Samples in `firstcall compare`: they name an owner, and never make a cause out of unequal detail.
# shellcheck disable=SC2154 # `capture` sets $stderr
# bats file_tags=sleeps

load helpers
load repeat

setup() {
    enter_test_folder
    need cc
}

# program NAME MILLISECONDS [CC_OPTION]...: it waits so long in ponder(), before main, for a pipe
program() {
    cc -x c - -o "$1" "${@:3}" 2>/dev/null <<END || skip "there is no static C library"
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>
__attribute__((noinline)) static void ponder(void) {
    int ends[2];
    if (pipe(ends) == 0) poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, $2);
}
__attribute__((constructor)) static void before(void) { if (!getenv("LATE")) ponder(); }
int main(void) { if (getenv("LATE")) ponder(); return 0; }
END
}

@test "runs are sampled unless --no-sample is given" {
    program slow 400
    capture "$FIRSTCALL" compare -f json -n 2 --until exit --exec true --exec 'LATE=1 ./slow'
    assert_jq "$output" '.causes[0] | .phase == "blocked" and .estimated and .delta_ns > 3e8'
    capture "$FIRSTCALL" compare -f json -n 2 --until exit --no-sample --exec true --exec 'LATE=1 ./slow'
    assert_jq "$output" '.causes[0] | .phase == "program" and .delta_ns > 3e8'
}

@test "samples that only one side has are not a cause" {
    program slow 400
    "$FIRSTCALL" run -q -o seen --until exit -- LATE=1 ./slow
    "$FIRSTCALL" run -q -o blind --until exit --no-sample -- LATE=1 ./slow
    local sides
    for sides in 'blind seen' 'seen blind'; do
        # shellcheck disable=SC2086 # two words
        capture "$FIRSTCALL" compare -f json $sides
        assert_jq "$output" 'all(.causes[]; .phase != "blocked"), any(.notes[]; test("was not sampled, so")),
            (.causes[] | select(.phase == "program") | .a_ns > 3.9e8 and .b_ns > 3.9e8)'
    done
}

@test "what a static side's samples show is told, and is no cause where the other side does the same" {
    program static 300 -static
    program dynamic 300
    "$FIRSTCALL" compare -o out.json -n 2 --keep kept --exec ./static --exec ./dynamic
    assert_jq out.json 'all(.causes[]; .phase != "blocked" and .phase != "constructors")'
    assert_matches "$("$FIRSTCALL" compare kept/a kept/b | tr '\n' ' ')" "cannot enter A.* to waiting in ponder"
}

@test "a static side that is far slower has its cause named, against either kind of program" {
    program static 400 -static
    program quick-static 0 -static
    program quick 0
    local quick
    for quick in quick quick-static; do
        capture "$FIRSTCALL" compare -f json -n 3 --exec ./$quick --exec ./static
        assert_jq "$output" '.verdict == "slower", (.causes[0] | .phase == "blocked" and .owner == "ponder")'
    done
}
