# What the tests of installing share.
# shellcheck shell=bash

VERSION=$(sed -n 's/^VERSION := //p' "$ROOT/Makefile")

# make_here ARGUMENT...: make in this checkout, with what the tests were built in.
make_here() {
    make -s -C "$ROOT" "BUILD=$BUILD" "DIST=$BATS_TEST_TMPDIR/dist" "$@" 3>&-
}

# assert_works PREFIX [LIBDIR]: that installation records a program with its own shim, and names the
# library that is to blame.
assert_works() {
    local command=$1/bin/firstcall recording
    recording=$(mktemp -d -p "$BATS_TEST_TMPDIR")
    assert_equal "$("$command" --version | head -1)" "firstcall $VERSION"
    capture env -i -C / FAKE_CUDA_FIRST_DELAY=plugin=100 "$command" run -o "$recording" -- \
        "$FAKES/client-13" "dlopen=$FAKES/mca_fake.so" free launch
    assert_status 0
    assert_equal "$output" "done"
    assert_contains "$stderr" mca_fake.so
    assert_jq "$("$command" report --format json "$recording")" '.processes[0] |
        .complete, .mode == "audit", .variables.LD_PRELOAD == $shim, any(.calls[]; .name == "cuInit"),
        (.libraries | max_by(.init_ns) | (.path | endswith("/mca_fake.so")) and .init_ns > 95000000)' \
        --arg shim "$(realpath "$1/${2:-lib}/libfirstcall.so")"
}
