# What a release recorded opens whole, and what it measured is unchanged. Estimates, the end of the
# start and the findings are free to improve.

load helpers

@test "every released fixture opens whole, with the figures that were measured" {
    need xz
    cd "$BATS_TEST_TMPDIR"
    local released=$ROOT/tests/fixtures/released fixture count=0
    xz -dc "$released/measured.jsonl.xz" >released.jsonl
    for fixture in $("$JQ" -r .fixture released.jsonl); do
        sed -n "$((++count))p" released.jsonl >then.json
        "$FIRSTCALL" report -f json "$ROOT/tests/fixtures/$fixture" >now.json
        assert_jq now.json "($(<"$released/measured.jq")) == \$released[0].measured"',
            all(.notes[]; test("damaged|cannot be read") | not)' --slurpfile released then.json 2>/dev/null ||
            fail "in $fixture, whose notes are $("$JQ" -c .notes now.json):" \
                "$(diff <("$JQ" -S .measured then.json) <("$JQ" -Sf "$released/measured.jq" now.json))"
    done
    assert_equal "$count" 67
}

@test "the first release's window gives its start-up" {
    for fixture in "$ROOT"/tests/fixtures/v1/*/; do
        assert_jq "$("$FIRSTCALL" report -f json --from exec --until gpu-work "$fixture")" \
            '.wait.total_ns == .processes[0].startup_ns'
    done
}
