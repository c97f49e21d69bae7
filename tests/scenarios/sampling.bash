# Runs programs with planted costs under the sampler, as a plain user. Each program prints how long
# its steps took less their time in the run queue, so a busy machine does not change the answer.
# shellcheck shell=bash disable=SC2034 # the variables are for the files that load this one

SOURCES=$ROOT/tests/scenarios/sampling
AS_USER=()
((EUID)) || AS_USER=(setpriv --reuid 65534 --regid 65534 --clear-groups)

# A folder that any user can reach, on a disk, with firstcall and the programs in it.
make_place() {
    PLACE=$(mktemp -d /var/tmp/firstcall-sampling.XXXXXX)
    export PLACE
    mkdir "$PLACE/site-packages"
    cp -RL "$BUILD/bin" "$BUILD/lib" "$BUILD/share" "$SOURCES/planted.py" "$PLACE"
    cp "$SOURCES/tables.py" "$PLACE/site-packages"
    cd "$PLACE" && compile planted -O2 && "${CC:-cc}" "$SOURCES/refuse.c" -o refuse
    chmod -R a+rwX "$PLACE"
    as_user ./planted make_files
}

teardown_file() {
    rm -rf "$PLACE"
}

setup() {
    cd "$PLACE" || return
    (($(cat /proc/sys/kernel/perf_event_paranoid) <= 2)) || skip "perf_event_paranoid is over 2"
}

compile() {
    "${CC:-cc}" -D_GNU_SOURCE "$SOURCES/planted.c" "${@:2}" -pthread -o "$1"
}

as_user() {
    ${AS_USER[@]+"${AS_USER[@]}"} "$@" 3>&-
}

# sample NAME COMMAND...: leaves NAME.json, and NAME.truth with what the program printed. THROUGH is
# a command that goes before firstcall.
sample() {
    local name=$1
    shift
    # shellcheck disable=SC2086 # several words
    as_user ${THROUGH-} bin/firstcall run -q -o "$name.recording" --until exit -- "$@" >"$name.truth"
    "$FIRSTCALL" report -f json -o "$name.json" "$name.recording"
}

truth() {
    awk -v step="$2" '$1 == step { print $2 }' "$1.truth"
}

# found NAME STEP PHASES OWNER: the shares that match the two expressions are within 10% of the step,
# which does not count the time that it had no CPU.
found() {
    assert_jq "$("$JQ" -c '[.wait.shares[] | {phase, owner, ns: (.ns - .queued_ns)}][:24]' "$1.json")" '
        [.[] | select((.phase | test("^(\($phases))$")) and (.owner // "" | test($owner))).ns]
        | (add // 0) / $truth | . > 0.9 and . < 1.1' \
        --arg phases "$3" --arg owner "$4" --argjson truth "$(truth "$1" "$2")" ||
        fail "$2 took $(truth "$1" "$2") ns"
}

# says NAME ID OWNER TEXT: a finding with that owner has the text in its evidence.
says() {
    assert_jq "$("$JQ" -c .findings "$1.json")" \
        'any(.[]; .id == $id and (.owner // "" | test($owner)) and (.evidence | test($text)))' \
        --arg id "$2" --arg owner "$3" --arg text "$4"
}

first_cpu() {
    sed -n 's/^Cpus_allowed_list:\t\([0-9]*\).*/\1/p' /proc/self/status
}

await() {
    timeout 60 sh -c 'until [ -e "$0" ]; do sleep 0.02; done' "$1"
}

# python_is_read NAME PYTHON
python_is_read() {
    local leads sleeps
    leads=$(grep -n 'leads to the package' planted.py | cut -d : -f 1)
    sleeps=$(grep -n 'line of the sleep' planted.py | cut -d : -f 1)
    sample "$1" PYTHONPATH="$PLACE/site-packages" "$2" -B planted.py fill settle load wait_for_thread
    found "$1" fill 'compute|kernel' '^(Tábla\.)?fill_rows$'
    found "$1" settle blocked '^settle$'
    found "$1" load read '/cached$'
    found "$1" in_thread 'compute|kernel' '^in_thread$'
    says "$1" host-compute fill_rows "fill_rows \\(tables\\).*fill \\(planted.py:$leads\\)"
    says "$1" blocked settle "settle \\(planted.py:$sleeps\\)"
}
