#!/usr/bin/env bats
# CPython's own tests do not notice firstcall.
# bats file_tags=slow,timed,unsanitized
load helpers
load python

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# same_as_bare VERSION DEBIAN_RELEASE [SUBMODULE]: each test case passes under firstcall, or has the
# same result without it. Debian has the tests.
same_as_bare() {
    local prefix tests python=$PWD/prefix/bin/python$1
    local modules=(test_import test_importlib test_traceback test_warnings test_threading test_runpy test_pkg
        test_zipimport test_sys_setprofile test_cprofile test_multiprocessing_main_handling
        test_multiprocessing_{fork,spawn}"${3-}".WithProcessesTest{Process,Pool})
    need micromamba apt-get
    prefix=$("$ROOT/scripts/fetch" conda "python=$1")
    tests=$("$ROOT/scripts/fetch" debian "$2" "libpython$1-testsuite")/usr/lib/python$1/test
    cp -as "$prefix" prefix
    cp --remove-destination "$prefix/bin/python$1" "$python"
    cp -r --remove-destination "$tests" "prefix/lib/python$1"
    timeout 1200 "$FIRSTCALL" run -q -o out -- "$python" "$PYTHON_FILES/results.py" recorded.txt /dev/null \
        "${modules[@]}" >recorded.log 2>&1 3>&-
    (($(grep -c ' passed$' recorded.txt) > 1500)) || fail "few tests ran: $(tail recorded.log)"
    timeout 1200 "$python" "$PYTHON_FILES/results.py" bare.txt recorded.txt "${modules[@]}" >bare.log 2>&1 3>&-
    diff <(grep -v ' passed$' bare.txt) <(grep -v ' passed$' recorded.txt)
    assert_jq "$("$FIRSTCALL" report -f json out | "$JQ" '[.processes[].imports | length] | max')" '. > 1000'
}

@test "CPython 3.9's own tests give the same results" {
    same_as_bare 3.9 bullseye
}

@test "CPython 3.11's own tests give the same results" {
    same_as_bare 3.11 bookworm
}

@test "CPython 3.13's own tests give the same results" {
    same_as_bare 3.13 trixie .test_processes
}
