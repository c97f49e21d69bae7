# The wait of a whole command: whose each moment is, and which program the report is about.
# shellcheck disable=SC2016 # the scripts expand their own variables
# bats file_tags=sleeps

load helpers
load wait

@test "time in a wrapper before an exec counts, under run and with LD_PRELOAD alone" {
    for recorder in 'record out --' 'preloaded out'; do
        $recorder sh -c 'sleep 0.3; exec /bin/true'
        assert_subject out.json '^/bin/true'
        assert_share out.json wrapper sleep 300
        assert_jq out.json '.findings[0] | .id == "slow-wrapper", .owner_kind == "program", .owner == "sleep"'
        assert_jq out.json '.summary | test("went to sleep, before true started") and (test("nothing to fix") | not)'
        assert_jq out.json '.processes[0].startup_ns < .wait.total_ns - 300e6'
    done
}

@test "a script's commands are found through pipes, subshells and wait" {
    for name in substituted piped waited; do nap $name; done
    script job.sh 'x=$(./substituted 120)' './piped 140 | cat' '(./waited 160; :) & wait' "$CLIENT free launch" 'echo end'
    for recorder in 'record out --' 'preloaded out'; do
        $recorder ./job.sh
        assert_subject out.json client-13
        assert_share out.json wrapper substituted 120
        assert_share out.json wrapper piped 140
        assert_share out.json wrapper waited 160
    done
}

@test "a pipeline's time is that of the program that held it up, whichever ends first" {
    nap slow
    # cat is blocked on the full pipe until the reader ends, or until it has only 64 KiB left to read.
    script job.sh 'cat /dev/zero | ./slow 200' \
        'head -c 100000 /dev/zero | { ./slow 200; head -c 50000 >/dev/null; ./slow 200; }' "$CLIENT free launch"
    for recorder in 'record out --' 'preloaded out'; do
        for shell in bash sh; do
            $recorder $shell job.sh
            assert_subject out.json client-13
            assert_share out.json wrapper slow 600
            assert_jq out.json '[.wait.shares[] | select(.owner == "cat" or .owner == "head") | .ns] | add < 150e6'
        done
    done
}

@test "what runs beside the wait is listed, and not added" {
    nap beside
    nap awaited
    script job.sh './beside 600 &' './awaited 200' "$CLIENT free launch" wait
    record out -- ./job.sh
    assert_share out.json wrapper awaited 200
    assert_jq out.json '.wait.programs[] | select(.name == "beside") | .lifetime_ns >= 600e6, .waited_ns < 100e6'
}

@test "children are grouped by program, with their count and lifetime" {
    nap helper
    for recorder in 'record out --' 'preloaded out'; do
        $recorder "$CLIENT" 'system=./helper 50:4' free launch
        assert_subject out.json client-13
        assert_share out.json child helper 200
        assert_jq out.json '.wait.programs[0] | .name == "helper", .count == 4, .lifetime_ns >= 200e6'
        assert_jq out.json '.findings[0] | .id == "blocked", (.evidence | contains("in 4 runs of helper"))'
    done
}

@test "a static child, and a static program that a script execs, have their names" {
    nap static-nap -static 2>/dev/null || skip "there is no static libc"
    script job.sh './static-nap 200' "$CLIENT free launch"
    for recorder in 'record out --' 'preloaded out'; do
        $recorder ./job.sh
        assert_share out.json wrapper static-nap 200
        $recorder "$CLIENT" 'system=./static-nap 200' free launch
        assert_share out.json child static-nap 200
    done
    record out -- sh -c 'exec ./static-nap 200'
    assert_share out.json child static-nap 200
}

@test "a pool of workers has the time that its parent waits on their pipes, and not the parent's own sleep" {
    need_python
    driver=$FAKES/libcuda.so.1
    for method in fork spawn; do
        for recorder in 'record out --' 'preloaded out'; do
            $recorder "$PYTHON" "$ROOT/tests/scenarios/wait/pool.py" $method "$driver"
            assert_subject out.json pool.py
            assert_jq out.json '[.wait.shares[] | select(.phase == "child") | .ns] | add >= 300e6'
            assert_jq out.json '[.wait.shares[] | select(.phase == "blocked") | .ns] | add >= 200e6'
        done
    done
}

@test "the subject is not a brief helper that used the GPU first, nor a compiler or what follows it" {
    nap solver
    echo 'int main(void) { return 0; }' >empty.c
    script job.sh "$CLIENT free launch" 'cc empty.c' "$CLIENT sleep=300 free launch:2" 'gzip empty.c'
    record out -- ./job.sh
    assert_subject out.json 'client-13( [.]{3}){3}$'
    assert_jq out.json '[.wait.shares[] | select(.phase == "wrapper") | .owner] | index("cc") and (index("cc1") | not)'
    script job.sh 'uname' './solver 10' 'ls' 'date'
    for _ in 1 2 3; do
        record out -- ./job.sh
        assert_subject out.json solver
    done
}

@test "of many runs of one program in a script, the wait is for the first" {
    script job.sh "for i in 1 2 3; do $CLIENT free launch sleep=50; done"
    record out -- ./job.sh
    assert_jq out.json '.wait.pid == ([.processes[] | select(.exe | endswith("client-13")) | .pid] | min)'
}

@test "a directory that is used again gives the latest run" {
    export FIRSTCALL_OUT=$PWD/out
    FAKE_CUDA_FIRST_DELAY=cuInit=300 LD_PRELOAD=$SHIM "$CLIENT" free launch
    LD_PRELOAD=$SHIM "$CLIENT" free free launch
    "$FIRSTCALL" report -f json -o out.json out
    assert_subject out.json 'client-13 [.]{3} [.]{3} launch$'
    assert_jq out.json '.notes | any(test("also holds 1 earlier run"))'
}

@test "a program that hangs is told first, with how long it stayed there" {
    FAKE_CUDA_HANG=cuInit timeout 1 "$FIRSTCALL" run -q -o out -- "$CLIENT" free || true
    "$FIRSTCALL" report -f json -o out.json out
    assert_share out.json driver-init libcuda.so.1 800
    assert_jq out.json '.wait.ends_at == "unfinished"'
    assert_jq out.json '.summary | test("^Start-up did not finish.* in cuInit.*had been for ([3-9].. ms|1.* s).*signal 15")'
}

@test "a program that is still hanging is told so" {
    FAKE_CUDA_HANG=cuInit LD_PRELOAD=$SHIM FIRSTCALL_OUT=$PWD/out "$CLIENT" free 3>&- &
    sleep 0.8
    capture "$FIRSTCALL" report -f json out
    kill $!
    assert_jq "$output" '.wait.total_ns >= 400e6, (.summary | test("is in cuInit.*and has been for"))'
}

@test "a failed program is told first, and never has nothing to fix" {
    capture "$FIRSTCALL" run -o out -- sh -c "$CLIENT free launch; exit 3"
    assert_status 3
    assert_matches "$stderr" '^.sh failed with exit status 3 after'
    assert_lacks "${stderr//$'\n'/ }" "nothing to fix"
}

@test "a large cost that no rule knows is named, or called unexplained" {
    FAKE_CUDA_FIRST_DELAY=context=1000 record out -- "$CLIENT" free launch
    assert_jq out.json '.summary | test("creating the CUDA context.*well above what is usual") and (test("nothing to fix") | not)'
    need_python
    driver=$FAKES/libcuda.so.1
    preloaded out "$PYTHON" -c "import ctypes, select; select.select([], [], [], 0.6); ctypes.CDLL('$driver').cuInit(0)"
    assert_jq out.json '.wait.unexplained_ns >= 600e6, (.summary | test("is unexplained.*firstcall run"))'
}

@test "a run with no sign of steady work is all wait, and the report says so" {
    nap solver
    record out -- ./solver 900
    assert_jq out.json '.wait.ends_at == "exit", .wait.total_ns >= 900e6, (.summary | test("nothing to fix") | not)'
    assert_contains "$("$FIRSTCALL" report out)" "No steady work was seen, so the whole run is counted"
}

@test "a program that is still running with no GPU work does not have nothing to fix" {
    nap solver
    record out -- setsid -f ./solver 1500
    sleep 0.3
    assert_jq "$("$FIRSTCALL" report -f json out)" '.summary | test("still running") and (test("nothing to fix") | not)'
}

@test "a child that a constructor forks, and that goes on to main, is the subject" {
    cc -x c - -o forker <<<'#include <sys/wait.h>
        #include <unistd.h>
        __attribute__((constructor)) static void first(void) { if (fork()) { wait(0); _exit(0); } }
        int main(void) { return 0; }'
    record out -- ./forker
    assert_jq out.json '.processes[0].forked, (.summary | test("did not finish") | not)'
}
