# What every bats file loads (`load helpers`, or `load ../scenarios/helpers`).
#
# Scenarios must work on bats 1.2, which has no flags for `run`, and in no version does `! command`
# fail a test. So use `capture` to keep stderr apart, `refute` to expect a failure, and give each
# assertion a line of its own. Write files under $BATS_TEST_TMPDIR or $BATS_FILE_TMPDIR.
# shellcheck shell=bash disable=SC2034 # the variables are for the files that load this one

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BUILD=${BUILD:-$ROOT/build}
FIRSTCALL=$BUILD/bin/firstcall
SHIM=$BUILD/lib/libfirstcall.so # both the preload and the auditor
SAMPLES=$BUILD/samples
FAKES=$BUILD/tests/fakes
JQ=${JQ:-jq}

# bats sets these two itself from 1.4 on. tests/run removes $TMPDIR.
: "${BATS_FILE_TMPDIR:=${BATS_RUN_TMPDIR:-$BATS_TMPDIR}/${BATS_TEST_FILENAME##*/}.file}"
: "${BATS_TEST_TMPDIR:=$BATS_FILE_TMPDIR.$$}"
[[ -d $BATS_TEST_TMPDIR ]] || mkdir -p "$BATS_FILE_TMPDIR" "$BATS_TEST_TMPDIR"

# fail LINE...
fail() {
    printf '%s\n' "$@" >&2
    return 1
}

# capture COMMAND...: as `run`, but $output is stdout alone and $stderr is stderr.
capture() {
    status=0
    "$@" >"$BATS_TEST_TMPDIR/.stdout" 2>"$BATS_TEST_TMPDIR/.stderr" 3>&- || status=$?
    output=$(<"$BATS_TEST_TMPDIR/.stdout")
    stderr=$(<"$BATS_TEST_TMPDIR/.stderr")
}

# refute COMMAND...
refute() {
    ! "$@" || fail "expected to fail: $*"
}

# assert_status EXPECTED, after `run` or `capture`
assert_status() {
    [[ $status == "$1" ]] ||
        fail "exit status $status, expected $1" "output: $output" "stderr: ${stderr-}"
}

# assert_equal ACTUAL EXPECTED
assert_equal() {
    [[ $1 == "$2" ]] || fail "expected: $2" "  actual: $1"
}

# unwrapped TEXT: prints it on one line. Where a report breaks a sentence depends on the length of its
# figures, paths and host names, so a phrase may be found in either form.
unwrapped() {
    printf %s "$1" | sed -z 's/\n */ /g'
}

# assert_contains TEXT PART
assert_contains() {
    [[ $1 == *"$2"* || $(unwrapped "$1") == *"$2"* ]] || fail "expected to find: $2" "in: $1"
}

# assert_lacks TEXT PART
assert_lacks() {
    [[ $1 != *"$2"* ]] || fail "expected not to find: $2" "in: $1"
}

# assert_matches TEXT REGEX: an expression that names a newline must match the lines as they are.
assert_matches() {
    [[ $1 =~ $2 || ($2 != *$'\n'* && $(unwrapped "$1") =~ $2) ]] ||
        fail "expected to match: $2" "text: $1"
}

# assert_jq JSON FILTER [JQ_OPTION]...: the filter yields something, and nothing but true.
# JSON is the text itself, or a file's name.
assert_jq() {
    local json=$1 filter=$2 result
    shift 2
    if [[ -f $json ]]; then
        result=$("$JQ" -c "$@" "$filter" <"$json" 2>&1) || true
    else
        result=$("$JQ" -c "$@" "$filter" <<<"$json" 2>&1) || true
    fi
    [[ $result =~ ^true([[:space:]]true)*$ ]] && return
    [[ ! -f $json ]] || json=$(<"$json")
    fail "expected true from: $filter" "got: ${result:-nothing}" "in: ${json:0:4000}"
}

# assert_within ACTUAL_NS EXPECTED_NS [WHAT]: the two agree within 5% or 1 ms.
assert_within() {
    [[ $1 =~ ^-?[0-9]+$ && $2 =~ ^-?[0-9]+$ ]] ||
        fail "${3:-time}: expected two integers, got '$1' and '$2'" || return
    local error=$(($1 - $2))
    ((${error#-} <= 1000000 || ${error#-} * 20 <= ${2#-})) ||
        fail "${3:-time}: $1 ns is not within 5% or 1 ms of $2 ns"
}

# need COMMAND...: skips the test where one of them is missing.
need() {
    local command
    for command; do
        command -v "$command" >/dev/null || skip "$command is not installed"
    done
}

need_gpu() {
    nvidia-smi -L 2>/dev/null | grep -q '^GPU' || skip "this machine has no NVIDIA GPU"
}

# planted_ns NAME: how long the fakes' delays of that name really took, from $FAKE_CUDA_LOG.
planted_ns() {
    awk -v name="$1" '$1 == name { sum += $2 } END { printf "%.0f\n", sum }' "$FAKE_CUDA_LOG"
}

# record DIR [RUN_OPTION]... -- COMMAND...: leaves the recording in DIR and its report in DIR.json.
record() {
    rm -rf "$1"
    "$FIRSTCALL" run -q -o "$@" >/dev/null && "$FIRSTCALL" report -f json -o "$1.json" "$1"
}

# queued_ms STAMP: how long the runs since the file STAMP was made were ready to work, and had no CPU.
# The samples of the recordings in this folder say so. A run with no launcher needs wait/queue_log.c.
queued_ms() {
    {
        find . ${KEEP_RECORDINGS:+"$KEEP_RECORDINGS"} -name '*.launch*.fcr' -newer "$1" \
            -exec "$BUILD/tests/dump" {} + | "$JQ" '.[].sampled[].samples[].queue'
        awk '{ print $1 / 1e6 }' "$QUEUE_LOG"
    } | awk '{ sum += $1 } END { printf "%d\n", sum }'
}

# patiently FUNCTION [ARGUMENT]...: a busy machine can take the CPU away between a planted cost's own
# stamp and the shim's. So a check of accuracy is tried once more, if the runs that it made had to
# wait for a CPU for 1 ms or more, which is the least error that any check allows.
patiently() {
    local try lost_ms stamp=$BATS_TEST_TMPDIR/.try
    local -x QUEUE_LOG=$BATS_TEST_TMPDIR/.queued
    for try in 1 2; do
        : >"$stamp"
        : >"$QUEUE_LOG"
        (
            trap 'exit 1' ERR
            "$@"
        ) &
        wait $! && return
        lost_ms=$(queued_ms "$stamp")
        echo "# try $try failed, and had no CPU for $lost_ms ms: $*" >&3
        ((lost_ms >= 1)) || break
    done
    fail "$* failed on try $try"
}
