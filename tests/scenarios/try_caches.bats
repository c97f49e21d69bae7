#!/usr/bin/env bats
# `firstcall try` measures caches in directories of its own, and writes to none of the user's.
# shellcheck disable=SC2016,SC2154 # lines for other shells; `capture` sets $stderr
# bats file_tags=slow

load helpers
load repeat

# Modules that take long to compile and no time to run, in a Python that may keep no bytecode.
setup() {
    enter_test_folder
    need python3
    PYTHON=$(python3 -c 'import sys; print(sys.executable)')
    mkdir "my home" big
    local module
    for module in {1..6}; do
        seq -f 'def f%g(a, b): return [a * i + b for i in range(a) if i != b]' 800 >"big/m$module.py"
        echo "from . import m$module" >>big/__init__.py
    done
    export HOME="$PWD/my home" PYTHONDONTWRITEBYTECODE=1
    unset PYTHONPYCACHEPREFIX
}

@test "bytecode is measured in a scratch directory, and the line keeps it beside the source" {
    "$FIRSTCALL" try -o out.json -n 5 -- "$PYTHON" -c 'import big'
    assert_jq out.json 'first(.remedies[] | select(.id == "python-bytecode")) |
        .verdict == "faster" and .predicted_ns <= .baseline_ns and .in_place == false'
    assert_equal "$(find . -name '*.pyc')$(ls -A "$HOME")" ""
    assert_scratch_is_empty
    bash -c "$("$JQ" -r '.rerun[]' out.json)"
    assert_equal "$(find big -name 'm*.pyc' | wc -l) $(ls -A "$HOME")" "6 "
}

@test "a cache that the command names itself is left alone" {
    script job "PYTHONPYCACHEPREFIX=$PWD/mine exec $PYTHON -c 'import big'"
    "$FIRSTCALL" try -o out.json -n 1 -- ./job
    assert_jq out.json '.remedies[] | select(.id == "python-bytecode") | .rejected |
        test("sets PYTHONPYCACHEPREFIX itself")'
    [[ ! -e mine ]]
}

@test "bytecode that the first run kept is only mentioned" {
    unset PYTHONDONTWRITEBYTECODE
    "$FIRSTCALL" try -o out.json -- "$PYTHON" -c 'import big'
    assert_jq out.json 'all(.remedies[]; .id != "python-bytecode"), any(.notes[]; test("first run.*python-bytecode"))'
}

# A stand-in for CuPy's compiler, with its cache.
fake_cupy() {
    mkdir -p cupy/cuda
    touch cupy/__init__.py cupy/cuda/__init__.py
    cp "$ROOT/tests/scenarios/python/fake_compiler.py" cupy/cuda/compiler.py
    printf '%s\n' 'from cupy.cuda import compiler' 'for name in "abc": compiler.load(name)' >program.py
}

@test "a kernel cache that is off is turned on, in a directory of the trial's own" {
    fake_cupy
    "$FIRSTCALL" try -o out.json -n 5 -- CUPY_CACHE_IN_MEMORY=1 "$PYTHON" program.py
    assert_jq out.json '.remedies[] | select(.id == "kernel-cache") | .saved_ns > 1.5e8 and
        (.rerun[0] | startswith("env -u CUPY_CACHE_IN_MEMORY "))'
    assert_equal "$(find "$HOME" -type f)" ""
}

@test "a kernel cache that the first run filled is measured against an empty one, and is no advice" {
    fake_cupy
    "$FIRSTCALL" try -o out.json -n 5 -- "$PYTHON" program.py
    assert_jq out.json '(.remedies[] | select(.id == "kernel-cache") | .in_place and .saved_ns > 1.5e8),
        all(.rerun[]; contains("CUPY") | not)'
}
