# What the tests of known causes share.
# shellcheck shell=bash

setup() {
    need python3
    cd "$BATS_TEST_TMPDIR" || return
    PYTHON=$(python3 -c 'import sys; print(sys.executable)')
    export HOME=$PWD
    unset FIRSTCALL_CAUSES
}

teardown() {
    [[ -z ${SERVER-} ]] || kill "$SERVER"
}

# cause REPORT ENTRY FILTER: the report has a finding from that entry, and the filter holds for it.
cause() {
    assert_findings "$1" "[.[] | select(.cause == \"$2\")][0] | .id == \"known-cause\", ($3)"
}

no_cause() {
    assert_findings "$1" "all(.[]; .cause != \"$2\")"
}

advises() {
    echo "(.advice | test(\"$1\"))"
}

# paste_line ENTRY: runs the line in out.json twice in a fresh shell, after which the cause must be gone.
paste_line() {
    local line
    line=$("$JQ" -r ".findings[] | select(.cause == \"$1\").command" out.json)
    bash -c "$line" 3>&-
    record cured -- bash -c "$line"
    no_cause cured.json "$1"
}

# serve SECONDS: a server on loopback that answers nothing, and hangs up after so long. Sets PORT.
serve() {
    mkfifo port
    "$PYTHON" "$ROOT/tests/scenarios/python/mute_server.py" 0 "$1" >port 3>&- &
    SERVER=$!
    # shellcheck disable=SC2034 # for the tests
    PORT=$(head -n 1 port)
}
