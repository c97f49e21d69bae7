#!/usr/bin/env bats
# FIRSTCALL_MIN_MS keeps a slow start that is spread over a Python program and its forked workers.

load helpers

setup() {
    need python3
    cd "$BATS_TEST_TMPDIR" || return
    PYTHON=$(python3 -c 'import sys; print(sys.executable)')
}

# kept MIN CODE: prints how many files it leaves. Its `pool(f)` runs f in a forked worker.
kept() {
    LD_PRELOAD=$SHIM FIRSTCALL_OUT=out FIRSTCALL_MIN_MS=$1 "$PYTHON" -c "import multiprocessing, time
def pool(work):
    with multiprocessing.get_context('fork').Pool(1) as workers: workers.apply(work)
$2"
    find . -name '*.fcr' | wc -l
}

@test "a parent's imports and its worker's add up, and both processes are kept" {
    echo 'import time; time.sleep(0.5)' >first.py
    echo 'import time; time.sleep(1.6)' >second.py
    assert_equal "$(kept 2s $'import first\ndef work(): import second\npool(work)')" 2
}

@test "a slow import is kept, however long after the first ones it comes" {
    echo 'import time; time.sleep(2)' >slow.py
    assert_equal "$(kept 2s $'def work(): time.sleep(1.5)\npool(work)\nimport slow')" 1
}
