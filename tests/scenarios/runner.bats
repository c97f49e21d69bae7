#!/usr/bin/env bats
# The test runner and the assertions: a failure must never pass for a success.
# bats file_tags=unsanitized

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

@test "a phrase is found wherever its line was broken, unless the expression speaks of lines" {
    assert_contains $'took\n   2 s' 'took 2 s'
    assert_matches $'took\n   2 s' 'took [0-9] s$'
    refute assert_contains $'took\n   2 s' 'took 3 s'
    refute assert_matches $'one\ntwo' $'^[^\n]*$'
}

# bats_file NAME TAGS BODY: a file of one test.
bats_file() {
    printf '%s\n' "${2:+# bats file_tags=$2}" "@test '$1' {" "$3" "}" >"$BATS_TEST_TMPDIR/$1.bats"
}

@test "files run side by side, and a timed one alone after them" {
    export DIR=$BATS_TEST_TMPDIR
    meet='until [[ -e $DIR/$other ]]; do sleep 0.05; done; touch "$DIR/$other.met"'
    bats_file a "" "touch \"\$DIR/a\"; other=b; $meet"
    bats_file b "" "touch \"\$DIR/b\"; other=a; $meet"
    bats_file alone timed '[[ -e $DIR/a.met && -e $DIR/b.met ]]'
    JOBS=2 TEST_TIMEOUT=60 TEST_COUNTS=$DIR/counts capture "$ROOT/tests/run" "$DIR"/{alone,a,b}.bats
    assert_status 0
    assert_equal "$(cat "$DIR/counts")" "3 0 0"
}

@test "a file that mostly sleeps runs beside the others, unless files run one at a time" {
    export DIR=$BATS_TEST_TMPDIR
    for name in a b c; do
        bats_file $name "$([[ $name != c ]] || echo unsanitized,sleeps)" \
            "touch \"\$DIR/$name\""'; until [[ -e $DIR/a && -e $DIR/b && -e $DIR/c ]]; do sleep 0.05; done'
    done
    JOBS=2 TEST_TIMEOUT=60 capture "$ROOT/tests/run" "$DIR"/{a,b,c}.bats
    assert_status 0
    JOBS=1 capture "$ROOT/tests/run" "$DIR"/{c,a}.bats
    assert_matches "$output" '/c.bats: 1 ok.*/a.bats: 1 ok.*2 passed'
}

@test "CI ends with each failure, in a test or not, and then the counts" {
    cd "$BATS_TEST_TMPDIR"
    mkdir .ci scripts tests
    cp "$ROOT/.ci/run" .ci
    cp "$ROOT/tests/run" tests
    ln -s "$(type -P true)" scripts/deps
    bats_file moon "" 'echo "it is not there"; seq 500; false'
    printf '%s\n' 'all samples test-build deps test:' 'lint: ; echo untidy; false' \
        'test-slow: ; tests/run moon.bats' 'test-sanitize: ; seq 500' >Makefile
    capture .ci/run
    assert_status 1
    assert_matches "$(tail -n 25 <<<"$output")" \
        $'untidy.*it is not there.*\nmoon.bats: FAILED 1 moon\n0 passed, 1 failed, 0 skipped$'
}

# tries_of COMMAND...: sets TRIES to how often `patiently` runs a check that fails after the command.
tries_of() {
    fails_midway() {
        echo >>tries
        "$@"
        false
        true
    }
    : >tries
    (patiently fails_midway "$@") 2>/dev/null 3>/dev/null &
    refute wait $!
    TRIES=$(wc -l <tries)
}

@test "patiently tries once more if the check's own run had no CPU, and else not at all" {
    need taskset
    cd "$BATS_TEST_TMPDIR"
    cc -x c - "$BATS_TEST_DIRNAME/wait/queue_log.c" -o spin <<<'#include <time.h>
        int main(void) { while (clock() < CLOCKS_PER_SEC / 20); }'
    cpu=$(sed -n 's/^Cpus_allowed_list:\t\([0-9]*\).*/\1/p' /proc/self/status)
    crowded=(taskset -c "$cpu" sh -c './spin & ./spin; wait')
    tries_of record out -- env -u QUEUE_LOG "${crowded[@]}"
    assert_equal "$TRIES" 2
    tries_of "${crowded[@]}"
    assert_equal "$TRIES" 2
    # Neither an earlier run nor other work on the machine is a reason.
    tries_of env -u QUEUE_LOG "${crowded[@]}"
    assert_equal "$TRIES" 1
}

@test "given a list of expected skips, any other skip is a failure" {
    export EXPECTED_SKIPS=$BATS_TEST_TMPDIR/list
    printf '# no sun\n\ntest_i*  no moon\nother.bats  no sun\n' >"$EXPECTED_SKIPS"
    run_program 'printf "1..2\nok 1 a # skip there is no moon\nok 2 b # skip no sun\n"'
    assert_status 1
    assert_equal "$counts" "0 passed, 1 failed, 1 skipped"
    assert_contains "$output" "FAILED 2 b # skip no sun (this skip is not in"
    printf '[without root]\n*  no sun\n' >>"$EXPECTED_SKIPS"
    run_program 'printf "1..1\nok 1 b # skip no sun\n"'
    assert_status $((UID == 0))
}
