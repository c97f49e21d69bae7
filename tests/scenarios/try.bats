#!/usr/bin/env bats
# `firstcall try`: each cure is measured, and one that does harm or nothing is turned down.
# shellcheck disable=SC2016,SC2154 # lines for other shells; `capture` sets $stderr
# bats file_tags=slow,timed

load helpers
load repeat

setup() {
    enter_test_folder
    LONG_PATH=$(printf %s: "$SAMPLES"/empty/*)$SAMPLES/lib
}

# Runs the lines that were given to paste, with a command in place of the program.
after_pasting() {
    bash -ec "$("$JQ" -r '.rerun | join("\n") | sub(" [^ ]*$"; "")' out.json)"' "$@"' - "$@"
}

@test "library-search: a pruned path, as predicted" {
    assert_cured library-search LD_LIBRARY_PATH="$LONG_PATH" "$SAMPLES/library-search"
    assert_equal "$(after_pasting printenv LD_LIBRARY_PATH)" "$SAMPLES/lib"
    assert_scratch_is_empty
}

@test "relocation: no LD_BIND_NOW, as predicted" {
    [[ -x $SAMPLES/bind-now ]] || skip "the bind-now sample is not built for this CPU"
    assert_cured relocation LD_BIND_NOW=1 "$SAMPLES/bind-now"
    assert_jq out.json 'any(.rerun[]; startswith("env -u LD_BIND_NOW "))'
}

@test "unused-library: an empty stand-in, as predicted" {
    assert_cured unused-library "$SAMPLES/unused-library"
    need cc
    after_pasting "$FIRSTCALL" run -q -o pasted -- "$SAMPLES/unused-library"
    assert_jq "$("$FIRSTCALL" report -f json pasted)" 'all(.processes[0].libraries[]; .path | endswith("/libtables.so") | not)'
}

@test "slow-storage: a first run that was cold is tried cold, with the file pre-read" {
    copy_paged_sample
    BEFORE="$SAMPLES/evict lib/libpaged.so" assert_cured slow-storage ./slow-storage
    assert_jq out.json '.remedies[0] | .cure == "pre-read" and .preparation_ns > 0'
    cmp lib/libpaged.so "$SAMPLES/lib/libpaged.so"
}

@test "slow-storage: a library on another file system is staged too" {
    copy_paged_sample
    [[ $(stat -f -c %T /dev/shm) == tmpfs ]] || skip "/dev/shm is not a tmpfs"
    ! grep -q ' /dev/shm .*noexec' /proc/mounts || skip "/dev/shm does not run programs"
    TMPDIR=/dev/shm "$FIRSTCALL" try -o out.json -n 9 --cold -- ./slow-storage
    assert_jq out.json '.remedies[] | select(.cure == "stage") | .verdict == "faster"'
    "$JQ" '.remedies[] | select(.cure == "stage")' out.json >stage.json && mv stage.json out.json
    assert_matches "$(after_pasting ldd ./slow-storage)" "libpaged.so => $TMPDIR/"
}

@test "cures that work are measured together" {
    need cc
    local libraries=("$SAMPLES"/lib/libsmall*.so)
    libraries=("${libraries[@]##*/lib}")
    libraries=("${libraries[@]%.so}")
    cc -DENTRIES="$(printf 'X(%s) ' "${libraries[@]}")" "$ROOT/samples/host/caller.c" -o both \
        -L"$SAMPLES/lib" -Wl,--no-as-needed "${libraries[@]/#/-l}" -ltables
    LD_LIBRARY_PATH=$SAMPLES/lib ./both
    "$FIRSTCALL" try -o out.json -n 9 -- LD_LIBRARY_PATH="$LONG_PATH" ./both
    assert_jq out.json '.together.verdict == "faster", .together.cured_ns < .together.baseline_ns / 3,
        ([.remedies[].id] | contains(["library-search", "unused-library"])),
        .rerun == .together.rerun, (.rerun | length) >= 2, (.summary | test("cures together save"))'
    assert_equal "$(after_pasting ./both)" "libraries called: ${#libraries[@]}"
}

@test "lazy loading is tried on a long job that is stopped after start-up" {
    capture timeout 100 "$FIRSTCALL" try -n 7 --stop-after-startup -- env CUDA_MODULE_LOADING=EAGER \
        FAKE_CUDA_DELAY=cuLibraryLoadData=60,cuLaunchKernel=1 "$FAKES/client-kernels" free to-device launch:600000
    assert_status 0
    assert_contains "$stderr" "will run twice, and then up to 15 times for each cure"
    assert_matches "$output" "eager-device-code +CUDA_MODULE_LOADING=LAZY .* works"
    assert_contains "$output" "CUDA_MODULE_LOADING=LAZY FAKE_CUDA_DELAY=cuLibraryLoadData=60,cuLaunchKernel=1 $FAKES/client-kernels free"
    assert_contains "$output" "nothing later was checked"
}

@test "a JIT cache is tried in a directory of its own" {
    mkdir home
    script job 'cache=${CUDA_CACHE_PATH:-$HOME/cache}' \
        '[ -e "$cache/entry" ] || export FAKE_CUDA_DELAY=jit=100' \
        '[ "$CUDA_CACHE_DISABLE" ] || { mkdir -p "$cache" && : >"$cache/entry"; }' \
        "LD_PRELOAD=$FAKES/libkernels-ptx.so:\$LD_PRELOAD CUDA_MODULE_LOADING=EAGER exec $CLIENT free to-device"
    HOME=$PWD/home assert_cured jit-cache CUDA_CACHE_DISABLE=1 ./job
    assert_equal "$(ls -A home)" ""
}

@test "fewer visible GPUs are tried, and a cure that gains nothing is not advised" {
    "$FIRSTCALL" try -o out.json -n 1 -- FAKE_CUDA_DEVICES=8 FAKE_CUDA_FIRST_DELAY=cuInit=900 \
        "$CLIENT" free to-device
    assert_jq out.json '.rerun == [], (.remedies[] | select(.id == "cold-driver") |
        (.rerun[0] | contains("CUDA_VISIBLE_DEVICES=0 ")) and .verdict != "faster" and .runs == 1)'
}

@test "a cure that changes the exit status is rejected" {
    script job "$SAMPLES/unused-library" 'case $LD_PRELOAD in *libtables*) echo unlicensed; exit 4; esac'
    "$FIRSTCALL" try -o out.json -- ./job
    assert_jq out.json '.rerun == [], (.remedies[0] | .id == "unused-library" and .verdict == "unclear" and
        .saved_ns == null and (.rejected | test("exited with status 4.*unlicensed")))'
}

@test "an empty library that changes a result is rejected, and the last run is the command as it is" {
    script job "$SAMPLES/unused-library" 'date +%N' \
        'case $LD_PRELOAD in *libtables*) echo "energy 0" ;; *) echo "energy 42" ;; esac | tee result'
    "$FIRSTCALL" try -o out.json -n 5 -- ./job
    assert_jq out.json '.rerun == [], (.remedies[0].rejected | test("no longer prints .energy 42."))'
    assert_equal "$(<result)" "energy 42"
}

@test "a command that always fails in the same way can still be cured" {
    script job "$SAMPLES/unused-library" 'exit 3'
    "$FIRSTCALL" try -o out.json -n 7 -- ./job
    assert_jq out.json '.remedies[0].verdict == "faster", any(.warnings[]; test("status 3 even as it is"))'
}

@test "a pruned path that loads another file is rejected" {
    need cc
    mkdir first second
    cc -shared -fPIC -x c - -o first/libx.so <<<'int x(void) { return 0; }'
    cp first/libx.so second
    cc -x c - -Lfirst -lx -Wl,--enable-new-dtags,-rpath,"$PWD/second" -o helper <<<'int x(void); int main(void) { return x(); }'
    script job "$SAMPLES/library-search" "LD_LIBRARY_PATH=\${LD_LIBRARY_PATH%%:*} ./helper"
    "$FIRSTCALL" try -o out.json -n 1 -- LD_LIBRARY_PATH="$PWD/first:$LONG_PATH" ./job
    assert_jq out.json '.remedies[] | select(.id == "library-search") | .rejected |
        test("libx.so then resolves to another file")'
}

@test "a cure that the command overrides is rejected, and says where to make it" {
    script job "LD_LIBRARY_PATH=$LONG_PATH exec $SAMPLES/library-search"
    "$FIRSTCALL" try -o out.json -n 1 -- ./job
    assert_jq out.json '.remedies[0].rejected | test("the command sets LD_LIBRARY_PATH itself")'
}

@test "with nothing to try it says so, and lists what needs a rebuild" {
    capture "$FIRSTCALL" try -- true
    assert_status 0
    assert_contains "$output" "there is nothing to fix"
    capture "$FIRSTCALL" try -f json -- "$SAMPLES/slow-constructor"
    assert_jq "$output" '.remedies == [], .together == null, any(.findings[]; .id == "slow-constructor")'
    capture "$FIRSTCALL" try scratch
    assert_contains "$stderr" "not a recording"
    capture "$FIRSTCALL" try -- ./absent
    assert_status 2
    assert_contains "$stderr" "cannot run ./absent"
}

@test "an interrupt in the middle of a trial leaves nothing behind" {
    script job "$SAMPLES/unused-library" \
        'case $LD_PRELOAD in *libtables*) echo $$ >pids; : >cured; exec sleep 600; esac'
    "$FIRSTCALL" try -- ./job 3>&- &
    local pid=$! status=0
    await test -e cured
    kill -HUP $pid
    wait $pid || status=$?
    assert_equal $status 129
    assert_all_gone pids
    assert_scratch_is_empty
}
