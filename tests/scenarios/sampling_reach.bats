#!/usr/bin/env bats
# The sampler reaches a stack's root, a run's end, a daemon, and a process in other namespaces.

load helpers
load dump

setup_file() {
    cd "$BATS_FILE_TMPDIR" && "${CC:-cc}" -O1 "$ROOT/tests/scenarios/sampling/reach.c" -pthread -o reach
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    REACH=$BATS_FILE_TMPDIR/reach
    (($(cat /proc/sys/kernel/perf_event_paranoid) <= 2)) || skip "perf_event_paranoid is over 2"
}

# Gives a filter the samples of `reach` at work, as $running.
RUNNING='[.[].sampled[] | select(.program == "reach").samples[] | select(.running)] as $running |
    def share(test): ([$running[] | select(test).cpu] | add // 0) / ([$running[].cpu] | add);'

need_namespaces() {
    unshare -r "$@" true 2>/dev/null || skip "unshare $* is not allowed here"
}

# blames_spin DIRECTORY
blames_spin() {
    assert_jq "$("$FIRSTCALL" report -f json "$1")" \
        '[.wait.shares[] | select(.owner == "spin").ns] | add > 200e6'
}

@test "a stack of hundreds of frames that keeps changing has its root, and its innermost function" {
    "$FIRSTCALL" run -q -o run -- "$REACH" deep
    dumped_in run "$RUNNING"'share(.stack | index("main") and index("outermost") and index("spin")) > 0.7'
}

@test "threads that share a CPU have stacks" {
    local cpu
    cpu=$(sed -n 's/^Cpus_allowed_list:\t\([0-9]*\).*/\1/p' /proc/self/status)
    # shellcheck disable=SC2016 # for the inner shell
    "$FIRSTCALL" run -q -o run -- taskset -c "$cpu" sh -c '"$0" spin & "$0" spin & "$0" spin; wait' "$REACH"
    dumped_in run "$RUNNING"'share(.stack | index("spin")) > 0.7'
}

@test "samples go on after the time that --until gives" {
    "$FIRSTCALL" run -q -o run --until 50ms -- "$REACH" spin
    dumped_in run "$RUNNING"'[$running[].cpu] | add > 200'
}

@test "a daemon is sampled, however it detaches, and a stranger is not" {
    # shellcheck disable=SC2016 # for the inner shell
    local await='until [ -e done ]; do sleep 0.05; done; rm done' start
    for start in '("$0" spin done &)' '"$0" daemon done'; do
        rm -rf run
        "$FIRSTCALL" run -q -o run -- sh -c "$start; $await" "$REACH"
        dumped_in run "$RUNNING"'[$running[] | select(.stack | index("spin")).cpu] | add > 150'
    done
    (until [[ -e begun ]]; do sleep 0.02; done && "$REACH" daemon "done") 3>&- &
    "$FIRSTCALL" run -q -o other -- sh -c "touch begun; $await"
    dumped_in other "$RUNNING"'$running == []'
}

@test "a process in a pid namespace has its samples, though another namespace had the same pids" {
    need_namespaces --fork --pid --mount-proc
    # shellcheck disable=SC2016 # for the inner shell
    "$FIRSTCALL" run -q -o run --until exit -- sh -c \
        'unshare -r --fork --pid --mount-proc sleep 0.05; unshare -r --fork --pid --mount-proc "$0" thread; :' "$REACH"
    blames_spin run
}

@test "a process in a time namespace has its samples, and so has the child of a launcher in one" {
    need_namespaces --fork --time
    "$FIRSTCALL" run -q -o run --until exit -- unshare -r --fork --time --monotonic 5000 "$REACH" spin
    blames_spin run
    unshare -r --fork --time --monotonic 5000 "$FIRSTCALL" run -q -o inside --until exit -- "$REACH" spin
    blames_spin inside
}

@test "under another namespace's /proc nothing is sampled, and the report says why" {
    need_namespaces --fork --pid
    unshare -r --fork --pid "$FIRSTCALL" run -q -o run --until exit -- "$REACH" spin
    dumped_in run '[.[].sampled[]] == []'
    assert_contains "$("$FIRSTCALL" report --all run)" "namespace"
}
