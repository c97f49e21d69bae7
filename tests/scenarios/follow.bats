#!/usr/bin/env bats
# The wait is followed into the child that was waited for, and into no other.
# shellcheck disable=SC2154 # capture sets stderr
# bats file_tags=sleeps
load helpers
load jobs
load wait

setup() {
    forget_launchers
    need_python
    cd "$BATS_TEST_TMPDIR" || return
}

free_port() {
    "$PYTHON" -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

# pool METHOD: two workers, each of which takes a second to import `heavy`.
pool() {
    echo 'import time; time.sleep(1)' >heavy.py
    cat >pool.py <<PYTHON
import multiprocessing
def prepare():
    import heavy
if __name__ == "__main__":
    pool = multiprocessing.get_context("$1").Pool(2, prepare)
    pool.map(abs, range(2))
    pool.close()
    pool.join()
PYTHON
}

@test "the import of a pool's workers is one finding, with the workers' name" {
    for way in 'spawn:multiprocessing worker' 'fork:pool.py worker' 'forkserver:forked worker'; do
        pool "${way%:*}"
        record out -- "$PYTHON" pool.py
        assert_jq out.json '[.findings[] | select(.evidence | contains("import of heavy"))] | length == 1 and
            (.[0] | .cost_ns > 700e6 and (.evidence | contains($name)))' --arg name "${way#*:}"
        assert_jq out.json 'all(.findings[]; .evidence | contains("tracker") | not)'
        assert_jq out.json '([.findings[].cost_ns] | add) <= .wait.total_ns'
    done
}

@test "a child's finding has the line that started the child" {
    echo 'import time; time.sleep(1)' >heavy.py
    echo 'import heavy' >helper.py
    printf '%s\n' 'import subprocess, sys' 'subprocess.run([sys.executable, "helper.py"])' >main.py
    record out -- "$PYTHON" main.py
    assert_jq out.json '.findings[] | select(.evidence | contains("import of heavy")) | .where | endswith("/main.py:2")'
    assert_jq out.json '.summary | contains("heavy.py, in helper.py")'
}

@test "a child's finding never has a line that only ran just before or after the child began" {
    echo 'import time; time.sleep(1)' >heavy.py
    echo 'import heavy' >helper.py
    printf '%s\n' 'import subprocess, sys, time' 'time.sleep(0.1)' 'child = subprocess.Popen([sys.executable, "helper.py"])' \
        'time.sleep(0.1)' 'child.wait()' >main.py
    record out -- "$PYTHON" main.py
    assert_jq out.json '.findings[] | select(.evidence | contains("import of heavy")) | .where | test("/main.py:[35]$")'
}

@test "a worker's finding has the line that started it, and not the one that waits, if samples saw the start" {
    echo 'import time; time.sleep(1)' >heavy.py
    cat >main.py <<'PYTHON'
import functools, multiprocessing, os, time
pause = functools.partial(time.sleep, 0.1)
os.register_at_fork(before=pause, after_in_parent=pause)
worker = multiprocessing.get_context("fork").Process(target=__import__, args=["heavy"])
worker.start()
worker.join()
PYTHON
    record out -- "$PYTHON" main.py
    assert_jq out.json '.findings[] | select(.evidence | contains("import of heavy")) | .where | endswith("/main.py:5")'
}

@test "the slow constructor of a child's several runs is one finding" {
    cc -shared -fPIC -xc - -o libslow.so <<<'int usleep(unsigned); __attribute__((constructor)) void fill(void) { usleep(200000); } void use(void) {}'
    cc -xc - -o helper -L. -lslow -Wl,-rpath,"$PWD" <<<'void use(void); int main(void) { use(); }'
    record out -- "$CLIENT" 'system=./helper:3' free launch
    assert_jq out.json '[.findings[] | select(.id == "slow-constructor")] | length == 1 and
        (.[0] | .owner == "libslow.so" and .cost_ns > 550e6 and (.evidence | contains("3 runs of helper")))'
}

@test "a monitor in the background is not blamed for a socket or a timeout" {
    printf '%s\n' 'import time' 'while True: time.sleep(0.25)' >monitor.py
    script monitor.sh 'while sleep 0.25; do :; done'
    cat >main.py <<'PYTHON'
import select, socket, subprocess, sys, time
monitor = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
time.sleep(0.6)
listener = socket.create_server(("127.0.0.1", 0))
select.select([socket.create_connection(listener.getsockname())], [], [], 0.5)
select.select([], [], [], 0.5)
time.sleep(0.15)
monitor.kill()
PYTHON
    for monitor in "$PYTHON monitor.py" ./monitor.sh; do
        # shellcheck disable=SC2086 # a command line
        record out -- "$PYTHON" main.py $monitor
        assert_jq out.json '[.wait.shares[] | select(.phase == "child") | .ns] | add // 0 | . < 200e6'
        assert_jq out.json 'any(.wait.shares[]; .phase == "blocked" and (.owner // "" | startswith("127.0.0.1:")))'
    done
}

@test "the socket that a launcher waits on is named" {
    cat >mpirun <<'PYTHON'
import select, socket, subprocess, sys
listener = socket.create_server(("127.0.0.1", 0))
select.select([socket.create_connection(listener.getsockname())], [], [], 1.5)
subprocess.run(sys.argv[1:])
PYTHON
    record out -- "$PYTHON" mpirun "$CLIENT" free launch
    assert_jq out.json '.summary | test("waiting on a socket to 127.0.0.1:[0-9]+, in mpirun")'
}

@test "a server that detaches is followed until it listens" {
    cat >server.py <<'PYTHON'
import os, socket, sys, time
if sys.argv[2:] and (os.fork() or os.setsid() or os.fork()):
    os._exit(0)
def load_model(end=time.time() + 1):
    while time.time() < end:
        pass
load_model()
listener = socket.create_server(("127.0.0.1", int(sys.argv[1])))
time.sleep(0.5)
open("finished", "w")
PYTHON
    for start in '(%s &)' '%s --daemon'; do
        port=$(free_port)
        rm -f finished
        # shellcheck disable=SC2059 # the format is the case
        script job.sh "$(printf "$start" "$PYTHON server.py $port")" 'until [ -e finished ]; do sleep 0.5; done'
        record out --until "port:$port" -- ./job.sh
        assert_jq out.json '.findings[] | select(.owner == "load_model") | .cost_ns > 600e6'
        assert_jq out.json 'all(.findings[]; .owner != "sleep")'
    done
}

@test "a probe that fails in a command that goes on and succeeds is no failure" {
    cc -xc - -o probe <<<'int main(void) { return 254; }'
    script job.sh ./probe 'sleep 1.5'
    record out -- ./job.sh
    assert_jq out.json '.summary | contains("sleep") and (contains("failed") | not)'
    script job.sh ./probe 'echo done'
    record out -- ./job.sh
    assert_jq out.json '.summary | contains("probe failed")'
}

@test "subshells are no runs of their script" {
    script inner.sh '(sleep 0.05; :)' '(sleep 0.05; :)' :
    script job.sh ./inner.sh "$CLIENT free launch"
    record out -- ./job.sh
    assert_jq out.json '.wait.programs[] | select(.name == "inner.sh") | .count == 1'
}

@test "the value of an interpreter's option is not its script" {
    cc -xc - -o julia <<<'int main(void) { return 1; }'
    touch model.jl system.so
    for options in '-C native' '--cpu-target native -t 4' '-Cnative -J system.so'; do
        # shellcheck disable=SC2086 # several words
        capture "$FIRSTCALL" run -o "out$options" -- ./julia $options model.jl
        assert_contains "$stderr" "model.jl failed"
    done
}

@test "the wait in a rendezvous of the program's own passes to the rank that is late for it" {
    cat >train.py <<'PYTHON'
import os, socket, time
def prepare():
    time.sleep(1.5)
def meet(address=("127.0.0.1", int(os.environ["MASTER_PORT"]))):
    if os.environ["RANK"] == "0":
        listener = socket.create_server(address)
        open("listening", "w")
        if os.environ["LATE"] == "0":
            prepare()
        listener.accept()[0].send(b"x")
        return
    while not os.path.exists("listening"):
        time.sleep(0.01)
    if os.environ["LATE"] == "1":
        prepare()
    socket.create_connection(address).recv(1)
meet()
PYTHON
    script job.sh "for rank in 0 1; do RANK=\$rank WORLD_SIZE=2 $PYTHON train.py & done" wait
    for late in 0 1; do
        rm -f listening
        LATE=$late MASTER_PORT=$(free_port) record out -- ./job.sh
        assert_jq out.json '.summary | test("prepare .* on rank \($late), while .* TCP rendezvous")' --arg late $late
    done
}

@test "in a site's tree, a program and its workers are one job" {
    for method in fork spawn; do
        pool $method
        LD_PRELOAD=$SHIM FIRSTCALL_TREE=$PWD/$method SLURM_JOB_ID=7 "$PYTHON" pool.py &
        parent=$!
        wait $parent
        assert_matches "$("$FIRSTCALL" report --survey $method)" '^1 job spent '
        assert_contains "$("$FIRSTCALL" report --survey $method)" 'python-import in heavy'
    done
    # FIRSTCALL_MIN_MS may keep the workers' files and not their parent's.
    rm spawn/*/7/*".$parent."*
    assert_matches "$("$FIRSTCALL" report --survey spawn)" '^1 job spent '
}
