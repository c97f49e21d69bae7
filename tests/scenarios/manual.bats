#!/usr/bin/env bats
# Help, the manual pages, docs/commands.md and completion: all of them from the tables of options.

load helpers

MANUAL=$BUILD/manual

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

commands() {
    "$FIRSTCALL" --help | sed -n 's/^  \([a-z]*\)  .*/\1/p'
}

@test "docs/commands.md is current (make docs rewrites it)" {
    diff "$ROOT/docs/commands.md" "$MANUAL/commands.md"
}

@test "each command has a sound manual page, with every option of its help" {
    need mandoc
    mandoc -T lint -W warning "$MANUAL"/*.1
    assert_contains "$(commands | xargs)" "run report"
    for command in $(commands); do
        assert_contains "$(mandoc -T ascii "$MANUAL/firstcall.1" | sed 's/.\x08//g')" "firstcall-$command(1)"
        page=$(mandoc -T ascii "$MANUAL/firstcall-$command.1" | sed 's/.\x08//g')
        assert_contains "$page" EXAMPLES
        for option in $("$FIRSTCALL" "$command" --help | grep -oE '^ +(-., )?--[a-z-]+' | grep -oE -- '--.*'); do
            assert_contains "$page" " $option"
        done
    done
}

@test "the manual names every variable of firstcall's that the code does" {
    cd "$ROOT"
    variables=$(grep -rhoE '("|VARIABLE\()FIRSTCALL_[A-Z_]*[A-Z]' analyzer shim | grep -o 'FIRSTCALL.*' | sort -u)
    assert_contains "$variables" FIRSTCALL_OUT
    for variable in $variables; do
        grep -q "\`$variable\`" "$MANUAL/commands.md" || fail "add $variable to packaging/manual/facts.c"
    done
}

@test "the examples in the manual use only options that exist" {
    while read -ra words; do
        help=$("$FIRSTCALL" "${words[1]}" --help)
        for word in "${words[@]:2}"; do
            [[ $word != -- ]] || break
            [[ $word != -* ]] || assert_matches "$help" " ${word}[ ,]"
        done
    done < <(grep -E '^    .*firstcall [a-z]' "$MANUAL/commands.md" | grep -o 'firstcall .*')
}

# assert_completes SETUP SHELL...
assert_completes() {
    need python3 "$2"
    mkdir tools "my recording"
    touch tools/solver-for-test my-input
    chmod +x tools/solver-for-test
    local table='
rep^ --fo^ mar^                            <report><--format><markdown>
report --format=js^                        <report><--format=json>
report -af ht^                             <report><-af><html>
inspect -f ht^                             <inspect><-f><ht>
--ver^                                     <--version>
help ins^                                  <help><inspect>
inspect my-i^ --arch sm_9^                 <inspect><my-input><--arch><sm_90>
report --pid my-i^                         <report><--pid><my-i>
run --mode pre^ --qu^                      <run><--mode><preload><--quiet>
run -o my^x                                <run><-o><my recording/x>
run -q -- solver-for^ my-i^                <run><-q><--><solver-for-test><my-input>
run --mode=audit solver-for^               <run><--mode=audit><solver-for-test>
run -- A=1 solver-for^                     <run><--><A=1><solver-for-test>
run solver-for-test --qui^                 <run><solver-for-test><--qui>'
    sed -n 's/  .*//; s/\^/\t/g; s/^./firstcall &/p' <<<"$table" >typed
    env -i HOME="$PWD" PATH="$PWD/tools:$PATH" TERM=xterm \
        python3 "$BATS_TEST_DIRNAME/manual/type_into.py" "$@" <typed >got 3>&-
    diff <(grep -o '<.*' <<<"$table") got
}

@test "bash completes commands, options, values and the program" {
    assert_completes ". '$MANUAL/firstcall.bash'" bash --norc
}

@test "bash completes them with bash-completion loaded too" {
    library=/usr/share/bash-completion/bash_completion
    [[ -f $library ]] || skip "bash-completion is not installed"
    assert_completes ". $library; . '$MANUAL/firstcall.bash'" bash --norc
}

@test "zsh completes commands, options, values and the program" {
    assert_completes "fpath=('$MANUAL' \$fpath); autoload -U compinit; compinit -uD" zsh -f
}
