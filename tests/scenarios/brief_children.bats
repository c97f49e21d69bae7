#!/usr/bin/env bats
# A shell's subshells, and the programs that it has often seen end at once, need no file of their own.
# bats file_tags=unsanitized
# shellcheck disable=SC2016 # for the inner shells

load helpers
load unnoticed
load dump

# A run counts as brief by the clock, which a busy machine spoils. So each loop goes on until the
# program says that the shim has left it alone, and the bound is far beyond what that takes.
setup() {
    enter_test_folder
    build brief brief.c
}

UNTIL_BRIEF='i=0; while ./brief && [ $((i += 1)) -lt 2000 ]; do :; done; [ $i -lt 2000 ] || exit 9;'

@test "a brief run sees the environment that the others saw, and is in its parent's file" {
    local shell mode
    for shell in bash sh; do
        for mode in "${MODES[@]}"; do
            observe "$mode" "$shell" -c "$UNTIL_BRIEF"' echo $((i + 1)) >runs'
            assert_status 0
            assert_equal "$(sort -u <<<"$output" | wc -l)" 1
            dumped_in "$mode" '([.[].calls[] | select(.text == "./brief")] | length) == $runs and
                ([.[] | select(.program == "brief")] | length) == $runs - 1' --argjson runs "$(cat runs)"
        done
    done
}

@test "what a brief run starts is recorded, in the same mode" {
    local mode
    for mode in "${MODES[@]}"; do
        observe "$mode" bash -c "$UNTIL_BRIEF"' ./brief "$0" free; :' "$FAKES/client-13"
        assert_status 0
        recorded_in "$mode" 'process("client-13") | calls("cudaFree") == 1 and .mode == $mode' \
            --arg mode "${mode/run/audit}"
    done
}

@test "after a long run the program is recorded again" {
    observe preload bash -c "$UNTIL_BRIEF"' ./brief /bin/sleep 0.15; ./brief'
    assert_status 0
}

@test "subshells that only print leave no files, and one that works leaves its own" {
    observe preload bash -c 'for i in {1..100}; do x=$(echo $i); done; (/bin/true; :); :'
    dumped_in preload '[.[] | select(.forked)] | length < 50 and any(.[].calls[]; .text == "/bin/true")'
}
