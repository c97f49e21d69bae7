#!/usr/bin/env bats
# `firstcall try`: the lines that it prints cure one command, and it makes no more runs than it must.
# shellcheck disable=SC2016,SC2154 # lines for other shells; `capture` sets $stderr
# bats file_tags=sleeps

load helpers
load repeat

setup() {
    enter_test_folder
    need cc
}

# library NAME MILLISECONDS: libNAME.so, whose constructor sleeps and then adds a line to ./loaded
library() {
    cc -shared -fPIC -x c - -Wl,-soname,"lib$1.so" -o "lib$1.so" <<END
#include <stdio.h>
#include <unistd.h>
int $1(void) { return 0; }
__attribute__((constructor)) static void start(void) {
    usleep($2 * 1000);
    FILE *file = fopen("loaded", "a");
    fputs("$1\n", file);
    fclose(file);
}
END
}

# program NAME BODY LIBRARY...
program() {
    local name=$1 body=$2
    shift 2
    cc -w -x c - -o "$name" -L. -Wl,--no-as-needed,-rpath,"$PWD" "${@/#/-l}" <<<"int main(void) { $body }"
}

# The lines under the text's "Put this", as a user would copy them.
pasted() {
    sed -n '/^Put this/,/^$/p' <<<"$output" | tail -n +2
}

@test "pasted stand-ins reach the one command, and are only for libraries that cost something" {
    library heavy 150 && library hefty 150 && library light 0
    program app 'return 0;' heavy hefty light
    program other 'extern int heavy(void); return heavy();' heavy
    capture "$FIRSTCALL" try -n 5 -- ./app
    assert_contains "$output" "empty stand-in for 2 files"
    rm loaded
    capture bash -ec "env | sort >before; $(pasted)"$'\n''env | sort >after; ./other'
    assert_status 0
    assert_equal "$stderr" ""
    assert_equal "$(xargs <loaded)" "light heavy"
    diff before after
}

@test "a stand-in that another program of the command would inherit is not tried" {
    library heavy 100
    program app 'extern int system(const char *); return system("./other");' heavy
    program other 'extern int heavy(void); return heavy();' heavy
    capture "$FIRSTCALL" try -f json -n 1 -- ./app
    assert_jq "$output" '.rerun == [], (.remedies[0].rejected | test("also runs other.*real libheavy.so"))'
}

@test "the line keeps the settings and arguments that were typed, and unsets with env" {
    script job 'printf "[%s]" "$WORD" "${CUDA_CACHE_DISABLE-none}" "$@" >words' \
        '[ -z "$CUDA_CACHE_DISABLE" ] || export FAKE_CUDA_DELAY=jit=150' \
        "LD_PRELOAD=$FAKES/libkernels-ptx.so:\$LD_PRELOAD CUDA_MODULE_LOADING=EAGER exec $CLIENT free to-device"
    export CUDA_CACHE_DISABLE=1
    capture "$FIRSTCALL" try -n 5 -- 'WORD=a $b' ./job 'c; d' ''
    assert_equal "$(bash -c "$(pasted)"$'\n''echo "$CUDA_CACHE_DISABLE"' | tail -n 1)" 1
    assert_equal "$(cat words)" '[a $b][none][c; d][]'
}

@test "with no cure to measure, the command runs twice" {
    script job 'echo >>runs'
    "$FIRSTCALL" try -- ./job
    assert_equal "$(wc -l <runs)" 2
}

@test "cures share the runs of the command as it is, and predict no more than it takes" {
    script job 'echo >>runs' "exec $FAKES/client-kernels free to-device"
    capture "$FIRSTCALL" try -f json -n 5 --keep kept -- CUDA_MODULE_LOADING=EAGER \
        FAKE_CUDA_DELAY=cuLibraryLoadData=60 FAKE_CUDA_DEVICES=8 FAKE_CUDA_FIRST_DELAY=cuInit=550 ./job
    assert_jq "$output" '(.remedies | length) == 2, all(.remedies[]; .runs == 5 and .predicted_ns <= .baseline_ns)'
    # Two to choose the cures, one to check each, and five rounds of three.
    assert_jq "$output" '.together != null or $runs == 19' --argjson runs "$(wc -l <runs)"
    "$FIRSTCALL" compare kept/2-*/a kept/2-*/b
}

@test "it says how long is left" {
    need python3
    library heavy 50
    program app 'return 0;' heavy
    capture python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' \
        env TERM=xterm "$FIRSTCALL" try -n 2 -- ./app </dev/null
    assert_matches "$output" "up to [0-9]+ s left; round 2: as it is"
}
