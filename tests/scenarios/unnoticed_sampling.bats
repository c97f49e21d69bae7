#!/usr/bin/env bats
# The sampler sends no signal, stops no thread, and cannot bring the launcher down.
# shellcheck disable=SC2034 # unnoticed.bash reads MODES

load helpers
load unnoticed

@test "no call is interrupted while it is sampled" {
    build uninterrupted uninterrupted.c
    MODES=(run)
    alike 0 ./uninterrupted
    assert_equal "$output" $'TracerPid:\t0\nsignal 0, threads 1'
    assert_jq "$("$FIRSTCALL" report -f json --until exit run)" \
        '[.wait.shares[] | select(.phase == "blocked" and .estimated).ns] | add > 100e6'
}

@test "that case fails if the program is only stopped and continued" {
    build uninterrupted uninterrupted.c
    ./uninterrupted >said 3>&- &
    local pid=$! status=0
    while kill -STOP $pid 2>/dev/null && sleep 0.005 && kill -CONT $pid 2>/dev/null; do sleep 0.01; done
    wait $pid || status=$?
    ((status))
}

@test "a program may overwrite a file that the sampler has open" {
    cp "$(command -v bash)" shell
    # shellcheck disable=SC2016 # for the inner shells
    capture "$FIRSTCALL" run -q -o run -- sh -c \
        './shell -c "for ((i = 0; i < 40000; i++)); do :; done"; : >shell; sleep 1; echo survived'
    assert_status 0
    assert_equal "$output" survived
}

@test "a launcher that is short of memory or descriptors still runs the program" {
    "$FIRSTCALL" --version >/dev/null
    (ulimit -v 1000000 && "$FIRSTCALL" --version) >/dev/null 2>&1 || skip "a sanitized build needs more address space"
    local limit
    for limit in '-v 16000' '-v 24000' '-v 60000' '-n 16'; do
        # shellcheck disable=SC2016 # for the inner shells
        capture bash -c 'ulimit $1 && exec "$0" run -q -o run -- sh -c "for i in 1 2 3 4 5 6 7 8; do sleep 0.1 & done; wait; exit 7"' \
            "$FIRSTCALL" "$limit"
        assert_status 7
    done
}

@test "a file system can be unmounted as soon as its program has ended, whose functions are still named" {
    need_mounts
    cc -O1 -o spin -xc - <<<'__attribute__((noinline)) void crunch(void) { for (volatile long i = 0; i < 100000000; i++); }
        int main(void) { crunch(); return 0; }'
    # The launcher is held still from before the program's end until after the umount. So is its
    # witness, which would stop the shell too.
    # shellcheck disable=SC2016 # for the inner shell
    capture unshare -rm "$FIRSTCALL" run -q -o run --until exit -- sh -c 'mount -t tmpfs none small && cp spin small &&
        small/spin && { small/spin & sleep 0.05; held=$(cut -d " " -f 1 /proc/$PPID/task/$PPID/children)
        kill -STOP $held $PPID; wait; umount small; echo $?; kill -CONT $PPID $held; }'
    assert_equal "$output" 0
    grep -qa crunch run/*.launch0.fcr
}

@test "the sampler leaves the launcher descriptors, and the command its locked memory" {
    need setpriv prlimit
    local place as_user=()
    ((EUID)) || as_user=(setpriv --reuid 65534 --regid 65534 --clear-groups)
    (($(cat /proc/sys/kernel/perf_event_paranoid) <= 2)) || skip "perf_event_paranoid is over 2"
    place=$(mktemp -d /var/tmp/firstcall-limits.XXXXXX)
    cp -RL "$BUILD/bin" "$BUILD/lib" "$BUILD/share" "$place" && chmod -R a+rwX "$place"
    # shellcheck disable=SC2016 # for the inner shell
    capture ${as_user[@]+"${as_user[@]}"} prlimit --nofile=64 --memlock=131072 "$place/bin/firstcall" run -q -o "$place/run" -- \
        bash -c 'for i in {1..40}; do sleep 1 & done; sleep 0.5; ls /proc/$PPID/fd | wc -l; grep -c perf_event /proc/$PPID/maps; wait'
    rm -rf "$place"
    assert_status 0
    local counts
    mapfile -t counts <<<"$output"
    ((counts[0] > 16 && counts[0] <= 48 && counts[1] >= 1 && counts[1] <= 3)) || fail "descriptors and rings: ${counts[*]}"
}

@test "a launcher under a seccomp filter that kills for the sampler's calls runs the program" {
    build confined confined.c
    local call
    for call in perf memory; do
        capture ./confined forbid "$call" "$FIRSTCALL" run -q -o "$call" -- bash -c 'for ((i = 0; i < 30000; i++)); do :; done; sleep 0.05; exit 7'
        assert_status 7
    done
}
