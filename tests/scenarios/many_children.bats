#!/usr/bin/env bats
# A script with 10,000 short children: every format holds one of them at a time.
# bats file_tags=slow,unsanitized
load helpers

@test "a report on 10,000 children takes under 100 MB in every format, and leaves none out" {
    [[ -x /usr/bin/time ]] || skip "GNU time is not installed"
    cd "$BATS_TEST_TMPDIR"
    "$FIRSTCALL" run -q -o run -- bash -c 'seq 10000 | xargs -n 1 /bin/true; "$0" free launch' "$FAKES/client-13"
    for format in text markdown json csv html trace; do
        /usr/bin/time -f %M -o kilobytes "$FIRSTCALL" report -f $format -o $format run
        (($(cat kilobytes) < 100000)) || fail "$format took $(cat kilobytes) kB"
    done
    assert_equal "$(grep -c '^      "exe": ".*/true",$' json)" 10000
    assert_equal "$(grep -c '^startup,.*/true,' csv)" 10000
    grep -q '"name":"true",.*"count":10000' html
    (($(stat -c %s html) < 2000000))
    assert_jq trace '[.traceEvents[] | select(.name == "process_name").args.name] | length == 257, .[1] == "client-13"'
}
