# The wait of real job scripts, and of very large ones.
# bats file_tags=slow,timed,unsanitized

load helpers
load wait

against_stopwatch() {
    local start_ns end_ns
    start_ns=$(date +%s%N)
    "$FIRSTCALL" run -q -o out -- ./job.sh
    end_ns=$(cat ready)
    "$FIRSTCALL" report -f json -o out.json out
    # shellcheck disable=SC2016 # jq's variable
    assert_jq out.json '.wait.total_ns / $watch | . > 0.97 and . < 1.03' --argjson watch $((end_ns - start_ns))
}

@test "a job script with modules and conda is within 3% of a stopwatch, and names each" {
    [[ -f /usr/share/modules/init/bash ]] || skip "Environment Modules is not installed"
    conda=$("$ROOT/scripts/fetch" conda conda=26.7.3 python=3.12) || skip "$conda"
    mkdir modules
    for number in $(seq 30); do
        printf '#%%Module\nprepend-path PATH /opt/tool%s/bin\n' "$number" >"modules/tool$number"
    done
    echo 'import json, time; open("ready", "w").write(str(time.time_ns()))' >train.py
    # shellcheck disable=SC2016 # the script expands it
    script job.sh 'source /usr/share/modules/init/bash' "module use $PWD/modules" \
        'for number in $(seq 30); do module load tool$number; done' \
        "source $conda/etc/profile.d/conda.sh" "conda activate $conda" 'python train.py'
    patiently against_stopwatch
    assert_subject out.json train.py
    assert_jq out.json '[.findings[] | select(.id == "slow-wrapper") | .owner] | index("modulecmd") and index("conda")'
}

@test "running out of memory in the report leaves the program's exit status" {
    refute grep -q __asan_init "$FIRSTCALL" || skip "the sanitizer has memory of its own"
    # A damaged file of the largest size stands in for a recording that is too large.
    capture bash -c 'ulimit -v 60000; exec "$@"' - "$FIRSTCALL" run -o out -- sh -c 'truncate -s 63M out/large.1.0.fcr; exit 7'
    assert_status 7
    assert_contains "$stderr" "the report could not be made"
}
