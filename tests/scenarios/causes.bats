#!/usr/bin/env bats
# The table of known causes against real runs, and a site's own entries.
load helpers
load findings
load causes

@test "find_library is blamed for its children, and gcc is not told to keep what it compiles" {
    printf '%s\n' 'import ctypes.util' 'for number in range(15): ctypes.util.find_library(f"absent{number}")' >gis.py
    record out -- "$PYTHON" gis.py
    cause out.json find-library "$(says 'line 2 of gis.py')"
    assert_lacks "$(findings_in out.json)" 'what it compiles'
}

@test "a polled lock is named with its holder, and a later sleep is not" {
    cat >program.py <<'PYTHON'
import fcntl, os, sys, time
take = getattr(fcntl, sys.argv[1])
if sys.argv[2:]:
    take(file := open("cache.lock", "w"), fcntl.LOCK_EX)
    print(os.getpid(), flush=True)
    open("asked").read()
    time.sleep(0.8)
    sys.exit()
open("asked", "w").close()
while True:
    try:
        take(open("cache.lock", "w"), fcntl.LOCK_EX | fcntl.LOCK_NB)
        break
    except OSError:
        time.sleep(0.02)
time.sleep(1.2)
PYTHON
    mkfifo held asked
    for call in flock lockf; do
        "$PYTHON" program.py $call hold >held 3>&- &
        holder=$(head -n 1 held)
        record out --until exit -- "$PYTHON" program.py $call
        cause out.json polled-lock ".owner == \"$(pwd -P)/cache.lock\", $(says "held by pid $holder, python")"
        finding out.json blocked '.cost_ns > 1e9'
    done
}

@test "stand-ins for Julia's child, torch.nn.init and PyTorch's build lock" {
    echo 'int main(void) { while (clock() < CLOCKS_PER_SEC / 2); }' | cc -include time.h -x c - -o julia
    record out -- "$PYTHON" -c 'import subprocess; subprocess.run(["./julia", "--output-ji", "Model.ji"])'
    cause out.json julia-precompile "$(advises JULIA_CPU_TARGET)"
    JULIA_CPU_TARGET=generic record out -- "$PYTHON" -c 'import subprocess; subprocess.run(["./julia", "--output-ji", "Model.ji"])'
    cause out.json julia-precompile "($(advises JULIA_CPU_TARGET) | not)"
    mkdir -p torch/{nn,utils}
    echo 'def uniform_(): sum(range(30000000))' >torch/nn/init.py
    printf '%s\n' 'import time' 'def wait(): time.sleep(0.5)' >torch/utils/file_baton.py
    record out --until exit -- "$PYTHON" -c 'import torch.nn.init as i, torch.utils.file_baton as b; i.uniform_(); b.wait()'
    cause out.json torch-random-weights "$(advises meta)"
    cause out.json torch-extension-lock "$(advises TORCH_EXTENSIONS_DIR)"
}

@test "spawned workers that import their parent's package again are told of forkserver, which ends it" {
    printf '%s\n' 'import time' 'time.sleep(0.4)' 'with open("imports", "a") as log: log.write(".")' >heavy.py
    cat >program.py <<'PYTHON'
import multiprocessing, sys
import heavy
if __name__ == "__main__":
    multiprocessing.set_forkserver_preload(["heavy"])
    for _ in range(3):
        worker = multiprocessing.get_context(sys.argv[1]).Process(target=int)
        worker.start()
        worker.join()
PYTHON
    record out --until exit -- "$PYTHON" program.py spawn
    assert_jq "$(findings_in out.json)" 'any(.advice | contains("set_forkserver_preload([\"heavy\"])"))'
    rm imports
    record out --until exit -- "$PYTHON" program.py forkserver
    assert_equal "$(cat imports)" ..
    assert_lacks "$(findings_in out.json)" set_forkserver_preload
}

@test "computing and children with no known cause get no fix" {
    printf '%s\n' 'import subprocess' 'def fill(): sum(range(30000000))' 'fill()' 'subprocess.run(["timeout", "0.5", "tail", "-f", "/dev/null"])' >program.py
    record out --until exit -- "$PYTHON" program.py
    finding out.json host-compute '.advice == ""'
    assert_jq "$(findings_in out.json)" 'all(.[] | select(.id == "child-process"); .advice == "")'
    assert_lacks "$("$FIRSTCALL" report --until exit out | grep -A1 host-compute)" Fix
}

@test "too many threads of the program's own are not met with a higher OMP_NUM_THREADS" {
    cat >app.c <<'C'
#include <pthread.h>
#include <time.h>
#include <unistd.h>
void *work(void *p) { while (clock() < CLOCKS_PER_SEC) for (volatile int i = 0; i < 999999; i++); return p; }
int main(void) { pthread_t t; for (int i = 0; i < 5; i++) pthread_create(&t, 0, work, 0); work(0); _exit(0); }
C
    cc app.c -o app -Wl,--no-as-needed -fopenmp -pthread
    cpu=$(sed -n 's/^Cpus_allowed_list:\t\([0-9]*\).*/\1/p' /proc/self/status)
    OMP_NUM_THREADS=1 record out --until exit -- taskset -c "$cpu" ./app
    finding out.json cpu-contention '.command == null'
    OMP_NUM_THREADS=6 record out --until exit -- taskset -c "$cpu" ./app
    finding out.json cpu-contention '(.command | contains("OMP_NUM_THREADS=1 "))'
}

@test "one module command is not told to be one line, nor to be a restore" {
    echo 'int main(void) { return usleep(300000); }' | cc -include unistd.h -x c - -o modulecmd
    echo 'int main(void) { return 0; }' | cc -x c - -o app
    record out -- sh -c './modulecmd bash load bundle; ./app'
    finding out.json slow-wrapper "$(advises 'only the modules'), ($(advises 'join|restore') | not)"
    record out -- sh -c './modulecmd bash load a; ./modulecmd bash load b; ./app'
    finding out.json slow-wrapper "$(advises 'Each of the 2 module commands')"
}

@test "a PyTorch user is not told to change PyTorch's libraries" {
    mkdir site-packages
    cp "$SAMPLES/lib/libtables.so" site-packages
    record out -- "$PYTHON" -c 'import ctypes; ctypes.CDLL("./site-packages/libtables.so")'
    finding out.json slow-constructor '.advice == "None: only the makers of libtables.so can change that."'
}

client() {
    serve 0.4
    cat >client.py <<PYTHON
import os, socket
def check_out(): socket.create_connection(("127.0.0.1", $PORT)).recv(1)
if not os.environ.get("LICENCE"): check_out()
PYTHON
    cat >site.yaml <<YAML
causes:
  - id: licence
    when: {doing: network, peer: "*:$PORT"}
    summary: waiting for a licence
    evidence: "{program} waited {time} for {peer}. It read {file}."
    advice: Use the borrowed one
    set: {LICENCE: "it's \$(touch ran); \`touch ran\`"}
    link: https://docs.example.org/licences
YAML
    export FIRSTCALL_CAUSES=$PWD/site.yaml
}

@test "a site's cause has its words, its link and a line in which its value stays text" {
    client
    record out --until exit -- "$PYTHON" client.py
    cause out.json licence "$(says "^client.py waited [0-9.]+ m?s for 127.0.0.1:$PORT. That was in check_out"),
        .advice == \"Use the borrowed one. See <https://docs.example.org/licences>.\""
    paste_line licence
    refute test -e ran
}

@test "try measures a site's variable" {
    client
    "$FIRSTCALL" try -f json -o try.json --runs 3 --until exit -- "$PYTHON" client.py
    assert_jq try.json 'any(.remedies[]; (.description | contains("LICENCE")) and .saved_ns > 0)'
    refute test -e ran
}

@test "a site's advice joins or replaces that of a run, of a job and of inspect" {
    cat >site.yaml <<'YAML'
advice:
  - {when: {finding: "*"}, link: "https://docs.example.org/start"}
  - when: {finding: slow-wrapper, owner: sleep}
    replace: yes
    who: site
    advice: Ask us about {owner}.
YAML
    export FIRSTCALL_CAUSES=site.yaml
    record out -- sh -c 'sleep 0.3; exec "$0"' "$SAMPLES/loader-static"
    finding out.json slow-wrapper '.advice == "Ask us about sleep.", .actor == "site"'
    for rank in 0 1; do
        PMI_RANK=$rank PMI_SIZE=2 FIRSTCALL_OUT=$PWD/job LD_PRELOAD=$SHIM "$SAMPLES/slow-constructor" >/dev/null
    done
    "$FIRSTCALL" report -f json -o job.json job
    LD_LIBRARY_PATH=$(printf '%s:' "$SAMPLES"/empty/*)$SAMPLES/lib "$FIRSTCALL" inspect -f json -o inspect.json "$SAMPLES/library-search"
    for report in job.json inspect.json; do
        assert_jq "$(findings_in $report)" '.[].advice | [scan("docs.example.org/start")] | length == 1'
    done
}

@test "a site's file with a mistake is left out, and the report says where" {
    echo 'advise: []' >site.yaml
    record out -- sh -c 'sleep 0.3; exec "$0"' "$SAMPLES/loader-static"
    FIRSTCALL_CAUSES=site.yaml capture "$FIRSTCALL" report out
    assert_status 0
    assert_matches "$stderr" '^firstcall: site.yaml:1: .*left out$'
    assert_contains "$output" 'the sleep'
}
