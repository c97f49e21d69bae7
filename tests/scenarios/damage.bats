#!/usr/bin/env bats
# A report begins with what is lost of its recording, and blames that time on nobody.
# shellcheck disable=SC2016,SC2154 # lines for other shells; `capture` sets $stderr
load helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

summary() {
    "$FIRSTCALL" report -f json -o out.json "$@"
    "$JQ" -r .summary out.json
}

@test "a cut launcher's or child's file is named first, in every format, and nothing is called sound" {
    "$FIRSTCALL" run -q -o whole -- sh -c '/bin/true; exec /bin/true'
    assert_lacks "$(summary whole)" lost
    for file in whole/*; do
        rm -rf cut && cp -r whole cut
        truncate -s -1 "cut/${file##*/}"
        assert_matches "$(summary cut)" "^(Part of the|The) recording [^:]*: ${file##*/} is cut short"
        assert_lacks "$(summary cut)" "nothing to fix"
    done
    for format in text markdown; do
        assert_contains "$("$FIRSTCALL" report -f $format cut | head -n 3 | tr '\n' ' ')" "cut short"
    done
    assert_jq "$("$FIRSTCALL" compare -f json whole cut)" 'any(.warnings[]; test("recording of B .*cut short"))'
}

@test "a launcher's file is named wherever it is cut, also between two records" {
    "$FIRSTCALL" run -q -o out -- /bin/true
    for _ in {1..50}; do
        truncate -s -1 out/*launch*
        assert_matches "$(summary out)" "^Part of the recording.*launch0.fcr.* is cut short"
    done
}

@test "damage to an earlier run is not the latest run's" {
    "$FIRSTCALL" run -q -o out -- /bin/true
    truncate -s -1 out/*launch*
    "$FIRSTCALL" run -q -o out -- /bin/true
    assert_lacks "$(summary out)" "cut short"
}

@test "a bundle with a bad checksum opens, says so first, and is not packed again" {
    "$FIRSTCALL" bundle -o good.tgz "$ROOT/tests/fixtures/jobs/straggler" >/dev/null
    cp good.tgz bad.tgz
    printf XXXX | dd of=bad.tgz bs=1 seek=$(($(wc -c <bad.tgz) - 8)) conv=notrunc status=none
    tar -cf nested.tar bad.tgz
    for bundle in bad.tgz nested.tar; do
        assert_equal "$(summary $bundle)" "Part of the recording is lost or damaged: $bundle fails its checksum. $(summary good.tgz)"
    done
    assert_contains "$(summary --survey bad.tgz)" "fails its checksum"
    capture "$FIRSTCALL" bundle -o again.tgz bad.tgz
    assert_status 2
    assert_contains "$stderr" "fails its checksum"
    head -c 512 /dev/zero >>good.tgz
    assert_lacks "$(summary good.tgz)" checksum
}

@test "a recording that could no longer be written blames the rest of the run on nobody" {
    # A directory in the place of the file stops root too.
    "$FIRSTCALL" run -q -o out -- bash -c 'file=$(echo out/*.$$.0.fcr)
        sh -c "mv $file kept && mkdir $file"; sleep 0.5; :' 2>/dev/null
    file=$(find out -mindepth 1 -type d)
    rmdir "$file" && mv kept "$file"
    assert_matches "$(summary out)" "^Part of the recording is lost.*the file of bash, is cut short"
    assert_jq out.json '([.wait.shares[] | select(.owner == null).ns] | add > 5e8),
        all(.findings[]; .id != "child-process" or .cost_ns < 5e8)'
}
