#!/usr/bin/env bats
# `firstcall report` and `run` as a user meets them: errors, help, width, colour, odd programs.
load helpers

FIXTURES=$ROOT/tests/fixtures/v1

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# refuses PART ARGUMENT...
refuses() {
    capture "$FIRSTCALL" "${@:2}"
    assert_status 2
    assert_equal "$output" ""
    assert_contains "$stderr" "$1"
}

@test "a missing, empty or foreign recording is named for what it is" {
    mkdir empty foreign
    echo 'some notes' | tee foreign/notes.txt >foreign.fcr
    : >nothing.fcr
    refuses "No such file or directory" report missing
    refuses "empty" report empty
    refuses "holds no *.fcr file" report foreign
    refuses "not a firstcall recording" report foreign.fcr
    refuses "empty" report nothing.fcr
    refuses "'firstcall run' records a program" report "$SAMPLES/loader-static"
    refuses "missing" compare "$FIXTURES/loader-static" missing
}

@test "a mistake in the options is named" {
    refuses "no format 'yaml'" report --format yaml "$FIXTURES/loader-static"
    refuses "--frobnicate" report --frobnicate "$FIXTURES/loader-static"
    refuses "no process with pid 1" report --pid 1 "$FIXTURES/loader-static"
    refuses "frobnicate" frobnicate
}

@test "options are taken in each of their usual spellings" {
    for options in '--format=json' '--format JSON' '-fjson' '-f json'; do
        # shellcheck disable=SC2086 # the words are the options
        assert_jq "$("$FIRSTCALL" report "$FIXTURES/loader-static/" $options)" '.schema == 2'
    done
}

@test "every command has --help" {
    local commands
    commands=$(sed -n 's/^COMMAND(\(.*\))/\1/p' "$ROOT/analyzer/cli/commands.def")
    for command in $commands; do
        assert_contains "$("$FIRSTCALL" --help)" "  $command "
        assert_contains "$("$FIRSTCALL" "$command" --help)" "firstcall $command"
    done
}

@test "text fits the width that it is given" {
    cp -R "$FIXTURES/pytorch-audit" . # the last line repeats this path, and a command is never wrapped
    for columns in 80 100 120; do
        COLUMNS=$columns "$FIRSTCALL" report pytorch-audit >text
        assert_equal "$(awk -v most=$columns 'length > most' text)" ""
    done
}

@test "colour is for terminals, unless NO_COLOR is set" {
    need script
    on_terminal() { TERM=xterm script -qec "$1 '$FIRSTCALL' report '$FIXTURES/three-calls-audit'" /dev/null </dev/null; }
    assert_contains "$(on_terminal NO_COLOR=)" $'\e[1m'
    assert_lacks "$(on_terminal NO_COLOR=1)" $'\e'
    assert_lacks "$("$FIRSTCALL" report "$FIXTURES/three-calls-audit")" $'\e'
}

@test "escape sequences and bad UTF-8 in arguments stay text" {
    capture "$FIRSTCALL" run -o out -- true $'\e]0;title\a' $'\xff'
    assert_lacks "$stderr" $'\e'
    assert_jq "$("$FIRSTCALL" report -f json out)" '.processes[0].command[1] == "\u001b]0;title\u0007"'
}

@test "a long command is cut between characters" {
    # Whichever byte the cut is at, it is inside a character for one of the two.
    for prefix in x xx; do
        capture "$FIRSTCALL" run -o "$prefix" -- true "$prefix$(printf 'é%.0s' {1..250})"
        capture "$FIRSTCALL" report --details "$prefix"
        assert_contains "$output" 'é...'
    done
}

@test "run leaves input, output and status alone, and reports on stderr" {
    capture "$FIRSTCALL" run -o out -- sh -c 'cat; exit 7' <<<hello
    assert_status 7
    assert_equal "$output" hello
    assert_contains "$stderr" "Start-up took"
    assert_contains "$stderr" "firstcall report --details out"
}

@test "run answers as a shell does for a program that cannot start" {
    capture "$FIRSTCALL" run -o out -- no-such-program
    assert_status 127
    assert_contains "$stderr" no-such-program
    : >plain
    capture "$FIRSTCALL" run -o out -- ./plain
    assert_status 126
}

@test "a fully static program gets its times, and a statement of what was not seen" {
    cc -static -x c - -o static <<<'int usleep(unsigned); int main(void) { return usleep(30000); }'
    capture "$FIRSTCALL" run -o out -- ./static
    assert_status 0
    assert_contains "$(xargs -0 <<<"$stderr" | tr '\n' ' ')" "could not be seen"
    assert_contains "$stderr" static
    assert_jq "$("$FIRSTCALL" report -f json out)" '.processes[0] | .wall_ns >= 30e6 and .user_ns >= 0 and
        .system_ns >= 0 and .user_ns != null and .libraries == [] and .failed_probes == null'
    record dynamic -- "$SAMPLES/slow-constructor"
    assert_jq "$("$FIRSTCALL" compare -f json out dynamic)" '.delta_ns != null and (.notes | any(test("static")))'
}

@test "a second run into one directory is the one reported" {
    "$FIRSTCALL" run -q -o out -- "$SAMPLES/slow-constructor"
    "$FIRSTCALL" run -q -o out -- true
    assert_jq "$("$FIRSTCALL" report -f json out)" '(.processes[0].exe | endswith("true")) and
        (.notes | any(test("1 earlier run")))'
}
