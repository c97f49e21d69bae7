#!/usr/bin/env bats
# `firstcall compare` on several stored recordings a side, and what else differs between them.
# shellcheck disable=SC2016,SC2154 # jq's variables; `capture` sets $stderr

load helpers
load repeat

V1=$ROOT/tests/fixtures/v1

setup() {
    enter_test_folder
}

# record DIR COMMAND...
record() {
    "$FIRSTCALL" run -q -o "$1" -- "${@:2}" >/dev/null 2>&1 || true
}

@test "five real recordings a side: libbig.so's device code, with an interval, and ld.so cleared" {
    capture "$FIRSTCALL" compare -f json "$V1"/big-static-[1-5] vs "$V1"/big-dynamic-[1-5]
    assert_jq "$output" '.verdict == "slower", .a.runs == 5, .stopped_by == null, .delta_low_ns > 2e8,
        .loader_blame == "none", .causes[0].phase == "device-code-load",
        (.causes[0].library | endswith("/libbig.so")), .causes[0].delta_ns > 0.9 * .delta_ns,
        .findings[0].cost_ns == .causes[0].delta_ns'
}

@test "a directory of recordings is a side" {
    mkdir old new
    cp -r "$V1"/big-dynamic-[1-5] old
    cp -r "$V1"/big-static-[1-3] new
    capture "$FIRSTCALL" compare -f json old new
    assert_jq "$output" '.verdict == "faster", .a.runs == 5, .b.runs == 3, .delta_low_ns == null'
}

@test "recordings of one program are not told apart" {
    capture "$FIRSTCALL" compare -f json "$V1"/big-static-[1-3] vs "$V1"/big-static-[45]
    assert_jq "$output" '.verdict == "same" or .verdict == "unclear", .differences == [], .findings == []'
}

@test "the headline is the loader when its phases together are the most" {
    capture "$FIRSTCALL" compare -f json "$V1/loader-static" "$V1/loader-dynamic"
    assert_jq "$output" '(.summary | endswith("went to the dynamic loader.")), .loader_blame == "most",
        ([.causes[].delta_ns] | add) == .delta_ns, .b.wait_ns - .a.wait_ns == .delta_ns'
}

@test "a library's path and build, and the variables, are shown without firstcall's own" {
    need cc
    mkdir old new
    cc -shared -fPIC -Wl,--build-id -x c - -o old/libx.so <<<'int x(void) { return 0; }'
    cc -shared -fPIC -Wl,--build-id -x c - -o new/libx.so <<<'int y; int x(void) { return y; }'
    cc -x c - -Lold -lx -o program <<<'int x(void); int main(void) { return x(); }'
    record a LD_LIBRARY_PATH="$PWD/old" ./program
    "$FIRSTCALL" run -q -m preload -o b -- LD_LIBRARY_PATH="$PWD/new" LD_BIND_NOW=1 ./program
    capture "$FIRSTCALL" compare -f json a b
    assert_jq "$output" '([.differences[] | .kind + " " + .name] | sort) ==
        ["build-id libx.so", "library libx.so", "variable LD_BIND_NOW", "variable LD_LIBRARY_PATH"],
        (.differences[] | select(.kind == "library") | .b | endswith("/new/libx.so"))'
}

@test "another host, driver and GPU spoil the comparison" {
    FAKE_CUDA_DRIVER_VERSION=13010 record here "$CLIENT" free to-device
    capture "$FIRSTCALL" compare -f json "$V1/three-calls-audit" here
    assert_jq "$output" '[.differences[] | select(.kind == "machine").name] as $names |
        ["GPU", "driver'\''s CUDA version"] - $names == [],
        any(.warnings[]; test("did not run on the same system.*may come from that"))'
}

@test "a side that was cold is pointed out" {
    copy_paged_sample
    record warm ./slow-storage
    capture "$FIRSTCALL" compare -f json warm probe
    assert_jq "$output" '.b.cold, .a.cold == false, any(.warnings[]; startswith("B was cold"))'
}

@test "a recording of a failure is left out, unless it is all there is" {
    record side/1 "$CLIENT" free to-device
    record side/2 FAKE_CUDA_ERROR=cuInit=100 "$CLIENT" free to-device
    capture "$FIRSTCALL" compare -f json side side/2
    assert_jq "$output" '.a.runs == 1, .a.failed_runs == 1, .b.runs == 1,
        any(.warnings[]; startswith("B exited with status 1"))'
}

@test "--fail-above works on recordings, and options for runs are refused" {
    capture "$FIRSTCALL" compare --fail-above 200ms "$V1/big-static-1" "$V1/big-dynamic-1"
    assert_status 1
    capture "$FIRSTCALL" compare --fail-above 300% "$V1/big-static-1" "$V1/big-dynamic-1"
    assert_status 0
    capture "$FIRSTCALL" compare --cold "$V1/big-static-1" "$V1/big-dynamic-1"
    assert_status 2
    assert_contains "$stderr" "--cold is for commands"
    capture "$FIRSTCALL" compare "$SAMPLES/loader-static" "$SAMPLES/loader-dynamic"
    assert_status 2
    assert_contains "$stderr" "is a program, not a recording"
    capture "$FIRSTCALL" compare "$V1"/big-static-[1-3]
    assert_status 2
    assert_contains "$stderr" "put 'vs' between the sides"
}
