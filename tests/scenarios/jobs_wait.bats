#!/usr/bin/env bats
# The wait in a job and in a tree of jobs: scripts and imports count, and late ranks are named.
# jobs_mpi.bats has late ranks under real launchers.
# bats file_tags=sleeps

load helpers
load jobs

setup() {
    forget_launchers
    cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
    [[ ! -s $BATS_TEST_TMPDIR/pids ]] || xargs kill <"$BATS_TEST_TMPDIR/pids" 2>/dev/null || true
}

# start RANK SIZE STEP...: leaves a rank running that hangs in MPI_Init, if it gets there.
start() {
    FAKE_CUDA_HANG=MPI_Init OMPI_COMM_WORLD_RANK=$1 OMPI_COMM_WORLD_SIZE=$2 LD_PRELOAD=$SHIM FIRSTCALL_OUT=job \
        "$CLIENT" "${@:3}" >/dev/null 3>&- &
    echo $! >>pids
}

# reports FILTER
reports() {
    report_json job
    assert_jq report.json "$1"
}

@test "the rank that came last to MPI_Init is named, and MPI is not blamed for the others' wait" {
    for rank in 0 2; do FAKE_CUDA_DELAY=MPI_Init=900 record_rank job $rank 3 "$CLIENT" mpi; done
    record_rank job 1 3 "$CLIENT" sleep=900 mpi
    reports '.job | .late_ranks == [1] and .pace_rank == 1 and .slowest_ranks[0].rank == 1'
    reports '.findings[0] | .id == "late-rank" and .cost_ns > 6e8'
    reports '[.findings[] | select(.id == "mpi-init" or .id == "straggler")] == []'
    reports '(.summary | test("of which the job waited .* for rank 1 on")) and .wait.pid == .job.ranks.pid[1] and .wait.total_ns > 9e8'
}

@test "the rank that waits in ncclCommInitRank is no straggler: the one that it waits for is late" {
    need cc
    echo 'int usleep(unsigned); int ncclCommInitRank(int rank) { return usleep(rank ? 0 : 900000); }' |
        cc -shared -fPIC -x c - -o libnccl.so.2
    echo 'int usleep(unsigned), ncclCommInitRank(int);
        int main(int count, char **words) { return usleep(count > 1 ? 900000 : 0) + ncclCommInitRank(count > 1); }' |
        cc -x c - -x none "$PWD/libnccl.so.2" -o program
    record_rank job 0 2 ./program
    record_rank job 1 2 ./program late
    reports '.job.late_ranks == [1] and (.summary | contains("late to ncclCommInitRank"))'
    reports '[.findings[] | select(.cost_ns > 4e8).id] == ["late-rank"]'
}

@test "a rank whose MPI_Init is slow by itself has not waited for anyone" {
    record_rank job 0 2 "$CLIENT" mpi
    FAKE_CUDA_DELAY=MPI_Init=900 record_rank job 1 2 "$CLIENT" mpi
    reports '.job.late_ranks == [] and [.findings[].id] == ["mpi-init"]'
}

@test "a rank that hangs or ends before MPI_Init is named, and the call that never returned took no time" {
    start 0 3 mpi
    start 2 3 mpi
    eventually reports '.job.late_ranks == [1] and (.findings[0].evidence | contains("no recording of rank 1"))'
    start 1 3 sleep=60000 mpi
    eventually reports '.summary | test("rank 1 was last seen .* had not come to MPI_Init, where 2 others")'
    reports '[.findings[] | select(.id == "late-rank") | [.cost_ns, .owner]] == [[null, "rank 1"]]'
    reports 'all(.job.calls[]; .name != "MPI_Init") and .job.ranks.wait_ns == [null, null, null]'
    rm job/*".$(tail -n 1 pids)."*
    as_rank 1 3 preloaded FIRSTCALL_OUT=job "$CLIENT"
    reports '.findings[0].evidence | contains("ended without calling it")'
}

@test "a rank that failed is told first, and not those that were ended because of it" {
    record_rank job 0 3 sh -c 'exec "$0"' "$CLIENT"
    refute record_rank job 1 3 "$CLIENT" device=9
    reports '.summary | test("^Rank 1 on [^ ]* failed with exit status 1\\. ") and (contains("nothing to fix") | not)'
    refute as_rank 2 3 timeout 1 "$FIRSTCALL" run -q -o job -- "$CLIENT" sleep=60000
    reports '.job.rank_count == 3 and (.summary | contains("failed too") | not)'
}

@test "a rank's own scripts count, and --from exec leaves them out" {
    for rank in 0 1 2; do record_rank job $rank 3 sh -c "sleep 0.$((rank == 1 ? 8 : 0)); exec \"\$0\"" "$CLIENT"; done
    reports '.job.slowest_ranks[0] | [.rank, .wait.phase, .straggler] == [1, "wrapper", true] and .wait.total_ns > 8e8'
    reports '.job.ranks | .wait_ns == ([.wait_phase_ns[]] | transpose | map(add)) and .startup_ns[1] + 8e8 < .wait_ns[1]'
    reports '[.findings[] | [.id, .shared_with]] == [["straggler", null], ["slow-wrapper", "straggler"]]'
    report_json --from exec --until gpu-work job
    assert_jq report.json '.job.ranks | .wait_ns == .startup_ns'
}

@test "Python ranks go by their imports, in a job and in a tree" {
    need python3
    echo 'import os, time; time.sleep(0.9 if os.environ["OMPI_COMM_WORLD_RANK"] == "1" else 0.01)' >heavy.py
    record_job job 3 "$(python3 -c 'import sys; print(sys.executable)')" -S -c 'import heavy'
    reports '.findings[0] | [.id, .owner_kind, .owner] == ["straggler", "package", "heavy"]'
    reports '.job | .pace_rank == 1 and any(.wait.packages[]; .name == "heavy" and .max_ns > 8.5e8)'
    reports '.job.ranks | .startup_ns[1] + 8.5e8 < .wait_ns[1]'
    report_json --until main job
    assert_jq report.json '.job.ranks | .wait_ns == .startup_ns'
    mkdir tree
    cp -r job tree/one
    cp -r job tree/two
    report_json tree
    assert_jq report.json '.survey | .node_ns > 18e8 and (.packages[0] | .name == "heavy" and .job_count == 2 and .node_ns > 18e8)'
}

@test "in a tree, a script counts towards its one program, and programs in a row do not count each other" {
    preloaded FIRSTCALL_OUT=tree/one sh -c 'sleep 0.4; "$0"; true' "$CLIENT"
    preloaded FIRSTCALL_OUT=tree/two sh -c '"$0" sleep=2000; "$0"; true' "$CLIENT"
    report_json tree
    assert_jq report.json '.survey.jobs | sort_by(.wait_ns) | map(.directory) == ["two", "one", "two"],
        .[0].wait_ns < 4e8, .[1].wait_ns > 4e8, .[2].wait_ns > 2e9'
}

@test "MPI's start is one finding, whichever plug-in each rank found slowest" {
    mkdir other
    cp "$FAKES"/{libmpi.so.40,mca_fake.so} other
    export FAKE_CUDA_DELAY=plugin=400
    record_rank job 0 2 "$CLIENT" mpi
    LD_PRELOAD=$PWD/other/libmpi.so.40 record_rank job 1 2 "$CLIENT" mpi
    reports '[.processes[].libraries[].path | select(endswith("mca_fake.so"))] | unique | length == 2'
    reports '[.findings[] | select(.id == "mpi-init").evidence | contains("both ranks")] == [true]'
}

@test "each rank's column adds up to its total" {
    "$FIRSTCALL" report --details -f markdown "$JOB_FIXTURES/pinned-churn-7" | sed -n '/side by side/,/total/p' >table
    awk -F '|' 'BEGIN { unit["s"] = 1e3; unit["ms"] = 1; unit["us"] = 1e-3 }
        $3 ~ /[0-9] [mu]?s/ { rows++; for (i = 3; i <= 5; i++) { split($i, cell, " "); ms = cell[1] * unit[cell[2]]
            if ($2 ~ /total/) bad += (sum[i] - ms) ^ 2 > (ms / 200) ^ 2; else sum[i] += ms } }
        END { exit bad || rows < 4 }' table || fail "$(cat table)"
}
