#!/usr/bin/env bats
# Real Open MPI and MPICH jobs, recorded in each of the ways that there are.
# bats file_tags=slow,unsanitized

load helpers
load jobs

setup() {
    forget_launchers
    confine_mpi
    cd "$BATS_TEST_TMPDIR" || return
}

# use openmpi|mpich: sets $mpirun and $mpicc.
use() {
    mpirun=$(command -v "mpirun.$1") || skip "mpirun.$1 is not installed"
    mpicc=mpicc.$1
}

# reports TEXT: prints how many reports are in it.
reports() {
    grep -c '^More: firstcall report' <<<"$1" || true
}

every_way_gives_one_job() {
    export SLOW_RANK=2
    capture timeout 60 "$FIRSTCALL" run -o outside -- "$mpirun" -n 4 "$SAMPLES/straggler"
    assert_status 0
    assert_equal "$(reports "$stderr")" 1
    assert_straggler outside 2 4
    assert_jq report.json '.job.helpers != []'

    capture timeout 60 "$mpirun" -n 4 "$FIRSTCALL" run -o inside -- "$SAMPLES/straggler"
    assert_status 0
    assert_equal "$(grep -c 'firstcall report .*inside' <<<"$stderr")" 1
    assert_straggler inside 2 4

    preloaded FIRSTCALL_OUT=exported timeout 60 "$mpirun" -n 4 sh -c 'hostname; "$0"; true' "$SAMPLES/straggler"
    assert_straggler exported 2 4
}

no_output_option_gives_one_directory() {
    mkdir here && cd here || return
    for slow in 1 2; do
        SLOW_RANK=$slow capture timeout 60 "$mpirun" -n 3 "$FIRSTCALL" run -- "$SAMPLES/straggler"
        (($(reports "$stderr") <= 1))
        [[ $stderr =~ firstcall\ report\ .*(firstcall-job[^[:space:]]*) ]]
        assert_straggler "${BASH_REMATCH[1]}" $slow 3
        (($(find . -mindepth 1 -type d | wc -l) <= slow))
    done
}

mpi_init_is_seen_and_compared() {
    need "$mpicc"
    "$mpicc" -D_GNU_SOURCE -I"$ROOT/samples" "$ROOT/samples/host/mpi_init.c" -o program
    for ranks in 1 2; do
        timeout 100 "$FIRSTCALL" run -q -o $ranks -- "$mpirun" -n $ranks ./program
    done
    report_json 2
    assert_jq report.json '[.processes[].rank] == [0, 1] and any(.job.wait.phases[]; .phase == "mpi-init" and .min_ns > 0)'
    "$FIRSTCALL" compare -f json 1 2 >compared.json
    assert_jq compared.json '.scaling | [.a_ranks, .b_ranks] == [1, 2] and any(.phases[]; .phase == "mpi-init")'
}

late_rank_is_named() {
    need "$mpicc"
    "$mpicc" -D_GNU_SOURCE -I"$ROOT/samples" "$ROOT/samples/host/late_rank.c" -o program
    SLOW_RANK=1 timeout 100 "$FIRSTCALL" run -q -o out -- "$mpirun" -n 3 ./program
    report_json out
    assert_jq report.json '.job.late_ranks == [1] and .job.slowest_ranks[0].rank == 1 and .wait.total_ns > 2e9'
    assert_jq report.json '.findings[] | select(.id == "late-rank") | .cost_ns > 1e9 and (.evidence | startswith("Rank 1 on"))'
    assert_jq report.json '([.findings[].cost_ns] | add) < .wait.total_ns and any(.wait.shares[]; .phase == "wrapper")'
}

# The first is slow, and ends after the second.
jobs_that_share_a_directory_report_on_themselves() {
    local delay pids=()
    for delay in 2000 0; do
        FAKE_CUDA_FIRST_DELAY=cuInit=$delay timeout 60 "$@" "$CLIENT" free >$delay.log 2>&1 3>&- &
        pids+=($!)
        sleep 0.5
    done
    wait "${pids[@]}"
    assert_matches "$(cat 2000.log)" 'The first CUDA call.* took 2[.][0-9]+ s'
    assert_equal "$(reports "$(cat 0.log)")" 1
    refute grep -qE 'The first CUDA call.* took [0-9.]+ s' 0.log
    rm -r out
}

@test "Open MPI: the rank that comes late to MPI_Init is named" {
    use openmpi
    late_rank_is_named
}

@test "MPICH: the rank that comes late to MPI_Init is named" {
    use mpich
    late_rank_is_named
}

@test "two jobs at once in one directory each print their own report" {
    for kind in openmpi mpich; do
        use $kind
        jobs_that_share_a_directory_report_on_themselves "$mpirun" -n 2 "$FIRSTCALL" run -o out --
        jobs_that_share_a_directory_report_on_themselves "$FIRSTCALL" run -o out -- "$mpirun" -n 2
    done
}

@test "Open MPI: before mpirun, after it or by LD_PRELOAD, the slow rank and its library are named" {
    use openmpi
    every_way_gives_one_job
    assert_jq report.json '.job | .launcher == "Open MPI" and .id != null and .ranks.local_rank == [0, 1, 2, 3]'
}

@test "MPICH: before mpirun, after it or by LD_PRELOAD, the slow rank and its library are named" {
    use mpich
    every_way_gives_one_job
    assert_jq report.json '.job | .launcher == "PMI" and .ranks.local_rank == [0, 1, 2, 3]'
}

@test "Open MPI: with no -o, the ranks agree on a directory" {
    use openmpi
    no_output_option_gives_one_directory
}

@test "MPICH: with no -o, the ranks agree on a directory" {
    use mpich
    no_output_option_gives_one_directory
}

@test "Open MPI: MPI_Init is seen on every rank, and compared across sizes" {
    use openmpi
    mpi_init_is_seen_and_compared
}

@test "MPICH: MPI_Init is seen on every rank, and compared across sizes" {
    use mpich
    mpi_init_is_seen_and_compared
}

@test "MPICH: two runs by LD_PRELOAD in one directory are told apart, though they have no id" {
    use mpich
    preloaded FIRSTCALL_OUT=out SLOW_RANK=1 timeout 60 "$mpirun" -n 3 "$SAMPLES/straggler"
    preloaded FIRSTCALL_OUT=out SLOW_RANK=2 timeout 60 "$mpirun" -n 3 "$SAMPLES/straggler"
    assert_straggler out 2 3
    report_json --survey out
    assert_jq report.json '[.survey.jobs[].rank_count] == [3, 3]'
}

@test "a rank's failure reaches mpirun, and two programs make one job" {
    use openmpi
    capture timeout 60 "$mpirun" -n 2 "$FIRSTCALL" run -o failed -- sh -c 'exit 7'
    assert_status 7
    timeout 60 "$FIRSTCALL" run -q -o mixed -- "$mpirun" -n 1 "$CLIENT" free : -n 2 "$SAMPLES/straggler"
    report_json mixed
    assert_jq report.json '[.processes[].exe | split("/")[-1]] == ["client-13", "straggler", "straggler"]'
}
