#!/usr/bin/env bats
# Every Python's frames are read, and the shares agree with perf's and py-spy's.
# bats file_tags=slow,timed,unsanitized
# shellcheck disable=SC2034 # sampling.bash reads AS_USER

load helpers
load sampling

setup_file() {
    make_place
}

# The fetched copy may lie where only its owner can reach it.
version_is_read() {
    local prefix
    prefix=$("$ROOT/scripts/fetch" conda "$1") || skip "$prefix"
    as_user test -x "$prefix/bin/python" || AS_USER=()
    patiently python_is_read "python-$BATS_TEST_NUMBER" "$prefix/bin/python"
}

@test "Python 3.8" { version_is_read python=3.8; }
@test "Python 3.9" { version_is_read python=3.9; }
@test "Python 3.10" { version_is_read python=3.10; }
@test "Python 3.11" { version_is_read python=3.11; }
@test "Python 3.12" { version_is_read python=3.12; }
@test "Python 3.13" { version_is_read python=3.13; }
@test "Python 3.14" { version_is_read python=3.14; }
@test "Python 3.15" { version_is_read python=3.15; }
@test "Python 3.14 with no GIL" { version_is_read python-freethreading=3.14; }

# agree NAME: NAME.peer has lines of a count and a function. Each function's share of the CPU time
# differs from the peer's by less than five points.
agree() {
    local peer
    peer=$("$JQ" -Rn '[inputs | split(" ") | {(.[1]): (.[0] | tonumber)}] | add' "$1.peer")
    assert_jq "$("$JQ" -c '[.wait.shares[] | select(.phase | test("compute|kernel")) | {owner, ns}]' "$1.json")" '
        map(select($peer[.owner // ""])) as $ours | ($peer | length) == 3,
        ($peer | keys[] as $name | $peer[$name] / ($peer | add) -
            ([$ours[] | select(.owner == $name).ns] | add) / ([$ours[].ns] | add) | fabs < 0.05)' \
        --argjson peer "$peer" || fail "the peer found: $peer"
}

# Each peer watches the very run that firstcall does, whose three functions take turns many times.
@test "CPU shares agree with perf's" {
    need perf
    "${CC:-cc}" -O1 "$SOURCES/mixed.c" -o mixed
    perf record -q -e task-clock:u -F 1000 -o perf.data -- \
        "$FIRSTCALL" run -q -o mixed.recording --until exit -- ./mixed
    "$FIRSTCALL" report -f json -o mixed.json mixed.recording
    perf report -i perf.data --stdio -F sample,sym 2>/dev/null | awk '$3 ~ /^part_/ { print $1, $3 }' >mixed.peer
    agree mixed
}

@test "Python shares agree with py-spy's" {
    need /usr/bin/python3
    local venv
    venv=$("$ROOT/scripts/fetch" pypi py-spy==0.4.4) || skip "$venv"
    # py-spy may fail after it has written its profile, as it reaps its child.
    "$venv/bin/py-spy" record --nonblocking --subprocesses -r 200 -f raw -o spy.txt -- \
        "$FIRSTCALL" run -q -o spied.recording --until exit -- /usr/bin/python3 "$SOURCES/mixed.py" || [[ -s spy.txt ]]
    "$FIRSTCALL" report -f json -o spied.json spied.recording
    awk 'match($0, /part_[a-z]+/) { sum[substr($0, RSTART, RLENGTH)] += $NF }
        END { for (name in sum) print sum[name], name }' spy.txt >spied.peer
    agree spied
}
