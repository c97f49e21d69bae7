#!/usr/bin/env bats
# gpu-sharing, among ranks and among processes that have none. Its lines are tested by pasting them.

load helpers
load jobs

setup() {
    forget_launchers
    cd "$BATS_TEST_TMPDIR" || return
}

cure() {
    "$JQ" -r '.findings[] | select(.id == "gpu-sharing").command' report.json
}

@test "gpu-sharing counts idle GPUs, and its wrapper cures it" {
    export FAKE_CUDA_DEVICES=4 CUDA_VISIBLE_DEVICES=2,3
    record_job job 2 "$CLIENT" to-device
    report_json job
    assert_jq report.json '[.job.gpus[] | [.uuid[30:], .ranks]] == [["02", [0, 1]], ["03", []]]'
    eval "record_job cured 2 $(cure)"
    report_json cured
    assert_jq report.json '[.job.gpus[] | [.uuid[30:], .ranks]] == [["02", [0]], ["03", [1]]]'
    assert_jq report.json 'all(.findings[]; .id != "gpu-sharing")'
}

@test "the wrapper stays in a virtual environment, and uses a local rank that is really set" {
    need python3
    python3 -m venv --without-pip venv
    echo "import ctypes, sys; cuda = ctypes.CDLL('$FAKES/libcuda.so.1'); cuda.cuInit(0)
cuda.cuDevicePrimaryCtxRetain(ctypes.byref(ctypes.c_void_p()), 0); print(sys.prefix, sys.argv[1])" >train.py
    on_cray() {
        for rank in 0 1; do
            FAKE_CUDA_DEVICES=2 PALS_RANKID=$rank PALS_APID=7.0 SLURM_PROCID=$rank SLURM_LOCALID=$rank SLURM_NTASKS=2 \
                SLURM_JOB_ID=7 SLURM_STEP_ID=0 PATH=$PWD/venv/bin:$PATH "$FIRSTCALL" run -q -o "$@"
        done
    }
    on_cray job -- python train.py 'a word' >before
    report_json job
    eval "on_cray cured -- $(cure)" >after
    assert_equal "$(sort -u before after)" "$PWD/venv a word"
    report_json cured
    assert_jq report.json '[.job.gpus[].ranks] == [[0], [1]]'
}

@test "no wrapper is offered to ranks that see different numbers of GPUs" {
    export FAKE_CUDA_DEVICES=3
    CUDA_VISIBLE_DEVICES=0 record_rank job 1 2 "$CLIENT" to-device
    CUDA_VISIBLE_DEVICES=0,1,2 record_rank job 0 2 "$CLIENT" to-device
    report_json job
    assert_equal "$(cure)" null
}

# pastes: gpu-sharing
@test "the line for MPS gives the one command a daemon that sees only the job's GPUs, and stops it" {
    mkdir bin
    cat >bin/nvidia-cuda-mps-control <<'SCRIPT'
#!/bin/sh
test -d "$CUDA_MPS_PIPE_DIRECTORY" && echo "${1-$(cat)} ${1+${CUDA_VISIBLE_DEVICES-all}}" >>"$LOG"
SCRIPT
    cat >bin/job <<'SCRIPT'
#!/bin/sh
for rank in 0 1; do OMPI_COMM_WORLD_RANK=$rank OMPI_COMM_WORLD_SIZE=2 "$1" to-device; done
test ! -d "$CUDA_MPS_PIPE_DIRECTORY" || { echo "ran ${CUDA_VISIBLE_DEVICES-all}" >>"$LOG"; exit 3; }
SCRIPT
    chmod +x bin/*
    mkdir temporary
    export PATH=$PWD/bin:$PATH LOG=$PWD/log CUDA_VISIBLE_DEVICES=0 TMPDIR=$PWD/temporary
    "$FIRSTCALL" run -q -o out -- job "$CLIENT"
    report_json out
    capture bash -c "$(cure)"'; echo "$? ${CUDA_MPS_PIPE_DIRECTORY-unset}"'
    assert_equal "$(xargs <<<"$output")" "done done 3 unset"
    assert_equal "$(xargs <log) $(ls temporary)" "-d 0 ran all quit "
    CUDA_VISIBLE_DEVICES=0,1 "$FIRSTCALL" run -q -o own-list -- env CUDA_VISIBLE_DEVICES=0 job "$CLIENT"
    report_json own-list
    assert_equal "$(cure)" null
    record_job unknown 2 "$CLIENT" to-device
    report_json unknown
    assert_equal "$(cure)" null
}

@test "a cold driver is not taken for sharing" {
    FAKE_CUDA_FIRST_DELAY=cuInit=500 record_job job 2 "$CLIENT" to-device
    report_json job
    assert_jq report.json '.findings[] | select(.id == "gpu-sharing") | .cost_ns < 1e8'
}

@test "real GPU: eight processes with no ranks share it, and the estimate is within a tenth of what one alone saves" {
    local alone_ns twin
    for twin in in-turn cured; do
        report_json "$ROOT/tests/fixtures/siblings/$twin"
        assert_jq report.json '.findings == []'
    done
    alone_ns=$("$JQ" .wait.total_ns report.json)
    report_json "$ROOT/tests/fixtures/siblings/slow"
    assert_jq report.json '.job == null and [.findings[].id] == ["gpu-sharing"] and (.summary | contains("8 processes"))'
    assert_jq report.json '(.findings[0].cost_ns / (.wait.total_ns - $alone) - 1 | fabs) < 0.1' --argjson alone "$alone_ns"
}
