#!/usr/bin/env bats
# The report on a parallel job: who is a rank, the statistics, the findings and `compare`. Ranks get
# their variables by hand here, or are real ones from a GPU; jobs_mpi.bats has real launchers.

load helpers
load jobs

setup() {
    forget_launchers
    cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
    [[ ! -s $BATS_TEST_TMPDIR/pids ]] || xargs kill <"$BATS_TEST_TMPDIR/pids" 2>/dev/null || true
}

@test "rank, local rank, size and job come from each launcher's variables" {
    local launcher id size settings rank count=0
    while IFS='|' read -r launcher id size settings; do
        for rank in 0 1; do
            # shellcheck disable=SC2046 # several settings
            preloaded FIRSTCALL_OUT="$count" $(sed "s/=R/=$rank/g; s/=N/=$((rank + 1))/" <<<"$settings") "$CLIENT"
        done
        report_json $((count++))
        assert_jq report.json '.job | [.launcher, .id // "", .size, .ranks.rank] == [$launcher, $id, $size, [0, 1]]' \
            --arg launcher "$launcher" --arg id "$id" --argjson size "$size"
        [[ $launcher == @(PMIx|LSF) ]] || assert_jq report.json '.job.ranks.local_rank == [0, 1]'
    done <<'TABLE'
Slurm|7.1|2|SLURM_PROCID=R SLURM_LOCALID=R SLURM_NTASKS=2 SLURM_JOB_ID=7 SLURM_STEP_ID=1 SLURM_TASK_PID=9
Slurm|7.1|2|PMIX_RANK=R PMIX_NAMESPACE=slurm.pmix.7.1 SLURM_PROCID=R SLURM_LOCALID=R SLURM_NTASKS=2 SLURM_JOB_ID=7 SLURM_STEP_ID=1
Open MPI|55|2|OMPI_COMM_WORLD_RANK=R OMPI_COMM_WORLD_LOCAL_RANK=R OMPI_COMM_WORLD_SIZE=2 PMIX_NAMESPACE=55
Open MPI|7.55|2|OMPI_COMM_WORLD_RANK=R OMPI_COMM_WORLD_LOCAL_RANK=R OMPI_COMM_WORLD_SIZE=2 PMIX_NAMESPACE=55 SLURM_PROCID=0 SLURM_NTASKS=9 SLURM_JOB_ID=7 SLURM_STEP_ID=R
Slurm|7.1|2|SLURM_PROCID=R SLURM_LOCALID=R SLURM_NTASKS=8 SLURM_STEP_NUM_TASKS=2 SLURM_JOB_ID=7 SLURM_STEP_ID=1
Slurm|7.1|2|PALS_RANKID=R PALS_APID=7.1 PMI_RANK=R PMI_SIZE=2 SLURM_PROCID=R SLURM_LOCALID=R SLURM_JOB_ID=7 SLURM_STEP_ID=1
Open MPI|55|2|RANK=0 OMPI_COMM_WORLD_RANK=R OMPI_COMM_WORLD_LOCAL_RANK=R OMPI_COMM_WORLD_SIZE=2 PMIX_NAMESPACE=55
Open MPI|55|2|RANK=0 LOCAL_RANK=0 WORLD_SIZE=1 OMPI_COMM_WORLD_RANK=R OMPI_COMM_WORLD_LOCAL_RANK=R OMPI_COMM_WORLD_SIZE=2 PMIX_NAMESPACE=55
PMI||2|PMI_RANK=R MPI_LOCALRANKID=R PMI_SIZE=2
PMIx|prte@1|null|PMIX_RANK=R PMIX_NAMESPACE=prte@1
PALS|3.pbs.ab-cd|2|PALS_RANKID=R PALS_LOCAL_RANKID=R PALS_APID=ab-cd PMI_RANK=R PMI_SIZE=2 PBS_JOBID=3.pbs
Flux|f2Xy|2|FLUX_TASK_RANK=R FLUX_TASK_LOCAL_ID=R FLUX_JOB_SIZE=2 FLUX_JOB_ID=f2Xy PMI_RANK=R PMI_SIZE=2
jsrun|88|2|JSM_NAMESPACE_RANK=R JSM_NAMESPACE_LOCAL_RANK=R JSM_NAMESPACE_SIZE=2 LSB_JOBID=88
LSF|88|null|LSF_PM_TASKID=N LSB_JOBID=88
torchrun|7.0|2|RANK=R LOCAL_RANK=R WORLD_SIZE=2 TORCHELASTIC_RUN_ID=none SLURM_PROCID=0 SLURM_NTASKS=1 SLURM_JOB_ID=7 SLURM_STEP_ID=0
TABLE
}

@test "a batch script, or a shell from srun --pty, is not one of several ranks" {
    export SLURM_PROCID=0 SLURM_NTASKS=4 SLURM_JOB_ID=7 SLURM_TASK_PID=9
    capture "$FIRSTCALL" run -o script -- "$CLIENT"
    assert_contains "$stderr" "Start-up took"
    report_json script
    assert_jq report.json '.processes[0].rank == null and .job == null'
    SLURM_STEP_ID=0 SLURM_PTY_PORT=1 capture "$FIRSTCALL" run -- "$CLIENT"
    assert_contains "$stderr" "Start-up took"
    assert_contains "$(ls)" firstcall-client-13-
    report_json firstcall-client-13-*
    assert_jq report.json '.job == null'
}

@test "--job takes a job as its batch system writes it" {
    local task id
    for task in 2 3; do
        SLURM_JOB_ID=472$task SLURM_ARRAY_JOB_ID=4711 SLURM_ARRAY_TASK_ID=$task PMIX_NAMESPACE=9 record_job tree/$task 2 "$CLIENT"
    done
    PBS_JOBID=88.server record_job tree/pbs 2 "$CLIENT"
    for id in 4711_3 4711_3.9 4723 4723.9; do
        report_json --job $id tree
        assert_jq report.json '.job.id == "4723.9"'
    done
    report_json --job 4711 tree
    assert_jq report.json '.survey.job_count == 2'
    report_json --job 88 tree
    assert_jq report.json '.job.id == "88.server"'
    refute report_json --job 4711_ tree
}

@test "shells, wrappers and helpers stay out of the statistics" {
    cp /bin/true unheard-of
    record_job job 3 sh -c 'hostname; ./unheard-of; setsid ./unheard-of; env "$0" free to-device; true' "$CLIENT"
    report_json job
    assert_jq report.json '[.processes[] | [.rank, .exe]] == [range(3) | [., $exe]]' --arg exe "$(realpath "$CLIENT")"
    assert_jq report.json '.job.helpers[] | select(.exe | endswith("unheard-of")) | .count == 6'
    assert_lacks "$(report_text job)" earlier
}

@test "torchrun's agents, which srun numbers too, are not a job of their own" {
    need python3
    cat >torchrun <<'SCRIPT'
import os, subprocess, sys
subprocess.call(sys.argv[1:], env=dict(os.environ, RANK=os.environ["SLURM_PROCID"], WORLD_SIZE="3"))
SCRIPT
    for node in 0 1; do
        SLURM_PROCID=$node SLURM_NTASKS=2 "$FIRSTCALL" run -q -o job -- python3 -u torchrun "$CLIENT"
    done
    "$FIRSTCALL" bundle --redact job -o job.tgz
    for recording in job job.tgz; do
        report_json --survey $recording
        assert_jq report.json '[.survey.jobs[] | [(.exe | split("/")[-1]), .rank_count]] == [["client-13", 3]]'
    done
}

@test "minimum, median, 95th percentile and maximum are those of the ranks" {
    for rank in {0..20}; do
        FAKE_CUDA_FIRST_DELAY=cuInit=$((rank * 7 % 21)) record_rank job "$rank" 21 "$CLIENT" free
    done
    report_json --from exec --until gpu-work job
    local spread='def spread: sort | {min_ns: .[0], median_ns: .[10], p95_ns: .[19], max_ns: .[20]};
        def figures: {min_ns, median_ns, p95_ns, max_ns};'
    assert_jq report.json "$spread"'.job.wait.total == ([.processes[].startup_ns] | spread)'
    assert_jq report.json "$spread"'. as $all | .job.wait.phases[] | .phase as $phase |
        select($phase | IN("search", "constructors", "driver-init", "context")) |
        figures == ([$all.processes[].startup.phases | map(select(.phase == $phase).wall_ns) | add // 0] | spread)'
    assert_jq report.json "$spread"'. as $all | .job.wait.libraries[] | .path as $path |
        figures == ([$all.processes[].libraries[] | select(.path == $path).startup_ns] | spread)'
    assert_jq report.json '.job.ranks | .startup_ns == ([.wait_phase_ns[]] | transpose | map(add))'
    assert_jq report.json '.job.probes.failed == ([.processes[].failed_probes] | add) and
        .job.probes.failed == ([.job.probes.directories[].failed_probes] | add)'
}

@test "a straggler is named though the others wait just as long for it in MPI_Init" {
    for rank in 0 2; do
        FAKE_CUDA_DELAY=MPI_Init=600 record_rank job $rank 3 "$CLIENT" mpi free
    done
    FAKE_CUDA_DELAY=plugin=550 record_rank job 1 3 "$CLIENT" mpi free
    report_json job
    assert_jq report.json '[.job.slowest_ranks[] | select(.straggler) | [.rank, .wait.phase]] == [[1, "constructors"]]'
    assert_jq report.json '.findings[] | select(.id == "straggler") | .library | endswith("/mca_fake.so")'
}

@test "a rank that alone uses the GPU is no straggler" {
    FAKE_CUDA_DELAY=context=300 record_rank job 0 3 "$CLIENT" to-device
    record_rank job 1 3 "$CLIENT"
    record_rank job 2 3 "$CLIENT"
    report_json job
    assert_jq report.json 'all(.job.slowest_ranks[]; .rank != 0 or (.straggler | not))'
}

@test "real GPU: the straggler sample names its rank and library, and its twin is clean" {
    assert_straggler "$JOB_FIXTURES/straggler" 2 4
    assert_jq report.json '[.findings[].cost_ns] | add < 810e6'
    report_json "$JOB_FIXTURES/straggler-cured"
    assert_jq report.json '.findings == [] and (.summary | contains("nothing to fix"))'
}

@test "real GPU: seven ranks give gpu-sharing and pinned-churn, and the twins do not" {
    report_json "$JOB_FIXTURES/pinned-churn-7"
    assert_jq report.json '[.findings[].id] == ["gpu-sharing", "pinned-churn"]'
    assert_jq report.json '[.job.gpus[].ranks] == [[range(7)]] and (.findings[1].evidence | contains("all 7 ranks"))'
    report_json "$JOB_FIXTURES/pinned-churn-7-cured"
    assert_jq report.json '[.findings[].id] == ["gpu-sharing"]'
    report_json "$JOB_FIXTURES/gpu-sharing"
    assert_jq report.json '[.findings[].id] == ["gpu-sharing"]'
    report_json "$JOB_FIXTURES/gpu-sharing-cured"
    assert_jq report.json '.findings == []'
}

@test "real GPU: the estimate for gpu-sharing is within a fifth of what compare measures" {
    for ranks in 2 4 7; do
        "$FIRSTCALL" compare -f json --until gpu-work "$JOB_FIXTURES"/pinned-churn-{1,$ranks} >compared.json
        assert_jq compared.json '((.findings[] | select(.id == "gpu-sharing").cost_ns) / .delta_ns - 1 | fabs) < 0.2'
    done
}

@test "real GPU: compare of seven ranks against one shows what grows, either way round" {
    "$FIRSTCALL" compare -f json "$JOB_FIXTURES"/pinned-churn-{1,7} >compared.json
    assert_jq compared.json '.verdict == "slower" and .causes[0].phase == "context"'
    assert_jq compared.json '.scaling | [.a_ranks, .b_ranks, .growing_phase] == [1, 7, "context"] and
        (.phases[0].exponent - 0.9 | fabs) < 0.05 and any(.calls[]; .name == "cuMemHostAlloc" and .delta_ns > 1e8)'
    "$FIRSTCALL" compare -f json "$JOB_FIXTURES"/pinned-churn-{7,4} >compared.json
    assert_jq compared.json '.verdict == "faster" and .scaling.growing_phase == "context"'
    "$FIRSTCALL" compare -f json "$JOB_FIXTURES"/straggler{-cured,} >compared.json
    assert_jq compared.json '.verdict == "slower" and .scaling.growing_phase == null and .findings[0].id == "straggler"'
}

@test "ranks that loaded other libraries are listed with the difference" {
    mkdir other
    cp "$FAKES/libcuda.so.1" other
    for rank in 0 1 3; do record_rank job $rank 5 "$CLIENT"; done
    record_rank job 2 5 "$CLIENT" dlopen="$FAKES/mca_fake.so"
    LD_PRELOAD=$PWD/other/libcuda.so.1 record_rank job 4 5 "$CLIENT"
    report_json job
    assert_jq report.json '[.job.library_variants[] | [.ranks, (.extra | map(split("/")[-1]))]] ==
        [[[2], ["mca_fake.so"]], [[4], ["libcuda.so.1"]]]'
    assert_contains "$(report_text --details job)" "rank 2: also $FAKES/mca_fake.so"
}

@test "while the job hangs, the report says who is stuck where, and who is missing" {
    start() {
        FAKE_CUDA_HANG=$2 OMPI_COMM_WORLD_RANK=$1 OMPI_COMM_WORLD_SIZE=6 LD_PRELOAD=$SHIM FIRSTCALL_OUT=job \
            "$CLIENT" "${@:3}" >/dev/null 3>&- &
        echo $! >>pids
    }
    start 0 MPI_Init mpi
    start 1 MPI_Init mpi
    start 2 cuInit free
    stuck() {
        report_json job
        assert_jq report.json '[.job.stuck[] | [.ranks, .where]] ==
            [[[2], "in cuInit, within cudaFree"], [[0, 1], "in MPI_Init"]] and .job.late_ranks == [2]'
    }
    eventually stuck
    assert_jq report.json '.job.missing_ranks == [3, 4, 5] and .job.ranks.wait_ns == [null, null, null]'
    assert_jq report.json '.summary | contains("rank 2 was last seen in cuInit") and contains("no recording of ranks 3-5")'
    "$FIRSTCALL" report -f html job >page.html
}

@test "a slow host is named whatever the clocks say, and --host and --rank narrow the report" {
    multiply "$(fixture_rank straggler 0)" job 0 299 300 4
    multiply "$(fixture_rank straggler 2)" job 280 283 300 4
    report_json job
    assert_jq report.json '.job | [.rank_count, .host_count, .missing_count] == [300, 75, 0]'
    assert_jq report.json '.findings[0] | .id == "straggler" and .actor == "site" and
        (.evidence | contains("ranks 281-283: every rank on node00070"))'
    assert_jq report.json '(.processes | length) <= 8 and any(.processes[]; .rank == 280)'
    report_json --all job
    assert_jq report.json '.processes | length == 300'
    report_json --host 'node[00001-00002,70]' --host 'NODE0007[4]' job
    assert_jq report.json '.job.ranks.rank == [range(4; 12), range(280; 284), range(296; 300)]'
    report_json --host '*3' --rank '0-100:2' job
    assert_jq report.json '.job.ranks.rank == [12, 14, 52, 54, 92, 94]'
    report_json --rank 281 job
    assert_jq report.json '.job == null and [.processes[].rank] == [281] and .findings[0].id == "slow-constructor"'
    report_json --pid 1005 job
    assert_jq report.json '[.processes[].rank] == [5]'
}

@test "a selection that matches nothing, or makes no sense, is an error that helps" {
    refused() {
        capture "$FIRSTCALL" report "${@:2}" "$JOB_FIXTURES/straggler"
        assert_status 2
        assert_contains "$stderr" "$1"
    }
    refused "holds no rank 9; it has ranks 0-3 on gpu-node" --rank 9
    refused "holds no process on login; it has" --host login
    refused "holds no job 12" --job 12
    for list in '' x 3-1 -1 0:0 99999999999999999999; do
        refused "--rank takes ranks such as" --rank "$list"
    done
}

@test "damaged files among the ranks are named and skipped" {
    multiply "$(fixture_rank pinned-churn-7 0)" job 0 199 200 1
    printf damage | dd of=job/node00042.1042.0.fcr bs=1 seek=900 conv=notrunc status=none
    : >job/node00043.1043.0.fcr
    report_json job
    assert_jq report.json '.job.rank_count == 198 and .job.missing_ranks == [42, 43] and .job.stuck == []'
    assert_jq report.json '.notes | any(contains("node00042.1042.0.fcr is damaged")) and any(contains("1043.0.fcr is empty"))'
    assert_jq report.json '[.findings[].id] == ["pinned-churn"] and (.findings[0].evidence | contains("ranks examined"))'
}

@test "a directory that is used again gives the latest run" {
    record_job out 3 "$CLIENT"
    record_job out 3 "$CLIENT" free
    report_json out
    assert_jq report.json '[.processes[].command[1]] == ["free", "free", "free"] and any(.notes[]; contains("1 earlier job"))'
    rm -r out
    record_job out 3 "$CLIENT"
    sleep 1
    record_rank out 1 3 "$CLIENT" count
    record_rank out 0 3 "$CLIENT" count
    report_json out
    assert_jq report.json '[.processes[].command[1]] == ["count", "count"] and .job.missing_ranks == [2]'
    "$FIRSTCALL" run -q -o out -- "$CLIENT" sync
    report_json out
    assert_jq report.json '.job == null and .processes[0].command[1] == "sync"'
}

@test "a job may record in a directory for each host" {
    for rank in 0 1 2; do record_rank job/host$rank $rank 3 "$CLIENT"; done
    report_json job
    assert_jq report.json '.job.ranks.rank == [0, 1, 2]'
}

@test "a program that submits a job is not a second job" {
    "$FIRSTCALL" run -q -o job -- "$CLIENT"
    SLURM_JOB_ID=7 record_job job 2 "$CLIENT"
    report_json job
    assert_jq report.json '.job.ranks.rank == [0, 1]'
}

@test "a tree of jobs is ranked by node time" {
    multiply "$(fixture_rank straggler 2)" tree/wide 0 39 40 2
    cp -r "$JOB_FIXTURES/pinned-churn-7" tree/first
    cp -r "$JOB_FIXTURES/pinned-churn-7" tree/second
    cp -r "$ROOT/tests/fixtures/v1/big-dynamic-1" tree/alone
    local wide_ns
    wide_ns=$("$FIRSTCALL" report -f json tree/wide | "$JQ" '.wait.total_ns * 20')
    report_json tree
    assert_jq report.json '.survey | .job_count == 4 and .node_ns == ([.jobs[].node_ns] | add) and
        (.jobs[0] | [.directory, .host_count, .node_ns]) == ["wide", 20, $wide]' --argjson wide "$wide_ns"
    assert_jq report.json '[.survey.programs[] | [(.exe | split("/")[-1]), .job_count]] ==
        [["straggler", 1], ["pinned-churn", 2], ["big-dynamic", 1]]'
    assert_jq report.json '.survey.libraries[0].path | endswith("/libfabric.so")'
    assert_jq report.json '[.survey.findings[].id] | .[:2] == ["slow-constructor", "gpu-sharing"] and
        contains(["pinned-churn", "eager-device-code"])'
    assert_contains "$(report_text tree)" "Fix slow-constructor in"
    report_json --job "$("$JQ" -r '.survey.jobs[0].id' report.json)" tree
    assert_jq report.json '.job.rank_count == 40'
}

@test "every format takes a job, and all but the trace take a tree" {
    for format in text json markdown csv html trace; do
        "$FIRSTCALL" report -f $format "$JOB_FIXTURES/pinned-churn-7" >out
        grep -q rank out
        capture "$FIRSTCALL" report -f $format "$JOB_FIXTURES"
        [[ $format == trace ]] || assert_contains "$output" pinned-churn
    done
    assert_status 2
    assert_contains "$stderr" "choose with --job"
}
