#!/usr/bin/env bats
# Time in a bash goes to the file and line that spent it.

load helpers
load dump
load shell

@test "each child has the line that started it and that line's callers, and a loop has samples of its line" {
    lines_are_recorded bash
}

@test "a shell that keeps no such lines is recorded without them" {
    need dash
    cd "$BATS_TEST_TMPDIR"
    printf '/bin/true\n/bin/true\n' >job.sh
    "$FIRSTCALL" run -q -o run -- dash job.sh
    dumped_in run '[.[].calls[] | select(.text == "/bin/true").place] | length > 0 and all(. == [])'
}

@test "a script that unsets or replaces what is read runs on" {
    cd "$BATS_TEST_TMPDIR"
    # With no first line, a forked bash begins again with new variables.
    printf '/bin/true\necho plain\n' >plain && chmod +x plain
    # shellcheck disable=SC2016 # for the script
    printf './plain\nf() { /bin/true; (($1)) && f $(($1 - 1)); }\nf 40\nunset FUNCNAME\nf 1\nFUNCNAME=7\nf 1\necho done\n' >job.sh
    capture "$FIRSTCALL" run -q -o run -- bash job.sh
    assert_equal "$status $output$stderr" $'0 plain\ndone'
}
