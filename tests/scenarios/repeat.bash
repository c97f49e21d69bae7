# For the tests of `compare --exec` and `try`.
# shellcheck shell=bash disable=SC2034 # the variables are for the files that load this one

CLIENT=$FAKES/client-13

# Gives firstcall a TMPDIR of its own, so that what it leaves there shows.
enter_test_folder() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir -p scratch
    export TMPDIR=$PWD/scratch
}

assert_scratch_is_empty() {
    assert_equal "$(ls -A scratch)" ""
}

# script NAME LINE...
script() {
    printf '%s\n' '#!/bin/sh' "${@:2}" >"$1"
    chmod +x "$1"
}

# await COMMAND...: for up to 30 s
await() {
    local tries=600
    until "$@"; do
        ((tries--)) || fail "waited in vain for: $*" || return
        sleep 0.05
    done
}

# is_gone PID
is_gone() {
    [[ ! -e /proc/$1 ]] || grep -qs '^State:.*Z' "/proc/$1/status"
}

# assert_all_gone FILE_OF_PIDS
assert_all_gone() {
    local pid
    [[ -s $1 ]] || fail "nothing was started" || return
    while read -r pid; do
        is_gone "$pid" || fail "process $pid is still there" || return
    done <"$1"
}

# A copy of the slow-storage sample that no other test has in memory.
copy_paged_sample() {
    [[ $(stat -f -c %T .) != @(tmpfs|ramfs) ]] || skip "the tests' folder is in memory"
    mkdir lib
    cp "$SAMPLES/slow-storage" .
    cp --sparse=never "$SAMPLES/lib/libpaged.so" lib
    "$SAMPLES/evict" lib/libpaged.so
    "$FIRSTCALL" run -q -o probe -- ./slow-storage >/dev/null
    "$FIRSTCALL" compare -f json probe probe | "$JQ" -e .a.cold >/dev/null ||
        skip "files cannot be evicted from the page cache here"
}

# assert_cured FINDING COMMAND...: `try` finds a cure that works, and predicts its saving within 20%.
# A burst of other work can spoil a short series, so there are three goes, each after $BEFORE.
assert_cured() {
    local cure='first(.remedies[] | select(.id == $id))' goes=3
    local good="$cure"' | .verdict == "faster" and .saved_low_ns > 0 and
        (.predicted_ns - .saved_ns | fabs) <= 0.2 * .saved_ns'
    while ((goes--)); do
        ${BEFORE-}
        "$FIRSTCALL" try -o out.json --runs 13 -- "${@:2}"
        "$JQ" -e --arg id "$1" "$good" out.json >/dev/null && return
    done
    assert_jq out.json "$good" --arg id "$1"
}
