#!/usr/bin/env bats
# `firstcall compare` and `try` judge the whole wait, and name the owner of a difference.
# shellcheck disable=SC2016,SC2154 # lines for other shells; `capture` sets $stderr
# bats file_tags=slow

load helpers
load repeat

setup() {
    enter_test_folder
}

find_python() {
    need python3
    PYTHON=$(python3 -c 'import sys; print(sys.executable)')
}

# package DIRECTORY NAME VERSION SECONDS: importing it takes that long
package() {
    mkdir -p "$1/$2" "$1/$2-$3.dist-info"
    printf 'import time\n__version__ = "%s"\ntime.sleep(%s)\n' "$3" "$4" >"$1/$2/__init__.py"
    printf 'Name: %s\nVersion: %s\n' "$2" "$3" >"$1/$2-$3.dist-info/METADATA"
    echo "$2" >"$1/$2-$3.dist-info/top_level.txt"
}

@test "time in a wrapper fails --fail-above, and the old window does not see it" {
    script job 'sleep 0.4' "exec $CLIENT free to-device"
    capture "$FIRSTCALL" compare -f json -n 5 --keep kept --fail-above 200ms \
        --exec "$CLIENT free to-device" --exec ./job
    assert_status 1
    assert_jq "$output" '.verdict == "slower", .delta_ns > 3.5e8, .b.wait_ns - .b.startup_ns > 3.9e8,
        (.causes[0] | .phase == "wrapper" and .owner_kind == "program" and .owner == "sleep"),
        .loader_blame == "none", (.summary | test("running sleep"))'
    capture "$FIRSTCALL" compare -f json --fail-above 200ms --from exec --until gpu-work kept/a kept/b
    assert_status 0
    assert_jq "$output" '.b.wait_samples_ns == .b.samples_ns, all(.causes[]; .phase != "wrapper")'
}

@test "time in a Python import fails --fail-above" {
    find_python
    package . slow 1.0 0.5
    capture "$FIRSTCALL" compare -f json -n 5 --fail-above 100ms --exec "$PYTHON -c pass" \
        --exec "$PYTHON -c 'import slow'"
    assert_status 1
    assert_jq "$output" '.causes[0] | .owner_kind == "package" and .owner == "slow" and .delta_ns > 4.5e8'
}

@test "of two Python environments, the package that got slower is named with its versions" {
    find_python
    package old steady 3.0 0.2 && package old moving 1.2 0
    package new steady 3.0 0.2 && package new moving 2.0 0.4
    echo 'import steady, moving' >app.py
    "$FIRSTCALL" compare -o out.json -n 5 --keep kept --exec "PYTHONPATH=old $PYTHON app.py" \
        --exec "PYTHONPATH=new $PYTHON app.py"
    assert_jq out.json '(.packages[0] | .name == "moving" and .delta_ns > 3.5e8 and .b_version == "2.0"),
        [.differences[] | select(.kind == "package")] == [{kind: "package", name: "moving", a: "1.2", b: "2.0"}]'
    assert_matches "$("$FIRSTCALL" compare kept/a kept/b | xargs -0 | tr '\n' ' ')" \
        "importing moving.*moving adds the most.*version 1.2 in A and 2.0 in B"
}

@test "imports that only one side recorded are not a cause" {
    find_python
    package . slow 1.0 0.4
    "$FIRSTCALL" run -q -o seen -- "$PYTHON" -c 'import slow'
    "$FIRSTCALL" run -q -o blind -- FIRSTCALL_PYTHON=0 "$PYTHON" -c 'import slow'
    capture "$FIRSTCALL" compare -f json --until exit blind seen
    assert_jq "$output" 'all(.causes[]; .phase != "import" and .phase != "blocked"), .packages == [],
        any(.notes[]; test("imports of A were not recorded"))'
}

@test "try measures the wait, with the script before the program" {
    script job 'sleep 0.2' "exec $SAMPLES/unused-library"
    capture "$FIRSTCALL" try -f json -n 2 -- ./job
    assert_jq "$output" '.remedies[0] | .id == "unused-library" and .cured_ns > 2e8'
    capture "$FIRSTCALL" try -f json -n 2 --from exec --until gpu-work -- ./job
    assert_jq "$output" '.baseline.wait_ns == .baseline.startup_ns'
}

@test "a bad window is refused" {
    capture "$FIRSTCALL" compare --until soon --exec true --exec true
    assert_status 2
    assert_contains "$stderr" soon
    capture "$FIRSTCALL" try --from birth -- true
    assert_status 2
    assert_contains "$stderr" birth
}

@test "a difference that lies after the wait is pointed out" {
    capture "$FIRSTCALL" compare -n 1 --until gpu-work --exec "$CLIENT free to-device" \
        --exec "$CLIENT free to-device sleep=600"
    assert_matches "$output" "After start-up, B runs [0-9]+ ms longer than A. To count that too"
    capture "$FIRSTCALL" compare -n 1 --fail-above 300ms --exec "$CLIENT free to-device" \
        --exec "$CLIENT free to-device sleep=600"
    assert_status 1
    assert_lacks "$output" "After start-up"
}

@test "servers are compared until they say that they are ready, and one that never does is refused" {
    script server 'sleep "$1"' 'echo ready' 'exec sleep 600'
    capture timeout 60 "$FIRSTCALL" compare -f json -n 2 -s --until output:ready --exec './server 0' --exec './server 0.5'
    assert_jq "$output" '.b.wait_ns > 5e8, .b.ends_at == "sighted", .b.runs == 2, .warnings == []'
    capture "$FIRSTCALL" compare --until output:ready --exec 'echo ready' --exec 'echo busy'
    assert_status 2
    assert_contains "$stderr" "B (echo busy) ended without what --until output:ready waits for"
}

@test "a program that begins only once the command is ready is not the one that is compared" {
    # The trap makes the script exec as it is stopped, in every run.
    script server 'trap "exec sleep 0.1" TERM' 'sleep "$1"' 'sleep 600 &' 'echo ready' 'wait'
    capture timeout 60 "$FIRSTCALL" compare -f json -n 3 -s --until output:ready --keep kept \
        --exec './server 0.2' --exec './server 0.3'
    assert_jq "$output" '.a.runs == 3, .b.runs == 3, .warnings == []'
    for run in kept/[ab]/*; do
        capture "$FIRSTCALL" report -f json "$run"
        assert_jq "$output" '.processes[0].exe | test("sh$")'
    done
}

@test "a wait that only firstcall's patience ended is not taken for a figure" {
    find_python
    capture timeout 60 "$FIRSTCALL" compare -s --patience 500ms --exec true \
        --exec "$PYTHON -S -c 'import time; time.sleep(600)'"
    assert_status 2
    assert_contains "$stderr" "gave no sign of where its start-up ends"
}

@test "recordings that were made with different windows are warned of" {
    "$FIRSTCALL" run -q -o whole --until exit -- "$CLIENT" free to-device
    "$FIRSTCALL" run -q -o usual -- "$CLIENT" free to-device
    assert_jq "$("$FIRSTCALL" compare -f json whole usual)" 'any(.warnings[]; test("different windows"))'
    assert_jq "$("$FIRSTCALL" compare -f json --until auto whole usual)" '.warnings == []'
}

@test "ld.so is not cleared when it is slow in a script's other programs" {
    local long
    long=$(printf %s: "$SAMPLES"/empty/*)$SAMPLES/lib
    script job "$SAMPLES/library-search" "$SAMPLES/library-search" "LD_LIBRARY_PATH= exec $CLIENT free to-device"
    capture "$FIRSTCALL" compare -f json -n 6 --exec "LD_LIBRARY_PATH=$SAMPLES/lib ./job" --exec "LD_LIBRARY_PATH=$long ./job"
    assert_jq "$output" '.causes[0].owner == "library-search", .loader_blame != "none"'
}

@test "a difference that is spread over many programs is not laid on one" {
    local name
    for name in one two three; do cp "$(command -v sleep)" $name; done
    script job './one 0.2' './two 0.2' './three 0.2' "exec $CLIENT free to-device"
    capture "$FIRSTCALL" compare -f json -n 2 --exec "$CLIENT free to-device" --exec ./job
    assert_jq "$output" '.summary | endswith("went to scripts and launchers.")'
}
