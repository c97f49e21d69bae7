# What a release recorded opens whole, and what it measured is unchanged. Estimates, the end of the
# start and the findings are free to improve.

load helpers

@test "every released fixture opens whole, with the figures that were measured" {
    need xz
    cd "$BATS_TEST_TMPDIR"
    xz -dc "$ROOT/tests/fixtures/released/measured.jsonl.xz" | split -l 1 - released.
    for file in released.*; do
        fixture=$("$JQ" -r .fixture "$file")
        "$FIRSTCALL" report -f json "$ROOT/tests/fixtures/$fixture" >report.json
        diff <("$JQ" -S .measured "$file") <("$JQ" -Sf "$ROOT/tests/fixtures/released/measured.jq" report.json) ||
            fail "in $fixture"
        assert_jq report.json 'all(.notes[]; test("damaged|cannot be read") | not)'
    done
    assert_equal "$(find . -name 'released.*' | wc -l)" 67
}

@test "the first release's window gives its start-up" {
    for fixture in "$ROOT"/tests/fixtures/v1/*/; do
        assert_jq "$("$FIRSTCALL" report -f json --from exec --until gpu-work "$fixture")" \
            '.wait.total_ns == .processes[0].startup_ns'
    done
}
