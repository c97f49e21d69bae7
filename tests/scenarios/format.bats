#!/usr/bin/env bats
# Recordings of version 2, which every later release must open whole. The script ran a static
# program for 200 ms and sleep for 100 ms. Python then imported a module that computes for 150 ms and
# sleeps for 100 ms.

load helpers
load dump

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp -r "$ROOT"/tests/fixtures/v2/{preloaded,script} .
}

is_whole() {
    "$FIRSTCALL" report -f json "$1" >report.json
    assert_jq report.json 'def ms($owner): [.wait.shares[] | select(.owner == $owner).ns] | add / 1e6;
        (ms("stage") | . >= 200 and . < 215), (ms("sleep") | . >= 100 and . < 115), ms("model") >= 250,
        all(.processes[]; .complete), any(.processes[].imports[]; .module == "model" and .compile_ns > 0),
        any(.wait.shares[].parts[]?; .owner == "build" and .estimated)'
}

@test "spawns, waits, imports and samples are all read, also after redaction" {
    dumped_in script 'length == 4 and all(.damage == null) and (program("bash") |
        .facts.exec_path == "/usr/bin/python3" and
        any(.calls[]; .name == "fork" and .text == "./stage") and any(.calls[]; .status == 3 * 256))'
    is_whole script
    "$FIRSTCALL" bundle --redact -o ticket.tar.gz script
    is_whole ticket.tar.gz
}

@test "the time since ld.so began is read" {
    assert_jq "$("$FIRSTCALL" report -f json preloaded)" \
        '.processes[0].startup.phases | all(.phase != "exec") and any(.phase == "loader")'
}
