# A login job script whose lines are known, for shell_lines.bats and shell_versions.bats.
# shellcheck shell=bash

# lines_are_recorded BASH
lines_are_recorded() {
    cd "$BATS_TEST_TMPDIR" || return
    cp "$ROOT"/tests/scenarios/shell/* .
    BASH_ENV=./rc.txt "$1" job.txt >bare
    BASH_ENV=./rc.txt "$FIRSTCALL" run -q -o run -- "$1" job.txt >recorded
    assert_equal "$(cat recorded)" "$(cat bare)"
    started_at true '["job.txt:4 <top level>"]'
    started_at echo '["modules.txt:2 module", "job.txt:3 <top level>"]'
    started_at ls '["job.txt:6 main", "job.txt:8 <top level>"]'
    started_at uname '["rc.txt:1 <top level>"]'
    # Within an eval's text, and within a function that it defined.
    started_at id '["rc.txt:9 <top level>"]'
    started_at date '["rc.txt:0 conda", "rc.txt:9 <top level>"]'
    dumped_in run 'any(.[]; .exec_place == ["job.txt:10 <top level>"])'
    dumped_in run '[.[].sampled[].samples[] | select(.running)] |
        ([.[] | select(.place == ["rc.txt:10 <top level>"]).cpu] | add) > ([.[].cpu] | add) / 2'
}

# started_at PROGRAM PLACE
started_at() {
    dumped_in run '[.[].calls[] | select(.text == "/bin/" + $program).place] == [$place]' \
        --arg program "$1" --argjson place "$2"
}
