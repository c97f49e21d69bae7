#!/usr/bin/env bats
# Every cure, pasted: the program still works, the finding is gone and the shell is as it was.
# The cases are those of samples/cases.tsv and, for those that need a GPU, findings/fake-cases.tsv.
# A cure that they cannot paste, such as a flag, has a test marked "pastes: ID", in any file.
# bats file_tags=slow,timed
# shellcheck disable=SC2016,SC2154 # shell text for later; helpers.bash sets $stderr
load helpers
load findings

FAKE_CASES=$ROOT/tests/scenarios/findings/fake-cases.tsv

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export HOME=$PWD FIRSTCALL BUILD
}

# The findings whose rules can print a line.
printing_ids() {
    local rule id
    sed -n 's/^FINDING([A-Z_]*, \([a-z_]*\), "\([a-z-]*\)".*/\1 \2/p' "$ROOT/analyzer/findings/findings.def" |
        while read -r rule id; do
            ! grep -qsP '>command\b|finding_(add_command|set_)|cure_(?!is_)|storage_cure|_leave_out' \
                "$ROOT"/analyzer/findings/*/"$rule.c" || echo "$id"
        done
}

marked_ids() {
    grep -rh '^# pastes: ' "$ROOT/tests/scenarios" | cut -d ' ' -f 3- | tr ' ' '\n'
}

without_figures() {
    tr -d '0-9.' <"$1"
}

# paste_case TABLE CASE ID: prints what became of the case.
paste_case() {
    local line status=0
    export CASES=$1 SCRATCH_PATH=$PWD/$2.scratch
    "$ROOT/samples/run-case" "$2" slow "$FIRSTCALL" run -q -o "$2.slow" -- >"$2.before" 3>&- || status=$?
    [[ $status != 77 ]] || { echo "cannot run" && return; }
    assert_equal "$status" 0
    "$FIRSTCALL" report -f json -o slow.json "$2.slow"
    line=$(command_of slow.json "$3")
    [[ $line != @(null|-*) ]] || { echo "no line" && return; }
    ((${#line} <= 400 + 3 * ${#ROOT})) || fail "$2: too long to paste: $line"
    "$ROOT/samples/run-case" "$2" slow "$ROOT/tests/scenarios/findings/paste" "$2.cured" "$line" >"$2.after" 3>&-
    assert_equal "$(without_figures "$2.after")" "$(without_figures "$2.before")"
    "$FIRSTCALL" report -f json -o cured.json "$2.cured"
    assert_jq cured.json '.processes[0].exe == $slow[0].processes[0].exe' --slurpfile slow slow.json
    # MPI_Init may still be slow for another reason, as it is on a busy machine.
    # The line that reads libraries through, which is the script's third, waits for the disk itself.
    assert_jq "$(findings_in cured.json)" 'all(.[]; .id != $id or (.id == "mpi-init" and .command == null) or
        (.id == "slow-storage" and (.where // "" | endswith(".cured.sh:3"))))' --arg id "$3"
    echo pasted
}

@test "every finding that prints a line has it pasted" {
    # The fake driver is as slow with one GPU as with eight. It and the others have marked tests.
    for table in "$ROOT/samples/cases.tsv" "$FAKE_CASES"; do
        while IFS=$'\t' read -r name id needs _ <&4; do
            [[ $needs != *gpu* && $name != @(cold-driver|straggler|late-rank|cpu-contention) ]] || continue
            printing_ids | grep -qx "$id" || continue
            echo "$name"
            (trap 'exit 1' ERR && paste_case "$table" "$name" "$id" >result) &
            wait $!
            [[ $(<result) != "cannot run" ]] || echo "# left out: $(<"$name.before")" >&3
            # These two give no line on a machine where the case is not slow.
            [[ $(<result) == "no line" && $id != @(slow-storage|mpi-init) ]] || echo "$id" >>covered
        done 4< <(tail -n +2 "$table")
    done
    marked_ids >>covered
    assert_equal "$(printing_ids | grep -vxFf covered | xargs)" ""
}

# cured_by_line ID: the line in out.json works in a fresh shell, and leaves its report in cured.json.
cured_by_line() {
    rm -rf cured
    "$FIRSTCALL" run -q -o cured -- bash -c "$(command_of out.json "$1")" >/dev/null
    "$FIRSTCALL" report -f json -o cured.json cured
    silent cured.json "$1"
}

eager_app() {
    export FAKE_CUDA_DELAY=cuLibraryLoadData=60
    cp "$FAKES/client-kernels" "my app"
    export LD_LIBRARY_PATH=$FAKES
}

@test "a setting goes before a script, into it if the script sets it, and after a launcher" {
    eager_app
    printf '%s\n' '"./my app" free to-device' true >plain.sh
    CUDA_MODULE_LOADING=EAGER record out -- sh plain.sh
    assert_equal "$(command_of out.json eager-device-code)" "CUDA_MODULE_LOADING=LAZY sh plain.sh"
    CUDA_MODULE_LOADING=EAGER cured_by_line eager-device-code

    { echo 'export CUDA_MODULE_LOADING=EAGER' && cat plain.sh; } >setting.sh
    record out -- sh setting.sh
    assert_equal "$(command_of out.json eager-device-code)" "env CUDA_MODULE_LOADING=LAZY"
    finding out.json eager-device-code '.advice | test("name, where setting.sh starts it")'

    record out -- env CUDA_MODULE_LOADING=EAGER timeout 9 "./my app" free to-device
    assert_contains "$(command_of out.json eager-device-code)" "timeout 9 env CUDA_MODULE_LOADING=LAZY './my app'"
    cured_by_line eager-device-code
}

@test "a program that the launcher found in the working directory is given its path" {
    eager_app
    mkdir bin
    printf '%s\n' '#!/bin/sh' 'PATH=$PATH:. exec "$@"' >bin/srun
    chmod +x bin/srun
    export PATH=$PWD/bin:$PATH CUDA_MODULE_LOADING=EAGER
    record out -- srun "my app" free to-device
    assert_contains "$(command_of out.json eager-device-code)" "srun env CUDA_MODULE_LOADING=LAZY ./'my app'"
    cured_by_line eager-device-code
}

@test "a command that is too long to repeat, or is redacted, gets only the setting" {
    eager_app
    # shellcheck disable=SC2046 # many words
    CUDA_MODULE_LOADING=EAGER record out -- "./my app" $(printf 'free %.0s' {1..60}) to-device
    finding out.json eager-device-code '.command == "env CUDA_MODULE_LOADING=LAZY", (.advice | test("just before"))'
    CUDA_MODULE_LOADING=EAGER record out -- "./my app" free to-device
    "$FIRSTCALL" bundle --redact -o out.tar.gz out >/dev/null
    "$FIRSTCALL" report -f json -o out.json out.tar.gz
    finding out.json eager-device-code '.command == "env CUDA_MODULE_LOADING=LAZY"'
}

@test "a remote JIT cache moves to a private directory with a new name, which a second paste keeps" {
    export CUDA_MODULE_LOADING=EAGER FAKE_CUDA_DELAY=jit=80
    cp "$FAKES/libkernels-ptx.so" .
    CUDA_CACHE_PATH=$PWD/cache record out -- "$FAKES/client-13" dlopen=./libkernels-ptx.so free to-device
    # The recording is altered to say NFS.
    local=$((16#$(stat -f -c %t .)))
    "$BUILD/tests/scrub" "$local=$(printf "%0${#local}d" $((16#6969)))" out/*.fcr
    "$FIRSTCALL" report -f json -o out.json out
    line=$(command_of out.json jit-cache)
    capture bash -c "$line"'; first=$cuda_cache; '"$line"'; [ $first = $cuda_cache ] && stat -c %a $first; rmdir $first'
    assert_equal "$output" $'done\ndone\n700'
    assert_contains "$line" mktemp
}

# pastes: cold-driver
@test "cold-driver's line leaves the program one GPU, the one that it used" {
    export FAKE_CUDA_DEVICES=8
    FAKE_CUDA_FIRST_DELAY=cuInit=520 CUDA_VISIBLE_DEVICES=5,6 record out -- "$FAKES/client-13" free to-device
    cured_by_line cold-driver
    assert_jq cured.json '[.processes[0].gpus[].uuid] == [$slow[0].processes[0].gpus[0].uuid]' \
        --slurpfile slow out.json
}

# pastes: first-launch
@test "first-launch's line stops launches from blocking" {
    CUDA_LAUNCH_BLOCKING=1 FAKE_CUDA_BUSY=cuLaunchKernel=0.003 record out -- "$FAKES/client-13" free to-device launch:30000
    finding out.json first-launch "$(begins 'env -u CUDA_LAUNCH_BLOCKING ')"
    CUDA_LAUNCH_BLOCKING=1 record cured -- bash -c "$(command_of out.json first-launch)"
    assert_jq cured.json 'all(.findings[]; .evidence | test("BLOCKING") | not)'
}

# pastes: async-wait
@test "async-wait's line of code moves the wait out of the copy" {
    for code in '' 'CURE'; do
        cat >app.c <<END
#include "client.h"
#include "module.h"
int main(void) {
    void *device, *host;
    LaunchEcho echo = LAUNCH_ECHO;
    void *parameters[] = {&echo};
    cudaMalloc(&device, 8);
    for (int i = 0; i < 20; i++)
        cudaLaunchKernel(module_stub(0), echo.grid, echo.block, parameters, echo.shared_bytes, echo.stream);
    ${code:+$(command_of out.json async-wait)}
    return cudaMemcpy(&host, device, 8, COPY_TO_HOST);
}
END
        cc -I"$ROOT/tests/fakes" app.c "$ROOT/tests/fakes/module.c" -o app "$FAKES/libcudart.so.13" -Wl,-rpath,"$FAKES"
        FAKE_CUDA_KERNEL_US=5000 record "out$code" -- ./app
    done
    finding out.json async-wait '.cost_ns > 50e6'
    silent outCURE.json async-wait
}

# pastes: relocation
@test "the flags for -z now, put last as the advice says, make binding lazy" {
    need_bind_now
    echo 'int calls(void) { return 0; }' >entry.c
    cc -c -fPIC -DCOUNT=100000 entry.c "$ROOT/samples/host/calls.S"
    cc -shared entry.o calls.o -Wl,-z,now -o libcalls.so
    LD_LIBRARY_PATH=$PWD record out -- "$SAMPLES/bind-now"
    finding out.json relocation "$(blames libcalls.so), $(says 'linked with -z now'), (.advice | test(\"last on its link line\"))"
    # shellcheck disable=SC2046 # several flags
    cc -shared entry.o calls.o -Wl,-z,now -o libcalls.so $(command_of out.json relocation)
    LD_LIBRARY_PATH=$PWD record cured -- "$SAMPLES/bind-now"
    silent cured.json relocation
}

# pastes: unused-library
@test "--as-needed, put just before the libraries, drops the unused one" {
    echo 'int main(void) { return 0; }' >app.c
    cc app.c -o app -Wl,--no-as-needed,-rpath,"$SAMPLES/lib" "$SAMPLES/lib/libtables.so"
    record out -- ./app
    cc app.c -o app -Wl,--no-as-needed,-rpath,"$SAMPLES/lib" "$(command_of out.json unused-library)" "$SAMPLES/lib/libtables.so"
    record cured -- ./app
    assert_jq cured.json 'all(.processes[0].libraries[]; .path | test("libtables") | not)'
    silent cured.json unused-library
}

@test "the patchelf line keeps \$ORIGIN, so the folder can still be moved" {
    need patchelf
    mkdir -p tree/{bin,lib} tree/empty/{1..300}
    cp "$SAMPLES"/lib/libsmall*.so tree/lib
    cc -x c - -x none -o tree/bin/app -Ltree/lib -Wl,--no-as-needed -lc -lsmall{1..60} \
        -Wl,--enable-new-dtags,-rpath,"$(printf '$ORIGIN/../empty/%s:' {1..300})"'$ORIGIN/../lib' <<<'int main(void) {}'
    record out -- tree/bin/app
    assert_equal "$(command_of out.json library-search)" "patchelf --set-rpath '\$ORIGIN/../lib' $PWD/tree/bin/app"
    bash -c "$(command_of out.json library-search)"
    mv tree moved
    record cured -- moved/bin/app
    silent cured.json library-search
    # Without the file, nobody can tell how its path is written.
    "$FIRSTCALL" report -f json -o out.json out
    finding out.json library-search '.command == null'
}

@test "the shorter LD_LIBRARY_PATH keeps what the program's children need" {
    mkdir own
    cc -shared -x c - -o own/libown.so <<<'int own;'
    cc -x c - -x none -o helper -Lown -Wl,--no-as-needed -lown <<<'int main(void) {}'
    cc -x c - -x none -o app -L"$SAMPLES/lib" -Wl,--no-as-needed -lsmall{1..60} <<<'int system(const char *);
        int main(void) { return system("./helper") != 0; }'
    LD_LIBRARY_PATH=$PWD/own:$(printf %s: "$SAMPLES"/empty/*)$SAMPLES/lib record out -- ./app
    assert_equal "$(command_of out.json library-search)" "LD_LIBRARY_PATH=$PWD/own:$SAMPLES/lib ./app"
    bash -c "$(command_of out.json library-search)"
}
