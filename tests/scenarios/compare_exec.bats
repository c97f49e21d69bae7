#!/usr/bin/env bats
# `firstcall compare --exec`: runs, verdicts, limits and failures.
# shellcheck disable=SC2016,SC2154 # lines for other shells; `capture` sets $stderr
# bats file_tags=slow,timed

load helpers
load repeat

setup() {
    enter_test_folder
    QUICK="$CLIENT free to-device"
    SLOW="FAKE_CUDA_FIRST_DELAY=cuInit=100 $QUICK"
}

@test "one binary under two environments: the phase, its interval and the variable" {
    capture "$FIRSTCALL" compare -f json --exec "$QUICK" --exec "$SLOW"
    assert_status 0
    assert_contains "$stderr" "Its side effects repeat"
    assert_jq "$output" '.verdict == "slower", .stopped_by == "clear", .confidence == 0.95,
        .delta_low_ns > 0, .delta_low_ns <= .delta_ns, .delta_ns <= .delta_high_ns,
        (.causes[0] | .phase == "driver-init" and .delta_low_ns > 9e7 and .b_low_ns >= 1e8),
        .a.runs == .b.runs, .a.runs < 200, (.b.samples_ns | length) == .b.runs,
        .differences == [{kind: "variable", name: "FAKE_CUDA_FIRST_DELAY", a: null, b: "cuInit=100"}]'
    assert_scratch_is_empty
}

@test "the library is named, and a quicker B is faster" {
    capture "$FIRSTCALL" compare -n 9 --exec "$SAMPLES/slow-constructor" \
        --exec "TABLES=lazy $SAMPLES/slow-constructor"
    assert_matches "${output//$'\n'/ }" "^B starts .* faster than A.* saved on constructors in libtables.so"
    assert_contains "$output" "95% interval"
}

@test "runs are interleaved after a warm-up, get no input, and stop at --runs" {
    script job 'echo "$1" >>order' 'cat >>input' 'echo noise; echo noise >&2'
    capture "$FIRSTCALL" compare -f json --runs 3 --exec './job a' --exec './job b' <<<typed
    assert_matches "$(tr -d '\n' <order)" '^ab(ab|ba){3}$'
    assert_equal "$(cat input)" ""
    assert_lacks "$output$stderr" noise
    assert_jq "$output" '.stopped_by == "runs", .a.runs == 3, .delta_low_ns == null, .confidence == null'
}

@test "a command is read as a shell would, and the shell is not what is timed" {
    script job 'printf "[%s]" "$WORD" "$@" >words'
    OUTER=outer "$FIRSTCALL" compare -n 1 --exec true --exec "WORD='a b' ./job \"c d\" \$OUTER e\\ f"
    assert_equal "$(cat words)" "[a b][c d][outer][e f]"
    capture "$FIRSTCALL" compare -f json -n 2 --exec "cd / && $SAMPLES/evict; true" --exec true
    assert_jq "$output" '.a.exe | endswith("/evict")'
}

@test "a command that fails is reported with its last words" {
    script job 'echo "no licence" >&2' 'exit 3'
    capture "$FIRSTCALL" compare --exec true --exec ./job
    assert_status 2
    assert_contains "$stderr" "B (./job) exited with status 3, after printing 'no licence'; if it always does, add --ignore-failure"
    assert_equal "$output" ""
    assert_scratch_is_empty
    capture "$FIRSTCALL" compare -n 1 --ignore-failure --exec true --exec ./job
    assert_status 0
    assert_contains "$output" "B exited with status 3"
}

@test "a run that fails is left out, and a side that keeps failing ends the comparison" {
    script once 'echo >>count' '[ "$(wc -l <count)" != 3 ]'
    capture "$FIRSTCALL" compare -f json -n 4 --exec ./once --exec true
    assert_jq "$output" '.a.runs == 3, .a.failed_runs == 1, .b.runs == 4,
        any(.warnings[]; test("1 of 4 runs of A failed.*status 1"))'
    script later '[ ! -e ran ] || kill -SEGV $$' ': >ran'
    capture "$FIRSTCALL" compare --exec true --exec ./later
    assert_status 2
    assert_contains "$stderr" "B (./later) was killed by signal 11"
}

@test "--fail-above sets the exit status" {
    capture "$FIRSTCALL" compare -f json --fail-above 10% --exec "$QUICK" --exec "$SLOW"
    assert_status 1
    assert_jq "$output" '.threshold.exceeded, (.threshold.limit_ns * 10 - .a.wait_ns | fabs) < 10'
    capture "$FIRSTCALL" compare --fail-above '5 s' --exec "$QUICK" --exec "$SLOW"
    assert_status 0
    assert_contains "$output" "Passed: the difference is within the limit of +5.00 s"
    capture "$FIRSTCALL" compare -n 2 --fail-above 0 --exec "$SLOW" --exec "$QUICK"
    assert_status 0
}

@test "--time-limit ends the series, and a run that is still going" {
    script job 'echo $$ >>pids' '[ "$(wc -l <pids)" -lt 3 ] || exec sleep 600'
    capture timeout 60 "$FIRSTCALL" compare -f json --time-limit 0-00:00:02 --exec true --exec ./job
    assert_status 0
    assert_jq "$output" '.stopped_by == "time-limit", .b.runs == 1, .b.failed_runs == 0'
    assert_all_gone pids
    capture timeout 60 "$FIRSTCALL" compare --time-limit 200ms --exec true --exec 'sleep 600'
    assert_status 2
    assert_contains "$stderr" "the time limit came before"
}

@test "--cold is checked by the fault counts" {
    copy_paged_sample
    capture "$FIRSTCALL" compare -f json -n 2 --cold --exec ./slow-storage --exec ./slow-storage
    assert_jq "$output" '.a.cold, .b.cold, .a.major_faults > 100, .warnings == []'
    capture "$FIRSTCALL" compare -f json -n 2 --exec ./slow-storage --exec ./slow-storage
    assert_jq "$output" '.a.cold == false, .a.major_faults < 8'
}

@test "--cold says so when the files cannot be evicted" {
    [[ $(stat -f -c %T /dev/shm) == tmpfs ]] || skip "/dev/shm is not a tmpfs"
    local copy
    copy=$(mktemp /dev/shm/firstcall-test-XXXXXX)
    cp "$SAMPLES/evict" "$copy" && chmod +x "$copy"
    "$copy" || { rm "$copy" && skip "/dev/shm does not run programs"; }
    capture "$FIRSTCALL" compare -f json -n 3 --cold --exec "$copy" --exec "$copy"
    rm "$copy"
    assert_jq "$output" '.a.cold == false, any(.warnings[]; test("Evicting the files of A did not work"))'
}

@test "--cold gives each run an empty JIT cache, and leaves the user's alone" {
    mkdir mine
    echo kept >mine/entry
    script job 'ls -A "$CUDA_CACHE_PATH" >>seen 2>&1' 'echo new >"$CUDA_CACHE_PATH/entry"'
    CUDA_CACHE_PATH=$PWD/mine capture "$FIRSTCALL" compare -n 2 --cold --exec ./job \
        --exec "CUDA_CACHE_PATH=$PWD/mine ./job"
    assert_status 0
    assert_equal "$(cat seen mine/*)" kept
    assert_scratch_is_empty
}

@test "--keep leaves recordings that give the same answer later" {
    "$FIRSTCALL" compare -f json -n 5 --keep kept --exec "$QUICK" --exec "$SLOW" >live.json
    assert_equal "$(echo kept/*)" "kept/a kept/b"
    capture "$FIRSTCALL" compare -f json kept/a kept/b
    assert_jq "$output" '[.delta_ns, .delta_low_ns, .b.samples_ns] ==
        ($live[0] | [.delta_ns, .delta_low_ns, .b.samples_ns])' --slurpfile live live.json
    capture "$FIRSTCALL" compare --keep kept --exec true --exec true
    assert_status 2
    assert_contains "$stderr" "needs a new or empty directory"
}

@test "a site's filters do not leave runs unrecorded" {
    FIRSTCALL_TREE=$PWD/site FIRSTCALL_MIN_MS=60000 FIRSTCALL_EXCLUDE='*' \
        capture "$FIRSTCALL" compare -f json -n 1 --exec "$QUICK" --exec "$QUICK"
    assert_jq "$output" '.a.mode != "launcher", .a.startup_ns > 0'
    [[ ! -e site ]]
}

@test "progress shows on a terminal only" {
    need python3
    capture python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' \
        env TERM=xterm "$FIRSTCALL" compare -n 2 --exec true --exec true </dev/null
    assert_contains "$output" "round 2: A "
    capture "$FIRSTCALL" compare -n 2 --exec true --exec true
    assert_lacks "$stderr" round
}

@test "bad options are refused before anything runs" {
    script job ': >ran'
    local options complaint
    while IFS='|' read -r options complaint; do
        eval "capture \"\$FIRSTCALL\" compare --exec ./job $options"
        assert_status 2
        assert_contains "$stderr" "$complaint"
    done <<'END'
|give --exec twice
--exec ./job stray|give --exec twice
--exec ''|names no program
--exec A=1|names no program
--exec "./job 'open"|a quote or a brace is not closed
--exec ./job --runs 0|--runs takes a number from 1 to 1000
--exec ./job --runs 1001|--runs takes a number
--exec ./job --runs 5x|--runs takes a number
--exec ./job --time-limit soon|--time-limit takes a time
--exec ./job --time-limit 1:2:3:4|--time-limit takes a time
--exec ./job --time-limit 1:|--time-limit takes a time
--exec ./absent|cannot run ./absent
--exec ./job --time-limit -1|--time-limit takes a time
--exec ./job --time-limit 1e30h|--time-limit takes a time
--exec ./job --fail-above 10|--fail-above takes a share
--exec ./job --fail-above nan%|--fail-above takes a share
--exec ./job --patience 1|only with --stop-after-startup
--exec ./job -o /nonexistent/out|cannot write
END
    [[ ! -e ran ]]
}
