#!/usr/bin/env bats
# Planted costs in C, Fortran and Python are found, with their owners, within 10%.
# bats file_tags=slow,timed

load helpers
load sampling

setup_file() {
    make_place
    as_user ./planted hold_lock &
    as_user ./planted hold_lease &
    await locked && await lease-taken
    { await reading && sleep 0.3 && echo; } 3>&- |
        HOME=$PLACE sample c ./planted compute nap copy take_lock touch short_naps read_cached receive \
            open_leased wait_for_threads read_input
    wait
}

@test "computing, in a function and in libc on its behalf" {
    found c compute 'compute|kernel' '^compute$'
    found c copy 'compute|kernel' '^copy$'
    assert_jq c.json '.wait.shares | map(select(.owner == "compute"))[0] |
        .estimated and .owner_kind == "function" and (.library | endswith("/planted"))'
}

@test "time in the kernel is told apart, and has its function" {
    found c touch 'compute|kernel' '^touch$'
    assert_jq c.json '[.wait.shares[] | select(.owner == "touch")] | max_by(.ns - .queued_ns).phase == "kernel"'
}

@test "reading a file, with its file system and rate" {
    found c read_cached read '/cached$'
    sample read ./planted read_cached
    says read slow-read '/cached$' '\(on [a-z0-9]+\) took .* [MG]B/s'
}

@test "paging a file in" {
    sample paged ./planted page_in
    (($(truth paged page_in) >= 300000000)) || skip "this file system pages a file in quickly"
    # Some of the faults' CPU time, 2 to 11% of the step, goes to the function and not to the file.
    found paged page_in 'read|compute|kernel|blocked' '/mapped$|^page_in$'
    assert_jq paged.json '[.wait.shares[] | select(.phase == "read" and (.owner | endswith("/mapped"))) | .ns - .queued_ns]
        | add > 0.8 * $truth' --argjson truth "$(truth paged page_in)"
    says paged slow-read '/mapped$' '^Paging in .*B/s'
}

@test "a slow open" {
    found c open_leased read '/leased$'
}

@test "one sleep, and many short ones" {
    found c nap blocked '^nap$'
    found c short_naps 'blocked|kernel|compute' '^short_naps$'
}

@test "a lock, a socket and a pipe" {
    found c take_lock blocked '/lock$'
    found c receive blocked "^127.0.0.1:$(truth c port)$"
    found c read_input blocked '^read_input$'
}

@test "a wait for a thread is followed, through a join and through a condition" {
    found c in_joined_thread 'compute|kernel' '^in_joined_thread$'
    found c in_signalling_thread 'compute|kernel' '^in_signalling_thread$'
}

@test "little is left unexplained, and the shares add up" {
    assert_jq c.json '.wait | .unexplained_ns < .total_ns / 20, ([.shares[].ns] | add) == .total_ns'
}

@test "a bundle keeps the samples, and --redact takes out their paths and peers" {
    "$FIRSTCALL" bundle -o whole.bundle c.recording
    "$FIRSTCALL" bundle --redact -o redacted.bundle c.recording
    assert_equal "$("$FIRSTCALL" report -f json whole.bundle | "$JQ" -c .wait.shares)" "$("$JQ" -c .wait.shares c.json)"
    capture "$FIRSTCALL" report -f json redacted.bundle
    assert_jq "$output" '[.wait.shares[] | select(.owner_kind == "file" or .owner_kind == "peer").owner]
        | length >= 4, all(contains($place) | not)' --arg place "${PLACE##*/}"
}

@test "a lock's holder is named" {
    rm -f locked wanted
    as_user ./planted hold_lock &
    await locked
    sample lock ./planted take_lock
    wait
    says lock blocked '/lock$' 'in take_lock \(planted\).*held by pid [0-9]+, planted'
}

@test "a launcher that is killed leaves the samples of a program that was stuck" {
    mkfifo -m 666 silent
    bin/firstcall run -q -o killed.recording --until exit -- ./planted read_input <>silent 3>&- &
    # The name is there once as an argument, and again when the samples have been written.
    # shellcheck disable=SC2016 # for the inner shell
    timeout 60 sh -c 'until [ "$(cat killed.recording/*launch* | grep -ao read_input | wc -l)" -gt 1 ]; do sleep 0.1; done' 2>/dev/null
    kill -KILL $!
    wait $! || true
    assert_jq "$("$FIRSTCALL" report -f json killed.recording | "$JQ" -c .wait.shares)" \
        'any(.phase == "blocked" and .ns > 500e6)'
}

@test "a name look-up" {
    need unshare ip
    ((EUID == 0)) || skip "a network namespace with its own resolv.conf needs root"
    printf 'nameserver 127.0.0.1\noptions timeout:1 attempts:1\n' >resolv.conf
    echo 'hosts: dns' >nsswitch.conf
    # shellcheck disable=SC2016 # for the inner shell
    unshare -mn sh -ec 'ip link set lo up
        for file in resolv.conf nsswitch.conf; do mount --bind $file /etc/$file; done
        [ ! -d /run/nscd ] || mount -t tmpfs none /run/nscd
        bin/firstcall run -q -o name.recording --until exit -- ./planted look_up' >name.truth
    "$FIRSTCALL" report -f json -o name.json name.recording
    found name look_up blocked '^127.0.0.1:53$'
    says name blocked ':53$' 'looking up a name at 127.0.0.1:53 in look_up'
}

@test "code with frame pointers, in a static program that the shim cannot enter" {
    compile static -O0 -static 2>/dev/null || skip "there is no static libc"
    sample static ./static compute nap
    found static compute 'compute|kernel' '^compute$'
    found static nap blocked '^nap$'
    says static blocked '^nap$' 'called from main \(static\)\.'
}

@test "a long span says what was done within it" {
    compile libslow.so -O2 -DLIBRARY -shared -fPIC
    echo 'int main(void) { return 0; }' |
        "${CC:-cc}" -x c - -x none -Wl,--no-as-needed "$PLACE/libslow.so" -o constructed
    sample constructed ./constructed
    assert_jq constructed.json '[.wait.shares[] | select(.phase == "constructors" and .owner == "libslow.so")
        | .parts[] | select(.owner == "in_constructor") | .ns - .queued_ns] | add / $truth | . > 0.9 and . < 1.1' \
        --argjson truth "$(truth constructed in_constructor)"
}

@test "waiting for a CPU is not blamed on the constructor that it falls in" {
    need taskset
    compile libshared.so -O2 -DLIBRARY -shared -fPIC
    echo 'int main(void) { return 0; }' |
        "${CC:-cc}" -x c - -x none -Wl,--no-as-needed "$PLACE/libshared.so" -o crowded
    cpu=$(first_cpu)
    sample crowded taskset -c "$cpu" sh -c './crowded >/dev/null & exec ./crowded'
    says crowded cpu-contention '' "allowed 1 of .*\\($cpu\\).* 2 threads at work in 2 processes"
    assert_jq crowded.json '.findings | (.[] | select(.id == "cpu-contention").cost_ns > 200e6),
        all(.[]; .id != "slow-constructor" or .cost_ns < 350e6)'
}

# pastes: cpu-contention
@test "too many OpenMP threads for the CPUs, and the line that cures it" {
    need taskset
    "${CC:-cc}" -fopenmp "$SOURCES/pool.c" -o pool 2>/dev/null || skip "this compiler has no OpenMP"
    sample pool OMP_NUM_THREADS=8 taskset -c "$(first_cpu)" ./pool
    says pool cpu-contention '' 'had 8 threads at work'
    line=$("$JQ" -r '.findings[] | select(.id == "cpu-contention").command' pool.json)
    assert_contains "$line" OMP_NUM_THREADS=1
    OMP_NUM_THREADS=8 sample one-thread bash -c "$line"
    assert_equal "$(truth one-thread threads)" 1
    assert_jq one-thread.json 'all(.findings[]; .command == null)'
}

@test "Fortran" {
    need gfortran
    gfortran -O1 -fno-inline -J "$BATS_TEST_TMPDIR" "$SOURCES/planted.f90" -o fortran
    sample fortran ./fortran
    found fortran fill_table 'compute|kernel' fill_table
    found fortran settle blocked settle
    found fortran read_mesh read '/cached$'
}

@test "Python: the function, its package and the script's line" {
    need /usr/bin/python3
    patiently python_is_read python /usr/bin/python3
}
