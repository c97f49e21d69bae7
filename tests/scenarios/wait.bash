# What the tests of the wait share.
# shellcheck shell=bash disable=SC2034 # the variables are for the files that load this one

CLIENT=$FAKES/client-13
# Debian's, since the one on PATH may be a wrapper script.
PYTHON=/usr/bin/python3

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

need_python() {
    [[ -x $PYTHON ]] || skip "$PYTHON is not installed"
}

# script NAME LINE...
script() {
    printf '%s\n' '#!/bin/bash' "${@:2}" >"$1"
    chmod +x "$1"
}

# nap NAME [CC_OPTION]...: a program that sleeps for so many milliseconds, and prints how long it did.
nap() {
    cc "${@:2}" "$ROOT/tests/scenarios/wait/nap.c" -o "$1"
}

# preloaded DIR COMMAND...: as `record`, with LD_PRELOAD alone.
preloaded() {
    rm -rf "$1"
    LD_PRELOAD=$SHIM FIRSTCALL_OUT=$PWD/$1 "${@:2}" >/dev/null && "$FIRSTCALL" report -f json -o "$1.json" "$1"
}

# share_ns JSON PHASE OWNER
share_ns() {
    "$JQ" --arg phase "$2" --arg owner "$3" \
        '[.wait.shares[] | select(.phase == $phase and .owner == $owner) | .ns] | add // 0' "$1"
}

# assert_share JSON PHASE OWNER PLANTED_MS: most of it is there, and not much more. wait_accuracy.bats,
# which runs alone, is exact.
assert_share() {
    local ns queued_ns
    ns=$(share_ns "$1" "$2" "$3")
    queued_ns=$("$JQ" '.wait.queued_ns // 0' "$1")
    ((ns >= $4 * 700000 && ns <= $4 * 1300000 + queued_ns + 100000000)) ||
        fail "expected about $4 ms in $2 $3" "$("$JQ" -c '.summary, (.wait.shares[:6][] | del(.parts))' "$1")"
    assert_jq "$1" '.wait | .total_ns == ([.shares[].ns] | add), ([.shares[].ns] | . == (sort | reverse))'
}

# assert_subject JSON NAME
assert_subject() {
    # shellcheck disable=SC2016 # jq's variable
    assert_jq "$1" '.wait.pid == .processes[0].pid, (.processes[0].command | join(" ") | test($name))' --arg name "$2"
}
