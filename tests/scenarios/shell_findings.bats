#!/usr/bin/env bats
# The report blames a job script's lines.
# shellcheck disable=SC2016 # the scripts and jq expand them

load helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export APP=$FAKES/client-13
}

# blames PLACE OWNER: one finding has that place and owner. Leaves it in $finding.
blames() {
    finding=$("$JQ" -c --arg place "$1" '[.findings[] | select(.id == "slow-wrapper" and (.where // "" | endswith($place)))]' run.json)
    assert_jq "$finding" 'length == 1 and .[0].owner == $owner' --arg owner "$2" || fail "$("$FIRSTCALL" report run)"
}

@test "a loop in a start-up file, a function of another file and the script's own function each have their line" {
    printf '# comment\nfor ((i = 0; i < 120000; i++)); do :; done\n' >.bashrc
    printf 'module() {\n    sleep 0.3\n    export LOADEDMODULES=gcc/13:cuda/12\n}\n' >init.sh
    printf '. ./init.sh\nmodule load cuda\nmain() {\n    sleep 0.4\n    "$APP" free\n}\nmain\n:\n' >job.sh
    BASH_ENV=$PWD/.bashrc record run -- bash job.sh
    blames /.bashrc:2 .bashrc
    assert_contains "$finding" "only interactive shells"
    blames job.sh:2 sleep
    assert_contains "$finding" "gcc/13, cuda/12"
    blames job.sh:4 sleep
    assert_jq run.json '[.stages[].name] | index("running module (job.sh:2)") and index("running sleep (job.sh:4)")'
}

@test "a sourced file that forks for each variable is blamed, and not the utility that it runs" {
    mkdir activate.d
    echo 'for i in {1..150}; do export TOOL_$i="$(echo "x86,$i" | sed s/,/-/)"; done' >activate.d/compilers.sh
    echo 'conda() { . ./activate.d/compilers.sh; }' >conda.sh
    printf '. ./conda.sh\nconda activate\n"$APP" free\n:\n' >job.sh
    record run -- bash job.sh
    blames activate.d/compilers.sh:1 compilers.sh
    assert_contains "$finding" "sourced by conda at job.sh:2"
    assert_contains "$finding" "move the script out of activate.d"
}

@test "a sourced file of many quick lines is blamed as a whole, with LD_PRELOAD alone too" {
    for _ in {1..12}; do echo 'sleep 0.02'; done >setup.sh
    printf '. ./setup.sh\n"$APP" free\n:\n' >job.sh
    LD_PRELOAD=$SHIM FIRSTCALL_OUT=run bash job.sh
    assert_jq "$("$FIRSTCALL" report -f json run)" 'any(.findings[]; .where // "" | test("setup.sh:"))'
}

@test "the lines of an installed script, and of a sourced pipe, are not the user's" {
    mkdir bin
    printf '#!/bin/bash\nsleep 0.3\n:\n' >bin/tool && chmod +x bin/tool
    printf '\n./bin/tool\n. <(echo sleep 0.3)\n"$APP" free\n:\n' >job.sh
    record run -- bash job.sh
    blames job.sh:2 sleep
    blames job.sh:3 sleep
}
