#!/usr/bin/env bats
# A recording on a file server goes there by a courier, so that a server that hangs holds no program up.
# shellcheck disable=SC2016,SC2154 # lines for other shells; `capture` sets $stderr

load helpers
load mount
load repeat

setup() {
    enter_test_folder
    mount_cold disk "$PWD/shared"
    SERVER=$(server_of "$PWD/shared")
}

teardown() {
    [[ ! ${SERVER-} ]] || kill -CONT "$SERVER"
    [[ ! ${SMALL-} ]] || { umount -l "$SMALL" && rmdir "$SMALL"; }
    unmount_all
}

# The start of a script: notes where its spool is.
NOTE_SPOOL='echo "${FIRSTCALL_COURIER%%:*}" >>spools'

assert_spools_go() {
    local spool
    while read -r spool; do
        [[ $spool == /* ]] || fail "there was no spool" || return
        await test ! -e "$spool"
    done <spools
}

# has_called RECORDING COUNT: so many whole recordings of the client are there.
has_called() {
    "$FIRSTCALL" report -f json "$1" 2>/dev/null | "$JQ" -e --argjson count "$2" '
        [.processes[] | select((.exe | endswith("client-13")) and .complete)] | length == $count' >/dev/null
}

@test "the recording is whole and private when run ends, and nothing else is left" {
    script job "$NOTE_SPOOL" "$CLIENT free >/dev/null" 'exit 3'
    capture "$FIRSTCALL" run -o shared/new/run -- ./job
    assert_status 3
    assert_contains "$stderr" "More: firstcall report --details"
    refute test -e "$(<spools)"
    has_called disk/new/run 1
    assert_equal "$(find disk/new -type f \( ! -perm 600 -o ! -name '*.fcr' \) -o -type d ! -perm 700)" ""
}

@test "a server that hangs from the start holds nothing up, and gets the recording later" {
    script job "$NOTE_SPOOL" "$CLIENT free >/dev/null" 'echo ran' 'exit 3'
    ln -s shared link
    kill -STOP "$SERVER"
    capture timeout 60 bash -o pipefail -c '"$@" | cat' - "$FIRSTCALL" run -o link/run -- ./job
    assert_equal "$status $output" "3 ran"
    assert_matches "$stderr" "^firstcall: the recording waits in $(<spools), since .*/link/run does not answer$"
    kill -CONT "$SERVER"
    assert_spools_go
    has_called disk/run 1
}

@test "a running job can be read, and goes on when the server then hangs" {
    mkfifo go
    script job "$NOTE_SPOOL" "$CLIENT free >/dev/null" 'read -r word <go' "$CLIENT free >/dev/null" ': >finished' 'read -r word <go'
    "$FIRSTCALL" run -q -o shared/run -- ./job 3>&- &
    await has_called disk/run 1
    kill -STOP "$SERVER"
    echo >go
    await test -e finished
    kill -CONT "$SERVER"
    echo >go
    wait $!
    has_called disk/run 2
}

@test "a launcher that is killed loses nothing, nor does a process that outlives it" {
    script job "$NOTE_SPOOL" "$CLIENT free >/dev/null" ': >started' 'exec sleep 600'
    "$FIRSTCALL" run -q -o shared/killed -- ./job 3>&- &
    await test -e started
    kill -KILL $!
    mkfifo go
    script daemon ': >ready' 'read -r word <go' "$CLIENT free >/dev/null"
    script job "$NOTE_SPOOL" './daemon >/dev/null 2>&1 &' 'until [ -e ready ]; do sleep 0.05; done'
    "$FIRSTCALL" run -q -o shared/outlived -- ./job 3>&-
    echo >go
    assert_spools_go
    has_called disk/killed 1
    has_called disk/outlived 1
}

@test "a process that finds no spool of its user's, as on another host, starts a courier of its own" {
    local mode
    ((!UID)) || skip "giving the spool away needs root"
    script far "$NOTE_SPOOL" "$CLIENT free >/dev/null" 'echo ran'
    script job "$NOTE_SPOOL" 'chown nobody "${FIRSTCALL_COURIER%%:*}"' 'exec ./far'
    for mode in audit preload; do
        rm -f spools
        [[ $mode == audit ]] || kill -STOP "$SERVER"
        capture timeout 60 "$FIRSTCALL" run -q -m $mode -o shared/$mode -- ./job
        assert_equal "$status $output" "0 ran"
        assert_equal "$(sort -u spools | wc -l)" 2
        [[ $mode == preload ]] || has_called disk/$mode 1
        kill -CONT "$SERVER"
        assert_spools_go
        has_called disk/$mode 1
    done
}

@test "such a courier has delivered by the time that its owner has ended, even a container's runtime" {
    ((!UID)) || skip "giving the spool away needs root"
    cp /bin/sh apptainer
    script far "$NOTE_SPOOL"
    script job 'chown nobody "${FIRSTCALL_COURIER%%:*}"' 'for owner in ./far "./apptainer ./far"; do' \
        '$owner; read -r spool <spools; [ -n "$spool" -a ! -e "$spool" ] && echo delivered; : >spools' 'done'
    capture "$FIRSTCALL" run -q -o shared/run -- ./job
    assert_equal "$(xargs <<<"$output")" "delivered delivered"
}

@test "a directory that refuses the recording is named, and what was recorded is kept" {
    touch disk/file
    capture "$FIRSTCALL" run -o shared/file/run -- echo ran
    assert_equal "$status $output" "0 ran"
    assert_matches "$stderr" '^firstcall: no recording: .*shared/file'
    script job "$NOTE_SPOOL" 'rm -rf disk/run && : >disk/run' "$CLIENT free >/dev/null"
    capture "$FIRSTCALL" run -o shared/run -- ./job
    assert_status 0
    assert_contains "$stderr" "the recording stays in $(<spools): "
    has_called "$(<spools)" 1
    rm -r "$(<spools)"
}

@test "a script that names another directory records there" {
    "$FIRSTCALL" run -q -o shared/run -- env FIRSTCALL_OUT="$PWD/other" "$CLIENT" free
    has_called other 1
}

# add_ballast MEBIBYTES: gives the spool so large a file, of a process that has ended.
add_ballast() {
    head -c "$1M" /dev/zero >"$(<spools)/ballast.tmp"
    mv "$(<spools)/ballast.tmp" "$(<spools)/ballast.$(</proc/sys/kernel/pid_max).0.fcr"
}

has_no_ballast() {
    ! compgen -G "$(<spools)/ballast.*" >/dev/null
}

@test "delivered files leave a large spool, but not those of processes that still run, even in a pid namespace" {
    unshare --pid --fork true || skip "a pid namespace needs root"
    mkfifo go
    local pid=$(($(</proc/sys/kernel/pid_max) - 20)) # the waiter's, which no process outside has
    script waiter ': >ready' 'read -r word <go' "exec $CLIENT free >/dev/null"
    script inside "echo $((pid - 1)) >/proc/sys/kernel/ns_last_pid" ./waiter :
    script job "$NOTE_SPOOL" "$CLIENT free >/dev/null" 'unshare --pid --fork ./inside'
    "$FIRSTCALL" run -q -o shared/run -- ./job 3>&- &
    await test -e ready
    await has_called disk/run 1
    grep -qa cudaFree "$(<spools)"/*.fcr
    add_ballast 17
    await has_no_ballast
    refute grep -qa cudaFree "$(<spools)"/*.fcr
    compgen -G "$(<spools)/*.$pid.0.fcr"
    echo >go
    wait $!
    assert_equal "$(stat -c %s disk/run/ballast.*)" $((17 << 20))
    rm disk/run/ballast.*
    has_called disk/run 2
    capture "$FIRSTCALL" report disk/run
    assert_lacks "$output" "lost or damaged"
}

@test "a spool that cannot be delivered stops growing, and the report says so" {
    mkfifo go
    script job "$NOTE_SPOOL" ': >started' 'for round in 1 2; do' 'read -r word <go' "$CLIENT free >/dev/null" ': >"ran-$round"' 'done'
    kill -STOP "$SERVER"
    "$FIRSTCALL" run -q -o shared/run -- ./job 2>stderr 3>&- &
    await test -e started
    add_ballast 129
    await test -e "$(<spools)/.firstcall-spool-full"
    echo >go
    await test -e ran-1
    refute grep -qa cudaFree "$(<spools)"/*.fcr
    rm "$(<spools)"/ballast.*
    kill -CONT "$SERVER"
    await test ! -e "$(<spools)/.firstcall-spool-full"
    echo >go
    wait $!
    assert_equal "$(<stderr)" ""
    has_called disk/run 1
    capture "$FIRSTCALL" report disk/run
    assert_contains "${output:0:400}" "some processes were left out"
}

@test "a spool on a small file system is kept smaller" {
    ((!UID)) || skip "mounting needs root"
    SMALL=$(mktemp -d /tmp/small.XXXXXX) # a spool's path must be short
    mount -t tmpfs -o size=16m none "$SMALL"
    script far "$NOTE_SPOOL" 'read -r word <go'
    mkfifo go
    # A process that finds no spool starts one beside the place that was named.
    "$FIRSTCALL" run -q -o shared/run -- sh -c 'FIRSTCALL_COURIER=$0/gone:$FIRSTCALL_OUT exec ./far' "$SMALL" 3>&- &
    await test -s spools
    assert_contains "$(<spools)" "$SMALL/"
    add_ballast 1
    await has_no_ballast
    echo >go
    wait $!
    assert_spools_go
}
