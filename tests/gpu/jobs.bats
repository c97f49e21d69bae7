#!/usr/bin/env bats
# Ranks that share a real GPU. tests/fixtures/jobs holds recordings of the same cases.

load ../scenarios/helpers
load ../scenarios/jobs

setup() {
    need_gpu
    need mpirun
    forget_launchers
    confine_mpi
    cd "$BATS_TEST_TMPDIR" || return
}

# record_case CASE slow|cured: records it in a directory of that side's name, and reports on it.
record_case() {
    timeout 120 "$ROOT/samples/run-case" "$1" "$2" "$FIRSTCALL" run -q -o "$2" --
    report_json "$2"
}

@test "seven ranks give gpu-sharing and pinned-churn, and compare against one shows where the time went" {
    "$SAMPLES/pinned-churn"
    "$FIRSTCALL" run -q -o one -- mpirun -n 1 "$SAMPLES/pinned-churn"
    record_case pinned-churn-shared slow
    assert_jq report.json '[.findings[].id] | contains(["gpu-sharing", "pinned-churn"])'
    assert_jq report.json '.job.gpus[0].ranks == [range(7)] and .job.missing_count == 0'
    "$FIRSTCALL" compare -f json one slow >compared.json
    assert_jq compared.json '.verdict == "slower" and any(.findings[]; .id == "gpu-sharing")'
    assert_jq compared.json '(.causes[0].phase, .scaling.growing_phase) | . == "context" or . == "driver-init"'
    "$FIRSTCALL" bundle --keep-arguments slow -o slow.tgz
    diff report.json <("$FIRSTCALL" report -f json slow.tgz)
    record_case pinned-churn-shared cured
    assert_jq report.json 'all(.findings[]; .id != "pinned-churn")'
}

@test "ranks that choose no device share one, and the twin does not" {
    record_case gpu-sharing slow
    assert_jq report.json 'any(.findings[]; .id == "gpu-sharing") and all(.findings[]; .id != "straggler")'
    record_case gpu-sharing cured
    assert_jq report.json 'all(.findings[]; .id != "gpu-sharing")'
}

@test "the straggler is named, and its twin has none" {
    record_case straggler slow
    assert_straggler slow 2 4
    record_case straggler cured
    # On a node with GPUs, mpirun's own search for OpenCL devices may be long enough for a finding.
    assert_jq report.json 'all(.findings[]; .id == "host-compute" and (.evidence | contains("mpirun")))'
}
