#!/usr/bin/env bats
# Every supported Python, from conda-forge: a static program, and a shared library beside it.
# bats file_tags=slow,timed,unsanitized
load helpers
load python

# for_version SPEC: every check, each in a folder of its own.
for_version() {
    local prefix check libraries
    need micromamba
    prefix=$("$ROOT/scripts/fetch" conda "$1")
    libraries=("$prefix"/lib/libpython3.*.so)
    for check in records_however_started records_workers goes_unnoticed keeps_functions_whole reads_no_torn_frames splits_off_compiling; do
        mkdir "$BATS_TEST_TMPDIR/$check"
        cd "$BATS_TEST_TMPDIR/$check" || return
        $check "$prefix/bin/python"
    done
    cd "$BATS_TEST_TMPDIR" || return
    patiently finds_planted_times "$prefix/bin/python"
    # From 3.15 the package has no shared library.
    [[ $1 == python=3.15 ]] || works_embedded "$prefix/bin/python" "${libraries[0]}"
}

@test "Python 3.8" {
    for_version python=3.8
}

@test "Python 3.9" {
    for_version python=3.9
}

@test "Python 3.10" {
    for_version python=3.10
}

@test "Python 3.11" {
    for_version python=3.11
}

@test "Python 3.12" {
    for_version python=3.12
}

@test "Python 3.13" {
    for_version python=3.13
}

@test "Python 3.14" {
    for_version python=3.14
}

@test "Python 3.15" {
    for_version python=3.15
}

@test "Python 3.14 without the GIL" {
    for_version python-freethreading=3.14
}

@test "Python 3.7 runs untimed, and the report says why" {
    need micromamba
    cd "$BATS_TEST_TMPDIR" || return
    record out -- "$("$ROOT/scripts/fetch" conda python=3.7)/bin/python" -c 'import json'
    assert_jq out.json '.processes[0] | .imports == [], any(.notes[]; test("knows Python 3.8 and later"))'
}
