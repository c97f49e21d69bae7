#!/usr/bin/env bats
# --stop-after-startup and interrupts: everything that a run started is ended, and nothing else.
# shellcheck disable=SC2016,SC2154 # lines for other shells; `capture` sets $stderr
# bats file_tags=slow

load helpers
load repeat

setup() {
    enter_test_folder
    export FAKE_CUDA_DELAY=cuLaunchKernel=1
    LONG="$CLIENT free to-device launch:600000"
}

@test "a long job is examined in seconds, with its orphans and daemons" {
    script job 'sleep 600 & echo $! >>pids' '(setsid sleep 600 & echo $! >>pids)' \
        'echo $$ >>pids' "$LONG" ': >finished'
    capture timeout 60 "$FIRSTCALL" compare -f json -n 2 --stop-after-startup --exec "$LONG" --exec ./job
    assert_status 0
    assert_jq "$output" '.b.runs == 2, .b.failed_runs == 0, (.b.exe | endswith("client-13")),
        .b.startup_ns > 0, .b.wall_ns == null, .warnings == []'
    assert_all_gone pids
    [[ ! -e finished ]]
    assert_scratch_is_empty
}

@test "it waits for steady launches, and lets the job clean up" {
    script job 'trap "echo >>cleaned; exit 1" TERM' "$CLIENT free sleep=300 to-device launch:600000 &" wait
    capture timeout 60 "$FIRSTCALL" compare -f json -n 1 -s --exec ./job --exec "$LONG"
    assert_jq "$output" '.a.startup_ns > 3e8, .a.failed_runs == 0'
    assert_equal "$(wc -l <cleaned)" 2
}

@test "a job with no GPU work is stopped once it has gone quiet, and that is said" {
    capture timeout 60 "$FIRSTCALL" compare -f json -n 3 -s --patience 300ms --exec 'sleep 600' \
        --exec "$CLIENT free sleep=600000"
    assert_status 0
    assert_jq "$output" '.a.runs == 3, .b.runs == 3, any(.notes[]; test("B was stopped before any GPU work"))'
}

@test "every rank under mpirun gets through start-up, and none is left" {
    need mpirun
    [[ $(mpirun --version 2>&1) == *"Open MPI"* ]] || skip "mpirun is not Open MPI's"
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_oob_tcp_if_include=lo
    script rank 'echo $$ >>pids; echo $PPID >>pids' \
        'export FAKE_CUDA_FIRST_DELAY=cuInit=$((OMPI_COMM_WORLD_RANK * 400))' "exec $LONG"
    capture timeout 100 "$FIRSTCALL" compare -f json -n 1 -s --exec "$LONG" \
        --exec 'mpirun --oversubscribe -n 2 ./rank'
    assert_status 0
    assert_jq "$output" '.b.startup_ns > 4e8, .b.failed_runs == 0'
    assert_all_gone pids
    assert_scratch_is_empty # mpirun's own session directory too
}

@test "an interrupt ends the run, cleans up and is passed on" {
    script job 'sleep 600 & echo $! >>pids' 'echo $$ >>pids' ': >started' wait
    "$FIRSTCALL" compare -o result --exec ./job --exec true 3>&- &
    local pid=$! status=0
    await test -e started
    kill -TERM $pid
    wait $pid || status=$?
    assert_equal $status 143
    assert_all_gone pids
    assert_scratch_is_empty
    [[ ! -e result ]]
}

@test "the job does not outlive a firstcall that is killed outright" {
    script job 'sleep 600 & echo $! >pid.new; mv pid.new pid' wait
    "$FIRSTCALL" compare --exec ./job --exec true 3>&- &
    await test -e pid
    kill -KILL $!
    await is_gone "$(cat pid)"
}

@test "what a run leaves in the background is waited for while it works, and never ended" {
    script work 'timeout 2.5 sh -c "while :; do :; done"' 'echo finished >>order'
    script job 'echo started >>order' './work &' 'sleep 600 & echo $! >>pids'
    capture "$FIRSTCALL" compare -n 1 --until exit --exec ./job --exec true
    local pids
    mapfile -t pids <pids
    kill "${pids[@]}"
    assert_status 0
    assert_equal "$(xargs <order)" "started finished started finished"
    assert_equal "$(grep -c 'the command left sleep running' <<<"$stderr")" 1
}

@test "a process that firstcall merely inherited is left alone" {
    capture bash -c 'sleep 600 >/dev/null 2>&1 & echo $! >pid; exec "$@"' - \
        "$FIRSTCALL" compare -n 1 -s --exec "$LONG" --exec "$LONG"
    assert_status 0
    refute is_gone "$(cat pid)"
    kill "$(cat pid)"
}
