#!/usr/bin/env bats
# Cures, pasted under the conditions in which a careless one would do harm.
# shellcheck disable=SC2016,SC2154 # lines for other shells; `capture` sets $stderr
# bats file_tags=slow
load helpers
load findings
load python

setup() {
    need python3
    cd "$BATS_TEST_TMPDIR" || return
    mkdir home
    export HOME=$PWD/home
    PYTHON=$(python3 -c 'import sys; print(sys.executable)')
}

teardown() {
    [[ ! ${SOURCES-} ]] || rm -r "$SOURCES"
}

need_namespaces() {
    unshare --mount --uts true 2>/dev/null || skip "namespaces need root"
}

advice_of() {
    "$JQ" -r --arg id "$1" 'first(.findings[] | select(.id == $id)).advice' out.json
}

# write_model DIRECTORY RATE: a module that is slow to compile, with a fixed size and date.
write_model() {
    { echo "RATE = $2" && seq -f 'def f%g(a): return [a + i for i in range(a)]' 3000; } >"$1/model.py"
    touch -d @0 "$1/model.py"
    echo 'import json, model; print(model.RATE)' >app.py
    export PYTHONPATH=$1
}

# Sources beside which no bytecode can be written, even by root, and which lie in no container image.
unwritable_model() {
    SOURCES=$(mktemp -d -p /dev/shm)
    write_model "$SOURCES" 0.1
    touch "$SOURCES/__pycache__"
}

# compiled LINE: how many modules the line's Python compiles.
compiled() {
    record pasted -- bash -c "$1" 2>/dev/null
    "$JQ" '[.processes[].imports[]? | select(.compile_ns > 0)] | length' pasted.json
}

@test "the bytecode line only lets Python write, where that is enough, and other code is not taken for it" {
    mkdir image
    write_model "$PWD/image" 0.1
    export PYTHONDONTWRITEBYTECODE=1
    record out -- "$PYTHON" app.py
    line=$(command_of out.json python-bytecode)
    assert_equal "$line" "PYTHONDONTWRITEBYTECODE= $PYTHON app.py"
    assert_equal "$(bash -c "$line") $(compiled "$line")" "0.1 0"
    rm -r image && mkdir image
    write_model "$PWD/image" 0.5
    assert_equal "$(bash -c "$line")" 0.5
}

@test "a bytecode directory is one environment's own, and is not used if it cannot be written" {
    unwritable_model
    "$PYTHON" -m venv --without-pip venv
    record out -- venv/bin/python app.py
    other=$(command_of out.json python-bytecode)
    record out -- "$PYTHON" app.py
    line=$(command_of out.json python-bytecode)
    assert_matches "$(advice_of python-bytecode)" "first run is slower.*[0-9]+ modules"
    assert_equal "$(HOME=/proc/self compiled "$line")" 1
    bash -c "$line; $other"
    assert_equal "$(compiled "$line") $(find home/.cache/pycache -name used | wc -l)" "0 2"
    record out -- "$PYTHON" -E -c "import sys; sys.path.append('$SOURCES'); import model"
    finding out.json python-bytecode '.command == null, (.advice | contains("-X pycache_prefix"))'
}

@test "read-only sources get a directory at once, and those of a container image get none" {
    need_namespaces
    SOURCES=$(mktemp -d -p /dev/shm)
    write_model "$SOURCES" 0.1
    mkdir empty
    export PYTHONDONTWRITEBYTECODE=1
    for kind in "--bind $SOURCES" "-t overlay -o lowerdir=$SOURCES:/dev/pts none"; do
        rm -rf out
        PYTHONPATH=$PWD/empty unshare --mount sh -c "mount -o ro $kind empty"' && exec "$@"' - \
            "$FIRSTCALL" run -q -o out -- "$PYTHON" app.py
        "$FIRSTCALL" report -f json -o out.json out
        if [[ $kind == --bind* ]]; then
            finding out.json python-bytecode "$(begins 'PYTHONDONTWRITEBYTECODE= PYTHONPYCACHEPREFIX=')"
        else
            finding out.json python-bytecode '.command == null, (.advice | test("image built with"))'
        fi
    done
}

@test "try times a cache beside the place that it prints, leaves nothing there, and needs to write there" {
    unwritable_model
    echo 'import sys; print(sys.pycache_prefix, file=open("places", "a"))' >>app.py
    capture "$FIRSTCALL" try -f json --runs 2 -- "$PYTHON" app.py
    assert_contains "$(cat places)" "$(cd home && pwd -P)/.firstcall-try-"
    assert_equal "$(ls -A home)" ""
    assert_contains "$stderr" "will run twice, and then up to 5 times for each cure"
    assert_contains "$stderr" "side effects repeat"
    assert_equal "$(wc -l <places)" 7
    HOME=/proc/self capture "$FIRSTCALL" try -f json --runs 2 -- "$PYTHON" app.py
    assert_jq "$output" '.rerun == [], (.remedies[] | select(.id == "python-bytecode").rejected | test("cannot be written"))'
}

@test "compare runs each command no more often than it says" {
    capture "$FIRSTCALL" compare --runs 3 -e 'echo >>a' -e 'echo >>b'
    assert_contains "$stderr" "each command will run up to 4 times"
    assert_equal "$(cat a b | wc -l)" 8
}

@test "compileall is advised for the level of optimisation that the run used" {
    mkdir lib
    write_model "$PWD/lib" 0.1
    for way in "$PYTHON -O" "PYTHONOPTIMIZE=2 $PYTHON -O"; do
        record out -- sh -c "PYTHONDONTWRITEBYTECODE=1 $way app.py -O -O"
        advice=$(advice_of python-bytecode | cut -d '`' -f 2)
        bash -c "$PYTHON ${advice#python }"
        record out -- sh -c "PYTHONDONTWRITEBYTECODE=1 $way app.py"
        assert_jq out.json '.processes[].imports[]? | select(.module == "model") | .compile_ns == 0'
    done
}

# fake_framework MODULE FUNCTION: a slow function of that name, and a train.py that calls it.
fake_framework() {
    local file=${1//./\/}.py
    mkdir -p "${file%/*}"
    touch "${file%%/*}/__init__.py" "${file%/*}/__init__.py"
    printf 'import time\ndef %s():\n    time.sleep(0.6)\n' "$2" >"$file"
    printf 'import os, %s\n%s\n%s.%s()\n' "$1" "${3-}" "$1" "$2" >train.py
}

@test "Inductor's line gives each host a cache of its own, and one that works under a read-only home" {
    need_namespaces
    fake_framework torch._inductor.compile_fx fx_codegen_and_compile \
        'os.write(1, os.environ.setdefault("TORCHINDUCTOR_CACHE_DIR", "/tmp/torchinductor_me").encode() + b"\n")' # one write a rank
    mkdir bin temporary
    cat >bin/srun <<'SCRIPT'
#!/bin/sh
for rank in 0 1; do
    RANK=$rank WORLD_SIZE=2 unshare --uts sh -c 'hostname node$RANK; exec "$@"' - "$@" &
done
wait
SCRIPT
    chmod +x bin/srun
    export PATH=$PWD/bin:$PATH TMPDIR=$PWD/temporary
    record out -- srun "$PYTHON" train.py
    line=$(command_of out.json kernel-cache)
    assert_equal "$(bash -c "$line" | sort | xargs)" "$HOME/.cache/inductor/node0 $HOME/.cache/inductor/node1"
    assert_equal "$(HOME=/proc/self bash -c "$line" | sort | xargs)" "$(echo "$TMPDIR"/*)"
    echo "srun $PYTHON train.py; true" >job.sh
    record out -- sh job.sh
    assert_equal "$(bash -c "srun $(command_of out.json kernel-cache) $PYTHON train.py" | sort -u | wc -l)" 2
}

@test "two environments get two directories for PyTorch's extensions" {
    fake_framework torch.utils.cpp_extension _run_ninja_build 'print(os.environ["TORCH_EXTENSIONS_DIR"])'
    sed -i 's/0.6/1.1/' torch/utils/cpp_extension.py
    "$PYTHON" -m venv --without-pip venv
    for python in "$PYTHON" venv/bin/python; do
        TORCH_EXTENSIONS_DIR=/dev/null/extensions record out -- "$python" train.py
        bash -c "$(command_of out.json kernel-cache)" >>places
    done
    assert_equal "$(sort -u places | grep -c "^$HOME/.cache/extensions/.")" 2
}

@test "a cache that JAX wrote nothing to is not said to be filled" {
    fake_framework jax._src.compiler backend_compile
    JAX_COMPILATION_CACHE_DIR=$HOME JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS=0 record out -- "$PYTHON" train.py
    finding out.json kernel-cache "$(says 'wrote none of them'), .command == null, (.evidence + .advice | test(\"faster\") | not)"
}

@test "the advice on conda stays in a virtual environment on top of it" {
    "$PYTHON" -m venv --without-pip "my venv"
    touch "$(echo my\ venv/lib/python3*/site-packages)/only_here.py"
    echo 'import only_here' >app.py
    printf '#!/bin/sh\nsleep 0.3\n' >conda
    chmod +x conda
    CONDA_PREFIX=$("$PYTHON" -c 'import sys; print(sys.base_prefix)') \
        record out -- bash -c './conda shell.bash activate; . "my venv/bin/activate"; python app.py; true'
    bash -c "$(advice_of slow-wrapper | sed 's/.*by its path, \(.*\)\. That.*/\1/') app.py"
}

@test "the advice on torchrun names each variable that a rank's script reads" {
    "$FIRSTCALL" report -f json -o out.json "$ROOT/tests/fixtures/waits/torchrun-steady.tar.gz"
    # shellcheck disable=SC2046 # one setting for each name
    env -i $(advice_of slow-wrapper | grep -oE '\b[A-Z_]{4,}\b' | sed 's/$/=0/') \
        sh -uc ': $RANK $LOCAL_RANK $WORLD_SIZE $MASTER_ADDR $MASTER_PORT'
}
