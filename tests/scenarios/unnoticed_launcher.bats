#!/usr/bin/env bats
# `firstcall run` stands in for the program: its streams, signals and fate, whatever else goes wrong.

load helpers
load unnoticed

RUN=("$FIRSTCALL" run -q -o run --)

# one_line WORDS: stderr is one line of firstcall's, with those words.
one_line() {
    assert_matches "$stderr" "^firstcall: [^"$'\n'"]*$1[^"$'\n'"]*$"
}

@test "stdin, stdout, arguments and the exit status are the program's" {
    capture "$FIRSTCALL" run -o run -- sh -c 'cat; printf "[%s]" "$@"; exit 42' sh '' -o 'a b' <<<input
    assert_equal "$status $output" $'42 input\n[][-o][a b]'
    assert_contains "$stderr" "Start-up took"
}

@test "a program that cannot be started gives a shell's status" {
    touch plain
    printf '#!/absent/shell\n' >orphan
    chmod +x orphan
    capture "${RUN[@]}" no-such-program
    assert_status 127
    capture "${RUN[@]}" ./plain
    assert_status 126
    capture "${RUN[@]}" ./orphan
    assert_status 127
    one_line interpreter
}

@test "the launcher dies of the program's signal, and leaves no core of its own" {
    local number
    build signals signals.c
    for number in 2 6 9 11 13 15 25; do
        capture ./signals watch "$FIRSTCALL" run -o "run$number" -- sh -c "ulimit -c 0; kill -$number \$\$"
        assert_equal "$output" "killed by $number"$'\ndone'
    done
    refute compgen -G 'core*'
}

@test "each signal reaches the program once" {
    local how way number value
    build signals signals.c
    for how in kill:{1,2,3,10,12,14,15,24,40}:0 group:{10,15,40}:0 queue:40:42 keyboard:2:0 hang-up:1:0; do
        IFS=: read -r way number value <<<"$how"
        capture ./signals send "$way" "$number" "${RUN[@]}" ./signals listen "$number"
        assert_equal "$way: ${output//$'\n'/, }" \
            "$way: ready, got $number with $value, done, exited with 0, done"
    done
}

@test "a signal to each process in turn arrives once, and only the launcher goes by firstcall's name" {
    local launcher others other
    build signals signals.c
    "${RUN[@]}" ./signals listen 40 >said 3>&- &
    launcher=$!
    until [[ -s said ]]; do sleep 0.05; done
    read -ra others < <(cat /proc/"$launcher"/task/*/children && echo)
    assert_equal "${#others[@]}" 2
    for other in "${others[@]}"; do
        until ! grep -qa firstcall "/proc/$other/cmdline" "/proc/$other/comm" || ((SECONDS > 30)); do sleep 0.05; done
        refute grep -qa firstcall "/proc/$other/cmdline" "/proc/$other/comm"
    done
    kill -40 "${others[@]}" "$launcher"
    kill -RTMAX "$launcher"
    wait "$launcher"
    assert_equal "$(xargs <said)" "ready got 40 with 0 done"
}

@test "a signal that the program does not handle ends both, SIGKILL included" {
    local number
    build signals signals.c
    for number in 9 15; do
        capture ./signals send kill "$number" "${RUN[@]}" ./signals listen 10
        assert_equal "${output//$'\n'/, }" "ready, killed by $number, done"
    done
}

# come_to STATE PID...: each is stopped (T) or sleeping (S) within 30 s.
come_to() {
    local pid tries=600
    for pid in "${@:2}"; do
        until grep -q "^State:.$1" "/proc/$pid/status"; do
            ((tries--)) || fail "process $pid is not in state $1" || return
            sleep 0.05
        done
    done
}

@test "the launcher and the program stop and go on together, whichever is signalled" {
    local launcher program target signal status=0
    set -m # a group that is not orphaned, or SIGTSTP would be dropped
    "${RUN[@]}" sh -c 'echo $$ >pid; exec sleep 600' 3>&- &
    launcher=$!
    until [[ -s pid ]]; do sleep 0.05; done
    program=$(<pid)
    for target in "$launcher" "$program" "-$launcher"; do
        for signal in STOP TSTP; do
            kill -$signal -- "$target"
            come_to T "$program" "$launcher"
            kill -CONT -- "$target"
            come_to S "$program" "$launcher"
        done
    done
    kill -STOP "$program"
    come_to T "$launcher"
    kill -KILL "$program"
    set +m
    while kill -0 "$launcher" 2>/dev/null && ((SECONDS < 120)); do sleep 0.05; done
    wait "$launcher" || status=$?
    assert_equal "$status" 137
}

@test "a program that handles SIGTSTP gets it, and nothing stops" {
    set -m
    "${RUN[@]}" sh -c 'trap "echo handled; exit 7" TSTP; : >ready; while :; do sleep 0.05; done' >said 3>&- &
    local launcher=$! status=0
    until [[ -e ready ]]; do sleep 0.05; done
    kill -TSTP "$launcher"
    wait "$launcher" || status=$?
    assert_equal "$status $(<said)" "7 handled"
}

@test "ignored and blocked signals are inherited as they were" {
    env --block-signal=USR1 true 2>/dev/null || skip "env cannot block signals"
    local show=(grep -E '^Sig(Blk|Ign)' /proc/self/status) given
    for given in --default-signal --ignore-signal=CHLD,PIPE,XFSZ,HUP --block-signal=USR1,CHLD; do
        assert_equal "$(env "$given" "${RUN[@]}" "${show[@]}")" "$(env "$given" "${show[@]}")"
    done
}

@test "the program's descriptors are as they were, closed ones included" {
    local list='for n in 0 1 2 3 4 5 6 7 8 9; do [ ! -e /proc/$$/fd/$n ] || echo $n; done'
    assert_equal "$("${RUN[@]}" sh -c "$list" <&- 2>&- 7<.)" "$(sh -c "$list" <&- 2>&- 7<.)"
    recorded_in run 'only.complete'
}

@test "a closed pipe or a limit on file size does not change the exit status" {
    mkfifo pipe
    # shellcheck disable=SC2094 # opened for reading only so that opening it for writing returns
    exec 8<>pipe 9>pipe 8<&-
    for directory in run /proc/absent; do
        status=0
        env --default-signal=PIPE "$FIRSTCALL" run -o $directory -- sh -c 'exit 3' 2>&9 || status=$?
        assert_status 3
    done
    capture bash -c 'ulimit -f 0 && exec "$@"' - "$FIRSTCALL" run -o limited -- sh -c 'exit 3'
    assert_status 3
}

@test "scripts and wrappers each get a recording, and the report is about the program" {
    printf '#!/bin/sh\ncd /\n"$@" free\nexec env "$@" free launch\n' >wrapper
    printf './wrapper "$@"\n' >no-first-line
    chmod +x wrapper no-first-line
    observe run ./no-first-line "$FAKES/client-13"
    assert_equal "$status $output$stderr" $'0 done\ndone'
    recorded_in run '(.processes[0] | calls("cuLaunchKernel") == 1) and all(.processes[]; .complete) and
        ([.processes[] | select(.forked | not).exe | split("/")[-1] | select(test("sh$") | not)] |
            sort == ["client-13", "client-13", "env"])'
}

@test "a directory that cannot be had costs one line, and the program runs" {
    touch file
    for directory in file file/below /proc/absent ''; do
        capture "$FIRSTCALL" run -o "$directory" -- sh -c '/bin/echo ran; exit 5'
        assert_equal "$status $output" "5 ran"
        one_line "no recording"
    done
}

@test "a read-only or full directory costs one line, however many processes there are" {
    need_mounts
    local fill='! cat /dev/zero >small/filler 2>/dev/null' how
    for how in "ro:true:ead-only" "size=16k:$fill:o space left"; do
        IFS=: read -r options prepare words <<<"$how"
        capture unshare -rm sh -c "mount -t tmpfs -o $options none small && $prepare && exec \"\$@\"" sh \
            "$FIRSTCALL" run -o small -- sh -c '/bin/true; /bin/echo ran; exit 5'
        assert_equal "$status $output" "5 ran"
        one_line "$words"
    done
}

@test "a directory that is removed midway costs one line" {
    build process process.c "${RUNTIME[@]}"
    local own_disk # anywhere else, a courier would make it again
    own_disk=$(mktemp -d -p /tmp)
    capture "$FIRSTCALL" run -o "$own_disk" -- ./process remove-recording
    rm -rf "$own_disk"
    assert_equal "$status $output" "0 done"
    one_line "cut short"
}

@test "a child's output that a script collects holds no complaint" {
    # shellcheck disable=SC2016
    capture "${RUN[@]}" sh -c 'echo "[$(FIRSTCALL_OUT=/proc/absent /bin/echo ran 2>&1)]"'
    assert_equal "$output" "[ran]"
}

@test "the recording is private, whatever the umask" {
    (umask 0 && "${RUN[@]}" true)
    assert_equal "$(stat -c %a run run/* | xargs)" "700 600 600"
}

# explained WORDS COMMAND...: it runs as it does alone, and the report says why it saw so little.
explained() {
    # shellcheck disable=SC2034 # for alike
    local words=$1 MODES=(run)
    shift
    alike 0 "$@"
    recorded_in run 'only | .wall_ns > 0 and any(.notes[]; contains($words))' --arg words "$words"
    assert_contains "$("$FIRSTCALL" report run | xargs -d '\n' | tr -s ' ')" "$words"
}

@test "a setuid program runs, and the launcher explains" {
    build steps steps.c
    chown 65534 steps 2>/dev/null && ((EUID == 0)) || skip "only root can give a file to another user"
    chmod 4755 steps
    explained setuid ./steps default=absent
}

@test "a 32-bit program runs, and the launcher explains" {
    [[ -e /lib/ld-linux.so.2 ]] || skip "there is no 32-bit ld.so"
    "$CC" -m32 -nostdlib -pie -Wl,-z,noexecstack -x assembler - -o narrow \
        <<<'.globl _start; _start: mov $1, %eax; xor %ebx, %ebx; int $0x80'
    ./narrow || skip "this kernel runs no 32-bit programs"
    explained 32-bit ./narrow
}

@test "a fully static program runs, and the launcher explains" {
    "$CC" -static -x c - -o static <<<'int main(void) { return 0; }'
    explained "fully static" ./static
}

@test "another tool's LD_PRELOAD, LD_AUDIT and GLIBC_TUNABLES come first, and still work" {
    build memory memory.c
    build libbystander.so bystander.c
    build libauditor.so bystander.c -DAUDITOR
    export GLIBC_TUNABLES=glibc.malloc.perturb=85:glibc.rtld.optional_static_tls=1000
    alike 0 ./memory
    assert_equal "$output" 170
    LD_PRELOAD=./libbystander.so LD_AUDIT=./libauditor.so \
        capture "$FIRSTCALL" run -q -m audit -o run -- printenv LD_PRELOAD LD_AUDIT GLIBC_TUNABLES
    assert_equal "${output//'libfirstcall/$PLATFORM/'/}" "./libbystander.so:$(realpath "$SHIM")
./libauditor.so:$(realpath "$SHIM")
$GLIBC_TUNABLES:glibc.rtld.optional_static_tls=5096"
}

@test "the shim may be installed under any path" {
    local folder mode=preload
    ! audits_well || mode=audit
    export HOME=$PWD/home
    for folder in 'a b' a:b '$LIB' "$(printf '%0200d/%0100d' 0 0)"; do
        mkdir -p "$folder"
        cp "$SHIM" "$folder"
        FIRSTCALL_SHIM=$folder/libfirstcall.so observe run "$FAKES/client-13" free
        assert_equal "$status$stderr" 0
        recorded_in run 'only | .mode == $mode and calls("cuInit") == 1' --arg mode "$mode"
    done
}

@test "the link to such a shim is never put where others can write" {
    mkdir -p 'a b' home/.cache/firstcall temporary
    cp "$SHIM" 'a b'
    chmod 777 home/.cache/firstcall
    export HOME=$PWD/home TMPDIR=$PWD/temporary FIRSTCALL_SHIM='a b/libfirstcall.so'
    assert_equal "$("${RUN[@]}" printenv LD_PRELOAD)" "$TMPDIR/firstcall-$EUID/libfirstcall.so.0"
    chmod 777 "temporary/firstcall-$EUID"
    capture "${RUN[@]}" true
    assert_status 2
    one_line "install firstcall elsewhere"
}
