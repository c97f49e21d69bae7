# Planted times in wrappers and children, against what they really took.
# bats file_tags=timed

load helpers
load wait

# near JSON PHASE PROGRAM: within 5% or 5 ms.
near() {
    local found planted error
    found=$(share_ns "$@") planted=$(awk '{ sum += $1 } END { printf "%.0f", sum }' "$3.log")
    error=$((found > planted ? found - planted : planted - found))
    ((error <= 5000000 || error * 20 <= planted)) || fail "$2 $3: $found ns, and $planted were planted"
}

measure() {
    rm -f ./*.log
    "$@" ./job.sh
    near out.json wrapper first
    near out.json wrapper second
    near out.json child third
}

@test "planted times are found in the right program within 5% or 5 ms" {
    for name in first second third; do nap $name "$BATS_TEST_DIRNAME/wait/queue_log.c"; done
    # shellcheck disable=SC2016 # the script expands it
    script job.sh './first 40' 'x=$(./second 200)' "exec $CLIENT 'system=./third 100:2' free launch"
    patiently measure record out --
    patiently measure preloaded out
}
