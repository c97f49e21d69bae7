#!/usr/bin/env bats
# The samples that need no GPU: each gives its finding, and its twin does not.
# bats file_tags=slow,timed,unsanitized
load helpers
load findings

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

@test "every other sample that needs no GPU, and its twin" {
    while IFS=$'\t' read -r name _ needs _ <&4; do
        [[ $needs != *gpu* && $name != @(bind-now|slow-storage|mpi-init) ]] || continue
        echo "$name"
        capture run_side "$name" . cured
        [[ $status != 77 ]] || { echo "# left out: $output" >&3 && continue; }
        assert_status 0
        judge_side "$name" . cured
        patiently slow_side "$name" .
    done 4< <(tail -n +2 "$ROOT/samples/cases.tsv")
}

@test "bind-now and its twin" {
    need_bind_now
    live_case bind-now
}

@test "slow-storage and its twin" {
    capture run_side slow-storage . slow
    [[ $status != 77 ]] || skip "$output"
    "$FIRSTCALL" report -f json -o slow.json slow
    "$JQ" -e '.processes[0].libraries | any(.init_ns > 20e6)' slow.json >/dev/null ||
        skip "this file system pages a library in quickly, or keeps it in memory"
    live_case slow-storage
}

@test "mpi-init and its twin" {
    capture run_side mpi-init . slow
    [[ $status != 77 ]] || skip "$output"
    "$FIRSTCALL" report -f json -o slow.json slow
    "$JQ" -e '.processes[0].libraries | any(.path | test("libpsm2"))' slow.json >/dev/null ||
        skip "this Open MPI has no plug-in that is known to be slow"
    live_case mpi-init
    finding slow.json mpi-init "$(says mca_mtl_psm2), (.command | test(\"^mpirun -n 1 env OMPI_MCA_mtl=.[\\\\^]psm\"))"
}
