#!/usr/bin/env bats
# The reasons and cures that the Python findings give. Their samples are rows of samples/cases.tsv.
load helpers
load findings
load python

setup() {
    need python3
    cd "$BATS_TEST_TMPDIR" || return
    export HOME=$PWD/home
    unset "${!CUPY_@}"
    PYTHON=$(python3 -c 'import sys; print(sys.executable)')
}

large_modules() {
    "$PYTHON" "$ROOT/samples/python/write_modules.py" . 2 1500
    echo 'import os, sys; sys.path.insert(0, os.getcwd()); import part0, part1' >program.py
}

fake_cupy() {
    mkdir -p cupy/cuda
    touch cupy/__init__.py cupy/cuda/__init__.py
    cp "$PYTHON_FILES/fake_compiler.py" cupy/cuda/compiler.py
    printf '%s\n' "${1-}" 'from cupy.cuda import compiler' 'for name in "abc": compiler.load(name)' >program.py
}

@test "python-bytecode: a first run saves it, a second is silent, and a changed file is stale" {
    large_modules
    record out -- "$PYTHON" program.py
    finding out.json python-bytecode "$(says 'for want of .pyc.*1 of part.*next run will be faster'), .command == null, .owner_kind == \"package\""
    record out -- "$PYTHON" program.py
    silent out.json python-bytecode
    echo | tee -a part0.py >>part1.py
    record out -- "$PYTHON" program.py
    finding out.json python-bytecode "$(says 'do not match')"
}

@test "python-bytecode: the variable and -B each get their own cure" {
    large_modules
    PYTHONDONTWRITEBYTECODE=1 record out -- "$PYTHON" program.py
    assert_jq out.json '.summary | test("^About .* went to compiling Python files that have no saved bytecode")'
    finding out.json python-bytecode "$(begins "PYTHONDONTWRITEBYTECODE= $PYTHON"), (.advice | contains(\"compileall $(pwd -P)\"))"
    record out -- "$PYTHON" -B program.py
    finding out.json python-bytecode "$(says 'because of -B'), .command == null"
}

@test "python-bytecode: imports count in a wrapper that is Python too" {
    large_modules
    echo 'import subprocess; subprocess.run(["sleep", "0.01"])' >>program.py
    PYTHONDONTWRITEBYTECODE=1 record out -- sh -c '"$0" program.py; "$0" -c "import json"' "$PYTHON"
    finding out.json python-bytecode "$(says '1 of part')"
}

@test "try measures the bytecode cure, and writes none of it among the user's files" {
    large_modules
    mkdir home
    PYTHONDONTWRITEBYTECODE=1 "$FIRSTCALL" try -f json -o try.json --runs 3 -- "$PYTHON" program.py
    assert_jq try.json 'any(.remedies[]; (.description | contains("PYTHONDONTWRITEBYTECODE")) and .saved_ns > 0)'
    assert_equal "$(find . -name '*.pyc'; ls -A home)" ""
}

@test "python-import names the chain that brought a package in" {
    mkdir app
    echo 'from . import report' >app/__init__.py
    echo 'import plots' >app/report.py
    cp "$ROOT/samples/python/plots.py" .
    record out -- "$PYTHON" -c 'import app'
    finding out.json python-import ".owner == \"plots\", $(says '^plots is imported by app.report')"
}

@test "python-search blames a slow .pth file on site" {
    "$PYTHON" -m venv --without-pip venv
    echo 'import time; time.sleep(0.2)' >"$(echo venv/lib/python*/site-packages)/slow.pth"
    record out -- venv/bin/python -c 'import json'
    finding out.json python-search ".owner == \"site\", .cost_ns > 150e6, $(says '[.]pth files')"
}

@test "kernel-cache: a cache that is filled, full, off or unwritable" {
    fake_cupy
    record out -- "$PYTHON" program.py
    finding out.json kernel-cache ".owner == \"cupy\", .cost_ns > 250e6, $(says '^CuPy compiled 3 kernels.*kernel_cache, so the next run here will be faster')"
    record out -- "$PYTHON" program.py
    silent out.json kernel-cache
    CUPY_CACHE_IN_MEMORY=1 record out -- "$PYTHON" program.py
    finding out.json kernel-cache "$(begins 'env -u CUPY_CACHE_IN_MEMORY ')"
    CUPY_CACHE_DIR=/dev/null/cache record out -- "$PYTHON" program.py
    finding out.json kernel-cache "$(says 'cannot be written'), $(begins CUPY_CACHE_DIR=)"
}

@test "kernel-cache offers no variable that the program would override" {
    fake_cupy 'import os; os.environ["CUPY_CACHE_DIR"] = "/dev/null/cache"'
    record out -- "$PYTHON" program.py
    finding out.json kernel-cache "$(says /dev/null/cache), .command == null, (.advice | contains(\"chooses it itself\"))"
}

# pasted ID: runs the line in out.json twice in a fresh shell, after which the finding must be gone.
pasted() {
    local line
    line=$(command_of out.json "$1")
    bash -c "$line"
    record cured -- bash -c "$line"
    silent cured.json "$1"
}

# pastes: kernel-cache
@test "kernel-cache's lines work, for a cache that is off and one that cannot be written" {
    fake_cupy
    export CUPY_CACHE_DIR=/dev/null/cache CUPY_CACHE_IN_MEMORY=1
    record out -- "$PYTHON" program.py
    pasted kernel-cache
}

# pastes: autotuning
@test "autotuning counts Triton's trials, and its line keeps the choices" {
    mkdir -p triton/runtime
    touch triton/__init__.py triton/runtime/__init__.py
    cp "$PYTHON_FILES/fake_autotuner.py" triton/runtime/autotuner.py
    record out -- "$PYTHON" -c 'from triton.runtime import autotuner; autotuner.Autotuner().run()'
    finding out.json autotuning ".owner == \"triton\", .cost_ns > 150e6, $(says '^Triton timed 4 configurations')"
    pasted autotuning
    echo '__version__ = "3.2.0"' >triton/__init__.py
    record out -- "$PYTHON" -c 'from triton.runtime import autotuner; autotuner.Autotuner().run()'
    finding out.json autotuning '.command == null, (.advice | contains("Triton 3.4"))'
}

@test "recorded on a GPU: missing bytecode leads, and its cost is within 20% of what the cure saved" {
    for name in pytorch transformers; do
        for side in slow cured; do
            "$FIRSTCALL" report -f json "$ROOT/tests/fixtures/cases/others/$name-$side" | "$JQ" 'del(.processes)' >$side.json
        done
        assert_jq slow.json '(.summary | test("^[^.]*[.][^.]*[.][^.]* went to compiling Python files that have no saved bytecode")),
            (.findings[0] | .id == "python-bytecode", .owner == "torch"),
            (.findings[0].cost_ns / (.wait.total_ns - $cured[0].wait.total_ns) | . > 0.8 and . < 1.2)' --slurpfile cured cured.json
        silent cured.json python-bytecode
        [[ $name != pytorch ]] || assert_jq cured.json '.summary | test("import.* torch")'
        assert_jq cured.json '.findings[] | select(.id == "python-import" and .owner == "torch").advice | test("simply the price")'
    done
    assert_jq cured.json 'any(.findings[]; .evidence | test("^scipy .* by sklearn.*, and that by transformers"))'
}
