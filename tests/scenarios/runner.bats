#!/usr/bin/env bats
# The test runner and the assertions: a failure must never pass for a success.

load helpers

# run_program SCRIPT: tests/run on a unit test whose program is this shell script.
run_program() {
    mkdir -p "$BATS_TEST_TMPDIR/tests/unit"
    printf '#!/bin/sh\n%s\n' "$1" >"$BATS_TEST_TMPDIR/tests/unit/test_it"
    chmod +x "$BATS_TEST_TMPDIR/tests/unit/test_it"
    BUILD=$BATS_TEST_TMPDIR capture "$ROOT/tests/run" tests/unit/test_it.c
    counts=${output##*$'\n'}
}

@test "passes, failures and skips are counted, and a skip keeps its reason" {
    run_program 'printf "1..4\nok 1 a\nnot ok 2 b\nok 3 c # skip no moon\nnot ok 4 # SKIP d\n"'
    assert_status 1
    assert_equal "$counts" "1 passed, 1 failed, 2 skipped"
    assert_contains "$output" "no moon"
}

@test "a program that crashes, stops early, says nothing or hangs is a failure" {
    run_program 'printf "1..1\nok 1 a\n"; kill -SEGV $$'
    assert_equal "$counts" "1 passed, 1 failed, 0 skipped"
    run_program 'printf "1..2\nok 1 a\n"'
    assert_equal "$counts" "1 passed, 1 failed, 0 skipped"
    run_program true
    assert_equal "$counts" "0 passed, 1 failed, 0 skipped"
    TEST_TIMEOUT=0.1 run_program 'exec sleep 60'
    assert_status 1
    assert_contains "$output" "timed out"
}

@test "assert_within allows 5% or 1 ms, and no null" {
    assert_within 105000000 100000000
    assert_within 0 1000000
    refute assert_within 105000001 100000000
    refute assert_within 0 1000001
    refute assert_within null 0
}

@test "assert_jq wants every result true, and at least one" {
    assert_jq '[1, 2]' '.[] > 0'
    refute assert_jq '[1, 2]' '.[] > 1'
    refute assert_jq '[]' '.[] > 0'
    refute assert_jq 'not json' true
}
