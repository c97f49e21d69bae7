# Where a wait begins and ends: --from, --until and --stop-after-startup.
# shellcheck disable=SC2016 # the scripts expand their own variables
# bats file_tags=sleeps

load helpers
load wait

@test "a pause after the first GPU work is part of the wait, and steady launches end it" {
    FAKE_CUDA_DELAY=cuLaunchKernel=1 record out -- "$CLIENT" free to-device sleep=150 launch:400
    assert_jq out.json '.wait | .until == "auto", .ends_at == "steady-work", .sign == "launches"'
    assert_jq out.json '.wait.total_ns - .processes[0].startup_ns >= 150e6, .wait.after.total_ns >= 390e6'
}

@test "set-up after steady work does not stretch the wait" {
    FAKE_CUDA_DELAY=cuLaunchKernel=1 record out -- "$CLIENT" free launch:280 dlopen=libm.so.6
    assert_jq out.json '.wait.after.total_ns >= 270e6'
}

@test "--until function: moves the end afterwards" {
    record out -- "$CLIENT" free sleep=300 launch
    assert_jq "$("$FIRSTCALL" report -f json --until function:delay out)" '
        .wait.ends_at == "function", .wait.after.total_ns >= 250e6'
    assert_jq "$("$FIRSTCALL" report -f json --until function:absent out)" '
        .wait.total_ns >= 300e6, any(.notes[]; test("function:absent waits for was never seen"))'
}

@test "an interpreter never ends at main" {
    need_python
    echo 'import time; time.sleep(0.3)' >slow.py
    record out -- "$PYTHON" -c 'import slow'
    assert_share out.json import slow 290
    record out -- "$PYTHON" -c 'import time; time.sleep(0.3)'
    assert_jq out.json '.wait.total_ns >= 300e6'
    FIRSTCALL_PYTHON=0 record out -- "$PYTHON" -c 'import slow'
    assert_jq out.json '.wait.total_ns >= 300e6'
}

@test "report takes a window after the fact, spelt as people type it" {
    record out -- sh -c "sleep 0.2; exec $CLIENT sleep=100 free launch sleep=300"
    wait_of() { "$FIRSTCALL" report -f json "$@" out; }
    assert_jq "$(wait_of --from exec --until gpu-work)" '.wait.total_ns == .processes[0].startup_ns'
    assert_jq "$(wait_of --from=EXEC --until main)" '.wait.total_ns == .processes[0].main_ns'
    assert_jq "$(wait_of --until GPU_WORK)" '.wait.until == "gpu-work", .wait.total_ns >= 300e6'
    assert_jq "$(wait_of --until exit)" '.wait | .total_ns >= 600e6, .after.total_ns == 0'
    assert_jq "$(wait_of --until '0.25 s')" '.wait | .total_ns == 250e6, .total_ns == ([.shares[].ns] | add)'
    assert_jq "$(wait_of --until 1:00:00)" '.wait.ends_at == "exit"'
}

@test "a bad window is refused by name, before the program runs" {
    for case in "--until soon:--until takes auto" "--from birth:--from takes launch or exec" \
        "--until port=70000:from 1 to 65535" "--until output=(:regular expression" "--until file=:needs a path"; do
        read -r option value <<<"${case%%:*}"
        capture "$FIRSTCALL" run "$option" "$value" -- touch ran
        assert_status 2
        assert_contains "$stderr" "${case#*:}"
        [[ ! -e ran ]]
    done
    record out -- true
    capture "$FIRSTCALL" report --until port:80 out
    assert_status 2
    assert_contains "$stderr" "give --until port:80 to 'firstcall run'"
}

@test "--until output: ends at the line, and passes every byte on, even after the launcher has gone" {
    head -c 300000 /dev/urandom >noise
    script job.sh 'cat noise' 'echo; echo not ready yet' 'sleep 0.2' 'echo ready >&2' 'sleep 0.3' \
        '(sleep 0.3; printf late) &' 'exit 4'
    ./job.sh 2>bare.errors | cat >bare.output
    "$FIRSTCALL" run -q -o out --until 'output:^ready$' -- ./job.sh 2>errors | cat >output
    assert_equal "${PIPESTATUS[0]}" 4
    cmp bare.output output
    cmp bare.errors errors
    assert_jq "$("$FIRSTCALL" report -f json out)" \
        '.wait | .until == "output:^ready$", .ends_at == "sighted", .total_ns >= 200e6, .after.total_ns >= 250e6'
}

@test "--until output: keeps a terminal a terminal, and a closed pipe closed" {
    need_python
    "$PYTHON" -c 'import pty, sys; sys.exit(pty.spawn(sys.argv[1:]) != 0)' \
        "$FIRSTCALL" run -q -o out --until output:x -- test -t 1 </dev/null
    env --default-signal=PIPE timeout 20 "$FIRSTCALL" run -q -o out --until output:x -- yes | head -1
    assert_equal "${PIPESTATUS[0]}" 141
}

@test "--until file: waits for the file to be written anew, and says if it never is" {
    touch ready
    record out --until file:ready -- sh -c 'sleep 0.2; echo >ready; sleep 0.4'
    assert_jq out.json '.wait | .ends_at == "sighted", .total_ns >= 200e6, .after.total_ns >= 200e6'
    record out --until file:ready -- true
    assert_jq out.json '.wait.ends_at == "exit", (.notes | any(test("never seen")))'
}

@test "--until port: sees the command listen without connecting, and --stop-after-startup then ends it" {
    need_python
    port=$("$PYTHON" -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
    server="import socket, time; time.sleep(0.3); socket.create_server(('127.0.0.1', $port)).accept(); open('connected', 'w')"
    timeout 30 "$FIRSTCALL" run -q -o out --until "port:$port" --stop-after-startup -- "$PYTHON" -c "$server"
    [[ ! -e connected ]]
    assert_jq "$("$FIRSTCALL" report -f json out)" '.wait.ends_at == "sighted", .wait.total_ns >= 300e6, (.summary | test("killed") | not)'
}

@test "--stop-after-startup ends the whole command, and not before the program has started" {
    script job.sh '(sleep 100 & echo $! >orphan)' 'sleep 2.5' "$CLIENT free to-device sleep=200 launch:100000" 'touch finished'
    FAKE_CUDA_DELAY=cuLaunchKernel=1 capture timeout 30 "$FIRSTCALL" run -o out --stop-after-startup -- ./job.sh
    assert_status 0
    assert_lacks "$stderr" "was killed by"
    [[ ! -e finished ]]
    refute kill -0 "$(cat orphan)"
    assert_jq "$("$FIRSTCALL" report -f json out)" '.wait | .ends_at == "steady-work", .stopped, .total_ns >= 2.7e9'
}

@test "--stop-after-startup never takes silence for the end, unless --patience says so" {
    script job.sh "$CLIENT free to-device launch sleep=3000" 'touch finished'
    capture timeout 30 "$FIRSTCALL" run -o out --stop-after-startup -- ./job.sh
    assert_status 0
    assert_contains "$stderr" "no steady kernel launches showed that its start was over"
    rm finished
    capture timeout 30 "$FIRSTCALL" run -o patient --stop-after-startup --patience 500ms -- ./job.sh
    [[ ! -e finished ]]
    assert_contains "$(tr -s ' \n' ' ' <<<"$stderr")" "firstcall stopped the command after"
    assert_jq "$("$FIRSTCALL" report -f json patient)" '.wait | .ends_at == "set-up", .stopped'
}
